/*-------------------------------------------------------------------------
 *
 * simdcopy_router.c
 *	  A stand-in for Citus and TimescaleDB, where they are not installed.
 *
 * simdcopy knows those two by the names of their libraries and by their
 * catalogs, so the tests load this library under such a name and make such a
 * catalog.  It then does what matters of their work:
 *
 * - The rows of a table "x" are kept in "x_shard", if there is such a table.
 *	 COPY, INSERT and SELECT are sent there.
 * - The utility hook copies the statement first, as theirs do.
 * - Like Citus, it cannot have a savepoint in the middle of an INSERT.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "executor/executor.h"
#include "fmgr.h"
#include "optimizer/planner.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "compat.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

static bool like_citus = true;
static const PlannedStmt *inserting = NULL; /* into a shard, just now */
static ExecutorEnd_hook_type next_end_hook;
static ProcessUtility_hook_type next_utility_hook;
static planner_hook_type next_planner_hook;

static Oid
find_shard(Oid relid)
{
	if (!OidIsValid(relid))
		return InvalidOid;
	return get_relname_relid(psprintf("%s_shard", get_rel_name(relid)),
							 get_rel_namespace(relid));
}

static PlannedStmt *
plan(PLANNER_PARAMETERS)
{
	bool inserts = false;
	PlannedStmt *planned;
	ListCell *cell;

	foreach (cell, query->rtable)
	{
		RangeTblEntry *entry = lfirst(cell);
		Oid shard = find_shard(entry->relid);

		if (OidIsValid(shard))
		{
			LockRelationOid(shard, entry->rellockmode);
			set_relation(query, entry, shard);
			inserts |= query->commandType == CMD_INSERT;
		}
	}
	planned = next_planner_hook(PLANNER_ARGUMENTS);
	if (inserts)
		inserting = planned;
	return planned;
}

static void
end_query(QueryDesc *query)
{
	if (query->plannedstmt == inserting)
		inserting = NULL;
	next_end_hook(query);
}

static void
route_copy(CopyStmt *stmt)
{
	Oid shard = find_shard(RangeVarGetRelid(stmt->relation, NoLock, false));

	if (OidIsValid(shard) && (like_citus || stmt->is_from))
		stmt->relation->relname = get_rel_name(shard);
}

static void
utility(PlannedStmt *pstmt, const char *query, bool read_only_tree,
		ProcessUtilityContext context, ParamListInfo params,
		QueryEnvironment *environment, DestReceiver *dest, QueryCompletion *qc)
{
	if (read_only_tree || !like_citus)
		pstmt = copyObjectImpl(pstmt);
	if (IsA(pstmt->utilityStmt, CopyStmt) &&
		((CopyStmt *) pstmt->utilityStmt)->relation != NULL)
		route_copy((CopyStmt *) pstmt->utilityStmt);

	inserting = NULL;
	next_utility_hook(pstmt, query, read_only_tree && !like_citus, context,
					  params, environment, dest, qc);
}

static void
at_transaction_end(XactEvent event, void *arg)
{
	inserting = NULL;
}

static void
at_subtransaction(SubXactEvent event, SubTransactionId id,
				  SubTransactionId parent, void *arg)
{
	if (event == SUBXACT_EVENT_START_SUB && inserting != NULL && like_citus)
		ereport(WARNING, errmsg("savepoint in the middle of an INSERT"));
}

void
_PG_init(void)
{
	DefineCustomBoolVariable("simdcopy_router.like_citus",
							 "Acts as Citus does, rather than as TimescaleDB.",
							 NULL, &like_citus, true, PGC_USERSET, 0, NULL,
							 NULL, NULL);
	next_utility_hook = ProcessUtility_hook ? ProcessUtility_hook
											: standard_ProcessUtility;
	ProcessUtility_hook = utility;
	next_planner_hook = planner_hook ? planner_hook : standard_planner;
	planner_hook = plan;
	next_end_hook = ExecutorEnd_hook ? ExecutorEnd_hook : standard_ExecutorEnd;
	ExecutorEnd_hook = end_query;
	RegisterXactCallback(at_transaction_end, NULL);
	RegisterSubXactCallback(at_subtransaction, NULL);
}

/*-------------------------------------------------------------------------
 *
 * simdcopy_watch.c
 *	  A neighbour for the tests: a utility hook with an interest in COPY.
 *
 * Like an extension that shards tables, it sends a COPY of the table "front"
 * to the table "shard".  Like an auditor, it reports every COPY's row count.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fmgr.h"
#include "tcop/utility.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

static ProcessUtility_hook_type next_hook;

static PlannedStmt *
reroute(PlannedStmt *pstmt)
{
	PlannedStmt *copy = (PlannedStmt *) copyObjectImpl(pstmt);
	RangeVar *table = castNode(CopyStmt, copy->utilityStmt)->relation;

	if (table && strcmp(table->relname, "front") == 0)
		table->relname = pstrdup("shard");
	return copy;
}

static void
watch(PlannedStmt *pstmt, const char *query, bool read_only_tree,
	  ProcessUtilityContext context, ParamListInfo params,
	  QueryEnvironment *environment, DestReceiver *dest, QueryCompletion *qc)
{
	bool is_copy = IsA(pstmt->utilityStmt, CopyStmt);

	next_hook(is_copy ? reroute(pstmt) : pstmt, query, read_only_tree, context,
			  params, environment, dest, qc);
	if (is_copy && qc)
		ereport(NOTICE,
				errmsg("watched " UINT64_FORMAT " rows", qc->nprocessed));
}

void
_PG_init(void)
{
	next_hook = ProcessUtility_hook ? ProcessUtility_hook
									: standard_ProcessUtility;
	ProcessUtility_hook = watch;
}

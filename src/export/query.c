/*-------------------------------------------------------------------------
 *
 * query.c
 *	  The rows of COPY (query) TO, and of a table under row-level security.
 *
 * A query that COPY cannot run is shown to core, which says what is wrong.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "tcop/tcopprot.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "export/query.h"

typedef struct Receiver
{
	DestReceiver dest;
	ScWriter *writer;
} Receiver;

static bool
receive_slot(TupleTableSlot *slot, DestReceiver *self)
{
	sc_writer_put_slot(((Receiver *) self)->writer, slot);
	return true;
}

static DestReceiver *
create_receiver(void)
{
	Receiver *receiver = palloc(sizeof(Receiver));

	receiver->dest = *None_Receiver;
	receiver->dest.receiveSlot = receive_slot;
	receiver->dest.mydest = DestCopyOut;
	receiver->writer = NULL;
	return &receiver->dest;
}

/* "field" is a column's name, or a star. */
static ResTarget *
make_target(Node *field)
{
	ColumnRef *reference = makeNode(ColumnRef);
	ResTarget *target = makeNode(ResTarget);

	reference->fields = list_make1(field);
	reference->location = -1;
	target->val = (Node *) reference;
	target->location = -1;
	return target;
}

RawStmt *
sc_query_for_table(Relation rel, List *names)
{
	RangeVar *table = makeRangeVar(get_namespace_name(
									   RelationGetNamespace(rel)),
								   pstrdup(RelationGetRelationName(rel)), -1);
	SelectStmt *select = makeNode(SelectStmt);
	RawStmt *raw = makeNode(RawStmt);

	/* COPY leaves out a table's heirs, but partitions are a part of it. */
	table->inh = rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE;
	select->fromClause = list_make1(table);

	if (names == NIL)
		select->targetList = list_make1(
			make_target((Node *) makeNode(A_Star)));
	for (int i = 0; i < list_length(names); i++)
		select->targetList = lappend(select->targetList,
									 make_target(list_nth(names, i)));

	raw->stmt = (Node *) select;
	return raw;
}

static bool
is_one_query_with_rows(List *rewritten)
{
	const Query *query;

	if (list_length(rewritten) != 1)
		return false;
	query = linitial_node(Query, rewritten);
	return query->utilityStmt == NULL &&
		   (query->commandType == CMD_SELECT || query->returningList != NIL);
}

QueryDesc *
sc_query_begin(ParseState *pstate, RawStmt *raw, Oid relid)
{
	const char *source = pstate->p_sourcetext;
	PlannedStmt *plan;
	QueryDesc *query;
	List *rewritten;

	/* Analysis may change the tree, which core would then need as it was. */
	rewritten = pg_analyze_and_rewrite_fixedparams(copyObjectImpl(raw), source,
												   NULL, 0, NULL);
	if (!is_one_query_with_rows(rewritten))
	{
		sc_core_begin_query_export(pstate, raw);
		elog(ERROR, "COPY unexpectedly accepted the query");
	}
	plan = sc_plan_query(linitial_node(Query, rewritten), source,
						 CURSOR_OPT_PARALLEL_OK);

	/* The table was looked up again by name, and its schema is not locked. */
	if (OidIsValid(relid) && !list_member_oid(plan->relationOids, relid))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("relation referenced by COPY statement has changed"));

	/* The query must see what earlier commands have done. */
	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();

	query = CreateQueryDesc(plan, source, GetActiveSnapshot(), InvalidSnapshot,
							create_receiver(), NULL, NULL, 0);
	ExecutorStart(query, 0);
	return query;
}

void
sc_query_run(QueryDesc *query, ScWriter *writer)
{
	Assert(query->dest->receiveSlot == receive_slot);
	((Receiver *) query->dest)->writer = writer;
	sc_executor_run(query);
}

void
sc_query_end(QueryDesc *query)
{
	ExecutorFinish(query);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	PopActiveSnapshot();
}

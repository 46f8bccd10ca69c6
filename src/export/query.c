/*-------------------------------------------------------------------------
 *
 * query.c
 *	  The rows of COPY (query) TO.
 *
 * A query that COPY cannot run is shown to core, which says what is wrong.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "executor/executor.h"
#include "tcop/tcopprot.h"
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
create_receiver(ScWriter *writer)
{
	Receiver *receiver = palloc(sizeof(Receiver));

	receiver->dest = *None_Receiver;
	receiver->dest.receiveSlot = receive_slot;
	receiver->dest.mydest = DestCopyOut;
	receiver->writer = writer;
	return &receiver->dest;
}

void
sc_query_check_kind(const ScCopy *copy)
{
	uint64 rows;

	if (!SC_CORE_EXPORTS_MERGE && IsA(copy->query->stmt, MergeStmt))
	{
		DoCopy(copy->pstate, copy->stmt, copy->query->stmt_location,
			   copy->query->stmt_len, &rows);
		elog(ERROR, "COPY unexpectedly accepted MERGE");
	}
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
sc_query_begin(const ScCopy *copy, ScWriter *writer)
{
	const char *source = copy->pstate->p_sourcetext;
	PlannedStmt *plan;
	QueryDesc *query;
	List *rewritten;

	/* Analysis may change the tree, which core would then need as it was. */
	rewritten = pg_analyze_and_rewrite_fixedparams(copyObjectImpl(copy->query),
												   source, NULL, 0, NULL);
	if (!is_one_query_with_rows(rewritten))
	{
		sc_core_begin_query_export(copy->pstate, copy->query);
		elog(ERROR, "COPY unexpectedly accepted the query");
	}
	plan = sc_plan_query(linitial_node(Query, rewritten), source,
						 CURSOR_OPT_PARALLEL_OK);

	/* The query must see what earlier commands have done. */
	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();

	query = CreateQueryDesc(plan, source, GetActiveSnapshot(), InvalidSnapshot,
							create_receiver(writer), NULL, NULL, 0);
	ExecutorStart(query, 0);
	return query;
}

void
sc_query_run(QueryDesc *query)
{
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

/*-------------------------------------------------------------------------
 *
 * load.c
 *	  Loading a table whose rows another extension stores.
 *
 * This turns a reader into the source of an INSERT (see insert.c).  We parse
 *the rows, give them their defaults and apply WHERE.  Constraints, triggers
 *and generated columns are the INSERT's business.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/progress.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/rel.h"
#include "utils/tuplestore.h"

#include "routed/insert.h"
#include "routed/load.h"

typedef struct RowSource
{
	ScReader *reader;
	ExprContext *econtext;
	ExprState *where;
	TupleTableSlot *slot;
	int64 passed;
	int64 excluded;

	/* This names a line only while the row in hand is the reader's. */
	ErrorContextCallback errors;

	/* The rows, if they had to be read before the INSERT began */
	Tuplestorestate *spool;
	TupleTableSlot *spool_slot;
} RowSource;

static void
no_error_context(void *arg)
{
}

/* An ScFeedSource: the reader's next row that passes WHERE. */
static TupleTableSlot *
read_row(void *arg)
{
	RowSource *source = arg;
	TupleTableSlot *slot = source->slot;

	source->errors.callback = sc_reader_error_context;
	for (;;)
	{
		/* A trigger or the condition may have run since the last row. */
		sc_reader_check_settings(source->reader);

		ExecClearTuple(slot);
		if (!sc_reader_next_values(source->reader, source->econtext,
								   slot->tts_values, slot->tts_isnull))
			break;
		ExecStoreVirtualTuple(slot);

		if (ExecQual(source->where, source->econtext))
		{
			pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED,
										 ++source->passed);
			return slot;
		}
		pgstat_progress_update_param(PROGRESS_COPY_TUPLES_EXCLUDED,
									 ++source->excluded);
	}
	source->errors.callback = no_error_context;
	return NULL;
}

/* An ScFeedSource: the next of the rows that spool_rows() has read. */
static TupleTableSlot *
replay_row(void *arg)
{
	RowSource *source = arg;

	if (!tuplestore_gettupleslot(source->spool, true, false,
								 source->spool_slot))
		return NULL;
	return source->spool_slot;
}

static void
spool_rows(RowSource *source, EState *estate)
{
	TupleTableSlot *slot;

	source->spool = tuplestore_begin_heap(false, false, work_mem);
	source->spool_slot =
		ExecInitExtraTupleSlot(estate, source->slot->tts_tupleDescriptor,
							   &TTSOpsMinimalTuple);
	while ((slot = read_row(source)) != NULL)
		tuplestore_puttupleslot(source->spool, slot);
}

uint64
sc_load_routed(const ScLoadRequest *request, bool spool)
{
	EState *estate = CreateExecutorState();
	RowSource source = {
		.reader = request->reader,
		.econtext = CreateExprContext(estate),
		.where = ExecInitQual((List *) request->where, NULL),
		.slot = ExecInitExtraTupleSlot(estate, RelationGetDescr(request->rel),
									   &TTSOpsVirtual),
		.errors = {error_context_stack, no_error_context, request->reader},
	};
	ScFeedSpec feed = {
		.rel = request->rel,
		.supplied = sc_reader_supplied_columns(request->reader),
		.skip_conflicts = request->spec->on_conflict == SC_ON_CONFLICT_NOTHING,
		.text = request->pstate->p_sourcetext,
		.source = read_row,
		.arg = &source,
	};
	uint64 inserted;

	Assert(request->spec->on_conflict != SC_ON_CONFLICT_UPDATE);
	source.slot->tts_tableOid = RelationGetRelid(request->rel);
	source.econtext->ecxt_scantuple = source.slot;

	error_context_stack = &source.errors;
	if (spool)
	{
		spool_rows(&source, estate);
		feed.source = replay_row;
	}
	inserted = sc_feed_insert(&feed);
	error_context_stack = source.errors.previous;

	ExecResetTupleTable(estate->es_tupleTable, false);
	if (source.spool != NULL)
		tuplestore_end(source.spool);
	FreeExecutorState(estate);
	return inserted;
}

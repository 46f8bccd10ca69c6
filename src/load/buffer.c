/*-------------------------------------------------------------------------
 *
 * buffer.c
 *	  Rows waiting for table_multi_insert().
 *
 * A tuple stays where the reader built it, and is copied only if the reader
 * needs that memory before the next flush.  Flushes come exactly where core's
 * would, so rows land on the same pages and the same error is met first.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tableam.h"
#include "commands/progress.h"
#include "commands/trigger.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "load/insert.h"

/* Each buffered target keeps a page pinned; this too is core's limit. */
#define MOST_BUFFERED_TARGETS 32

/*
 * A carrier is a slot that only takes a tuple to heap_multi_insert(), which
 * needs no descriptor.  It claims to own its tuple, so that materializing it
 * makes no copy; hence it must never be cleared.
 */
static pg_noinline void
add_carrier(ScInserter *inserter)
{
	MemoryContext old = MemoryContextSwitchTo(inserter->estate->es_query_cxt);
	HeapTupleTableSlot *carrier =
		(HeapTupleTableSlot *) sc_make_slot(NULL, &TTSOpsHeapTuple);

	carrier->tuple = &carrier->tupdata;
	carrier->base.tts_flags = TTS_FLAG_SHOULDFREE;
	inserter->carriers[inserter->ncarriers++] = carrier;
	MemoryContextSwitchTo(old);
}

static pg_noinline void
open_buffer(ScInserter *inserter, ScTarget *target)
{
	MemoryContext old = MemoryContextSwitchTo(inserter->estate->es_query_cxt);

	if (target->slot == NULL)
		target->slot = ExecInitExtraTupleSlot(
			inserter->estate, RelationGetDescr(target->info->ri_RelationDesc),
			&TTSOpsHeapTuple);
	target->bistate = GetBulkInsertState();
	inserter->buffered = lappend(inserter->buffered, target);
	MemoryContextSwitchTo(old);
}

static void
close_buffer(ScInserter *inserter, ScTarget *target)
{
	FreeBulkInsertState(target->bistate);
	target->bistate = NULL;
	table_finish_bulk_insert(target->info->ri_RelationDesc,
							 inserter->table_options);
}

void
sc_buffer_row(ScInserter *inserter, ScTarget *target,
			  const HeapTupleData *tuple, bool borrowed)
{
	int index = inserter->npending++;
	HeapTuple carried;

	if (unlikely(index == inserter->ncarriers))
		add_carrier(inserter);
	if (unlikely(target->bistate == NULL))
		open_buffer(inserter, target);

	carried = &inserter->carriers[index]->tupdata;
	carried->t_len = tuple->t_len;
	carried->t_data = tuple->t_data;
	inserter->pending[index] = (ScPending){inserter->reader->lineno, -1,
										   borrowed};

	if (target->first < 0)
		target->first = index;
	else
		inserter->pending[target->last].next = index;
	target->last = index;

	inserter->pending_bytes += inserter->reader->line_len;
	if (inserter->npending == SC_FLUSH_ROWS ||
		inserter->pending_bytes >= SC_FLUSH_BYTES)
		sc_flush_rows(inserter, target);
}

void
sc_copy_borrowed_rows(void *arg)
{
	ScInserter *inserter = arg;

	for (int i = 0; i < inserter->npending; i++)
	{
		HeapTuple tuple = &inserter->carriers[i]->tupdata;

		if (inserter->pending[i].borrowed)
			tuple->t_data = memcpy(MemoryContextAlloc(inserter->copies,
													  tuple->t_len),
								   tuple->t_data, tuple->t_len);
		inserter->pending[i].borrowed = false;
	}
}

/* Make the index entries of a target's new rows and queue their triggers. */
static void
follow_up(ScInserter *inserter, ScTarget *target)
{
	TupleTableSlot *slot = target->slot;

	for (int i = target->first; i >= 0; i = inserter->pending[i].next)
	{
		HeapTupleTableSlot *carrier = inserter->carriers[i];
		List *recheck;

		inserter->reader->cstate->cur_lineno = inserter->pending[i].lineno;
		carrier->tuple->t_self = carrier->base.tts_tid;
		ExecStoreHeapTuple(carrier->tuple, slot, false);

		recheck = sc_insert_index_tuples(target->info, slot, inserter->estate,
										 NULL);
		ExecARInsertTriggers(inserter->estate, target->info, slot, recheck,
							 inserter->transitions);
		list_free(recheck);
	}
	ExecClearTuple(slot);
}

static void
flush_target(ScInserter *inserter, ScTarget *target)
{
	ResultRelInfo *info = target->info;
	TupleTableSlot *slots[SC_FLUSH_ROWS];
	int count = 0;
	MemoryContext old;

	for (int i = target->first; i >= 0; i = inserter->pending[i].next)
		slots[count++] = &inserter->carriers[i]->base;

	old = MemoryContextSwitchTo(GetPerTupleMemoryContext(inserter->estate));
	table_multi_insert(info->ri_RelationDesc, slots, count, inserter->command,
					   inserter->table_options, target->bistate);
	MemoryContextSwitchTo(old);

	if (info->ri_NumIndices > 0 || info->ri_TrigDesc != NULL)
		follow_up(inserter, target);

	target->first = -1;
	inserter->inserted += count;
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED,
								 (int64) inserter->inserted);
}

/* Close the oldest buffers beyond the limit, but not the one in use. */
static void
trim_buffers(ScInserter *inserter, ScTarget *current)
{
	while (list_length(inserter->buffered) > MOST_BUFFERED_TARGETS)
	{
		ScTarget *oldest = linitial(inserter->buffered);

		inserter->buffered = list_delete_first(inserter->buffered);
		if (oldest == current)
			inserter->buffered = lappend(inserter->buffered, oldest);
		else
			close_buffer(inserter, oldest);
	}
}

void
sc_flush_rows(ScInserter *inserter, ScTarget *current)
{
	ScReader *reader = inserter->reader;
	uint64 lineno = reader->cstate->cur_lineno;
	bool line_valid = reader->line_valid;

	if (inserter->npending == 0)
		return;

	/* An error now is not about the line that the reader has. */
	reader->line_valid = false;
	for (int i = 0; i < list_length(inserter->buffered); i++)
	{
		ScTarget *target = list_nth(inserter->buffered, i);

		if (target->first >= 0)
			flush_target(inserter, target);
		reader->cstate->cur_lineno = lineno;
	}
	reader->line_valid = line_valid;

	inserter->npending = 0;
	inserter->pending_bytes = 0;
	MemoryContextReset(inserter->copies);
	trim_buffers(inserter, current);

	/* A row that is still to be inserted may live in that context. */
	if (current == NULL || current->batches)
		ResetPerTupleExprContext(inserter->estate);
}

void
sc_close_buffers(ScInserter *inserter)
{
	for (int i = 0; i < list_length(inserter->buffered); i++)
		close_buffer(inserter, list_nth(inserter->buffered, i));
}

/*-------------------------------------------------------------------------
 *
 * stages.c
 *	  Gathering rows into sets, and passing those through the stages.
 *
 * A tuple stays where the reader built it.  That is why the stages run before
 * the reader's next batch is asked for, and why they can still reject any row.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/progress.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "load/stage/stage.h"

/*
 * This much memory is kept from one flush to the next, once a flush has used a
 * quarter of it.  To take it from the start would slow small loads down.
 */
#define KEPT_MEMORY ((Size) 256 * 1024)

/* Core empties its buffer once the lines in it have this many bytes. */
#define CORE_BUFFER_BYTES 65535

static const ScLoadStage *const stages[SC_NUM_STAGES] = {
	[SC_STAGE_CONFLICTS] = &sc_conflict_stage,
	[SC_STAGE_FOREIGN_KEYS] = &sc_foreign_key_stage,
	[SC_STAGE_HEAP] = &sc_heap_stage,
	[SC_STAGE_INDEXES] = &sc_index_stage,
	[SC_STAGE_TRIGGERS] = &sc_trigger_stage,
};

static MemoryContext
make_waiting_memory(ScLoad *load, Size kept)
{
	return AllocSetContextCreate(load->estate->es_query_cxt,
								 "simdcopy waiting rows", kept, kept,
								 ALLOCSET_DEFAULT_MAXSIZE);
}

static void
reset_waiting_memory(ScLoad *load)
{
	MemoryContext memory = load->waiting.memory;
	Size used = MemoryContextMemAllocated(memory, false);

	Assert(CurrentMemoryContext != memory);
	MemoryContextReset(memory);
	if (used > KEPT_MEMORY / 4 &&
		MemoryContextMemAllocated(memory, false) < KEPT_MEMORY)
	{
		load->waiting.memory = make_waiting_memory(load, KEPT_MEMORY);
		MemoryContextDelete(memory);
	}
}

void
sc_stages_begin(ScLoad *load)
{
	load->subtransaction = GetCurrentSubTransactionId();
	load->waiting.rows = palloc(SC_FLUSH_ROWS * sizeof(ScLoadRow));
	load->waiting.memory = make_waiting_memory(load,
											   ALLOCSET_DEFAULT_INITSIZE);
}

/* Add a target to one of the load's lists, whatever the current context is. */
static List *
append_target(List *list, ScTarget *target)
{
	MemoryContext old = MemoryContextSwitchTo(
		target->load->estate->es_query_cxt);

	list = lappend(list, target);
	MemoryContextSwitchTo(old);
	return list;
}

static void
open_stages(ScTarget *target)
{
	ScLoad *load = target->load;
	MemoryContext old = MemoryContextSwitchTo(load->estate->es_query_cxt);

	target->slot = ExecInitExtraTupleSlot(load->estate,
										  RelationGetDescr(target->rel),
										  &TTSOpsHeapTuple);
	for (int i = 0; i < SC_NUM_STAGES; i++)
		target->stages[i] = stages[i]->open(target, &load->shared[i]);
	load->opened = lappend(load->opened, target);
	MemoryContextSwitchTo(old);
}

/* The carrier claims to own its tuple, so that materializing makes no copy. */
void
sc_prepare_row(ScLoadRow *row)
{
	const HeapTupleTableSlot carrier = {.base = {.type = T_TupleTableSlot,
												 .tts_flags =
													 TTS_FLAG_SHOULDFREE,
												 .tts_ops = &TTSOpsHeapTuple},
										.tuple = &row->carrier.tupdata,
										.tupdata = row->carrier.tupdata};

	memcpy(&row->carrier, &carrier, sizeof(carrier));
	row->kept_line = NULL;
}

/* Would core have inserted the rows that wait, now that this one has come? */
static bool
core_would_flush(ScLoad *load, const HeapTupleData *tuple)
{
	load->waiting.paced_bytes += tuple->t_len;
	return load->batching != SC_BATCH_LIKE_CORE ||
		   load->waiting.paced_bytes >= CORE_BUFFER_BYTES;
}

void
sc_stages_follow_up(ScLoadRow *row)
{
	ScTarget *target = row->target;
	ScWaitingRows *waiting = &target->load->waiting;

	if (waiting->count > waiting->prepared)
	{
		sc_prepare_row(row);
		waiting->prepared++;
	}
	if (!target->is_waiting)
		waiting->targets = append_target(waiting->targets, target);
	target->is_waiting = true;

	if (waiting->count == SC_FLUSH_ROWS ||
		(target->keeps_cores_pace &&
		 core_would_flush(target->load, sc_row_tuple(row))))
		sc_stages_flush(target->load);
}

TupleTableSlot *
sc_row_slot(ScTarget *target, ScLoadRow *row)
{
	sc_row_tuple(row)->t_tableOid = RelationGetRelid(target->rel);
	ExecStoreHeapTuple(sc_row_tuple(row), target->slot, false);
	return target->slot;
}

void
sc_reject_row(ScLoad *load, const ScLoadRow *row, const ErrorData *error)
{
	if (row->kept_line != NULL)
		sc_reader_reject_copy(load->reader, row->origin.position,
							  row->kept_line, error);
	else
		sc_reader_reject(load->reader, row->origin, error);
}

void
sc_count_rows(ScLoad *load, int inserted, int updated)
{
	ScLoadResult *result = load->result;

	result->inserted += inserted;
	result->updated += updated;
	if (result->by_source != NULL)
	{
		result->by_source[load->source].inserted += inserted;
		result->by_source[load->source].updated += updated;
	}
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED,
								 (int64) (result->inserted + result->updated));
}

void
sc_count_excluded(ScLoad *load, uint64 rows)
{
	load->excluded += rows;
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_EXCLUDED,
								 (int64) load->excluded);
}

void
sc_run_stages(ScTarget *target, ScRowSet *set, ScStageId first, ScStageId last)
{
	/* Logical decoding would show a subscriber what we might then undo. */
	Assert(GetCurrentSubTransactionId() == target->load->subtransaction);

	for (int i = (int) first; i <= (int) last && set->count > 0; i++)
	{
		if (target->stages[i] != NULL)
			stages[i]->process(target->stages[i], set);
	}
}

/* Take a target's rows through the stages up to "last". */
static void
flush_set(ScTarget *target, ScRowSet *set, ScStageId last)
{
	ScLoad *load = target->load;

	target->is_waiting = false;

	/* Some errors cannot be put down to one row, and then name the last. */
	sc_reader_point_at(load->reader,
					   set->rows[set->count - 1]->origin.position);
	if (target->slot == NULL)
		open_stages(target);
	if (!target->unsettled)
		load->unsettled = append_target(load->unsettled, target);
	target->unsettled = true;

	sc_run_stages(target, set, SC_STAGE_CONFLICTS, last);
	ExecClearTuple(target->slot);
}

static void
flush_one_target(ScWaitingRows *waiting)
{
	ScLoadRow *rows[SC_FLUSH_ROWS];
	ScRowSet set = {.rows = rows, .count = waiting->count};

	for (int i = 0; i < set.count; i++)
		rows[i] = &waiting->rows[i];
	flush_set(linitial(waiting->targets), &set, SC_STAGE_TRIGGERS);
}

/* Afterwards, only the rows that have come through still have a target. */
static void
flush_each_target(ScWaitingRows *waiting, ScStageId last)
{
	ScLoadRow *rows[SC_FLUSH_ROWS];

	for (int i = waiting->count - 1; i >= 0; i--)
	{
		ScLoadRow *row = &waiting->rows[i];

		row->next = row->target->first;
		row->target->first = row;
		row->target = NULL;
	}

	for (int t = 0; t < list_length(waiting->targets); t++)
	{
		ScTarget *target = list_nth(waiting->targets, t);
		ScRowSet set = {.rows = rows};

		for (; target->first != NULL; target->first = target->first->next)
			rows[set.count++] = target->first;
		flush_set(target, &set, last);
		for (int i = 0; i < set.count; i++)
			rows[i]->target = target;
	}
}

/*
 * Where core inserts each row at once, AFTER triggers and transition tables
 * get the rows of all partitions in the order of the input.
 */
static void
flush_in_input_order(ScWaitingRows *waiting)
{
	ScLoadRow *rows[SC_FLUSH_ROWS];
	int next = 0;

	flush_each_target(waiting, SC_STAGE_INDEXES);
	while (next < waiting->count)
	{
		ScTarget *target = waiting->rows[next].target;
		ScRowSet set = {.rows = rows};

		while (next < waiting->count && waiting->rows[next].target == target)
			rows[set.count++] = &waiting->rows[next++];
		if (target != NULL)
		{
			sc_run_stages(target, &set, SC_STAGE_TRIGGERS, SC_STAGE_TRIGGERS);
			ExecClearTuple(target->slot);
		}
	}
}

void
sc_stages_begin_batch(ScLoad *load)
{
	int source = sc_reader_source_number(load->reader);

	/* Only the conflict stage holds back rows that are yet to be counted. */
	if (source != load->source && load->result->by_source != NULL)
		sc_settle_stage(load, SC_STAGE_CONFLICTS);
	load->source = source;
}

void
sc_stages_flush(ScLoad *load)
{
	ScWaitingRows *waiting = &load->waiting;
	MemoryContext old;

	/* A tuple may have been formed for a row that was then rejected. */
	if (waiting->count == 0 && waiting->bytes == 0)
		return;

	old = MemoryContextSwitchTo(waiting->memory);
	if (list_length(waiting->targets) == 1)
		flush_one_target(waiting);
	else if (load->batching == SC_BATCH_UNSEEN)
		flush_in_input_order(waiting);
	else
		flush_each_target(waiting, SC_STAGE_TRIGGERS);
	MemoryContextSwitchTo(old);

	list_free(waiting->targets);
	waiting->targets = NIL;
	waiting->count = 0;
	waiting->longest = 0;
	waiting->bytes = waiting->paced_bytes = 0;
	reset_waiting_memory(load);
	ResetPerTupleExprContext(load->estate);

	/* An index expression may have called a user's function. */
	sc_reader_check_settings(load->reader);
}

void
sc_settle_stage(ScLoad *load, ScStageId id)
{
	for (int i = 0; i < list_length(load->unsettled); i++)
	{
		ScTarget *target = list_nth(load->unsettled, i);

		if (target->stages[id] != NULL && stages[id]->settle != NULL)
			stages[id]->settle(target->stages[id]);
	}
}

void
sc_stages_settle(ScLoad *load)
{
	MemoryContext old;

	sc_stages_flush(load);

	old = MemoryContextSwitchTo(load->waiting.memory);
	for (int id = 0; id < SC_NUM_STAGES; id++)
		sc_settle_stage(load, (ScStageId) id);
	for (int i = 0; i < list_length(load->unsettled); i++)
		((ScTarget *) list_nth(load->unsettled, i))->unsettled = false;
	MemoryContextSwitchTo(old);

	list_free(load->unsettled);
	load->unsettled = NIL;
	MemoryContextReset(load->waiting.memory);
}

void
sc_stages_close(ScLoad *load)
{
	Assert(load->waiting.count == 0 && load->unsettled == NIL);
	for (int i = 0; i < list_length(load->opened); i++)
	{
		ScTarget *target = list_nth(load->opened, i);

		for (int id = 0; id < SC_NUM_STAGES; id++)
		{
			if (target->stages[id] != NULL && stages[id]->close != NULL)
				stages[id]->close(target->stages[id]);
		}
	}
}

void
sc_stages_abort(ScLoad *load)
{
	for (int id = 0; id < SC_NUM_STAGES; id++)
	{
		if (load->shared[id] != NULL && stages[id]->abort != NULL)
			stages[id]->abort(load->shared[id]);
	}
}

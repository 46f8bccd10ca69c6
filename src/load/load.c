/*-------------------------------------------------------------------------
 *
 * load.c
 *	  Our own insert loop for COPY FROM.
 *
 * Most rows arrive as finished heap tuples with nothing to check, and go
 * straight to the stages.  The others first take core's steps in core's order:
 * WHERE, routing, BEFORE triggers, generated columns, constraints.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xact.h"
#include "commands/trigger.h"
#include "executor/nodeModifyTable.h"
#include "foreign/fdwapi.h"

#include "load/blind/watch.h"
#include "load/foreign_key/foreign_keys.h"
#include "load/load.h"
#include "load/partition.h"
#include "load/stage/stage.h"

/* Tuples that we have formed ourselves wait only until they take this much. */
#define FLUSH_BYTES ((size_t) 1024 * 1024)

typedef struct Loop
{
	ScLoad load;
	ScRouter *router; /* NULL unless the table is partitioned */
	ExprState *where;

	/* A row's values outlive the executor's per-tuple memory in this. */
	ExprContext *row_context;
	TupleTableSlot *tuple_slot;	 /* for a row that is a complete tuple */
	TupleTableSlot *values_slot; /* for any other */

	/* The rows whose triggers were watched, and those that ended a batch */
	uint64 watched;
	uint64 revealed;

	/* The row in hand */
	ScReadRow *row;
	ScTarget *target;
	TupleTableSlot *slot;
} Loop;

static void
begin_load(Loop *loop, const ScLoadRequest *request)
{
	ScLoad *load = &loop->load;
	Relation rel = request->rel;
	EState *estate = CreateExecutorState();
	ModifyTableState *mtstate = makeNode(ModifyTableState);
	ResultRelInfo *root = makeNode(ResultRelInfo);

	load->estate = estate;
	load->mtstate = mtstate;
	load->command = GetCurrentCommandId(true);
	if (sc_storage_is_new(rel))
		load->table_options |= TABLE_INSERT_SKIP_FSM;
	if (load->spec->freeze)
		load->table_options |= TABLE_INSERT_FROZEN;

	sc_init_result_relation(estate, root, load->pstate);
	ExecOpenIndices(root, false);
	mtstate->ps.state = estate;
	mtstate->operation = CMD_INSERT;
	mtstate->mt_nrels = 1;
	mtstate->resultRelInfo = mtstate->rootResultRelInfo = root;

	AfterTriggerBeginQuery();
	load->transitions = MakeTransitionCaptureState(rel->trigdesc,
												   RelationGetRelid(rel),
												   CMD_INSERT);
	mtstate->mt_transition_capture = load->transitions;
	load->root = sc_target_for(load, root);
	sc_stages_begin(load);

	if (rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
		loop->router = sc_router_create(load);
	loop->where = ExecInitQual((List *) request->where, &mtstate->ps);
	loop->row_context = CreateExprContext(estate);
	loop->tuple_slot = ExecInitExtraTupleSlot(estate, RelationGetDescr(rel),
											  &TTSOpsHeapTuple);
	loop->values_slot = table_slot_create(rel, &estate->es_tupleTable);

	sc_conflicts_begin(load);
	ExecBSInsertTriggers(estate, root);
	sc_conflicts_announce(load);
}

static void
report_watches(Loop *loop)
{
	if (loop->watched == 0)
		return;
	if (loop->revealed > loop->watched / 2)
		loop->load.result->method = SC_INSERT_ROW;
	elog(DEBUG1,
		 "simdcopy watched the triggers of " UINT64_FORMAT
		 " rows, of which " UINT64_FORMAT " could see the table",
		 loop->watched, loop->revealed);
}

static void
end_load(Loop *loop)
{
	ScLoad *load = &loop->load;
	EState *estate = load->estate;

	report_watches(loop);
	sc_stages_close(load);
	sc_conflicts_end(load);
	ExecASInsertTriggers(estate, load->root->info, load->transitions);
	sc_fire_after_triggers(load);

	ExecResetTupleTable(estate->es_tupleTable, false);
	if (loop->router != NULL)
		sc_router_free(loop->router);
	ExecCloseResultRelations(estate);
	ExecCloseRangeTableRelations(estate);
	FreeExecutorState(estate);
}

/* Put the reader's row in a slot.  Returns false if it was bad. */
static bool
fetch_row(Loop *loop)
{
	TupleTableSlot *slot = loop->values_slot;
	MemoryContext old;
	bool good;

	if (loop->row->complete && loop->load.batching != SC_BATCH_NEVER)
	{
		loop->slot = ExecStoreHeapTuple(&loop->row->tuple, loop->tuple_slot,
										false);
		return true;
	}

	ExecClearTuple(slot);
	ResetExprContext(loop->row_context);
	old = MemoryContextSwitchTo(loop->row_context->ecxt_per_tuple_memory);
	good = sc_reader_values(loop->load.reader, loop->row_context,
							slot->tts_values, slot->tts_isnull);
	MemoryContextSwitchTo(old);

	if (good)
		loop->slot = ExecStoreVirtualTuple(slot);
	return good;
}

static bool
passes_where(Loop *loop)
{
	ExprContext *econtext = GetPerTupleExprContext(loop->load.estate);

	econtext->ecxt_scantuple = loop->slot;
	if (ExecQual(loop->where, econtext))
		return true;
	sc_count_excluded(&loop->load, 1);
	return false;
}

/* Find the row's partition, and put the row into that one's type. */
static bool
route(Loop *loop)
{
	ScLoad *load = &loop->load;
	ErrorData *error;
	ScTarget *target;

	/* An error leaves its description of the row in the current context. */
	MemoryContext old = MemoryContextSwitchTo(
		GetPerTupleMemoryContext(load->estate));
	ResultRelInfo *info = sc_route(loop->router, loop->slot, &error);

	MemoryContextSwitchTo(old);
	if (info == NULL)
	{
		sc_reader_reject(load->reader, loop->row->origin, error);
		return false;
	}

	target = loop->target = sc_target_for(load, info);
	if (load->transitions != NULL)
		load->transitions->tcs_original_insert_tuple = NULL;
	if (target->map != NULL)
		loop->slot = execute_attr_map_slot(target->map->attrMap, loop->slot,
										   info->ri_PartitionTupleSlot);
	loop->slot->tts_tableOid = RelationGetRelid(target->rel);
	return true;
}

static void
check_constraints(void *arg)
{
	Loop *loop = arg;
	ResultRelInfo *info = loop->target->info;
	EState *estate = loop->load.estate;
	const TupleConstr *constraints =
		RelationGetDescr(loop->target->rel)->constr;

	if (constraints != NULL && constraints->has_generated_stored)
		ExecComputeStoredGenerated(info, estate, loop->slot, CMD_INSERT);
	if (constraints != NULL && info->ri_FdwRoutine == NULL)
		ExecConstraints(info, loop->slot, estate);
	if (loop->target->checks_partition)
		(void) ExecPartitionCheck(info, loop->slot, estate, true);
}

/* Is the slot's row still the tuple that the reader built? */
static bool
is_untouched(const Loop *loop)
{
	return loop->slot == loop->tuple_slot &&
		   ((HeapTupleTableSlot *) loop->slot)->tuple == &loop->row->tuple;
}

static inline bool
needs_checks(const ScTarget *target, const HeapTupleData *tuple)
{
	return target->checks_tuples ||
		   (target->checks_nulls && HeapTupleHasNulls(tuple));
}

/* Returns false if the row has failed a check and has been rejected. */
static bool
passes_checks(Loop *loop)
{
	ScLoad *load = &loop->load;
	const ScTarget *target = loop->target;
	ErrorData *error = NULL;
	MemoryContext old;

	if (is_untouched(loop) ? !needs_checks(target, &loop->row->tuple)
						   : !target->checks_tuples && !target->checks_nulls)
		return true;

	old = MemoryContextSwitchTo(GetPerTupleMemoryContext(load->estate));
	if (sc_reader_can_reject(load->reader))
		error = sc_catch(target->catch_level, check_constraints, loop);
	else
		check_constraints(loop);
	MemoryContextSwitchTo(old);

	if (error != NULL)
		sc_reader_reject(load->reader, loop->row->origin, error);
	return error == NULL;
}

static HeapTuple
copy_of_row(TupleTableSlot *slot)
{
	HeapTuple tuple = TTS_IS_HEAPTUPLE(slot)
						  ? ((HeapTupleTableSlot *) slot)->tuple
						  : NULL;

	/* A trigger may return an old row of the table, with fewer columns. */
	if (tuple != NULL && HeapTupleHeaderGetNatts(tuple->t_data) ==
							 slot->tts_tupleDescriptor->natts)
		return heap_copytuple(tuple);
	slot_getallattrs(slot);
	return heap_form_tuple(slot->tts_tupleDescriptor, slot->tts_values,
						   slot->tts_isnull);
}

static void
add_to_stages(Loop *loop)
{
	ScWaitingRows *waiting = &loop->load.waiting;
	TupleTableSlot *slot = loop->slot;
	HeapTuple tuple = &loop->row->tuple;

	if (!is_untouched(loop))
	{
		MemoryContext old = MemoryContextSwitchTo(waiting->memory);

		tuple = copy_of_row(slot);
		waiting->bytes += tuple->t_len;
		MemoryContextSwitchTo(old);
	}

	sc_stages_add(loop->target, tuple, &loop->row->origin);
	if (!loop->target->batches)
		sc_stages_settle(&loop->load);
	else if (waiting->bytes >= FLUSH_BYTES)
		sc_stages_flush(&loop->load);
}

/*
 * A foreign partition has no storage and no index, and so no use for stages.
 */
static void
insert_foreign(Loop *loop)
{
	ScLoad *load = &loop->load;
	ResultRelInfo *info = loop->target->info;
	TupleTableSlot *slot = info->ri_FdwRoutine->ExecForeignInsert(load->estate,
																  info,
																  loop->slot,
																  NULL);

	if (slot == NULL)
		return;
	slot->tts_tableOid = RelationGetRelid(loop->target->rel);
	ExecARInsertTriggers(load->estate, info, slot, NIL, load->transitions);
	sc_count_rows(load, 1, 0);
}

/* Put the rows that came before the one in hand into their tables. */
static void
reveal_rows(void *arg)
{
	ScLoad *load = arg;

	sc_stages_settle(load);
	sc_reader_point_at_row(load->reader);
}

/* Returns false if a trigger has dropped the row. */
static bool
passes_triggers(Loop *loop)
{
	ScLoad *load = &loop->load;
	ScTarget *target = loop->target;
	bool revealed = false;
	bool kept;

	if (!target->batches)
		return ExecBRInsertTriggers(load->estate, target->info, loop->slot);
	if (target->watch == NULL)
	{
		target->watch = sc_watch_create(load->estate, reveal_rows, load);

		/* An orphan can be rejected only if no trigger may add its parent. */
		if (sc_reader_can_reject(load->reader))
			sc_watch_all_branches(target->watch);
	}

	/*
	 * Revealing rows may update others.  Their triggers could tell that they
	 * are running beneath this one, so we cannot wait for the need to arise.
	 */
	if (load->updates_run_code &&
		!sc_watch_is_quiet(target->watch, target->info->ri_TrigDesc))
	{
		reveal_rows(load);
		revealed = true;
	}

	sc_watch_begin(target->watch);
	kept = ExecBRInsertTriggers(load->estate, target->info, loop->slot);
	revealed |= sc_watch_end(target->watch);

	loop->watched++;
	loop->revealed += revealed;
	return kept;
}

static void
insert_row(Loop *loop)
{
	ScLoad *load = &loop->load;
	TupleTableSlot *unrouted;

	ResetPerTupleExprContext(load->estate);
	if (!fetch_row(loop))
		return;

	unrouted = loop->slot;
	loop->target = load->root;
	loop->slot->tts_tableOid = RelationGetRelid(load->root->rel);
	if ((loop->where != NULL && !passes_where(loop)) ||
		(loop->router != NULL && !route(loop)))
		return;

	/* A trigger must see the rows that came before, in any partition. */
	if (!loop->target->batches)
	{
		reveal_rows(load);
		if (load->transitions != NULL && loop->router != NULL &&
			!loop->target->has_before_trigger)
			load->transitions->tcs_original_insert_tuple = unrouted;
	}
	if (loop->target->has_before_trigger && !passes_triggers(loop))
		return;
	if (!passes_checks(loop))
		return;

	if (loop->target->info->ri_FdwRoutine != NULL)
		insert_foreign(loop);
	else
		add_to_stages(loop);
}

/* Have the reader finish a row's tuple.  Returns false if the row was bad. */
static bool
complete_row(Loop *loop, const ScReadRow *row)
{
	ScWaitingRows *waiting = &loop->load.waiting;

	if (waiting->bytes >= FLUSH_BYTES)
	{
		sc_stages_flush(&loop->load);
		sc_reader_point_at_row(loop->load.reader);
	}

	ResetExprContext(loop->row_context);
	if (!sc_reader_complete_row(loop->load.reader, loop->row_context,
								waiting->memory))
		return false;
	waiting->bytes += row->tuple.t_len;
	return true;
}

static void
insert_rows(Loop *loop)
{
	ScLoad *load = &loop->load;
	ScReader *reader = load->reader;
	ScTarget *root = load->root;
	bool direct = root->batches && !root->has_before_trigger &&
				  loop->where == NULL;
	ScReadRow *row;

	while (sc_reader_next_batch(reader))
	{
		sc_stages_begin_batch(load);
		while ((row = sc_reader_next_row(reader)) != NULL)
		{
			if (unlikely(direct && !row->complete) && !complete_row(loop, row))
				continue;
			if (likely(direct && !needs_checks(root, &row->tuple)))
			{
				sc_stages_add(root, &row->tuple, &row->origin);
				continue;
			}

			loop->row = row;
			insert_row(loop);
			sc_reader_check_settings(reader);
		}
		sc_stages_flush(load);
	}
	sc_stages_settle(load);
	sc_reader_tell_of_bad_rows(reader);
}

void
sc_load(const ScLoadRequest *request, ScLoadResult *result)
{
	Loop *loop = palloc0(sizeof(Loop));
	ErrorContextCallback errors = {error_context_stack,
								   sc_reader_error_context, request->reader};

	Assert(result->method != SC_INSERT_CORE);
	loop->load.spec = request->spec;
	loop->load.reader = request->reader;
	loop->load.pstate = request->pstate;
	loop->load.where = request->where;
	loop->load.result = result;
	loop->load.batching = result->method == SC_INSERT_BATCH
							  ? sc_load_batching(request)
							  : SC_BATCH_NEVER;
	begin_load(loop, request);

	PG_TRY();
	{
		error_context_stack = &errors;
		insert_rows(loop);
		error_context_stack = errors.previous;
	}
	PG_CATCH();
	{
		sc_watch_abort();
		sc_stages_abort(&loop->load);
		PG_RE_THROW();
	}
	PG_END_TRY();

	end_load(loop);
}

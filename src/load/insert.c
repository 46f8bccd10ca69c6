/*-------------------------------------------------------------------------
 *
 * insert.c
 *	  Our own insert loop for COPY FROM.
 *
 * Most rows arrive as finished heap tuples with nothing to check, and go
 * straight to the buffer.  The others take core's steps in core's order:
 * WHERE, routing, BEFORE triggers, generated columns, constraints.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/tupconvert.h"
#include "access/xact.h"
#include "commands/progress.h"
#include "commands/trigger.h"
#include "executor/nodeModifyTable.h"
#include "foreign/fdwapi.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "load/insert.h"

/* A row on its way through the steps. */
typedef struct Passage
{
	ScInserter *inserter;
	ScTarget *target;
	TupleTableSlot *slot;
} Passage;

static bool
must_check_partition(const ScInserter *inserter, const ScTarget *target)
{
	return target->info->ri_RelationDesc->rd_rel->relispartition &&
		   (inserter->routing == NULL || target->has_before_trigger);
}

static ScTarget *
make_target(ScInserter *inserter, ResultRelInfo *info)
{
	MemoryContext old = MemoryContextSwitchTo(inserter->estate->es_query_cxt);
	const ScOptions *options = inserter->reader->options;
	Relation rel = info->ri_RelationDesc;
	const TupleConstr *constraints = RelationGetDescr(rel)->constr;
	ScTarget *target = palloc0(sizeof(ScTarget));

	target->info = info;
	target->first = -1;
	if (info->ri_RootResultRelInfo != NULL)
		target->map = sc_root_to_partition_map(info, inserter->estate);
	if (options->skip_conflicts)
		sc_prepare_for_conflicts(target);
	if (options->rejects_table != NULL)
		target->guard = sc_guard_for_table(rel);

	target->batches = inserter->method == SC_INSERT_BATCH &&
					  sc_table_takes_batches(rel) &&
					  !target->resolves_conflicts;
	if (!target->batches && rel->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
		inserter->reader->copy->report.insert_method = "row";
	target->has_before_trigger = info->ri_TrigDesc != NULL &&
								 info->ri_TrigDesc->trig_insert_before_row;
	target->checks_tuples = must_check_partition(inserter, target);
	if (constraints != NULL)
	{
		target->checks_nulls = constraints->has_not_null;
		target->checks_tuples |= constraints->num_check > 0 ||
								 constraints->has_generated_stored;
	}

	/* This member is for the use of whoever runs the COPY. */
	info->ri_CopyMultiInsertBuffer = (struct CopyMultiInsertBuffer *) target;
	MemoryContextSwitchTo(old);
	return target;
}

static void
begin_insert(ScInserter *inserter)
{
	ScReader *reader = inserter->reader;
	Relation rel = reader->copy->rel;
	EState *estate = CreateExecutorState();
	ModifyTableState *mtstate = makeNode(ModifyTableState);
	ResultRelInfo *root = makeNode(ResultRelInfo);

	inserter->estate = estate;
	inserter->mtstate = mtstate;
	inserter->command = GetCurrentCommandId(true);
	if (sc_storage_is_new(rel))
		inserter->table_options |= TABLE_INSERT_SKIP_FSM;
	if (reader->options->core.freeze)
		inserter->table_options |= TABLE_INSERT_FROZEN;

	sc_init_result_relation(estate, root, reader->cstate);
	ExecOpenIndices(root, false);
	mtstate->ps.state = estate;
	mtstate->operation = CMD_INSERT;
	mtstate->mt_nrels = 1;
	mtstate->resultRelInfo = mtstate->rootResultRelInfo = root;

	AfterTriggerBeginQuery();
	inserter->transitions = MakeTransitionCaptureState(rel->trigdesc,
													   RelationGetRelid(rel),
													   CMD_INSERT);
	mtstate->mt_transition_capture = inserter->transitions;
	if (rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
		inserter->routing = ExecSetupPartitionTupleRouting(estate, rel);
	inserter->where = ExecInitQual((List *) reader->copy->where, &mtstate->ps);

	inserter->root = make_target(inserter, root);
	inserter->tuple_slot = ExecInitExtraTupleSlot(estate,
												  RelationGetDescr(rel),
												  &TTSOpsHeapTuple);
	inserter->values_slot = table_slot_create(rel, &estate->es_tupleTable);
	inserter->copies = AllocSetContextCreate(estate->es_query_cxt,
											 "simdcopy buffered rows",
											 SC_COPIES_SIZE, SC_COPIES_SIZE,
											 ALLOCSET_DEFAULT_MAXSIZE);
	reader->before_reuse = sc_copy_borrowed_rows;
	reader->before_reuse_arg = inserter;

	ExecBSInsertTriggers(estate, root);
}

static void
end_insert(ScInserter *inserter)
{
	EState *estate = inserter->estate;

	inserter->reader->before_reuse = NULL;
	if (inserter->single_bistate != NULL)
		FreeBulkInsertState(inserter->single_bistate);

	ExecASInsertTriggers(estate, inserter->root->info, inserter->transitions);
	AfterTriggerEndQuery(estate);

	sc_close_buffers(inserter);
	ExecResetTupleTable(estate->es_tupleTable, false);
	if (inserter->routing != NULL)
		ExecCleanupTupleRouting(inserter->mtstate, inserter->routing);
	ExecCloseResultRelations(estate);
	ExecCloseRangeTableRelations(estate);
	FreeExecutorState(estate);
}

/* The reader's row in a slot, or NULL if it was bad. */
static TupleTableSlot *
fetch_row(ScInserter *inserter)
{
	ScReader *reader = inserter->reader;
	ExprContext *econtext = GetPerTupleExprContext(inserter->estate);
	TupleTableSlot *slot = inserter->values_slot;
	MemoryContext old;
	bool good;

	if (reader->complete && inserter->method == SC_INSERT_BATCH &&
		!sc_value_settings_stale(reader->settings))
		return ExecStoreHeapTuple(&reader->tuple, inserter->tuple_slot, false);

	ExecClearTuple(slot);
	old = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	good = sc_row_values(reader, econtext, slot->tts_values, slot->tts_isnull);
	MemoryContextSwitchTo(old);
	return good ? ExecStoreVirtualTuple(slot) : NULL;
}

static bool
passes_where(ScInserter *inserter, TupleTableSlot *slot)
{
	ExprContext *econtext = GetPerTupleExprContext(inserter->estate);

	econtext->ecxt_scantuple = slot;
	if (ExecQual(inserter->where, econtext))
		return true;
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_EXCLUDED,
								 (int64) ++inserter->excluded);
	return false;
}

static void
find_partition(void *arg)
{
	Passage *passage = arg;
	ScInserter *inserter = passage->inserter;
	ResultRelInfo *info = ExecFindPartition(inserter->mtstate,
											inserter->root->info,
											inserter->routing, passage->slot,
											inserter->estate);

	passage->target = (ScTarget *) info->ri_CopyMultiInsertBuffer;
	if (passage->target == NULL)
		passage->target = make_target(inserter, info);
}

static void
check_constraints(void *arg)
{
	Passage *passage = arg;
	ResultRelInfo *info = passage->target->info;
	EState *estate = passage->inserter->estate;
	const TupleConstr *constraints =
		RelationGetDescr(info->ri_RelationDesc)->constr;

	if (constraints != NULL && constraints->has_generated_stored)
		ExecComputeStoredGenerated(info, estate, passage->slot, CMD_INSERT);
	if (constraints != NULL && info->ri_FdwRoutine == NULL)
		ExecConstraints(info, passage->slot, estate);
	if (must_check_partition(passage->inserter, passage->target))
		ExecPartitionCheck(info, passage->slot, estate, true);
}

/* Take a step.  Returns false if it failed and the row has been rejected. */
static bool
attempt(Passage *passage, ScGuardKind guard, ScGuarded step)
{
	/* An error leaves its description of the row in the current context. */
	MemoryContext old = MemoryContextSwitchTo(
		GetPerTupleMemoryContext(passage->inserter->estate));
	bool good = sc_attempt(passage->inserter->reader, guard, step, passage);

	MemoryContextSwitchTo(old);
	return good;
}

static bool
route(Passage *passage)
{
	ScInserter *inserter = passage->inserter;
	ScTarget *target;

	if (!attempt(passage, SC_GUARD_ROUTING, find_partition))
		return false;
	target = passage->target;

	if (inserter->transitions != NULL)
		inserter->transitions->tcs_original_insert_tuple =
			target->has_before_trigger ? NULL : passage->slot;
	if (target->map != NULL)
		passage->slot =
			execute_attr_map_slot(target->map->attrMap, passage->slot,
								  target->info->ri_PartitionTupleSlot);
	passage->slot->tts_tableOid = RelationGetRelid(
		target->info->ri_RelationDesc);
	return true;
}

/* Is the slot's row still the tuple that the reader built? */
static bool
is_untouched(const ScInserter *inserter, TupleTableSlot *slot)
{
	return slot == inserter->tuple_slot &&
		   ((HeapTupleTableSlot *) slot)->tuple == &inserter->reader->tuple;
}

static inline bool
needs_checks(const ScTarget *target, const HeapTupleData *tuple)
{
	return target->checks_tuples ||
		   (target->checks_nulls && HeapTupleHasNulls(tuple));
}

static void
buffer_slot(ScInserter *inserter, ScTarget *target, TupleTableSlot *slot)
{
	MemoryContext old;
	HeapTuple copy;

	if (is_untouched(inserter, slot))
	{
		sc_buffer_row(inserter, target, &inserter->reader->tuple, true);
		return;
	}

	old = MemoryContextSwitchTo(inserter->copies);
	copy = TTS_SHOULDFREE(slot)
			   ? ExecCopySlotHeapTuple(slot)
			   : heap_form_tuple(slot->tts_tupleDescriptor, slot->tts_values,
								 slot->tts_isnull);
	MemoryContextSwitchTo(old);
	sc_buffer_row(inserter, target, copy, false);
}

static BulkInsertState
single_bistate(ScInserter *inserter, ScTarget *target)
{
	if (inserter->single_bistate == NULL)
		inserter->single_bistate = GetBulkInsertState();
	else if (inserter->last_single != target)
		ReleaseBulkInsertStatePin(inserter->single_bistate);
	inserter->last_single = target;
	return inserter->single_bistate;
}

static void
insert_single(ScInserter *inserter, ScTarget *target, TupleTableSlot *slot)
{
	ResultRelInfo *info = target->info;
	BulkInsertState bistate = single_bistate(inserter, target);
	List *recheck = NIL;

	if (info->ri_FdwRoutine != NULL)
	{
		slot = info->ri_FdwRoutine->ExecForeignInsert(inserter->estate, info,
													  slot, NULL);
		if (slot == NULL)
			return;
		slot->tts_tableOid = RelationGetRelid(info->ri_RelationDesc);
	}
	else if (!target->resolves_conflicts)
	{
		table_tuple_insert(info->ri_RelationDesc, slot, inserter->command,
						   inserter->table_options, bistate);
		recheck = sc_insert_index_tuples(info, slot, inserter->estate, NULL);
	}
	else if (!sc_insert_unless_conflict(inserter, target, slot, &recheck))
		return;

	ExecARInsertTriggers(inserter->estate, info, slot, recheck,
						 inserter->transitions);
	list_free(recheck);
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED,
								 (int64) ++inserter->inserted);
}

static void
insert_row(ScInserter *inserter)
{
	Passage passage = {inserter, inserter->root, NULL};
	ScTarget *target;

	ResetPerTupleExprContext(inserter->estate);
	passage.slot = fetch_row(inserter);
	if (passage.slot == NULL)
		return;
	passage.slot->tts_tableOid = RelationGetRelid(inserter->reader->copy->rel);

	if ((inserter->where != NULL && !passes_where(inserter, passage.slot)) ||
		(inserter->routing != NULL && !route(&passage)))
		return;
	target = passage.target;

	/* A trigger must see the rows that came before. */
	if (!target->batches)
		sc_flush_rows(inserter, target);
	if (target->has_before_trigger &&
		!ExecBRInsertTriggers(inserter->estate, target->info, passage.slot))
		return;

	if ((is_untouched(inserter, passage.slot)
			 ? needs_checks(target, &inserter->reader->tuple)
			 : target->checks_tuples || target->checks_nulls) &&
		!attempt(&passage, target->guard, check_constraints))
		return;

	if (target->batches)
		buffer_slot(inserter, target, passage.slot);
	else
		insert_single(inserter, target, passage.slot);
}

uint64
sc_insert_rows(ScReader *reader, ScInsertMethod method)
{
	ScInserter *inserter = palloc0(sizeof(ScInserter));
	ErrorContextCallback errors = {error_context_stack,
								   sc_reader_error_callback, reader};
	ScTarget *root;
	bool direct;

	inserter->reader = reader;
	inserter->method = method;
	begin_insert(inserter);

	root = inserter->root;
	direct = root->batches && inserter->where == NULL &&
			 !reader->layout.has_defaults &&
			 !sc_value_settings_stale(reader->settings);

	error_context_stack = &errors;
	while (sc_reader_next_row(reader))
	{
		if (likely(direct && reader->complete &&
				   !needs_checks(root, &reader->tuple)))
		{
			sc_buffer_row(inserter, root, &reader->tuple, true);
			if (likely(inserter->npending > 0))
				continue;
		}
		else
			insert_row(inserter);

		/* A user's function may have run, and changed a setting. */
		direct = direct && !sc_value_settings_stale(reader->settings);
	}
	sc_flush_rows(inserter, NULL);
	error_context_stack = errors.previous;

	end_insert(inserter);
	return inserter->inserted;
}

/*-------------------------------------------------------------------------
 *
 * update.c
 *	  Locking, comparing and updating the row that has a proposed row's key.
 *
 * The steps and their order are those of INSERT ...  ON CONFLICT DO UPDATE,
 * whose own code cannot be called from outside the executor.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_trigger.h"
#include "executor/nodeModifyTable.h"
#include "parser/parse_relation.h"
#include "utils/datum.h"

#include "compat/upsert.h"
#include "load/blind/watch.h"
#include "load/conflict/conflicts.h"
#include "load/foreign_key/foreign_keys.h"

/* What it takes to set the columns of one source in one table. */
typedef struct Updater
{
	ScConflictTable *table;
	Bitmapset *setting; /* those columns, as the root numbers them */
	int ncolumns;
	int *columns; /* in their order, as this table does, counting from zero */

	/*
	 * The executor caches in a ResultRelInfo what follows from the columns,
	 * such as the generated ones to compute again.  So each source needs its
	 * own.  What it caches is still right for a line that sets fewer.
	 */
	ResultRelInfo *info;
	LockTupleMode lock_mode;

	ScWatch *watch; /* on its BEFORE ROW triggers, or NULL */

	ScPosition position; /* of the row in hand */
	TupleTableSlot *old_row;
	TupleTableSlot *new_row;
} Updater;

/* User code is about to run, and must find the earlier rows in any index. */
static void
reveal_rows(void *arg)
{
	const Updater *updater = arg;
	ScLoad *load = updater->table->all->load;

	sc_settle_stage(load, SC_STAGE_INDEXES);
	sc_reader_point_at(load->reader, updater->position);
}

static Updater *
make_updater(ScConflictTable *table)
{
	ScTarget *target = table->target;
	EState *estate = target->load->estate;
	Updater *updater = palloc0(sizeof(Updater));
	Bitmapset *setting = table->all->supply->setting;

	updater->table = table;
	updater->setting = setting;
	updater->info = sc_duplicate_result_relation(target->info);
	ExecOpenIndices(updater->info, false);

	/*
	 * Transition tables need this map, which is made in the current context.
	 */
	(void) ExecGetChildToRootMap(updater->info);
	updater->lock_mode = ExecUpdateLockMode(estate, updater->info);
	if (target->batches &&
		sc_can_watch_triggers(target->rel, TRIGGER_TYPE_UPDATE))
		updater->watch = sc_watch_create(estate, reveal_rows, updater);
	updater->old_row = table_slot_create(target->rel, &estate->es_tupleTable);
	updater->new_row = table_slot_create(target->rel, &estate->es_tupleTable);

	updater->columns = palloc(bms_num_members(setting) * sizeof(int));
	for (int i = -1; (i = bms_next_member(setting, i)) >= 0;)
	{
		Form_pg_attribute column = sc_column_of(table->all->key->rel, i);

		updater->columns[updater->ncolumns++] =
			attnameAttNum(target->rel, NameStr(column->attname), false) - 1;
	}
	return updater;
}

static Updater *
current_updater(ScConflictTable *table)
{
	MemoryContext old;
	ListCell *cell;

	foreach (cell, table->updaters)
	{
		Updater *updater = lfirst(cell);

		if (bms_equal(updater->setting, table->all->supply->setting))
			return updater;
	}

	old = MemoryContextSwitchTo(table->target->load->estate->es_query_cxt);
	table->updaters = lappend(table->updaters, make_updater(table));
	MemoryContextSwitchTo(old);
	return llast(table->updaters);
}

void
sc_close_updaters(ScConflictTable *table)
{
	ListCell *cell;

	foreach (cell, table->updaters)
		ExecCloseIndices(((Updater *) lfirst(cell))->info);
}

void
sc_advance_command(ScLoad *load)
{
	CommandCounterIncrement();

	/*
	 * New rows must move on too.  Their TOAST chunks get the current command,
	 * so updating a row that seemed older would fail on those.
	 */
	load->command = load->estate->es_output_cid = GetCurrentCommandId(true);
}

static TM_Result
try_to_lock(Updater *updater, ItemPointer tid, bool wait)
{
	ScTarget *target = updater->table->target;
	EState *estate = target->load->estate;
	TM_FailureData failure;

	return table_tuple_lock(target->rel, tid, estate->es_snapshot,
							updater->old_row, estate->es_output_cid,
							updater->lock_mode,
							wait ? LockWaitBlock : LockWaitSkip, 0, &failure);
}

/*
 * Lock the row, into old_row.  Returns false if it has been updated or
 * deleted. There is no following it to its new version, which may have another
 * key.
 */
static bool
lock_old_row(Updater *updater, ItemPointer tid, bool fresh)
{
	TM_Result result = try_to_lock(updater, tid, fresh);

	/*
	 * A command cannot change a row that it has written itself, which is where
	 * INSERT gives up.  For the last row to win, we go on as a later command.
	 */
	if (result == TM_Invisible)
	{
		sc_advance_command(updater->table->target->load);
		result = try_to_lock(updater, tid, fresh);
	}

	if (result == TM_Ok || !fresh)
		return result == TM_Ok;
	if (result != TM_Updated && result != TM_Deleted)
		elog(ERROR, "unexpected table_tuple_lock status: %u", result);

	if (IsolationUsesXactSnapshot() && result == TM_Updated)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to concurrent update"));
	if (IsolationUsesXactSnapshot() && result == TM_Deleted)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to concurrent delete"));
	return false;
}

/*
 * Do two rows, which must be deformed, hold the same bytes in a column?  This
 * is stricter than the type's equality, for which 1.0 is 1.00, and works for
 * types that have none.  How a value is compressed or stored does not count.
 */
static bool
same_value(const TupleTableSlot *a, const TupleTableSlot *b, int column)
{
	Form_pg_attribute type = TupleDescAttr(a->tts_tupleDescriptor, column);

	Assert(column < a->tts_nvalid && column < b->tts_nvalid);
	if (a->tts_isnull[column] || b->tts_isnull[column])
		return a->tts_isnull[column] == b->tts_isnull[column];
	return datum_image_eq(a->tts_values[column], b->tts_values[column],
						  type->attbyval, type->attlen);
}

/*
 * Make the new version of the old row, unless nothing would change.  A value
 * that is the same is taken from the old row, so that a long one keeps its
 * place in the TOAST table.
 */
static bool
make_new_row(Updater *updater, TupleTableSlot *proposed,
			 const Bitmapset *omitted)
{
	TupleTableSlot *old_row = updater->old_row;
	TupleTableSlot *new_row = updater->new_row;
	int natts = old_row->tts_tupleDescriptor->natts;
	bool changed = false;

	slot_getallattrs(old_row);
	slot_getallattrs(proposed);
	memcpy(new_row->tts_values, old_row->tts_values, natts * sizeof(Datum));
	memcpy(new_row->tts_isnull, old_row->tts_isnull, natts * sizeof(bool));

	for (int i = 0, member = -1; i < updater->ncolumns; i++)
	{
		int column = updater->columns[i];

		if (omitted != NULL)
		{
			member = bms_next_member(updater->setting, member);
			if (bms_is_member(member, omitted))
				continue;
		}
		if (same_value(old_row, proposed, column))
			continue;
		new_row->tts_values[column] = proposed->tts_values[column];
		new_row->tts_isnull[column] = proposed->tts_isnull[column];
		changed = true;
	}
	if (!changed)
		return false;

	/* A dropped column's value may be long gone from the TOAST table. */
	for (int i = 0; i < natts; i++)
		new_row->tts_isnull[i] |=
			TupleDescAttr(old_row->tts_tupleDescriptor, i)->attisdropped;
	ExecStoreVirtualTuple(new_row);
	ExecMaterializeSlot(new_row);
	new_row->tts_tableOid = old_row->tts_tableOid;
	return true;
}

static bool
passes_condition(Updater *updater, ScLoadRow *row)
{
	ScConflictTable *table = updater->table;
	ScLoad *load = table->all->load;

	if (table->test == NULL)
		return true;
	if (table->all->condition->is_volatile)
		reveal_rows(updater);
	return sc_update_is_wanted(table->test,
							   GetPerTupleExprContext(load->estate),
							   updater->old_row,
							   sc_row_slot(table->target, row));
}

/* Fire the BEFORE ROW triggers.  Returns false if one cancels the update. */
static bool
passes_triggers(Updater *updater, ItemPointer tid)
{
	EState *estate = updater->table->target->load->estate;
	const TriggerDesc *triggers = updater->info->ri_TrigDesc;
	MemoryContext old;
	bool passes;

	if (triggers == NULL || !triggers->trig_update_before_row)
		return true;

	if (updater->watch != NULL)
		sc_watch_begin(updater->watch);
	else
		reveal_rows(updater);

	/* A function caches things in the context in which it is first called. */
	old = MemoryContextSwitchTo(estate->es_query_cxt);
	passes = sc_fire_before_update(estate, updater->info, tid,
								   updater->new_row);
	MemoryContextSwitchTo(old);

	if (updater->watch != NULL)
		(void) sc_watch_end(updater->watch);
	return passes;
}

static void
check_new_row(void *arg)
{
	Updater *updater = arg;
	ScTarget *target = updater->table->target;
	EState *estate = target->load->estate;
	TupleTableSlot *slot = updater->new_row;
	const TupleConstr *constraints = RelationGetDescr(target->rel)->constr;

	slot->tts_tableOid = RelationGetRelid(target->rel);
	if (constraints != NULL && constraints->has_generated_stored)
		ExecComputeStoredGenerated(updater->info, estate, slot, CMD_UPDATE);

	if (target->rel->rd_rel->relispartition &&
		!ExecPartitionCheck(updater->info, slot, estate, false))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("on_conflict update cannot move a row out of partition "
					   "\"%s\"",
					   RelationGetRelationName(target->rel)),
				errhint("Delete the row first, or change it with UPDATE."));

	if (constraints != NULL)
		ExecConstraints(updater->info, slot, estate);
}

/* Reject a row for an error, if there is one, and say whether there was. */
static bool
rejected_for(ScTarget *target, const ScLoadRow *row, const ErrorData *error)
{
	if (error != NULL)
		sc_reject_row(target->load, row, error);
	return error != NULL;
}

/* Returns false if the new version is bad and its row has been rejected. */
static bool
passes_checks(Updater *updater, const ScLoadRow *row, ItemPointer tid)
{
	ScTarget *target = updater->table->target;

	if (!sc_reader_can_reject(target->load->reader))
	{
		check_new_row(updater);
		return true;
	}

	if (rejected_for(target, row,
					 sc_catch(target->catch_level, check_new_row, updater)) ||
		sc_reject_if_duplicate(updater->table, row, updater->new_row, tid))
		return false;

	/* If it is no orphan, the server's own trigger still checks the update. */
	return !rejected_for(
		target, row,
		sc_find_orphan(target,
					   ExecFetchSlotHeapTuple(updater->old_row, false, NULL),
					   ExecFetchSlotHeapTuple(updater->new_row, false, NULL)));
}

static void
store_new_row(Updater *updater, ItemPointer tid)
{
	ScConflicts *all = updater->table->all;
	EState *estate = all->load->estate;
	TM_FailureData failure;
	List *recheck;
	TM_Result result = sc_update_with_indexes(estate, updater->info, tid,
											  updater->new_row, &failure,
											  &recheck);

	/* We hold the lock, so only our own transaction can have been quicker. */
	if (result == TM_SelfModified)
		ereport(ERROR, errcode(ERRCODE_TRIGGERED_DATA_CHANGE_VIOLATION),
				errmsg("tuple to be updated was already modified by an "
					   "operation triggered by the current command"),
				errhint("Make such changes in an AFTER trigger."));
	if (result != TM_Ok)
		elog(ERROR, "unexpected table_tuple_update status: %u", result);

	ExecARUpdateTriggers(estate, updater->info, NULL, NULL, tid, NULL,
						 updater->new_row, recheck, all->transitions, false);
	sc_note_update(updater->table->target, updater->old_row, updater->new_row,
				   updater->position);
	sc_count_rows(all->load, 0, 1);
}

static ScResolution
apply(Updater *updater, ScProposal *proposal, bool fresh)
{
	ScTarget *target = updater->table->target;
	ScLoadRow *row = proposal->row;
	ItemPointer tid = &proposal->tid;

	updater->position = row->origin.position;

	/*
	 * A row that turns out not to change is locked too, as by INSERT, so that
	 * it still holds the loaded values when we commit.
	 */
	if (!lock_old_row(updater, tid, fresh))
		return SC_OUTDATED;
	sc_require_visible(updater->table, tid);

	if (!passes_condition(updater, row) ||
		!make_new_row(updater, sc_row_slot(target, row), proposal->omitted) ||
		!passes_triggers(updater, tid))
	{
		sc_count_excluded(target->load, 1);
		return SC_RESOLVED;
	}
	if (!passes_checks(updater, row, tid))
		return SC_REFUSED;

	store_new_row(updater, tid);
	*tid = updater->new_row->tts_tid;
	return SC_RESOLVED;
}

/* The columns of one line decide the strength of its lock, and UPDATE OF. */
static ScResolution
apply_partly(Updater *updater, ScProposal *proposal, bool fresh)
{
	EState *estate = updater->table->target->load->estate;
	LockTupleMode full_mode = updater->lock_mode;
	ScResolution result;

	sc_set_updated_columns(estate, bms_difference(updater->setting,
												  proposal->omitted));
	if (full_mode == LockTupleExclusive)
		updater->lock_mode = ExecUpdateLockMode(estate, updater->info);

	result = apply(updater, proposal, fresh);

	updater->lock_mode = full_mode;
	sc_set_updated_columns(estate, updater->setting);
	return result;
}

ScResolution
sc_update_row(ScConflictTable *table, ScProposal *proposal, bool fresh)
{
	Updater *updater = current_updater(table);
	ScResolution result = proposal->omitted == NULL
							  ? apply(updater, proposal, fresh)
							  : apply_partly(updater, proposal, fresh);

	ExecClearTuple(updater->new_row);
	ExecClearTuple(updater->old_row);
	return result;
}

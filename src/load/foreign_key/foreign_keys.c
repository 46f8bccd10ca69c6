/*-------------------------------------------------------------------------
 *
 * foreign_keys.c
 *	  The stage that rejects rows which have no parent.
 *
 * Foreign keys are enforced from the stage in load/triggers.c, for every row
 * that gets into a table.  This one comes before the heap, and only keeps out
 * the rows that would fail there, if the load has somewhere else to put them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/datum.h"
#include "utils/fmgroids.h"

#include "load/foreign_key/child.h"
#include "load/foreign_key/foreign_keys.h"
#include "load/stage/writers.h"

static void *
open_keys(ScTarget *target, void **shared)
{
	if (target->info->ri_TrigDesc == NULL)
		return NULL;
	if (*shared == NULL)
		*shared = sc_begin_key_checks(target->load);
	return sc_open_child_table(*shared, target);
}

/* After a round: is it sure that a row has no parent, and will get none? */
static bool
is_orphan(ScChildKey *key, HeapTuple tuple)
{
	return key->reprieve == NULL && key->shared->decided &&
		   sc_key_is_enabled(key) && sc_row_is_doubtful(key, tuple) &&
		   sc_may_reject_orphans(key);
}

static ErrorData *
orphan_error(ScChildKey *key, HeapTuple tuple)
{
	ScKeyViolation violation;

	sc_describe_orphan(key, tuple, &violation);
	return sc_catch(SC_CATCH_MEMORY, sc_raise_key_violation, &violation);
}

static bool
has_rejecting_key(const ScChildTable *table)
{
	for (int k = 0; k < table->nkeys; k++)
	{
		if (table->keys[k].reprieve == NULL)
			return true;
	}
	return false;
}

static void
reject_orphans(void *state, ScRowSet *set)
{
	ScChildTable *table = state;
	ScLoad *load = table->target->load;
	ScChildKey *violated[SC_FLUSH_ROWS];
	int kept = 0;

	if (!sc_reader_can_reject(load->reader) || !has_rejecting_key(table))
		return;

	(void) sc_hold_round(table->checks, SC_ROUND_EARLY);
	sc_want_parents(table, set, false);
	if (sc_hold_round(table->checks, SC_ROUND_TO_REJECT))
		return;

	/* Rejecting a row may run any code, so all are judged first. */
	for (int i = 0; i < set->count; i++)
	{
		violated[i] = NULL;
		for (int k = 0; violated[i] == NULL && k < table->nkeys; k++)
		{
			if (is_orphan(&table->keys[k], sc_row_tuple(set->rows[i])))
				violated[i] = &table->keys[k];
		}
	}

	for (int i = 0; i < set->count; i++)
	{
		ScLoadRow *row = set->rows[i];

		if (violated[i] == NULL)
			set->rows[kept++] = row;
		else
		{
			sc_reader_point_at(load->reader, row->origin.position);
			sc_reject_row(load, row,
						  orphan_error(violated[i], sc_row_tuple(row)));
		}
	}
	set->count = kept;
}

/* Core lets an update keep a key that it already had, even a bad one. */
static bool
update_needs_check(const ScChildKey *key, HeapTuple old_row, HeapTuple new_row)
{
	const TriggerDesc *triggers = key->table->target->info->ri_TrigDesc;
	TupleDesc desc = RelationGetDescr(key->table->target->rel);
	bool enabled = false;

	for (int i = 0; i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];

		enabled |= trigger->tgfoid == F_RI_FKEY_CHECK_UPD &&
				   trigger->tgconstraint == key->trigger->tgconstraint &&
				   sc_trigger_is_enabled(trigger->tgenabled);
	}

	for (int i = 0; enabled && i < key->shared->fkey->ncolumns; i++)
	{
		Form_pg_attribute column = TupleDescAttr(desc, key->attnums[i] - 1);
		bool was_null;
		bool is_null;
		Datum was = heap_getattr(old_row, column->attnum, desc, &was_null);
		Datum is = heap_getattr(new_row, column->attnum, desc, &is_null);

		if (was_null || is_null ||
			!datum_image_eq(was, is, column->attbyval, column->attlen))
			return true;
	}
	return false;
}

ErrorData *
sc_find_orphan(ScTarget *target, HeapTuple old_row, HeapTuple new_row)
{
	ScChildTable *table = target->stages[SC_STAGE_FOREIGN_KEYS];

	for (int k = 0; table != NULL && k < table->nkeys; k++)
	{
		ScChildKey *key = &table->keys[k];

		if (key->reprieve != NULL ||
			!update_needs_check(key, old_row, new_row))
			continue;
		(void) sc_hold_round(table->checks, SC_ROUND_EARLY);
		sc_want_parent(key, new_row);
		if (!sc_hold_round(table->checks, SC_ROUND_TO_REJECT) &&
			is_orphan(key, new_row))
			return orphan_error(key, new_row);
	}
	return NULL;
}

void
sc_note_update(ScTarget *target, TupleTableSlot *old_row,
			   TupleTableSlot *new_row, ScPosition position)
{
	ScChildTable *table = target->stages[SC_STAGE_FOREIGN_KEYS];
	HeapTuple old_tuple;
	HeapTuple new_tuple;

	if (table == NULL)
		return;

	old_tuple = ExecFetchSlotHeapTuple(old_row, false, NULL);
	new_tuple = ExecFetchSlotHeapTuple(new_row, false, NULL);
	for (int k = 0; k < table->nkeys; k++)
	{
		if (update_needs_check(&table->keys[k], old_tuple, new_tuple))
			sc_want_parent_for_update(&table->keys[k], new_tuple, position);
	}
	if (sc_round_is_due(table->checks))
	{
		(void) sc_hold_round(table->checks, SC_ROUND_EARLY);
		sc_reader_point_at(target->load->reader, position);
	}
}

/* An error from deeper down, as from a user's trigger, is not about our row.
 */
static void
explain_error(void *arg)
{
	if (error_context_stack->callback == explain_error &&
		error_context_stack->arg == arg &&
		geterrcode() == ERRCODE_FOREIGN_KEY_VIOLATION)
		sc_explain_key_check(arg);
}

void
sc_fire_after_triggers(ScLoad *load)
{
	ScKeyChecks *checks = load->shared[SC_STAGE_FOREIGN_KEYS];
	ErrorContextCallback errors = {error_context_stack, explain_error, checks};

	/* No stored row may be left without a locked parent or a queued check. */
	Assert(checks == NULL ||
		   (checks->nwanted == 0 && checks->first_open_run == checks->nruns));

	if (checks != NULL)
		error_context_stack = &errors;
	AfterTriggerEndQuery(load->estate);
	error_context_stack = errors.previous;
	if (checks != NULL)
		sc_check_for_detach(checks);
}

/* The first table to be closed does this for all. */
static void
close_keys(void *state)
{
	sc_finish_key_checks(((ScChildTable *) state)->checks);
}

const ScLoadStage sc_foreign_key_stage = {
	.open = open_keys,
	.process = reject_orphans,
	.close = close_keys,
};

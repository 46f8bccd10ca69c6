/*-------------------------------------------------------------------------
 *
 * triggers.c
 *	  The stage that queues the AFTER ROW triggers of new rows.
 *
 * The triggers that check foreign keys are queued only for doubtful rows: see
 * load/foreign_key/child.h.  To leave them out for the others, we show core a
 *copy of the table's triggers in which they are disabled.  The table's own
 *list is never touched, so whoever else queues triggers gets all of them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_trigger.h"
#include "commands/trigger.h"

#include "load/foreign_key/child.h"
#include "load/foreign_key/foreign_keys.h"
#include "load/stage/writers.h"

typedef struct Table
{
	ScTarget *target;
	List *keys;			 /* of ScChildKey */
	ResultRelInfo *info; /* the target's, or a copy with its own triggers */
	bool has_others;	 /* is there anything to queue besides those keys? */
	bool has_user_triggers;
	bool refers_to_itself;
} Table;

static Trigger *
copied_trigger(const Table *table, const ScChildKey *key)
{
	return &table->info->ri_TrigDesc->triggers[key->trigger];
}

static void
take_over_keys(Table *table)
{
	ScTarget *target = table->target;
	TriggerDesc *triggers = CopyTriggerDesc(target->info->ri_TrigDesc);

	table->info = palloc(sizeof(ResultRelInfo));
	*table->info = *target->info;
	table->info->ri_TrigDesc = triggers;

	for (int i = 0; i < list_length(table->keys); i++)
	{
		const ScChildKey *key = list_nth(table->keys, i);

		copied_trigger(table, key)->tgenabled = TRIGGER_DISABLED;
		table->refers_to_itself |= sc_loads_parent(target->load,
												   key->shared->fkey->parent);
	}

	table->has_others = target->load->transitions != NULL;
	for (int i = 0; i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];

		if (trigger->tgenabled == TRIGGER_DISABLED ||
			!TRIGGER_TYPE_MATCHES(trigger->tgtype, TRIGGER_TYPE_ROW,
								  TRIGGER_TYPE_AFTER, TRIGGER_TYPE_INSERT))
			continue;
		table->has_others = true;
		table->has_user_triggers |= !trigger->tgisinternal;
	}
}

static void *
open_triggers(ScTarget *target, void **shared)
{
	Table *table;

	if (target->info->ri_TrigDesc == NULL && target->load->transitions == NULL)
		return NULL;

	/* Core would make this map in whatever context a row finds it in. */
	if (target->load->transitions != NULL)
		(void) ExecGetChildToRootMap(target->info);

	table = palloc(sizeof(Table));
	*table = (Table){.target = target,
					 .keys = sc_foreign_keys_of(target),
					 .info = target->info,
					 .has_others = true};
	if (table->keys != NIL)
		take_over_keys(table);
	return table;
}

/* Queue a row's triggers, with the checks of the keys that it may violate. */
static void
queue_row(Table *table, ScLoadRow *row, List *doubted_keys)
{
	ScLoad *load = table->target->load;
	HeapTuple tuple = sc_row_tuple(row);

	for (int i = 0; i < list_length(doubted_keys); i++)
	{
		ScChildKey *key = list_nth(doubted_keys, i);
		bool doubtful = sc_row_is_doubtful(key, tuple);

		if (doubtful)
			sc_expect_key_check(key, &(ScLoadedRow){tuple->t_self,
													row->origin.position});
		copied_trigger(table, key)->tgenabled = doubtful ? TRIGGER_FIRES_ALWAYS
														 : TRIGGER_DISABLED;
	}

	/* A trigger's WHEN condition is evaluated now, and may fail. */
	sc_reader_point_at(load->reader, row->origin.position);
	ExecARInsertTriggers(load->estate, table->info,
						 sc_row_slot(table->target, row), row->recheck,
						 load->transitions);
}

static void
postpone_checks(Table *table, ScChildKey *key, HeapTuple *tuples,
				const uint64 *positions, int count)
{
	sc_postpone_key_checks(key, tuples, positions, count);
	if (!sc_key_checks_are_due(key))
		return;

	/* A parent that has just been loaded can be found only by its entry. */
	if (table->refers_to_itself)
		sc_settle_stage(table->target->load, SC_STAGE_INDEXES);
	sc_check_waiting_rows(key->shared);
}

/* Check a set's keys.  Return those that queue_row() has yet to see to. */
static List *
check_keys(Table *table, const ScRowSet *set)
{
	HeapTuple tuples[SC_FLUSH_ROWS];
	uint64 positions[SC_FLUSH_ROWS];
	List *doubted_keys = NIL;

	for (int i = 0; i < set->count; i++)
	{
		tuples[i] = sc_row_tuple(set->rows[i]);
		positions[i] = set->rows[i]->origin.position;
	}

	for (int i = 0; i < list_length(table->keys); i++)
	{
		ScChildKey *key = list_nth(table->keys, i);

		copied_trigger(table, key)->tgenabled = TRIGGER_DISABLED;

		/* A trigger may have changed session_replication_role. */
		if (!sc_trigger_is_enabled(sc_key_trigger(key)->tgenabled))
			continue;

		/* A postponed check would lose its turn among the user's triggers. */
		if (!table->has_user_triggers &&
			sc_can_postpone_key_checks(key->shared->checks))
			postpone_checks(table, key, tuples, positions, set->count);
		else if (!sc_lock_parents_of(key, tuples, set->count))
			doubted_keys = lappend(doubted_keys, key);
	}
	return doubted_keys;
}

static void
queue_triggers(void *state, ScRowSet *set)
{
	Table *table = state;
	List *doubted_keys = table->keys != NIL ? check_keys(table, set) : NIL;

	if (!table->has_others && doubted_keys == NIL)
		return;
	for (int i = 0; i < set->count; i++)
		queue_row(table, set->rows[i], doubted_keys);
}

const ScLoadStage sc_trigger_stage = {
	.open = open_triggers,
	.process = queue_triggers,
};

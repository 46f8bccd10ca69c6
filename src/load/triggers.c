/*-------------------------------------------------------------------------
 *
 * triggers.c
 *	  The stage that queues the AFTER ROW triggers of new rows.
 *
 * The triggers that check foreign keys are queued only for doubtful rows: see
 * foreign_key/README.  To leave them out for the others, we show core a copy
 * of the table's triggers in which they are disabled.  The table's own list is
 * never touched, so whoever else queues triggers gets all of them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_trigger.h"
#include "commands/trigger.h"

#include "load/foreign_key/child.h"

typedef struct TriggerTable
{
	ScTarget *target;
	ScChildTable *child; /* NULL if we check none of its keys */
	ResultRelInfo *info; /* the target's, or a copy with its own triggers */
	bool has_others;	 /* is there anything to queue besides those keys? */
	bool has_user_triggers;
	bool refers_to_itself;
} TriggerTable;

static Trigger *
copied_trigger(const TriggerTable *table, const ScChildKey *key)
{
	return &table->info->ri_TrigDesc
				->triggers[key->trigger -
						   table->target->info->ri_TrigDesc->triggers];
}

static void
take_over_keys(TriggerTable *table)
{
	ScTarget *target = table->target;
	TriggerDesc *triggers = CopyTriggerDesc(target->info->ri_TrigDesc);

	table->info = palloc(sizeof(ResultRelInfo));
	*table->info = *target->info;
	table->info->ri_TrigDesc = triggers;

	for (int k = 0; k < table->child->nkeys; k++)
	{
		const ScChildKey *key = &table->child->keys[k];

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
	const TriggerDesc *triggers = target->info->ri_TrigDesc;
	TriggerTable *table;

	if ((triggers == NULL || !triggers->trig_insert_after_row) &&
		target->load->transitions == NULL)
		return NULL;

	/* Core would make this map in whatever context a row finds it in. */
	if (target->load->transitions != NULL)
		(void) ExecGetChildToRootMap(target->info);

	table = palloc(sizeof(TriggerTable));
	*table = (TriggerTable){.target = target,
							.child = target->stages[SC_STAGE_FOREIGN_KEYS],
							.info = target->info,
							.has_others = true};
	if (table->child != NULL)
		take_over_keys(table);
	return table;
}

/* Enable the triggers of those keys that a row may violate, or of none. */
static void
enable_key_checks(TriggerTable *table, ScLoadRow *row)
{
	for (int k = 0; k < table->child->nkeys; k++)
	{
		ScChildKey *key = &table->child->keys[k];
		bool doubtful = row != NULL && sc_key_is_enabled(key) &&
						sc_row_is_doubtful(key, sc_row_tuple(row));

		if (doubtful)
		{
			sc_expect_key_check(&(ScKeyCheck){key, row->origin.position,
											  sc_row_tuple(row)->t_self});
			key->shared->nqueued++;
		}
		copied_trigger(table, key)->tgenabled = doubtful ? TRIGGER_FIRES_ALWAYS
														 : TRIGGER_DISABLED;
	}
}

/* Returns false if some rows are doubtful, and their checks are not queued. */
static bool
check_keys(TriggerTable *table, const ScRowSet *set)
{
	ScKeyChecks *checks = table->child->checks;
	bool all_locked;

	/* A check that was put off would lose its turn among the user's triggers.
	 */
	if (table->has_user_triggers)
	{
		(void) sc_hold_round(checks, SC_ROUND_EARLY);
		sc_want_parents(table->child, set, true);
		all_locked = sc_hold_round(checks, SC_ROUND_EARLY);

		/* No later round answers for these rows. */
		sc_record_rows(table->child, set);
		checks->first_open_run = checks->nruns;
		return all_locked;
	}

	sc_want_parents(table->child, set, true);
	sc_record_rows(table->child, set);
	if (sc_round_is_due(checks))
	{
		/* A parent that has just been loaded can be found only by its entry.
		 */
		if (table->refers_to_itself)
			sc_settle_stage(table->target->load, SC_STAGE_INDEXES);
		(void) sc_hold_round(checks, SC_ROUND_EARLY);
	}
	return true;
}

static void
queue_triggers(void *state, ScRowSet *set)
{
	TriggerTable *table = state;
	ScLoad *load = table->target->load;
	bool has_doubts = table->child != NULL && !check_keys(table, set);

	for (int i = 0; table->has_others && i < set->count; i++)
	{
		ScLoadRow *row = set->rows[i];

		if (has_doubts)
			enable_key_checks(table, row);

		/* A trigger's WHEN condition is evaluated now, and may fail. */
		sc_reader_point_at(load->reader, row->origin.position);
		ExecARInsertTriggers(load->estate, table->info,
							 sc_row_slot(table->target, row), row->recheck,
							 load->transitions);
	}
	if (has_doubts)
		enable_key_checks(table, NULL);
}

const ScLoadStage sc_trigger_stage = {
	.open = open_triggers,
	.process = queue_triggers,
};

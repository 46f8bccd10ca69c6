/*-------------------------------------------------------------------------
 *
 * queue.c
 *	  The checks of doubtful rows, on core's queue of AFTER triggers.
 *
 * Leaving these to the queue gives them core's timing: their order among the
 * user's triggers, and whatever SET CONSTRAINTS has asked for.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "miscadmin.h"

#include "compat/foreign_key.h"
#include "load/foreign_key/child.h"

void
sc_expect_key_check(const ScKeyCheck *check)
{
	ScChildTable *table = check->key->table;
	ScKeyChecks *checks = table->checks;

	/* The first orphan ends the load, so the later lines matter little. */
	if (checks->nqueued * sizeof(ScKeyCheck) >= (Size) work_mem * 1024)
		return;

	/* For a partition this may be another than the one that takes rows. */
	if (table->firing == NULL)
		table->firing = ExecGetTriggerResultRel(
			checks->load->estate, RelationGetRelid(table->target->rel), NULL);
	checks->queued = sc_make_room(checks, checks->queued, checks->nqueued,
								  sizeof(ScKeyCheck));
	checks->queued[checks->nqueued++] = *check;
}

void
sc_queue_key_check(ScChildKey *key, HeapTuple tuple)
{
	ScChildTable *table = key->table;
	Trigger trigger = *key->trigger;
	TriggerDesc triggers = {.triggers = &trigger,
							.numtriggers = 1,
							.trig_insert_after_row = true};
	ResultRelInfo info = {.type = T_ResultRelInfo,
						  .ri_RelationDesc = table->target->rel,
						  .ri_TrigDesc = &triggers};

	/* It was enabled when the row went in, and that is what counts. */
	Assert(trigger.tgqual == NULL);
	trigger.tgenabled = TRIGGER_FIRES_ALWAYS;
	ExecARInsertTriggers(table->checks->load->estate, &info, table->slot, NIL,
						 NULL);
	key->shared->nqueued++;
}

/* While a trigger fires, its row is in a slot of the table's. */
static bool
is_firing(const ScKeyCheck *check)
{
	TupleTableSlot *slot = check->key->table->firing->ri_TrigOldSlot;
	ItemPointerData tid = check->tid;

	return !TupIsNull(slot) && ItemPointerEquals(&slot->tts_tid, &tid);
}

/*
 * Where core gathers rows before it checks them, its error is not about the
 * row in hand.  Then we know the line only if there is no other suspect.
 */
void
sc_explain_key_check(const ScKeyChecks *checks)
{
	ScLoad *load = checks->load;

	if (SC_CORE_GATHERS_KEY_CHECKS &&
		(checks->has_other_checks || load->result->updated > 0))
		return;

	for (int64 i = 0; i < checks->nqueued; i++)
	{
		const ScKeyCheck *check = &checks->queued[i];

		if (!SC_CORE_GATHERS_KEY_CHECKS && !is_firing(check))
			continue;
		if (check->key->reprieve != NULL)
			(void) errhint("%s", check->key->reprieve);
		if (!SC_CORE_GATHERS_KEY_CHECKS || checks->nqueued == 1)
		{
			sc_reader_point_at(load->reader, check->position);
			sc_reader_error_context(load->reader);
		}
		return;
	}
}

/*-------------------------------------------------------------------------
 *
 * triggers.c
 *	  The stage that queues the AFTER ROW triggers of new rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/trigger.h"

#include "load/stage.h"

static void *
open_triggers(ScTarget *target, void **shared)
{
	if (target->info->ri_TrigDesc == NULL && target->load->transitions == NULL)
		return NULL;
	return target;
}

static void
queue_triggers(void *state, ScRowSet *set)
{
	ScTarget *target = state;
	ScLoad *load = target->load;

	for (int i = 0; i < set->count; i++)
	{
		ScLoadRow *row = set->rows[i];

		/* A trigger's WHEN condition is evaluated now, and may fail. */
		sc_reader_point_at(load->reader, row->origin.position);
		ExecARInsertTriggers(load->estate, target->info,
							 sc_row_slot(target, row), row->recheck,
							 load->transitions);
	}
}

const ScLoadStage sc_trigger_stage = {
	.open = open_triggers,
	.process = queue_triggers,
};

/*-------------------------------------------------------------------------
 *
 * deferral.c
 *	  Finding out whether a foreign key is deferred.
 *
 * What SET CONSTRAINTS has said is private to core.  So we run an empty
 * statement that queues a trigger with the same OID, and see whether it fires
 * at the end.  Rolling back takes a deferred event off the queue again.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "executor/executor.h"

#include "load/foreign_key/child.h"

static Datum
note_firing(PG_FUNCTION_ARGS)
{
	((ScChildKey *) fcinfo->flinfo->fn_extra)->deferred = false;
	return PointerGetDatum(NULL);
}

static void
rehearse_trigger(void *arg)
{
	ScChildKey *key = arg;
	EState *estate = CreateExecutorState();
	Trigger trigger = *key->trigger;
	TriggerDesc triggers = {.triggers = &trigger,
							.numtriggers = 1,
							.trig_insert_after_statement = true};
	FmgrInfo function;
	ResultRelInfo info = {.type = T_ResultRelInfo,
						  .ri_RelationDesc = key->table->target->rel,
						  .ri_TrigDesc = &triggers,
						  .ri_TrigFunctions = &function};

	/* One FOR EACH STATEMENT needs no row. */
	trigger.tgtype &= ~TRIGGER_TYPE_ROW;
	trigger.tgenabled = TRIGGER_FIRES_ALWAYS;
	fmgr_info(trigger.tgfoid, &function);
	function.fn_addr = note_firing;
	function.fn_extra = key;
	estate->es_opened_result_relations = list_make1(&info);

	AfterTriggerBeginQuery();
	ExecASInsertTriggers(estate, &info, NULL);
	AfterTriggerEndQuery(estate);
	FreeExecutorState(estate);
}

/* A trigger may run SET CONSTRAINTS, so an answer is good for one round. */
bool
sc_key_is_deferred(ScChildKey *key)
{
	uint64 round = key->table->checks->round;

	if (key->trigger->tgdeferrable && key->deferral_round != round)
	{
		key->deferred = true;
		key->deferral_round = round;
		(void) sc_rehearse(rehearse_trigger, key);
	}
	return key->deferred;
}

/*-------------------------------------------------------------------------
 *
 * queue.c
 *	  The checks of doubtful rows, on core's queue of AFTER triggers.
 *
 * Leaving these to the queue gives them core's timing: their order among the
 * user's triggers, and whatever SET CONSTRAINTS has asked for.
 *
 * The triggers that fire at the end of a statement are called through the
 * statement's own ResultRelInfo, which has a slot for the function of each.
 * We fill that of a key's trigger with a function that knows the row's line.
 * A deferred check runs after the statement is gone, and so is core's alone.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "compat/foreign_key.h"
#include "load/foreign_key/child.h"
#include "util/catch.h"

/* A row whose trigger has fired. */
typedef struct FiredRow
{
	ScChildKey *key;
	HeapTuple tuple;
	const ScLoadedRow *row; /* NULL if its line is not known */
} FiredRow;

void
sc_expect_key_check(ScChildKey *key, const ScLoadedRow *row)
{
	ScSharedKey *shared = key->shared;
	Size limit = Min((Size) work_mem * 1024, MaxAllocSize / 2);

	/* The first orphan ends the load, so the later lines matter little. */
	if (++shared->nqueued > limit / sizeof(ScLoadedRow))
		return;

	if (key->queued == NULL)
	{
		key->capacity = 16;
		key->queued = MemoryContextAlloc(shared->checks->estate->es_query_cxt,
										 key->capacity * sizeof(ScLoadedRow));
	}
	else if (key->nqueued == key->capacity)
	{
		key->queued = repalloc(key->queued,
							   sizeof(ScLoadedRow) * 2 * key->capacity);
		key->capacity *= 2;
	}
	key->queued[key->nqueued++] = *row;
}

void
sc_queue_key_check(ScChildKey *key, const ScLoadedRow *row)
{
	/*
	 * The queue keeps only the tid of a row, and this trigger has no WHEN
	 * condition that could ask for more.
	 */
	TupleTableSlot slot = {.type = T_TupleTableSlot,
						   .tts_ops = &TTSOpsVirtual,
						   .tts_tid = row->tid};
	Trigger trigger = *sc_key_trigger(key);
	TriggerDesc triggers = {.triggers = &trigger,
							.numtriggers = 1,
							.trig_insert_after_row = true};
	ResultRelInfo info = {.type = T_ResultRelInfo,
						  .ri_RelationDesc = key->info->ri_RelationDesc,
						  .ri_TrigDesc = &triggers};

	Assert(trigger.tgqual == NULL);

	/*
	 * The trigger was enabled when the row went in, and that is what counts.
	 * A user's function may have changed session_replication_role since.
	 */
	trigger.tgenabled = TRIGGER_FIRES_ALWAYS;
	sc_expect_key_check(key, row);
	ExecARInsertTriggers(key->shared->checks->estate, &info, &slot, NIL, NULL);
}

/* Triggers fire in the order in which they were queued. */
static const ScLoadedRow *
find_fired_row(ScChildKey *key, ItemPointer tid)
{
	for (int i = key->nfired; i < key->nqueued; i++)
	{
		if (ItemPointerEquals(&key->queued[i].tid, tid))
		{
			key->nfired = i + 1;
			return &key->queued[i];
		}
	}
	return NULL;
}

static void
name_fired_row(void *arg)
{
	const FiredRow *fired = arg;
	const ScKeyChecks *checks = fired->key->shared->checks;

	if (fired->row != NULL)
		checks->name_row(checks->name_row_arg, fired->row->position);
}

static void
raise_violation(const FiredRow *fired)
{
	ScKeyViolation violation;

	sc_describe_orphan(fired->key, fired->tuple, &violation);
	sc_raise_key_violation(&violation);
}

/*
 * Check a row.  If this is its last chance, a missing parent is an error. Only
 * then do we wait for another transaction: core waits once, and does not look
 * again with a snapshot that shows what that transaction did.
 */
static ScKeyVerdict
check_fired_row(FiredRow *fired, bool last_chance)
{
	ErrorContextCallback errors = {error_context_stack, name_fired_row, fired};
	ScKeyVerdict verdict;

	error_context_stack = &errors;
	verdict = sc_check_row(fired->key, fired->tuple, last_chance);
	if (verdict == SC_KEYS_MISSING && last_chance)
		raise_violation(fired);
	error_context_stack = errors.previous;
	return verdict;
}

static void
check_overdue_rows(void *arg)
{
	ScChildKey *key = arg;

	for (int i = 0; i < list_length(key->overdue); i++)
	{
		FiredRow *fired = list_nth(key->overdue, i);

		/* If a trigger has made that impossible to tell, the miss stands. */
		if (check_fired_row(fired, true) != SC_KEYS_LOCKED)
			raise_violation(fired);
		heap_freetuple(fired->tuple);
	}
	list_free_deep(key->overdue);
	key->overdue = NIL;
}

/*
 * Where core gathers rows before it checks them, a trigger that fires after
 * the key's can still supply the parent.  We allow a row at least as long.
 */
static bool
core_would_gather(const ScChildKey *key)
{
	return SC_CORE_KEY_BATCH > 1 && GetCurrentTransactionNestLevel() == 1 &&
		   get_rel_relkind(key->shared->fkey->parent) !=
			   RELKIND_PARTITIONED_TABLE;
}

static void
add_overdue_row(const FiredRow *fired)
{
	ScChildKey *key = fired->key;
	MemoryContext old = MemoryContextSwitchTo(
		key->shared->checks->estate->es_query_cxt);
	FiredRow *copy = palloc(sizeof(FiredRow));

	*copy = (FiredRow){key, heap_copytuple(fired->tuple), fired->row};
	if (key->overdue == NIL)
		sc_call_after_triggers(check_overdue_rows, key);
	key->overdue = lappend(key->overdue, copy);
	MemoryContextSwitchTo(old);

	if (list_length(key->overdue) == SC_CORE_KEY_BATCH)
		check_overdue_rows(key);
}

/* This stands in for RI_FKey_check_ins(). */
static Datum
check_queued_row(PG_FUNCTION_ARGS)
{
	ScChildKey *key = fcinfo->flinfo->fn_extra;
	TriggerData *event = (TriggerData *) fcinfo->context;
	FiredRow fired = {key, event->tg_trigtuple,
					  find_fired_row(key, &event->tg_trigslot->tts_tid)};
	ScKeyVerdict verdict;

	/* If the row has been updated since, the update has its own check. */
	if (!table_tuple_satisfies_snapshot(event->tg_relation, event->tg_trigslot,
										SnapshotSelf))
		return PointerGetDatum(NULL);

	verdict = check_fired_row(&fired, !core_would_gather(key));
	if (verdict == SC_KEYS_MISSING)
		add_overdue_row(&fired);

	/* Core's error may be for an earlier row, so it gets no line. */
	return verdict == SC_KEYS_UNDECIDED ? RI_FKey_check_ins(fcinfo)
										: PointerGetDatum(NULL);
}

/* Core fills in a trigger's function only if it finds the slot empty. */
static void
replace_function(FmgrInfo *slot, const Trigger *trigger, PGFunction function,
				 void *extra)
{
	fmgr_info(trigger->tgfoid, slot);
	slot->fn_addr = function;
	slot->fn_extra = extra;
}

void
sc_intercept_key_trigger(ScChildKey *key)
{
	/* For a partition this may be another than the one that takes rows. */
	ResultRelInfo *info =
		ExecGetTriggerResultRel(key->shared->checks->estate,
								RelationGetRelid(key->info->ri_RelationDesc),
								NULL);
	const TriggerDesc *triggers = info->ri_TrigDesc;

	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
	{
		if (triggers->triggers[i].tgoid == sc_key_trigger(key)->tgoid)
			replace_function(&info->ri_TrigFunctions[i], sc_key_trigger(key),
							 check_queued_row, key);
	}
}

static Datum
note_firing(PG_FUNCTION_ARGS)
{
	*(bool *) fcinfo->flinfo->fn_extra = true;
	return PointerGetDatum(NULL);
}

/*
 * Run an empty statement that queues a key's trigger as if it were one FOR
 * EACH STATEMENT, and raise an error unless it fires at the end.
 */
static void
rehearse_trigger(void *arg)
{
	const ScChildKey *key = arg;
	EState *estate = CreateExecutorState();
	Trigger trigger = *sc_key_trigger(key);
	TriggerDesc triggers = {.triggers = &trigger,
							.numtriggers = 1,
							.trig_insert_after_statement = true};
	FmgrInfo function;
	ResultRelInfo info = {.type = T_ResultRelInfo,
						  .ri_RelationDesc = key->info->ri_RelationDesc,
						  .ri_TrigDesc = &triggers,
						  .ri_TrigFunctions = &function};
	bool fired = false;

	trigger.tgtype &= ~TRIGGER_TYPE_ROW;
	replace_function(&function, &trigger, note_firing, &fired);
	estate->es_opened_result_relations = list_make1(&info);

	AfterTriggerBeginQuery();
	ExecASInsertTriggers(estate, &info, NULL);
	AfterTriggerEndQuery(estate);
	FreeExecutorState(estate);

	if (!fired)
		ereport(ERROR, (errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
						errmsg_internal("the constraint is deferred")));
}

/*
 * What SET CONSTRAINTS has said is private to core, so we try it out.  The
 * error takes a deferred event off the queue again, with its subtransaction.
 */
bool
sc_key_is_deferred(ScChildKey *key)
{
	return sc_key_trigger(key)->tgdeferrable &&
		   sc_catch(SC_CATCH_SUBTRANSACTION, rehearse_trigger, key) != NULL;
}

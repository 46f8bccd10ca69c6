/*-------------------------------------------------------------------------
 *
 * child.c
 *	  Finding out which new rows have a parent that can be locked at once.
 *
 * A row whose key is known to be locked costs one probe of a hash table.
 * Any other waits, as a few bytes, until enough keys have gathered for their
 * sorted lookups to share pages of the parent.  The first rounds are small,
 * so that the common keys are soon known.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "load/foreign_key/child.h"
#include "load/foreign_key/parent.h"
#include "load/stage/writers.h"

/* Rows that wait for the first round; each later one takes more. */
#define FIRST_ROUND 1000
#define ROUND_GROWTH 4

/* Larger rounds gain little, and this keeps the arrays below a gigabyte. */
#define LARGEST_ROUND (4 * 1024 * 1024)

typedef struct WaitingRow
{
	ScChildKey *child;
	Datum key;
	ScLoadedRow row;
} WaitingRow;

typedef enum KeyState
{
	KEY_COMPLETE, /* it has no NULL, and needs a parent */
	KEY_EXEMPT,	  /* its NULLs satisfy the constraint */
	KEY_MIXED	  /* it has some NULLs, which MATCH FULL forbids */
} KeyState;

ScKeyChecks *
sc_begin_key_checks(EState *estate, ScNameRow name_row, void *name_row_arg)
{
	ScKeyChecks *checks = MemoryContextAlloc(estate->es_query_cxt,
											 sizeof(ScKeyChecks));

	*checks = (ScKeyChecks){estate, name_row, name_row_arg,
							GetCurrentTransactionNestLevel(), NIL};
	return checks;
}

/* Anyone may make a trigger that calls core's function; this tells core's. */
static bool
is_key_check(const Trigger *trigger)
{
	return trigger->tgfoid == F_RI_FKEY_CHECK_INS && trigger->tgisinternal &&
		   sc_trigger_is_enabled(trigger->tgenabled);
}

/*
 * Find or make the state of a constraint.  Half of its budget is for the set,
 * and half for the waiting rows.  Returns NULL if the key is left to core.
 */
static ScSharedKey *
share_key(ScKeyChecks *checks, Oid constraint, Relation child, Size budget)
{
	Oid topmost = sc_topmost_constraint(constraint);
	ScForeignKey *fkey;
	ScSharedKey *shared;

	for (int i = 0; i < list_length(checks->shared); i++)
	{
		shared = list_nth(checks->shared, i);
		if (shared->fkey->constraint == topmost)
			return shared;
	}

	fkey = sc_describe_foreign_key(constraint, child);
	if (fkey == NULL)
		return NULL;
	shared = palloc0(sizeof(ScSharedKey));
	shared->checks = checks;
	shared->fkey = fkey;
	shared->set = sc_create_key_set(fkey, budget / 2);
	initStringInfo(&shared->buffer);
	shared->most_waiting =
		(int) Min(budget / 2 / (sizeof(WaitingRow) + sizeof(ScKeyLookup)),
				  LARGEST_ROUND);
	shared->next_round_at = Min(FIRST_ROUND, shared->most_waiting);
	checks->shared = lappend(checks->shared, shared);
	return shared;
}

List *
sc_open_child_keys(ScKeyChecks *checks, ResultRelInfo *info)
{
	const TriggerDesc *triggers = info->ri_TrigDesc;
	Relation rel = info->ri_RelationDesc;
	List *keys = NIL;
	int nkeys = 0;
	MemoryContext old;

	if (triggers == NULL || rel->rd_rel->relkind != RELKIND_RELATION)
		return NIL;
	for (int i = 0; i < triggers->numtriggers; i++)
		nkeys += is_key_check(&triggers->triggers[i]);
	if (nkeys == 0)
		return NIL;

	old = MemoryContextSwitchTo(checks->estate->es_query_cxt);
	for (int i = 0; i < triggers->numtriggers; i++)
	{
		Oid constraint = triggers->triggers[i].tgconstraint;
		ScSharedKey *shared;
		ScChildKey *key;

		if (!is_key_check(&triggers->triggers[i]))
			continue;
		shared = share_key(checks, constraint, rel,
						   (Size) maintenance_work_mem * 1024 / nkeys);
		if (shared == NULL)
			continue;

		key = palloc0(sizeof(ScChildKey));
		key->shared = shared;
		key->info = info;
		key->trigger = i;
		sc_referencing_columns(constraint, key->attnums);
		sc_intercept_key_trigger(key);
		keys = lappend(keys, key);
	}
	MemoryContextSwitchTo(old);
	return keys;
}

/* A complete key goes to *result, and lasts until the next call. */
static inline KeyState
key_of_row(ScChildKey *key, HeapTuple row, Datum *result)
{
	const ScForeignKey *fkey = key->shared->fkey;
	TupleDesc desc = RelationGetDescr(key->info->ri_RelationDesc);
	Datum values[INDEX_MAX_KEYS];
	int nulls = 0;
	bool isnull;

	if (fkey->by_value)
	{
		*result = heap_getattr(row, key->attnums[0], desc, &isnull);
		return isnull ? KEY_EXEMPT : KEY_COMPLETE;
	}

	for (int i = 0; i < fkey->ncolumns; i++)
	{
		values[i] = heap_getattr(row, key->attnums[fkey->columns[i].place],
								 desc, &isnull);
		nulls += isnull;
	}
	if (nulls > 0)
		return fkey->match_full && nulls < fkey->ncolumns ? KEY_MIXED
														  : KEY_EXEMPT;
	*result = sc_pack_key(fkey, values, &key->shared->buffer);
	return KEY_COMPLETE;
}

/* Get the set ready for more keys.  Waiting rows point into it. */
static void
prepare_set(ScSharedKey *shared)
{
	if (shared->nwaiting == 0)
		sc_trim_key_set(shared->set);
	sc_refresh_key_set(shared->set);
}

bool
sc_lock_parents_of(ScChildKey *key, HeapTuple *rows, int count)
{
	ScKeySet *set = key->shared->set;
	bool mixed = false;

	prepare_set(key->shared);
	for (int i = 0; i < count; i++)
	{
		Datum value;
		KeyState state = key_of_row(key, rows[i], &value);

		if (state == KEY_COMPLETE)
			sc_note_key(set, &value);
		mixed |= state == KEY_MIXED;
	}
	return sc_lock_noted_keys(set, false) == SC_KEYS_LOCKED && !mixed;
}

bool
sc_row_is_doubtful(ScChildKey *key, HeapTuple row)
{
	Datum value;
	KeyState state = key_of_row(key, row, &value);

	return state == KEY_MIXED || (state == KEY_COMPLETE &&
								  !sc_key_is_locked(key->shared->set, value));
}

/*
 * A row's check must be rolled back together with the row, or not at all.
 * So rows wait, and are dealt with, only in the load's own subtransaction.
 */
bool
sc_can_postpone_key_checks(const ScKeyChecks *checks)
{
	return GetCurrentTransactionNestLevel() == checks->nest_level;
}

static void
make_room_to_wait(ScSharedKey *shared, int count)
{
	int needed = shared->nwaiting + count;

	if (needed <= shared->capacity)
		return;
	shared->capacity = Max(needed, Min(2 * shared->capacity,
									   shared->most_waiting + count));
	if (shared->waiting == NULL)
		shared->waiting =
			MemoryContextAlloc(shared->checks->estate->es_query_cxt,
							   shared->capacity * sizeof(WaitingRow));
	else
		shared->waiting = repalloc(shared->waiting,
								   shared->capacity * sizeof(WaitingRow));
}

void
sc_postpone_key_checks(ScChildKey *key, HeapTuple *rows,
					   const uint64 *positions, int count)
{
	ScSharedKey *shared = key->shared;

	Assert(sc_can_postpone_key_checks(shared->checks));
	prepare_set(shared);
	make_room_to_wait(shared, count);
	if (shared->nwaiting == 0)
		shared->rounds_before = sc_count_key_rounds(shared->set);

	for (int i = 0; i < count; i++)
	{
		Datum value;
		KeyState state = key_of_row(key, rows[i], &value);

		Assert(ItemPointerIsValid(&rows[i]->t_self));
		if (state == KEY_MIXED)
			sc_queue_key_check(key,
							   &(ScLoadedRow){rows[i]->t_self, positions[i]});
		else if (state == KEY_COMPLETE && !sc_note_key(shared->set, &value))
			shared->waiting[shared->nwaiting++] =
				(WaitingRow){key, value, {rows[i]->t_self, positions[i]}};
	}
}

bool
sc_key_checks_are_due(const ScChildKey *key)
{
	const ScSharedKey *shared = key->shared;

	return shared->nwaiting >= shared->next_round_at ||
		   (shared->nwaiting > 0 && sc_key_set_is_full(shared->set));
}

void
sc_check_waiting_rows(ScSharedKey *shared)
{
	ScKeySet *set = shared->set;

	if (shared->nwaiting == 0)
		return;
	Assert(sc_can_postpone_key_checks(shared->checks));
	sc_refresh_key_set(set);

	/* A round for other rows has taken these keys too, with unknown result. */
	if (sc_count_key_rounds(set) != shared->rounds_before)
	{
		for (int i = 0; i < shared->nwaiting; i++)
			sc_note_key(set, &shared->waiting[i].key);
	}

	if (sc_lock_noted_keys(set, false) != SC_KEYS_LOCKED)
	{
		for (int i = 0; i < shared->nwaiting; i++)
		{
			const WaitingRow *waiting = &shared->waiting[i];

			if (!sc_key_is_locked(set, waiting->key))
				sc_queue_key_check(waiting->child, &waiting->row);
		}
	}

	if (shared->nwaiting >= shared->next_round_at)
		shared->next_round_at = Min(shared->next_round_at * ROUND_GROWTH,
									shared->most_waiting);
	shared->nwaiting = 0;
}

ScKeyVerdict
sc_check_row(ScChildKey *key, HeapTuple row, bool wait)
{
	ScKeySet *set = key->shared->set;
	Datum value;
	KeyState state = key_of_row(key, row, &value);

	if (state != KEY_COMPLETE)
		return state == KEY_MIXED ? SC_KEYS_MISSING : SC_KEYS_LOCKED;

	/* The verdict must be on this row's key alone. */
	Assert(!sc_has_noted_keys(set));
	prepare_set(key->shared);
	sc_note_key(set, &value);
	return sc_lock_noted_keys(set, wait);
}

void
sc_describe_orphan(ScChildKey *key, HeapTuple row, ScKeyViolation *violation)
{
	const ScForeignKey *fkey = key->shared->fkey;

	sc_describe_key_violation(violation, key->info->ri_RelationDesc, row,
							  sc_key_trigger(key)->tgconstraint, fkey->parent,
							  key->attnums, fkey->ncolumns);
	violation->hint = key->reprieve;
}

void
sc_finish_key_checks(ScKeyChecks *checks)
{
	for (int i = 0; i < list_length(checks->shared); i++)
	{
		ScSharedKey *shared = list_nth(checks->shared, i);

		sc_check_waiting_rows(shared);
		elog(DEBUG1,
			 "foreign key \"%s\": keys looked up: " UINT64_FORMAT
			 ", rounds: " UINT64_FORMAT ", rows queued: " UINT64_FORMAT,
			 get_constraint_name(shared->fkey->constraint),
			 sc_count_key_lookups(shared->set),
			 sc_count_key_rounds(shared->set), shared->nqueued);
	}
	checks->shared = NIL;
}

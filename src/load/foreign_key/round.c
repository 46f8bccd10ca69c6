/*-------------------------------------------------------------------------
 *
 * round.c
 *	  Locking the parents that a load's rows want, in core's order.
 *
 * A round first finds all the parents, in whatever order is quickest.  Then it
 * locks them in the order of the rows, and of each row's keys.  A row lock
 * cannot be given back, so that is the only way never to hold a later parent
 * while waiting for an earlier one.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "compat/foreign_key.h"
#include "load/foreign_key/child.h"

typedef struct Round
{
	ScKeyChecks *checks;
	ScRoundKind kind;
	bool all_locked; /* so far */
	bool has_waited; /* if so, what was not found may be there by now */
} Round;

bool
sc_round_is_due(const ScKeyChecks *checks)
{
	for (int i = 0; i < list_length(checks->shared); i++)
	{
		if (sc_key_set_is_full(
				((ScSharedKey *) list_nth(checks->shared, i))->set))
			return true;
	}
	return checks->nwanted >= checks->most_wanted ||
		   (checks->update_keys != NULL &&
			MemoryContextMemAllocated(checks->update_keys, false) >
				(Size) maintenance_work_mem * 1024 / 2);
}

static void
find_parents(ScKeyChecks *checks, ScSharedKey *shared)
{
	ScKeyLookup *lookups = palloc(checks->nwanted * sizeof(ScKeyLookup));
	int count = 0;

	for (int64 i = 0; i < checks->nwanted; i++)
	{
		ScWantedParent *wanted = &checks->wanted[i];

		if (wanted->check.key->shared == shared && !wanted->mixes_nulls)
			lookups[count++] = (ScKeyLookup){wanted->value, &wanted->found, 0};
	}

	Assert(shared->search == NULL);
	shared->decided = true;
	if (count > 0)
	{
		shared->search = sc_find_parents(shared->fkey, lookups, count,
										 &shared->decided);
		shared->nlookups += count;
		shared->nrounds++;
	}
	pfree(lookups);
}

static bool
is_live(ScKeyCheck *check)
{
	ScChildTable *table = check->key->table;
	bool live;

	(void) sc_fetch_loaded_row(table, &check->tid);
	live = sc_fetched_row_is_live(table);
	ExecClearTuple(table->slot);
	return live;
}

/*
 * Would this be the first thing to happen if core's queue were run now?  If
 * not, some trigger might yet supply the parent, or raise its own error.
 */
static bool
comes_first(const Round *round)
{
	const ScKeyChecks *checks = round->checks;
	const TriggerDesc *triggers = checks->load->root->info->ri_TrigDesc;
	bool has_statement_trigger = triggers != NULL &&
								 triggers->trig_insert_after_statement;

	if (has_statement_trigger && SC_CORE_GATHERS_KEY_CHECKS)
		return false;
	return round->kind == SC_ROUND_LAST && round->all_locked &&
		   checks->nqueued == 0 && !checks->has_other_triggers &&
		   checks->load->result->updated == 0;
}

static ScKeyVerdict
wait_for_parent(Round *round, const ScWantedParent *wanted)
{
	/* After a stall, core has yet to lock a parent that comes before this. */
	Assert(!round->checks->stalled || round->kind == SC_ROUND_TO_REJECT);

	if (wanted->mixes_nulls)
		return SC_KEY_MISSING;
	round->has_waited |= wanted->found.table != NULL;
	if (wanted->check.position != 0)
		sc_reader_point_at(round->checks->load->reader,
						   wanted->check.position);
	return sc_wait_for_parent(wanted->check.key->shared->fkey, wanted->value);
}

static void
raise_violation(ScKeyCheck *check)
{
	ScKeyViolation violation;

	sc_reader_point_at(check->key->table->checks->load->reader,
					   check->position);
	sc_describe_orphan(check->key,
					   sc_fetch_loaded_row(check->key->table, &check->tid),
					   &violation);
	sc_raise_key_violation(&violation);
}

/* Decide about a parent that was not found, or could not be locked at once. */
static ScKeyVerdict
handle_trouble(Round *round, ScWantedParent *wanted)
{
	ScChildKey *key = wanted->check.key;
	bool missing = wanted->found.table == NULL;
	ScKeyVerdict unseen = missing ? SC_KEY_MISSING : SC_KEY_UNDECIDED;
	ScKeyVerdict verdict;

	if (missing && !wanted->mixes_nulls && !key->shared->decided)
		return SC_KEY_UNDECIDED;

	if (round->kind == SC_ROUND_TO_REJECT)
		return !sc_may_reject_orphans(key) || (missing && !round->has_waited)
				   ? unseen
				   : wait_for_parent(round, wanted);

	if ((missing && !comes_first(round)) || sc_key_is_deferred(key) ||
		(!wanted->for_update && !is_live(&wanted->check)))
		return unseen;

	/*
	 * Core waits once, and does not look again with a snapshot that shows what
	 * the other transaction did.  So if we can, we raise the error ourselves.
	 */
	verdict = wait_for_parent(round, wanted);
	if (verdict == SC_KEY_MISSING && comes_first(round))
		raise_violation(&wanted->check);
	return verdict;
}

static ScKeyVerdict
lock_parent(Round *round, ScWantedParent *wanted)
{
	/* A verdict on rejection is needed whatever becomes of the other keys. */
	if (round->checks->stalled && (round->kind != SC_ROUND_TO_REJECT ||
								   !sc_may_reject_orphans(wanted->check.key)))
		return SC_KEY_UNDECIDED;
	if (wanted->found.table != NULL && sc_lock_parent_at_once(&wanted->found))
		return SC_KEY_LOCKED;
	return handle_trouble(round, wanted);
}

static void
lock_parents(Round *round)
{
	ScKeyChecks *checks = round->checks;
	bool has_open_runs = checks->first_open_run < checks->nruns;

	for (int64 i = 0; i < checks->nwanted; i++)
	{
		ScWantedParent *wanted = &checks->wanted[i];
		ScSharedKey *shared = wanted->check.key->shared;
		ScKeyVerdict verdict;

		CHECK_FOR_INTERRUPTS();
		verdict = lock_parent(round, wanted);
		if (verdict == SC_KEY_UNDECIDED)
		{
			checks->stalled = true;
			shared->decided = false;
		}
		if (wanted->for_update)
			continue;

		if (!wanted->mixes_nulls)
			sc_resolve_key(shared->set, wanted->value,
						   verdict == SC_KEY_LOCKED);
		if (verdict == SC_KEY_LOCKED)
			continue;
		round->all_locked = false;

		/* If this row is gone, a later one may fail, whose line is unknown. */
		if (has_open_runs && is_live(&wanted->check))
			sc_expect_key_check(&wanted->check);
		else if (has_open_runs)
			checks->has_other_checks = true;
	}
}

/* The keys of one row lie in an array, in the order of their triggers. */
static int
compare_turns(const void *a, const void *b)
{
	const ScKeyCheck *x = &((const ScWantedParent *) a)->check;
	const ScKeyCheck *y = &((const ScWantedParent *) b)->check;

	if (x->position != y->position)
		return x->position < y->position ? -1 : 1;
	return (x->key > y->key) - (x->key < y->key);
}

static void
find_and_lock(Round *round)
{
	ScKeyChecks *checks = round->checks;

	/* An upsert tells us of its updates sooner than of its new rows. */
	if (checks->update_keys != NULL)
		qsort(checks->wanted, checks->nwanted, sizeof(ScWantedParent),
			  compare_turns);

	for (int i = 0; i < list_length(checks->shared); i++)
	{
		ScSharedKey *shared = list_nth(checks->shared, i);

		sc_refresh_key_set(shared->set);
		if (!checks->stalled || round->kind == SC_ROUND_TO_REJECT)
			find_parents(checks, shared);
	}
	lock_parents(round);

	for (int i = 0; i < list_length(checks->shared); i++)
	{
		ScSharedKey *shared = list_nth(checks->shared, i);

		if (shared->search != NULL)
			sc_end_parent_search(shared->search);
		shared->search = NULL;
	}
	if (checks->update_keys != NULL)
		MemoryContextDelete(checks->update_keys);
	checks->update_keys = NULL;
	checks->nwanted = 0;
}

bool
sc_hold_round(ScKeyChecks *checks, ScRoundKind kind)
{
	Round round = {checks, kind, true, false};

	/* Rows that may yet be rejected never share a round with stored ones. */
	Assert(kind != SC_ROUND_TO_REJECT ||
		   checks->first_open_run == checks->nruns);

	Assert(GetCurrentSubTransactionId() == checks->load->subtransaction);

	if (checks->nwanted > 0)
		find_and_lock(&round);
	if (!round.all_locked)
		sc_visit_doubtful_rows(checks, checks->first_open_run, NULL,
							   sc_queue_key_check);
	checks->first_open_run = checks->nruns;
	checks->round++;
	return round.all_locked;
}

void
sc_finish_key_checks(ScKeyChecks *checks)
{
	ErrorContextCallback errors = {error_context_stack,
								   sc_reader_error_context,
								   checks->load->reader};

	if (checks->finished)
		return;
	checks->finished = true;

	error_context_stack = &errors;
	(void) sc_hold_round(checks, SC_ROUND_LAST);
	error_context_stack = errors.previous;

	for (int i = 0; i < list_length(checks->shared); i++)
	{
		ScSharedKey *shared = list_nth(checks->shared, i);

		sc_guard_deferred_key(checks, shared);
		elog(DEBUG1,
			 "foreign key \"%s\": keys looked up: " UINT64_FORMAT
			 ", rounds: " UINT64_FORMAT ", rows queued: " UINT64_FORMAT,
			 get_constraint_name(shared->fkey->constraint), shared->nlookups,
			 shared->nrounds, shared->nqueued);
	}
}

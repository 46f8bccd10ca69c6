/*-------------------------------------------------------------------------
 *
 * drain.c
 *	  Giving each row of a window its turn.
 *
 * In its turn a row takes its key, by locking the row that has it or by making
 * an index entry.  No key is taken ahead of its turn, so a load that waits
 * holds only earlier ones.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "load/conflict/window.h"

/* Fewer steps from key to key than this say nothing about their order. */
#define FEWEST_STEPS 64

#define PREFETCH_DISTANCE 8

/* Act on the row's forecast, without searching again. */
static ScResolution
follow_forecast(ScHeldRow *held, ScProposal *proposal)
{
	ScConflictTable *table = held->table->conflicts;
	ScConflicts *all = table->all;
	ScResolution result;

	if (held->fate == SC_FATE_MATCHED && sc_conflicts_update(all))
		return sc_update_row(table, proposal, false);
	if (held->fate == SC_FATE_MATCHED)
	{
		sc_require_visible(table, &held->tid);
		sc_count_excluded(all->load, 1);
		return SC_RESOLVED;
	}
	if (held->fate == SC_FATE_SINGLY || !held->table->batches ||
		all->window->is_contested)
		return SC_OUTDATED;

	Assert(held->fate == SC_FATE_NEW || held->fate == SC_FATE_VACATED);
	result = sc_insert_if_new(table, proposal);
	if (result == SC_RESOLVED)
		held->fate = SC_FATE_INSERTED;

	/* Each lost race leaves a dead row, and one seldom comes alone. */
	if (result == SC_OUTDATED)
		all->window->is_contested = true;
	return result;
}

/* Resolve a row that has not been stored ahead. */
static void
resolve(ScWindow *window, ScHeldRow *held)
{
	ScConflicts *all = window->all;
	ScProposal proposal = {sc_window_carry(window, 0, held), held->omitted,
						   held->tid};
	MemoryContext old = MemoryContextSwitchTo(all->row_memory);
	ScResolution result;

	CHECK_FOR_INTERRUPTS();
	sc_reader_point_at(all->load->reader, held->position);
	result = follow_forecast(held, &proposal);
	MemoryContextSwitchTo(old);
	sc_forget_row(all);

	if (result == SC_OUTDATED)
		result = sc_resolve_row(held->table->conflicts, &proposal);
	held->tid = proposal.tid;
	if (result == SC_REFUSED)
		ItemPointerSetInvalid(&held->tid);
	if (held->fate != SC_FATE_INSERTED)
		held->fate = SC_FATE_DONE;
}

static void
take_turn(ScWindow *window, List *turns, int number)
{
	ScHeldRow *held = list_nth(turns, number);

	if (number + PREFETCH_DISTANCE < list_length(turns))
	{
		const char *coming = list_nth(turns, number + PREFETCH_DISTANCE);

		__builtin_prefetch(coming);
		__builtin_prefetch(coming + sizeof(ScHeldRow));
	}

	if (number % SC_FLUSH_ROWS == 0)
		sc_reader_hold_rows(window->all->load->reader,
							list_length(turns) - number);

	if (held->fate == SC_FATE_STORED)
		sc_claim_keys(window, turns, number);
	if (held->fate == SC_FATE_DROPPED)
	{
		sc_count_excluded(window->all->load, 1);
		held->fate = SC_FATE_DONE;
	}
	if (held->fate != SC_FATE_INSERTED && held->fate != SC_FATE_DONE)
		resolve(window, held);

	/* A search would pass all the versions that the key has had so far. */
	if (held->repeat != NULL && held->repeat->fate == SC_FATE_SINGLY &&
		held->table->keeps_keys && sc_conflicts_update(window->all) &&
		ItemPointerIsValid(&held->tid))
	{
		held->repeat->fate = SC_FATE_MATCHED;
		held->repeat->tid = held->tid;
	}
}

/*
 * Are the keys in no order at all, and is the result the same in any?  An
 * input that mostly rises or mostly falls has an order of some kind, which
 * other sessions may be relying on.
 */
static bool
is_scattered(const ScWindow *window)
{
	size_t steps = 0;
	size_t rises = 0;
	ListCell *cell;

	if (window->is_observed)
		return false;
	foreach (cell, window->tables)
	{
		const ScWindowTable *table = lfirst(cell);

		if (!sc_stores_ahead(table))
			return false;
		steps += Max(table->keys[0].count, 1) - 1;
		rises += table->keys[0].rises;
	}
	return steps >= FEWEST_STEPS && rises > steps / 4 &&
		   rises < steps - steps / 4;
}

/* Give the rows that have keys their turns in the order of the index. */
static void
take_turns_by_key(ScWindow *window)
{
	ListCell *cell;

	window->all->counts.scattered++;
	sc_store_ahead(window, 0, list_length(window->rows));

	foreach (cell, window->tables)
	{
		const ScWindowKey *key = ((ScWindowTable *) lfirst(cell))->keys;
		List *turns = NIL;

		for (size_t i = 0; i < key->count; i++)
		{
			for (ScHeldRow *held = sc_held_row_of(&key->entries[i]);
				 held != NULL; held = held->repeat)
				turns = lappend(turns, held);
		}
		for (int i = 0; i < list_length(turns); i++)
			take_turn(window, turns, i);
		list_free(turns);
	}
}

/*
 * How far on from this row may new ones be stored?  What an update runs could
 * see them in the heap.
 */
static int
horizon(const ScWindow *window, int from)
{
	int end = Min(list_length(window->rows), from + SC_FLUSH_ROWS);

	for (int i = from; window->is_observed && i < end; i++)
	{
		if (((const ScHeldRow *) list_nth(window->rows, i))->fate !=
			SC_FATE_NEW)
			return i;
	}
	return end;
}

static bool
is_forecast_new(const ScWindow *window, const ScHeldRow *held)
{
	return held->fate == SC_FATE_NEW && held->table->batches &&
		   !window->is_contested;
}

static void
take_turns_in_order(ScWindow *window)
{
	int count = list_length(window->rows);
	int passed = 0;

	for (int i = 0; i < count; i++)
	{
		const ScHeldRow *held = list_nth(window->rows, i);

		if (is_forecast_new(window, held) && sc_stores_ahead(held->table))
			sc_store_ahead(window, i, horizon(window, i));

		/* Triggers are queued in order, and may look for the earlier rows. */
		if (i - passed >= SC_FLUSH_ROWS ||
			(window->is_observed && held->fate != SC_FATE_INSERTED))
		{
			sc_pass_on(window, passed, i);
			passed = i;
		}
		take_turn(window, window->rows, i);
	}
	sc_pass_on(window, passed, count);
}

void
sc_window_drain(ScConflicts *all)
{
	ScWindow *window = all->window;

	if (window == NULL || window->rows == NIL)
		return;
	all->counts.windows++;

	sc_window_survey(window);
	if (is_scattered(window))
		take_turns_by_key(window);
	take_turns_in_order(window);
	sc_window_empty(window);
	sc_reader_hold_rows(all->load->reader, 0);
}

/*-------------------------------------------------------------------------
 *
 * drain.c
 *	  Resolving the rows of a window, by telling the new ones from the rest.
 *
 * The keys are sorted, which shows the repeated ones, and lets us look them up
 * a leaf at a time.  A row that is the first with each of its keys, none of
 * which is in the table, can conflict with nothing before it.  Such rows are
 * inserted in a batch, and the others are resolved in the order of the input.
 *
 * Under on_conflict update, a row is dropped if a later one in the window has
 * its key.  Otherwise a file that has a key twice would change that row and
 * change it back, each time that it was loaded.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "load/conflict/probe.h"
#include "load/conflict/window.h"

/* After waiting for others this often, we go on with what we have found. */
#define MOST_SEARCHES 4

/*
 * Can a row be skipped for having the key of one before it, whatever follows?
 */
static bool
first_row_wins(const ScWindowTable *table)
{
	const ScConflicts *all = table->conflicts->all;

	return all->key == NULL && table->nkeys == 1 &&
		   !sc_reader_can_reject(all->load->reader);
}

/*
 * Put a row among the winner's runners-up, which run from the latest to the
 * earliest.  A winner that has just been displaced brings its own along.
 */
static void
add_runner_up(ScHeldRow *winner, ScHeldRow *loser)
{
	ScHeldRow **link = &winner->runner_up;

	while (*link != NULL && (*link)->position > loser->position)
		link = &(*link)->runner_up;
	if (*link != NULL)
	{
		Assert(loser->runner_up == NULL);
		loser->runner_up = *link;
	}
	*link = loser;
}

/*
 * Sort a key's entries, and keep one for each value: the last row's if "later
 * wins", and otherwise the first row's.
 */
static void
sort_entries(ScWindowTable *table, ScWindowKey *key, bool later_wins)
{
	const ScBtree *tree = key->index->tree;
	bool skips_dropped = key != table->keys;
	ScFate repeat = first_row_wins(table) ? SC_FATE_DROPPED : SC_FATE_SINGLY;
	size_t count;
	ScSortItem *entries = sc_batch_sort(key->index->batch, &count);
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
	{
		IndexTuple entry = entries[i].tuple;
		ScHeldRow *held = sc_held_row_of(&entries[i]);
		ScHeldRow *loser;

		if (skips_dropped && held->fate == SC_FATE_DROPPED)
			continue;
		if (kept == 0 ||
			sc_btree_compare(tree, entries[kept - 1].tuple, entry,
							 tree->layout.ncolumns) != 0 ||
			!sc_key_must_be_unique(&tree->layout, entry))
		{
			entries[kept++] = entries[i];
			continue;
		}

		/* Equal keys whose bytes differ need not be in the input's order. */
		loser = sc_held_row_of(&entries[kept - 1]);
		if ((held->position > loser->position) == later_wins)
			entries[kept - 1] = entries[i];
		else
			loser = held;

		loser->fate = later_wins ? SC_FATE_DROPPED : repeat;
		if (later_wins)
			add_runner_up(sc_held_row_of(&entries[kept - 1]), loser);
	}
	key->entries = entries;
	key->count = kept;
}

/* A key of the row is in the table. */
static void
note_match(void *arg, uint64 position, const ItemPointerData *tid)
{
	const ScWindowKey *key = arg;
	ScHeldRow *held = sc_held_row_at(position);
	const ScConflicts *all = held->table->conflicts->all;
	bool decides = all->key == NULL || key == held->table->keys;

	if (held->fate == SC_FATE_NEW && tid != NULL && decides &&
		!sc_records_conflicts(all))
	{
		held->fate = SC_FATE_MATCHED;
		held->tid = *tid;
	}
	else if (held->fate == SC_FATE_NEW)
		held->fate = SC_FATE_SINGLY;
}

/*
 * Look up the keys of all the rows, forgetting any earlier matches if this is
 * "again".  Returns whether it had to wait.
 */
static bool
search_once(ScWindow *window, bool again)
{
	bool waited = false;
	ListCell *cell;

	foreach (cell, window->tables)
	{
		ScWindowTable *table = lfirst(cell);

		for (ScHeldRow *held = table->first; again && held != NULL;
			 held = held->next)
		{
			if (held->fate == SC_FATE_MATCHED)
				held->fate = SC_FATE_NEW;
		}

		for (int i = 0; table->batches && i < table->nkeys; i++)
		{
			ScWindowKey *key = &table->keys[i];
			ScProbeCallbacks callbacks = {sc_window_point_at, note_match, key};

			waited |= sc_probe_keys(key->index->tree, key->entries, key->count,
									&callbacks);
		}
	}
	return waited;
}

/*
 * We wait for other writers here, before we hold any row of the window, so
 * that sessions that take their keys in the same order do not deadlock.
 * Whoever we waited for has probably written more of our keys meanwhile.
 */
static void
search(ScWindow *window, bool again)
{
	for (int i = 0; i < MOST_SEARCHES; i++)
	{
		if (!search_once(window, again || i > 0))
			break;
	}
}

/* Act on what the search has found, without looking again. */
static ScResolution
apply_match(ScWindow *window, ScHeldRow *held)
{
	ScConflictTable *table = held->table->conflicts;
	ScConflicts *all = window->all;
	ItemPointerData tid = held->tid;
	ScResolution result;
	MemoryContext old;

	CHECK_FOR_INTERRUPTS();
	sc_reader_point_at(all->load->reader, held->position);
	if (all->key == NULL)
	{
		sc_require_visible(table, &tid);
		return SC_RESOLVED;
	}

	old = MemoryContextSwitchTo(all->row_memory);
	result = sc_update_row(table, sc_window_carry(window, 0, held), &tid,
						   false);
	MemoryContextSwitchTo(old);
	sc_forget_row(all);
	return result;
}

/*
 * Resolve a row that is not for the batch, and then its runners-up for as long
 * as they are rejected.  If another session has got at its match and we may
 * "give_way", this does nothing and returns false.
 */
static bool
resolve(ScWindow *window, ScHeldRow *held, bool give_way)
{
	ScConflictTable *table = held->table->conflicts;
	ScResolution result = SC_OUTDATED;

	if (held->fate == SC_FATE_REJECTED)
		result = SC_REJECTED;
	else if (held->fate == SC_FATE_MATCHED)
		result = apply_match(window, held);

	if (result == SC_OUTDATED && give_way)
		return false;
	if (result == SC_OUTDATED)
		result = sc_resolve_row(table, sc_window_carry(window, 0, held));
	held->fate = SC_FATE_DONE;

	while (result == SC_REJECTED && (held = held->runner_up) != NULL)
		result = sc_resolve_row(table, sc_window_carry(window, 0, held));
	return true;
}

static int
compare_positions(const ListCell *a, const ListCell *b)
{
	ScPosition x = ((const ScHeldRow *) lfirst(a))->position;
	ScPosition y = ((const ScHeldRow *) lfirst(b))->position;

	return x < y ? -1 : x > y;
}

/* A window's rows are resolved in several passes, each of which takes some. */
typedef enum Pass
{
	BEFORE_BATCH,
	AFTER_BATCH,
	INSTEAD_OF_BATCH
} Pass;

/*
 * Updates go before the batch, or we would hold new rows while we wait for the
 * lock on an earlier one.  But with a second key, an update might take a value
 * that an earlier new row has, and must then be the one to fail.
 */
static bool
has_updates_before_batch(const ScWindowTable *table)
{
	return table->conflicts->all->key != NULL && table->nkeys == 1;
}

static bool
belongs_to(Pass pass, const ScHeldRow *held)
{
	if (pass == BEFORE_BATCH)
		return held->fate == SC_FATE_MATCHED;
	if (held->fate == SC_FATE_NEW)
		return pass == INSTEAD_OF_BATCH || !held->table->batches;
	return held->fate != SC_FATE_DONE && held->fate != SC_FATE_DROPPED;
}

/*
 * Resolve the rows of a pass, in the order of the input.  With "give_way",
 * stop at one whose match another session has got at, and return it.
 */
static ScHeldRow *
resolve_in_order(ScWindow *window, Pass pass, bool give_way)
{
	List *rows = NIL;
	ScHeldRow *contested = NULL;
	ListCell *cell;

	foreach (cell, window->tables)
	{
		const ScWindowTable *table = lfirst(cell);

		if (pass == BEFORE_BATCH && !has_updates_before_batch(table))
			continue;
		for (ScHeldRow *held = table->first; held != NULL; held = held->next)
		{
			if (belongs_to(pass, held))
				rows = lappend(rows, held);
		}
	}

	if (list_length(window->tables) > 1)
		list_sort(rows, compare_positions);
	for (int i = 0; contested == NULL && i < list_length(rows); i++)
	{
		if (!resolve(window, list_nth(rows, i), give_way))
			contested = list_nth(rows, i);
	}
	list_free(rows);
	return contested;
}

/*
 * Make the updates that go before the batch.
 *
 * A session that holds one of our matches may well be loading the same keys,
 * so that by its end our "new" rows are in the table.  Had we queued for the
 * lock, we would then hold a row while we wanted earlier ones, and could
 * deadlock with a third such session.  So we wait empty-handed, and search
 * again.
 */
static void
update_before_batch(ScWindow *window)
{
	for (int i = 0; i < MOST_SEARCHES; i++)
	{
		const ScHeldRow *contested = resolve_in_order(window, BEFORE_BATCH,
													  true);

		if (contested == NULL)
			return;
		sc_wait_for_locker(contested->table->conflicts->target->rel,
						   &contested->tid);
		search(window, true);
	}
	(void) resolve_in_order(window, BEFORE_BATCH, false);
}

/* A BEFORE UPDATE trigger must find the rows before its own in every index. */
static void
settle_for_triggers(ScWindow *window)
{
	ScLoad *load = window->all->load;
	bool has_trigger = false;
	ListCell *cell;

	foreach (cell, window->tables)
	{
		const ScWindowTable *table = lfirst(cell);
		const TriggerDesc *triggers = table->conflicts->target->rel->trigdesc;

		has_trigger |= triggers != NULL && triggers->trig_update_before_row;
	}
	if (!has_trigger || window->all->key == NULL)
		return;
	for (int id = SC_STAGE_CONFLICTS + 1; id < SC_NUM_STAGES; id++)
		sc_settle_stage(load, (ScStageId) id);
}

static void
empty_window(ScWindow *window)
{
	ListCell *cell;

	foreach (cell, window->tables)
	{
		ScWindowTable *table = lfirst(cell);

		for (int i = 0; i < table->nkeys; i++)
			sc_batch_clear(table->keys[i].index->batch);
		ExecClearTuple(table->conflicts->target->slot);
		table->first = NULL;
		table->count = 0;
	}
	window->tables = NIL;
	window->bytes = 0;
	MemoryContextReset(window->memory);
}

void
sc_window_drain(ScConflicts *all)
{
	ScWindow *window = all->window;
	Pass last_pass = INSTEAD_OF_BATCH;
	size_t count = 0;
	ListCell *cell;

	if (window == NULL || window->tables == NIL)
		return;
	all->counts.windows++;

	foreach (cell, window->tables)
	{
		ScWindowTable *table = lfirst(cell);

		for (int i = 0; i < table->nkeys; i++)
			sort_entries(table, &table->keys[i], all->key != NULL && i == 0);
		count += table->count;
	}

	if (count >= SC_FEWEST_FOR_BATCH)
	{
		search(window, false);
		update_before_batch(window);
		if (sc_insert_new_rows(window))
			last_pass = AFTER_BATCH;
	}
	settle_for_triggers(window);
	(void) resolve_in_order(window, last_pass, false);

	empty_window(window);
}

/*-------------------------------------------------------------------------
 *
 * batch.c
 *	  Inserting the new rows of a window, all or none.
 *
 * Another session may insert one of our keys after we have looked it up.  We
 * learn that only when we add our own entry, and by then the row is in the
 * heap.  INSERT takes such a row back, but only a speculative insertion allows
 * that, and those cannot be batched.  Deleting the row instead would show a
 * logical subscriber a duplicate key.  So the batch runs in a subtransaction,
 * which is rolled back if it loses such a race.  Its rows are then resolved
 * singly.
 *
 * Only the heap and the unique indexes are written in the subtransaction.  The
 * other stages put work off or queue triggers, which a rollback would not
 * undo.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/resowner.h"

#include "load/conflict/window.h"

/*
 * A transaction with more subtransactions than the server can list in shared
 * memory slows down the snapshots of every session.  We stay short of that,
 * and leave a few for whatever else the transaction does.
 */
#define MOST_SUBTRANSACTIONS (PGPROC_MAX_CACHED_SUBXIDS - 8)

/* Each lost race leaves a batch of dead rows, so we soon stop trying. */
#define MOST_LOST_RACES 2

typedef struct Attempt
{
	ScWindow *window;
	ResourceOwner load_owner;
	bool lost;
} Attempt;

/* Pass some new rows through stages, and note what became of each. */
static void
run_set(ScWindow *window, ScHeldRow **held, int count, ScStageId first,
		ScStageId last)
{
	ScTarget *target = held[0]->table->conflicts->target;
	ScLoadRow *rows[SC_FLUSH_ROWS];
	ScRowSet set = {rows, count};
	MemoryContext old = MemoryContextSwitchTo(window->all->row_memory);
	int survivor = 0;

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < count; i++)
		rows[i] = sc_window_carry(window, i, held[i]);
	sc_reader_point_at(target->load->reader, held[count - 1]->position);
	sc_run_stages(target, &set, first, last);

	for (int i = 0; i < count; i++)
	{
		if (survivor < set.count && rows[survivor] == window->carriers[i])
			held[i]->tid = sc_row_tuple(rows[survivor++])->t_self;
		else
			held[i]->fate = SC_FATE_REJECTED;
	}
	MemoryContextSwitchTo(old);
	sc_forget_row(window->all);
}

/* Pass all the new rows of a table through some stages. */
static void
run_table(ScWindow *window, ScWindowTable *table, ScStageId first,
		  ScStageId last)
{
	ScHeldRow *rows[SC_FLUSH_ROWS];
	int count = 0;
	bool has_work = false;

	for (int i = (int) first; i <= (int) last; i++)
		has_work |= table->conflicts->target->stages[i] != NULL;

	for (ScHeldRow *held = table->first; has_work && held != NULL;
		 held = held->next)
	{
		if (held->fate == SC_FATE_NEW)
			rows[count++] = held;
		if (count == SC_FLUSH_ROWS || (count > 0 && held->next == NULL))
		{
			run_set(window, rows, count, first, last);
			count = 0;
		}
	}
}

/* An entry has met a duplicate.  The error ends in attempt_to_store(). */
static void
lose_race(void *arg, IndexTuple entry)
{
	((Attempt *) arg)->lost = true;
	ereport(ERROR, errcode(ERRCODE_UNIQUE_VIOLATION),
			errmsg_internal("a key was inserted after it had been looked up"));
}

/* Give the entries of the new rows their real TIDs, and insert them. */
static void
insert_entries(Attempt *attempt, ScWindowKey *key, bool may_race)
{
	ScBtreeCallbacks callbacks = {sc_window_point_at,
								  may_race ? lose_race : NULL, attempt};
	size_t kept = 0;

	for (size_t i = 0; i < key->count; i++)
	{
		const ScHeldRow *held = sc_held_row_of(&key->entries[i]);

		if (held->fate != SC_FATE_NEW)
			continue;
		((IndexTuple) key->entries[i].tuple)->t_tid = held->tid;
		key->entries[kept++] = key->entries[i];
	}
	key->count = kept;
	if (kept > 0)
		sc_btree_insert(key->index->tree, key->entries, kept, &callbacks);
}

/* Put the new rows into their heaps and unique indexes. */
static void
store_rows(void *arg)
{
	Attempt *attempt = arg;
	ResourceOwner own = CurrentResourceOwner;
	ListCell *cell;

	foreach (cell, attempt->window->tables)
	{
		ScWindowTable *table = lfirst(cell);

		if (!table->batches)
			continue;

		/*
		 * The heap stage keeps pages pinned from one set to the next, so those
		 * pins must not belong to the subtransaction.  And it must leave no
		 * work for later, when the rows may be gone.
		 */
		CurrentResourceOwner = attempt->load_owner;
		run_table(attempt->window, table, SC_STAGE_HEAP, SC_STAGE_HEAP);
		sc_settle_stage(attempt->window->all->load, SC_STAGE_HEAP);
		CurrentResourceOwner = own;

		for (int i = 0; i < table->nkeys; i++)
			insert_entries(attempt, &table->keys[i],
						   own != attempt->load_owner);
	}
}

/* Store the new rows.  Returns false if they have been taken back. */
static bool
attempt_to_store(ScWindow *window, bool may_race)
{
	ScConflicts *all = window->all;
	Attempt attempt = {window, CurrentResourceOwner, false};
	uint64 inserted = all->load->result->inserted;
	ErrorData *error;

	if (!may_race)
		store_rows(&attempt);
	else
	{
		all->counts.subtransactions++;
		error = sc_catch(SC_CATCH_SUBTRANSACTION, store_rows, &attempt);
		if (error != NULL && !attempt.lost)
			ReThrowError(error);
	}

	if (attempt.lost)
	{
		all->counts.lost_races++;
		all->load->result->inserted = inserted;
	}
	all->counts.batched += all->load->result->inserted - inserted;
	return !attempt.lost;
}

/* Could another session be inserting into the table? */
static bool
has_other_writers(const ScTarget *target)
{
	return !RELATION_IS_LOCAL(target->rel) &&
		   !CheckRelationLockedByMe(target->rel, ShareRowExclusiveLock,
									true) &&
		   !CheckRelationLockedByMe(target->rel, ShareLock, false);
}

/* Should the new rows be batched, given that it takes a subtransaction? */
static bool
worth_a_subtransaction(const ScWindow *window)
{
	size_t count = 0;
	ListCell *cell;

	if (window->all->counts.lost_races >= MOST_LOST_RACES ||
		(MyProc->subxidStatus.count >= MOST_SUBTRANSACTIONS &&
		 !MyProc->subxidStatus.overflowed))
		return false;

	foreach (cell, window->tables)
	{
		const ScWindowTable *table = lfirst(cell);

		for (const ScHeldRow *held = table->first;
			 table->batches && held != NULL; held = held->next)
		{
			if (held->fate == SC_FATE_NEW && ++count == SC_FEWEST_FOR_BATCH)
				return true;
		}
	}
	return false;
}

static void
run_tables(ScWindow *window, ScStageId first, ScStageId last)
{
	ListCell *cell;

	foreach (cell, window->tables)
	{
		ScWindowTable *table = lfirst(cell);

		if (table->batches)
			run_table(window, table, first, last);
	}
}

bool
sc_insert_new_rows(ScWindow *window)
{
	bool may_race = false;
	ListCell *cell;

	foreach (cell, window->tables)
	{
		const ScWindowTable *table = lfirst(cell);

		may_race |= has_other_writers(table->conflicts->target);
	}
	if (may_race && !worth_a_subtransaction(window))
		return false;

	run_tables(window, SC_STAGE_FOREIGN_KEYS, SC_STAGE_FOREIGN_KEYS);
	if (!attempt_to_store(window, may_race))
		return false;
	run_tables(window, SC_STAGE_INDEXES, SC_STAGE_TRIGGERS);
	return true;
}

/*-------------------------------------------------------------------------
 *
 * batch.c
 *	  Inserting the new rows of a window many at a time.
 *
 * A row in the heap stands in nobody's way until a unique index leads to it.
 * So we store rows ahead of their turn, and let them take their keys later.
 * Should another session have taken one by then, we delete our row.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xlog.h"
#include "catalog/catalog.h"
#include "miscadmin.h"

#include "load/conflict/window.h"

/*
 * Logical decoding would show the row that we delete, and a subscriber would
 * stop at its duplicate key.  And with a second key, a row that lost one would
 * still hold the other.
 */
bool
sc_stores_ahead(const ScWindowTable *table)
{
	return table->batches && table->has_one_key &&
		   !RelationIsLogicallyLogged(table->conflicts->target->rel);
}

/* What is done to some rows, and what they are afterwards. */
typedef struct Passage
{
	ScFate before;
	ScStageId first;
	ScStageId last;
	ScFate after;
} Passage;

/* Pass up to a set of chained rows through stages, and return the next row. */
static ScHeldRow *
run_set(ScWindow *window, ScHeldRow *held, const Passage *passage)
{
	ScTarget *target = held->table->conflicts->target;
	ScLoadRow *rows[SC_FLUSH_ROWS];
	ScRowSet set = {rows, 0};
	MemoryContext old = MemoryContextSwitchTo(window->all->row_memory);
	int count = 0;
	int survivor = 0;

	CHECK_FOR_INTERRUPTS();
	for (ScHeldRow *row = held; row != NULL && count < SC_FLUSH_ROWS;
		 row = row->next, count++)
		rows[count] = sc_window_carry(window, count, row);
	set.count = count;
	sc_reader_point_at(target->load->reader, rows[count - 1]->origin.position);
	sc_run_stages(target, &set, passage->first, passage->last);

	for (int i = 0; i < count; i++, held = held->next)
	{
		if (survivor < set.count && rows[survivor] == window->carriers[i])
		{
			held->tid = sc_row_tuple(rows[survivor++])->t_self;
			held->fate = (uint8) passage->after;
		}
		else
		{
			Assert(passage->before == SC_FATE_NEW);
			ItemPointerSetInvalid(&held->tid);
			held->fate = SC_FATE_DONE;
		}
	}
	MemoryContextSwitchTo(old);
	sc_forget_row(window->all);
	return held;
}

/* Run the chains of some tables, and free the list. */
static void
run_chains(ScWindow *window, List *tables, const Passage *passage)
{
	ListCell *cell;

	foreach (cell, tables)
	{
		ScWindowTable *table = lfirst(cell);

		table->last->next = NULL;
		while (table->first != NULL)
			table->first = run_set(window, table->first, passage);
	}
	list_free(tables);
}

static void
run_rows(ScWindow *window, int from, int to, const Passage *passage)
{
	List *tables = NIL;

	for (int i = from; i < to; i++)
	{
		ScHeldRow *held = list_nth(window->rows, i);
		ScWindowTable *table = held->table;

		if (held->fate != passage->before)
			continue;
		if (table->first != NULL)
		{
			table->last = table->last->next = held;
			continue;
		}
		if (held->fate == SC_FATE_NEW && !sc_stores_ahead(table))
			continue;

		if (window->is_observed)
		{
			run_chains(window, tables, passage);
			tables = NIL;
		}
		tables = lappend(tables, table);
		table->first = table->last = held;
	}
	run_chains(window, tables, passage);
}

void
sc_store_ahead(ScWindow *window, int from, int to)
{
	static const Passage passage = {SC_FATE_NEW, SC_STAGE_FOREIGN_KEYS,
									SC_STAGE_HEAP, SC_FATE_STORED};
	const ScLoadResult *result = window->all->load->result;
	uint64 before = result->inserted;

	run_rows(window, from, to, &passage);
	window->all->counts.batched += result->inserted - before;
}

void
sc_pass_on(ScWindow *window, int from, int to)
{
	static const Passage passage = {SC_FATE_INSERTED, SC_STAGE_INDEXES,
									SC_STAGE_TRIGGERS, SC_FATE_DONE};

	run_rows(window, from, to, &passage);
}

/* Delete a stored row, which no trigger and no other index has heard of. */
static void
take_back(ScWindow *window, ScHeldRow *held)
{
	ScTarget *target = held->table->conflicts->target;

	Assert(held->fate == SC_FATE_STORED);
	Assert(!RelationIsLogicallyLogged(target->rel));
	sc_advance_command(target->load);
	simple_heap_delete(target->rel, &held->tid);
	sc_count_rows(target->load, -1, 0);

	held->fate = SC_FATE_SINGLY;
	window->is_contested = true;
	window->all->counts.lost_races++;
}

/* Take a key for which there is no room, or which may be another's by now. */
static void
claim_singly(ScWindow *window, ScHeldRow *held)
{
	MemoryContext old = MemoryContextSwitchTo(window->all->row_memory);

	sc_reader_point_at(window->all->load->reader, held->position);
	if (sc_claim_key(held->table->conflicts, sc_window_carry(window, 0, held)))
		held->fate = SC_FATE_INSERTED;
	else
		take_back(window, held);
	MemoryContextSwitchTo(old);
	sc_forget_row(window->all);
}

/* Is it sure that the row's turn will neither lock nor wait? */
static bool
takes_no_key(const ScHeldRow *held)
{
	return held->fate == SC_FATE_DROPPED || held->fate == SC_FATE_DONE ||
		   (held->fate == SC_FATE_MATCHED &&
			!sc_conflicts_update(held->table->conflicts->all));
}

/* Collect the entries of a run of stored rows whose keys rise. */
static size_t
gather_run(List *turns, int from, ScSortItem *entries)
{
	const ScHeldRow *previous = list_nth(turns, from);
	const ScWindowTable *table = previous->table;
	int end = Min(list_length(turns), from + SC_FLUSH_ROWS);
	size_t count = 0;

	for (int i = from; i < end; i++)
	{
		const ScHeldRow *held = list_nth(turns, i);

		if (takes_no_key(held))
			continue;
		if (held->fate != SC_FATE_STORED || held->table != table ||
			held->rank == SC_NO_RANK || held->rank < previous->rank)
			break;

		entries[count] = table->keys[0].entries[held->rank];
		((IndexTuple) entries[count++].tuple)->t_tid = held->tid;
		previous = held;
	}
	return count;
}

void
sc_claim_keys(ScWindow *window, List *turns, int from)
{
	static const ScBatchCallbacks callbacks = {.at_row = sc_window_point_at};
	ScHeldRow *held = list_nth(turns, from);
	ScSortItem entries[SC_FLUSH_ROWS];
	size_t count;
	size_t taken;

	Assert(held->fate == SC_FATE_STORED && held->table->has_one_key);
	if (held->rank == SC_NO_RANK)
	{
		held->fate = SC_FATE_INSERTED;
		return;
	}

	/* After a lost race, the next row is likely to lose too. */
	count = window->is_contested ? 0 : gather_run(turns, from, entries);
	taken = sc_btree_insert_plain(sc_btree_of(held->table->keys[0].batch),
								  entries, count, &callbacks);
	for (size_t i = 0; i < taken; i++)
		sc_held_row_of(&entries[i])->fate = SC_FATE_INSERTED;
	if (taken == 0)
		claim_singly(window, held);
}

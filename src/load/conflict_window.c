/*-------------------------------------------------------------------------
 *
 * conflict_window.c
 *	  Holding many rows back, and telling the new ones from the rest.
 *
 * A window is a stretch of the input that fits in maintenance_work_mem.  Its
 * keys are sorted, which shows the repeated ones, and lets us look them up a
 * leaf at a time.  A row that is the first with each of its keys, none of
 *which is in the table, can conflict with nothing before it.  Such rows are
 *inserted in a batch, and the others are resolved in the order of the input.
 *
 * Under on_conflict update, a row is dropped if a later one in the window has
 * its key.  Otherwise a file that has a key twice would change that row and
 * change it back, each time that it was loaded.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_trigger.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "load/conflict_probe.h"
#include "load/conflict_window.h"
#include "simdcopy.h"

#define HELD_ROW_SIZE MAXALIGN(sizeof(ScHeldRow))

/* An entry takes this much more while it is being sorted. */
#define SORT_ROOM (2 * sizeof(ScSortItem))

/* After waiting for others this often, we go on with what we have found. */
#define MOST_SEARCHES 4

void
sc_window_point_at(void *arg, uint64 position)
{
	const ScHeldRow *held = sc_held_row_at(position);

	sc_reader_point_at(held->table->conflicts->all->load->reader,
					   held->position);
}

static ScWindow *
create_window(ScConflicts *all)
{
	ScWindow *window = palloc0(sizeof(ScWindow));

	window->all = all;
	window->memory = GenerationContextCreate(CurrentMemoryContext,
											 "simdcopy held rows", 0,
											 ALLOCSET_DEFAULT_INITSIZE,
											 (Size) 256 * 1024);
	sc_batch_pool_init(&window->pool, (Size) maintenance_work_mem * 1024,
					   &(ScBtreeCallbacks){.at_row = sc_window_point_at});
	window->pool.threads = all->load->spec->threads;
	return window;
}

/* Open the indexes in which the table's rows can conflict. */
static ScIndexSet *
open_key_indexes(ScWindow *window, ScTarget *target)
{
	ResultRelInfo keys = *target->info;
	ScIndexSet *set;

	keys.ri_IndexRelationDescs = palloc(keys.ri_NumIndices * sizeof(Relation));
	keys.ri_IndexRelationInfo = palloc(keys.ri_NumIndices *
									   sizeof(IndexInfo *));
	keys.ri_NumIndices = 0;
	for (int i = 0; i < target->info->ri_NumIndices; i++)
	{
		IndexInfo *info = target->info->ri_IndexRelationInfo[i];

		if (!sc_index_can_conflict(info))
			continue;
		keys.ri_IndexRelationDescs[keys.ri_NumIndices] =
			target->info->ri_IndexRelationDescs[i];
		keys.ri_IndexRelationInfo[keys.ri_NumIndices++] = info;
	}
	set = sc_index_set_open(&keys, false);
	sc_index_set_begin_batches(set, &window->pool, target->load->estate);
	return set;
}

/* Could a user's trigger tell in which order the table's rows are resolved? */
static bool
has_row_triggers(Relation rel, bool of_updates)
{
	for (int i = 0; rel->trigdesc != NULL && i < rel->trigdesc->numtriggers;
		 i++)
	{
		const Trigger *trigger = &rel->trigdesc->triggers[i];

		if (!OidIsValid(trigger->tgconstrindid) &&
			TRIGGER_FOR_ROW(trigger->tgtype) &&
			(TRIGGER_FOR_INSERT(trigger->tgtype) ||
			 (of_updates && TRIGGER_FOR_UPDATE(trigger->tgtype))))
			return true;
	}
	return false;
}

static bool
is_arbiter(const ScConflictTable *conflicts, const ScWindowKey *key)
{
	return list_member_oid(conflicts->arbiters,
						   RelationGetRelid(key->index->tree->index));
}

void
sc_window_open(ScConflictTable *conflicts)
{
	ScConflicts *all = conflicts->all;
	ScWindowTable *table = palloc0(sizeof(ScWindowTable));
	bool updates = all->key != NULL;

	if (all->window == NULL)
		all->window = create_window(all);
	table->conflicts = conflicts;
	table->indexes = open_key_indexes(all->window, conflicts->target);
	table->nkeys = table->indexes->nbatched;
	if (table->nkeys == 0)
		return;

	table->keys = palloc0(table->nkeys * sizeof(ScWindowKey));
	for (int i = 0; i < table->nkeys; i++)
	{
		table->keys[i].index = &table->indexes->batched[i];
		if (is_arbiter(conflicts, &table->keys[i]))
		{
			table->keys[i].index = table->keys[0].index;
			table->keys[0].index = &table->indexes->batched[i];
		}
	}

	/* With one key and no updates, a batch keeps the order of the input. */
	table->batches = sc_batch_indexes &&
					 table->indexes->others.ri_NumIndices == 0 &&
					 !((updates || table->nkeys > 1) &&
					   has_row_triggers(conflicts->target->rel, updates));
	if (!table->batches)
		all->load->result->method = SC_INSERT_ROW;
	if (updates ? is_arbiter(conflicts, &table->keys[0]) : table->batches)
		conflicts->windowed = table;
}

static void
hold_row(ScWindow *window, ScWindowTable *table, ScLoadRow *row,
		 const bytea *line)
{
	ScTarget *target = table->conflicts->target;
	const HeapTupleData *tuple = sc_row_tuple(row);
	Size size = HELD_ROW_SIZE + tuple->t_len;
	ScHeldRow *held = MemoryContextAlloc(window->memory, size);
	TupleTableSlot *slot = sc_row_slot(target, row);

	*held = (ScHeldRow){.table = table,
						.position = row->origin.position,
						.line = line,
						.len = tuple->t_len,
						.fate = SC_FATE_NEW};
	memcpy((char *) held + HELD_ROW_SIZE, tuple->t_data, tuple->t_len);
	window->bytes += size + table->nkeys * SORT_ROOM;

	if (table->first == NULL)
		table->first = held;
	else
		table->last->next = held;
	table->last = held;

	/* A made-up TID keeps the entries of one key in the order of the input. */
	ItemPointerSet(&slot->tts_tid, (BlockNumber) table->count++,
				   FirstOffsetNumber);
	sc_reader_point_at(target->load->reader, row->origin.position);
	sc_index_set_gather(table->indexes, slot, target->load->estate,
						(uintptr_t) held);
}

void
sc_window_add(ScConflictTable *conflicts, const ScRowSet *set)
{
	ScWindow *window = conflicts->all->window;
	ScWindowTable *table = conflicts->windowed;
	ScLoad *load = conflicts->all->load;
	bool keeps_lines = sc_reader_can_reject(load->reader);

	if (table->first == NULL)
	{
		MemoryContext old = MemoryContextSwitchTo(window->memory);

		window->tables = lappend(window->tables, table);
		MemoryContextSwitchTo(old);
	}

	for (int i = 0; i < set->count; i++)
	{
		ScLoadRow *row = set->rows[i];
		const bytea *line = NULL;

		if (keeps_lines)
		{
			MemoryContext old = MemoryContextSwitchTo(window->memory);

			line = sc_reader_raw_line(load->reader, row->origin);
			window->bytes += VARSIZE(line);
			MemoryContextSwitchTo(old);
		}
		hold_row(window, table, row, line);
	}

	if (window->bytes + window->pool.used >= window->pool.limit)
		sc_window_drain(conflicts->all);
}

ScLoadRow *
sc_window_carry(ScWindow *window, int number, ScHeldRow *held)
{
	ScLoadRow *row;

	Assert(number <= window->ncarriers && number < SC_FLUSH_ROWS);
	if (unlikely(number == window->ncarriers))
	{
		row = MemoryContextAlloc(window->pool.context, sizeof(ScLoadRow));
		sc_prepare_row(row);
		window->carriers[window->ncarriers++] = row;
	}

	row = window->carriers[number];
	sc_row_tuple(row)->t_len = held->len;
	sc_row_tuple(row)->t_data = (HeapTupleHeader) ((char *) held +
												   HELD_ROW_SIZE);
	sc_row_tuple(row)->t_self = row->carrier.base.tts_tid = held->tid;
	row->origin = (ScRowOrigin){.position = held->position};
	row->kept_line = held->line;
	row->recheck = NIL;
	return row;
}

/* Can a row be skipped for having the key of one before it, whatever follows?
 */
static bool
first_row_wins(const ScWindowTable *table)
{
	const ScConflicts *all = table->conflicts->all;

	return all->key == NULL && table->nkeys == 1 &&
		   !sc_reader_can_reject(all->load->reader);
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

		Assert(sc_held_row_of(&entries[kept - 1])->position <= held->position);
		if (later_wins)
		{
			held->runner_up = sc_held_row_of(&entries[kept - 1]);
			held->runner_up->fate = SC_FATE_DROPPED;
			entries[kept - 1] = entries[i];
		}
		else
			held->fate = repeat;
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

/* Look up the keys of all the rows.  Returns whether it had to wait. */
static bool
search_once(ScWindow *window)
{
	bool waited = false;
	ListCell *cell;

	foreach (cell, window->tables)
	{
		ScWindowTable *table = lfirst(cell);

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
search(ScWindow *window)
{
	for (int i = 0; i < MOST_SEARCHES; i++)
	{
		if (!search_once(window))
			break;
	}
}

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
 * Resolve a row that is not for the batch.  Returns false if its match had
 * changed, which is a sign that others are at work on our keys.
 */
static bool
resolve(ScWindow *window, ScHeldRow *held)
{
	ScConflictTable *table = held->table->conflicts;
	ScResolution result = SC_OUTDATED;
	bool as_expected = true;

	if (held->fate == SC_FATE_REJECTED)
		result = SC_REJECTED;
	else if (held->fate == SC_FATE_MATCHED)
	{
		result = apply_match(window, held);
		as_expected = result != SC_OUTDATED;
	}
	if (result == SC_OUTDATED)
		result = sc_resolve_row(table, sc_window_carry(window, 0, held));
	held->fate = SC_FATE_DONE;

	while (result == SC_REJECTED && (held = held->runner_up) != NULL)
		result = sc_resolve_row(table, sc_window_carry(window, 0, held));
	return as_expected;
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
 * Resolve the rows of a pass, in the order of the input.  Returns false if a
 * match had changed.
 */
static bool
resolve_in_order(ScWindow *window, Pass pass)
{
	List *rows = NIL;
	bool as_expected = true;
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
	foreach (cell, rows)
		as_expected &= resolve(window, lfirst(cell));
	list_free(rows);
	return as_expected;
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
	Pass last_pass;
	ListCell *cell;

	if (window == NULL || window->tables == NIL)
		return;
	all->counts.windows++;

	foreach (cell, window->tables)
	{
		ScWindowTable *table = lfirst(cell);

		for (int i = 0; i < table->nkeys; i++)
			sort_entries(table, &table->keys[i], all->key != NULL && i == 0);
	}
	search(window);

	if (!resolve_in_order(window, BEFORE_BATCH))
		search(window);
	last_pass = sc_insert_new_rows(window) ? AFTER_BATCH : INSTEAD_OF_BATCH;
	settle_for_triggers(window);
	(void) resolve_in_order(window, last_pass);

	empty_window(window);
}

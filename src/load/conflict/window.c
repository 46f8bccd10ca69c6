/*-------------------------------------------------------------------------
 *
 * window.c
 *	  Holding many rows back, so that they can be resolved together.
 *
 * A window is a stretch of the input that fits in maintenance_work_mem.  We
 * keep copies of its rows, and their entries for the arbiters, until drain.c
 * resolves them all.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_trigger.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "load/conflict/window.h"
#include "load/index/set.h"
#include "simdcopy.h"

#define HELD_ROW_SIZE MAXALIGN(sizeof(ScHeldRow))

/* A row is in two lists at most, each of which can be half empty. */
#define LIST_ROOM (4 * sizeof(ListCell))

/* This keeps those lists, and a sort that cannot be cancelled, in bounds. */
#define MOST_ROWS (16 * 1024 * 1024)

/* A window of this many rows stays in the processor's cache. */
#define FEW_ROWS 4000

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
	window->most_rows = FEW_ROWS;
	window->is_observed = all->condition != NULL &&
						  all->condition->is_volatile;
	window->memory = GenerationContextCreate(CurrentMemoryContext,
											 "simdcopy held rows", 0,
											 ALLOCSET_DEFAULT_INITSIZE,
											 (Size) 256 * 1024);
	sc_batch_pool_init(&window->pool, (Size) maintenance_work_mem * 1024,
					   &(ScBatchCallbacks){.at_row = sc_window_point_at});
	return window;
}

/* Has the table a trigger of the user's that fires as we resolve a row? */
static bool
has_row_triggers(Relation rel, bool of_updates)
{
	for (int i = 0; rel->trigdesc != NULL && i < rel->trigdesc->numtriggers;
		 i++)
	{
		const Trigger *trigger = &rel->trigdesc->triggers[i];
		int16 type = trigger->tgtype;

		if (!OidIsValid(trigger->tgconstrindid) && TRIGGER_FOR_ROW(type) &&
			((TRIGGER_FOR_INSERT(type) && TRIGGER_FOR_AFTER(type)) ||
			 (of_updates && TRIGGER_FOR_UPDATE(type))))
			return true;
	}
	return false;
}

/*
 * Choose the indexes in which to look rows up.
 *
 * INSERT goes through the arbiters until it finds a conflict, so it may never
 * compute a later one's expressions, which could fail.  We make the entries of
 * all rows beforehand, and can do that only where it takes no computing.
 */
static void
choose_keys(ScWindow *window, ScWindowTable *table)
{
	ScConflictTable *conflicts = table->conflicts;
	ScIndexSet *set = sc_index_set_open_keys(conflicts->target->info,
											 &window->pool,
											 window->all->load->estate);
	const ResultRelInfo *info = conflicts->target->info;
	int nconstraints = 0;
	int narbiters = 0;

	for (int i = 0; i < info->ri_NumIndices; i++)
	{
		const IndexInfo *index = info->ri_IndexRelationInfo[i];

		if (!sc_index_can_conflict(index) || !index->ii_ReadyForInserts)
			continue;
		nconstraints++;
		narbiters += sc_is_arbiter(conflicts, info->ri_IndexRelationDescs[i]);
	}

	table->keys = palloc0(set->nbatched * sizeof(ScWindowKey));
	for (int i = 0; i < set->nbatched; i++)
	{
		ScIndexBatch *batch = set->batches[i];

		if (sc_is_arbiter(conflicts, batch->index) &&
			(narbiters == 1 || (batch->info->ii_Expressions == NIL &&
								batch->info->ii_Predicate == NIL)))
			table->keys[table->nkeys++].batch = batch;
	}

	table->batches = sc_batch_indexes && set->nbatched == nconstraints &&
					 table->nkeys == narbiters;
	table->has_one_key = table->nkeys == 1 && nconstraints == 1;
}

void
sc_window_open(ScConflictTable *conflicts)
{
	ScConflicts *all = conflicts->all;
	ScWindowTable *table = palloc0(sizeof(ScWindowTable));
	bool has_triggers = has_row_triggers(conflicts->target->rel,
										 sc_conflicts_update(all));

	if (all->window == NULL)
		all->window = create_window(all);
	all->window->is_observed |= has_triggers;
	conflicts->windowed = table;
	table->conflicts = conflicts;
	choose_keys(all->window, table);

	/* An update can take a row out of a partial index. */
	table->keeps_keys = table->nkeys > 0 && !has_triggers &&
						table->keys[0].batch->info->ii_Predicate == NIL;
	table->forgets_updates = sc_conflicts_update(all) && table->keeps_keys &&
							 table->has_one_key && all->condition == NULL &&
							 all->transitions == NULL &&
							 all->load->transitions == NULL;
	if (table->forgets_updates)
		all->window->most_rows = MOST_ROWS;
}

void
sc_window_make_room(ScConflicts *all, ScPosition position)
{
	ScWindow *window = all->window;

	if (position > window->last_position &&
		(window->bytes + window->pool.used >= window->pool.limit ||
		 list_length(window->rows) >= window->most_rows))
		sc_window_drain(all);
}

/* Copy what a row points to.  The window's context must be current. */
static void
keep_details(ScWindow *window, ScHeldRow *held, const ScProposal *proposal)
{
	ScReader *reader = window->all->load->reader;

	if (sc_reader_can_reject(reader))
	{
		bytea *line = sc_reader_raw_line(reader, proposal->row->origin);

		window->bytes += GetMemoryChunkSpace(line);
		held->line = line;
	}

	if (proposal->omitted == NULL)
		return;
	if (!bms_equal(proposal->omitted, window->last_omitted))
	{
		Bitmapset *omitted = bms_copy(proposal->omitted);

		window->bytes += GetMemoryChunkSpace(omitted);
		window->last_omitted = omitted;
	}
	held->omitted = window->last_omitted;
}

void
sc_window_add(ScConflictTable *conflicts, const ScProposal *proposal)
{
	ScWindow *window = conflicts->all->window;
	ScWindowTable *table = conflicts->windowed;
	ScLoad *load = conflicts->all->load;
	ScLoadRow *row = proposal->row;
	const HeapTupleData *tuple = sc_row_tuple(row);
	MemoryContext old = MemoryContextSwitchTo(window->memory);
	ScHeldRow *held = palloc(HELD_ROW_SIZE + tuple->t_len);
	TupleTableSlot *slot;

	*held = (ScHeldRow){.table = table,
						.position = row->origin.position,
						.rank = SC_NO_RANK,
						.len = tuple->t_len,
						.fate = SC_FATE_NEW};
	memcpy((char *) held + HELD_ROW_SIZE, tuple->t_data, tuple->t_len);
	keep_details(window, held, proposal);

	if (table->count++ == 0)
		window->tables = lappend(window->tables, table);
	window->rows = lappend(window->rows, held);
	window->last_position = Max(window->last_position, held->position);
	window->bytes += GetMemoryChunkSpace(held) + LIST_ROOM +
					 table->nkeys * SC_SORT_ROOM;
	MemoryContextSwitchTo(old);

	/* A made-up TID keeps the entries of one key in the order of the input. */
	slot = sc_row_slot(conflicts->target, row);
	ItemPointerSet(&slot->tts_tid, (BlockNumber) list_length(window->rows),
				   FirstOffsetNumber);
	sc_reader_point_at(load->reader, held->position);
	for (int i = 0; i < table->nkeys; i++)
		sc_index_batch_gather(table->keys[i].batch, slot, load->estate,
							  (uintptr_t) held);
}

ScLoadRow *
sc_window_carry(ScWindow *window, int number, ScHeldRow *held)
{
	ScLoadRow *row;

	Assert(number <= window->ncarriers && number < SC_FLUSH_ROWS);
	if (unlikely(number == window->ncarriers))
	{
		row = MemoryContextAlloc(GetMemoryChunkContext(window),
								 sizeof(ScLoadRow));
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

/*
 * A large window finds more keys on each leaf, unless they come in order, and
 * finds more rows to drop, if it may.
 */
static bool
gains_from_size(const ScWindowTable *table)
{
	for (int i = 0; i < table->nkeys; i++)
	{
		const ScWindowKey *key = &table->keys[i];

		if (key->rises + 1 < key->count - key->count / 16)
			return true;
	}
	return table->forgets_updates;
}

void
sc_window_empty(ScWindow *window)
{
	ListCell *cell;

#ifdef USE_ASSERT_CHECKING
	/* A row in the heap with no entries would be lost to every index scan. */
	foreach (cell, window->rows)
		Assert(((const ScHeldRow *) lfirst(cell))->fate == SC_FATE_DONE);
#endif

	window->most_rows = FEW_ROWS;
	foreach (cell, window->tables)
	{
		ScWindowTable *table = lfirst(cell);

		if (gains_from_size(table))
			window->most_rows = MOST_ROWS;
		for (int i = 0; i < table->nkeys; i++)
			sc_batch_clear(table->keys[i].batch);
		ExecClearTuple(table->conflicts->target->slot);
		table->count = 0;
	}
	window->tables = window->rows = NIL;
	window->bytes = 0;
	window->last_omitted = NULL;
	window->is_contested = false;
	MemoryContextReset(window->memory);
}

/*-------------------------------------------------------------------------
 *
 * window.c
 *	  Holding many rows back, so that they can be resolved together.
 *
 * A window is a stretch of the input that fits in maintenance_work_mem.  We
 * keep copies of its rows, and their entries for each unique index, until
 * drain.c resolves them all.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_trigger.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "load/conflict/window.h"
#include "simdcopy.h"

#define HELD_ROW_SIZE MAXALIGN(sizeof(ScHeldRow))

/* An entry takes this much more while it is being sorted. */
#define SORT_ROOM (2 * sizeof(ScSortItem))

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
	window->bytes += GetMemoryChunkSpace(held) + table->nkeys * SORT_ROOM;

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
		bytea *line = NULL;

		if (keeps_lines)
		{
			MemoryContext old = MemoryContextSwitchTo(window->memory);

			line = sc_reader_raw_line(load->reader, row->origin);
			window->bytes += GetMemoryChunkSpace(line);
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

/*-------------------------------------------------------------------------
 *
 * heap.c
 *	  The stage that stores rows in their table.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tableam.h"

#include "load/stage.h"

/* Each table in use keeps a page pinned.  This is core's limit too. */
#define MOST_PINNING_TABLES 32

/* What the tables of a load share. */
typedef struct Tables
{
	List *pinning; /* those that have a bistate, the oldest first */
} Tables;

typedef struct Table
{
	ScTarget *target;
	Tables *all;
	BulkInsertState bistate; /* NULL unless it is in all->pinning */
	TupleTableSlot *slot;	 /* only if its access method is not heap */
} Table;

static void *
open_table(ScTarget *target, void **shared)
{
	Table *table = palloc0(sizeof(Table));

	if (*shared == NULL)
		*shared = palloc0(sizeof(Tables));
	table->target = target;
	table->all = *shared;
	if (target->rel->rd_tableam != GetHeapamTableAmRoutine())
		table->slot = table_slot_create(target->rel,
										&target->load->estate->es_tupleTable);
	return table;
}

static void
close_table(void *state)
{
	Table *table = state;

	if (table->bistate == NULL)
		return;

	FreeBulkInsertState(table->bistate);
	table->bistate = NULL;
	table->all->pinning = list_delete_ptr(table->all->pinning, table);
	table_finish_bulk_insert(table->target->rel,
							 table->target->load->table_options);
}

static void
start_pinning(Table *table)
{
	Tables *all = table->all;
	MemoryContext old = MemoryContextSwitchTo(
		table->target->load->estate->es_query_cxt);

	if (list_length(all->pinning) == MOST_PINNING_TABLES)
		close_table(linitial(all->pinning));
	table->bistate = GetBulkInsertState();
	all->pinning = lappend(all->pinning, table);
	MemoryContextSwitchTo(old);
}

/* Another access method wants rows in slots of its own kind. */
static void
insert_singly(Table *table, ScLoadRow *row)
{
	ScTarget *target = table->target;

	ExecCopySlot(table->slot, sc_row_slot(target, row));
	table_tuple_insert(target->rel, table->slot, target->load->command,
					   target->load->table_options, table->bistate);
	row->carrier.base.tts_tid = table->slot->tts_tid;
}

static void
store_rows(void *state, ScRowSet *set)
{
	Table *table = state;
	ScLoad *load = table->target->load;

	StaticAssertStmt(offsetof(ScLoadRow, carrier) == 0,
					 "a pointer to a row must be one to its slot");

	if (table->bistate == NULL)
		start_pinning(table);

	if (table->slot == NULL)
		table_multi_insert(table->target->rel, (TupleTableSlot **) set->rows,
						   set->count, load->command, load->table_options,
						   table->bistate);
	else
	{
		for (int i = 0; i < set->count; i++)
			insert_singly(table, set->rows[i]);
	}

	for (int i = 0; i < set->count; i++)
		sc_row_tuple(set->rows[i])->t_self =
			set->rows[i]->carrier.base.tts_tid;
	sc_count_rows(load, set->count, 0);
}

const ScLoadStage sc_heap_stage = {
	.open = open_table,
	.process = store_rows,
	.close = close_table,
};

/*-------------------------------------------------------------------------
 *
 * heap.c
 *	  The stage that stores rows in their table.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/heaptoast.h"
#include "access/tableam.h"
#include "utils/memutils.h"

#include "load/stage/stage.h"
#include "syntax/tuple.h"
#include "toast/insert.h"

/* Each table in use keeps a page pinned.  This is core's limit too. */
#define MOST_PINNING_TABLES 32

/* What the tables of a load share. */
typedef struct Tables
{
	List *pinning;		  /* those that have a bistate, the oldest first */
	ScToastCounts counts; /* since they were last logged */
} Tables;

typedef struct Table
{
	ScTarget *target;
	Tables *all;
	BulkInsertState bistate; /* NULL unless it is in all->pinning */
	TupleTableSlot *slot;	 /* only if its access method is not heap */
	ScToastRules *toast;	 /* NULL if TOAST is left to the server */
	TupleDesc stand_in;		 /* made for the first long row */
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
	else
		table->toast = sc_toast_rules(target->rel);
	return table;
}

static void
stop_pinning(Table *table)
{
	if (table->bistate == NULL)
		return;

	FreeBulkInsertState(table->bistate);
	table->bistate = NULL;
	table->all->pinning = list_delete_ptr(table->all->pinning, table);
	table_finish_bulk_insert(table->target->rel,
							 table->target->load->table_options);
}

static void
close_table(void *state)
{
	Table *table = state;
	ScToastCounts *counts = &table->all->counts;

	stop_pinning(table);
	if (counts->ahead + counts->late > 0)
		elog(
			DEBUG1,
			"simdcopy tried to compress %llu values ahead of time and %llu later",
			(unsigned long long) counts->ahead,
			(unsigned long long) counts->late);
	*counts = (ScToastCounts){0};
}

static void
start_pinning(Table *table)
{
	Tables *all = table->all;
	MemoryContext old = MemoryContextSwitchTo(
		table->target->load->estate->es_query_cxt);

	if (list_length(all->pinning) == MOST_PINNING_TABLES)
		stop_pinning(linitial(all->pinning));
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

/*
 * The load has long rows, so let helpers compress those that are to come. That
 * is wasted on rows that are never stored, so we do not ask if many might not
 * be.  Returns whether they had been asked before.
 */
static bool
ask_to_compress_ahead(const ScLoad *load)
{
	ScLayout *layout = sc_reader_layout(load->reader);
	MemoryContext old;

	if (layout->toast != NULL)
		return true;
	if (load->spec->threads == 1 || load->where != NULL ||
		load->spec->on_conflict != SC_ON_CONFLICT_ERROR)
		return false;

	/* Helpers use the rules for as long as they use the layout. */
	old = MemoryContextSwitchTo(GetMemoryChunkContext(layout->columns));
	layout->toast = sc_toast_rules(load->root->rel);
	MemoryContextSwitchTo(old);
	if (layout->toast != NULL)
		__atomic_store_n(&layout->compress_ahead, sc_compress_ahead,
						 __ATOMIC_RELEASE);
	return false;
}

static void
insert_with_toast(Table *table, const ScRowSet *set)
{
	ScLoad *load = table->target->load;
	const ScCompressed **ahead = palloc0(set->count * sizeof(ScCompressed *));
	bool asked = ask_to_compress_ahead(load);

	if (table->stand_in == NULL)
	{
		MemoryContext old = MemoryContextSwitchTo(load->estate->es_query_cxt);

		table->stand_in = sc_toast_stand_in(table->target->rel);
		MemoryContextSwitchTo(old);
	}

	for (int i = 0; asked && i < set->count; i++)
	{
		const ScRow *built = sc_reader_built_row(load->reader,
												 set->rows[i]->origin);

		if (built->len > TOAST_TUPLE_THRESHOLD)
			ahead[i] = *sc_compressed_list(built);
	}
	sc_toast_insert(table->target->rel, table->toast, table->stand_in,
					(TupleTableSlot **) set->rows, ahead, set->count,
					load->command, load->table_options, table->bistate,
					&table->all->counts);
}

/* Under on_conflict, a set need not be made of the rows that are waiting. */
static bool
may_have_long_rows(const ScLoad *load)
{
	return load->waiting.longest > TOAST_TUPLE_THRESHOLD ||
		   load->spec->on_conflict != SC_ON_CONFLICT_ERROR;
}

static bool
has_use_for_tids(const ScTarget *target)
{
	return target->stages[SC_STAGE_CONFLICTS] != NULL ||
		   target->stages[SC_STAGE_INDEXES] != NULL ||
		   target->stages[SC_STAGE_TRIGGERS] != NULL;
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

	if (table->toast != NULL && may_have_long_rows(load) &&
		sc_should_toast((TupleTableSlot **) set->rows, set->count))
		insert_with_toast(table, set);
	else if (table->slot == NULL)
		table_multi_insert(table->target->rel, (TupleTableSlot **) set->rows,
						   set->count, load->command, load->table_options,
						   table->bistate);
	else
	{
		for (int i = 0; i < set->count; i++)
			insert_singly(table, set->rows[i]);
	}

	if (has_use_for_tids(table->target))
	{
		for (int i = 0; i < set->count; i++)
			sc_row_tuple(set->rows[i])->t_self =
				set->rows[i]->carrier.base.tts_tid;
	}
	sc_count_rows(load, set->count, 0);
}

const ScLoadStage sc_heap_stage = {
	.open = open_table,
	.process = store_rows,
	.close = close_table,
};

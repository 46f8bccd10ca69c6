/*-------------------------------------------------------------------------
 *
 * insert.c
 *	  Inserting a batch into a GIN index, by key or through the pending list.
 *
 * ginEntryInsert() adds any number of rows to one key, and does its own
 *locking, WAL and checks for serializable transactions.  A scan reads both the
 *pending list and the tree, so it does not matter which of them has a row, and
 *we can leave alone whatever others have put on the list.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "load/index/gin/batch.h"
#include "load/index/kind/entries.h"

/* What a WAL record takes beyond its tuples, for a pending row and for a key.
 */
#define PENDING_RECORD_SIZE 120
#define KEY_RECORD_SIZE 64

/* A split logs both halves whole, so what a page gains is logged this often.
 */
#define SPLIT_AMPLIFICATION 5

/* A TID in a posting list takes about this much. */
#define POSTING_SIZE 2

static int
compare_keys(const void *first, const void *second, void *state)
{
	const ScGinKey *a = *(ScGinKey *const *) first;
	const ScGinKey *b = *(ScGinKey *const *) second;

	return ginCompareAttEntries(state, a->column, a->value, a->category,
								b->column, b->value, b->category);
}

/*
 * Would the pending list cost less than inserting by key?  We go by the WAL
 * that each would write just after a checkpoint, and the time is much in
 * proportion to that.
 */
static bool
prefers_pending_list(const ScGinBatch *batch)
{
	const ScGinGathered *gathered = &batch->gathered;
	Relation index = batch->base.index;
	Size listed = gathered->entry_bytes +
				  batch->base.count * sizeof(ItemIdData);
	double by_list;
	double by_key;
	double pages;

	if (!GinGetUseFastUpdate(index))
		return false;
	by_list = (double) gathered->entry_bytes +
			  (double) gathered->nrows * PENDING_RECORD_SIZE;

	/* A key costs the image of a page, or its whole posting list again. */
	pages = Min(gathered->nkeys, RelationGetNumberOfBlocks(index));
	by_key = pages * (BLCKSZ + GinMaxItemSize) +
			 (double) gathered->nkeys * KEY_RECORD_SIZE +
			 (double) (gathered->key_bytes +
					   batch->base.count * POSTING_SIZE) *
				 SPLIT_AMPLIFICATION;

	/*
	 * Each time that the list filled, the server would insert it by key
	 * anyway. So only the share that would be left on the list is saved.
	 */
	by_key *= (double) (listed %
						((Size) GinGetPendingListCleanupSize(index) * 1024)) /
			  (double) listed;
	return by_list < by_key;
}

/* The list has each row's keys in order, and no two of them equal. */
static void
append_to_pending_list(GinState *state, ScGinRow *row)
{
	GinTupleCollector collector = {.tuples = palloc(row->nkeys *
													sizeof(IndexTuple)),
								   .lentuples = row->nkeys};

	qsort_arg(row->keys, row->nkeys, sizeof(ScGinKey *), compare_keys, state);
	for (uint32 i = 0; i < row->nkeys; i++)
	{
		const ScGinKey *key = row->keys[i];
		IndexTuple tuple;

		if (i > 0 &&
			compare_keys(&row->keys[i - 1], &row->keys[i], state) == 0)
			continue;
		tuple = GinFormTuple(state, key->column, key->value, key->category,
							 NULL, 0, 0, true);
		tuple->t_tid = row->tid;
		collector.tuples[collector.ntuples++] = tuple;
		collector.sumsize += IndexTupleSize(tuple);
	}
	ginHeapTupleFastInsert(state, &collector);
}

static void
insert_by_row(ScGinBatch *batch)
{
	MemoryContext old = MemoryContextSwitchTo(batch->gathered.row_memory);

	for (ScGinRow *row = batch->gathered.first; row != NULL; row = row->next)
	{
		sc_batch_point_at(&batch->base, row->position);
		CHECK_FOR_INTERRUPTS();
		append_to_pending_list(batch->state, row);
		sc_batch_advance(&batch->base.pool->callbacks, 1);
		MemoryContextReset(batch->gathered.row_memory);
	}
	MemoryContextSwitchTo(old);
	batch->pending += batch->base.count;
}

/* Rows that fill holes in the heap are not in the order of their TIDs. */
static ScSortItem *
sort_rows(const ScGinGathered *gathered)
{
	ScSortItem *rows = MemoryContextAllocHuge(CurrentMemoryContext,
											  gathered->nrows * SC_SORT_ROOM);
	size_t count = 0;

	for (ScGinRow *row = gathered->first; row != NULL; row = row->next)
		rows[count++] = (ScSortItem){sc_tid_number(&row->tid), row};
	Assert(count == gathered->nrows);
	sc_radix_sort(rows, rows + count, count);
	return rows;
}

/*
 * List the keys, and give each of them a stretch of "tids" with those of its
 * rows, in ascending order.
 */
static ScGinKey **
invert(const ScGinBatch *batch, ItemPointer tids)
{
	const ScGinGathered *gathered = &batch->gathered;
	ScGinKey **keys = MemoryContextAllocHuge(CurrentMemoryContext,
											 gathered->nkeys *
												 sizeof(ScGinKey *));
	ScSortItem *rows = sort_rows(gathered);
	uint32 nkeys = 0;
	uint32 taken = 0;

	for (uint32 i = 0; i < gathered->nrows; i++)
	{
		const ScGinRow *row = rows[i].tuple;

		CHECK_FOR_INTERRUPTS();
		for (uint32 j = 0; j < row->nkeys; j++)
		{
			ScGinKey *key = row->keys[j];

			if (!key->placed)
			{
				keys[nkeys++] = key;
				key->placed = true;
				key->end = taken;
				taken += key->count;
			}
			tids[key->end++] = row->tid;
		}
	}
	Assert(nkeys == gathered->nkeys && taken == batch->base.count);
	return keys;
}

static void
insert_by_key(ScGinBatch *batch)
{
	const ScGinGathered *gathered = &batch->gathered;
	ItemPointer tids = MemoryContextAllocHuge(CurrentMemoryContext,
											  batch->base.count *
												  sizeof(ItemPointerData));
	ScGinKey **keys = invert(batch, tids);
	MemoryContext old;
	uint64 reported = 0;

	/* No one row is to blame for what can still go wrong. */
	sc_batch_point_at(&batch->base, gathered->last->position);

	/* In this order each leaf is read once, and logged whole at most once. */
	qsort_interruptible(keys, gathered->nkeys, sizeof(ScGinKey *),
						compare_keys, batch->state);

	old = MemoryContextSwitchTo(gathered->row_memory);
	for (uint32 i = 0; i < gathered->nkeys; i++)
	{
		const ScGinKey *key = keys[i];
		uint64 rows_worth = (uint64) gathered->nrows * (i + 1) /
							gathered->nkeys;

		CHECK_FOR_INTERRUPTS();
		ginEntryInsert(batch->state, key->column, key->value, key->category,
					   tids + key->end - key->count, key->count, NULL);
		sc_batch_advance(&batch->base.pool->callbacks, rows_worth - reported);
		reported = rows_worth;
		MemoryContextReset(gathered->row_memory);
	}
	MemoryContextSwitchTo(old);

	batch->keys += gathered->nkeys;
	batch->merged += batch->base.count;
}

void
sc_gin_flush(ScIndexBatch *base)
{
	ScGinBatch *batch = (ScGinBatch *) base;

	if (prefers_pending_list(batch))
		insert_by_row(batch);
	else
		insert_by_key(batch);
}

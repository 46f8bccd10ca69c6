/*-------------------------------------------------------------------------
 *
 * insert.c
 *	  Inserting a batch into a GIN index, by key or through the pending list.
 *
 * ginEntryInsert() adds any number of rows to one key, and does its own
 * locking, WAL and checks for serializable transactions.  A scan reads both
 * the pending list and the tree, so it does not matter which of them has a
 * row, and we can leave alone whatever others have put on the list.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bswap.h"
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

/* Sorting all the keys pays if they have this many rows on average. */
#define ROWS_TO_REPAY_RANKING 4

static int
compare_keys(const void *first, const void *second, void *state)
{
	const ScGinKey *a = *(ScGinKey *const *) first;
	const ScGinKey *b = *(ScGinKey *const *) second;

	if (a->rank > 0 && b->rank > 0)
		return (a->rank > b->rank) - (a->rank < b->rank);
	return ginCompareAttEntries(state, a->column, a->value, a->category,
								b->column, b->value, b->category);
}

/* Most operator classes order their keys as integers, or as strings of bytes.
 */
static uint64
guess_word(const ScGinBatch *batch, const ScGinKey *key)
{
	const char *bytes = DatumGetPointer(key->value);
	Size size = key->size;
	uint64 word = 0;

	if (size == 0)
		return (uint64) key->value ^ (UINT64CONST(1) << 63);
	if (TupleDescAttr(batch->state->origTupdesc, key->column - 1)->attlen ==
		-1)
	{
		size = VARSIZE_ANY_EXHDR(bytes);
		bytes = VARDATA_ANY(bytes);
	}
	memcpy(&word, bytes, Min(size, sizeof(word)));
	return pg_ntoh64(word);
}

static bool
comes_after(void *state, void *first, void *second)
{
	ScGinKey *a = first;
	ScGinKey *b = second;

	CHECK_FOR_INTERRUPTS();
	return compare_keys(&a, &b, state) > 0;
}

/* The guess saves comparisons, and the operator class has the last word. */
static ScSortItem *
sort_keys(const ScGinBatch *batch)
{
	uint32 count = batch->gathered.nkeys;
	ScSortItem *keys = MemoryContextAllocHuge(CurrentMemoryContext,
											  count * SC_SORT_ROOM);
	uint32 left = count;

	for (ScGinKey *key = batch->gathered.newest_key; key != NULL;
		 key = key->older)
		keys[--left] = (ScSortItem){guess_word(batch, key), key};
	Assert(left == 0);
	sc_radix_sort(keys, keys + count, count);
	sc_merge_sort(keys, keys + count, count, comes_after, batch->state);
	return keys;
}

/*
 * Estimate the WAL of inserting a share of the batch by key, just after a
 * checkpoint.  A key costs the image of a page, and its whole posting list.
 */
static double
wal_by_key(const ScGinBatch *batch, double share)
{
	const ScGinGathered *gathered = &batch->gathered;
	double nkeys = share * gathered->nkeys;
	double pages = RelationGetNumberOfBlocks(batch->base.index);
	Size growth = gathered->key_bytes + batch->base.count * POSTING_SIZE;

	return Min(nkeys, pages) * (BLCKSZ + GinMaxItemSize) +
		   nkeys * KEY_RECORD_SIZE +
		   share * (double) growth * SPLIT_AMPLIFICATION;
}

/*
 * Would the pending list cost less than inserting by key?  We go by the WAL,
 * and the time is much in proportion to that.  Each time that the list filled,
 * the server would insert its entries by key anyway.
 */
static bool
prefers_pending_list(const ScGinBatch *batch)
{
	const ScGinGathered *gathered = &batch->gathered;
	Relation index = batch->base.index;
	Size limit = (Size) GinGetPendingListCleanupSize(index) * 1024;
	Size listed = gathered->entry_bytes +
				  batch->base.count * sizeof(ItemIdData);
	Size records = gathered->entry_bytes +
				   (Size) gathered->nrows * PENDING_RECORD_SIZE;
	double overflow = (double) (listed - listed % limit) / (double) listed;

	return GinGetUseFastUpdate(index) &&
		   (double) records + wal_by_key(batch, overflow) <
			   wal_by_key(batch, 1);
}

/* Spare the sorting of each row its calls of the operator class. */
static void
rank_keys(const ScGinBatch *batch)
{
	ScSortItem *keys = sort_keys(batch);
	ScGinKey *previous = keys[0].tuple;

	previous->rank = 1;
	for (uint32 i = 1; i < batch->gathered.nkeys; i++)
	{
		ScGinKey *key = keys[i].tuple;

		key->rank = previous->rank +
					(compare_keys(&previous, &key, batch->state) != 0);
		previous = key;
	}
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
	MemoryContext old;

	if (batch->base.count >=
		(size_t) batch->gathered.nkeys * ROWS_TO_REPAY_RANKING)
		rank_keys(batch);

	old = MemoryContextSwitchTo(batch->gathered.row_memory);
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

/* Make an array with a stretch for each key, of its rows' TIDs in order. */
static ItemPointer
invert(const ScGinBatch *batch, const ScSortItem *keys)
{
	const ScGinGathered *gathered = &batch->gathered;
	ItemPointer tids = MemoryContextAllocHuge(CurrentMemoryContext,
											  batch->base.count *
												  sizeof(ItemPointerData));
	ScSortItem *rows = sort_rows(gathered);
	uint32 taken = 0;

	for (uint32 i = 0; i < gathered->nkeys; i++)
	{
		ScGinKey *key = keys[i].tuple;

		key->end = taken;
		taken += key->count;
	}
	Assert(taken == batch->base.count);

	for (uint32 i = 0; i < gathered->nrows; i++)
	{
		const ScGinRow *row = rows[i].tuple;

		CHECK_FOR_INTERRUPTS();
		for (uint32 j = 0; j < row->nkeys; j++)
			tids[row->keys[j]->end++] = row->tid;
	}
	return tids;
}

/* In the order of the keys, each leaf is read once and logged whole once. */
static void
insert_by_key(ScGinBatch *batch)
{
	const ScGinGathered *gathered = &batch->gathered;
	ScSortItem *keys = sort_keys(batch);
	ItemPointer tids = invert(batch, keys);
	MemoryContext old = MemoryContextSwitchTo(gathered->row_memory);
	uint64 reported = 0;

	for (uint32 i = 0; i < gathered->nkeys; i++)
	{
		const ScGinKey *key = keys[i].tuple;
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

	/* No one row is to blame for an error in sorting or inserting keys. */
	sc_batch_point_at(base, batch->gathered.last->position);
	if (prefers_pending_list(batch))
		insert_by_row(batch);
	else
		insert_by_key(batch);
}

/*-------------------------------------------------------------------------
 *
 * batch.c
 *	  Gathering entries for B-tree indexes, and deciding when to insert them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/memutils.h"
#include "utils/rel.h"

#include "load/index/btree/batch.h"

/* Chunks start small, for there may be thousands of partitions. */
#define FIRST_CHUNK_SIZE ((Size) 1024)
#define LARGEST_CHUNK_SIZE ((Size) 1024 * 1024)

/*
 * Keys that are much alike may have to be sorted in one piece, which cannot be
 * cancelled.  That takes a second or two for this many.
 */
#define MOST_ENTRIES ((size_t) 16 * 1024 * 1024)

/* An entry takes this much while it is being sorted. */
#define SORT_ROOM (2 * sizeof(ScSortItem))

/* A batch of this size is sampled, to see whether its keys form a sequence. */
#define TRIAL_ENTRIES 8192
#define SAMPLES 16
#define SAMPLE_SPACING (TRIAL_ENTRIES / SAMPLES)

/* A sequence has to fill at least this many entries a visit. */
#define DENSE_ENTRIES 64

/* A chunk holds entries, each preceded by its position. */
typedef struct Chunk
{
	struct Chunk *next;
	char *end; /* of its entries */
	char data[FLEXIBLE_ARRAY_MEMBER];
} Chunk;

struct ScBtreeBatch
{
	ScBatchPool *pool;
	ScBtree *tree;
	dlist_node node; /* in the pool's list, if there are chunks */

	Chunk *first;
	Chunk *last;
	char *limit; /* the end of the last chunk */
	Size size;	 /* of all chunks */
	size_t count;
	ScSortItem *sorted;

	uint64 last_tid;
	bool tids_rise;
	bool scattered; /* the keys have proved not to be a sequence */
	IndexTuple samples[SAMPLES];
};

void
sc_batch_pool_init(ScBatchPool *pool, Size limit,
				   const ScBtreeCallbacks *callbacks)
{
	*pool = (ScBatchPool){.context = CurrentMemoryContext,
						  .callbacks = *callbacks,
						  .threads = 1,
						  .limit = limit};
	dlist_init(&pool->filled);
}

ScBtreeBatch *
sc_batch_create(ScBatchPool *pool, ScBtree *tree)
{
	ScBtreeBatch *batch = MemoryContextAllocZero(pool->context,
												 sizeof(ScBtreeBatch));

	batch->pool = pool;
	batch->tree = tree;
	return batch;
}

static pg_noinline void
add_chunk(ScBtreeBatch *batch, Size needed)
{
	ScBatchPool *pool = batch->pool;
	Size size = Min(batch->size / 2,
					Min(pool->limit / 16, LARGEST_CHUNK_SIZE));
	Chunk *chunk;

	size = Max(size, Max(FIRST_CHUNK_SIZE, sizeof(Chunk) + needed));
	chunk = MemoryContextAlloc(pool->context, size);
	chunk->next = NULL;
	chunk->end = chunk->data;

	if (batch->last != NULL)
		batch->last->next = chunk;
	else
	{
		batch->first = chunk;
		batch->last_tid = 0;
		batch->tids_rise = true;
		dlist_push_tail(&pool->filled, &batch->node);
	}
	batch->last = chunk;
	batch->limit = (char *) chunk + size;

	size = GetMemoryChunkSpace(chunk);
	batch->size += size;
	pool->used += size;
}

/* Find room for the next entry, with the padding that the sort reads. */
static inline IndexTuple
reserve(ScBtreeBatch *batch, Size size)
{
	Size needed = sizeof(uint64) + size + sizeof(uint64);

	if (batch->last == NULL ||
		(Size) (batch->limit - batch->last->end) < needed)
		add_chunk(batch, needed);
	return (IndexTuple) (batch->last->end + sizeof(uint64));
}

void
sc_batch_add(ScBtreeBatch *batch, Datum *values, bool *nulls,
			 const ItemPointerData *tid, uint64 position)
{
	IndexTuple entry = reserve(batch, SC_BTREE_PLAIN_SIZE);
	Size size = sc_btree_form_plain(batch->tree, values, nulls, entry);
	uint64 tid_number = sc_tid_number(tid);

	Assert(batch->sorted == NULL);
	if (size == 0)
	{
		IndexTuple formed = index_form_tuple(RelationGetDescr(
												 batch->tree->index),
											 values, nulls);

		size = IndexTupleSize(formed);
		entry = memcpy(reserve(batch, size), formed, size);
		pfree(formed);
	}
	Assert(size == MAXALIGN(size));

	entry->t_tid = *tid;
	*sc_entry_position(entry) = position;
	batch->last->end = (char *) entry + size;

	batch->tids_rise &= tid_number > batch->last_tid;
	batch->last_tid = tid_number;
	if (batch->count % SAMPLE_SPACING == 0 && batch->count < TRIAL_ENTRIES)
		batch->samples[batch->count / SAMPLE_SPACING] = entry;
	batch->count++;
}

static ScSort
prepare_sort(ScBtreeBatch *batch)
{
	ScSort sort = {.layout = &batch->tree->layout,
				   .tids_rise = batch->tids_rise};

	Assert(batch->sorted == NULL);
	batch->sorted = MemoryContextAllocHuge(batch->pool->context,
										   batch->count * SORT_ROOM);
	sort.items = batch->sorted;
	sort.scratch = batch->sorted + batch->count;

	for (Chunk *chunk = batch->first; chunk != NULL; chunk = chunk->next)
	{
		for (char *at = chunk->data; at < chunk->end;)
		{
			IndexTuple entry = (IndexTuple) (at + sizeof(uint64));

			sort.items[sort.count++].tuple = entry;
			at = (char *) entry + IndexTupleSize(entry);
		}
	}
	Assert(sort.count == batch->count);
	return sort;
}

ScSortItem *
sc_batch_sort(ScBtreeBatch *batch, size_t *count)
{
	ScSort sort = prepare_sort(batch);

	sc_btree_sort(batch->tree, &sort);
	*count = sort.count;
	return sort.items;
}

void
sc_batch_clear(ScBtreeBatch *batch)
{
	if (batch->first != NULL)
		dlist_delete(&batch->node);
	while (batch->first != NULL)
	{
		Chunk *next = batch->first->next;

		pfree(batch->first);
		batch->first = next;
	}
	if (batch->sorted != NULL)
		pfree(batch->sorted);

	batch->pool->used -= batch->size;
	batch->last = NULL;
	batch->sorted = NULL;
	batch->size = 0;
	batch->count = 0;
}

static void
flush_batch(ScBtreeBatch *batch)
{
	ScBatchPool *pool = batch->pool;
	ScSort sort;

	/*
	 * If the error were caught and the load went on, we could not tell which
	 * entries were in the index.  Neither losing nor repeating one will do.
	 */
	if (pool->inserting)
		elog(ERROR, "cannot continue a load whose index entries failed");
	pool->inserting = true;

	sort = prepare_sort(batch);
	sc_btree_flush(batch->tree, &sort, pool->threads, &pool->callbacks);
	sc_batch_clear(batch);
	pool->inserting = false;
}

/* Do the keys rise or fall with the rows, give or take some jitter? */
static bool
looks_like_sequence(const ScBtreeBatch *batch)
{
	const ScBtree *tree = batch->tree;
	bool rises = true;
	bool falls = true;

	for (int i = 2; i < SAMPLES && (rises || falls); i++)
	{
		int order = sc_btree_compare(tree, batch->samples[i - 2],
									 batch->samples[i], tree->layout.ncolumns);

		rises &= order <= 0;
		falls &= order >= 0;
	}
	return rises || falls;
}

/*
 * Keys in sequence never return to a leaf, so gathering more of them would
 * save no visits.  Inserting them while they are in the CPU's cache is
 * quicker, and leaves the memory to the indexes that need it.
 */
static void
flush_if_sequence(ScBtreeBatch *batch)
{
	const ScBtreeCounts *counts = &batch->tree->counts;
	uint64 visits = counts->visits;
	size_t count = batch->count;

	batch->scattered = !looks_like_sequence(batch);
	if (batch->scattered)
		return;
	flush_batch(batch);

	/* A sequence that is spread thin, as by repeating, needs batches. */
	batch->scattered = (counts->visits - visits) * DENSE_ENTRIES > count;
}

/*
 * Insert the batches that are at least half the size of the largest.  Large
 * ones have the most entries for each leaf, and taking several keeps the cost
 * of this search low when there are many partitions.
 */
static void
flush_largest(ScBatchPool *pool)
{
	dlist_mutable_iter iter;
	Size largest = 0;

	dlist_foreach_modify(iter, &pool->filled)
		largest = Max(largest,
					  dlist_container(ScBtreeBatch, node, iter.cur)->size);

	pool->most_entries = 0;
	dlist_foreach_modify(iter, &pool->filled)
	{
		ScBtreeBatch *batch = dlist_container(ScBtreeBatch, node, iter.cur);

		if (batch->size >= largest / 2)
			flush_batch(batch);
		pool->most_entries = Max(pool->most_entries, batch->count);
	}
}

void
sc_batch_pool_relieve(ScBatchPool *pool, ScBtreeBatch *batch)
{
	if (batch->count >= MOST_ENTRIES)
		flush_batch(batch);
	else if (batch->count >= TRIAL_ENTRIES && !batch->scattered)
		flush_if_sequence(batch);

	pool->most_entries = Max(pool->most_entries, batch->count);
	while (pool->used + pool->most_entries * SORT_ROOM > pool->limit)
		flush_largest(pool);
}

void
sc_batch_pool_flush(ScBatchPool *pool)
{
	while (!dlist_is_empty(&pool->filled))
		flush_batch(dlist_head_element(ScBtreeBatch, node, &pool->filled));
	pool->most_entries = 0;
}

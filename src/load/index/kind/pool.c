/*-------------------------------------------------------------------------
 *
 * pool.c
 *	  Deciding when batches are inserted.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "load/index/kind/pool.h"

/*
 * Keys that are much alike may have to be sorted in one piece, which cannot be
 * cancelled.  That takes a second or two for this many.
 */
#define MOST_ENTRIES ((size_t) 16 * 1024 * 1024)

void
sc_batch_pool_init(ScBatchPool *pool, Size limit,
				   const ScBatchCallbacks *callbacks)
{
	*pool = (ScBatchPool){.context = CurrentMemoryContext,
						  .callbacks = *callbacks,
						  .threads = 1,
						  .limit = limit};
	dlist_init(&pool->filled);
}

void
sc_batch_charge(ScIndexBatch *batch, Size size)
{
	if (batch->size == 0 && size > 0)
		dlist_push_tail(&batch->pool->filled, &batch->node);
	batch->size += size;
	batch->pool->used += size;
}

void
sc_batch_clear(ScIndexBatch *batch)
{
	Assert(batch->pool->used >= batch->size);
	batch->kind->discard(batch);
	if (batch->size > 0)
		dlist_delete(&batch->node);
	batch->pool->used -= batch->size;
	batch->size = 0;
	batch->count = 0;
	batch->urgent = false;
}

void
sc_batch_flush(ScIndexBatch *batch)
{
	ScBatchPool *pool = batch->pool;
	MemoryContext context;
	MemoryContext old;

	Assert((batch->count == 0) == (batch->size == 0));
	if (batch->size == 0)
		return;

	/*
	 * If the error were caught and the load went on, we could not tell which
	 * entries were in the index.  Neither losing nor repeating one will do.
	 */
	if (pool->inserting)
		elog(ERROR, "cannot continue a load whose index entries failed");
	pool->inserting = true;

	context = AllocSetContextCreate(pool->context, "simdcopy index flush",
									ALLOCSET_DEFAULT_SIZES);
	old = MemoryContextSwitchTo(context);
	batch->kind->flush(batch);
	MemoryContextSwitchTo(old);
	MemoryContextDelete(context);

	batch->flushes++;
	sc_batch_clear(batch);
	pool->inserting = false;
}

static void
reserve_flush_room(ScIndexBatch *batch)
{
	batch->pool->flush_room = Max(batch->pool->flush_room,
								  batch->count * batch->kind->flush_room);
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
					  dlist_container(ScIndexBatch, node, iter.cur)->size);

	pool->flush_room = 0;
	dlist_foreach_modify(iter, &pool->filled)
	{
		ScIndexBatch *batch = dlist_container(ScIndexBatch, node, iter.cur);

		if (batch->size >= largest / 2)
			sc_batch_flush(batch);
		reserve_flush_room(batch);
	}
}

void
sc_batch_relieve(ScIndexBatch *batch)
{
	ScBatchPool *pool = batch->pool;

	if (batch->urgent || batch->count >= MOST_ENTRIES ||
		(batch->kind->is_ripe != NULL && batch->kind->is_ripe(batch)))
		sc_batch_flush(batch);

	reserve_flush_room(batch);
	while (pool->used + pool->flush_room > pool->limit)
		flush_largest(pool);
}

void
sc_batch_pool_flush(ScBatchPool *pool)
{
	while (!dlist_is_empty(&pool->filled))
		sc_batch_flush(dlist_head_element(ScIndexBatch, node, &pool->filled));
	pool->flush_room = 0;
}

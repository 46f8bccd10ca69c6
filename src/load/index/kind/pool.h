/*-------------------------------------------------------------------------
 *
 * pool.h
 *	  Batches that share a limit on memory, such as those of all partitions.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_KIND_POOL_H
#define SC_LOAD_INDEX_KIND_POOL_H

#include "load/index/kind/kind.h"

struct ScBatchPool
{
	MemoryContext context;
	ScBatchCallbacks callbacks;
	int threads; /* to sort on, the backend included; it starts as 1 */
	Size limit;
	Size used;		   /* by entries */
	Size flush_room;   /* the most that any one batch needs for its flush */
	uint64 added;	   /* how often a batch has been given a row */
	dlist_head filled; /* the batches that hold memory */
	bool inserting;	   /* this stays set if an error cuts that short */
};

/* The pool and its batches live in the current memory context. */
extern void sc_batch_pool_init(ScBatchPool *pool, Size limit,
							   const ScBatchCallbacks *callbacks);

/* Insert all the entries of all the batches. */
extern void sc_batch_pool_flush(ScBatchPool *pool);

/*
 * After a batch has grown, insert its entries if they are due, and those of
 * others if memory is short.
 */
extern void sc_batch_relieve(ScIndexBatch *batch);

/* Insert a batch's entries now, if it has any. */
extern void sc_batch_flush(ScIndexBatch *batch);

/* Forget them instead. */
extern void sc_batch_clear(ScIndexBatch *batch);

/* For the kinds: a batch has taken this much more memory. */
extern void sc_batch_charge(ScIndexBatch *batch, Size size);

/* For the kinds: errors from now on are about the row at this position. */
static inline void
sc_batch_point_at(const ScIndexBatch *batch, uint64 position)
{
	batch->pool->callbacks.at_row(batch->pool->callbacks.arg, position);
}

/* For the kinds: the entries of this many more rows are in. */
static inline void
sc_batch_advance(const ScBatchCallbacks *callbacks, size_t rows)
{
	if (callbacks->advance != NULL)
		callbacks->advance(callbacks->arg, rows);
}

#endif /* SC_LOAD_INDEX_KIND_POOL_H */

/*-------------------------------------------------------------------------
 *
 * batch.h
 *	  Gathering entries for B-tree indexes, within a limit on memory.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_BTREE_BATCH_H
#define SC_LOAD_INDEX_BTREE_BATCH_H

#include "lib/ilist.h"

#include "load/index/btree/btree.h"

/* Batches that share a limit on memory, such as those of all partitions. */
typedef struct ScBatchPool
{
	MemoryContext context;
	ScBtreeCallbacks callbacks;
	int threads; /* to sort on, the backend included; it starts as 1 */
	Size limit;
	Size used;			 /* by entries */
	size_t most_entries; /* of any one batch, whose sort will need room too */
	dlist_head filled;	 /* the batches that have entries */
	bool inserting;		 /* this stays set if an error cuts that short */
} ScBatchPool;

typedef struct ScBtreeBatch ScBtreeBatch;

/* The pool and its batches live in the current memory context. */
extern void sc_batch_pool_init(ScBatchPool *pool, Size limit,
							   const ScBtreeCallbacks *callbacks);

extern ScBtreeBatch *sc_batch_create(ScBatchPool *pool, ScBtree *tree);

/* Gather an entry.  This never touches the index. */
extern void sc_batch_add(ScBtreeBatch *batch, Datum *values, bool *nulls,
						 const ItemPointerData *tid, uint64 position);

/* Insert entries if memory is short, or if waiting gains nothing. */
extern void sc_batch_pool_relieve(ScBatchPool *pool, ScBtreeBatch *batch);

/* Insert all the entries of all the batches. */
extern void sc_batch_pool_flush(ScBatchPool *pool);

/*
 * Return a batch's entries in sorted order, without inserting them.  They are
 * valid until sc_batch_clear(), which must come before any more are added.
 */
extern ScSortItem *sc_batch_sort(ScBtreeBatch *batch, size_t *count);

extern void sc_batch_clear(ScBtreeBatch *batch);

#endif /* SC_LOAD_INDEX_BTREE_BATCH_H */

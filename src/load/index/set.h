/*-------------------------------------------------------------------------
 *
 * set.h
 *	  One table's indexes, divided into those that take batches and the rest.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_SET_H
#define SC_LOAD_INDEX_SET_H

#include "load/index/kind/pool.h"

typedef struct ScIndexSet
{
	int nbatched;
	ScIndexBatch **batches; /* NULL until batches begin */
	AttrNumber last_column; /* the last that a batched index holds as it is */

	/* The other indexes.  This is good for nothing but making their entries.
	 */
	ResultRelInfo others;
} ScIndexSet;

/* Make a set of a table's open indexes, none of which is batched as yet. */
extern ScIndexSet *sc_index_set_open(ResultRelInfo *table, bool skip_unique);

/* Move the indexes that can take batches out of "others". */
extern void sc_index_set_begin_batches(ScIndexSet *set, ScBatchPool *pool,
									   EState *estate);

/*
 * Make a set of the indexes in which a row can conflict, and begin batches.
 * Only unique B-trees take them.
 */
extern ScIndexSet *sc_index_set_open_keys(ResultRelInfo *table,
										  ScBatchPool *pool, EState *estate);

/*
 * Gather the entries of a row that is in the heap, for the batched indexes or
 * for one of them.  Garbage is left in the per-tuple context.
 */
extern void sc_index_set_gather(ScIndexSet *set, TupleTableSlot *slot,
								EState *estate, uint64 position);
extern void sc_index_batch_gather(ScIndexBatch *batch, TupleTableSlot *slot,
								  EState *estate, uint64 position);

/* Say at level DEBUG1 how the entries went in. */
extern void sc_index_set_report(const ScIndexSet *set);

#endif /* SC_LOAD_INDEX_SET_H */

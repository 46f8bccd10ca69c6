/*-------------------------------------------------------------------------
 *
 * set.h
 *	  One table's indexes, divided into those that take batches and the rest.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_SET_H
#define SC_LOAD_INDEX_SET_H

#include "nodes/execnodes.h"

#include "load/index/btree/batch.h"

typedef struct ScBatchedIndex
{
	IndexInfo *info;
	ScBtree *tree;
	ScBtreeBatch *batch;
} ScBatchedIndex;

typedef struct ScIndexSet
{
	ScBatchPool *pool; /* NULL until batches begin */
	int nbatched;
	ScBatchedIndex *batched;
	AttrNumber last_column; /* the last that a batched index holds as it is */

	/* A copy of the table's ResultRelInfo with only the other indexes. */
	ResultRelInfo others;
} ScIndexSet;

/* Make a set of a table's open indexes, none of which is batched as yet. */
extern ScIndexSet *sc_index_set_open(ResultRelInfo *table, bool skip_unique);

/* Move the indexes that can take batches out of "others". */
extern void sc_index_set_begin_batches(ScIndexSet *set, ScBatchPool *pool,
									   EState *estate);

/*
 * Gather the entries of a row that is in the heap, for the batched indexes.
 * Garbage is left in the per-tuple context.
 */
extern void sc_index_set_gather(ScIndexSet *set, TupleTableSlot *slot,
								EState *estate, uint64 position);

/* After some rows have been gathered, insert whatever batches are due. */
extern void sc_index_set_relieve(ScIndexSet *set);

/* Say at level DEBUG1 how the entries went in. */
extern void sc_index_set_report(const ScIndexSet *set);

#endif /* SC_LOAD_INDEX_SET_H */

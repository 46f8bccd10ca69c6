/*-------------------------------------------------------------------------
 *
 * batch.h
 *	  The B-tree as a kind of index that takes batches.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_BTREE_BATCH_H
#define SC_LOAD_INDEX_BTREE_BATCH_H

#include "load/index/btree/btree.h"

extern const ScIndexKind sc_btree_kind;

/* The index of a batch of that kind. */
extern ScBtree *sc_btree_of(ScIndexBatch *batch);

/*
 * Return a batch's entries in sorted order, without inserting them.  They are
 * valid until sc_batch_clear(), which must come before any more are added.
 */
extern ScSortItem *sc_btree_batch_sort(ScIndexBatch *base, size_t *count);

#endif /* SC_LOAD_INDEX_BTREE_BATCH_H */

/*-------------------------------------------------------------------------
 *
 * leaf.h
 *	  Adding a run of entries to one leaf of a GiST index.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_GIST_LEAF_H
#define SC_LOAD_INDEX_GIST_LEAF_H

#include "access/gist_private.h"

#include "load/index/kind/sort.h"

/*
 * Find the leaf for the first item, and add it there with whichever of the
 * next few belong there too.  Returns how many were added, and moves the rest
 * up behind that many places, in their order.  Returns zero if the first item
 * needs gistdoinsert().  Garbage is left in the current memory context.
 */
extern size_t sc_gist_visit_leaf(Relation index, Relation heap,
								 GISTSTATE *state, ScSortItem *items,
								 size_t count);

#endif /* SC_LOAD_INDEX_GIST_LEAF_H */

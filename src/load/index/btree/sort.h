/*-------------------------------------------------------------------------
 *
 * sort.h
 *	  Sorting the entries of a B-tree by the words of their keys.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_BTREE_SORT_H
#define SC_LOAD_INDEX_BTREE_SORT_H

#include "load/index/btree/key.h"
#include "load/index/kind/sort.h"

typedef struct ScSort
{
	const ScKeyLayout *layout;
	ScSortItem *items;
	ScSortItem *scratch; /* as many as there are items */
	size_t count;
	bool tids_rise; /* the items come in the order of their heap TIDs */
} ScSort;

/*
 * Sort by the words of the key, and then by heap TID.  Entries that violate
 * uniqueness stay in the order that they came in, so that the later row gets
 * the blame.  Returns false if the words were only a guess at the order.
 */
extern bool sc_sort_by_words(const ScSort *sort);

/*
 * Divide a sort into at most "most" parts, which can be done independently and
 * whose results follow one another.  Returns how many there are.  They use the
 * whole's memory, with its items and its scratch space swapped.
 */
extern int sc_sort_divide(const ScSort *whole, ScSort *parts, int most);

#endif /* SC_LOAD_INDEX_BTREE_SORT_H */

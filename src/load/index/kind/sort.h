/*-------------------------------------------------------------------------
 *
 * sort.h
 *	  Sorting entries by a 64-bit word, or by comparing them.
 *
 * Both sorts are stable, and need as much scratch space as there are items.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_KIND_SORT_H
#define SC_LOAD_INDEX_KIND_SORT_H

#include "pure.h"

/* The buckets of one pass should all have a line in the first-level cache. */
#define SC_RADIX_BITS 10

typedef struct ScSortItem
{
	uint64_t word; /* for the sort's own use */
	void *tuple;   /* for a B-tree, an index tuple and 8 readable bytes */
} ScSortItem;

/* An entry takes this much while it is being sorted. */
#define SC_SORT_ROOM (2 * sizeof(ScSortItem))

/* The range of some words, and one pass of the radix sort over them. */
typedef struct ScRadixPass
{
	uint64_t least;
	uint64_t most;
	bool sorted;
	int shift; /* takes a word's distance from the least to its bucket */
	size_t buckets;
	uint32_t ends[(1 << SC_RADIX_BITS) + 1];
} ScRadixPass;

/* Find the range of the words.  There must be at least one. */
extern void sc_radix_survey(ScRadixPass *pass, const ScSortItem *items,
							size_t count);

/* Copy surveyed items into buckets. */
extern void sc_radix_distribute(ScRadixPass *pass, const ScSortItem *from,
								ScSortItem *to, size_t count);

/* Sort by word. */
extern void sc_radix_sort(ScSortItem *items, ScSortItem *scratch,
						  size_t count);

/* Is the first tuple to come after the second?  This may raise an error. */
typedef bool (*ScSortAfter)(void *arg, void *first, void *second);

/* Sort by comparing, at little cost if the order is nearly right. */
extern void sc_merge_sort(ScSortItem *items, ScSortItem *scratch, size_t count,
						  ScSortAfter after, void *arg);

#endif /* SC_LOAD_INDEX_KIND_SORT_H */

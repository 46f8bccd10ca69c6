/*-------------------------------------------------------------------------
 *
 * btree.h
 *	  A B-tree index that takes many entries at once.
 *
 * The README in this folder lists the files, and says why they are safe.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_BTREE_BTREE_H
#define SC_LOAD_INDEX_BTREE_BTREE_H

#include "access/nbtree.h"

#include "load/index/btree/sort.h"
#include "load/index/kind/entries.h"

/* An entry up to this size is certain to be within the B-tree's own limit. */
#define SC_BTREE_SAFE_ENTRY_SIZE (BLCKSZ / 3 - 64)

/* What has been done to an index, for the DEBUG1 message. */
typedef struct ScBtreeCounts
{
	uint64 visits;	 /* to a leaf */
	uint64 straight; /* those of them that needed no descent */
	uint64 merged;	 /* entries added by rewriting their leaf */
	uint64 in_place; /* entries added to their leaf one by one */
	uint64 by_core;	 /* entries left to _bt_doinsert() */
	uint64 splits;	 /* of leaves, not counting those that core made */
	int helpers;	 /* the most threads that have sorted for the backend */
} ScBtreeCounts;

typedef struct ScBtree
{
	Relation index;
	Relation heap;
	ScKeyLayout layout; /* its columns go on to those of INCLUDE */
	bool deduplicates;
	bool leads_with_word; /* the first column is exact and of fixed length */
	ScBtreeCounts counts;
} ScBtree;

/* btree.c */

/*
 * Describe an index, in the current memory context.  Returns NULL unless it is
 * a B-tree of the present version.
 */
extern ScBtree *sc_btree_open(Relation index, Relation heap);

/* The most that sc_btree_form_plain() writes. */
#define SC_BTREE_PLAIN_SIZE 256

/*
 * Write just what index_form_tuple() would, but for the TID, if the values are
 * small and not null.  Returns the size, or else zero.
 */
extern Size sc_btree_form_plain(const ScBtree *tree, const Datum *values,
								const bool *nulls, IndexTuple tuple);

extern int sc_btree_compare_columns(const ScBtree *tree, IndexTuple a,
									IndexTuple b, int ncolumns);

/* Compare the leading key columns of two tuples, in the index's order. */
static SC_ALWAYS_INLINE int
sc_btree_compare(const ScBtree *tree, IndexTuple a, IndexTuple b, int ncolumns)
{
	if (tree->leads_with_word && !IndexTupleHasNulls(a) &&
		!IndexTupleHasNulls(b))
	{
		const ScBtreeColumn *first = tree->layout.columns;
		uint64 x = sc_key_fixed_word(first->kind, (const uint8 *) (a + 1));
		uint64 y = sc_key_fixed_word(first->kind, (const uint8 *) (b + 1));

		if (x != y)
			return (x < y) != first->descending ? -1 : 1;
		if (ncolumns == 1 && first->kind != SC_WORD_UUID)
			return 0;
	}
	return sc_btree_compare_columns(tree, a, b, ncolumns);
}

/* Finish, with the operator class, a sort whose words were only a guess. */
extern void sc_btree_confirm_order(ScBtree *tree, const ScSort *sort);

/*
 * Sort by words, and confirm the order if need be.  Unless the TIDs of the
 * entries rise, their positions must, for they then decide the order of
 * duplicates.
 */
extern void sc_btree_sort(ScBtree *tree, const ScSort *sort);

/* flush.c */

/* Sort entries and insert them, on up to "threads" threads in all. */
extern void sc_btree_flush(ScBtree *tree, const ScSort *sort, int threads,
						   const ScBatchCallbacks *callbacks);

/* insert.c */

/*
 * Insert entries, which should be sorted.  Their rows must be in the heap, and
 * must not belong to an aborted subtransaction, or VACUUM could have given
 * their TIDs to others.
 */
extern void sc_btree_insert(ScBtree *tree, const ScSortItem *entries,
							size_t count, const ScBatchCallbacks *callbacks);

/*
 * The same, but stop at the first entry that needs core's insertion, for an
 * equal key, a full page or its size.  Returns how many went in.  This never
 * waits for a transaction.
 */
extern size_t sc_btree_insert_plain(ScBtree *tree, const ScSortItem *entries,
									size_t count,
									const ScBatchCallbacks *callbacks);

#endif /* SC_LOAD_INDEX_BTREE_BTREE_H */

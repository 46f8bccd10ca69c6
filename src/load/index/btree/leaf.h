/*-------------------------------------------------------------------------
 *
 * leaf.h
 *	  One visit to a leaf page, as the files that carry it out share it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_BTREE_LEAF_H
#define SC_LOAD_INDEX_BTREE_LEAF_H

#include "storage/bufmgr.h"

#include "load/index/btree/btree.h"

/* The room on a page for tuples and their line pointers. */
#define SC_PAGE_ROOM                                                          \
	((int) (BLCKSZ - SizeOfPageHeaderData -                                   \
			MAXALIGN(sizeof(BTPageOpaqueData))))

#define SC_CACHE_LINE 64

/* A visit fills at most two pages, which cannot hold more than this. */
#define SC_LONGEST_RUN (2 * MaxTIDsPerBTreePage)

/*
 * We let a posting list grow by a tenth of a page, so that such lists can fill
 * a page to about its fill factor.
 */
#define SC_POSTING_GROWTH (BLCKSZ / 10)

/* What sc_leaf_prefetch() has said about an entry that is still to come. */
typedef struct ScLeafAhead
{
	const ScSortItem *item;
	BlockNumber block;
} ScLeafAhead;

typedef struct ScLeaf
{
	ScBtree *tree;

	/* These last from one visit to the next. */
	BlockNumber parent; /* of the last leaf that we descended to, if any */
	ScLeafAhead ahead[2];

	/* The page, which is locked exclusively, and how we came to it. */
	Buffer buffer;
	Page page;
	BTStack stack;
	BTScanInsert key; /* this and the stack are NULL if there was no descent */
	IndexTuple high_key; /* NULL on the rightmost page */
	OffsetNumber first;	 /* of the data items */
	int nold;			 /* how many those are */

	/*
	 * The run of entries that go on the page.  They are strictly ascending,
	 * and places[i] of the old items precede entry i.
	 */
	const ScSortItem *run;
	int nrun;
	int run_room;	/* what they take, if they are not deduplicated */
	bool cut_short; /* more entries belong here than two pages can take */
	uint16 places[SC_LONGEST_RUN];

	/*
	 * The old items merged with the first "nmerged" entries.  The first i of
	 * the resulting items take rooms[i] bytes.
	 */
	int nmerged;
	int nitems;
	IndexTuple items[SC_LONGEST_RUN + MaxIndexTuplesPerPage];
	int rooms[SC_LONGEST_RUN + MaxIndexTuplesPerPage + 1];

	/* Pages are made here, so that an error leaves shared buffers alone. */
	PGAlignedBlock left;
	PGAlignedBlock right;
} ScLeaf;

static inline int
sc_item_room(IndexTuple item)
{
	return (int) (MAXALIGN(IndexTupleSize(item)) + sizeof(ItemIdData));
}

static inline IndexTuple
sc_leaf_old_item(const ScLeaf *leaf, int number)
{
	Assert(number >= 0 && number < leaf->nold);
	return (IndexTuple) PageGetItem(leaf->page,
									PageGetItemId(leaf->page,
												  leaf->first + number));
}

static inline int
sc_leaf_high_key_room(const ScLeaf *leaf)
{
	return leaf->high_key ? sc_item_room(leaf->high_key) : 0;
}

/* The size of a tuple's header and columns, without any posting list. */
static inline Size
sc_item_key_size(IndexTuple item)
{
	return BTreeTupleIsPosting(item) ? BTreeTupleGetPostingOffset(item)
									 : IndexTupleSize(item);
}

/* It is not worth looking for duplicates in a unique index, but for nulls. */
static inline bool
sc_leaf_may_deduplicate(const ScLeaf *leaf, IndexTuple item)
{
	return leaf->tree->deduplicates &&
		   (!leaf->tree->layout.unique || IndexTupleHasNulls(item));
}

/* Are the columns of two tuples, which are not pivots, the very same bytes? */
static inline bool
sc_items_identical(IndexTuple a, IndexTuple b)
{
	Size size = sc_item_key_size(a);

	if (size != sc_item_key_size(b) ||
		IndexTupleHasNulls(a) != IndexTupleHasNulls(b))
		return false;

	Assert(size == MAXALIGN(size));
	for (Size at = sizeof(IndexTupleData); at < size; at += sizeof(uint64))
		if (sc_key_load64((const uint8 *) a + at) !=
			sc_key_load64((const uint8 *) b + at))
			return false;
	return true;
}

/* merge.c */

/*
 * Add a part of the run by rewriting the page, splitting it if need be, and
 * release it.  Returns how many entries that was.  If it returns zero, the
 * page is unchanged and still locked.
 */
extern int sc_leaf_merge(ScLeaf *leaf);

/* prefetch.c */

/*
 * Start to fetch the leaf that a parent page has for an entry, and return its
 * block, or InvalidBlockNumber.  The entry's key is above that leaf's lower
 * bound, but may also be above its high key.  No page may be locked.
 */
extern BlockNumber sc_leaf_prefetch(const ScBtree *tree, BlockNumber parent,
									IndexTuple entry);

/* page.c.  Each of these releases the page. */

/* Add entries of the run one by one while they fit, and return how many. */
extern int sc_leaf_add_in_place(ScLeaf *leaf);

/* Replace the page's items with the merged ones. */
extern void sc_leaf_rewrite(ScLeaf *leaf);

/*
 * Keep the first "nleft" merged items, and put the rest on a new page.  If the
 * kept ones are simply the first old items, say so with "left_is_old".
 */
extern void sc_leaf_split(ScLeaf *leaf, int nleft, bool left_is_old);

#endif /* SC_LOAD_INDEX_BTREE_LEAF_H */

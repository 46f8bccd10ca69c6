/*-------------------------------------------------------------------------
 *
 * merge.c
 *	  Merging entries with a leaf's items, and choosing where to split.
 *
 * Nothing here changes a page.  The result is a list of items, with duplicates
 * in posting lists, for one page or two.  A run that needs more pages takes
 * more visits, so that the tree only ever sees the two-way split that it
 * knows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/rel.h"

#include "load/index/btree/leaf.h"

/* How far a split may move from its ideal place, to shorten the high key. */
#define SPLIT_LEEWAY (SC_PAGE_ROOM / 16)

/* What a high key takes beyond its columns, if it needs a heap TID. */
#define PIVOT_EXTRA                                                           \
	((int) (MAXALIGN(sizeof(ItemPointerData)) + sizeof(ItemIdData)))

/* Core's limit on a posting list tuple is a little above this. */
#define LARGEST_POSTING MAXALIGN_DOWN(SC_BTREE_SAFE_ENTRY_SIZE / 2)

/* Identical tuples that are becoming one posting list. */
typedef struct Posting
{
	IndexTuple base; /* the first of them, or NULL before there is any */
	int room;
	int ntids; /* zero for as long as the base is alone */
	ItemPointerData tids[LARGEST_POSTING / sizeof(ItemPointerData)];
} Posting;

static inline int
count_tids(IndexTuple item)
{
	return BTreeTupleIsPosting(item) ? BTreeTupleGetNPosting(item) : 1;
}

static inline void
add_tids(Posting *posting, IndexTuple item)
{
	ItemPointer tids = BTreeTupleGetHeapTID(item);

	Assert(posting->ntids == 0 ||
		   sc_tid_number(&posting->tids[posting->ntids - 1]) <
			   sc_tid_number(tids));
	for (int i = 0, count = count_tids(item); i < count; i++)
		posting->tids[posting->ntids++] = tids[i];
}

static SC_ALWAYS_INLINE void
finish_posting(ScLeaf *leaf, Posting *posting)
{
	IndexTuple item = posting->base;

	if (item == NULL)
		return;
	if (posting->ntids > 0)
		item = _bt_form_posting(item, posting->tids, posting->ntids);
	leaf->items[leaf->nitems] = item;
	leaf->rooms[leaf->nitems + 1] = leaf->rooms[leaf->nitems] +
									sc_item_room(item);
	leaf->nitems++;
}

static bool
join_posting(Posting *posting, IndexTuple item)
{
	Size key_size = sc_item_key_size(item);
	int ntids = count_tids(item) + (posting->ntids > 0
										? posting->ntids
										: count_tids(posting->base));
	Size size = MAXALIGN(key_size + ntids * sizeof(ItemPointerData));

	if (size > Min(key_size + SC_POSTING_GROWTH, LARGEST_POSTING))
		return false;

	if (posting->ntids == 0)
		add_tids(posting, posting->base);
	add_tids(posting, item);
	posting->room = (int) (size + sizeof(ItemIdData));
	return true;
}

/* Append a tuple.  That never takes more than the tuple's own room. */
static SC_ALWAYS_INLINE void
append(ScLeaf *leaf, Posting *posting, IndexTuple item)
{
	if (posting->base != NULL && sc_leaf_may_deduplicate(leaf, item) &&
		sc_items_identical(item, posting->base) && join_posting(posting, item))
		return;

	finish_posting(leaf, posting);
	posting->base = item;
	posting->room = sc_item_room(item);
	posting->ntids = 0;
}

static int
fill_target(const ScLeaf *leaf)
{
	return SC_PAGE_ROOM * BTGetFillFactor(leaf->tree->index) / 100;
}

/*
 * Merge all the old items with as many entries as a split can take.  The left
 * page is to be filled to the fill factor, and the right one nearly to the
 * brim, since the next visit will split it again if entries remain.
 */
static void
merge_items(ScLeaf *leaf)
{
	int right_room = SC_PAGE_ROOM - sc_leaf_high_key_room(leaf);
	int limit = fill_target(leaf) + right_room - SPLIT_LEEWAY;
	int old_room = right_room - (int) PageGetExactFreeSpace(leaf->page);
	int largest = 0;
	int old = 0;
	int merged = 0;
	Posting posting;

	posting.base = NULL;
	posting.room = 0;
	posting.ntids = 0;
	leaf->nitems = 0;
	leaf->rooms[0] = 0;

	for (; merged < leaf->nrun; merged++)
	{
		IndexTuple entry = leaf->run[merged].tuple;
		int room;

		for (; old < leaf->places[merged]; old++)
		{
			IndexTuple item = sc_leaf_old_item(leaf, old);

			append(leaf, &posting, item);
			old_room -= sc_item_room(item);
		}

		/* The left page needs a high key, and cannot end inside an item. */
		largest = Max(largest, sc_item_room(entry));
		room = leaf->rooms[leaf->nitems] + posting.room + sc_item_room(entry) +
			   old_room;
		if (room > limit ||
			room > SC_PAGE_ROOM + right_room - 2 * largest - PIVOT_EXTRA)
		{
			leaf->cut_short = true;
			break;
		}
		append(leaf, &posting, entry);
	}

	for (; old < leaf->nold; old++)
		append(leaf, &posting, sc_leaf_old_item(leaf, old));
	finish_posting(leaf, &posting);
	leaf->nmerged = merged;
}

/* Would both pages hold their items, if "nleft" of them went to the left? */
static bool
can_split(const ScLeaf *leaf, int nleft)
{
	int left;
	int right;

	if (nleft < 1 || nleft >= leaf->nitems)
		return false;

	/* The new high key is made from the first item on the right. */
	left = leaf->rooms[nleft] + (int) sc_item_key_size(leaf->items[nleft]) +
		   PIVOT_EXTRA;
	right = leaf->rooms[leaf->nitems] - leaf->rooms[nleft] +
			sc_leaf_high_key_room(leaf);
	return left <= SC_PAGE_ROOM && right <= SC_PAGE_ROOM;
}

/* How full should the left page be?  It depends on where more keys will go. */
static int
ideal_left_room(const ScLeaf *leaf)
{
	int total = leaf->rooms[leaf->nitems];
	int place = leaf->places[0];

	/* The right page will get more, and the left one probably none. */
	if (leaf->cut_short || leaf->high_key == NULL)
		return fill_target(leaf);

	/*
	 * Entries that all fall between two old items suggest a sequence, such as
	 * one tenant's timestamps.  Let it continue at the end of the left page.
	 */
	if (place == leaf->places[leaf->nmerged - 1])
	{
		for (int i = place; i < leaf->nold; i++)
			total -= sc_item_room(sc_leaf_old_item(leaf, i));
		return Min(total, fill_target(leaf));
	}
	return total / 2;
}

/* The possible split nearest to "room" on the left, or zero if none is. */
static int
nearest_split(const ScLeaf *leaf, int room)
{
	int low = 0;
	int high = leaf->nitems;

	while (high - low > 1)
	{
		int middle = (low + high) / 2;

		if (leaf->rooms[middle] <= room)
			low = middle;
		else
			high = middle;
	}

	for (; low > 0 || high < leaf->nitems; low--, high++)
	{
		if (can_split(leaf, low))
			return low;
		if (can_split(leaf, high))
			return high;
	}
	return 0;
}

/*
 * Move a split a little to the left, if fewer columns then tell the two pages
 * apart.  That shortens the high key, and keeps duplicates on one page.
 */
static int
improve_split(const ScLeaf *leaf, int nleft)
{
	int least_room = leaf->rooms[nleft] - SPLIT_LEEWAY;
	int fewest = INT_MAX;
	int best = nleft;

	for (; fewest > 1 && can_split(leaf, nleft) &&
		   leaf->rooms[nleft] >= least_room;
		 nleft--)
	{
		int columns = _bt_keep_natts_fast(leaf->tree->index,
										  leaf->items[nleft - 1],
										  leaf->items[nleft]);

		if (columns < fewest)
		{
			fewest = columns;
			best = nleft;
		}
	}
	return best;
}

/* Do the merged items have every old TID, and those of the merged entries? */
static pg_attribute_unused() bool keeps_every_tid(const ScLeaf *leaf)
{
	int missing = leaf->nmerged;

	for (int i = 0; i < leaf->nold; i++)
		missing += count_tids(sc_leaf_old_item(leaf, i));
	for (int i = 0; i < leaf->nitems; i++)
		missing -= count_tids(leaf->items[i]);
	return missing == 0;
}

int
sc_leaf_merge(ScLeaf *leaf)
{
	int untouched = 0;
	int nleft;

	merge_items(leaf);
	Assert(keeps_every_tid(leaf));
	if (leaf->nmerged == 0)
		return 0;
	if (leaf->rooms[leaf->nitems] + sc_leaf_high_key_room(leaf) <=
		SC_PAGE_ROOM)
	{
		sc_leaf_rewrite(leaf);
		return leaf->nmerged;
	}

	nleft = nearest_split(leaf, ideal_left_room(leaf));
	if (nleft == 0)
		return 0;

	/* A left page that only keeps old items costs no WAL, so prefer one. */
	while (untouched < Min(nleft, leaf->nold) &&
		   leaf->items[untouched] == sc_leaf_old_item(leaf, untouched))
		untouched++;
	if (leaf->rooms[nleft] - leaf->rooms[untouched] <= SPLIT_LEEWAY &&
		can_split(leaf, untouched))
		nleft = untouched;

	nleft = improve_split(leaf, nleft);
	Assert(can_split(leaf, nleft));
	sc_leaf_split(leaf, nleft, nleft <= untouched);
	return leaf->nmerged;
}

/*-------------------------------------------------------------------------
 *
 * prefetch.c
 *	  Fetching a leaf before it is visited.
 *
 * When entries are fewer than leaves, most of a visit is spent waiting for
 * memory or for the disk.  Sorted entries mostly share their leaves' parent,
 * so that page can tell the leaf of one that is still to come.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/rel.h"

#include "load/index/btree/leaf.h"

/* The line pointers of a leaf with short keys reach about this far. */
#define POINTER_BYTES (BLCKSZ / 8)

/* The last child whose separator is below the entry's key, if none equals it.
 */
static BlockNumber
find_child(const ScBtree *tree, Page page, IndexTuple entry)
{
	BTPageOpaque opaque = BTPageGetOpaque(page);
	OffsetNumber first = P_FIRSTDATAKEY(opaque);
	OffsetNumber low = first;
	OffsetNumber high = PageGetMaxOffsetNumber(page);

	if (P_IGNORE(opaque) || opaque->btpo_level != 1)
		return InvalidBlockNumber;

	while (low < high)
	{
		OffsetNumber middle = (OffsetNumber) ((low + high + 1) / 2);
		IndexTuple pivot =
			(IndexTuple) PageGetItem(page, PageGetItemId(page, middle));
		int order = sc_btree_compare(tree, entry, pivot,
									 BTreeTupleGetNAtts(pivot, tree->index));

		if (order == 0)
			return InvalidBlockNumber;
		if (order > 0)
			low = middle;
		else
			high = OffsetNumberPrev(middle);
	}

	/* The first downlink has no separator to show its lower bound. */
	if (low == first)
		return InvalidBlockNumber;
	return BTreeTupleGetDownLink(
		(IndexTuple) PageGetItem(page, PageGetItemId(page, low)));
}

BlockNumber
sc_leaf_prefetch(const ScBtree *tree, BlockNumber parent, IndexTuple entry)
{
	Buffer buffer = _bt_getbuf(tree->index, parent, BT_READ);
	BlockNumber child = find_child(tree, BufferGetPage(buffer), entry);
	const char *page;

	_bt_relbuf(tree->index, buffer);
	if (!BlockNumberIsValid(child))
		return child;
	buffer = PrefetchBuffer(tree->index, MAIN_FORKNUM, child).recent_buffer;
	if (!BufferIsValid(buffer))
		return child;

	/* We have no pin, and so only give the CPU addresses. */
	page = BufferGetBlock(buffer);
	for (int at = 0; at < POINTER_BYTES; at += SC_CACHE_LINE)
		__builtin_prefetch(page + at);
	__builtin_prefetch(page + BLCKSZ - SC_CACHE_LINE);
	return child;
}

/*-------------------------------------------------------------------------
 *
 * prefetch.c
 *	  Fetching a leaf before it is visited.
 *
 * When entries are fewer than leaves, most of a visit is spent waiting for
 *memory or for the disk.  Nothing here affects where an entry goes.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/rel.h"

#include "load/index/btree/leaf.h"

/* The line pointers of a leaf with short keys reach about this far. */
#define POINTER_BYTES (BLCKSZ / 8)

/* The child in which an entry probably belongs, if it is one of the page's. */
static BlockNumber
find_child(const ScBtree *tree, Page page, IndexTuple entry)
{
	BTPageOpaque opaque = BTPageGetOpaque(page);
	OffsetNumber low = P_FIRSTDATAKEY(opaque);
	OffsetNumber high = PageGetMaxOffsetNumber(page);

	if (P_IGNORE(opaque) || P_ISLEAF(opaque))
		return InvalidBlockNumber;

	/* The first downlink has no key, and is never compared. */
	while (low < high)
	{
		OffsetNumber middle = (OffsetNumber) ((low + high + 1) / 2);
		IndexTuple pivot =
			(IndexTuple) PageGetItem(page, PageGetItemId(page, middle));

		if (sc_btree_compare(tree, entry, pivot,
							 BTreeTupleGetNAtts(pivot, tree->index)) >= 0)
			low = middle;
		else
			high = OffsetNumberPrev(middle);
	}
	return BTreeTupleGetDownLink(
		(IndexTuple) PageGetItem(page, PageGetItemId(page, low)));
}

void
sc_leaf_prefetch(const ScBtree *tree, BlockNumber parent, IndexTuple entry)
{
	Buffer buffer = _bt_getbuf(tree->index, parent, BT_READ);
	BlockNumber child = find_child(tree, BufferGetPage(buffer), entry);
	const char *page;

	_bt_relbuf(tree->index, buffer);
	if (!BlockNumberIsValid(child))
		return;
	buffer = PrefetchBuffer(tree->index, MAIN_FORKNUM, child).recent_buffer;
	if (!BufferIsValid(buffer))
		return;

	/* We have no pin, and so only give the CPU addresses. */
	page = BufferGetBlock(buffer);
	for (int at = 0; at < POINTER_BYTES; at += SC_CACHE_LINE)
		__builtin_prefetch(page + at);
	__builtin_prefetch(page + BLCKSZ - SC_CACHE_LINE);
}

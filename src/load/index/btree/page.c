/*-------------------------------------------------------------------------
 *
 * page.c
 *	  Changing leaf pages, and writing the WAL for that.
 *
 * Only core's own kinds of WAL record are written, so recovery and standbys
 * need no simdcopy.  Locks are taken in core's order: left before right, and
 * child before parent.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/nbtxlog.h"
#include "miscadmin.h"
#include "storage/predicate.h"
#include "utils/rel.h"

#include "compat/btree.h"
#include "load/index/btree/leaf.h"

int
sc_leaf_add_in_place(ScLeaf *leaf)
{
	Relation index = leaf->tree->index;
	Page page = leaf->page;
	int added = 0;

	for (; added < leaf->nrun; added++)
	{
		void *entry = leaf->run[added].tuple;
		Size size = IndexTupleSize((IndexTuple) entry);
		xl_btree_insert record = {
			.offnum = (OffsetNumber) (leaf->first + leaf->places[added] +
									  added)};
		XLogRecPtr lsn;

		Assert(record.offnum <=
			   OffsetNumberNext(PageGetMaxOffsetNumber(page)));
		if (PageGetFreeSpace(page) < size)
			break;

		START_CRIT_SECTION();
		if (PageAddItem(page, entry, size, record.offnum, false, false) ==
			InvalidOffsetNumber)
			elog(PANIC, "could not add an entry to block %u of index \"%s\"",
				 BufferGetBlockNumber(leaf->buffer),
				 RelationGetRelationName(index));

		/* Nobody can write the page out, and so clean it, meanwhile. */
		if (added == 0)
			MarkBufferDirty(leaf->buffer);

		if (RelationNeedsWAL(index))
		{
			XLogBeginInsert();
			XLogRegisterData((char *) &record, SizeOfBtreeInsert);
			XLogRegisterBuffer(0, leaf->buffer, REGBUF_STANDARD);
			XLogRegisterBufData(0, entry, (int) size);
			lsn = XLogInsert(RM_BTREE_ID, XLOG_BTREE_INSERT_LEAF);
		}
		else
			lsn = sc_bt_unlogged_lsn(index, page);
		PageSetLSN(page, lsn);
		END_CRIT_SECTION();
	}

	_bt_relbuf(index, leaf->buffer);
	return added;
}

/* Append an item as PageAddItem() would.  It is known to fit. */
static inline void
put_item(Page page, IndexTuple item)
{
	PageHeader header = (PageHeader) page;
	Size size = MAXALIGN(IndexTupleSize(item));
	Size upper = header->pd_upper - size;
	ItemIdData pointer;

	ItemIdSetNormal(&pointer, upper, size);
	*(ItemId) (page + header->pd_lower) = pointer;
	header->pd_lower += sizeof(ItemIdData);
	header->pd_upper = (LocationIndex) upper;

	/* Most items are two or three words, too few to call memcpy() for. */
	for (Size at = 0; at < size; at += MAXIMUM_ALIGNOF)
		memcpy(page + upper + at, (char *) item + at, MAXIMUM_ALIGNOF);
}

/*
 * Make a page in private memory, from a high key (or NULL) and merged items,
 * with the links and flags of the visited page.  Replay adds items in this
 * same order, and so arrives at the same bytes.
 */
static Page
make_page(const ScLeaf *leaf, PGAlignedBlock *block, IndexTuple high_key,
		  int start, int end)
{
	Page page = block->data;

	if (leaf->rooms[end] - leaf->rooms[start] +
			(high_key ? sc_item_room(high_key) : 0) >
		SC_PAGE_ROOM)
		elog(ERROR, "items do not fit on a page of index \"%s\"",
			 RelationGetRelationName(leaf->tree->index));

	_bt_pageinit(page, BLCKSZ);
	*BTPageGetOpaque(page) = *BTPageGetOpaque(leaf->page);
	BTPageGetOpaque(page)->btpo_flags &= ~BTP_HAS_GARBAGE;

	/* XLogInsert() judges by the LSN whether the page needs an image. */
	PageSetLSN(page, PageGetLSN(leaf->page));

	if (high_key != NULL)
		put_item(page, high_key);
	for (int i = start; i < end; i++)
		put_item(page, leaf->items[i]);
	Assert(((PageHeader) page)->pd_lower <= ((PageHeader) page)->pd_upper);
	return page;
}

/*
 * Like core's deduplication, this moves items within the page and removes no
 * TID, so a scan that only holds a pin on it is not disturbed.
 */
void
sc_leaf_rewrite(ScLeaf *leaf)
{
	Relation index = leaf->tree->index;
	Page made = make_page(leaf, &leaf->left, leaf->high_key, 0, leaf->nitems);

	START_CRIT_SECTION();
	memcpy(leaf->page, made, BLCKSZ);
	MarkBufferDirty(leaf->buffer);
	if (RelationNeedsWAL(index))
		log_newpage_buffer(leaf->buffer, true);
	else
	{
		XLogRecPtr lsn = sc_bt_unlogged_lsn(index, leaf->page);

		PageSetLSN(leaf->page, lsn);
	}
	END_CRIT_SECTION();

	_bt_relbuf(index, leaf->buffer);
}

/*
 * Log a split with core's record for one whose new item goes to the right.  It
 * holds all the right page's items, however many of them are new.  Replay
 * makes the left page from its old items and the new high key, unless the
 * record has an image of it.
 */
static XLogRecPtr
log_split(const ScLeaf *leaf, Buffer right, Buffer sibling,
		  IndexTuple high_key, int nleft, bool left_is_old)
{
	PageHeader header = (PageHeader) BufferGetPage(right);
	OffsetNumber first_right = (OffsetNumber) (leaf->first + nleft);
	xl_btree_split record = {.firstrightoff = first_right,
							 .newitemoff = first_right};

	Assert(!left_is_old || nleft <= leaf->nold);
	XLogBeginInsert();
	XLogRegisterData((char *) &record, SizeOfBtreeSplit);
	XLogRegisterBuffer(0, leaf->buffer,
					   REGBUF_STANDARD |
						   (left_is_old ? 0 : REGBUF_FORCE_IMAGE));
	XLogRegisterBufData(0, (char *) high_key,
						(int) MAXALIGN(IndexTupleSize(high_key)));
	XLogRegisterBuffer(1, right, REGBUF_WILL_INIT);
	XLogRegisterBufData(1, (char *) header + header->pd_upper,
						header->pd_special - header->pd_upper);
	if (BufferIsValid(sibling))
		XLogRegisterBuffer(2, sibling, REGBUF_STANDARD);
	return XLogInsert(RM_BTREE_ID, XLOG_BTREE_SPLIT_R);
}

/* Lock the page to the right of the visited one, if there is any. */
static Buffer
lock_sibling(const ScLeaf *leaf)
{
	Relation index = leaf->tree->index;
	BlockNumber block = BufferGetBlockNumber(leaf->buffer);
	BlockNumber next = BTPageGetOpaque(leaf->page)->btpo_next;
	Buffer sibling;

	if (next == P_NONE)
		return InvalidBuffer;

	sibling = _bt_getbuf(index, next, BT_WRITE);
	if (BTPageGetOpaque(BufferGetPage(sibling))->btpo_prev != block)
		ereport(
			ERROR,
			(errcode(ERRCODE_INDEX_CORRUPTED),
			 errmsg("block %u of index \"%s\" does not link back to block %u",
					next, RelationGetRelationName(index), block),
			 errhint("Please REINDEX it.")));
	return sibling;
}

/*
 * Give the two halves their links and flags.  A VACUUM in progress finds items
 * that have moved behind it by following its cycle ID to the right, as far as
 * BTP_SPLIT_END.  The ID must be read while both pages are locked.
 */
static void
link_halves(const ScLeaf *leaf, Buffer right, Buffer sibling)
{
	BTPageOpaque on_left = BTPageGetOpaque((Page) leaf->left.data);
	BTPageOpaque on_right = BTPageGetOpaque((Page) leaf->right.data);
	BTCycleId cycle = _bt_vacuum_cycleid(leaf->tree->index);

	on_left->btpo_flags = BTP_LEAF | BTP_INCOMPLETE_SPLIT;
	on_left->btpo_next = BufferGetBlockNumber(right);
	on_left->btpo_cycleid = cycle;

	on_right->btpo_flags = BTP_LEAF;
	on_right->btpo_prev = BufferGetBlockNumber(leaf->buffer);
	on_right->btpo_cycleid = cycle;
	if (BufferIsValid(sibling) &&
		BTPageGetOpaque(BufferGetPage(sibling))->btpo_cycleid != cycle)
		on_right->btpo_flags |= BTP_SPLIT_END;
}

/*
 * We do the first half of a split, which leaves the new page without a
 * downlink and the old one flagged.  That is a valid state of the tree, since
 * a crash can leave it so, and core has a function that takes it from there.
 */
void
sc_leaf_split(ScLeaf *leaf, int nleft, bool left_is_old)
{
	Relation index = leaf->tree->index;
	IndexTuple high_key = _bt_truncate(index, leaf->items[nleft - 1],
									   leaf->items[nleft], leaf->key);
	Buffer right;
	Buffer sibling;
	XLogRecPtr lsn;

	Assert(BTreeTupleIsPivot(high_key));
	Assert(sc_item_room(high_key) + leaf->rooms[nleft] <= SC_PAGE_ROOM);
	make_page(leaf, &leaf->left, high_key, 0, nleft);
	make_page(leaf, &leaf->right, leaf->high_key, nleft, leaf->nitems);

	/*
	 * If an error came now, VACUUM would take an initialized page for a part
	 * of the tree, whereas it reclaims a page of zeros.
	 */
	right = sc_bt_new_page(index, leaf->tree->heap);
	memset(BufferGetPage(right), 0, BLCKSZ);
	sibling = lock_sibling(leaf);
	link_halves(leaf, right, sibling);

	START_CRIT_SECTION();
	memcpy(leaf->page, leaf->left.data, BLCKSZ);
	memcpy(BufferGetPage(right), leaf->right.data, BLCKSZ);
	MarkBufferDirty(leaf->buffer);
	MarkBufferDirty(right);
	if (BufferIsValid(sibling))
	{
		BTPageGetOpaque(BufferGetPage(sibling))->btpo_prev =
			BufferGetBlockNumber(right);
		MarkBufferDirty(sibling);
	}

	if (RelationNeedsWAL(index))
		lsn = log_split(leaf, right, sibling, high_key, nleft, left_is_old);
	else
		lsn = sc_bt_unlogged_lsn(index, leaf->page);
	PageSetLSN(leaf->page, lsn);
	PageSetLSN(BufferGetPage(right), lsn);
	if (BufferIsValid(sibling))
		PageSetLSN(BufferGetPage(sibling), lsn);
	END_CRIT_SECTION();

	if (BufferIsValid(sibling))
		_bt_relbuf(index, sibling);
	PredicateLockPageSplit(index, BufferGetBlockNumber(leaf->buffer),
						   BufferGetBlockNumber(right));
	_bt_relbuf(index, right);

	Assert(P_INCOMPLETE_SPLIT(BTPageGetOpaque(leaf->page)));

	/* Core asserts that it has no cached rightmost leaf during a split. */
	RelationSetTargetBlock(index, InvalidBlockNumber);
	sc_bt_finish_split(index, leaf->tree->heap, leaf->buffer, leaf->stack);
	leaf->tree->counts.splits++;
}

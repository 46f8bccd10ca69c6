/*-------------------------------------------------------------------------
 *
 * insert.c
 *	  Inserting sorted entries into a B-tree, a leaf at a time.
 *
 * One descent serves all the entries that belong on a leaf.  We handle only
 * the plain case, in which an entry goes strictly between its neighbours.
 * Anything else goes to core's _bt_doinsert(): an equal key in a unique index,
 * whether live or dead, a TID inside a posting list, or an entry near the size
 * limit.  So it is always core that waits for other transactions, and that
 * raises the errors.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/predicate.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "compat/btree.h"
#include "load/index/btree/leaf.h"

/* What a WAL record for one entry takes beyond the entry itself. */
#define RECORD_OVERHEAD 48

/* For fewer entries than this, rewriting a page is never the quicker way. */
#define FEWEST_TO_MERGE 16

/* The most entries that go to core in a row before we try a visit again. */
#define LONGEST_BACKOFF 64

#define PREFETCH_DISTANCE 8

/* Entries this many items apart spend their time waiting for memory. */
#define SPARSE_STEP 32

/* After a run as short as this, the coming leaves are worth fetching. */
#define SPARSE_RUN 3

typedef enum Side
{
	SIDE_BEFORE,
	SIDE_AFTER,
	SIDE_CLASH /* a duplicate key to check, or a posting list to split */
} Side;

/* On which side of a data item does an entry belong? */
static SC_ALWAYS_INLINE Side
side_of_item(const ScBtree *tree, IndexTuple entry, IndexTuple item)
{
	int order = sc_btree_compare(tree, entry, item, tree->layout.ncolumns);
	uint64 tid;

	if (order != 0)
		return order < 0 ? SIDE_BEFORE : SIDE_AFTER;
	if (sc_key_must_be_unique(&tree->layout, entry))
		return SIDE_CLASH;

	tid = sc_tid_number(&entry->t_tid);
	if (tid > sc_tid_number(BTreeTupleGetMaxHeapTID(item)))
		return SIDE_AFTER;
	if (tid < sc_tid_number(BTreeTupleGetHeapTID(item)))
		return SIDE_BEFORE;
	return SIDE_CLASH;
}

/*
 * Does the high key admit an entry?  Its truncated columns count as minus
 * infinity.  A key that must be unique is refused if it equals the high key,
 * because its duplicates could then be on the next page.
 */
static bool
within_high_key(const ScLeaf *leaf, IndexTuple entry)
{
	const ScBtree *tree = leaf->tree;
	ItemPointer tid;
	int order;

	if (leaf->high_key == NULL)
		return true;

	order = sc_btree_compare(tree, entry, leaf->high_key,
							 BTreeTupleGetNAtts(leaf->high_key, tree->index));
	if (order != 0)
		return order < 0;

	tid = BTreeTupleGetHeapTID(leaf->high_key);
	return tid != NULL && !sc_key_must_be_unique(&tree->layout, entry) &&
		   sc_tid_number(&entry->t_tid) <= sc_tid_number(tid);
}

/* Count the entries that the high key admits, assuming they are sorted. */
static int
count_within_high_key(const ScLeaf *leaf, int count)
{
	int low = 0;
	int high = count;

	/* A short run is common, so the probes start close and double. */
	for (int step = 1; low < high; step *= step < count ? 2 : 1)
	{
		int probe = low + Min(step - 1, (high - low) / 2);

		if (within_high_key(leaf, leaf->run[probe].tuple))
			low = probe + 1;
		else
			high = probe;
	}
	return low;
}

/* Fetch the items that the next three steps of a binary search may probe. */
static inline void
prefetch_probes(const ScLeaf *leaf, int low, int high)
{
	for (int eighths = 1; eighths < 8; eighths++)
		__builtin_prefetch(
			sc_leaf_old_item(leaf, low + (high - low) * eighths / 8));
}

/*
 * Count the old items that precede an entry, given that "low" of them do, and
 * expecting about "step" more.  Returns -1 if the entry clashes with one. Both
 * its neighbours are always compared, unless the lower one is among the "low".
 */
static inline int
find_place(const ScLeaf *leaf, IndexTuple entry, int low, int step)
{
	int high = leaf->nold;

	for (; low < high; step += step < leaf->nold ? step : 0)
	{
		int probe = low + Min(step - 1, (high - low) / 2);
		Side side;

		if (step >= SPARSE_STEP)
			prefetch_probes(leaf, low, high);
		side = side_of_item(leaf->tree, entry, sc_leaf_old_item(leaf, probe));
		if (side == SIDE_CLASH)
			return -1;
		if (side == SIDE_AFTER)
			low = probe + 1;
		else
			high = probe;
	}
	return low;
}

/*
 * Find the places of as many of "count" entries as can go on the page.
 *
 * This is what keeps the index in order, and it takes nothing from the sort on
 * trust.  The descent has shown that the first entry is above the page's lower
 * bound.  Each entry is compared with what will be its neighbours, and the
 * last one with the high key.
 */
static void
place_run(ScLeaf *leaf, int count)
{
	const ScBtree *tree = leaf->tree;
	int admitted = count_within_high_key(leaf, count);
	int step = Max(1, leaf->nold / Max(1, admitted));
	int spare = SC_PAGE_ROOM + (int) PageGetExactFreeSpace(leaf->page);
	IndexTuple previous = NULL;
	int previous_place = 0;
	int taken = 0;

	leaf->run_room = 0;
	for (; taken < admitted && spare > 0; taken++)
	{
		IndexTuple entry = leaf->run[taken].tuple;
		int place;

		if (taken + PREFETCH_DISTANCE < count)
			__builtin_prefetch(leaf->run[taken + PREFETCH_DISTANCE].tuple);
		if (IndexTupleSize(entry) > SC_BTREE_SAFE_ENTRY_SIZE)
			break;

		place = find_place(leaf, entry, previous_place, step);
		if (place < 0 || (previous != NULL && place == previous_place &&
						  side_of_item(tree, entry, previous) != SIDE_AFTER))
			break;

		/* This estimate only saves placing entries that will not be used. */
		if (previous != NULL && place == previous_place &&
			sc_leaf_may_deduplicate(leaf, entry) &&
			sc_items_identical(entry, previous))
			spare -= (int) sizeof(ItemPointerData);
		else
			spare -= sc_item_room(entry);

		Assert(place >= previous_place && place <= leaf->nold);
		Assert(!BTreeTupleIsPivot(entry) && !BTreeTupleIsPosting(entry));
		leaf->run_room += sc_item_room(entry);
		leaf->places[taken] = (uint16) place;
		previous = entry;
		previous_place = place;
	}

	leaf->cut_short = taken < admitted && spare <= 0;
	if (taken > 0 && taken < admitted && !within_high_key(leaf, previous))
		taken = 0;
	leaf->nrun = taken;
	Assert(taken == 0 || within_high_key(leaf, previous));
}

/*
 * Is it better to rewrite the page than to add the entries one by one?  It is
 * quicker for all but a few, so the question is which writes less WAL.
 */
static bool
worth_merging(const ScLeaf *leaf)
{
	int free_room = (int) PageGetExactFreeSpace(leaf->page);
	int used = SC_PAGE_ROOM - free_room;
	int records = leaf->nrun * RECORD_OVERHEAD;

	if (leaf->nrun < FEWEST_TO_MERGE)
		return false;

	/* Core's split would log half of the page. */
	if (leaf->run_room > free_room)
		records += SC_PAGE_ROOM / 2;

	/* The first change since a checkpoint logs the whole page in any case. */
	if (records < used && RelationNeedsWAL(leaf->tree->index) &&
		!XLogCheckBufferNeedsBackup(leaf->buffer))
		return false;

	/* Core removes dead items when a page fills, which may avoid the split. */
	for (int i = 0; i < leaf->nold; i++)
		if (ItemIdIsDead(PageGetItemId(leaf->page, leaf->first + i)))
			return false;
	return true;
}

/*
 * As in core, a key that must be unique is sought without its TID, so that all
 * who insert that key meet on the first page that could hold it.  Holding that
 * page's lock is what makes our check for equal neighbours conclusive.
 */
static BTScanInsert
make_search_key(const ScBtree *tree, IndexTuple entry)
{
	BTScanInsert key = _bt_mkscankey(tree->index, entry);

	Assert(key->heapkeyspace);
	if (sc_key_must_be_unique(&tree->layout, entry))
		key->scantid = NULL;
	return key;
}

/* Describe the page that has just been locked. */
static void
survey_leaf(ScLeaf *leaf)
{
	Page page = BufferGetPage(leaf->buffer);
	BTPageOpaque opaque = BTPageGetOpaque(page);

	/* A writer's descent finishes any incomplete split that it meets. */
	Assert(P_ISLEAF(opaque) && !P_IGNORE(opaque) &&
		   !P_INCOMPLETE_SPLIT(opaque));

	leaf->page = page;
	leaf->first = P_FIRSTDATAKEY(opaque);
	leaf->nold = PageGetMaxOffsetNumber(page) + 1 - leaf->first;
	leaf->high_key =
		P_RIGHTMOST(opaque)
			? NULL
			: (IndexTuple) PageGetItem(page, PageGetItemId(page, P_HIKEY));

	/* The search is about to jump around in the line pointers. */
	for (int at = 0; at < ((PageHeader) page)->pd_lower; at += SC_CACHE_LINE)
		__builtin_prefetch(page + at);
}

static void
descend(ScLeaf *leaf, IndexTuple entry)
{
	ScBtree *tree = leaf->tree;

	leaf->key = make_search_key(tree, entry);
	leaf->stack = sc_bt_search(tree->index, tree->heap, leaf->key,
							   &leaf->buffer, BT_WRITE);
	leaf->parent = leaf->stack != NULL ? leaf->stack->bts_blkno
									   : InvalidBlockNumber;
	survey_leaf(leaf);
}

/* Lock the leaf that was fetched for an entry, if the entry belongs there. */
static bool
go_straight(ScLeaf *leaf, IndexTuple entry, BlockNumber block)
{
	BTPageOpaque opaque;

	leaf->key = NULL;
	leaf->stack = NULL;
	leaf->buffer = _bt_getbuf(leaf->tree->index, block, BT_WRITE);
	opaque = BTPageGetOpaque(BufferGetPage(leaf->buffer));
	if (!P_IGNORE(opaque) && !P_INCOMPLETE_SPLIT(opaque))
	{
		survey_leaf(leaf);
		if (within_high_key(leaf, entry))
			return true;
	}
	_bt_relbuf(leaf->tree->index, leaf->buffer);
	return false;
}

/* Does the server, too, put the first entry of the run in its place? */
static pg_attribute_unused() bool core_agrees(const ScLeaf *leaf)
{
	Relation index = leaf->tree->index;
	BTScanInsert key = make_search_key(leaf->tree, leaf->run[0].tuple);
	int place = leaf->places[0];
	OffsetNumber next = (OffsetNumber) (leaf->first + place);

	return (place == 0 ||
			_bt_compare(index, key, leaf->page, OffsetNumberPrev(next)) > 0) &&
		   (place == leaf->nold ||
			_bt_compare(index, key, leaf->page, next) < 0) &&
		   (leaf->high_key == NULL ||
			_bt_compare(index, key, leaf->page, P_HIKEY) <= 0);
}

/*
 * Add entries to the leaf of the first one, and return how many.  "stuck" is
 * set if the next entry is known to need core's insertion.
 */
static int
visit_leaf(ScLeaf *leaf, const ScSortItem *entries, size_t count, bool *stuck)
{
	ScBtree *tree = leaf->tree;
	const ScLeafAhead *ahead = &leaf->ahead[leaf->ahead[1].item == entries];
	int added = 0;

	if (ahead->item == entries && BlockNumberIsValid(ahead->block) &&
		go_straight(leaf, entries[0].tuple, ahead->block))
		tree->counts.straight++;
	else
		descend(leaf, entries[0].tuple);
	tree->counts.visits++;
	leaf->run = entries;
	place_run(leaf, (int) Min(count, (size_t) SC_LONGEST_RUN));
	Assert(leaf->nrun == 0 || core_agrees(leaf));

	/*
	 * Whoever has scanned this page under SERIALIZABLE has missed our rows,
	 * even if they were in the heap by then.
	 */
	CheckForSerializableConflictIn(tree->index, NULL,
								   BufferGetBlockNumber(leaf->buffer));

	/* A split needs the path from the root. */
	if (leaf->key != NULL && worth_merging(leaf))
		added = sc_leaf_merge(leaf);
	tree->counts.merged += added;
	*stuck = false;

	if (added == 0)
	{
		added = sc_leaf_add_in_place(leaf);
		tree->counts.in_place += added;
		*stuck = added == 0 || added < leaf->nrun;
	}
	return added;
}

static void
look_ahead(ScLeaf *leaf, const ScSortItem *item)
{
	/* With a costly comparison, the search of the parent would not pay. */
	if (!BlockNumberIsValid(leaf->parent) ||
		!leaf->tree->layout.columns[0].exact)
		return;
	leaf->ahead[0] = leaf->ahead[1];
	leaf->ahead[1] = (ScLeafAhead){item,
								   sc_leaf_prefetch(leaf->tree, leaf->parent,
													item->tuple)};
}

static void
insert_by_core(ScBtree *tree, IndexTuple entry,
			   const ScBatchCallbacks *callbacks)
{
	bool deferrable = !tree->index->rd_index->indimmediate;
	IndexUniqueCheck check = UNIQUE_CHECK_NO;

	Assert(!deferrable || callbacks->recheck != NULL);
	if (tree->layout.unique)
		check = deferrable ? UNIQUE_CHECK_PARTIAL : UNIQUE_CHECK_YES;

	if (!_bt_doinsert(tree->index, entry, check, false, tree->heap) &&
		deferrable)
		callbacks->recheck(callbacks->arg, tree->heap, tree->index, entry);
	tree->counts.by_core++;
}

/*
 * Core finishes each of our splits with a message at level DEBUG1, while pages
 * are locked.  A client that was slow to read those would hold up everyone
 * else, and could not be cancelled.  Returns the GUC nest level, or zero.
 */
static int
hide_debug_messages(void)
{
	int level;

	if (client_min_messages > DEBUG1)
		return 0;
	level = NewGUCNestLevel();
	(void) set_config_option("client_min_messages", "log", PGC_USERSET,
							 PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	return level;
}

/* Return how many entries were inserted, which is all if "use_core" is set. */
static size_t
insert_entries(ScBtree *tree, const ScSortItem *entries, size_t count,
			   const ScBatchCallbacks *callbacks, bool use_core)
{
	MemoryContext context = AllocSetContextCreate(CurrentMemoryContext,
												  "simdcopy leaf",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(context);
	int guc_level = hide_debug_messages();
	int backoff = 1;
	int for_core = 0;
	size_t done = 0;
	ScLeaf leaf;

	/* Our transaction ID keeps deleted pages from being used again. */
	Assert(count == 0 || TransactionIdIsValid(GetTopTransactionIdIfAny()));
	Assert(CheckRelationLockedByMe(tree->index, RowExclusiveLock, true));
	leaf.tree = tree;
	leaf.parent = InvalidBlockNumber;
	memset(leaf.ahead, 0, sizeof(leaf.ahead));

	while (done < count && (use_core || for_core == 0))
	{
		IndexTuple entry = entries[done].tuple;

		callbacks->at_row(callbacks->arg, *sc_entry_position(entry));
		CHECK_FOR_INTERRUPTS();

		if (for_core > 0)
		{
			insert_by_core(tree, entry, callbacks);
			for_core--;
			done++;
		}
		else
		{
			bool stuck;
			int added = visit_leaf(&leaf, entries + done, count - done,
								   &stuck);

			/*
			 * When rows were deleted and are now loaded again, every entry
			 * clashes with a dead one, and visits are a waste of time.
			 */
			if (added > 0)
				backoff = 1;
			for_core = stuck ? backoff : 0;
			if (added == 0)
				backoff = Min(2 * backoff, LONGEST_BACKOFF);
			done += added;

			/* The next entry's leaf was fetched a visit ago. */
			if (added <= SPARSE_RUN && done + 1 < count)
				look_ahead(&leaf, &entries[done + 1]);
		}
		MemoryContextReset(context);
	}

	if (guc_level != 0)
		AtEOXact_GUC(true, guc_level);
	MemoryContextSwitchTo(old);
	MemoryContextDelete(context);
	sc_batch_advance(callbacks, done);
	return done;
}

void
sc_btree_insert(ScBtree *tree, const ScSortItem *entries, size_t count,
				const ScBatchCallbacks *callbacks)
{
	(void) insert_entries(tree, entries, count, callbacks, true);
}

size_t
sc_btree_insert_plain(ScBtree *tree, const ScSortItem *entries, size_t count,
					  const ScBatchCallbacks *callbacks)
{
	return insert_entries(tree, entries, count, callbacks, false);
}

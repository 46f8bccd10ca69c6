/*-------------------------------------------------------------------------
 *
 * leaf.c
 *	  A shortcut through the parent's B-tree for sorted keys.
 *
 * An index scan starts from the root for each key.  Sorted keys mostly lie
 * on the same leaf as the one before, a few entries further on, so we stay
 * on a leaf for as long as they do.
 *
 * We only read, and only collect hints.  Any entry that equals a key will
 * do, on whatever page it is found, so neither page splits nor keys that are
 * out of order need care.  The caller gives every key that this did not
 * serve to an ordinary scan.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "utils/rel.h"

#include "compat/foreign_key.h"
#include "load/foreign_key/parent.h"

typedef struct LeafCursor
{
	Relation index;
	Snapshot snapshot;
	BTScanInsertData key;

	Buffer buffer; /* a leaf that is locked for reading, or invalid */
	Page page;
	OffsetNumber at; /* no entry before this one is of interest */
	OffsetNumber last;
} LeafCursor;

/* Prepare a search for the first entry that is not less than a key. */
static void
prepare_key(BTScanInsert key, ScForeignKey *fkey, Relation index)
{
	memset(key, 0, offsetof(BTScanInsertData, scankeys));
	_bt_metaversion(index, &key->heapkeyspace, &key->allequalimage);
	key->keysz = fkey->ncolumns;
	for (int i = 0; i < fkey->ncolumns; i++)
		ScanKeyEntryInitializeWithInfo(
			&key->scankeys[i], index->rd_indoption[i] << SK_BT_INDOPTION_SHIFT,
			(AttrNumber) (i + 1), InvalidStrategy, fkey->columns[i].right_type,
			index->rd_indcollation[i], &fkey->columns[i].order, (Datum) 0);
}

/* Is the key less than an entry (negative), equal to it, or greater? */
static inline int32
compare(LeafCursor *cursor, int offset)
{
	return _bt_compare(cursor->index, &cursor->key, cursor->page,
					   (OffsetNumber) offset);
}

static void
leave_leaf(LeafCursor *cursor)
{
	if (BufferIsValid(cursor->buffer))
		_bt_relbuf(cursor->index, cursor->buffer);
	cursor->buffer = InvalidBuffer;
}

/* Go to the key's leaf.  An index that was never filled has none. */
static void
descend(LeafCursor *cursor)
{
	BTStack stack;

	leave_leaf(cursor);
	CHECK_FOR_INTERRUPTS();
	stack = sc_btree_search_to_read(cursor->index, &cursor->key,
									&cursor->buffer, cursor->snapshot);
	while (stack != NULL)
	{
		BTStack above = stack->bts_parent;

		pfree(stack);
		stack = above;
	}
	if (!BufferIsValid(cursor->buffer))
		return;

	pgstat_count_index_scan(cursor->index);
	PredicateLockPage(cursor->index, BufferGetBlockNumber(cursor->buffer),
					  cursor->snapshot);
	cursor->page = BufferGetPage(cursor->buffer);
	cursor->at = P_FIRSTDATAKEY(BTPageGetOpaque(cursor->page));
	cursor->last = PageGetMaxOffsetNumber(cursor->page);
}

/* Move to an entry from low to high that equals the key, if there is one. */
static bool
bisect(LeafCursor *cursor, int low, int high)
{
	while (low <= high)
	{
		int middle = low + (high - low) / 2;
		int32 order = compare(cursor, middle);

		if (order == 0)
		{
			cursor->at = (OffsetNumber) middle;
			return true;
		}
		if (order > 0)
			low = middle + 1;
		else
			high = middle - 1;
	}
	return false;
}

/* Likewise for the rest of the leaf, in strides that grow from the cursor. */
static bool
gallop(LeafCursor *cursor)
{
	int low = cursor->at + 1;

	for (int stride = 1; low <= cursor->last; stride *= 4)
	{
		int high = Min(low + stride - 1, cursor->last);
		int32 order = compare(cursor, high);

		if (order == 0)
		{
			cursor->at = (OffsetNumber) high;
			return true;
		}
		if (order < 0)
			return bisect(cursor, low, high - 1);
		low = high + 1;
	}
	return false;
}

static bool
find_entry(LeafCursor *cursor)
{
	if (BufferIsValid(cursor->buffer) && gallop(cursor))
		return true;
	descend(cursor);
	return BufferIsValid(cursor->buffer) &&
		   bisect(cursor, cursor->at, cursor->last);
}

void
sc_find_index_entries(ScForeignKey *fkey, Relation index, Snapshot snapshot,
					  ScKeyLookup *lookups, int count)
{
	LeafCursor cursor;

	cursor.index = index;
	cursor.snapshot = snapshot;
	cursor.buffer = InvalidBuffer;
	prepare_key(&cursor.key, fkey, index);

	for (int i = 0; i < count; i++)
	{
		Datum arguments[INDEX_MAX_KEYS];
		IndexTuple entry;

		sc_key_arguments(fkey, lookups[i].key, arguments);
		for (int j = 0; j < fkey->ncolumns; j++)
			cursor.key.scankeys[j].sk_argument = arguments[j];

		ItemPointerSetInvalid(&lookups[i].found->tid);
		if (!find_entry(&cursor))
			continue;

		/* Of several versions of a row, the newest tends to lie last. */
		entry = (IndexTuple) PageGetItem(cursor.page,
										 PageGetItemId(cursor.page,
													   cursor.at));
		lookups[i].found->tid = *BTreeTupleGetMaxHeapTID(entry);
		pgstat_count_index_tuples(index, 1);
	}
	leave_leaf(&cursor);
}

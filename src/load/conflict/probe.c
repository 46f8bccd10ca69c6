/*-------------------------------------------------------------------------
 *
 * probe.c
 *	  Looking up many keys in a unique B-tree at once.
 *
 * One descent serves all the keys that belong on a leaf.  As in the executor's
 * search for conflicts, rows are judged by a dirty snapshot, which sees what
 * other transactions have written and tells us whom to wait for.
 *
 * That a key was not found promises nothing, for another session may insert it
 * the next moment.  Only the insertion of our own entry settles that.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "compat/btree.h"
#include "compat/upsert.h"
#include "load/conflict/probe.h"

/* This bounds the time for which a leaf stays locked. */
#define MOST_KEYS_PER_VISIT 2048

/* A heap row that the index lists under the key of an entry. */
typedef struct Candidate
{
	size_t entry;
	ItemPointerData tid;
} Candidate;

typedef struct Probe
{
	const ScBtree *tree;
	const ScSortItem *entries;
	size_t count;
	const ScProbeCallbacks *callbacks;

	IndexFetchTableData *fetch;
	TupleTableSlot *slot;
	bool waited;

	int ncandidates; /* from the leaf at hand */
	Candidate candidates[MaxTIDsPerBTreePage];
} Probe;

static IndexTuple
item_at(Page page, int offset)
{
	return (IndexTuple) PageGetItem(page, PageGetItemId(page, offset));
}

static int
compare_with_item(const Probe *probe, size_t entry, Page page, int offset)
{
	return sc_btree_compare(probe->tree, probe->entries[entry].tuple,
							item_at(page, offset),
							probe->tree->layout.ncolumns);
}

static uint64
position_of(const Probe *probe, size_t entry)
{
	return *sc_entry_position(probe->entries[entry].tuple);
}

/*
 * Compare an entry with the page's high key.  The result is negative if all
 * the items with the entry's key are on this page, positive if they are all on
 * later pages, and zero if there may be some on both.
 */
static int
compare_with_high_key(const Probe *probe, size_t entry, Page page)
{
	IndexTuple high_key;
	int order;

	if (P_RIGHTMOST(BTPageGetOpaque(page)))
		return -1;

	/* What has been truncated from a high key counts as minus infinity. */
	high_key = item_at(page, P_HIKEY);
	order = sc_btree_compare(probe->tree, probe->entries[entry].tuple,
							 high_key,
							 BTreeTupleGetNAtts(high_key, probe->tree->index));
	return order == 0 && BTreeTupleGetHeapTID(high_key) == NULL ? 1 : order;
}

/*
 * Return the first offset in [low, end) whose key is not below the entry's, or
 * else "end".  It is often close, so the steps start small and double.
 */
static int
find_first_not_below(const Probe *probe, size_t entry, Page page, int low,
					 int end)
{
	for (int step = 1; low < end; step *= step < end ? 2 : 1)
	{
		int offset = low + Min(step - 1, (end - low) / 2);

		if (compare_with_item(probe, entry, page, offset) > 0)
			low = offset + 1;
		else
			end = offset;
	}
	return low;
}

static void
note_candidates(Probe *probe, size_t entry, IndexTuple item)
{
	bool is_list = BTreeTupleIsPosting(item);
	int count = is_list ? BTreeTupleGetNPosting(item) : 1;

	Assert(probe->ncandidates + count <= MaxTIDsPerBTreePage);
	for (int i = 0; i < count; i++)
		probe->candidates[probe->ncandidates++] =
			(Candidate){entry, is_list ? *BTreeTupleGetPostingN(item, i)
									   : item->t_tid};
}

/*
 * Gather the candidates for the entries that belong on a locked leaf, from
 * "first" on, and return the first entry that is left.
 */
static size_t
search_leaf(Probe *probe, Page page, size_t first)
{
	BTPageOpaque opaque = BTPageGetOpaque(page);
	size_t limit = Min(probe->count, first + MOST_KEYS_PER_VISIT);
	int offset = P_FIRSTDATAKEY(opaque);
	int end = PageGetMaxOffsetNumber(page) + 1;

	probe->ncandidates = 0;
	for (size_t entry = first; entry < limit; entry++)
	{
		if (!sc_key_must_be_unique(&probe->tree->layout,
								   probe->entries[entry].tuple))
			continue;
		if (compare_with_high_key(probe, entry, page) >= 0)
		{
			if (entry > first)
				return entry;

			/* The descent led here, so old versions of the row span pages. */
			probe->callbacks->found(probe->callbacks->arg,
									position_of(probe, entry), NULL);
			return entry + 1;
		}

		offset = find_first_not_below(probe, entry, page, offset, end);
		if (offset == end && P_RIGHTMOST(opaque))
			return probe->count;

		for (; offset < end &&
			   compare_with_item(probe, entry, page, offset) == 0;
			 offset++)
		{
			probe->callbacks->listed(probe->callbacks->arg,
									 position_of(probe, entry));
			if (!ItemIdIsDead(PageGetItemId(page, offset)))
				note_candidates(probe, entry, item_at(page, offset));
		}
	}
	return limit;
}

/*
 * Report the candidates that are live rows.  Stops at one that a transaction
 * is writing, and returns it, with that transaction in *dirty.
 */
static const Candidate *
fetch_candidates(Probe *probe, Snapshot dirty)
{
	size_t answered = probe->count;

	for (int i = 0; i < probe->ncandidates; i++)
	{
		Candidate *candidate = &probe->candidates[i];
		bool more = false;

		if (candidate->entry == answered ||
			!table_index_fetch_tuple(probe->fetch, &candidate->tid, dirty,
									 probe->slot, &more, NULL))
			continue;
		if (TransactionIdIsValid(dirty->xmin) ||
			TransactionIdIsValid(dirty->xmax))
			return candidate;

		answered = candidate->entry;
		probe->callbacks->found(probe->callbacks->arg,
								position_of(probe, answered),
								&probe->slot->tts_tid);
	}
	return NULL;
}

static void
wait_for_writer(Probe *probe, const Candidate *busy, Snapshot dirty)
{
	ItemPointerData tid = busy->tid;
	MemoryContext old = MemoryContextSwitchTo(GetMemoryChunkContext(probe));

	/* A pin would hold up VACUUM for as long as we wait. */
	ExecClearTuple(probe->slot);
	table_index_fetch_end(probe->fetch);
	probe->fetch = sc_begin_index_fetch(probe->tree->heap);
	MemoryContextSwitchTo(old);

	probe->callbacks->at_row(probe->callbacks->arg,
							 position_of(probe, busy->entry));
	if (dirty->speculativeToken != 0)
		SpeculativeInsertionWait(dirty->xmin, dirty->speculativeToken);
	else
		XactLockTableWait(TransactionIdIsValid(dirty->xmin) ? dirty->xmin
															: dirty->xmax,
						  probe->tree->heap, &tid, XLTW_InsertIndex);
	probe->waited = true;
}

/* Answer for some entries from "first" on, and return the next to look up. */
static size_t
visit_leaf(Probe *probe, size_t first)
{
	Relation index = probe->tree->index;
	BTScanInsert key = _bt_mkscankey(index, probe->entries[first].tuple);
	const Candidate *busy;
	SnapshotData dirty;
	Buffer leaf;
	size_t next;

	/* Without a TID, the descent leads to the first page that has the key. */
	key->scantid = NULL;
	(void) sc_bt_search(index, probe->tree->heap, key, &leaf, BT_READ);
	if (!BufferIsValid(leaf))
		return probe->count;
	next = search_leaf(probe, BufferGetPage(leaf), first);

	/*
	 * We keep the leaf pinned while we look at the heap.  That stops VACUUM
	 * from giving a candidate's TID to another row, which a dirty snapshot
	 * would take for a match.
	 */
	_bt_unlockbuf(index, leaf);
	InitDirtySnapshot(dirty);
	busy = fetch_candidates(probe, &dirty);
	ReleaseBuffer(leaf);

	if (busy == NULL)
		return next;
	wait_for_writer(probe, busy, &dirty);
	return busy->entry;
}

bool
sc_probe_keys(const ScBtree *tree, const ScSortItem *entries, size_t count,
			  const ScProbeCallbacks *callbacks)
{
	MemoryContext context = AllocSetContextCreate(CurrentMemoryContext,
												  "simdcopy probe",
												  ALLOCSET_DEFAULT_SIZES);
	Probe *probe = palloc(sizeof(Probe));
	MemoryContext old;
	bool waited;

	probe->tree = tree;
	probe->entries = entries;
	probe->count = count;
	probe->callbacks = callbacks;
	probe->fetch = sc_begin_index_fetch(tree->heap);
	probe->slot = table_slot_create(tree->heap, NULL);
	probe->waited = false;

	old = MemoryContextSwitchTo(context);
	for (size_t next = 0; next < count;)
	{
		callbacks->at_row(callbacks->arg, position_of(probe, next));
		CHECK_FOR_INTERRUPTS();
		next = visit_leaf(probe, next);
		MemoryContextReset(context);
	}
	MemoryContextSwitchTo(old);

	waited = probe->waited;
	ExecDropSingleTupleTableSlot(probe->slot);
	table_index_fetch_end(probe->fetch);
	pfree(probe);
	MemoryContextDelete(context);
	return waited;
}

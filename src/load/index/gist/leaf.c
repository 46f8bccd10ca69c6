/*-------------------------------------------------------------------------
 *
 * leaf.c
 *	  Adding a run of entries to one leaf of a GiST index.
 *
 * Most of an insertion's time goes into choosing a downlink on each level.  We
 * do that for one entry, and let its neighbours in the sort order follow it if
 * they lie within every downlink on its path.  Only the plain case is handled,
 * in which no downlink has to be widened and no page split.  So just one page
 * changes, and gistplacetopage() changes and logs it.
 *
 * Pages are locked one at a time, as in gistdoinsert(), and the same test
 * makes that safe.  A downlink gets narrower only when its child splits, and
 * the child then has a mark or a sequence number later than our reading of its
 * parent.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xloginsert.h"
#include "storage/predicate.h"
#include "utils/rel.h"

#include "load/index/gist/leaf.h"

/*
 * The sort order wanders in and out of a leaf's key, so a run is not over at
 * the first entry that lies outside.  Testing this many costs about as much as
 * a descent.
 */
#define MOST_MISSES 24

/* No more entries than this are considered for one run. */
#define LONGEST_SEARCH (2 * MaxIndexTuplesPerPage)

/* What a page update's WAL record registers besides the entries. */
#define OTHER_RECORD_PARTS 4

typedef struct Visit
{
	Relation index;
	GISTSTATE *state;
	List *downlinks; /* copies of those that were followed, the lowest first */
	XLogRecPtr
		parent_lsn; /* of the page that had the lowest, when we read it */
} Visit;

/* Does the page still have all that its downlink stood for? */
static bool
is_as_expected(const Visit *visit, Page page)
{
	return !GistFollowRight(page) && !GistPageIsDeleted(page) &&
		   (visit->downlinks == NIL ||
			GistPageGetNSN(page) <= visit->parent_lsn);
}

static bool
covers(const Visit *visit, IndexTuple downlink, IndexTuple entry)
{
	return gistgetadjusted(visit->index, downlink, entry, visit->state) ==
		   NULL;
}

/* Keys may be lossy, so the lowest downlink does not speak for the others. */
static bool
path_covers(const Visit *visit, IndexTuple entry)
{
	for (int i = 0; i < list_length(visit->downlinks); i++)
	{
		if (!covers(visit, list_nth(visit->downlinks, i), entry))
			return false;
	}
	return true;
}

/* Choose the entry's downlink on a page.  Returns false if it is too narrow.
 */
static bool
follow_downlink(Visit *visit, Buffer buffer, IndexTuple entry,
				BlockNumber *child)
{
	Page page = BufferGetPage(buffer);
	OffsetNumber chosen = gistchoose(visit->index, page, entry, visit->state);
	IndexTuple downlink =
		(IndexTuple) PageGetItem(page, PageGetItemId(page, chosen));

	if (GistTupleIsInvalid(downlink) || !covers(visit, downlink, entry))
		return false;
	visit->downlinks = lcons(CopyIndexTuple(downlink), visit->downlinks);
	visit->parent_lsn = BufferGetLSNAtomic(buffer);
	*child = ItemPointerGetBlockNumber(&downlink->t_tid);
	return true;
}

/* Lock the entry's leaf for writing, or return InvalidBuffer. */
static Buffer
descend(Visit *visit, IndexTuple entry)
{
	BlockNumber block = GIST_ROOT_BLKNO;
	bool plain = true;

	while (plain)
	{
		Buffer buffer = ReadBuffer(visit->index, block);
		Page page = BufferGetPage(buffer);

		LockBuffer(buffer, GIST_SHARE);
		gistcheckpage(visit->index, buffer);
		if (GistPageIsLeaf(page))
		{
			/* Between the locks it may split, and a root cease to be a leaf.
			 */
			LockBuffer(buffer, GIST_UNLOCK);
			LockBuffer(buffer, GIST_EXCLUSIVE);
			if (GistPageIsLeaf(page) && is_as_expected(visit, page))
				return buffer;
			plain = false;
		}
		else
			plain = is_as_expected(visit, page) &&
					follow_downlink(visit, buffer, entry, &block);
		UnlockReleaseBuffer(buffer);
	}
	return InvalidBuffer;
}

/*
 * Take the entries that belong on the leaf and fit there out of the items.
 * The descent has shown that the first one belongs.
 */
static int
choose_run(const Visit *visit, Page page, ScSortItem *items, size_t count,
		   IndexTuple *run)
{
	Size room = PageGetFreeSpace(page);
	int end = (int) Min(count, (size_t) LONGEST_SEARCH);
	int last = -1;
	int nrun = 0;

	for (int i = 0; i < end && i - last <= MOST_MISSES; i++)
	{
		IndexTuple entry = items[i].tuple;
		Size size = IndexTupleSize(entry) + sizeof(ItemIdData);

		if (size > room)
			break;
		if (i > 0 && !path_covers(visit, entry))
			continue;
		Assert(nrun < MaxIndexTuplesPerPage);
		run[nrun++] = entry;
		room -= size;
		items[i].tuple = NULL;
		last = i;
	}

	for (int from = last, to = last; from >= 0; from--)
	{
		if (items[from].tuple != NULL)
			items[to--] = items[from];
	}
	return nrun;
}

size_t
sc_gist_visit_leaf(Relation index, Relation heap, GISTSTATE *state,
				   ScSortItem *items, size_t count)
{
	Visit visit = {index, state, NIL, InvalidXLogRecPtr};
	Buffer leaf = descend(&visit, items[0].tuple);
	IndexTuple run[MaxIndexTuplesPerPage];
	List *halves;
	int nrun;

	if (!BufferIsValid(leaf))
		return 0;

	nrun = choose_run(&visit, BufferGetPage(leaf), items, count, run);
	if (nrun > 0)
	{
		CheckForSerializableConflictIn(index, NULL,
									   BufferGetBlockNumber(leaf));

		/* Core adds two entries at most, and would PANIC for lack of these. */
		if (RelationNeedsWAL(index))
			XLogEnsureRecordSpace(0, nrun + OTHER_RECORD_PARTS);

		Assert(!gistnospace(BufferGetPage(leaf), run, nrun,
							InvalidOffsetNumber, 0));
		(void) gistplacetopage(index, 0, state, leaf, run, nrun,
							   InvalidOffsetNumber, NULL, InvalidBuffer,
							   &halves, true, heap, false);
		Assert(halves == NIL);
	}
	UnlockReleaseBuffer(leaf);
	return (size_t) nrun;
}

/*-------------------------------------------------------------------------
 *
 * gist.c
 *	  Inserting the entries of a GiST index in its operator classes' order.
 *
 * That order is the one for a sorted build, and puts entries that belong on
 * one leaf near each other.  An index that has none takes no batches.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "catalog/pg_am.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/sortsupport.h"

#include "load/index/gist/gist.h"
#include "load/index/gist/leaf.h"
#include "load/index/kind/entries.h"

/* An entry up to this size leaves room for the downlinks of any split. */
#define SAFE_ENTRY_SIZE (BLCKSZ / 8)

/*
 * Entries that fill a region in sorted order would leave a trail of half-empty
 * leaves with keys of poor shape.  So a thin sample goes in first, and each
 * further pass makes it this many times as dense.
 */
#define PASS_GROWTH 2
#define SHORTEST_PASS 256

/* The most entries that go to core in a row before we try a visit again. */
#define LONGEST_BACKOFF 32

typedef struct GistBatch
{
	ScEntries entries;
	GISTSTATE *state;
	uint64 visits;
	uint64 in_runs;
	uint64 by_core;
} GistBatch;

typedef struct SortOrder
{
	TupleDesc desc;
	int ncolumns;
	SortSupportData columns[INDEX_MAX_KEYS];
} SortOrder;

static ScIndexBatch *
open_gist(const ScIndexBatch *base)
{
	Relation index = base->index;
	GistBatch *batch;

	if (index->rd_rel->relam != GIST_AM_OID)
		return NULL;
	for (int i = 1; i <= IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		if (!OidIsValid(
				index_getprocid(index, (AttrNumber) i, GIST_SORTSUPPORT_PROC)))
			return NULL;
	}

	batch = palloc(sizeof(GistBatch));
	*batch = (GistBatch){.entries.base = *base, .state = initGISTstate(index)};
	batch->state->tempCxt = createTempGistContext();
	return &batch->entries.base;
}

static void
add_gist_entry(ScIndexBatch *base, Datum *values, bool *nulls, ItemPointer tid,
			   uint64 position)
{
	GistBatch *batch = (GistBatch *) base;
	MemoryContext old = MemoryContextSwitchTo(batch->state->tempCxt);
	IndexTuple entry = sc_entries_move_in(&batch->entries,
										  gistFormTuple(batch->state,
														base->index, values,
														nulls, true));

	sc_entries_keep(&batch->entries, entry, tid, position);
	base->urgent |= IndexTupleSize(entry) > SAFE_ENTRY_SIZE;
	MemoryContextSwitchTo(old);
	MemoryContextReset(batch->state->tempCxt);
}

/* An item's word is its first column, abbreviated if the class can do that. */
static int
compare_items(const void *first, const void *second, void *arg)
{
	const ScSortItem *a = first;
	const ScSortItem *b = second;
	SortOrder *ordering = arg;
	SortSupport column = ordering->columns;
	int order;

	/* Ties between abbreviations are near enough to be left as they are. */
	order = ApplySortComparator((Datum) a->word, false, (Datum) b->word, false,
								column);
	for (int i = 1; order == 0 && i < ordering->ncolumns; i++)
	{
		bool a_is_null;
		bool b_is_null;
		Datum x = index_getattr((IndexTuple) a->tuple, i + 1, ordering->desc,
								&a_is_null);
		Datum y = index_getattr((IndexTuple) b->tuple, i + 1, ordering->desc,
								&b_is_null);

		order = ApplySortComparator(x, a_is_null, y, b_is_null, &column[i]);
	}
	return order;
}

/* Sort items, but for those that start with a null, which go to the end. */
static void
sort_items(const GistBatch *batch, ScSortItem *items, size_t count)
{
	Relation index = batch->entries.base.index;
	SortOrder ordering = {.desc = batch->state->leafTupdesc,
						  .ncolumns = IndexRelationGetNumberOfKeyAttributes(
							  index)};
	SortSupport leading = ordering.columns;
	size_t values = 0;

	for (int i = 0; i < ordering.ncolumns; i++)
	{
		ordering.columns[i] =
			(SortSupportData){.ssup_cxt = CurrentMemoryContext,
							  .ssup_collation = index->rd_indcollation[i],
							  .ssup_attno = (AttrNumber) (i + 1),
							  .abbreviate = i == 0};
		PrepareSortSupportFromGistIndexRel(index, &ordering.columns[i]);
	}

	for (size_t i = 0; i < count; i++)
	{
		IndexTuple entry = items[i].tuple;
		bool isnull;
		Datum value = index_getattr(entry, 1, ordering.desc, &isnull);

		if (isnull)
			continue;
		if (leading->abbrev_converter != NULL)
			value = leading->abbrev_converter(value, leading);
		items[i] = items[values];
		items[values++] = (ScSortItem){(uint64) value, entry};
	}
	qsort_interruptible(items, values, sizeof(ScSortItem), compare_items,
						&ordering);
}

static void
insert_pass(GistBatch *batch, ScSortItem *items, size_t count)
{
	ScIndexBatch *base = &batch->entries.base;
	MemoryContext old = MemoryContextSwitchTo(batch->state->tempCxt);
	int backoff = 0;
	int for_core = 0;

	for (size_t done = 0, added; done < count; done += added)
	{
		sc_batch_point_at(base, *sc_entry_position(items[done].tuple));
		CHECK_FOR_INTERRUPTS();
		added = 0;

		if (for_core > 0)
			for_core--;
		else
		{
			added = sc_gist_visit_leaf(base->index, base->heap, batch->state,
									   items + done, count - done);
			batch->visits++;
			batch->in_runs += added;

			/* Where every entry widens a key, visits are a waste of time. */
			backoff = added > 0 ? 0 : Min(backoff + 1, 4 * LONGEST_BACKOFF);
			for_core = backoff / 4;
		}

		if (added == 0)
		{
			gistdoinsert(base->index, items[done].tuple, 0, batch->state,
						 base->heap, false);
			batch->by_core++;
			added = 1;
		}
		sc_batch_advance(&base->pool->callbacks, added);
		MemoryContextReset(batch->state->tempCxt);
	}
	MemoryContextSwitchTo(old);
}

static void
flush_gist(ScIndexBatch *base)
{
	GistBatch *batch = (GistBatch *) base;
	ScSortItem *items = sc_entries_list(&batch->entries);
	ScSortItem *pass = items + base->count;
	size_t stride = 1;

	sort_items(batch, items, base->count);
	while (base->count / stride > SHORTEST_PASS)
		stride *= PASS_GROWTH;

	for (; stride > 0; stride /= PASS_GROWTH)
	{
		size_t count = 0;

		for (size_t i = 0; i < base->count; i += stride)
		{
			if (items[i].tuple != NULL)
				pass[count++] = items[i];
			items[i].tuple = NULL;
		}
		insert_pass(batch, pass, count);
	}
}

static char *
describe_gist(const ScIndexBatch *base)
{
	const GistBatch *batch = (const GistBatch *) base;

	return psprintf("visits: " UINT64_FORMAT ", in_place: " UINT64_FORMAT
					", by_core: " UINT64_FORMAT,
					batch->visits, batch->in_runs, batch->by_core);
}

const ScIndexKind sc_gist_kind = {
	.flush_room = SC_SORT_ROOM,
	.open = open_gist,
	.add = add_gist_entry,
	.flush = flush_gist,
	.discard = sc_entries_discard,
	.describe = describe_gist,
};

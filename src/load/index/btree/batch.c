/*-------------------------------------------------------------------------
 *
 * batch.c
 *	  Gathering entries for a B-tree, and noticing keys that come in sequence.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/rel.h"

#include "load/index/btree/batch.h"

/* A batch of this size is sampled, to see whether its keys form a sequence. */
#define TRIAL_ENTRIES 8192
#define SAMPLES 16
#define SAMPLE_SPACING (TRIAL_ENTRIES / SAMPLES)

/* A sequence has to fill at least this many entries a visit. */
#define DENSE_ENTRIES 64

typedef struct BtreeBatch
{
	ScEntries entries;
	ScBtree *tree;
	ScSortItem *sorted; /* by sc_btree_batch_sort() */

	uint64 last_tid;
	bool tids_rise;
	bool on_trial;	/* the next flush is that of a seeming sequence */
	bool scattered; /* the keys have proved not to be a sequence */
	IndexTuple samples[SAMPLES];
} BtreeBatch;

static ScIndexBatch *
open_btree(const ScIndexBatch *base)
{
	BtreeBatch *batch;
	ScBtree *tree;

	if (!base->index->rd_index->indimmediate &&
		base->pool->callbacks.recheck == NULL)
		return NULL;
	tree = sc_btree_open(base->index, base->heap);
	if (tree == NULL)
		return NULL;

	batch = palloc(sizeof(BtreeBatch));
	*batch =
		(BtreeBatch){.entries.base = *base, .tree = tree, .tids_rise = true};
	return &batch->entries.base;
}

ScBtree *
sc_btree_of(ScIndexBatch *batch)
{
	Assert(batch->kind == &sc_btree_kind);
	return ((BtreeBatch *) batch)->tree;
}

static void
add_btree_entry(ScIndexBatch *base, Datum *values, bool *nulls,
				ItemPointer tid, uint64 position)
{
	BtreeBatch *batch = (BtreeBatch *) base;
	IndexTuple entry = sc_entries_reserve(&batch->entries,
										  SC_BTREE_PLAIN_SIZE);
	uint64 tid_number = sc_tid_number(tid);

	Assert(batch->sorted == NULL);
	if (sc_btree_form_plain(batch->tree, values, nulls, entry) == 0)
	{
		entry = sc_entries_move_in(
			&batch->entries,
			index_form_tuple(RelationGetDescr(base->index), values, nulls));
		base->urgent |= IndexTupleSize(entry) > SC_BTREE_SAFE_ENTRY_SIZE;
	}

	batch->tids_rise &= tid_number > batch->last_tid;
	batch->last_tid = tid_number;
	if (base->count % SAMPLE_SPACING == 0 && base->count < TRIAL_ENTRIES)
		batch->samples[base->count / SAMPLE_SPACING] = entry;
	sc_entries_keep(&batch->entries, entry, tid, position);
}

static ScSort
prepare_sort(const BtreeBatch *batch)
{
	ScSortItem *items = sc_entries_list(&batch->entries);
	size_t count = batch->entries.base.count;

	return (ScSort){.layout = &batch->tree->layout,
					.items = items,
					.scratch = items + count,
					.count = count,
					.tids_rise = batch->tids_rise};
}

ScSortItem *
sc_btree_batch_sort(ScIndexBatch *base, size_t *count)
{
	BtreeBatch *batch = (BtreeBatch *) base;
	MemoryContext old = MemoryContextSwitchTo(base->pool->context);
	ScSort sort = prepare_sort(batch);

	MemoryContextSwitchTo(old);
	Assert(batch->sorted == NULL);
	batch->sorted = sort.items;
	sc_btree_sort(sc_btree_of(base), &sort);
	*count = sort.count;
	return sort.items;
}

/* Do the keys rise or fall with the rows, give or take some jitter? */
static bool
looks_like_sequence(const BtreeBatch *batch)
{
	const ScBtree *tree = batch->tree;
	bool rises = true;
	bool falls = true;

	for (int i = 2; i < SAMPLES && (rises || falls); i++)
	{
		int order = sc_btree_compare(tree, batch->samples[i - 2],
									 batch->samples[i], tree->layout.ncolumns);

		rises &= order <= 0;
		falls &= order >= 0;
	}
	return rises || falls;
}

/*
 * Keys in sequence never return to a leaf, so gathering more of them would
 * save no visits.  Inserting them while they are in the CPU's cache is
 * quicker, and leaves the memory to the indexes that need it.
 */
static bool
btree_is_ripe(ScIndexBatch *base)
{
	BtreeBatch *batch = (BtreeBatch *) base;

	if (base->count < TRIAL_ENTRIES || batch->scattered)
		return false;
	batch->on_trial = looks_like_sequence(batch);
	batch->scattered = !batch->on_trial;
	return batch->on_trial;
}

static void
flush_btree(ScIndexBatch *base)
{
	BtreeBatch *batch = (BtreeBatch *) base;
	ScBtree *tree = batch->tree;
	ScSort sort = prepare_sort(batch);
	uint64 visits = tree->counts.visits;

	Assert(batch->sorted == NULL);
	sc_btree_flush(tree, &sort, base->pool->threads, &base->pool->callbacks);

	/* A sequence that is spread thin, as by repeating, needs batches. */
	if (batch->on_trial)
		batch->scattered = (tree->counts.visits - visits) * DENSE_ENTRIES >
						   sort.count;
	batch->on_trial = false;
}

static void
discard_btree_entries(ScIndexBatch *base)
{
	BtreeBatch *batch = (BtreeBatch *) base;

	sc_entries_discard(base);
	if (batch->sorted != NULL)
		pfree(batch->sorted);
	batch->sorted = NULL;
	batch->last_tid = 0;
	batch->tids_rise = true;
}

static char *
describe_btree(const ScIndexBatch *base)
{
	const ScBtreeCounts *counts = &((const BtreeBatch *) base)->tree->counts;

	return psprintf("visits: " UINT64_FORMAT ", straight: " UINT64_FORMAT
					", splits: " UINT64_FORMAT ", merged: " UINT64_FORMAT
					", in_place: " UINT64_FORMAT ", by_core: " UINT64_FORMAT
					", helpers: %d",
					counts->visits, counts->straight, counts->splits,
					counts->merged, counts->in_place, counts->by_core,
					counts->helpers);
}

const ScIndexKind sc_btree_kind = {
	.flush_room = SC_SORT_ROOM,
	.open = open_btree,
	.add = add_btree_entry,
	.is_ripe = btree_is_ripe,
	.flush = flush_btree,
	.discard = discard_btree_entries,
	.describe = describe_btree,
};

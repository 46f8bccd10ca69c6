/*-------------------------------------------------------------------------
 *
 * hash.c
 *	  Inserting the entries of a hash index in the order of their buckets.
 *
 * Each entry goes through the server's own insertion.  The gain is that a
 * bucket's page is in the CPU's cache, or at least in shared buffers, for all
 * its entries but the first.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_am.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "compat/hash.h"
#include "load/index/hash/hash.h"
#include "load/index/kind/entries.h"

/*
 * The index adds buckets at the pace of its growth, on the assumption that all
 * of them grow alike.  A bucket that got a whole batch's entries early would
 * need overflow pages, which are never given back.  So one pass over the
 * buckets adds no more than this share of what the index holds.
 */
#define GROWTH_PER_PASS 0.125
#define SHORTEST_PASS 1024

#define PREFETCH_DISTANCE 4

typedef struct HashBatch
{
	ScEntries entries;
	uint64 passes;
	uint64 inserted;
} HashBatch;

static ScIndexBatch *
open_hash(const ScIndexBatch *base)
{
	HashBatch *batch;

	if (base->index->rd_rel->relam != HASH_AM_OID)
		return NULL;
	batch = palloc(sizeof(HashBatch));
	*batch = (HashBatch){.entries.base = *base};
	return &batch->entries.base;
}

static void
add_hash_entry(ScIndexBatch *base, Datum *values, bool *nulls, ItemPointer tid,
			   uint64 position)
{
	ScEntries *entries = (ScEntries *) base;
	Datum code;
	bool code_is_null;
	IndexTuple entry;

	/* A hash index has no entries for nulls. */
	if (!_hash_convert_tuple(base->index, values, nulls, &code, &code_is_null))
	{
		sc_batch_advance(&base->pool->callbacks, 1);
		return;
	}
	entry = sc_entries_move_in(entries,
							   index_form_tuple(RelationGetDescr(base->index),
												&code, &code_is_null));
	sc_entries_keep(entries, entry, tid, position);
}

/* Sort as many of the items as one pass should take, and return how many. */
static size_t
plan_pass(Relation index, ScSortItem *items, ScSortItem *scratch, size_t count)
{
	Buffer metapage = InvalidBuffer;
	HashMetaPage meta = _hash_getcachedmetap(index, &metapage, true);

	count = Min(count, Max((size_t) (meta->hashm_ntuples * GROWTH_PER_PASS),
						   (size_t) SHORTEST_PASS));
	for (size_t i = 0; i < count; i++)
	{
		uint32 code = _hash_get_indextuple_hashkey(items[i].tuple);
		Bucket bucket = _hash_hashkey2bucket(code, meta->hashm_maxbucket,
											 meta->hashm_highmask,
											 meta->hashm_lowmask);

		/* A page is in the order of codes, so each search repeats the last. */
		items[i].word = (uint64) bucket << 32 | code;
	}
	_hash_dropbuf(index, metapage);

	sc_radix_sort(items, scratch, count);
	return count;
}

static void
flush_hash(ScIndexBatch *base)
{
	HashBatch *batch = (HashBatch *) base;
	ScSortItem *items = sc_entries_list(&batch->entries);
	ScSortItem *end = items + base->count;

	while (items < end)
	{
		size_t count = plan_pass(base->index, items, end,
								 (size_t) (end - items));

		for (size_t i = 0; i < count; i++)
		{
			if (i + PREFETCH_DISTANCE < count)
				__builtin_prefetch(items[i + PREFETCH_DISTANCE].tuple);
			sc_batch_point_at(base, *sc_entry_position(items[i].tuple));
			CHECK_FOR_INTERRUPTS();
			sc_hash_insert(base->index, items[i].tuple, base->heap);
		}
		sc_batch_advance(&base->pool->callbacks, count);
		items += count;
		batch->passes++;
	}
	batch->inserted += base->count;
}

static char *
describe_hash(const ScIndexBatch *base)
{
	const HashBatch *batch = (const HashBatch *) base;

	return psprintf("passes: " UINT64_FORMAT ", by_core: " UINT64_FORMAT,
					batch->passes, batch->inserted);
}

const ScIndexKind sc_hash_kind = {
	.flush_room = SC_SORT_ROOM,
	.open = open_hash,
	.add = add_hash_entry,
	.flush = flush_hash,
	.discard = sc_entries_discard,
	.describe = describe_hash,
};

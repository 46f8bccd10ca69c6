/*-------------------------------------------------------------------------
 *
 * entries.h
 *	  A list of index tuples, for the kinds whose batches are made of those.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_KIND_ENTRIES_H
#define SC_LOAD_INDEX_KIND_ENTRIES_H

#include "load/index/kind/pool.h"
#include "load/index/kind/sort.h"

/*
 * An entry is an index tuple, preceded in memory by the position of its row in
 * the input.  The position is handed back in callbacks.
 */
static inline uint64 *
sc_entry_position(IndexTuple entry)
{
	return (uint64 *) entry - 1;
}

/* A heap TID as a number, which is quicker to compare. */
static inline uint64
sc_tid_number(const ItemPointerData *tid)
{
	return (uint64) ItemPointerGetBlockNumberNoCheck(tid) << 16 |
		   ItemPointerGetOffsetNumberNoCheck(tid);
}

/* A chunk holds entries, each preceded by its position. */
typedef struct ScEntryChunk
{
	struct ScEntryChunk *next;
	char *end; /* of its entries */
	char data[FLEXIBLE_ARRAY_MEMBER];
} ScEntryChunk;

/* A batch of entries.  All but the base starts as zeros. */
typedef struct ScEntries
{
	ScIndexBatch base;
	ScEntryChunk *first;
	ScEntryChunk *last;
	char *limit; /* the end of the last chunk */
} ScEntries;

extern void sc_entries_grow(ScEntries *entries, Size needed);

/* Find room for the next entry, with the padding that the sort reads. */
static inline IndexTuple
sc_entries_reserve(ScEntries *entries, Size size)
{
	Size needed = sizeof(uint64) + size + sizeof(uint64);

	if (entries->last == NULL ||
		(Size) (entries->limit - entries->last->end) < needed)
		sc_entries_grow(entries, needed);
	return (IndexTuple) (entries->last->end + sizeof(uint64));
}

/* Keep the tuple that has been written in that room. */
static inline void
sc_entries_keep(ScEntries *entries, IndexTuple entry, ItemPointer tid,
				uint64 position)
{
	Assert(IndexTupleSize(entry) == MAXALIGN(IndexTupleSize(entry)));
	entry->t_tid = *tid;
	*sc_entry_position(entry) = position;
	entries->last->end = (char *) entry + IndexTupleSize(entry);
	entries->base.count++;
}

/* Find room for a copy of a tuple, which is freed.  It is not yet kept. */
extern IndexTuple sc_entries_move_in(ScEntries *entries, IndexTuple tuple);

/*
 * List the entries in the order that they came in.  The array is in the
 * current memory context, and twice as long, for a sort's scratch space.
 */
extern ScSortItem *sc_entries_list(const ScEntries *entries);

/* This serves as a kind's discard(). */
extern void sc_entries_discard(ScIndexBatch *batch);

#endif /* SC_LOAD_INDEX_KIND_ENTRIES_H */

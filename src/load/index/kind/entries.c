/*-------------------------------------------------------------------------
 *
 * entries.c
 *	  A list of index tuples, for the kinds whose batches are made of those.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "load/index/kind/entries.h"

/* Chunks start small, for there may be thousands of partitions. */
#define FIRST_CHUNK_SIZE ((Size) 1024)
#define LARGEST_CHUNK_SIZE ((Size) 1024 * 1024)

void
sc_entries_grow(ScEntries *entries, Size needed)
{
	ScBatchPool *pool = entries->base.pool;
	Size size = Min(entries->base.size / 2,
					Min(pool->limit / 16, LARGEST_CHUNK_SIZE));
	ScEntryChunk *chunk;

	size = Max(size, Max(FIRST_CHUNK_SIZE, sizeof(ScEntryChunk) + needed));
	chunk = MemoryContextAlloc(pool->context, size);
	chunk->next = NULL;
	chunk->end = chunk->data;

	if (entries->last != NULL)
		entries->last->next = chunk;
	else
		entries->first = chunk;
	entries->last = chunk;
	entries->limit = (char *) chunk + size;
	sc_batch_charge(&entries->base, GetMemoryChunkSpace(chunk));
}

IndexTuple
sc_entries_move_in(ScEntries *entries, IndexTuple tuple)
{
	Size size = IndexTupleSize(tuple);
	IndexTuple entry = memcpy(sc_entries_reserve(entries, size), tuple, size);

	pfree(tuple);
	return entry;
}

ScSortItem *
sc_entries_list(const ScEntries *entries)
{
	ScSortItem *items = MemoryContextAllocHuge(CurrentMemoryContext,
											   entries->base.count *
												   SC_SORT_ROOM);
	size_t count = 0;

	for (ScEntryChunk *chunk = entries->first; chunk != NULL;
		 chunk = chunk->next)
	{
		for (char *at = chunk->data; at < chunk->end;)
		{
			IndexTuple entry = (IndexTuple) (at + sizeof(uint64));

			items[count++].tuple = entry;
			at = (char *) entry + IndexTupleSize(entry);
		}
	}
	Assert(count == entries->base.count);
	return items;
}

void
sc_entries_discard(ScIndexBatch *batch)
{
	ScEntries *entries = (ScEntries *) batch;

	while (entries->first != NULL)
	{
		ScEntryChunk *next = entries->first->next;

		pfree(entries->first);
		entries->first = next;
	}
	entries->last = NULL;
}

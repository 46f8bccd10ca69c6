/*-------------------------------------------------------------------------
 *
 * batch.h
 *	  The entries that wait for a GIN index.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_GIN_BATCH_H
#define SC_LOAD_INDEX_GIN_BATCH_H

#include "access/gin_private.h"

#include "load/index/kind/pool.h"

/*
 * A key that the batch's rows have, with its bytes behind it.  Keys that are
 * equal but differ in their bytes are kept apart; the index merges them.
 */
typedef struct ScGinKey
{
	struct ScGinKey *older;
	Datum value;
	uint32 size;	 /* of what that points to, or else zero */
	uint32 count;	 /* of the rows that have it */
	uint32 last_row; /* the number of the last of them, from 1 */
	uint32 end;		 /* of its rows in a flush's array of TIDs */
	uint32 rank; /* in the index's order, from 1; zero if that is not known */
	GinNullCategory category;
	OffsetNumber column;
} ScGinKey;

typedef struct ScGinRow
{
	struct ScGinRow *next;
	uint64 position;
	ItemPointerData tid;
	uint32 nkeys;
	ScGinKey *keys[FLEXIBLE_ARRAY_MEMBER]; /* each of them once */
} ScGinRow;

/* What is forgotten at each flush. */
typedef struct ScGinGathered
{
	MemoryContext memory; /* NULL if there is nothing */
	MemoryContext row_memory;
	struct key_table_hash *table;
	ScGinKey *newest_key;
	ScGinRow *first;
	ScGinRow *last;
	uint32 nrows;
	uint32 nkeys;
	Size key_bytes;	  /* of an index tuple for each key */
	Size entry_bytes; /* of one for each key of each row */
} ScGinGathered;

typedef struct ScGinBatch
{
	ScIndexBatch base; /* it counts each key of each row as an entry */
	GinState *state;
	ScGinGathered gathered;

	/* For the DEBUG1 message */
	uint64 keys;	/* calls of ginEntryInsert() */
	uint64 merged;	/* entries that those added */
	uint64 pending; /* entries that went to the pending list */
} ScGinBatch;

/* insert.c: the kind's flush(). */
extern void sc_gin_flush(ScIndexBatch *base);

#endif /* SC_LOAD_INDEX_GIN_BATCH_H */

/*-------------------------------------------------------------------------
 *
 * kind.h
 *	  What a kind of index supplies so that it can take entries in batches.
 *
 * A kind is a folder beside this one, and a line in set.c.  ../README has the
 * rules that every kind must keep.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_KIND_KIND_H
#define SC_LOAD_INDEX_KIND_KIND_H

#include "access/itup.h"
#include "lib/ilist.h"
#include "nodes/execnodes.h"

typedef struct ScBatchPool ScBatchPool;
typedef struct ScIndexKind ScIndexKind;

/*
 * How the owner of some entries hears of their insertion.  An entry's position
 * is whatever the owner gave with it.  No page is locked during any of these.
 */
typedef struct ScBatchCallbacks
{
	/* Errors from now on are about this row.  It must not raise one itself. */
	void (*at_row)(void *arg, uint64 position);

	/*
	 * An entry of a DEFERRABLE key may be a duplicate.  If this is NULL, such
	 * keys take no batches.
	 */
	void (*recheck)(void *arg, Relation heap, Relation index,
					IndexTuple entry);

	/* The entries of this many more rows are in.  This may be NULL. */
	void (*advance)(void *arg, size_t rows);

	void *arg;
} ScBatchCallbacks;

/* The entries that wait for one index.  Each kind's own struct starts so. */
typedef struct ScIndexBatch
{
	const ScIndexKind *kind;
	ScBatchPool *pool;
	Relation heap;
	Relation index;
	IndexInfo *info;

	/* The kind sets these, and the pool resets them. */
	size_t count; /* of entries */
	bool urgent;  /* one of them may be refused, so it must not wait long */

	/* These belong to pool.c. */
	dlist_node node; /* in the pool's list, if the size is not zero */
	Size size;
	uint64 flushes;
} ScIndexBatch;

struct ScIndexKind
{
	/* A flush needs this many more bytes for each entry. */
	Size flush_room;

	/*
	 * Return a batch that starts with a copy of "base", or NULL if the index
	 * is not for this kind.  The current memory context lasts for the load.
	 */
	ScIndexBatch *(*open)(const ScIndexBatch *base);

	/*
	 * Gather the entries for one row's values, and tell sc_batch_charge() of
	 * the memory.  This must not touch the index.  The current memory context
	 * is soon reset.
	 */
	void (*add)(ScIndexBatch *batch, Datum *values, bool *nulls,
				ItemPointer tid, uint64 position);

	/* Would waiting for more entries gain nothing?  This may be NULL. */
	bool (*is_ripe)(ScIndexBatch *batch);

	/*
	 * Insert the entries, of which there are some.  The current memory context
	 * is deleted afterwards.
	 */
	void (*flush)(ScIndexBatch *batch);

	/* Forget the entries, and free all that was charged. */
	void (*discard)(ScIndexBatch *batch);

	/* Say how the entries have gone in, as "name: number" and commas. */
	char *(*describe)(const ScIndexBatch *batch);
};

#endif /* SC_LOAD_INDEX_KIND_KIND_H */

/*-------------------------------------------------------------------------
 *
 * insert.h
 *	  Insert tuples that need TOAST, without the server's toaster.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_TOAST_INSERT_H
#define SC_TOAST_INSERT_H

#include "access/heapam.h"
#include "nodes/execnodes.h"

#include "toast/plan.h"

/* These count the values that we compressed, or found not to compress. */
typedef struct ScToastCounts
{
	uint64 ahead; /* when the tuple was built */
	uint64 late;  /* when it was stored */
} ScToastCounts;

/*
 * Return the rules of a heap table or a partitioned table, in the current
 * memory context, or NULL if we have nothing to do for it.
 */
extern ScToastRules *sc_toast_rules(Relation rel);

/* Make the descriptor behind which a table hides from the server's toaster. */
extern TupleDesc sc_toast_stand_in(Relation rel);

/* Do these slots, which own heap tuples, have work for the next function? */
extern bool sc_should_toast(TupleTableSlot **slots, int count);

/*
 * Do as heap_multi_insert() for such slots.  ahead[i] is what
 * sc_compress_ahead() left for the row in slots[i], or NULL.  The slots keep
 * their tuples as they were.  This leaves garbage in the current memory
 * context.
 */
extern void sc_toast_insert(Relation rel, ScToastRules *rules,
							TupleDesc stand_in, TupleTableSlot **slots,
							const ScCompressed *const *ahead, int count,
							CommandId command, int options,
							BulkInsertState bistate, ScToastCounts *counts);

#endif /* SC_TOAST_INSERT_H */

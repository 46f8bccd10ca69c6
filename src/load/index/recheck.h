/*-------------------------------------------------------------------------
 *
 * recheck.h
 *	  Having the server check DEFERRABLE keys that may be duplicates.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_RECHECK_H
#define SC_LOAD_INDEX_RECHECK_H

#include "load/stage/stage.h"

/* The entries that were inserted beside an equal key.  It starts as zeros. */
typedef struct ScRechecks
{
	struct ScSuspect *suspects;
	int count;

	/* While this is set, the entries are those of its rows. */
	const ScRowSet *set;
	MemoryContext set_memory;
} ScRechecks;

/* Must the table's rechecks keep their places among other row triggers? */
extern bool sc_rechecks_need_order(const ResultRelInfo *table);

/*
 * Note an entry.  If there is a set, the index goes on the row's list for the
 * trigger stage.
 */
extern void sc_rechecks_add(ScRechecks *rechecks, EState *estate,
							Relation heap, Relation index, ItemPointer tid,
							uint64 position);

/* Queue the triggers of the entries that have been noted. */
extern void sc_rechecks_queue(ScRechecks *rechecks, EState *estate);

#endif /* SC_LOAD_INDEX_RECHECK_H */

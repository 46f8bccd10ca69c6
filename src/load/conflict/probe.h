/*-------------------------------------------------------------------------
 *
 * probe.h
 *	  Looking up many keys in a unique B-tree at once.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_CONFLICT_PROBE_H
#define SC_LOAD_CONFLICT_PROBE_H

#include "load/index/btree/btree.h"

typedef struct ScProbeCallbacks
{
	/* Errors from now on are about this row.  It must not raise one itself. */
	void (*at_row)(void *arg, uint64 position);

	/* The index has an entry with its key.  The page is locked meanwhile. */
	void (*listed)(void *arg, uint64 position);

	/*
	 * The key of this row is in the table, in the live row at "tid".  If that
	 * is NULL, it would take an ordinary index scan to tell.  This is called
	 * at most once for an entry, and may be called with a page locked.
	 */
	void (*found)(void *arg, uint64 position, const ItemPointerData *tid);

	void *arg;
} ScProbeCallbacks;

/*
 * Look up entries whose keys are strictly ascending, apart from those with
 * nulls that count as distinct, which match nothing.  A transaction that is
 * writing a row with one of the keys is waited for.  Returns whether that
 * happened, in which case the answers before it are likely to be out of date.
 */
extern bool sc_probe_keys(const ScBtree *tree, const ScSortItem *entries,
						  size_t count, const ScProbeCallbacks *callbacks);

#endif /* SC_LOAD_CONFLICT_PROBE_H */

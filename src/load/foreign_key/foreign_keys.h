/*-------------------------------------------------------------------------
 *
 * foreign_keys.h
 *	  What other stages need to know of a target's foreign keys.
 *
 * The target's stages must be open.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_FOREIGN_KEY_FOREIGN_KEYS_H
#define SC_LOAD_FOREIGN_KEY_FOREIGN_KEYS_H

#include "load/stage/stage.h"

/* A list of ScChildKey, for the keys that are checked in sets. */
extern List *sc_foreign_keys_of(const ScTarget *target);

/*
 * For a load that can reject rows: return the error for which an update of a
 * row is to be rejected, or NULL if it may go ahead.  The update must still
 * queue its own triggers.
 */
extern ErrorData *sc_find_orphan(ScTarget *target, HeapTuple old_row,
								 HeapTuple new_row);

/* Is the key's parent the table being loaded, or does it share its rows? */
extern bool sc_loads_parent(const ScLoad *load, Oid parent);

#endif /* SC_LOAD_FOREIGN_KEY_FOREIGN_KEYS_H */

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

/*
 * For a load that can reject rows: return the error for which an update of a
 * row is to be rejected, or NULL if it may go ahead.  The update must still
 * queue its own triggers.
 */
extern ErrorData *sc_find_orphan(ScTarget *target, HeapTuple old_row,
								 HeapTuple new_row);

/*
 * A row has been updated, and its triggers queued.  Have the parents that they
 * will want locked in their turn among those of the new rows.
 */
extern void sc_note_update(ScTarget *target, TupleTableSlot *old_row,
						   TupleTableSlot *new_row, ScPosition position);

/* Call AfterTriggerEndQuery(), and name the line if a key's check fails. */
extern void sc_fire_after_triggers(ScLoad *load);

#endif /* SC_LOAD_FOREIGN_KEY_FOREIGN_KEYS_H */

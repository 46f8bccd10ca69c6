/*-------------------------------------------------------------------------
 *
 * repeats.h
 *	  Noticing that a row may have the key of an earlier one.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_ROUTED_REPEATS_H
#define SC_ROUTED_REPEATS_H

#include "load/conflict/key.h"

typedef struct ScRepeats ScRepeats;

extern ScRepeats *sc_repeats_create(const ScConflictKey *key, EState *estate);

/*
 * Remember the key of a row of the key's table.  Returns false, and does not,
 * if it may be one that is remembered already, or if memory is full.  That
 * never happens to the first row after sc_repeats_forget().
 */
extern bool sc_repeats_admit(ScRepeats *repeats, TupleTableSlot *slot);

extern void sc_repeats_forget(ScRepeats *repeats);

#endif /* SC_ROUTED_REPEATS_H */

/*-------------------------------------------------------------------------
 *
 * set.h
 *	  The keys whose parents a load has locked, and those it is about to.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_FOREIGN_KEY_SET_H
#define SC_LOAD_FOREIGN_KEY_SET_H

#include "load/foreign_key/def.h"

typedef struct ScKeySet ScKeySet;

typedef enum ScKeyVerdict
{
	SC_KEYS_LOCKED,	  /* every key has a parent, which is now locked */
	SC_KEYS_MISSING,  /* one or more had no parent that could be locked */
	SC_KEYS_UNDECIDED /* only core's check can tell */
} ScKeyVerdict;

/* The set lives in the current memory context. */
extern ScKeySet *sc_create_key_set(ScForeignKey *fkey, Size budget);

/*
 * Forget the locks that may no longer protect a parent.  This must be called
 * before the set is used whenever other code has run since its last use.
 */
extern void sc_refresh_key_set(ScKeySet *set);

/*
 * Returns true if the key's parent is known to be locked.  If not, the key is
 * noted for the next round, and *key is replaced with a copy that lasts until
 * sc_trim_key_set().
 */
extern bool sc_note_key(ScKeySet *set, Datum *key);
extern bool sc_has_noted_keys(const ScKeySet *set);

/* A round: look up each noted key once.  See sc_lock_parents() for "wait". */
extern ScKeyVerdict sc_lock_noted_keys(ScKeySet *set, bool wait);

extern bool sc_key_is_locked(ScKeySet *set, Datum key);

/* Has the set used up its budget?  If so, trimming empties it. */
extern bool sc_key_set_is_full(const ScKeySet *set);
extern void sc_trim_key_set(ScKeySet *set);

/* How many keys have been looked up so far, and in how many rounds. */
extern uint64 sc_count_key_lookups(const ScKeySet *set);
extern uint64 sc_count_key_rounds(const ScKeySet *set);

#endif /* SC_LOAD_FOREIGN_KEY_SET_H */

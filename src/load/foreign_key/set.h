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

/* The set lives in the current memory context. */
extern ScKeySet *sc_create_key_set(ScForeignKey *fkey, Size budget);

/*
 * Forget the locks that may no longer protect a parent.  This must be called
 * before the set is used whenever other code has run since its last use.
 */
extern void sc_refresh_key_set(ScKeySet *set);
extern void sc_forget_locks(ScKeySet *set);

/*
 * Note a key for the next round, unless it is locked or noted already.  If so,
 * return true, and replace *key with a copy that lasts until the set is
 * trimmed.
 */
extern bool sc_note_key(ScKeySet *set, Datum *key);

/* The round has dealt with a key that was noted. */
extern void sc_resolve_key(ScKeySet *set, Datum key, bool locked);

extern bool sc_key_is_locked(ScKeySet *set, Datum key);

/* Has the set used up its budget?  If so, trimming empties it. */
extern bool sc_key_set_is_full(const ScKeySet *set);
extern void sc_trim_key_set(ScKeySet *set);

#endif /* SC_LOAD_FOREIGN_KEY_SET_H */

/*-------------------------------------------------------------------------
 *
 * key.h
 *	  The key by which on_conflict update finds a row, and what it then sets.
 *
 * Sets of columns are in the executor's form: attribute numbers of the table
 * that the statement names, less FirstLowInvalidHeapAttributeNumber.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_CONFLICT_KEY_H
#define SC_LOAD_CONFLICT_KEY_H

#include "nodes/execnodes.h"

typedef struct ScConflictKey
{
	Relation rel;
	List *indexes;		/* OIDs of the unique indexes that have this key */
	Bitmapset *columns; /* all that those indexes read to find a row */
	Bitmapset *fixed;	/* those whose stored bytes a match implies */
} ScConflictKey;

/*
 * Find the key on the named columns (String nodes).  If none are named, that
 * is the primary key, or else the only unique index.  It is an error if there
 * is no such key.
 */
extern ScConflictKey *sc_choose_conflict_key(Relation rel, List *names);

/* Return the columns that an update sets, given the supplied attnums. */
extern Bitmapset *sc_columns_to_set(const ScConflictKey *key, List *supplied);

/*
 * Return the OIDs of the open indexes that enforce the key in "table", which
 * is the key's own table or one of its partitions.
 */
extern List *sc_find_arbiters(const ScConflictKey *key, ResultRelInfo *table);

#endif /* SC_LOAD_CONFLICT_KEY_H */

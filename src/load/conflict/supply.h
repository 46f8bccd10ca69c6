/*-------------------------------------------------------------------------
 *
 * supply.h
 *	  The columns that on_conflict update sets, by file and by line.
 *
 * Sets of columns are in the form that key.h describes.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_CONFLICT_SUPPLY_H
#define SC_LOAD_CONFLICT_SUPPLY_H

#include "load/conflict/key.h"
#include "read/reader.h"

typedef struct ScSupply
{
	const ScConflictKey *key;
	ScReader *reader;
	bool may_omit; /* can a line leave out a column? */

	/* The rest describe the source that was last followed. */
	List *supplied;		   /* attribute numbers */
	Bitmapset *setting;	   /* what a complete line sets; it is never freed */
	Bitmapset *unsettable; /* supplied, but an error for a line to have */
	bool has_key;		   /* are all the key's inputs supplied? */
} ScSupply;

/* The reader must have been started.  This follows its first source. */
extern ScSupply *sc_supply_create(const ScConflictKey *key, ScReader *reader);

/* Has the reader gone on to a source with other columns? */
extern bool sc_supply_is_outdated(const ScSupply *supply);

/* Take note of the columns of the reader's current source. */
extern void sc_supply_follow(ScSupply *supply);

/*
 * Find the columns of "setting" that a line of the current batch leaves out,
 * in the current memory context.  A line that lacks the key is an error, or
 * else it is rejected, and the result is false.
 */
extern bool sc_supply_check_line(const ScSupply *supply, ScRowOrigin origin,
								 Bitmapset **omitted);

#endif /* SC_LOAD_CONFLICT_SUPPLY_H */

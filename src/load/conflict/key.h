/*-------------------------------------------------------------------------
 *
 * key.h
 *	  The key by which on_conflict finds a row.
 *
 * Sets of columns are in the executor's form: attribute numbers of the table
 * that the statement names, less FirstLowInvalidHeapAttributeNumber.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_CONFLICT_KEY_H
#define SC_LOAD_CONFLICT_KEY_H

#include "access/sysattr.h"
#include "nodes/execnodes.h"
#include "utils/rel.h"

#include "load/stage/spec.h"

typedef struct ScConflictKey
{
	Relation rel;
	List *indexes;		/* OIDs of the unique indexes that have this key */
	Bitmapset *columns; /* all that those indexes read to find a row */
	Bitmapset *inputs;	/* those of the input that decide the key's value */
	Bitmapset *fixed;	/* those whose stored bytes a match implies */
} ScConflictKey;

static inline AttrNumber
sc_column_attnum(int member)
{
	return (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber);
}

static inline Form_pg_attribute
sc_column_of(Relation rel, int member)
{
	return TupleDescAttr(RelationGetDescr(rel), sc_column_attnum(member) - 1);
}

/* Make a set of a list of attribute numbers. */
extern Bitmapset *sc_column_set(List *attnums);

/*
 * Find the key on the columns of conflict_key.  If there are none, the key of
 * on_conflict update is the primary key, or else the only unique index, and
 * on_conflict nothing has none: the result is NULL.
 */
extern ScConflictKey *sc_choose_conflict_key(Relation rel,
											 const ScLoadSpec *spec);

/*
 * Return the OIDs of the open indexes that enforce the key in "table", which
 * is the key's own table or one of its partitions.
 */
extern List *sc_find_arbiters(const ScConflictKey *key, ResultRelInfo *table);

#endif /* SC_LOAD_CONFLICT_KEY_H */

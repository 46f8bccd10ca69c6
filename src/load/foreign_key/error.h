/*-------------------------------------------------------------------------
 *
 * error.h
 *	  Core's error for a row that violates a foreign key.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_FOREIGN_KEY_ERROR_H
#define SC_LOAD_FOREIGN_KEY_ERROR_H

#include "access/htup.h"
#include "utils/relcache.h"

typedef struct ScKeyViolation
{
	Relation child;
	char *constraint;
	char *parent;	  /* the table's name */
	bool mixes_nulls; /* is the row's fault that of MATCH FULL? */
	char *columns;	  /* NULL if the role may not see the key */
	char *values;
	const char *hint; /* the caller may add one */
} ScKeyViolation;

/*
 * Gather the facts about a row of the child.  The columns are in the order of
 * the constraint, which is the child's own and not one that it inherits from.
 */
extern void sc_describe_key_violation(ScKeyViolation *violation,
									  Relation child, HeapTuple row,
									  Oid constraint, Oid parent,
									  const AttrNumber *attnums, int ncolumns);

/*
 * Raise the error for an ScKeyViolation.  This holds nothing but memory, so
 * the error can be caught without a subtransaction.
 */
extern void sc_raise_key_violation(void *arg);

#endif /* SC_LOAD_FOREIGN_KEY_ERROR_H */

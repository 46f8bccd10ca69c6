/*-------------------------------------------------------------------------
 *
 * spec.h
 *	  How rows are to be put into a table.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_SPEC_H
#define SC_LOAD_SPEC_H

#include "nodes/pg_list.h"

typedef enum ScOnConflict
{
	SC_ON_CONFLICT_ERROR,
	SC_ON_CONFLICT_NOTHING,
	SC_ON_CONFLICT_UPDATE
} ScOnConflict;

typedef struct ScLoadSpec
{
	bool freeze;
	int threads; /* the most to use, the backend's own included */

	/* The table for bad rows as SQL would name it, or NULL to stop at one */
	const char *rejects_table;

	ScOnConflict on_conflict;
	List *conflict_key;	   /* column names as String nodes, or NIL */
	bool record_conflicts; /* does a skipped duplicate count as a bad row? */
} ScLoadSpec;

#endif /* SC_LOAD_SPEC_H */

/*-------------------------------------------------------------------------
 *
 * spec.h
 *	  How rows are to be put into a table, and what has come of that.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_STAGE_SPEC_H
#define SC_LOAD_STAGE_SPEC_H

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

	/* Likewise the table that records which files are loaded, or NULL */
	const char *files_table;

	ScOnConflict on_conflict;
	List *conflict_key;		  /* column names as String nodes, or NIL */
	const char *update_where; /* the WHERE of DO UPDATE as written, or NULL */
	bool record_conflicts; /* does a skipped duplicate count as a bad row? */
} ScLoadSpec;

typedef enum ScInsertMethod
{
	SC_INSERT_CORE,	 /* core's CopyFrom() */
	SC_INSERT_BATCH, /* our loop, many rows at a time */
	SC_INSERT_ROW	 /* our loop, one at a time, for options that core lacks */
} ScInsertMethod;

typedef struct ScRowCounts
{
	uint64 inserted;
	uint64 updated;
} ScRowCounts;

/* On what grounds rows may be held back, from the worst to the best. */
typedef enum ScBatching
{
	SC_BATCH_NEVER,
	SC_BATCH_UNSEEN,   /* core would not, so no code may be able to tell */
	SC_BATCH_LIKE_CORE /* core would too */
} ScBatching;

/* This is kept up to date, so that it says how far a failed load has come. */
typedef struct ScLoadResult
{
	ScInsertMethod method; /* SC_INSERT_ROW if any rows went singly */
	uint64 inserted;
	uint64 updated;
	ScRowCounts *by_source; /* an array of the caller's to add to, or NULL */
} ScLoadResult;

#endif /* SC_LOAD_STAGE_SPEC_H */

/*-------------------------------------------------------------------------
 *
 * files_table.h
 *	  The table that records which files have been loaded.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_FILES_TABLE_H
#define SC_LOAD_FILES_TABLE_H

#include "nodes/pg_list.h"

typedef struct ScFilesTable ScFilesTable;

/* What became of one file's lines. */
typedef struct ScFileCounts
{
	bool known; /* if not, only "rejected" is */
	uint64 rows;
	uint64 updated;
	uint64 rejected;
	uint64 skipped;
	const bytea *header; /* NULL if it has none */
} ScFileCounts;

/*
 * Find or create the table that "name" stands for in SQL, and wait until no
 * other transaction is using it for this target.
 */
extern ScFilesTable *sc_files_open(const char *name, Oid target);

/*
 * Return those of some ScSourceSpecs that have yet to be loaded.  One that has
 * changed since it was loaded is among them if "reloads", and else an error.
 */
extern List *sc_files_choose(ScFilesTable *files, List *sources, bool reloads);

/* The header of the latest file that had one, and its path; or NULL. */
extern const bytea *sc_files_last_header(const ScFilesTable *files,
										 const char **path);

/* Record the chosen files, with an element of "counts" for each. */
extern void sc_files_record(ScFilesTable *files, const ScFileCounts *counts);

#endif /* SC_LOAD_FILES_TABLE_H */

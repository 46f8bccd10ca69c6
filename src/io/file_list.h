/*-------------------------------------------------------------------------
 *
 * file_list.h
 *	  The files that a path with wildcards stands for.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_FILE_LIST_H
#define SC_IO_FILE_LIST_H

#include "nodes/pg_list.h"

/* A row's position has room for the numbers of this many files. */
#define SC_MAX_SOURCES (1 << 24)

/*
 * Return an ScSourceSpec for each file that a pattern matches, in the order of
 * their names.  A path without wildcards, or one that exists as it is written,
 * stands for itself.  It is an error if nothing matches.
 */
extern List *sc_list_files(const char *path);

/* Will these sources give the same bytes when they are opened again? */
extern bool sc_can_read_again(List *sources);

#endif /* SC_IO_FILE_LIST_H */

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
 * The order of files: that of the bytes, so that it does not depend on a
 * locale, but with numbers by their value, so that 9 comes before 10.
 */
extern int sc_compare_file_names(const char *first, const char *second);

/* Return an ScSourceSpec for each file that a pattern matches, in order. */
extern List *sc_match_files(const char *pattern);

/*
 * The same for loading them, so a file that matches twice is an error.  A path
 * without wildcards, or one that exists as it is written, stands for itself.
 */
extern List *sc_list_files_if_any(const char *path);

/* The same, and it is an error if nothing matches. */
extern List *sc_list_files(const char *path);

/* Will these sources give the same bytes when they are opened again? */
extern bool sc_can_read_again(List *sources);

#endif /* SC_IO_FILE_LIST_H */

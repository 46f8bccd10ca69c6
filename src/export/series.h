/*-------------------------------------------------------------------------
 *
 * series.h
 *	  The names of the numbered files that the option file_size makes.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_EXPORT_SERIES_H
#define SC_EXPORT_SERIES_H

/* A series has no more files than this. */
#define SC_LONGEST_SERIES 1000000

/* Raise an error unless the path, which may be NULL, can name a series. */
extern void sc_series_check_pattern(const char *pattern);

/* The name of a file, counting from 1. */
extern char *sc_series_name(const char *pattern, int number);

/*
 * The same pattern will load the series back.  So raise an error if it matches
 * any file but the first "count" of the series.
 */
extern void sc_series_refuse_strangers(const char *pattern, int count);

#endif /* SC_EXPORT_SERIES_H */

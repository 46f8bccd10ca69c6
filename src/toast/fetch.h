/*-------------------------------------------------------------------------
 *
 * fetch.h
 *	  Fetching the values that are stored out of line.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_TOAST_FETCH_H
#define SC_TOAST_FETCH_H

#include "utils/relcache.h"

/* A zeroed one is ready for use. */
typedef struct ScToastReader
{
	Oid relid;		/* the TOAST table that may be kept open, if any */
	Relation table; /* NULL until a value is fetched from it */
	Relation *indexes;
	int nindexes;
	MemoryContext context;
} ScToastReader;

/*
 * Keep the TOAST table of this table open from its first use until
 * sc_toast_reader_end().  After an error, the transaction's abort closes it.
 */
extern void sc_toast_reader_begin(ScToastReader *reader, Relation table);
extern void sc_toast_reader_end(ScToastReader *reader);

/*
 * Store at "dest" the varlena that a pointer to any TOAST table stands for,
 * without decompressing it.  This leaks into the current memory context.
 */
extern void sc_toast_reader_fetch(ScToastReader *reader, const char *pointer,
								  char *dest);

#endif /* SC_TOAST_FETCH_H */

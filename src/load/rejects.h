/*-------------------------------------------------------------------------
 *
 * rejects.h
 *	  The table in which bad rows are recorded.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_REJECTS_H
#define SC_LOAD_REJECTS_H

#include "read/reader.h"

/*
 * Find or create the table that "name" stands for in SQL, and make sure that
 * the user can write to it.  It must not be the table that is being loaded.
 */
extern ScBadRowSink *sc_rejects_open(const char *name, Oid loaded);

/* Write the rows that are still waiting. */
extern void sc_rejects_close(ScBadRowSink *sink);

#endif /* SC_LOAD_REJECTS_H */

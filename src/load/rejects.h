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

/* The columns of a table, by the release that made it. */
typedef enum ScRejectsLayout
{
	SC_REJECTS_1_0, /* line, column_name, sqlstate, message and raw */
	SC_REJECTS_1_1, /* also file and rejected_at */
	SC_REJECTS_1_2	/* also target, header, delimiter and column_list */
} ScRejectsLayout;

extern ScRejectsLayout sc_rejects_layout(Oid relid);

/*
 * Find or create the table that "name" stands for in SQL, and make sure that
 * the user can write to it.  The rows are meant for "target", which may be
 * InvalidOid.
 */
extern ScBadRowSink *sc_rejects_open(const char *name, Oid target);

/* Write the rows that are still waiting, while their forms last. */
extern void sc_rejects_close(ScBadRowSink *sink);

#endif /* SC_LOAD_REJECTS_H */

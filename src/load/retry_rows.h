/*-------------------------------------------------------------------------
 *
 * retry_rows.h
 *	  The rows of a rejects table, taken out to be loaded again.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_RETRY_ROWS_H
#define SC_LOAD_RETRY_ROWS_H

#include "storage/itemptr.h"

#include "load/rejects.h"

typedef struct ScRetryRow
{
	/* As the table has it.  What the table lacks is zero or NULL. */
	Oid table; /* which may be a partition */
	ItemPointerData tid;
	TimestampTz rejected_at;
	const char *file;
	int64 line;
	const char *sqlstate;
	bytea *raw;
	bytea *header;
	List *column_list; /* of String nodes */

	/* What has become of it */
	uint64 lines;  /* how many its bytes were read as; if none, it stays */
	List *reasons; /* an ScBadRow for each of those that was bad */
} ScRetryRow;

/* Lock the rows that are meant for a table, and list them in input order. */
extern List *sc_take_rejects(Oid rejects, Oid target);

/* Note a reason, of which a copy is made in the row's memory context. */
extern void sc_add_reason(ScRetryRow *row, const ScBadRow *reason);

/* Delete the rows that have loaded, and give the others their reasons. */
extern void sc_return_rejects(Oid rejects, Oid target, List *rows);

#endif /* SC_LOAD_RETRY_ROWS_H */

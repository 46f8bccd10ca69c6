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
	ScRowForm form;

	/* What has become of it */
	bool was_read;		 /* if not, it stays as it is */
	const char *message; /* NULL unless it has been rejected again */
	const char *column;
	int sqlerrcode;
} ScRetryRow;

/* Lock the rows that are meant for a table, and list them in input order. */
extern List *sc_take_rejects(Oid rejects, Oid target);

/* Note a reason, of which a copy is made in the row's memory context. */
extern void sc_set_reason(ScRetryRow *row, const ScBadRow *reason);

/* Delete the rows that have loaded, and give the others their reasons. */
extern void sc_return_rejects(Oid rejects, List *rows);

#endif /* SC_LOAD_RETRY_ROWS_H */

/*-------------------------------------------------------------------------
 *
 * supplied.h
 *	  Running a COPY FROM on input that the caller has at hand.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_STATEMENT_SUPPLIED_H
#define SC_STATEMENT_SUPPLIED_H

#include "nodes/parsenodes.h"

#include "read/reader.h"
#include "simdcopy.h"

typedef struct ScSuppliedInput
{
	const char *text; /* of the statement, for auditors */
	List *sources;
	ScBadRowSink *sink;

	/* These are filled in. */
	uint64 *lines; /* an array of the caller's: how many each source had */
	ScReport report;
} ScSuppliedInput;

/* Run a COPY FROM STDIN in one of our formats.  This changes the statement. */
extern void sc_run_supplied(CopyStmt *stmt, ScSuppliedInput *input);

/* The input of the statement that has this text, or NULL if it has none. */
extern ScSuppliedInput *sc_supplied_input(const char *query_string);

#endif /* SC_STATEMENT_SUPPLIED_H */

/*-------------------------------------------------------------------------
 *
 * copy.h
 *	  A COPY statement that simdcopy runs.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COPY_H
#define SC_COPY_H

#include "nodes/plannodes.h"
#include "parser/parse_node.h"

#include "simdcopy.h"
#include "statement/options.h"
#include "statement/registry.h"

typedef struct ScCopy
{
	const CopyStmt *stmt; /* ours to scribble on */
	ParseState *pstate;
	const ScFormat *format;
	ScOptions *options;
	Relation rel;		  /* open and locked; NULL for a query */
	RawStmt *query;		  /* NULL for a table */
	Node *where;		  /* analysed, as an AND list */
	List *attnums;		  /* the table's columns that the statement names */
	bool core_refuses;	  /* is it handed over only to get core's error? */
	bool columns_checked; /* has sc_copy_require_columns() passed? */
	ScReport report;
} ScCopy;

/* registry.c: NULL unless the statement is a COPY in one of our formats. */
extern ScCopy *sc_copy_consider(const PlannedStmt *pstmt,
								const char *query_string,
								QueryEnvironment *query_env);
extern void sc_copy_release(ScCopy *copy);

/* checks.c: may simdcopy run it?  If not, the report has the reason. */
extern bool sc_copy_admit(ScCopy *copy);

/* checks.c: core's privilege check, for columns known only from a header. */
extern void sc_copy_require_columns(ScCopy *copy, List *attnums);

/* Run an admitted statement, from option validation on, and report on it. */
extern void sc_copy_from(ScCopy *copy);
extern void sc_copy_to(ScCopy *copy);

/* Give a statement that names one of our formats the built-in name. */
extern void sc_copy_disguise(CopyStmt *stmt);

#endif /* SC_COPY_H */

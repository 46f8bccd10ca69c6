/*-------------------------------------------------------------------------
 *
 * copy.h
 *	  A COPY statement that simdcopy runs.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COPY_H
#define SC_COPY_H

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
	Relation rel;	/* open and locked; NULL for a query */
	RawStmt *query; /* NULL for a table */
	Node *where;	/* analysed, as an AND list */
	ScReport report;
} ScCopy;

/* checks.c: NULL if simdcopy may run the statement, or else the reason. */
extern const char *sc_copy_admit(ScCopy *copy);

/* checks.c: core's privilege check, for columns known only from a header. */
extern void sc_copy_require_columns(ScCopy *copy, List *attnums);

/* Run an admitted statement, from option validation on, and report on it. */
extern void sc_copy_from(ScCopy *copy);
extern void sc_copy_to(ScCopy *copy);

#endif /* SC_COPY_H */

/*-------------------------------------------------------------------------
 *
 * copy.h
 *	  A COPY statement that simdcopy runs.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_STATEMENT_COPY_H
#define SC_STATEMENT_COPY_H

#include "nodes/plannodes.h"
#include "parser/parse_node.h"

#include "format/registry.h"
#include "options/options.h"
#include "routed/neighbour.h"
#include "simdcopy.h"
#include "statement/supplied.h"

typedef struct ScCopy
{
	const CopyStmt *stmt; /* a copy, which analysis may change */
	ParseState *pstate;
	const ScFormat *format;
	const ScOptions *options;
	RawStmt *query; /* NULL for a table */
	int location;	/* of the statement in the query string */
	int len;
	ScSuppliedInput *supplied; /* what stands in for STDIN, or NULL */

	/* In whose place would we run it: core's, or that of an extension? */
	ScCodeOwner below;

	/* Set by sc_copy_admit() */
	Relation rel;		/* open and locked; NULL for a query */
	ScRouting routing;	/* does "below" keep its rows elsewhere? */
	Node *where;		/* analysed, as an AND list */
	List *attnums;		/* the table's columns that the statement names */
	bool core_refuses;	/* is it handed over only to get core's error? */
	bool checked;		/* has sc_copy_require_columns() passed? */
	Bitmapset *allowed; /* if so, for which columns? */

	/* Set by sc_create_table(), which has to read the input beforehand */
	List *sources;
	List *spools; /* the temporary Files among them */

	ScReport report;
} ScCopy;

/*
 * copy.c: begin work on a statement, and resolve its options.  Returns NULL
 * unless it is a COPY in one of our formats.  This raises no error.
 */
extern ScCopy *sc_copy_consider(const PlannedStmt *pstmt,
								const char *query_string,
								QueryEnvironment *query_env);
extern void sc_copy_release(ScCopy *copy);

/* admission.c: may simdcopy run it?  If not, the report has the reason. */
extern bool sc_copy_admit(ScCopy *copy);

/*
 * admission.c: make core's privilege check for these columns, unless they
 * have passed it already.  It raises an error if the role lacks a right.
 */
extern void sc_copy_require_columns(ScCopy *copy, List *attnums);

/*
 * create_table.c: make the statement's table from its input, and add the
 * options that the input needs.  The role's right to read it has been checked.
 */
extern void sc_create_table(ScCopy *copy);

/* copy.c: where the input of COPY FROM comes from, as ScSourceSpecs. */
extern List *sc_copy_sources(const ScCopy *copy);

/* Run an admitted statement, from option validation on, and report on it. */
extern void sc_copy_from(ScCopy *copy);
extern void sc_copy_to(ScCopy *copy);

#endif /* SC_STATEMENT_COPY_H */

/*-------------------------------------------------------------------------
 *
 * query.h
 *	  The rows of COPY (query) TO, and of a table under row-level security.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_EXPORT_QUERY_H
#define SC_EXPORT_QUERY_H

#include "executor/execdesc.h"
#include "parser/parse_node.h"

#include "export/writer.h"

/*
 * The query that COPY table TO stands for, with these column names, or NIL for
 * all columns.  Only a query has row-level security applied to it.
 */
extern RawStmt *sc_query_for_table(Relation rel, List *names);

/*
 * Plan the query and start the executor.  If it is from sc_query_for_table(),
 * "relid" is that table's, and otherwise invalid.
 */
extern QueryDesc *sc_query_begin(ParseState *pstate, RawStmt *raw, Oid relid);

/* Give all its rows to a writer that was opened with its descriptor. */
extern void sc_query_run(QueryDesc *query, ScWriter *writer);

/* Fire AFTER triggers, and clean up. */
extern void sc_query_end(QueryDesc *query);

#endif /* SC_EXPORT_QUERY_H */

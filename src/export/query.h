/*-------------------------------------------------------------------------
 *
 * query.h
 *	  The rows of COPY (query) TO.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_QUERY_H
#define SC_QUERY_H

#include "executor/execdesc.h"

#include "export/write.h"

/* Raise the error, if any, that core has for the query before its options. */
extern void sc_query_check_kind(const ScCopy *copy);

/*
 * Plan the query and start the executor, with the writer as its destination.
 */
extern QueryDesc *sc_query_begin(const ScCopy *copy, ScWriter *writer);

extern void sc_query_run(QueryDesc *query);

/* Fire AFTER triggers, and clean up. */
extern void sc_query_end(QueryDesc *query);

#endif /* SC_QUERY_H */

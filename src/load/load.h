/*-------------------------------------------------------------------------
 *
 * load.h
 *	  Putting the rows of a reader into a table.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_LOAD_H
#define SC_LOAD_LOAD_H

#include "parser/parse_node.h"
#include "utils/relcache.h"

#include "load/stage/spec.h"
#include "read/reader.h"

/* A load that has been admitted. */
typedef struct ScLoadRequest
{
	const ScLoadSpec *spec;
	ScReader *reader;	/* started, for the table's tuple descriptor */
	Relation rel;		/* locked for writing */
	ParseState *pstate; /* its range table has that table alone */
	Node *where;		/* an AND list, or NULL */
} ScLoadRequest;

/* method.c: which loop is to take the rows? */
extern ScInsertMethod sc_choose_insert_method(const ScLoadRequest *request);

/* method.c: may ours hold them back? */
extern ScBatching sc_load_batching(const ScLoadRequest *request);

/* load.c: run our loop, by the method that is in the result. */
extern void sc_load(const ScLoadRequest *request, ScLoadResult *result);

#endif /* SC_LOAD_LOAD_H */

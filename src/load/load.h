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

#include "load/spec.h"
#include "read/reader.h"

typedef enum ScInsertMethod
{
	SC_INSERT_CORE,	 /* core's CopyFrom() */
	SC_INSERT_BATCH, /* our loop, many rows at a time */
	SC_INSERT_ROW	 /* our loop, one at a time, for options that core lacks */
} ScInsertMethod;

/* A load that has been admitted. */
typedef struct ScLoadRequest
{
	const ScLoadSpec *spec;
	ScReader *reader;	/* started, for the table's tuple descriptor */
	Relation rel;		/* locked for writing */
	ParseState *pstate; /* its range table has that table alone */
	Node *where;		/* an AND list, or NULL */
} ScLoadRequest;

/* This is kept up to date, so that it says how far a failed load has come. */
typedef struct ScLoadResult
{
	ScInsertMethod method; /* SC_INSERT_ROW if any rows went singly */
	uint64 inserted;
	uint64 updated;
} ScLoadResult;

/* method.c: which loop is to take the rows? */
extern ScInsertMethod sc_choose_insert_method(const ScLoadRequest *request);

/* load.c: run our loop, by the method that is in the result. */
extern void sc_load(const ScLoadRequest *request, ScLoadResult *result);

#endif /* SC_LOAD_LOAD_H */

/*-------------------------------------------------------------------------
 *
 * catch.h
 *	  Catching an error that is a row's fault, and going on.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_UTIL_CATCH_H
#define SC_UTIL_CATCH_H

#include "nodes/nodes.h"

#include "pure.h"

/* How much has to be cleaned up after an error in some piece of code. */
typedef enum ScCatchLevel
{
	SC_CATCH_MEMORY,		/* it holds nothing but memory */
	SC_CATCH_RESOURCES,		/* and what a resource owner tracks */
	SC_CATCH_SUBTRANSACTION /* it can do anything */
} ScCatchLevel;

typedef void (*ScStep)(void *arg);

/* The level for a type's input function. */
extern ScCatchLevel sc_catch_level_for_type(Oid type);

/* The level for a planned expression, or a list of them. */
extern ScCatchLevel sc_catch_level_for_expr(Node *expr);

/* Is this a table whose partition key is compared by a user's function? */
extern bool sc_partitions_by_user_code(Oid relid);

/*
 * Take a step.  An error that a row can be at fault for is returned, with a
 * message of bounded length, and lasts until the next one is caught.  Any
 * other error goes on its way.
 */
extern ErrorData *sc_catch(ScCatchLevel level, ScStep step, void *arg);

/*
 * Take a step in a subtransaction that is then rolled back.  Returns false if
 * it has raised an error, other than a cancel or a timeout, which go on.
 */
extern bool sc_rehearse(ScStep step, void *arg);

/* Shorten the texts of an error, which may quote all of a huge value. */
extern void sc_clip_error(ErrorData *error);

#endif /* SC_UTIL_CATCH_H */

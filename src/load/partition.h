/*-------------------------------------------------------------------------
 *
 * partition.h
 *	  Finding the partition for a row.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_PARTITION_H
#define SC_LOAD_PARTITION_H

#include "load/stage/stage.h"

typedef struct ScRouter ScRouter;

/* Prepare to route the rows of the load's table, which is partitioned. */
extern ScRouter *sc_router_create(ScLoad *load);

/*
 * Return the partition for a row.  If there is none, or the partition key
 * cannot be computed, that is an error.  But when the reader can reject rows,
 * the result is NULL instead, and *error is set.
 */
extern ResultRelInfo *sc_route(ScRouter *router, TupleTableSlot *slot,
							   ErrorData **error);

extern void sc_router_free(ScRouter *router);

#endif /* SC_LOAD_PARTITION_H */

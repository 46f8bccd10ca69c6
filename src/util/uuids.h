/*-------------------------------------------------------------------------
 *
 * uuids.h
 *	  Random UUIDs, as gen_random_uuid() makes them, but many at a time.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_UTIL_UUIDS_H
#define SC_UTIL_UUIDS_H

#include "nodes/primnodes.h"

typedef struct ScUuids ScUuids;

/* A supply that stands in for the expression, or NULL if that is any other. */
extern ScUuids *sc_uuids_for(const Expr *expr);

/* The value lasts until the next call. */
extern Datum sc_next_uuid(ScUuids *uuids);

#endif /* SC_UTIL_UUIDS_H */

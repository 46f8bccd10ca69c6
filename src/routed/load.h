/*-------------------------------------------------------------------------
 *
 * load.h
 *	  Loading a table whose rows another extension stores.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_ROUTED_LOAD_H
#define SC_ROUTED_LOAD_H

#include "load/load.h"
#include "routed/neighbour.h"

/* Pass the started reader's rows to INSERT, and set the result's counts. */
extern void sc_routed_load(const ScLoadRequest *request, ScRouting routing,
						   ScLoadResult *result);

#endif /* SC_ROUTED_LOAD_H */

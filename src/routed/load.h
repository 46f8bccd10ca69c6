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

/*
 * Pass the reader's rows to an INSERT, and return how many it inserted.  With
 * "spool", all of them are read and put aside before the INSERT begins.
 */
extern uint64 sc_load_routed(const ScLoadRequest *request, bool spool);

#endif /* SC_ROUTED_LOAD_H */

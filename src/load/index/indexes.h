/*-------------------------------------------------------------------------
 *
 * indexes.h
 *	  What the index stage needs to hear besides its callbacks.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_INDEXES_H
#define SC_LOAD_INDEX_INDEXES_H

#include "load/stage/stage.h"

/*
 * Call this for each new target, before any of its rows is checked, in a
 * memory context that lasts for the load.  A partition's own constraints may
 * query the partitions whose entries are waiting.
 */
extern void sc_indexes_meet_target(ScTarget *target);

/*
 * Could a row's entry be refused after logical decoding has seen the row?  If
 * so, no set may hold more rows than built-in COPY would have buffered.
 */
extern bool sc_indexes_refuse_decoded_rows(const ScTarget *target);

#endif /* SC_LOAD_INDEX_INDEXES_H */

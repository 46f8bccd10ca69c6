/*-------------------------------------------------------------------------
 *
 * hash.h
 *	  Hash indexes as a kind that takes batches.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_HASH_HASH_H
#define SC_LOAD_INDEX_HASH_HASH_H

#include "load/index/kind/kind.h"

extern const ScIndexKind sc_hash_kind;

#endif /* SC_LOAD_INDEX_HASH_HASH_H */

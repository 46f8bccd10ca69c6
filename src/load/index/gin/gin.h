/*-------------------------------------------------------------------------
 *
 * gin.h
 *	  GIN indexes as a kind that takes batches.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_GIN_GIN_H
#define SC_LOAD_INDEX_GIN_GIN_H

#include "load/index/kind/kind.h"

extern const ScIndexKind sc_gin_kind;

#endif /* SC_LOAD_INDEX_GIN_GIN_H */

/*-------------------------------------------------------------------------
 *
 * gist.h
 *	  GiST indexes as a kind that takes batches.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_GIST_GIST_H
#define SC_LOAD_INDEX_GIST_GIST_H

#include "load/index/kind/kind.h"

extern const ScIndexKind sc_gist_kind;

#endif /* SC_LOAD_INDEX_GIST_GIST_H */

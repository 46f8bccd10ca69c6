/*-------------------------------------------------------------------------
 *
 * hash.h
 *	  What differs between major versions in the hash index code that we call.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPAT_HASH_H
#define SC_COMPAT_HASH_H

#include "access/hash.h"

/* Insert an entry into an index that may have others with any hash code. */
#if PG_VERSION_NUM >= 160000
#define sc_hash_insert(index, entry, heap)                                    \
	_hash_doinsert(index, entry, heap, false)
#else
#define sc_hash_insert(index, entry, heap) _hash_doinsert(index, entry, heap)
#endif

#endif /* SC_COMPAT_HASH_H */

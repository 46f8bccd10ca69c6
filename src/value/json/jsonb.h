/*-------------------------------------------------------------------------
 *
 * jsonb.h
 *	  The stored form of jsonb, which pg_upgrade keeps fixed.
 *
 * A value is a container: a header, a 32-bit "entry" for each child, and then
 * the children's bytes one after another.
 *
 *	| header | key entries | value entries | keys | values |
 *
 * An array has no keys.  Those of an object are unique, and sorted by length
 * and then by bytes.  A scalar on its own is an array of one, with a flag.
 *
 * A numeric (with its varlena header) or a nested container is preceded by
 * zeroes up to a multiple of four bytes, which count as part of its length.
 * Since a container starts on such a multiple, its bytes are the same wherever
 * it is put.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_JSON_JSONB_H
#define SC_VALUE_JSON_JSONB_H

#include "pure.h"

/* A header is these flags above the number of elements or pairs. */
#define SC_JSONB_IS_SCALAR 0x10000000U
#define SC_JSONB_IS_OBJECT 0x20000000U
#define SC_JSONB_IS_ARRAY 0x40000000U

/* An entry is one of these kinds above the child's length. */
#define SC_JSONB_STRING 0x00000000U
#define SC_JSONB_NUMERIC 0x10000000U
#define SC_JSONB_FALSE 0x20000000U
#define SC_JSONB_TRUE 0x30000000U
#define SC_JSONB_NULL 0x40000000U
#define SC_JSONB_CONTAINER 0x50000000U

#define SC_JSONB_KIND_MASK 0x70000000U
#define SC_JSONB_SIZE_MASK 0x0FFFFFFFU

/*
 * Every 32nd entry, starting with the first, has this flag.  In place of the
 * length it has the child's end, counted from the start of the first child.
 */
#define SC_JSONB_HAS_END 0x80000000U
#define SC_JSONB_END_STRIDE 32

#define SC_JSONB_WORD sizeof(uint32_t)

#endif /* SC_VALUE_JSON_JSONB_H */

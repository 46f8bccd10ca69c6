/*-------------------------------------------------------------------------
 *
 * range.h
 *	  Fast paths for the built-in ranges, built on those of their bounds.
 *
 * After its varlena header, a range is stored as:
 *
 *	| the type's OID | lower bound | upper bound | a byte of flags |
 *
 * A bound that is absent takes no room.  The others need no padding: they are
 * words of one size, or numerics with a header of one byte.  A range of 8-byte
 * words that has a long header is aligned to 8.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_RANGE_H
#define SC_VALUE_RANGE_H

#include "value/base/families.h"

/* The last two are the lower bound's.  The upper one's are the next bits. */
#define SC_RANGE_EMPTY 0x01
#define SC_RANGE_INCLUSIVE 0x02
#define SC_RANGE_UNBOUNDED 0x08

/* This is the "state" of a range column. */
typedef struct ScRangeType
{
	ScValueType bound; /* packable, and with functions that do not grow */
	uint32_t oid;
	uint32_t bound_size; /* of a signed integer, or zero for a numeric */
	bool discrete;		 /* is it always stored in the form [a,b)? */
	bool has_infinity;	 /* do the least and the greatest stand for that? */
} ScRangeType;

static inline uint32_t
sc_range_slack(const ScRangeType *range)
{
	return 2 * range->bound.slack + 16;
}

extern ScParse sc_parse_range;
extern ScPrint sc_print_range;

#endif /* SC_VALUE_RANGE_H */

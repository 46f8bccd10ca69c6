/*-------------------------------------------------------------------------
 *
 * numeric.h
 *	  The stored form of numeric.
 *
 * A stored numeric is a header and 16-bit "groups" of four decimal digits,
 * aligned on the decimal point, with no zero group at either end.  The header
 * holds the sign, the scale (decimal places to print) and the weight (the
 * power of 10000 of the first group).  It takes one 16-bit word if they fit,
 * otherwise two.  pg_upgrade keeps this format fixed.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_NUMBER_NUMERIC_H
#define SC_VALUE_NUMBER_NUMERIC_H

#include "value/base/families.h"
#include "value/number/decimal.h"

/* The top two bits of the first word say which kind of header it is. */
#define SC_NUMERIC_KIND_MASK 0xC000
#define SC_NUMERIC_KIND_LONG_NEGATIVE 0x4000
#define SC_NUMERIC_KIND_SHORT 0x8000
#define SC_NUMERIC_KIND_SPECIAL 0xC000

#define SC_NUMERIC_SCALE_MASK 0x3FFF

#define SC_SHORT_NEGATIVE 0x2000
#define SC_SHORT_SCALE_SHIFT 7
#define SC_SHORT_SCALE_MAX 63
#define SC_SHORT_WEIGHT_MASK 0x7F /* in two's complement */
#define SC_SHORT_WEIGHT_MIN (-64)
#define SC_SHORT_WEIGHT_MAX 63

static const uint16_t sc_numeric_specials[] = {[SC_NAN] = 0xC000,
											   [SC_PLUS_INFINITY] = 0xD000,
											   [SC_MINUS_INFINITY] = 0xF000};

typedef struct ScNumericHeader
{
	bool negative;
	int scale;
	int weight;
} ScNumericHeader;

static inline bool
sc_numeric_has_limits(int32_t typmod)
{
	return typmod >= SC_TYPMOD_OFFSET;
}

/* The scale is a signed 11-bit number in the low half of a typmod. */
static inline int
sc_numeric_scale(int32_t typmod)
{
	int bits = typmod - SC_TYPMOD_OFFSET;

	return (bits & 0x3FF) - (bits & 0x400);
}

/* A value must be less than ten to this power, which may be negative. */
static inline int
sc_numeric_whole_digits(int32_t typmod)
{
	return ((typmod - SC_TYPMOD_OFFSET) >> 16) - sc_numeric_scale(typmod);
}

static inline uint16_t
sc_numeric_short_header(ScNumericHeader header)
{
	return SC_NUMERIC_KIND_SHORT | header.negative * SC_SHORT_NEGATIVE |
		   header.scale << SC_SHORT_SCALE_SHIFT |
		   (header.weight & SC_SHORT_WEIGHT_MASK);
}

static inline ScNumericHeader
sc_numeric_read_short_header(uint16_t word)
{
	return (ScNumericHeader){.negative = (word & SC_SHORT_NEGATIVE) != 0,
							 .scale = word >> SC_SHORT_SCALE_SHIFT &
									  SC_SHORT_SCALE_MAX,
							 .weight = (word & SC_SHORT_WEIGHT_MAX) -
									   (word & -SC_SHORT_WEIGHT_MIN)};
}

/*
 * Store the varlena's header and the numeric's, and return where the groups
 * go.  The server uses the short form whenever it fits, so we must too.
 */
static inline char *
sc_numeric_store_headers(const ScValueType *type, ScNumericHeader header,
						 size_t groups, char *dest)
{
	if (header.scale <= SC_SHORT_SCALE_MAX &&
		header.weight >= SC_SHORT_WEIGHT_MIN &&
		header.weight <= SC_SHORT_WEIGHT_MAX)
	{
		dest = sc_store_varlena_header(dest, 2 + 2 * groups, type->packable);
		return sc_put(dest, sc_numeric_short_header(header), 2);
	}
	dest = sc_store_varlena_header(dest, 4 + 2 * groups, type->packable);
	dest = sc_put(dest,
				  header.negative * SC_NUMERIC_KIND_LONG_NEGATIVE |
					  header.scale,
				  2);
	return sc_put(dest, (uint16_t) header.weight, 2);
}

typedef struct ScStoredNumeric
{
	ScNumericHeader header;
	const char *groups;
	int count;
} ScStoredNumeric;

/* Take a payload apart.  Returns false for NaN and the infinities. */
static inline bool
sc_numeric_read(const char *stored, size_t size, ScStoredNumeric *number)
{
	uint16_t word = sc_load(stored, 2);
	uint16_t kind = word & SC_NUMERIC_KIND_MASK;

	if (kind >= SC_NUMERIC_KIND_SHORT)
		*number = (ScStoredNumeric){sc_numeric_read_short_header(word),
									stored + 2, (int) (size / 2 - 1)};
	else
		*number = (ScStoredNumeric){
			{.negative = kind == SC_NUMERIC_KIND_LONG_NEGATIVE,
			 .scale = word & SC_NUMERIC_SCALE_MASK,
			 .weight = (int16_t) sc_load(stored + 2, 2)},
			stored + 4,
			(int) (size / 2 - 2)};
	return kind != SC_NUMERIC_KIND_SPECIAL;
}

#endif /* SC_VALUE_NUMBER_NUMERIC_H */

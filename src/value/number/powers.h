/*-------------------------------------------------------------------------
 *
 * powers.h
 *	  Powers of ten in binary floating point, and the layout of IEEE floats.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_NUMBER_POWERS_H
#define SC_VALUE_NUMBER_POWERS_H

#include "pure.h"

/*
 * This range is enough to parse any normal double from 19 digits, and to print
 * any.
 */
#define SC_POWER_MIN (-326)
#define SC_POWER_MAX 324

typedef unsigned __int128 ScUint128;

/* These are the first 128 significant bits of a number, rounded down. */
typedef struct ScPower
{
	uint64_t high;
	uint64_t low;
} ScPower;

extern __attribute__((visibility("hidden")))
ScPower sc_powers[SC_POWER_MAX - SC_POWER_MIN + 1];

/*
 * Fill the table, unless that has been done.  It is not thread-safe, so the
 * backend calls it when it binds a column.
 */
extern void sc_powers_init(void);

static inline ScPower
sc_power(int exponent)
{
	sc_assert(sc_powers[0].high != 0);
	sc_assert(exponent >= SC_POWER_MIN && exponent <= SC_POWER_MAX);
	return sc_powers[exponent - SC_POWER_MIN];
}

/*
 * Return floor(log2(10^exponent)).  The factor is log2(10) times 2^19, which
 * is precise enough within the table's range.
 */
static inline int
sc_power_log2(int exponent)
{
	return (exponent * 1741647) >> 19;
}

/* Return the first 128 bits of a 192-bit product. */
static inline ScUint128
sc_power_times(ScPower power, uint64_t factor)
{
	return (ScUint128) power.high * factor +
		   (((ScUint128) power.low * factor) >> 64);
}

/*
 * This is passed as a constant to inline functions, so that the compiler makes
 * one version of each for real and one for double precision.
 */
typedef struct ScFloatFormat
{
	size_t size;
	int fraction_bits;
	int bias; /* 2 * bias + 1 is the exponent of infinity and NaN */
} ScFloatFormat;

#define SC_FLOAT4 ((ScFloatFormat){4, 23, 127})
#define SC_FLOAT8 ((ScFloatFormat){8, 52, 1023})

static inline uint64_t
sc_float_sign(ScFloatFormat format, bool negative)
{
	return (uint64_t) negative << (8 * format.size - 1);
}

static inline uint64_t
sc_float_infinity(ScFloatFormat format)
{
	return (uint64_t) (2 * format.bias + 1) << format.fraction_bits;
}

#endif /* SC_VALUE_NUMBER_POWERS_H */

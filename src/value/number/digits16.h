/*-------------------------------------------------------------------------
 *
 * digits16.h
 *	  Decimal digits, converted sixteen at a time in a vector.
 *
 * "Digits" are bytes of text with '0' taken from each.  "Fours" are what each
 * four of them spell, in 32-bit lanes.  The arithmetic is that of digits.h,
 * where it is explained.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_NUMBER_DIGITS16_H
#define SC_VALUE_NUMBER_DIGITS16_H

#include "value/base/digits.h"
#include "value/base/vector.h"

/* Set the top bit of each byte that is not a digit. */
static inline ScBytes
sc_nondigits16(ScBytes digits)
{
	return (digits + (0x80 - 10)) | digits;
}

static inline ScQuads
sc_digits16_fours(ScBytes digits)
{
	return sc_pairs_dot(sc_pairs_times((ScPairs) digits, 10 << 8 | 1) >> 8,
						100, 1);
}

/* Convert sixteen digits to the number that they spell. */
static inline uint64_t
sc_digits16_value(ScBytes digits)
{
	ScPairs fours = sc_quads_narrow(sc_digits16_fours(digits));
	uint64_t eights = ((ScWords) sc_pairs_dot(fours, 10000, 1))[0];

	return (uint32_t) eights * sc_pow10(8) + (eights >> 32);
}

static inline ScBytes
sc_fours_digits16(ScQuads fours)
{
	/* 5243 / 2^19 stands for 1/100, and 103 / 2^10 for 1/10. */
	ScQuads hundreds = sc_pairs_dot((ScPairs) fours, 5243, 0) >> 19;
	ScQuads units = fours - sc_pairs_dot((ScPairs) hundreds, 100, 0);
	ScPairs pairs = (ScPairs) (hundreds | units << 16);
	ScPairs tens = sc_pairs_times(pairs, 103) >> 10;

	return (ScBytes) ((pairs << 8) - sc_pairs_times(tens, (10 << 8) - 1));
}

/* Convert each of two numbers below 10^8 to its eight digits. */
static inline ScBytes
sc_values_digits16(uint32_t first, uint32_t second)
{
	return sc_fours_digits16(
		(ScQuads) (ScWords){sc_value_fours(first), sc_value_fours(second)});
}

#endif /* SC_VALUE_NUMBER_DIGITS16_H */

/*-------------------------------------------------------------------------
 *
 * float_parse.c
 *	  Correctly rounded parsers for real and double precision.
 *
 * The method is Eisel and Lemire's: multiply up to 19 digits by the leading
 * bits of a power of ten, and round the product unless it is too near a
 * halfway point for those bits to decide.  Results that are subnormal or out
 * of range are declined.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/decimal.h"
#include "value/families.h"
#include "value/powers.h"

/*
 * With these exponents, a 64-bit significand either is halfway between two
 * floats or misses by more than one part in 2^118.  With others it never is.
 */
#define TIE_EXPONENT_MIN (-27)
#define TIE_EXPONENT_MAX 23

/* Stands for the bits of a number that is declined. */
#define DECLINED UINT64_MAX

/*
 * Decide a close case with all of the power's bits.  Returns 1 to round up,
 * 0 to round down, or -1 if that is still unknown.
 */
static int
round_near_half(uint64_t significand, int exponent, uint64_t kept, int dropped)
{
	/* The true product is less than two units above this one. */
	ScUint128 product = sc_power_times(sc_power(exponent), significand);
	ScUint128 half = (ScUint128) (2 * kept + 1) << (63 + dropped);

	if (product != half && product != half - 1)
		return product > half;
	if (exponent >= TIE_EXPONENT_MIN && exponent <= TIE_EXPONENT_MAX)
		return (int) (kept & 1);
	return -1;
}

/* The bits of the float nearest to digits * 10^exponent, or DECLINED. */
static SC_ALWAYS_INLINE uint64_t
nearest_float(ScFloatFormat format, uint64_t digits, int exponent)
{
	int zeroes = __builtin_clzll(digits | 1);
	uint64_t significand = digits << zeroes;
	uint64_t product = ((ScUint128) sc_power(exponent).high * significand) >>
					   64;
	int top = (int) (product >> 63);
	int dropped = 62 - format.fraction_bits + top;
	uint64_t kept = product >> dropped;
	uint64_t half = UINT64_C(1) << (dropped - 1);
	uint64_t rest = product & (2 * half - 1);
	int biased = sc_power_log2(exponent) + 63 + top - zeroes + format.bias;
	int up = rest > half;
	uint64_t bits;

	if (digits == 0)
		return 0;
	if (sc_unlikely(half - rest <= 1))
		up = round_near_half(significand, exponent, kept, dropped);
	if (sc_unlikely(up < 0 || biased < 1 || biased > 2 * format.bias))
		return DECLINED;

	/* The leading one of "kept", and any carry, add to the exponent. */
	bits = ((uint64_t) (biased - 1) << format.fraction_bits) + kept + up;
	return bits < sc_float_infinity(format) ? bits : DECLINED;
}

static uint64_t
decimal_float(ScFloatFormat format, const ScDecimal *decimal)
{
	int count = (int) sc_min(decimal->count, SC_MAX_DIGITS);
	int exponent = decimal->point - count;
	uint64_t digits;
	uint64_t bits;

	if (count == 0)
		return 0;
	if (exponent < SC_POWER_MIN || exponent > SC_POWER_MAX ||
		!sc_parse_digits(decimal->digits, count, &digits))
		return DECLINED;
	bits = nearest_float(format, digits, exponent);

	/* Further digits cannot matter if both of their extremes agree. */
	if (count < decimal->count &&
		bits != nearest_float(format, digits + 1, exponent))
		return DECLINED;
	return bits;
}

static inline char *
store_float(ScFloatFormat format, bool negative, uint64_t bits, char *dest)
{
	if (sc_unlikely(bits == DECLINED))
		return NULL;
	return sc_store_word(dest, sc_float_sign(format, negative) | bits,
						 format.size);
}

static __attribute__((noinline)) char *
parse_any(ScFloatFormat format, const char *text, size_t len, char *dest)
{
	uint64_t bits = sc_float_infinity(format);
	ScDecimal decimal;
	ScSpecial special;

	if (sc_decimal_scan(&decimal, text, len))
		return store_float(format, decimal.negative,
						   decimal_float(format, &decimal), dest);

	special = sc_special_scan(text, len);
	if (special == SC_NOT_SPECIAL)
		return NULL;
	if (special == SC_NAN)
		bits |= UINT64_C(1) << (format.fraction_bits - 1);
	return store_float(format, special == SC_MINUS_INFINITY, bits, dest);
}

/* Most texts have up to eight digits before the point, and no exponent. */
static SC_ALWAYS_INLINE char *
parse_float(ScFloatFormat format, const char *text, size_t len, char *dest)
{
	const char *start = text;
	size_t left = len;
	bool negative = sc_take_sign(&start, &left);
	size_t before = sc_short_digit_run(start, left);
	size_t after = 0;
	uint64_t digits;

	if (sc_unlikely(before == 0))
		return parse_any(format, text, len, dest);
	digits = sc_digits_value(sc_load_leading_digits(start, before));
	if (before < left)
	{
		uint64_t fraction;

		after = left - before - 1;
		if (sc_unlikely(
				start[before] != '.' ||
				!sc_parse_digits(start + before + 1, after, &fraction) ||
				(before + after > SC_MAX_DIGITS && digits != 0)))
			return parse_any(format, text, len, dest);
		digits = digits * sc_pow10(after) + fraction;
	}
	return store_float(format, negative,
					   nearest_float(format, digits, -(int) after), dest);
}

char *
sc_parse_float4(const ScValueType *type, const char *text, size_t len,
				char *dest)
{
	return parse_float(SC_FLOAT4, text, len, dest);
}

char *
sc_parse_float8(const ScValueType *type, const char *text, size_t len,
				char *dest)
{
	return parse_float(SC_FLOAT8, text, len, dest);
}

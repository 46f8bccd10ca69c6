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

#include "value/base/families.h"
#include "value/number/decimal.h"
#include "value/number/powers.h"
#include "value/number/separators.h"

/*
 * With these exponents, a 64-bit significand either is halfway between two
 * floats or misses by more than one part in 2^118.  With others it never is.
 */
#define TIE_EXPONENT_MIN (-27)
#define TIE_EXPONENT_MAX 23

/* This stands for the bits of a number that is declined. */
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

/*
 * Return the bits of the float nearest to digits * 10^exponent, or DECLINED.
 */
static SC_ALWAYS_INLINE uint64_t
nearest_float(ScFloatFormat format, uint64_t digits, int exponent)
{
	int zeroes = __builtin_clzll(digits | 1);
	uint64_t significand = digits << zeroes;
	uint64_t product = ((ScUint128) sc_power(exponent).high * significand) >>
					   64;
	int top = (int) (product >> 63);
	int biased = sc_power_log2(exponent) + 63 + top - zeroes + format.bias;
	int dropped = 63 - format.fraction_bits;
	uint64_t half = UINT64_C(1) << (dropped - 1);
	uint64_t kept;
	uint64_t bits;
	int up;

	if (digits == 0)
		return 0;

	/* With its top bit set, the product is less than four units too low. */
	product <<= 1 - top;
	kept = product >> dropped;
	up = (product & half) != 0;
	if (sc_unlikely(((half - product) & (2 * half - 1)) < 4))
		up = round_near_half(significand, exponent, kept, dropped - 1 + top);
	if (sc_unlikely(up < 0 || biased < 1 || biased > 2 * format.bias))
		return DECLINED;

	/* The leading one of "kept", and any carry, add to the exponent. */
	bits = ((uint64_t) (biased - 1) << format.fraction_bits) + kept + up;
	return bits < sc_float_infinity(format) ? bits : DECLINED;
}

/*
 * Do the same for any number of digits, of which only the first 19 are used.
 */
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

/*
 * Read a short number as SC_MAX_DIGITS digits, filled up with zeroes, so that
 * nothing branches on how many it has.
 */
static SC_ALWAYS_INLINE bool
read_digits(const ScShortDecimal *number, uint64_t *value)
{
	ScBytes whole = sc_bytes_below((ptrdiff_t) number->before);
	ScBytes first = (sc_bytes_load(number->text) & whole) |
					(sc_bytes_load(number->text + 1) & ~whole);
	ScBytes rest = sc_bytes_load(number->text + 17);

	first = (first - '0') & sc_bytes_below((ptrdiff_t) number->count);
	rest = (rest - '0') & sc_bytes_below((ptrdiff_t) number->count - 16);
	*value = sc_digits16_value(first) * 1000 +
			 sc_digits16_fours((ScBytes) ((ScQuads) rest << 8))[0];
	return number->count - 1 < SC_MAX_DIGITS && number->before <= 16 &&
		   !sc_bytes_any(sc_nondigits16(first) | sc_nondigits16(rest));
}

/* Parse a short number that ends in an exponent, or return NULL. */
static SC_ALWAYS_INLINE char *
parse_scientific(ScFloatFormat format, const char *text, size_t len,
				 char *dest)
{
	ScShortDecimal number;
	size_t mark = len;
	uint64_t digits;
	int exponent;

	while (mark > 0 && len - mark < SC_EXPONENT_MAX_DIGITS + 2 &&
		   (text[--mark] | 0x20) != 'e')
		continue;
	if (!sc_exponent_scan(text + mark, len - mark, &exponent) ||
		!sc_short_decimal_scan(&number, text, mark, '.') ||
		!read_digits(&number, &digits))
		return NULL;
	exponent += (int) number.before - SC_MAX_DIGITS;
	if (exponent < SC_POWER_MIN || exponent > SC_POWER_MAX)
		return NULL;
	return store_float(format, number.negative,
					   nearest_float(format, digits, exponent), dest);
}

/*
 * This is the general case.  It is not inlined, since it needs a large stack
 * frame.
 */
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

static __attribute__((noinline)) char *
parse_other_float4(const ScValueType *type, const char *text, size_t len,
				   char *dest)
{
	char *end = parse_scientific(SC_FLOAT4, text, len, dest);

	return end ? end : parse_any(SC_FLOAT4, text, len, dest);
}

static __attribute__((noinline)) char *
parse_other_float8(const ScValueType *type, const char *text, size_t len,
				   char *dest)
{
	char *end = parse_scientific(SC_FLOAT8, text, len, dest);

	return end ? end : parse_any(SC_FLOAT8, text, len, dest);
}

/*
 * Parse a short number without an exponent.  Any other text goes to
 * "otherwise".
 */
static SC_ALWAYS_INLINE char *
parse_short(ScFloatFormat format, const ScValueType *type, const char *text,
			size_t len, char *dest, char point, ScValueParser otherwise)
{
	ScShortDecimal number;
	uint64_t digits;

	if (sc_unlikely(!sc_short_decimal_scan(&number, text, len, point) ||
					!read_digits(&number, &digits)))
		return otherwise(type, text, len, dest);
	return store_float(format, number.negative,
					   nearest_float(format, digits,
									 (int) number.before - SC_MAX_DIGITS),
					   dest);
}

char *
sc_parse_float4(const ScValueType *type, const char *text, size_t len,
				char *dest)
{
	return parse_short(SC_FLOAT4, type, text, len, dest, '.',
					   parse_other_float4);
}

char *
sc_parse_float8(const ScValueType *type, const char *text, size_t len,
				char *dest)
{
	return parse_short(SC_FLOAT8, type, text, len, dest, '.',
					   parse_other_float8);
}

char *
sc_parse_spelled_float4(const ScValueType *type, const char *text, size_t len,
						char *dest)
{
	return parse_short(SC_FLOAT4, type, text, len, dest,
					   sc_decimal_byte(type->settings), sc_parse_normalized);
}

char *
sc_parse_spelled_float8(const ScValueType *type, const char *text, size_t len,
						char *dest)
{
	return parse_short(SC_FLOAT8, type, text, len, dest,
					   sc_decimal_byte(type->settings), sc_parse_normalized);
}

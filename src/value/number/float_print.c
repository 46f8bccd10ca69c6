/*-------------------------------------------------------------------------
 *
 * float_print.c
 *	  The shortest text of a real or double precision, as PostgreSQL prints it.
 *
 * The digits come from Giulietti's Schubfach method.  Scale the interval of
 * numbers that round to the float so that it is between one and ten wide.  It
 * then holds at most one multiple of ten, which is the shortest text if there
 * is one; otherwise take the integer in it that is nearest to the float.
 *
 * Unlike most printers, PostgreSQL's never takes an end of the interval: it
 * writes 1e23 as 9.999999999999999e+22.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/families.h"
#include "value/number/decimal.h"
#include "value/number/powers.h"

/* Smaller numbers are written with an exponent. */
#define MIN_PLAIN_EXPONENT (-4)

/* The number is d.ddd times ten to the power of "exponent". */
typedef struct Scientific
{
	char first;
	ScBytes rest; /* the text of the next sixteen digits */
	int count;	  /* of them that are needed */
	int exponent;
} Scientific;

/*
 * Return floor(log10(width)) for an interval whose width is 2^binary, or 3/4
 * of that if it is lopsided.  The constants are log10(2) and log10(4/3) times
 * 2^22.
 */
static inline int
width_log10(int binary, bool lopsided)
{
	return (binary * 1262611 - (lopsided ? 524031 : 0)) >> 22;
}

/*
 * Return the integer part of factor * power / 2^128.  It is made odd if there
 * is a fraction, so that it compares with even numbers as the exact product
 * does.
 */
static SC_ALWAYS_INLINE uint64_t
scale(ScFloatFormat format, ScPower power, uint64_t factor)
{
	ScUint128 product;

	/* The power is rounded up here, by too little to look like a fraction. */
	if (format.size == 4)
	{
		product = (ScUint128) (power.high + 1) * factor;
		return (uint64_t) (product >> 64) | ((uint64_t) product >> 33 != 0);
	}
	power.low++;
	product = sc_power_times(power, factor);
	return (uint64_t) (product >> 64) | ((uint64_t) product > 1);
}

/*
 * Return the shortest digits for significand * 2^binary, perhaps with zeroes
 * after them, and set *exponent to the power of ten of the last.  "lopsided"
 * says that the next float below is half as far away as the next above, as it
 * is for a power of two.
 */
static SC_ALWAYS_INLINE uint64_t
shortest_digits(ScFloatFormat format, uint64_t significand, int binary,
				bool lopsided, int *exponent)
{
	int decimal = width_log10(binary, lopsided);
	ScPower power = sc_power(-decimal);
	int shift = binary + sc_power_log2(-decimal) + 1;

	/* The interval's ends are whole numbers only when counted in quarters. */
	uint64_t low = scale(format, power,
						 (4 * significand - 2 + lopsided) << shift);
	uint64_t value = scale(format, power, 4 * significand << shift);
	uint64_t high = scale(format, power, (4 * significand + 2) << shift);

	uint64_t tens = (high - 1) / 40;
	uint64_t nearest = (value + 1 + (value >> 2 & 1)) / 4;
	uint64_t take_tens = -(uint64_t) (40 * tens > low);

	/* Only the short side of a lopsided interval can miss the nearest. */
	nearest += 4 * nearest <= low;
	*exponent = decimal;
	return (10 * tens & take_tens) | (nearest & ~take_tens);
}

/*
 * Do the same for an interval that is not lopsided, from one product instead
 * of three.  That is a little inexact, so this returns zero if any comparison
 * is close.
 */
static inline uint64_t
quick_digits(uint64_t significand, int binary, int *exponent)
{
	int decimal = width_log10(binary, false);
	ScPower power = sc_power(-decimal);
	int shift = binary + sc_power_log2(-decimal) + 1;
	ScUint128 value = sc_power_times(power, significand << shift);
	uint64_t whole = value >> 64;
	uint64_t fraction = (uint64_t) value;
	uint64_t tens = whole / 10 * 10;

	/* These have 60 bits after the point, and are off by under two units. */
	uint64_t reach = power.high >> (5 - shift);
	uint64_t past_tens = (whole - tens) << 60 | fraction >> 4;
	uint64_t short_of_tens = (UINT64_C(10) << 60) - past_tens;
	uint64_t take_above = -(uint64_t) (reach > short_of_tens);
	uint64_t take_tens = -(uint64_t) (reach > past_tens) | take_above;

	if (sc_unlikely(reach - past_tens + 4 <= 8 ||
					reach - short_of_tens + 4 <= 8 ||
					(UINT64_C(1) << 63) - fraction <= 2))
		return 0;
	*exponent = decimal;
	return ((tens + (10 & take_above)) & take_tens) |
		   ((whole + (fraction >> 63)) & ~take_tens);
}

/*
 * Scale the digits to their full number, convert them, and count those that
 * are not trailing zeroes.
 */
static SC_ALWAYS_INLINE Scientific
to_scientific(ScFloatFormat format, uint64_t digits, int exponent)
{
	int places = 2 * (int) format.size;
	uint64_t unit = sc_pow10(places);
	uint32_t high;
	ScBytes rest;
	Scientific result;

	/* A normal float lacks one digit at most, or two if it is a real. */
	for (int i = format.size == 4 ? 2 : 1; i > 0; i--)
	{
		uint64_t lacks = digits < unit;

		digits += 9 * digits & -lacks;
		exponent -= (int) lacks;
	}
	for (; sc_unlikely(digits < unit); exponent--)
		digits *= 10;

	high = format.size == 4 ? digits : digits / sc_pow10(8);
	rest = sc_values_digits16(high % 100000000,
							  format.size == 4 ? 0 : digits % sc_pow10(8));
	result.first = (char) ('0' + high / 100000000);
	result.rest = rest + '0';
	result.count =
		31 - __builtin_clz(
				 2 * sc_bytes_mask((ScBytes) ((ScSignedBytes) rest > 0)) + 1);
	result.exponent = exponent + places;
	return result;
}

/* Write all the digits, with a point after "whole" of the rest. */
static SC_ALWAYS_INLINE char *
put_with_point(char *dest, Scientific number, int whole)
{
	ScBytes before = sc_bytes_below(whole);

	*dest++ = number.first;
	sc_bytes_put(dest + 1, number.rest);
	sc_bytes_put(dest, (number.rest & before) |
						   (sc_bytes_move_up(number.rest) & ~before));
	dest[whole] = '.';
	return dest + (number.count > whole ? number.count + 1 : whole);
}

/*
 * Choose between plain and exponential notation where the server's printer
 * does.
 */
static SC_ALWAYS_INLINE char *
put_scientific(ScFloatFormat format, Scientific number, char *dest)
{
	int max_plain_exponent = format.size == 4 ? 5 : 14;
	int magnitude = number.exponent < 0 ? -number.exponent : number.exponent;

	if (sc_likely(number.exponent >= 0 &&
				  number.exponent <= max_plain_exponent))
		return put_with_point(dest, number, number.exponent);
	if (number.exponent < 0 && number.exponent >= MIN_PLAIN_EXPONENT)
	{
		sc_put(dest, sc_load("0.000000", 8), 8);
		dest += 1 + magnitude;
		*dest++ = number.first;
		sc_bytes_put(dest, number.rest);
		return dest + number.count;
	}
	dest = put_with_point(dest, number, 0);
	*dest++ = 'e';
	*dest++ = number.exponent < 0 ? '-' : '+';
	return sc_put_digits(dest, magnitude, 2 + (magnitude >= 100));
}

static SC_ALWAYS_INLINE char *
print_float(ScFloatFormat format, const char *stored, char *dest)
{
	uint64_t bits = sc_load(stored, format.size);
	uint64_t magnitude = bits & ~sc_float_sign(format, true);
	uint64_t one = UINT64_C(1) << format.fraction_bits;
	uint64_t significand = (magnitude & (one - 1)) | one;
	int biased = (int) (magnitude >> format.fraction_bits);
	int binary;
	int exponent = 0;
	uint64_t digits = 0;

	if (sc_unlikely(magnitude > sc_float_infinity(format)))
		return sc_special_print(SC_NAN, dest);
	dest = sc_put_sign(dest, bits != magnitude);
	if (sc_unlikely(magnitude == sc_float_infinity(format)))
		return sc_special_print(SC_PLUS_INFINITY, dest);
	if (sc_unlikely(biased == 0))
	{
		if (magnitude == 0)
			return sc_put(dest, '0', 1);
		significand = magnitude;
		biased = 1;
	}
	binary = biased - format.bias - format.fraction_bits;
	if (format.size == 8 && sc_likely(significand != one))
		digits = quick_digits(significand, binary, &exponent);
	if (digits == 0)
		digits = shortest_digits(format, significand, binary,
								 significand == one && biased > 1, &exponent);
	return put_scientific(format, to_scientific(format, digits, exponent),
						  dest);
}

char *
sc_print_float4(const ScValueType *type, const char *stored, size_t size,
				char *dest)
{
	return print_float(SC_FLOAT4, stored, dest);
}

char *
sc_print_float8(const ScValueType *type, const char *stored, size_t size,
				char *dest)
{
	return print_float(SC_FLOAT8, stored, dest);
}

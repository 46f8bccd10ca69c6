/*-------------------------------------------------------------------------
 *
 * integer.c
 *	  Fast paths for smallint, integer and bigint.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/families.h"
#include "value/number/decimal.h"
#include "value/number/separators.h"

/*
 * Five times FIFTH is 1 modulo 2^64.  So multiplying a multiple of 5^n by
 * FIFTH^n divides it exactly, and far more cheaply than a division would.  The
 * table holds those powers.
 */
#define FIFTH UINT64_C(0xCCCCCCCCCCCCCCCD)
#define FIFTH_4 (FIFTH * FIFTH * FIFTH * FIFTH)
#define FOUR_FROM(x)                                                          \
	(x), (x) *FIFTH, (x) *FIFTH *FIFTH, (x) *FIFTH *FIFTH *FIFTH

static const uint64_t fifths[16] = {FOUR_FROM(1), FOUR_FROM(FIFTH_4),
									FOUR_FROM((FIFTH_4) * (FIFTH_4)),
									FOUR_FROM((FIFTH_4) * (FIFTH_4) *
											  (FIFTH_4))};

/*
 * Store a number in "size" bytes, or decline it if it is out of range.
 * "negative" is 0 or 1, which allows for the extra negative value and applies
 * the sign without a branch.
 */
static SC_ALWAYS_INLINE char *
store_integer(uint64_t negative, uint64_t magnitude, char *dest, size_t size)
{
	if (sc_unlikely(magnitude >= (UINT64_C(1) << (8 * size - 1)) + negative))
		return NULL;
	return sc_store_word(dest, (magnitude ^ -negative) + negative, size);
}

/*
 * The rarer spellings are kept out of line, so that they cost others nothing.
 */
static __attribute__((noinline)) char *
parse_any(const ScValueType *type, const char *text, size_t len, char *dest,
		  size_t size)
{
	bool negative = sc_take_sign(&text, &len);
	uint64_t magnitude;

	if (type->zero_fractions)
		len = sc_without_zero_fraction(&type->settings->decimal, text, len);
	if (!sc_parse_digits(text, len, &magnitude))
		return NULL;
	return store_integer(negative, magnitude, dest, size);
}

/*
 * A number of up to eight digits is converted in one word.  Longer numbers
 * vary too much in length for a branch to be predicted.  So we always read
 * sixteen digits, count those past the end as zeroes, and divide by the power
 * of ten that they add: by a shift for its twos, and by a multiplication for
 * its fives.
 */
static SC_ALWAYS_INLINE char *
parse_integer(const ScValueType *type, const char *text, size_t len,
			  char *dest, size_t size)
{
	size_t negative = *text == '-';
	size_t zeroes = 16 - len + negative;
	ScBytes digits;

	if (len - 1 < 8)
	{
		uint64_t few = sc_load_leading_digits(text, len);

		if (sc_likely(sc_nondigits(few) == 0))
			return store_integer(0, sc_digits_value(few), dest, size);
	}
	if (sc_unlikely(zeroes >= 16))
		return parse_any(type, text, len, dest, size);
	digits = (sc_bytes_load(text + negative) - '0') &
			 sc_bytes_below((ptrdiff_t) (16 - zeroes));
	if (sc_unlikely(sc_bytes_any(sc_nondigits16(digits))))
		return parse_any(type, text, len, dest, size);
	return store_integer(negative,
						 (sc_digits16_value(digits) >> zeroes) *
							 fifths[zeroes],
						 dest, size);
}

/* Print a number of more than sixteen digits, which is too rare to inline. */
static __attribute__((noinline)) char *
print_huge(uint64_t magnitude, char *dest)
{
	uint64_t rest = magnitude % sc_pow10(16);

	dest = sc_put_significant(dest, sc_value_digits(magnitude / sc_pow10(16)));
	sc_bytes_put(dest,
				 sc_values_digits16(rest / sc_pow10(8), rest % sc_pow10(8)) +
					 '0');
	return dest + 16;
}

static SC_ALWAYS_INLINE char *
print_integer(int64_t value, char *dest)
{
	uint64_t magnitude = value < 0 ? -(uint64_t) value : (uint64_t) value;
	ScWords digits;

	dest = sc_put_sign(dest, value < 0);
	if (magnitude < sc_pow10(8))
	{
		digits = (ScWords) sc_values_digits16(magnitude, 0);
		return sc_put_significant(dest, digits[0]);
	}
	if (magnitude >= sc_pow10(16))
		return print_huge(magnitude, dest);
	digits = (ScWords) sc_values_digits16(magnitude / sc_pow10(8),
										  magnitude % sc_pow10(8));
	dest = sc_put_significant(dest, digits[0]);
	return sc_put(dest, digits[1] | SC_BYTES('0'), 8);
}

char *
sc_parse_int2(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	return parse_integer(type, text, len, dest, sizeof(int16_t));
}

char *
sc_parse_int4(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	return parse_integer(type, text, len, dest, sizeof(int32_t));
}

char *
sc_parse_int8(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	return parse_integer(type, text, len, dest, sizeof(int64_t));
}

char *
sc_print_int2(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	return print_integer((int16_t) sc_load(stored, sizeof(int16_t)), dest);
}

char *
sc_print_int4(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	return print_integer((int32_t) sc_load(stored, sizeof(int32_t)), dest);
}

char *
sc_print_int8(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	return print_integer((int64_t) sc_load(stored, sizeof(int64_t)), dest);
}

/*-------------------------------------------------------------------------
 *
 * numeric.c
 *	  Fast paths for numeric.
 *
 * Most values have at most eight digits on each side of the point.  Their four
 * groups fit in one word, and are converted without a loop.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/families.h"
#include "value/number/decimal.h"
#include "value/number/numeric.h"
#include "value/number/separators.h"

/* Convert the two groups in the low half of a word to their digits. */
static inline uint64_t
groups_digits(uint64_t groups)
{
	return sc_fours_digits((groups & 0xFFFF) | (groups & 0xFFFF0000) << 16);
}

/* Pack four groups into a word, as they are stored. */
static inline uint64_t
pack_groups(ScQuads groups)
{
	return ((ScWords) sc_quads_narrow(groups))[0];
}

/* Round to this many decimal places, with ties away from zero. */
static void
round_decimal(ScDecimal *decimal, int scale)
{
	int keep = decimal->point + scale;
	char *digit;

	if (keep >= decimal->count)
		return;
	decimal->count = keep < 0 ? 0 : keep;
	if (keep < 0)
		return;

	digit = decimal->digits + keep;
	if (*digit >= '5')
	{
		while (*--digit == '9')
			*digit = '0';
		++*digit;
	}
	memset(decimal->digits + keep, '0', SC_DECIMAL_MARGIN);
	if (digit < decimal->digits)
	{
		/* The carry made a new first digit, in the margin. */
		decimal->digits--;
		decimal->count++;
		decimal->point++;
	}
}

/*
 * Store a number that needs no more rounding.  Zero has no groups and no sign.
 */
static char *
store_decimal(const ScValueType *type, const ScDecimal *decimal, int scale,
			  char *dest)
{
	ScNumericHeader header = {.scale = scale < 0 ? 0 : scale};
	int lead = -decimal->point & 3; /* zeroes that fill the first group */
	const char *digits = decimal->digits - lead;
	int count = decimal->count;
	size_t groups;

	if (count == 0)
		return sc_numeric_store_headers(type, header, 0, dest);
	while (decimal->digits[count - 1] == '0')
		count--;
	groups = (lead + count + 3) / 4;
	header.negative = decimal->negative;
	header.weight = (decimal->point + lead) / 4 - 1;
	dest = sc_numeric_store_headers(type, header, groups, dest);
	for (size_t i = 0; i < groups; i += 4)
		sc_put(dest + 2 * i,
			   pack_groups(
				   sc_digits16_fours(sc_bytes_load(digits + 4 * i) - '0')),
			   8);
	return dest + 2 * groups;
}

/* A column with a precision takes NaN, but refuses the infinities. */
static char *
parse_special(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	ScSpecial special = sc_special_scan(text, len);

	if (special == SC_NOT_SPECIAL ||
		(special != SC_NAN && sc_numeric_has_limits(type->typmod)))
		return NULL;
	dest = sc_store_varlena_header(dest, 2, type->packable);
	return sc_put(dest, sc_numeric_specials[special], 2);
}

/*
 * This is the general case.  It is not inlined, since it needs a large stack
 * frame.
 */
static __attribute__((noinline)) char *
parse_any(const ScValueType *type, const char *text, size_t len, char *dest)
{
	ScDecimal decimal;

	if (!sc_decimal_scan(&decimal, text, len))
		return parse_special(type, text, len, dest);
	if (!sc_numeric_has_limits(type->typmod))
		return store_decimal(type, &decimal, decimal.scale, dest);

	round_decimal(&decimal, sc_numeric_scale(type->typmod));
	if (decimal.count > 0 &&
		decimal.point > sc_numeric_whole_digits(type->typmod))
		return NULL;
	return store_decimal(type, &decimal, sc_numeric_scale(type->typmod), dest);
}

/* This says which to store of four groups, of which the first has weight 1. */
typedef struct Trim
{
	uint8_t skipped_bits;
	uint8_t size;
	uint8_t weight; /* as in a short header */
	uint8_t sign;	/* a mask, since zero has none */
} Trim;

#define KEEP(first, last)                                                     \
	{                                                                         \
		16 * (first), 2 * ((last) - (first) + 1),                             \
			(1 - (first)) & SC_SHORT_WEIGHT_MASK, 1                           \
	}

/*
 * Zero groups at either end are not stored, and how many there are is hard to
 * predict.  So it is looked up, by a mask of the groups that are zero, with
 * the first in the lowest bit.
 */
static const Trim trims[16] = {KEEP(0, 3),	KEEP(1, 3), KEEP(0, 3),
							   KEEP(2, 3),	KEEP(0, 3), KEEP(1, 3),
							   KEEP(0, 3),	KEEP(3, 3), KEEP(0, 2),
							   KEEP(1, 2),	KEEP(0, 2), KEEP(2, 2),
							   KEEP(0, 1),	KEEP(1, 1), KEEP(0, 0),
							   {0, 0, 0, 0}};

/*
 * Store sixteen digits, of which eight are before the point.  The size is
 * taken from the digits rather than from the groups, so that the next column
 * need not wait for the conversion.
 */
static inline char *
store_four_groups(bool negative, size_t scale, ScBytes digits, char *dest)
{
	const Trim *trim = &trims[sc_quads_zero_mask((ScQuads) digits)];
	ScNumericHeader header = {negative & trim->sign, (int) scale,
							  trim->weight};
	size_t size = trim->size;

	/*
	 * This tells the compiler that the varlena header is always a short one.
	 */
	if (size > 8)
		__builtin_unreachable();
	dest = sc_store_varlena_header(dest, 2 + size, true);
	dest = sc_put(dest, sc_numeric_short_header(header), 2);
	sc_put(dest, pack_groups(sc_digits16_fours(digits)) >> trim->skipped_bits,
		   8);
	return dest + size;
}

/*
 * Parse a number that fits four groups and needs no rounding.  Any other text
 * goes to "otherwise".
 */
static SC_ALWAYS_INLINE char *
parse_short(const ScValueType *type, const char *text, size_t len, char *dest,
			char point, ScValueParser otherwise)
{
	ScShortDecimal number;
	ScBytes digits;
	size_t after;
	size_t scale;

	if (sc_unlikely(!sc_short_decimal_scan(&number, text, len, point)))
		return otherwise(type, text, len, dest);
	scale = after = number.count - number.before;
	if (sc_unlikely(number.before - 1 >= 8 || after > 8 || !type->packable))
		return otherwise(type, text, len, dest);
	if (sc_numeric_has_limits(type->typmod))
	{
		/* A negative scale looks too large here, so it goes the other way. */
		uint32_t limits = type->typmod - SC_TYPMOD_OFFSET;

		scale = (uint16_t) limits;
		if (sc_unlikely(after > scale || scale > SC_SHORT_SCALE_MAX ||
						number.before + scale > limits >> 16))
			return otherwise(type, text, len, dest);
	}

	digits =
		(ScBytes) (ScWords){sc_load_leading_digits(number.text, number.before),
							sc_load_digits(number.text + number.before + 1)};
	digits &= sc_bytes_below((ptrdiff_t) (8 + after));
	if (sc_unlikely(sc_bytes_any(sc_nondigits16(digits))))
		return otherwise(type, text, len, dest);
	return store_four_groups(number.negative, scale, digits, dest);
}

char *
sc_parse_numeric(const ScValueType *type, const char *text, size_t len,
				 char *dest)
{
	return parse_short(type, text, len, dest, '.', parse_any);
}

char *
sc_parse_spelled_numeric(const ScValueType *type, const char *text, size_t len,
						 char *dest)
{
	return parse_short(type, text, len, dest, sc_decimal_byte(type->settings),
					   sc_parse_normalized);
}

/*
 * Return the digits of the groups at i and i + 1; those not stored are zero.
 */
static inline uint64_t
two_groups_digits(const char *groups, int count, int i)
{
	uint64_t pair = 0;

	if (i >= 0 && i < count)
		pair = sc_load(groups + 2 * (ptrdiff_t) i, 2);
	if (i >= -1 && i + 1 < count)
		pair |= sc_load(groups + 2 * (ptrdiff_t) i + 2, 2) << 16;
	return groups_digits(pair);
}

static char *
print_groups(ScNumericHeader header, const char *groups, int count, char *dest)
{
	int whole = header.weight < 0 ? 0 : header.weight + 1;
	int i;

	/* A number such as 1e5000 prints far more zeroes than the slack allows. */
	if (4 * whole + header.scale + 3 > 4 * count + SC_NUMERIC_SLACK)
		return NULL;

	/* Start where steps of two groups will land on the point. */
	i = header.weight < 0 ? header.weight - 1 : -(whole % 2);
	dest = sc_put_sign(dest, header.negative);
	dest = sc_put_significant(dest, two_groups_digits(groups, count, i));
	for (i += 2; i <= header.weight; i += 2)
		dest = sc_put(dest,
					  two_groups_digits(groups, count, i) | SC_BYTES('0'), 8);
	if (header.scale == 0)
		return dest;

	*dest++ = '.';
	for (int done = 0; done < header.scale; done += 8, i += 2)
		sc_put(dest + done,
			   two_groups_digits(groups, count, i) | SC_BYTES('0'), 8);
	return dest + header.scale;
}

static __attribute__((noinline)) char *
print_any(const char *stored, size_t size, char *dest)
{
	ScStoredNumeric number;

	if (sc_numeric_read(stored, size, &number))
		return print_groups(number.header, number.groups, number.count, dest);
	for (ScSpecial special = SC_NAN; special <= SC_MINUS_INFINITY; special++)
	{
		if (sc_load(stored, 2) == sc_numeric_specials[special])
			return sc_special_print(special, dest);
	}
	return NULL;
}

/*
 * A number with up to eight digits on each side of the point is printed
 * without a loop.  Its groups are shifted to their places among four, and all
 * sixteen digits are made at once.
 */
char *
sc_print_numeric(const ScValueType *type, const char *stored, size_t size,
				 char *dest)
{
	uint16_t word = sc_load(stored, 2);
	ScNumericHeader header = sc_numeric_read_short_header(word);
	unsigned first = 1 - header.weight;
	ScWords groups;
	ScWords digits;

	if (sc_unlikely((word & SC_NUMERIC_KIND_MASK) != SC_NUMERIC_KIND_SHORT ||
					first > 3 || header.scale > 8 || size > 10))
		return print_any(stored, size, dest);

	groups = (ScWords) (sc_bytes_load(stored + 2) &
						sc_bytes_below((ptrdiff_t) size - 2));
	digits = (ScWords) sc_fours_digits16(
		sc_quads_widen(groups[0] << 16 * first));
	dest = sc_put_sign(dest, header.negative);
	dest = sc_put_significant(dest, digits[0]);
	*dest = '.';
	sc_put(dest + 1, digits[1] | SC_BYTES('0'), 8);
	return dest + (header.scale > 0) + header.scale;
}

/*-------------------------------------------------------------------------
 *
 * numeric.c
 *	  Fast paths for numeric.
 *
 * A stored numeric is a header and 16-bit "groups" of four decimal digits,
 * aligned on the decimal point, with no zero group at either end.  The header
 * holds the sign, the scale (decimal places to print) and the weight (the
 * power of 10000 of the first group).  It takes one 16-bit word if they fit,
 * otherwise two.  pg_upgrade keeps this format fixed.
 *
 * Most values have at most eight digits on each side of the point.  Their four
 * groups fit in one word, and are converted without a loop.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/decimal.h"
#include "value/families.h"

#define KIND_MASK 0xC000
#define KIND_LONG_NEGATIVE 0x4000
#define KIND_SHORT 0x8000
#define KIND_SPECIAL 0xC000

#define LONG_SCALE_MASK 0x3FFF

#define SHORT_NEGATIVE 0x2000
#define SHORT_SCALE_SHIFT 7
#define SHORT_SCALE_MAX 63
#define SHORT_WEIGHT_MASK 0x7F /* in two's complement */
#define SHORT_WEIGHT_MIN (-64)
#define SHORT_WEIGHT_MAX 63

static const uint16_t special_headers[] = {[SC_NAN] = 0xC000,
										   [SC_PLUS_INFINITY] = 0xD000,
										   [SC_MINUS_INFINITY] = 0xF000};

typedef struct Header
{
	bool negative;
	int scale;
	int weight;
} Header;

static inline bool
has_limits(int32_t typmod)
{
	return typmod >= SC_TYPMOD_OFFSET;
}

/* The scale is a signed 11-bit number. */
static inline int
typmod_scale(int32_t typmod)
{
	int bits = typmod - SC_TYPMOD_OFFSET;

	return (bits & 0x3FF) - (bits & 0x400);
}

/* A value must be less than ten to this power, which may be negative. */
static inline int
typmod_whole_digits(int32_t typmod)
{
	return ((typmod - SC_TYPMOD_OFFSET) >> 16) - typmod_scale(typmod);
}

static inline uint16_t
short_header(Header header)
{
	return KIND_SHORT | header.negative * SHORT_NEGATIVE |
		   header.scale << SHORT_SCALE_SHIFT |
		   (header.weight & SHORT_WEIGHT_MASK);
}

static inline Header
read_short_header(uint16_t word)
{
	return (Header){.negative = (word & SHORT_NEGATIVE) != 0,
					.scale = word >> SHORT_SCALE_SHIFT & SHORT_SCALE_MAX,
					.weight = (word & SHORT_WEIGHT_MAX) -
							  (word & -SHORT_WEIGHT_MIN)};
}

/* The two groups that eight digits spell, as they are stored. */
static inline uint64_t
digits_groups(uint64_t digits)
{
	uint64_t fours = sc_digits_fours(digits);

	return (uint32_t) (fours | fours >> 16);
}

/* The reverse, for the groups in the low half of a word. */
static inline uint64_t
groups_digits(uint64_t groups)
{
	return sc_fours_digits((groups & 0xFFFF) | (groups & 0xFFFF0000) << 16);
}

/* Keep the first count bytes of a word, 0 to 8. */
static inline uint64_t
first_bytes(uint64_t word, size_t count)
{
	return word & ~(UINT64_MAX << 4 * count << 4 * count);
}

/* Store both headers, and return where the groups go. */
static char *
store_headers(const ScValueType *type, Header header, size_t groups,
			  char *dest)
{
	if (header.scale <= SHORT_SCALE_MAX && header.weight >= SHORT_WEIGHT_MIN &&
		header.weight <= SHORT_WEIGHT_MAX)
	{
		dest = sc_store_varlena_header(dest, 2 + 2 * groups, type->packable);
		return sc_put(dest, short_header(header), 2);
	}
	dest = sc_store_varlena_header(dest, 4 + 2 * groups, type->packable);
	dest = sc_put(dest, header.negative * KIND_LONG_NEGATIVE | header.scale,
				  2);
	return sc_put(dest, (uint16_t) header.weight, 2);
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

static char *
store_decimal(const ScValueType *type, const ScDecimal *decimal, int scale,
			  char *dest)
{
	Header header = {.scale = scale < 0 ? 0 : scale};
	int lead = -decimal->point & 3; /* zeroes that fill the first group */
	const char *digits = decimal->digits - lead;
	int count = decimal->count;
	size_t groups;

	if (count == 0)
		return store_headers(type, header, 0, dest);
	while (decimal->digits[count - 1] == '0')
		count--;
	groups = (lead + count + 3) / 4;
	header.negative = decimal->negative;
	header.weight = (decimal->point + lead) / 4 - 1;
	dest = store_headers(type, header, groups, dest);
	for (size_t i = 0; i < groups; i += 2)
		sc_put(dest + 2 * i, digits_groups(sc_load_digits(digits + 4 * i)), 4);
	return dest + 2 * groups;
}

static char *
parse_special(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	ScSpecial special = sc_special_scan(text, len);

	if (special == SC_NOT_SPECIAL ||
		(special != SC_NAN && has_limits(type->typmod)))
		return NULL;
	dest = sc_store_varlena_header(dest, 2, type->packable);
	return sc_put(dest, special_headers[special], 2);
}

static __attribute__((noinline)) char *
parse_any(const ScValueType *type, const char *text, size_t len, char *dest)
{
	ScDecimal decimal;

	if (!sc_decimal_scan(&decimal, text, len))
		return parse_special(type, text, len, dest);
	if (!has_limits(type->typmod))
		return store_decimal(type, &decimal, decimal.scale, dest);

	round_decimal(&decimal, typmod_scale(type->typmod));
	if (decimal.count > 0 && decimal.point > typmod_whole_digits(type->typmod))
		return NULL;
	return store_decimal(type, &decimal, typmod_scale(type->typmod), dest);
}

/* Store four groups, of which the first has weight 1. */
static inline char *
store_four_groups(const ScValueType *type, Header header, uint64_t groups,
				  char *dest)
{
	/* Zero has no groups, no sign and weight 0. */
	size_t nonzero = groups != 0;
	size_t first = __builtin_ctzll(groups | UINT64_C(1) << 63) / 16;
	size_t last = (63 - __builtin_clzll(groups | 1)) / 16;
	size_t size = 2 * (last - first + 1) & -nonzero;

	header.negative &= nonzero;
	header.weight = (int) ((1 - first) & -nonzero);
	dest = sc_store_varlena_header(dest, 2 + size, type->packable);
	dest = sc_put(dest, short_header(header), 2);
	sc_put(dest, groups >> 16 * first, 8);
	return dest + size;
}

char *
sc_parse_numeric(const ScValueType *type, const char *text, size_t len,
				 char *dest)
{
	const char *digits = text;
	size_t left = len;
	Header header = {.negative = sc_take_sign(&digits, &left)};
	size_t before = sc_short_digit_run(digits, left);
	size_t point = (before < left) & (digits[before] == '.');
	size_t after = left - before - point;
	uint64_t whole;
	uint64_t fraction;

	if (sc_unlikely(before == 0 || after > 8 * point))
		return parse_any(type, text, len, dest);
	whole = sc_load_leading_digits(digits, before);
	fraction = first_bytes(sc_load_digits(digits + before + 1), after);
	if (sc_unlikely(sc_nondigits(fraction)))
		return parse_any(type, text, len, dest);

	header.scale = (int) after;
	if (has_limits(type->typmod))
	{
		header.scale = typmod_scale(type->typmod);
		if (sc_unlikely((int) after > header.scale ||
						header.scale > SHORT_SCALE_MAX ||
						(int) before > typmod_whole_digits(type->typmod)))
			return parse_any(type, text, len, dest);
	}
	return store_four_groups(type, header,
							 digits_groups(whole) | digits_groups(fraction)
														<< 32,
							 dest);
}

/* The digits of the groups at i and i + 1; those not stored are zero. */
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
print_groups(Header header, const char *groups, int count, char *dest)
{
	int whole = header.weight < 0 ? 0 : header.weight + 1;
	int i;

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
	uint16_t word = sc_load(stored, 2);
	Header header;

	if ((word & KIND_MASK) == KIND_SHORT)
		return print_groups(read_short_header(word), stored + 2,
							(int) (size / 2 - 1), dest);
	if ((word & KIND_MASK) == KIND_SPECIAL)
	{
		for (ScSpecial special = SC_NAN; special <= SC_MINUS_INFINITY;
			 special++)
		{
			if (word == special_headers[special])
				return sc_special_print(special, dest);
		}
		return NULL;
	}
	header.negative = (word & KIND_MASK) == KIND_LONG_NEGATIVE;
	header.scale = word & LONG_SCALE_MASK;
	header.weight = (int16_t) sc_load(stored + 2, 2);
	return print_groups(header, stored + 4, (int) (size / 2 - 2), dest);
}

char *
sc_print_numeric(const ScValueType *type, const char *stored, size_t size,
				 char *dest)
{
	uint16_t word = sc_load(stored, 2);
	Header header = read_short_header(word);
	unsigned first = 1 - header.weight;
	uint64_t groups;

	if (sc_unlikely((word & KIND_MASK) != KIND_SHORT || first > 3 ||
					header.scale > 8 || size > 10))
		return print_any(stored, size, dest);

	groups = first_bytes(sc_load(stored + 2, 8), size - 2) << 16 * first;
	dest = sc_put_sign(dest, header.negative);
	dest = sc_put_significant(dest, groups_digits(groups));
	*dest = '.';
	sc_put(dest + 1, groups_digits(groups >> 32) | SC_BYTES('0'), 8);
	return dest + (header.scale > 0) + header.scale;
}

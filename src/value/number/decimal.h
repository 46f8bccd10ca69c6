/*-------------------------------------------------------------------------
 *
 * decimal.h
 *	  The text of a decimal number, taken apart.
 *
 * Integers, floats and numerics share this syntax: a sign, digits with at most
 * one point among them, and an exponent.  Other spellings that their input
 * functions accept, such as spaces, underscores and 0x, are declined.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_NUMBER_DECIMAL_H
#define SC_VALUE_NUMBER_DECIMAL_H

#include "value/number/digits16.h"

/* Longer texts, and exponents of more digits, are declined. */
#define SC_DECIMAL_MAX_LEN 1024
#define SC_EXPONENT_MAX_DIGITS 3

/*
 * This many zeroes stand before and after the digits of an ScDecimal, so that
 * callers can load whole vectors across either end, and a carry has room.
 */
#define SC_DECIMAL_MARGIN 24

/* The number is 0.digits times ten to the power of "point". */
typedef struct ScDecimal
{
	char *digits; /* in buffer; the first is not '0' */
	int count;	  /* 0 if the number is zero */
	int point;
	int scale; /* the decimal places that were written; may be negative */
	bool negative;
	char buffer[SC_DECIMAL_MARGIN + SC_DECIMAL_MAX_LEN + SC_PADDING];
} ScDecimal;

typedef enum ScSpecial
{
	SC_NOT_SPECIAL,
	SC_NAN,
	SC_PLUS_INFINITY,
	SC_MINUS_INFINITY
} ScSpecial;

/* Take a number apart, or return false if the text is not in this syntax. */
extern bool sc_decimal_scan(ScDecimal *decimal, const char *text, size_t len);

/* Read what follows the digits, which must be an exponent or nothing. */
extern bool sc_exponent_scan(const char *text, size_t len, int *exponent);

/*
 * These read and write NaN and the infinities, alike for floats and numeric.
 */
extern ScSpecial sc_special_scan(const char *text, size_t len);
extern char *sc_special_print(ScSpecial special, char *dest);

/* This says where the digits are in a short number without an exponent. */
typedef struct ScShortDecimal
{
	const char *text; /* past the sign */
	size_t count;	  /* of the other characters but the point */
	size_t before;	  /* those of them before the point */
	bool negative;
} ScShortDecimal;

/*
 * Find a minus sign, and a point in the sixteen bytes after it.  The caller
 * must check that the rest are digits.  Returns false if the text is empty or
 * too long.
 */
static SC_ALWAYS_INLINE bool
sc_short_decimal_scan(ScShortDecimal *number, const char *text, size_t len,
					  char point)
{
	uint32_t points;

	if (len - 1 >= 31)
		return false;
	number->negative = *text == '-';
	number->text = text + number->negative;
	len -= number->negative;
	points = sc_bytes_mask(
		(ScBytes) (sc_bytes_load(number->text) == (uint8_t) point));
	number->before = (unsigned) __builtin_ctz(points | 1U << len);
	number->count = len - (number->before < len);
	return true;
}

/*
 * Step over a sign, if the text has one, and return whether it was a minus.
 * Signs come in no predictable order, so there is no branch: '+' and '-' are
 * two apart, which lets one test find either.
 */
static inline bool
sc_take_sign(const char **text, size_t *len)
{
	char first = **text;
	size_t is_sign = (((first - '+') & ~2) == 0) & (*len > 0);

	*text += is_sign;
	*len -= is_sign;
	return first == '-';
}

/* Count the digits that the text starts with. */
static inline size_t
sc_digit_run(const char *text, size_t len)
{
	for (size_t count = 0; count < len; count += 16)
	{
		uint32_t marks = sc_bytes_mask(
			sc_nondigits16(sc_bytes_load(text + count) - '0'));

		if (sc_likely(marks != 0))
			return sc_min(count + __builtin_ctz(marks), len);
	}
	return len;
}

/* Is the text this word of up to eight small letters, in either case? */
static inline bool
sc_is_word(const char *text, size_t len, const char *word)
{
	size_t size = strlen(word);

	return len == size && (sc_load(text, size) | SC_BYTES(0x20)) ==
							  (sc_load(word, size) | SC_BYTES(0x20));
}

#endif /* SC_VALUE_NUMBER_DECIMAL_H */

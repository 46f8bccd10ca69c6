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
#ifndef SC_DECIMAL_H
#define SC_DECIMAL_H

#include "value/digits.h"

/* Longer texts, and exponents of more digits, are declined. */
#define SC_DECIMAL_MAX_LEN 1024
#define SC_EXPONENT_MAX_DIGITS 3

/* Zeroes that stand before and after the digits of an ScDecimal. */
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

extern bool sc_decimal_scan(ScDecimal *decimal, const char *text, size_t len);
extern ScSpecial sc_special_scan(const char *text, size_t len);
extern char *sc_special_print(ScSpecial special, char *dest);

/* Step over a sign, if the text has one.  Was it a minus? */
static inline bool
sc_take_sign(const char **text, size_t *len)
{
	char first = **text;
	size_t is_sign = (((first - '+') & ~2) == 0) & (*len > 0);

	*text += is_sign;
	*len -= is_sign;
	return first == '-';
}

/* How many digits the text starts with, looking at no more than eight. */
static inline size_t
sc_short_digit_run(const char *text, size_t len)
{
	uint64_t marks = sc_nondigits(sc_load_digits(text));

	/* Each mark moves to the bottom of its byte, to leave room for a ninth. */
	return sc_min((__builtin_ctzll(marks >> 7 | UINT64_C(1) << 63) + 1) / 8,
				  len);
}

/* How many digits the text starts with. */
static inline size_t
sc_digit_run(const char *text, size_t len)
{
	size_t count = 0;
	size_t step;

	do
	{
		step = sc_short_digit_run(text + count, len - count);
		count += step;
	} while (step == 8);
	return count;
}

/* Is the text this word of up to eight small letters, in either case? */
static inline bool
sc_is_word(const char *text, size_t len, const char *word)
{
	size_t size = strlen(word);

	return len == size && (sc_load(text, size) | SC_BYTES(0x20)) ==
							  (sc_load(word, size) | SC_BYTES(0x20));
}

#endif /* SC_DECIMAL_H */

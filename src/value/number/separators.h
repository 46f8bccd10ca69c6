/*-------------------------------------------------------------------------
 *
 * separators.h
 *	  Numbers written with other decimal and thousands separators.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_NUMBER_SEPARATORS_H
#define SC_VALUE_NUMBER_SEPARATORS_H

#include "value/base/digits.h"
#include "value/base/settings.h"

/*
 * Rewrite a number as PostgreSQL spells it, in at most len bytes, and return
 * the end; or NULL if it does not fit the separators.  A text that has no
 * separator and no point is copied for the type to judge.  Both buffers are
 * padded.
 */
extern char *sc_normalize_number(const ScValueSettings *settings,
								 const char *text, size_t len, char *dest);

/*
 * Does the text start with this separator?  No text starts with an empty one.
 */
static inline bool
sc_at_separator(const ScSeparator *separator, const char *text,
				const char *end)
{
	uint64_t difference = sc_load(text, 4) ^ sc_load(separator->bytes, 4);

	return separator->len - 1 < (size_t) (end - text) &&
		   difference << (64 - 8 * separator->len) == 0;
}

/*
 * If the text ends in a digit, the given point and zeroes, return its length
 * without the point and the zeroes; otherwise return len.  Programs that keep
 * integers in floating point write 3 as 3.0.  Exactly three zeroes are never
 * dropped, since 3.000 is three thousand in many countries.
 */
static inline size_t
sc_without_zero_fraction(const ScSeparator *point, const char *text,
						 size_t len)
{
	size_t zeroes = 0;
	size_t whole;

	while (zeroes < len && text[len - 1 - zeroes] == '0')
		zeroes++;
	if (zeroes == 0 || zeroes == 3 || len - zeroes <= point->len)
		return len;
	whole = len - zeroes - point->len;
	if (!sc_at_separator(point, text + whole, text + len) ||
		!sc_is_digit(text[whole - 1]))
		return len;
	return whole;
}

/* An ScValueParser that normalizes the text for type->parse_plain. */
extern char *sc_parse_normalized(const ScValueType *type, const char *text,
								 size_t len, char *dest);

/*
 * A short number without groups needs no normalizing: its parser can look for
 * this in place of the point.  No text has the NUL that stands for a
 * multibyte separator.
 */
static inline char
sc_decimal_byte(const ScValueSettings *settings)
{
	return (char) (settings->decimal.len == 1 ? settings->decimal.bytes[0]
											  : 0);
}

#endif /* SC_VALUE_NUMBER_SEPARATORS_H */

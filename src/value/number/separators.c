/*-------------------------------------------------------------------------
 *
 * separators.c
 *	  Numbers written with other decimal and thousands separators.
 *
 * Grouping is optional, but must be complete: one to three digits that do not
 * start with zero, then threes.  So 1,5 and 0,125 are never taken for
 * thousands, and a file with the separators the other way round is noticed.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/families.h"
#include "value/number/decimal.h"
#include "value/number/separators.h"

/* The fast path leaves longer texts to sc_value_respell(). */
#define MAX_FAST_LEN 128

static inline bool
is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Copy a run of digits, moving past it in both buffers; returns its length. */
static inline size_t
move_digits(const char **text, const char *end, char **dest)
{
	size_t count = sc_digit_run(*text, end - *text);

	*dest = sc_copy_padded(*dest, *text, count);
	*text += count;
	return count;
}

/* Is there nothing here that a number's punctuation could be taken for? */
static bool
is_unpunctuated(const ScValueSettings *settings, const char *text,
				const char *end)
{
	for (; text < end; text++)
	{
		if (*text == '.' || sc_at_separator(&settings->decimal, text, end) ||
			sc_at_separator(&settings->thousands, text, end))
			return false;
	}
	return true;
}

/*
 * Copy what follows the digits, for the type to judge.  After a separator it
 * can only be an exponent.  Otherwise it may be anything, such as NaN.
 */
static char *
copy_rest(const ScValueSettings *settings, bool punctuated, const char *text,
		  const char *end, char *dest)
{
	if ((punctuated && (*text | 0x20) != 'e') ||
		!is_unpunctuated(settings, text, end))
		return NULL;
	return sc_copy_padded(dest, text, end - text);
}

static SC_ALWAYS_INLINE char *
normalize(const ScValueSettings *settings, const char *text, size_t len,
		  char *dest)
{
	const char *end = text + len;
	size_t unsigned_len = len;
	bool punctuated = false;
	size_t count;

	*dest = *text;
	sc_take_sign(&text, &unsigned_len);
	dest += len - unsigned_len;

	count = move_digits(&text, end, &dest);
	while (sc_at_separator(&settings->thousands, text, end))
	{
		/* The first group has one to three digits, and no leading zero. */
		if (!punctuated && (count - 1 > 2 || *(text - count) == '0'))
			return NULL;
		punctuated = true;
		text += settings->thousands.len;
		if (move_digits(&text, end, &dest) != 3)
			return NULL;
	}
	if (sc_at_separator(&settings->decimal, text, end))
	{
		punctuated = true;
		text += settings->decimal.len;
		*dest++ = '.';
		move_digits(&text, end, &dest);
	}
	return text == end ? dest
					   : copy_rest(settings, punctuated, text, end, dest);
}

/* Spaces around a number are dropped, as its input function would do. */
char *
sc_normalize_number(const ScValueSettings *settings, const char *text,
					size_t len, char *dest)
{
	while (len > 0 && is_space(text[len - 1]))
		len--;
	for (; len > 0 && is_space(*text); len--)
		text++;
	return normalize(settings, text, len, dest);
}

char *
sc_parse_normalized(const ScValueType *type, const char *text, size_t len,
					char *dest)
{
	char plain[MAX_FAST_LEN + SC_PADDING];
	char *end;

	if (len > MAX_FAST_LEN)
		return NULL;
	end = normalize(type->settings, text, len, plain);
	return end ? type->parse_plain(type, plain, end - plain, dest) : NULL;
}

/*
 * The plain parser takes only a sign and digits, which mean the same in any
 * spelling.  So it is tried first, and most integers need no rewriting.
 */
char *
sc_parse_spelled_integer(const ScValueType *type, const char *text, size_t len,
						 char *dest)
{
	char *end = type->parse_plain(type, text, len, dest);

	/* With that flag, the plain parser would take a point as the separator. */
	sc_assert(!type->zero_fractions);
	if (end != NULL)
		return end;
	if (type->settings->forgiving)
		len = sc_without_zero_fraction(&type->settings->decimal, text, len);
	return sc_parse_normalized(type, text, len, dest);
}

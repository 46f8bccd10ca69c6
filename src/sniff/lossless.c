/*-------------------------------------------------------------------------
 *
 * lossless.c
 *	  Whether a type would keep all that a text says.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <ctype.h>

#include "catalog/pg_type.h"

#include "sniff/lossless.h"

#define ISO_DATE_LEN (sizeof("2024-01-31") - 1)
#define UUID_TEXT_LEN 36

/* A timestamp keeps this many digits of a fraction of a second. */
#define MOST_FRACTION_DIGITS 6

static bool
is_word(ScText text, const char *word)
{
	return text.len == strlen(word) &&
		   pg_strncasecmp(text.data, word, text.len) == 0;
}

static size_t
count_digits(ScText text, size_t from)
{
	size_t at = from;

	while (at < text.len && isdigit((unsigned char) text.data[at]))
		at++;
	return at - from;
}

/* With a point for thousands, 192.168.100.200 would pass for a number. */
static bool
is_ip_address(ScText text)
{
	size_t at = 0;

	for (int part = 0; part < 4; part++)
	{
		size_t digits = count_digits(text, at);

		if (digits == 0 || digits > 3 ||
			(digits == 3 && memcmp(text.data + at, "255", 3) > 0) ||
			(at + digits < text.len && text.data[at + digits] != '.'))
			return false;
		at += digits + 1;
	}
	return at == text.len + 1;
}

/* Codes start with zeroes or a plus sign, or have an E among their digits. */
static bool
is_plain_number(ScText text, const ScSpelling *spelling, bool is_integer)
{
	size_t at = text.data[0] == '-';
	size_t digits = count_digits(text, at);
	char point = sc_decimal_separator(spelling)[0];

	if (!isdigit((unsigned char) text.data[text.len - 1]))
		return false;
	if (digits == 0)
		return !is_integer && text.data[at] == point;

	/* A lone zero may be followed by a fraction, but is never negative. */
	if (text.data[at] == '0')
		return text.len == 1 ||
			   (!is_integer && digits == 1 && at + 1 < text.len &&
				text.data[at + 1] == point);

	at += digits;
	return at == text.len || !isalpha((unsigned char) text.data[at]) ||
		   !isdigit((unsigned char) text.data[at + 1]);
}

/* Skip a time of day.  Returns zero if it has more than the type can keep. */
static size_t
skip_time(ScText text, size_t at)
{
	if (count_digits(text, at) != 2 || at + 2 == text.len ||
		text.data[at + 2] != ':')
		return 0;

	while (at < text.len &&
		   (isdigit((unsigned char) text.data[at]) || text.data[at] == ':'))
		at++;
	if (at < text.len && text.data[at] == '.')
	{
		size_t digits = count_digits(text, at + 1);

		return digits > MOST_FRACTION_DIGITS ? 0 : at + 1 + digits;
	}
	return at;
}

/* Is it an ISO date and time, with or else without a time zone? */
static bool
is_iso_timestamp(ScText text, bool with_zone)
{
	size_t end;

	if (text.len <= ISO_DATE_LEN)
		return text.len == ISO_DATE_LEN && !with_zone && text.data[4] == '-';
	end = skip_time(text, ISO_DATE_LEN + 1);
	return end > 0 && (end < text.len) == with_zone;
}

bool
sc_is_lossless(Oid type, const ScSpelling *spelling, ScText text)
{
	Assert(text.len > 0);
	switch (type)
	{
		case BOOLOID:
			return is_word(text, "true") || is_word(text, "false") ||
				   (text.len == 1 &&
					(text.data[0] == 't' || text.data[0] == 'f'));
		case INT4OID:
		case INT8OID:
		case NUMERICOID:
			return is_plain_number(text, spelling, type != NUMERICOID) &&
				   (spelling->thousands_separator == NULL ||
					!is_ip_address(text));
		case UUIDOID:
			return text.len == UUID_TEXT_LEN;

		/* Without its seconds, it may as well be a duration or a score. */
		case TIMEOID:
			return text.len >= strlen("12:34:56") &&
				   skip_time(text, 0) == text.len;
		case DATEOID:
			return spelling->date_format != NULL ||
				   (text.len == ISO_DATE_LEN && text.data[4] == '-');
		case TIMESTAMPOID:
			if (spelling->timestamp_format != NULL)
				return strstr(spelling->timestamp_format, "TZ") == NULL &&
					   strstr(spelling->timestamp_format, "OF") == NULL;
			return is_iso_timestamp(text, false);
		case TIMESTAMPTZOID:
			return spelling->timestamp_format != NULL ||
				   is_iso_timestamp(text, true);
		default:
			return false;
	}
}

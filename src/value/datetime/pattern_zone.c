/*-------------------------------------------------------------------------
 *
 * pattern_zone.c
 *	  Finding the time zone that a pattern names in its literal text.
 *
 * To to_timestamp() and to_char(), the Z of YYYY-MM-DD"T"HH24:MI:SS"Z" is mere
 * text, so they read and write local time.  To every other reader of the file
 * it means UTC, and so it does here for a timestamptz.  The same goes for GMT,
 * for an offset such as +05:30, and for an abbreviation such as CET.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "compat/datetime.h"
#include "value/datetime/pattern.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LETTERS CAPITALS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

static void
set_offset(ScPattern *pattern, int32 offset)
{
	pattern->literal_zone = SC_LITERAL_ZONE_FIXED;
	pattern->literal_offset = offset;
}

/* Take an offset if the text starts with one, and no digit follows that. */
static bool
take_offset(ScPattern *pattern, const char *text)
{
	int32 offset;
	const char *end = sc_read_offset(text, text + strlen(text), &offset);

	if (end == NULL || sc_is_digit(*end))
		return false;
	set_offset(pattern, offset);
	return true;
}

static bool
is_name_of_utc(const char *word)
{
	return strcmp(word, "z") == 0 || strcmp(word, "ut") == 0 ||
		   strcmp(word, "utc") == 0 || strcmp(word, "gmt") == 0;
}

/* Take the word of this length at "text", if it names a zone. */
static bool
take_word(ScPattern *pattern, const char *text, size_t len)
{
	const char *word = asc_tolower(text, len);
	const char *rest = text + len;
	int offset;

	/* GMT+2 lies to the east, as files mean it and POSIX does not. */
	if (is_name_of_utc(word))
	{
		if ((*rest == '+' || *rest == '-') && strspn(rest + 1, DIGITS) == 1)
			rest = psprintf("%c0%s", *rest, rest + 1);
		if (!take_offset(pattern, rest))
			set_offset(pattern, 0);
		return true;
	}

	/* Only capitals tell an abbreviation from a word such as "met". */
	if (len < 3 || len > TOKMAXLEN || strspn(text, CAPITALS) != len)
		return false;
	switch (sc_decode_abbreviation(word, &offset))
	{
		case TZ:
		case DTZ:
			set_offset(pattern, offset);
			return true;
		case DYNTZ:
			pattern->literal_zone = SC_LITERAL_ZONE_VARYING;
			return true;
		default:
			return false;
	}
}

/*
 * Search one stretch of literal text.  A hyphen is a sign only after a time,
 * since elsewhere it parts the numbers of a date.
 */
static bool
search_literal(ScPattern *pattern, const char *text, bool after_time)
{
	while (*text != '\0')
	{
		size_t len = strspn(text, LETTERS);

		if (len > 0
				? take_word(pattern, text, len)
				: (*text != '-' || after_time) && take_offset(pattern, text))
			return true;
		after_time |= *text == ':';
		text += Max(len, 1);
	}
	return false;
}

void
sc_pattern_find_literal_zone(ScPattern *pattern)
{
	const ScPatternToken *token = pattern->tokens;
	const ScPatternToken *end = token + pattern->ntokens;
	bool in_time = false;  /* was the last field a part of the time? */
	bool hyphened = false; /* is the time written as 23-59-59? */

	if (sc_pattern_tells(pattern, SC_PATTERN_ZONE))
		return;
	while (token < end)
	{
		char text[SC_PATTERN_MAX_TOKENS + 1] = {0};
		size_t len = 0;

		for (; token < end && token->literal != '\0'; token++)
			text[len++] = token->literal;
		if (search_literal(pattern, text, in_time && !hyphened))
			return;

		for (; token < end && token->literal == '\0'; token++)
		{
			in_time = token->field >= SC_PATTERN_HOUR &&
					  token->field <= SC_PATTERN_MERIDIEM;
			if (token->field == SC_PATTERN_HOUR)
				hyphened = token + 1 < end && token[1].literal == '-';
		}
	}
}

void
sc_pattern_check_literal_zone(const ScPattern *pattern)
{
	if (pattern->literal_zone == SC_LITERAL_ZONE_VARYING)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("timestamp_format \"%s\" cannot be used for type %s",
					pattern->source, "timestamp with time zone"),
			 errdetail(
				 "Its text names a time zone whose offset has changed over the years."),
			 errhint("Write TZ in place of the zone's name.")));
}

/*-------------------------------------------------------------------------
 *
 * pattern_server.c
 *	  The server's part in date patterns: errors, and the rarer fields.
 *
 * The parts of a value that tell its date go to the server's to_date() code.
 * That forgives fields that are out of range or disagree, so its answer counts
 * only if to_char() gives every one of those parts back.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/formatting.h"

#include "compat/datetime.h"
#include "value/datetime/pattern.h"

/* The sample is 2003-11-23 13:45:56, whose year even one digit can name. */
#define SAMPLE_YEAR 2003
#define SAMPLE_DAYS 1422
#define SAMPLE_SECONDS 49556

static bool
tells_date(const ScPatternToken *token)
{
	return token->field <= SC_PATTERN_RARE;
}

static char *
token_pattern(const ScPatternToken *token)
{
	return psprintf("%s%s", token->translated ? "TM" : "FM", token->keyword);
}

static char *
format_moment(DateADT days, int seconds, const char *pattern)
{
	Timestamp value = days * USECS_PER_DAY + seconds * USECS_PER_SEC;

	return TextDatumGetCString(
		DirectFunctionCall2Coll(timestamp_to_char, DEFAULT_COLLATION_OID,
								TimestampGetDatum(value),
								CStringGetTextDatum(pattern)));
}

/* Does to_char() write this piece for the token, padding and case aside? */
static bool
piece_agrees(const ScPatternToken *token, ScPatternText piece, DateADT days)
{
	char *expected = format_moment(days, 0, token_pattern(token));
	char *found = pnstrdup(piece.start, piece.len);

	if (token->shape == SC_SHAPE_NUMBER)
		return strtol(expected, NULL, 10) == strtol(found, NULL, 10);
	return pg_strcasecmp(expected, found) == 0 ||
		   (token->translated &&
			strcmp(expected,
				   str_toupper(found, piece.len, DEFAULT_COLLATION_OID)) == 0);
}

static bool
read_rare_date(const ScPattern *pattern, const ScPatternText *pieces,
			   DateADT *days)
{
	StringInfoData value;
	StringInfoData format;

	initStringInfo(&value);
	initStringInfo(&format);
	for (int i = 0; i < pattern->ntokens; i++)
	{
		if (!tells_date(&pattern->tokens[i]))
			continue;

		/* A word of limited length may have been cut inside a character. */
		if (!pg_verifymbstr(pieces[i].start, (int) pieces[i].len, true))
			return false;
		appendBinaryStringInfo(&value, pieces[i].start, (int) pieces[i].len);
		appendStringInfoChar(&value, ' ');
		appendStringInfo(&format, "%s ", token_pattern(&pattern->tokens[i]));
	}
	if (!sc_try_to_date(value.data, format.data, days))
		return false;
	for (int i = 0; i < pattern->ntokens; i++)
	{
		if (tells_date(&pattern->tokens[i]) &&
			!piece_agrees(&pattern->tokens[i], pieces[i], *days))
			return false;
	}
	return true;
}

/* Can the server read a pattern's fields together, and do they tell a year? */
static bool
rare_date_is_readable(const ScPattern *pattern)
{
	ScPatternText pieces[SC_PATTERN_MAX_TOKENS] = {0};
	DateADT days;

	for (int i = 0; i < pattern->ntokens; i++)
	{
		if (!tells_date(&pattern->tokens[i]))
			continue;
		pieces[i].start = format_moment(SAMPLE_DAYS, 0,
										token_pattern(&pattern->tokens[i]));
		pieces[i].len = strlen(pieces[i].start);
	}
	return read_rare_date(pattern, pieces, &days) && days <= SAMPLE_DAYS &&
		   days >= date2j(SAMPLE_YEAR - 1, 12, 1) - POSTGRES_EPOCH_JDATE;
}

ScPattern *
sc_pattern_for_option(const char *option, const char *source)
{
	static const struct
	{
		const char *detail;
		const char *hint;
	} faults[] = {
		[SC_PATTERN_TOO_LONG] =
			{"The pattern has more than " CppAsString2(
				 SC_PATTERN_MAX_TOKENS) " fields and other characters.",
			 "Load the column as text and convert it afterwards."},
		[SC_PATTERN_REPEATS] = {"The pattern has a field twice.",
								"MM is the month, and MI is the minute."},
		[SC_PATTERN_LACKS_DATE] =
			{"The pattern's fields do not determine a date.",
			 "Use the patterns of to_timestamp(), as in DD/MM/YYYY."},
		[SC_PATTERN_LACKS_TIME] =
			{"The pattern has part of a time without the larger units.",
			 "Write a time as HH24:MI:SS, and put a T before it in double quotes."},
		[SC_PATTERN_LACKS_MERIDIEM] =
			{"The pattern has a 12-hour clock without AM or PM.",
			 "Use HH24 for the 24-hour clock, or add AM."},
	};
	ScPattern *pattern = palloc(sizeof(ScPattern));
	ScPatternFault fault = sc_pattern_compile(pstrdup(source), pattern);

	if (fault == SC_PATTERN_SOUND &&
		sc_pattern_tells(pattern, SC_PATTERN_RARE) &&
		!rare_date_is_readable(pattern))
		fault = SC_PATTERN_LACKS_DATE;
	if (fault != SC_PATTERN_SOUND)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("invalid %s \"%s\"", option, source),
						errdetail("%s", faults[fault].detail),
						errhint("%s", faults[fault].hint)));
	sc_pattern_find_literal_zone(pattern);
	return pattern;
}

/* Write the sample as the pattern would have it, for a hint. */
static char *
sample_value(const ScPattern *pattern)
{
	TimestampTz sample = DatumGetTimestampTz(DirectFunctionCall1(
		timestamp_timestamptz,
		TimestampGetDatum(SAMPLE_DAYS * USECS_PER_DAY +
						  SAMPLE_SECONDS * USECS_PER_SEC)));

	return TextDatumGetCString(
		DirectFunctionCall2Coll(timestamptz_to_char, DEFAULT_COLLATION_OID,
								TimestampTzGetDatum(sample),
								CStringGetTextDatum(pattern->source)));
}

static void
report_misfit(const char *option, const ScPattern *pattern, const char *text,
			  int sqlstate, const char *detail)
{
	char *sample = sample_value(pattern);

	ereport(ERROR, (errcode(sqlstate),
					errmsg("value \"%s\" does not fit %s \"%s\"", text, option,
						   pattern->source),
					detail != NULL ? errdetail("%s", detail) : 0,
					errhint("This pattern reads 23 November 2003 from \"%s\". "
							"Correct the value, or change %s.",
							sample, option)));
}

static bool
is_zone_abbreviation(ScPatternText name)
{
	int offset;
	int type = sc_decode_abbreviation(asc_tolower(name.start, name.len),
									  &offset);

	return name.len <= TOKMAXLEN && type != UNKNOWN_FIELD;
}

static char *
spell_iso(const ScMoment *moment, ScPatternText zone_name)
{
	int offset = abs(moment->offset);
	StringInfoData iso;
	int year;
	int month;
	int day;

	j2date(moment->days + POSTGRES_EPOCH_JDATE, &year, &month, &day);
	initStringInfo(&iso);
	appendStringInfo(&iso, "%04d-%02d-%02d %02u:%02u:%02u.%06u",
					 year > 0 ? year : 1 - year, month, day,
					 moment->seconds / SECS_PER_HOUR,
					 moment->seconds / SECS_PER_MINUTE % MINS_PER_HOUR,
					 moment->seconds % SECS_PER_MINUTE, moment->usecs);
	if (zone_name.len > 0)
		appendStringInfo(&iso, " %.*s", (int) zone_name.len, zone_name.start);
	else if (moment->has_offset)
		appendStringInfo(&iso, "%c%02d:%02d:%02d",
						 moment->offset < 0 ? '-' : '+',
						 offset / SECS_PER_HOUR,
						 offset / SECS_PER_MINUTE % MINS_PER_HOUR,
						 offset % SECS_PER_MINUTE);
	if (year <= 0)
		appendStringInfoString(&iso, " BC");
	return iso.data;
}

/* Like the input functions, overlook white space around a value. */
static bool
match_trimmed(const ScPattern *pattern, const char *text,
			  ScPatternMatch *match, ScPatternText *pieces)
{
	size_t len = strlen(text);
	char *padded = palloc0(len + SC_PADDING);

	memcpy(padded, text, len + 1);
	if (sc_pattern_match(pattern, padded, len, match, pieces))
		return true;
	while (len > 0 && scanner_isspace(padded[len - 1]))
		len--;
	for (; len > 0 && scanner_isspace(*padded); len--)
		padded++;
	return sc_pattern_match(pattern, padded, len, match, pieces);
}

char *
sc_pattern_respell(const char *option, const ScPattern *pattern,
				   const char *text)
{
	ScPatternText pieces[SC_PATTERN_MAX_TOKENS];
	ScPatternMatch match;
	ScMoment moment = {0};

	if (!match_trimmed(pattern, text, &match, pieces))
		report_misfit(option, pattern, text, ERRCODE_INVALID_DATETIME_FORMAT,
					  NULL);
	if (sc_pattern_tells(pattern, SC_PATTERN_RARE)
			? !read_rare_date(pattern, pieces, &moment.days)
			: !sc_pattern_date(pattern, &match, &moment.days))
		report_misfit(option, pattern, text, ERRCODE_DATETIME_FIELD_OVERFLOW,
					  "There is no such date.");
	if (!sc_pattern_time(pattern, &match, &moment))
		report_misfit(option, pattern, text, ERRCODE_DATETIME_FIELD_OVERFLOW,
					  "There is no such time.");
	if (match.zone_name.len > 0 && !is_zone_abbreviation(match.zone_name))
		report_misfit(option, pattern, text, ERRCODE_INVALID_DATETIME_FORMAT,
					  "The time zone abbreviation is not known.");
	return spell_iso(&moment, match.zone_name);
}

/*-------------------------------------------------------------------------
 *
 * pattern_reference.c
 *	  A plain matcher for date patterns without rare fields.
 *
 *-------------------------------------------------------------------------
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "datetime_reference.h"

typedef struct Reading
{
	const char *text;
	PlainMoment *moment;
	int number; /* the last one read */
	int sign;
	int zone_minutes;
	int afternoon; /* or -1 */
} Reading;

static bool
take_text(Reading *reading, const char *wanted)
{
	if (strncasecmp(reading->text, wanted, strlen(wanted)) != 0)
		return false;
	reading->text += strlen(wanted);
	return true;
}

/* Returns the number of digits, or 0 if there are too few. */
static int
take_number(Reading *reading, const ScPatternToken *token)
{
	int len = 0;

	reading->number = 0;
	for (; len < token->max_len && isdigit((unsigned char) *reading->text);
		 len++)
		reading->number = 10 * reading->number + *reading->text++ - '0';
	return len >= token->min_len ? len : 0;
}

static bool
take_field(Reading *reading, const ScPatternToken *token)
{
	struct tm *tm = &reading->moment->tm;
	int *const targets[] = {[SC_PATTERN_YEAR] = &tm->tm_year,
							[SC_PATTERN_MONTH] = &tm->tm_mon,
							[SC_PATTERN_DAY] = &tm->tm_mday,
							[SC_PATTERN_HOUR] = &tm->tm_hour,
							[SC_PATTERN_MINUTE] = &tm->tm_min,
							[SC_PATTERN_SECOND] = &tm->tm_sec,
							[SC_PATTERN_ZONE_MINUTE] = &reading->zone_minutes};

	if (take_number(reading, token) == 0)
		return false;
	if (token->field == SC_PATTERN_DAY_SECOND)
	{
		tm->tm_hour = reading->number / 3600;
		tm->tm_min = reading->number / 60 % 60;
		tm->tm_sec = reading->number % 60;
	}
	else if (strcmp(token->keyword, "YY") == 0)
		tm->tm_year = 1970 + (reading->number + 30) % 100;
	else
		*targets[token->field] = reading->number;
	return true;
}

static bool
take_name(Reading *reading, const ScPatternToken *token)
{
	static const char *const layouts[2][2] = {{"%a", "%A"}, {"%b", "%B"}};
	bool month = token->field == SC_PATTERN_MONTH;

	for (int i = 0; i < (month ? 12 : 7); i++)
	{
		struct tm tm = {.tm_mon = i, .tm_wday = i % 7};
		char name[20];

		strftime(name, sizeof(name),
				 layouts[month][token->shape == SC_SHAPE_FULL_NAME], &tm);
		if (!take_text(reading, name))
			continue;
		if (month)
			reading->moment->tm.tm_mon = i + 1;
		else
			reading->moment->tm.tm_wday = i;
		return true;
	}
	return false;
}

static const char *
ordinal(int number)
{
	if (number % 100 >= 11 && number % 100 <= 13)
		return "th";
	return number % 10 == 1	  ? "st"
		   : number % 10 == 2 ? "nd"
		   : number % 10 == 3 ? "rd"
							  : "th";
}

static bool
take_fraction(Reading *reading, const ScPatternToken *token)
{
	int len = take_number(reading, token);

	reading->moment->usecs = reading->number;
	for (int i = len; i < 6; i++)
		reading->moment->usecs *= 10;
	return len > 0;
}

static bool
take_zone_hours(Reading *reading, const ScPatternToken *token)
{
	reading->sign = take_text(reading, "+") ? 1 : -take_text(reading, "-");
	if (reading->sign == 0 || take_number(reading, token) == 0)
		return false;
	reading->moment->has_offset = true;
	reading->moment->offset = 3600L * reading->sign * reading->number;
	return reading->number < 16;
}

static bool
take_token(Reading *reading, const ScPatternToken *token)
{
	const char *start = reading->text;

	switch (token->shape)
	{
		case SC_SHAPE_NUMBER:
			return take_field(reading, token);
		case SC_SHAPE_LITERAL:
			return *reading->text++ == token->literal;
		case SC_SHAPE_SPACES:
			reading->text += strspn(start, " ");
			return *start == ' ';
		case SC_SHAPE_FRACTION:
			return take_fraction(reading, token);
		case SC_SHAPE_SHORT_NAME:
		case SC_SHAPE_FULL_NAME:
			return take_name(reading, token);
		case SC_SHAPE_MERIDIEM:
			reading->afternoon =
				take_text(reading, token->keyword[1] == '.' ? "p.m." : "pm");
			return reading->afternoon ||
				   take_text(reading,
							 token->keyword[1] == '.' ? "a.m." : "am");
		case SC_SHAPE_ORDINAL:
			return take_text(reading, ordinal(reading->number));
		case SC_SHAPE_SIGNED_HOURS:
			return take_zone_hours(reading, token);
		case SC_SHAPE_OFFSET:
		case SC_SHAPE_ZONE:
			return plain_zone(&reading->text, token->shape == SC_SHAPE_ZONE,
							  reading->moment) &&
				   (!isalpha((unsigned char) *start) ||
					!isalpha((unsigned char) *reading->text));
		default:
			abort();
	}
}

bool
plain_pattern(const ScPattern *pattern, const char *text, PlainMoment *moment)
{
	Reading reading = {.text = text, .moment = moment, .afternoon = -1};
	int *hour = &moment->tm.tm_hour;

	for (int i = 0; i < pattern->ntokens; i++)
	{
		const ScPatternToken *token = &pattern->tokens[i];

		if (!take_token(&reading, token))
			return false;
		if (token->shape == SC_SHAPE_FULL_NAME &&
			(i + 1 == pattern->ntokens || token[1].shape != SC_SHAPE_SPACES))
			reading.text += strspn(reading.text, " ");
	}
	if (reading.afternoon >= 0)
	{
		if (*hour < 1 || *hour > 12)
			return false;
		*hour += 12 * (reading.afternoon - (*hour == 12));
	}
	moment->offset += 60L * reading.sign * reading.zone_minutes;
	return *reading.text == '\0' && reading.zone_minutes < 60;
}

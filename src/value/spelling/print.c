/*-------------------------------------------------------------------------
 *
 * print.c
 *	  Printing numbers and dates as the options of an export spell them.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include <strings.h>

#include "value/base/digits.h"
#include "value/datetime/datetime.h"
#include "value/spelling/print.h"

#define GROUP 3

/* Put a separator in the place of "removed" bytes, and return the new end. */
static inline char *
insert_separator(const ScSeparator *separator, char *at, size_t removed,
				 char *end)
{
	if (separator->len == 1 && removed == 1)
	{
		*at = separator->bytes[0];
		return end;
	}
	memmove(at + separator->len, at + removed, (size_t) (end - at) - removed);
	memcpy(at, separator->bytes, separator->len);
	return end + separator->len - removed;
}

/* This works from right to left, so that the places still to do stay put. */
char *
sc_insert_separators(const ScNumberSpelling *spelling, char *text, char *end)
{
	char *digits = text + (*text == '-');
	char *point = digits;

	while (point < end && sc_is_digit(*point))
		point++;
	if (point < end && *point == '.')
		end = insert_separator(&spelling->decimal, point, 1, end);

	while (spelling->thousands.len > 0 && point - digits > GROUP)
	{
		point -= GROUP;
		end = insert_separator(&spelling->thousands, point, 0, end);
	}
	return end;
}

char *
sc_print_spelled_number(const ScValueType *type, const char *stored,
						size_t size, char *dest)
{
	const ScNumberSpelling *spelling = type->state;
	char *end;

	if (spelling->thousands.len > 0 && size > SC_LONGEST_GROUPED_PAYLOAD)
		return NULL;
	end = spelling->print_plain(type, stored, size, dest);
	return end != NULL ? sc_insert_separators(spelling, dest, end) : NULL;
}

typedef struct PrintedKeyword
{
	const char *name;
	ScDatePart part;
	uint8_t width;
} PrintedKeyword;

static const PrintedKeyword keywords[] = {
	{"YYYY", SC_PART_YEAR, 4},
	{"YY", SC_PART_YEAR_OF_CENTURY, 2},
	{"MM", SC_PART_MONTH, 2},
	{"DD", SC_PART_DAY, 2},
	{"HH24", SC_PART_HOUR, 2},
	{"HH12", SC_PART_HOUR_OF_TWELVE, 2},
	{"HH", SC_PART_HOUR_OF_TWELVE, 2},
	{"MI", SC_PART_MINUTE, 2},
	{"SS", SC_PART_SECOND, 2},
	{"FF1", SC_PART_FRACTION, 1},
	{"FF2", SC_PART_FRACTION, 2},
	{"FF3", SC_PART_FRACTION, 3},
	{"FF4", SC_PART_FRACTION, 4},
	{"FF5", SC_PART_FRACTION, 5},
	{"FF6", SC_PART_FRACTION, 6},
	{"MS", SC_PART_FRACTION, 3},
	{"US", SC_PART_FRACTION, 6},
	{"MON", SC_PART_MONTH_NAME, 3},
	{"MONTH", SC_PART_MONTH_NAME, SC_LONGEST_DATE_STEP},
	{"DY", SC_PART_WEEKDAY_NAME, 3},
	{"DAY", SC_PART_WEEKDAY_NAME, SC_LONGEST_DATE_STEP},
	{"AM", SC_PART_MERIDIEM, 2},
	{"PM", SC_PART_MERIDIEM, 2},
	{"TZH", SC_PART_ZONE_HOURS, 2},
	{"TZM", SC_PART_ZONE_MINUTES, 2},
	{"OF", SC_PART_ZONE_OFFSET, 2},
};

static bool
is_lower(char c)
{
	return c >= 'a' && c <= 'z';
}

static bool
is_letter(char c)
{
	return is_lower((char) (c | 0x20));
}

/* Make the step of a keyword that must come next in the source. */
static bool
compile_keyword(const char *name, const char **source, ScDateStep *step)
{
	bool unpadded = strncmp(*source, "FM", 2) == 0;
	const char *written = *source + (unpadded ? 2 : 0);

	for (size_t i = 0; i < sizeof(keywords) / sizeof(keywords[0]); i++)
	{
		const PrintedKeyword *keyword = &keywords[i];

		if (strcmp(keyword->name, name) != 0 ||
			strncasecmp(written, name, strlen(name)) != 0)
			continue;
		*step = (ScDateStep){keyword->part,
							 keyword->width,
							 unpadded,
							 {written[0], written[1]}};
		*source = written + strlen(name);

		/* FM does not apply to all of the keywords of a fraction or a zone. */
		return !unpadded || (keyword->part != SC_PART_FRACTION &&
							 keyword->part < SC_PART_ZONE_HOURS);
	}
	return false;
}

/*
 * The pattern's tokens tell where to_char() finds keywords.  But they are made
 * for reading, and leave out what matters only in writing: case, prefixes and
 * runs of spaces.  So we go through the source beside them.
 */
bool
sc_date_steps_compile(const ScPattern *pattern, ScDateSteps *into)
{
	const char *source = pattern->source;
	const ScPatternToken *token = pattern->tokens;
	const ScPatternToken *end = token + pattern->ntokens;
	bool quoted = false;

	into->count = 0;
	while (*source != '\0')
	{
		ScDateStep *step = &into->steps[into->count];

		if (*source == '"')
		{
			quoted = !quoted;
			source++;
			continue;
		}
		if (token == end || *source == '\\')
			return false;

		if (token->keyword != NULL)
		{
			if (quoted || !compile_keyword(token->keyword, &source, step))
				return false;
		}
		else
		{
			/* A bare letter could be a suffix that the tokens do not show. */
			if (*source != token->literal || (is_letter(*source) && !quoted))
				return false;
			*step = (ScDateStep){.spelling = {*source++}};
		}
		into->count++;
		token++;
	}
	return token == end;
}

/* A local time, taken apart. */
typedef struct LocalTime
{
	ScCivilDate date;
	int32_t days;
	uint32_t seconds; /* of the day */
	uint32_t usecs;
	int32_t offset; /* seconds east of Greenwich */
} LocalTime;

static SC_ALWAYS_INLINE char *
put_number(char *dest, const ScDateStep *step, uint32_t number)
{
	size_t width = step->width;

	while (sc_unlikely(step->unpadded) && width > 1 &&
		   number < sc_pow10(width - 1))
		width--;
	if (width != 2)
		return sc_put_digits(dest, number, width);
	dest[0] = (char) ('0' + number / 10);
	dest[1] = (char) ('0' + number % 10);
	return dest + 2;
}

/*
 * The first letter has the case of the keyword's first, the rest its second.
 */
static char *
put_word(char *dest, const ScDateStep *step, const char *word)
{
	size_t len = 0;

	for (; len < step->width && word[len] != '\0'; len++)
		dest[len] = (char) (is_lower(step->spelling[len > 0])
								? word[len] | 0x20
								: word[len] & ~0x20);
	for (; len < step->width && !step->unpadded; len++)
		dest[len] = ' ';
	return dest + len;
}

static char *
put_zone(char *dest, const ScDateStep *step, int32_t offset)
{
	uint32_t seconds = (uint32_t) (offset < 0 ? -offset : offset);

	if (step->part != SC_PART_ZONE_MINUTES)
	{
		*dest++ = offset < 0 ? '-' : '+';
		dest = put_number(dest, step, seconds / 3600);
		if (step->part == SC_PART_ZONE_HOURS || seconds % 3600 == 0)
			return dest;
		*dest++ = ':';
	}
	return put_number(dest, step, seconds / 60 % 60);
}

static SC_ALWAYS_INLINE char *
put_step(char *dest, const ScDateStep *step, const LocalTime *time)
{
	switch (step->part)
	{
		case SC_PART_LITERAL:
			*dest = step->spelling[0];
			return dest + 1;
		case SC_PART_YEAR:
			return put_number(dest, step, time->date.year);
		case SC_PART_YEAR_OF_CENTURY:
			return put_number(dest, step, time->date.year % 100);
		case SC_PART_MONTH:
			return put_number(dest, step, time->date.month);
		case SC_PART_DAY:
			return put_number(dest, step, time->date.day);
		case SC_PART_HOUR:
			return put_number(dest, step, time->seconds / 3600);
		case SC_PART_HOUR_OF_TWELVE:
			return put_number(dest, step,
							  (time->seconds / 3600 + 11) % 12 + 1);
		case SC_PART_MINUTE:
			return put_number(dest, step, time->seconds / 60 % 60);
		case SC_PART_SECOND:
			return put_number(dest, step, time->seconds % 60);
		case SC_PART_FRACTION:
			return put_number(dest, step,
							  time->usecs /
								  (uint32_t) sc_pow10(6 - step->width));
		case SC_PART_MONTH_NAME:
			return put_word(dest, step, sc_month_name(time->date.month));
		case SC_PART_WEEKDAY_NAME:
			return put_word(dest, step,
							sc_weekday_name(sc_weekday(time->days)));
		case SC_PART_MERIDIEM:
			return put_word(dest, step,
							time->seconds < SC_SECS_PER_DAY / 2 ? "AM" : "PM");
		default:
			return put_zone(dest, step, time->offset);
	}
}

/* Print a local time that is given in seconds since the calendar's start. */
static char *
print_local_time(const ScDateSteps *steps, uint64_t local, uint32_t usecs,
				 int32_t offset, char *dest)
{
	LocalTime time = {.seconds = local % SC_SECS_PER_DAY,
					  .usecs = usecs,
					  .offset = offset};

	if (local >= SC_CALENDAR_SECONDS)
		return NULL;
	time.days = SC_FIRST_DAY + (int32_t) (local / SC_SECS_PER_DAY);
	time.date = sc_civil_from_days(time.days);

	for (int i = 0; i < steps->count; i++)
		dest = put_step(dest, &steps->steps[i], &time);
	return dest;
}

/* Microseconds since the calendar's start; earlier times wrap around. */
static inline uint64_t
calendar_usecs(const char *stored)
{
	return sc_load(stored, 8) -
		   (uint64_t) (SC_FIRST_SECOND * SC_USECS_PER_SEC);
}

char *
sc_print_patterned_date(const ScValueType *type, const char *stored,
						size_t size, char *dest)
{
	uint32_t days = (uint32_t) sc_load(stored, 4) - (uint32_t) SC_FIRST_DAY;

	return print_local_time(type->state, (uint64_t) days * SC_SECS_PER_DAY, 0,
							0, dest);
}

char *
sc_print_patterned_timestamp(const ScValueType *type, const char *stored,
							 size_t size, char *dest)
{
	const ScDateSteps *steps = type->state;
	uint64_t usecs = calendar_usecs(stored) +
					 (int64_t) steps->offset * SC_USECS_PER_SEC;

	return print_local_time(steps, usecs / SC_USECS_PER_SEC,
							usecs % SC_USECS_PER_SEC, 0, dest);
}

char *
sc_print_patterned_timestamptz(const ScValueType *type, const char *stored,
							   size_t size, char *dest)
{
	uint64_t usecs = calendar_usecs(stored);
	uint64_t utc = usecs / SC_USECS_PER_SEC;
	const ScZoneSpan *span = sc_zone_span(type->settings->dates->zone,
										  SC_FIRST_SECOND + (int64_t) utc);

	if (!span->known)
		return NULL;
	return print_local_time(type->state, utc + span->offset,
							usecs % SC_USECS_PER_SEC, span->offset, dest);
}

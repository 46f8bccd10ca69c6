/*-------------------------------------------------------------------------
 *
 * datetime_reference.c
 *	  Plain date parsers and printers, and their comparison with the fast ones.
 *
 *-------------------------------------------------------------------------
 */
#include <ctype.h>
#include <math.h>

#include "datetime_reference.h"
#include "guard_page.h"

#define UNIX_SECONDS INT64_C(946684800)
#define DAY INT64_C(86400)
#define MILLION INT64_C(1000000)

/* The zone cycles through these; the last of its spans is not known. */
static const struct
{
	int32_t offset;
	const char *label;
} offsets[] = {{-17762, "-04:56:02"}, {3600, "+01"},	 {7200, "+02"},
			   {7200, "+02"},		  {-36000, "-10"},	 {50400, "+14"},
			   {20700, "+05:45"},	  {-1800, "-00:30"}, {0, "+00"}};

#define NOFFSETS (int) (sizeof(offsets) / sizeof(offsets[0]))

/* From 1750 to 2400 or so, in bursts of four that lie hours to days apart. */
int64_t
test_transition(int number)
{
	static const int64_t within_burst[] = {0, 7 * 3600, 3 * DAY, 40 * DAY};

	return -91000 * DAY + number / 4 * (1587 * DAY + 1861) +
		   within_burst[number % 4];
}

static const ScZone *
test_zone(void)
{
	static ScZone *zone;

	if (zone != NULL)
		return zone;
	zone = calloc(1, sizeof(ScZone) +
						 (TEST_TRANSITIONS + 2) * sizeof(ScZoneSpan));
	for (int i = 0; i < TEST_TRANSITIONS; i++)
	{
		ScZoneSpan *span = &zone->spans[i];

		*span = (ScZoneSpan){test_transition(i),
							 offsets[i % NOFFSETS].offset,
							 true,
							 {"", 0},
							 {" ABCDEFGHIJ", 11}};
		span->numeric.len = snprintf(span->numeric.text,
									 sizeof(span->numeric.text), "%s",
									 offsets[i % NOFFSETS].label);
	}
	zone->spans[TEST_TRANSITIONS].end = SC_ZONE_FOREVER;
	zone->spans[TEST_TRANSITIONS + 1].end = SC_ZONE_FOREVER;
	sc_zone_build_index(zone);
	return zone;
}

static int
transitions_until(int64_t utc)
{
	int count = 0;

	while (count < TEST_TRANSITIONS && test_transition(count) <= utc)
		count++;
	return count;
}

/* Weigh both readings of a local time, case by case. */
static bool
local_to_utc(int64_t *seconds)
{
	int next = transitions_until(*seconds - DAY);
	int64_t by_old = *seconds - offsets[next % NOFFSETS].offset;
	int64_t by_new = *seconds - offsets[(next + 1) % NOFFSETS].offset;
	bool old_holds = by_old < test_transition(next);
	bool new_holds = by_new >= test_transition(next);

	if (old_holds && new_holds) /* repeated */
		*seconds = by_new;
	else if (!old_holds && !new_holds) /* skipped */
		*seconds = by_old;
	else
		*seconds = old_holds ? by_old : by_new;
	return next + 1 < TEST_TRANSITIONS;
}

/* Take text shaped like the model, in which '9' stands for any digit. */
static bool
take(const char **text, const char *model, int *first, int *second, int *third)
{
	int *numbers[] = {first, second, third};
	const char *next = *text;
	int count = 0;

	for (size_t i = 0; model[i] != '\0'; i++)
	{
		if (model[i] == '9' ? !isdigit((unsigned char) next[i])
							: next[i] != model[i])
			return false;
	}
	for (size_t i = 0; model[i] != '\0'; i++)
	{
		if (model[i] != '9')
			continue;
		if (i == 0 || model[i - 1] != '9')
			*numbers[count++] = 0;
		*numbers[count - 1] = 10 * *numbers[count - 1] + next[i] - '0';
	}
	*text += strlen(model);
	return true;
}

bool
plain_zone(const char **text, bool names, PlainMoment *moment)
{
	int sign = **text == '-' ? -1 : 1;
	int hours = 0;
	int minutes = 0;
	int seconds = 0;

	moment->has_offset = true;
	if (**text != '+' && **text != '-')
		return names && (take(text, "Z", NULL, NULL, NULL) ||
						 take(text, "UTC", NULL, NULL, NULL));
	++*text;
	if (!take(text, "99", &hours, NULL, NULL))
		return false;
	if (!take(text, ":99:99", &minutes, &seconds, NULL) &&
		!take(text, ":99", &minutes, NULL, NULL))
		take(text, "99", &minutes, NULL, NULL);
	moment->offset = sign * (hours * 3600L + minutes * 60L + seconds);
	return hours < 16 && minutes < 60 && seconds < 60;
}

static bool
plain_time(const char **text, PlainMoment *moment)
{
	struct tm *tm = &moment->tm;
	char fraction[20] = "";
	size_t digits;

	if (!take(text, "99:99:99", &tm->tm_hour, &tm->tm_min, &tm->tm_sec))
		return take(text, "99:99", &tm->tm_hour, &tm->tm_min, NULL);
	if (**text != '.')
		return true;
	digits = strspn(*text + 1, "0123456789");
	if (digits == 0 || digits > 15)
		return false;
	memcpy(fraction, *text, digits + 1);
	moment->usecs = lrint(strtod(fraction, NULL) * 1e6);
	*text += digits + 1;
	return true;
}

static bool
plain_iso(DateKind kind, const char *text, PlainMoment *moment)
{
	struct tm *tm = &moment->tm;

	if (kind == KIND_TIME)
		return plain_time(&text, moment) && *text == '\0';
	if (!take(&text, "9999-99-99", &tm->tm_year, &tm->tm_mon, &tm->tm_mday))
		return false;
	if (*text == '\0')
		return true;
	if (strchr(" T", *text++) == NULL || !plain_time(&text, moment))
		return false;
	if (*text == '\0')
		return true;
	text += *text == ' ';
	return plain_zone(&text, true, moment) && *text == '\0';
}

/* The stored value.  Years and months in the moment are as people count. */
static bool
plain_value(DateKind kind, int typmod, const PlainMoment *moment,
			int64_t *value)
{
	struct tm tm = moment->tm;
	int64_t unit = typmod < 0 ? 1 : lrint(pow(10, 6 - typmod));
	int64_t seconds;

	tm.tm_year -= 1900;
	tm.tm_mon--;
	seconds = timegm(&tm) - UNIX_SECONDS;
	if (moment->tm.tm_year < 1 || tm.tm_mon + 1 != moment->tm.tm_mon ||
		tm.tm_mday != moment->tm.tm_mday || tm.tm_hour != moment->tm.tm_hour ||
		tm.tm_min != moment->tm.tm_min || tm.tm_sec != moment->tm.tm_sec ||
		(moment->tm.tm_wday >= 0 && tm.tm_wday != moment->tm.tm_wday))
		return false;
	if (kind == KIND_DATE)
	{
		*value = (int64_t) floor((double) seconds / DAY);
		return true;
	}
	if (kind == KIND_TIMESTAMPTZ && moment->has_offset)
		seconds -= moment->offset;
	else if (kind == KIND_TIMESTAMPTZ && !local_to_utc(&seconds))
		return false;
	*value = seconds * MILLION + moment->usecs;
	*value = (*value + (*value < 0 ? -unit : unit) / 2) / unit * unit;
	return true;
}

/* Room for "size" bytes and padding, all filled, in one of two buffers. */
static char *
guarded(int which, size_t size, char filler)
{
	static char *ends[2];

	if (ends[which] == NULL)
		ends[which] = map_guarded();
	return memset(ends[which] - SC_PADDING - size, filler, size + SC_PADDING);
}

static char *
guarded_input(const void *bytes, size_t size, char filler)
{
	return memcpy(guarded(0, size, filler), bytes, size);
}

static bool
parser_agrees(ScValueParser parse, const ScValueType *type, const char *text,
			  size_t size, const int64_t *expected)
{
	static const char fillers[] = "1:. +Zm\xff";
	size_t len = strlen(text);

	for (size_t i = 0; i < sizeof(fillers); i++)
	{
		char *input = guarded_input(text, len, fillers[i]);
		char *dest = guarded(1, len + SC_DATETIME_PARSE_SLACK + i % 8, 'x');
		char *end = parse(type, input, len, dest);
		size_t gap = -(uintptr_t) dest % size;

		if (expected == NULL ? end != NULL
							 : end != dest + gap + size ||
								   memcmp(dest, "\0\0\0\0\0\0\0", gap) != 0 ||
								   memcmp(dest + gap, expected, size) != 0)
			return false;
	}
	return true;
}

static bool
check_parser(ScValueParser parse, DateKind kind, int typmod,
			 const ScPattern *pattern, const char *text)
{
	ScDateSettings dates = {.usual_t = true,
							.usual_z = true,
							.usual_utc = true,
							.zone = test_zone(),
							.date_pattern = pattern,
							.timestamp_pattern = pattern};
	ScValueSettings settings = {.dates = &dates};
	ScValueType type = {.settings = &settings, .typmod = typmod};
	PlainMoment moment = {
		.tm = {.tm_year = 2000, .tm_mon = 1, .tm_mday = 1, .tm_wday = -1}};
	int64_t value = 0;
	bool valid = (pattern != NULL ? plain_pattern(pattern, text, &moment)
								  : plain_iso(kind, text, &moment)) &&
				 plain_value(kind, typmod, &moment, &value);

	if (!parser_agrees(parse, &type, text, kind == KIND_DATE ? 4 : 8,
					   valid ? &value : NULL))
	{
		fprintf(stderr, "kind %d, typmod %d, pattern %s: \"%s\" should %s\n",
				kind, typmod, pattern != NULL ? pattern->source : "ISO", text,
				valid ? "be read otherwise" : "be declined");
		abort();
	}
	return valid;
}

bool
check_iso(DateKind kind, int typmod, const char *text)
{
	static const ScValueParser parsers[] = {sc_parse_date, sc_parse_time,
											sc_parse_timestamp,
											sc_parse_timestamptz};

	return check_parser(parsers[kind], kind, typmod, NULL, text);
}

bool
check_pattern(DateKind kind, int typmod, const char *pattern, const char *text)
{
	static const ScValueParser parsers[] = {sc_parse_patterned_date, NULL,
											sc_parse_patterned_timestamp,
											sc_parse_patterned_timestamptz};
	ScPatternText pieces[SC_PATTERN_MAX_TOKENS];
	size_t len = strlen(text);
	char *input = guarded_input(text, len, '1');
	ScPatternMatch match;
	ScPattern compiled;

	if (kind == KIND_TIME ||
		sc_pattern_compile(pattern, &compiled) != SC_PATTERN_SOUND)
		return false;

	/* What the server would be given must lie in order within the text. */
	if (sc_pattern_match(&compiled, input, len, &match, pieces))
	{
		const char *next = input;

		for (int i = 0; i < compiled.ntokens; i++)
		{
			if (pieces[i].start < next || pieces[i].len == 0 ||
				pieces[i].start + pieces[i].len > input + len)
				abort();
			next = pieces[i].start + pieces[i].len;
		}
	}
	return !sc_pattern_tells(&compiled, SC_PATTERN_RARE) &&
		   check_parser(parsers[kind], kind, typmod, &compiled, text);
}

static void
plain_clock(int64_t seconds, int64_t usecs, char *text)
{
	int len = sprintf(text, "%02d:%02d:%02d.%06d", (int) (seconds / 3600),
					  (int) (seconds / 60 % 60), (int) (seconds % 60),
					  (int) usecs);

	while (text[len - 1] == '0')
		len--;
	text[len - (text[len - 1] == '.')] = '\0';
}

static bool
plain_print(DateKind kind, const ScDateSettings *dates, int64_t value,
			char *text)
{
	static const char *const layouts[][2] = {{"%4Y-%m-%d", "%4Y-%m-%d"},
											 {"%m/%d/%4Y", "%d/%m/%4Y"},
											 {"%m.%d.%4Y", "%d.%m.%4Y"},
											 {"%m-%d-%4Y", "%d-%m-%4Y"},
											 {"%a %b %d", "%a %d %b"}};
	bool wordy = kind != KIND_DATE && dates->style == SC_STYLE_POSTGRES;
	int64_t usecs = (value % MILLION + MILLION) % MILLION;
	time_t seconds = kind == KIND_DATE
						 ? value * DAY
						 : value / MILLION - (value % MILLION < 0);
	int span = kind == KIND_TIMESTAMPTZ ? transitions_until(seconds) : 0;
	struct tm tm;

	if (kind == KIND_TIME)
	{
		plain_clock(seconds, usecs, text);
		return value >= 0 && value <= DAY * MILLION;
	}
	if (kind == KIND_TIMESTAMPTZ)
		seconds += offsets[span % NOFFSETS].offset;
	seconds += UNIX_SECONDS;
	if (gmtime_r(&seconds, &tm) == NULL || tm.tm_year + 1900 < 1 ||
		tm.tm_year + 1900 > 9999 || span == TEST_TRANSITIONS)
		return false;
	text += strftime(text, 20, layouts[dates->style + wordy][dates->day_first],
					 &tm);
	if (kind == KIND_DATE)
		return true;
	*text++ = ' ';
	plain_clock(tm.tm_hour * 3600 + tm.tm_min * 60 + tm.tm_sec, usecs, text);
	if (wordy)
		sprintf(text + strlen(text), " %04d", tm.tm_year + 1900);
	if (kind == KIND_TIMESTAMPTZ)
		sprintf(text + strlen(text), "%s",
				dates->style == SC_STYLE_ISO ? offsets[span % NOFFSETS].label
											 : " ABCDEFGHIJ");
	return true;
}

bool
check_print(DateKind kind, ScDateStyle style, bool day_first, int64_t value)
{
	static const ScValuePrinter printers[] = {sc_print_date, sc_print_time,
											  sc_print_timestamp,
											  sc_print_timestamptz};
	ScDateSettings dates = {.style = style,
							.day_first = day_first,
							.zone = test_zone()};
	ScValueSettings settings = {.dates = &dates};
	ScValueType type = {.settings = &settings};
	size_t size = kind == KIND_DATE ? 4 : 8;
	size_t room = 2 * size + SC_DATETIME_PRINT_SLACK;
	char *dest = guarded(1, room, 'x');
	char *end = printers[kind](&type, guarded_input(&value, size, -1), size,
							   dest);
	char text[100] = "";
	bool valid = plain_print(kind, &dates,
							 kind == KIND_DATE ? (int32_t) value : value,
							 text);

	if (valid ? end != dest + strlen(text) || strlen(text) > room ||
					memcmp(dest, text, strlen(text)) != 0
			  : end != NULL)
	{
		fprintf(stderr, "kind %d, style %d: %lld should be %s\n", kind, style,
				(long long) value, valid ? text : "declined");
		abort();
	}
	return valid;
}

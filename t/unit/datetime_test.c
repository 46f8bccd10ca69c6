/*-------------------------------------------------------------------------
 *
 * datetime_test.c
 *	  The date fast paths against their references.
 *
 *-------------------------------------------------------------------------
 */
#undef NDEBUG
#include <assert.h>
#include <stdio.h>

#include "datetime_reference.h"
#include "value_random.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Walk through the whole calendar a day at a time, in both directions. */
static void
test_calendar(void)
{
	ScCivilDate date = {1, 1, 1};
	int32_t days;

	for (int32_t day = SC_FIRST_DAY; day < SC_FIRST_DAY + SC_CALENDAR_DAYS;
		 day++)
	{
		ScCivilDate found = sc_civil_from_days(day);

		if (!sc_days_from_civil(date, &days))
			date = date.month == 12
					   ? (ScCivilDate){date.year + 1, 1, 1}
					   : (ScCivilDate){date.year, date.month + 1, 1};
		assert(sc_days_from_civil(date, &days) && days == day);
		assert(memcmp(&found, &date, sizeof(date)) == 0);
		date.day++;
	}
	assert(date.year == 9999 && date.month == 12 && date.day == 32);
}

static bool
check_either(DateKind kind, const char *pattern, const char *text)
{
	int typmod = random_below(8) - 1;

	return pattern != NULL ? check_pattern(kind, typmod, pattern, text)
						   : check_iso(kind, typmod, text);
}

/* A text that must be read, and all texts one small change away from it. */
static void
check_neighbours(DateKind kind, const char *pattern, const char *text)
{
	static const char others[] = "0123469/:;+,-. TZa\x80\xb0\xff";
	size_t len = strlen(text);
	char changed[100];

	assert(check_either(kind, pattern, text));
	for (int i = 0; i <= (int) len; i++)
	{
		snprintf(changed, sizeof(changed), "%.*s", i, text);
		check_either(kind, pattern, changed);
		for (size_t j = 0; j < 2 * strlen(others); j++)
		{
			snprintf(changed, sizeof(changed), "%.*s%c%s", i, text,
					 others[j / 2], text + sc_min(i + j % 2, len));
			check_either(kind, pattern, changed);
		}
	}
}

static void
test_iso(void)
{
	static const char *const timestamps[] = {
		"2024-02-29",
		"0001-01-01 00:00",
		"1900-02-28T23:59Z",
		"1999-12-31 23:59:59.5",
		"2000-02-29 19:09:09.999999 UTC",
		"2024-10-30T20:30:40.1234565-15:59:59",
		"9999-12-31 23:59:59.999999999999999 +0530",
	};

	for (size_t i = 0; i < LENGTH(timestamps); i++)
	{
		check_neighbours(KIND_DATE, NULL, timestamps[i]);
		check_neighbours(KIND_TIMESTAMP, NULL, timestamps[i]);
		check_neighbours(KIND_TIMESTAMPTZ, NULL, timestamps[i]);
	}
	check_neighbours(KIND_TIME, NULL, "20:09");
	check_neighbours(KIND_TIME, NULL, "23:59:59.99999950");
}

static void
test_rounding(void)
{
	char text[100];

	for (int i = 0; i < 20000; i++)
	{
		snprintf(text, sizeof(text), "%d-12-31 23:59:59.%0*d5",
				 1999 + random_below(2), 1 + i % 6,
				 random_below((int) sc_pow10(1 + i % 6)));
		assert(check_iso(KIND_TIMESTAMP, random_below(8) - 1, text));
	}
}

/* Local times at, and a second before, each quarter hour near a transition. */
static void
test_transitions(void)
{
	char text[100];

	for (int i = 0; i < TEST_TRANSITIONS; i++)
	{
		for (int j = 0; j < 40; j++)
		{
			time_t local = 946684800 + test_transition(i) +
						   (random_below(200) - 100) * INT64_C(900) - j % 2;
			struct tm tm;

			strftime(text, sizeof(text), "%F %T", gmtime_r(&local, &tm));
			assert(check_iso(KIND_TIMESTAMPTZ, -1, text) ||
				   i >= TEST_TRANSITIONS - 2);
		}
		for (int usecs = -1; usecs <= 0; usecs++)
			check_print(KIND_TIMESTAMPTZ, SC_STYLE_ISO, false,
						test_transition(i) * SC_USECS_PER_SEC + usecs);
	}
}

static void
test_printers(void)
{
	const int64_t day = INT64_C(86400000000);
	const int64_t edges[] = {INT64_MIN,
							 INT64_MAX,
							 0,
							 day,
							 SC_FIRST_DAY * day,
							 (SC_FIRST_DAY + SC_CALENDAR_DAYS) * day,
							 INT32_MIN,
							 INT32_MAX,
							 SC_FIRST_DAY,
							 SC_FIRST_DAY + SC_CALENDAR_DAYS};

	for (int i = 0; i < 20000; i++)
	{
		ScDateStyle style = i % 4;
		bool day_first = i / 4 % 2;
		int64_t days = SC_FIRST_DAY + 1 + random_below(SC_CALENDAR_DAYS - 1);
		int64_t unit = (int64_t) sc_pow10(random_below(8));
		int64_t time = (int64_t) (random_bits() % day) / unit * unit;

		assert(check_print(KIND_DATE, style, day_first, days));
		assert(check_print(KIND_TIME, style, day_first, time));
		assert(
			check_print(KIND_TIMESTAMP, style, day_first, days * day + time));
		assert(check_print(KIND_TIMESTAMPTZ, style, day_first,
						   days % 100000 * day + time));
	}
	for (size_t i = 0; i < 4 * LENGTH(edges); i++)
	{
		check_print(i % 4, SC_STYLE_ISO, false, edges[i / 4]);
		check_print(i % 4, SC_STYLE_ISO, false,
					(int64_t) ((uint64_t) edges[i / 4] - 1));
	}
}

static void
test_patterns(void)
{
	static const char *const cases[][2] = {
		{"DD/MM/YYYY", "29/2/2024"},
		{"YYMMDD", "691231"},
		{"FMMonth FMDDth, YYYY", "september 22nd, 1999"},
		{"Day,Month-DD-YYYY", "Friday   ,May      -31-2024"},
		{"Dy Mon DD HH24:MI:SS TZ YYYY", "Mon Jan  1 23:59:59 UTC 2024"},
		{"mm/dd/yy hh12:mi:ss.ms a.m.", "1/2/70 12:00:09.25 P.M."},
		{"YYYY-MM-DD\"T\"HH24MISSFF2TZHTZM", "2024-01-31T20304050-0030"},
		{"YYYY-MM SSSS.US OF", "2024-12 86399.000001 +15:59"},
	};

	for (size_t i = 0; i < LENGTH(cases); i++)
	{
		check_neighbours(KIND_DATE, cases[i][0], cases[i][1]);
		check_neighbours(KIND_TIMESTAMP, cases[i][0], cases[i][1]);
		check_neighbours(KIND_TIMESTAMPTZ, cases[i][0], cases[i][1]);
	}
}

int
main(void)
{
	test_calendar();
	test_iso();
	test_rounding();
	test_transitions();
	test_printers();
	test_patterns();
	return 0;
}

/*-------------------------------------------------------------------------
 *
 * interval_print.c
 *	  Printing intervals in each IntervalStyle.
 *
 * Months, days and the time each have a sign of their own, and the styles
 * differ mostly in how they show that.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/digits.h"
#include "value/base/settings.h"
#include "value/datetime/interval.h"

/* The parts of the time all have its sign, as the years have the months'. */
typedef struct Parts
{
	int64_t years;
	int64_t months;
	int64_t days;
	int64_t hours;
	int64_t minutes;
	int64_t seconds;
	int64_t usecs;
} Parts;

static inline uint64_t
magnitude(int64_t value)
{
	return (uint64_t) (value < 0 ? -value : value);
}

static inline char *
put_text(char *dest, const char *text)
{
	size_t len = strlen(text);

	memcpy(dest, text, len + 1);
	return dest + len;
}

/* No part has more than ten digits. */
static SC_ALWAYS_INLINE char *
put_number(char *dest, int64_t value)
{
	uint64_t rest = magnitude(value);

	dest = sc_put_sign(dest, value < 0);
	if (rest < 10)
		return sc_put(dest, '0' + rest, 1);
	if (rest < sc_pow10(8))
		return sc_put_significant(dest, sc_value_digits(rest));
	dest = sc_put_significant(dest, sc_value_digits(rest / sc_pow10(8)));
	return sc_put_digits(dest, rest % sc_pow10(8), 8);
}

static inline char *
put_two_digits(char *dest, uint64_t value)
{
	return sc_put(dest, (value / 10 | value % 10 << 8) | SC_BYTES('0'), 2);
}

/* Write a point and the microseconds, without trailing zeroes, if any. */
static inline char *
put_fraction(char *dest, int64_t usecs)
{
	if (usecs == 0)
		return dest;
	*dest = '.';
	dest = sc_put_digits(dest + 1, magnitude(usecs), 6);
	while (dest[-1] == '0')
		dest--;
	return dest;
}

/*
 * Write the time without its sign, with the hours in two digits if "padded".
 */
static SC_ALWAYS_INLINE char *
put_clock(char *dest, const Parts *parts, bool padded)
{
	uint64_t hours = magnitude(parts->hours);

	dest = padded && hours < 100 ? put_two_digits(dest, hours)
								 : put_number(dest, (int64_t) hours);
	*dest = ':';
	dest = put_two_digits(dest + 1, magnitude(parts->minutes));
	*dest = ':';
	dest = put_two_digits(dest + 1, magnitude(parts->seconds));
	return put_fraction(dest, parts->usecs);
}

/* Write the seconds without padding, and with their sign times "sign". */
static char *
put_seconds(char *dest, const Parts *parts, int sign)
{
	dest = sc_put_sign(dest, sign * (parts->seconds + parts->usecs) < 0);
	dest = put_number(dest, (int64_t) magnitude(parts->seconds));
	return put_fraction(dest, parts->usecs);
}

/* Write a count and its unit, which is singular only for plus one. */
static SC_ALWAYS_INLINE char *
put_count(char *dest, int64_t count, const char *unit)
{
	dest = put_text(put_number(dest, count), unit);
	*dest = 's';
	return dest + (count != 1);
}

/*
 * Write a field of the default style and a space, unless it is zero.  A
 * positive field shows its sign if the one before it was negative.
 */
static SC_ALWAYS_INLINE char *
put_postgres_field(char *dest, int64_t count, const char *unit,
				   bool *after_negative)
{
	if (count == 0)
		return dest;
	if (*after_negative && count > 0)
		*dest++ = '+';
	*after_negative = count < 0;
	return sc_put(put_count(dest, count, unit), ' ', 1);
}

static SC_ALWAYS_INLINE char *
print_postgres(const ScInterval *interval, const Parts *parts, char *dest)
{
	bool after_negative = false;
	char *out = dest;

	out = put_postgres_field(out, parts->years, " year", &after_negative);
	out = put_postgres_field(out, parts->months, " mon", &after_negative);
	out = put_postgres_field(out, parts->days, " day", &after_negative);
	if (interval->usecs == 0 && out > dest)
		return out - 1;
	if (interval->usecs < 0 || after_negative)
		*out++ = interval->usecs < 0 ? '-' : '+';
	return put_clock(out, parts, true);
}

/* If the first field is negative, all are negated and "ago" is added. */
static char *
print_verbose(const ScInterval *interval, const Parts *parts, char *dest)
{
	static const char *const units[] = {" year", " mon", " day", " hour",
										" min"};
	const int64_t counts[] = {parts->years, parts->months, parts->days,
							  parts->hours, parts->minutes};
	int64_t first = interval->months != 0 ? interval->months
					: interval->days != 0 ? interval->days
										  : interval->usecs;
	int sign = first < 0 ? -1 : 1;

	if (first == 0)
		return put_text(dest, "@ 0");
	*dest++ = '@';
	for (size_t i = 0; i < sizeof(counts) / sizeof(counts[0]); i++)
	{
		if (counts[i] != 0)
			dest = put_count(put_text(dest, " "), sign * counts[i], units[i]);
	}
	if (parts->seconds != 0 || parts->usecs != 0)
	{
		bool one = magnitude(parts->seconds) == 1 && parts->usecs == 0;

		dest = put_seconds(put_text(dest, " "), parts, sign);
		dest = put_text(dest, one ? " sec" : " secs");
	}
	return sign < 0 ? put_text(dest, " ago") : dest;
}

static char *
put_years_and_months(char *dest, const Parts *parts)
{
	dest = put_number(dest, (int64_t) magnitude(parts->years));
	*dest = '-';
	return put_number(dest + 1, (int64_t) magnitude(parts->months));
}

/*
 * The standard has intervals of years and months, and of days and time, each
 * with a single sign.  Any other is written in full, with three signs.
 */
static char *
print_sql(const ScInterval *interval, const Parts *parts, char *dest)
{
	bool negative = interval->months < 0 || interval->days < 0 ||
					interval->usecs < 0;
	bool positive = interval->months > 0 || interval->days > 0 ||
					interval->usecs > 0;
	bool has_day_time = interval->days != 0 || interval->usecs != 0;

	if (!negative && !positive)
		return put_text(dest, "0");
	if ((negative && positive) || (interval->months != 0 && has_day_time))
	{
		dest = put_text(dest, interval->months < 0 ? "-" : "+");
		dest = put_years_and_months(dest, parts);
		dest = put_text(dest, interval->days < 0 ? " " : " +");
		dest = put_number(dest, parts->days);
		dest = put_text(dest, interval->usecs < 0 ? " -" : " +");
		return put_clock(dest, parts, false);
	}

	dest = sc_put_sign(dest, negative);
	if (!has_day_time)
		return put_years_and_months(dest, parts);
	if (parts->days != 0)
		dest = put_text(put_number(dest, (int64_t) magnitude(parts->days)),
						" ");
	return put_clock(dest, parts, false);
}

static char *
put_iso_field(char *dest, int64_t count, char unit)
{
	return count == 0 ? dest : sc_put(put_number(dest, count), unit, 1);
}

static char *
print_iso(const ScInterval *interval, const Parts *parts, char *dest)
{
	if (interval->months == 0 && interval->days == 0 && interval->usecs == 0)
		return put_text(dest, "PT0S");
	*dest++ = 'P';
	dest = put_iso_field(dest, parts->years, 'Y');
	dest = put_iso_field(dest, parts->months, 'M');
	dest = put_iso_field(dest, parts->days, 'D');
	if (interval->usecs == 0)
		return dest;
	*dest++ = 'T';
	dest = put_iso_field(dest, parts->hours, 'H');
	dest = put_iso_field(dest, parts->minutes, 'M');
	if (parts->seconds == 0 && parts->usecs == 0)
		return dest;
	return put_text(put_seconds(dest, parts, 1), "S");
}

char *
sc_print_interval(const ScValueType *type, const char *stored, size_t size,
				  char *dest)
{
	ScInterval interval;
	Parts parts;

	/* From PostgreSQL 17 on, the infinities are among these extremes. */
	memcpy(&interval, stored, sizeof(interval));
	if (sc_unlikely(interval.usecs == INT64_MIN ||
					interval.usecs == INT64_MAX))
		return NULL;

	parts = (Parts){
		.years = interval.months / 12,
		.months = interval.months % 12,
		.days = interval.days,
		.hours = interval.usecs / SC_USECS_PER_HOUR,
		.minutes = interval.usecs / SC_USECS_PER_MINUTE % 60,
		.seconds = interval.usecs / SC_USECS_PER_SEC % 60,
		.usecs = interval.usecs % SC_USECS_PER_SEC,
	};
	switch (type->settings->interval_style)
	{
		case SC_INTERVAL_POSTGRES:
			return print_postgres(&interval, &parts, dest);
		case SC_INTERVAL_VERBOSE:
			return print_verbose(&interval, &parts, dest);
		case SC_INTERVAL_SQL:
			return print_sql(&interval, &parts, dest);
		case SC_INTERVAL_ISO:
			return print_iso(&interval, &parts, dest);
		default:
			return NULL;
	}
}

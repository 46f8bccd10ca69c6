/*-------------------------------------------------------------------------
 *
 * datetime_out.c
 *	  Printing dates and times in each DateStyle.
 *
 * Infinity, and years before 1 or after 9999, are declined.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/datetime.h"
#include "value/digits.h"

/* The characters YYYYMMDD. */
static SC_ALWAYS_INLINE uint64_t
date_text(ScCivilDate date)
{
	uint64_t month_and_day = 100 * date.month + date.day;

	return sc_fours_digits(date.year | month_and_day << 32) | SC_BYTES('0');
}

/* Write the low "size" bytes of a word, and one more character. */
static inline char *
put_field(char *dest, uint64_t text, size_t size, char after)
{
	return sc_put(sc_put(dest, text, size), after, 1);
}

static SC_ALWAYS_INLINE char *
put_date(const ScDateSettings *dates, int32_t days, char *dest)
{
	static const char separators[] = {[SC_STYLE_SQL] = '/',
									  [SC_STYLE_GERMAN] = '.',
									  [SC_STYLE_POSTGRES] = '-'};
	uint64_t text = date_text(sc_civil_from_days(days));
	uint64_t month = text >> 32;
	uint64_t day = text >> 48;
	char separator;

	if (sc_likely(dates->style == SC_STYLE_ISO))
	{
		dest = put_field(dest, text, 4, '-');
		dest = put_field(dest, month, 2, '-');
		return sc_put(dest, day, 2);
	}
	separator = separators[dates->style];
	dest = put_field(dest, dates->day_first ? day : month, 2, separator);
	dest = put_field(dest, dates->day_first ? month : day, 2, separator);
	return sc_put(dest, text, 4);
}

/* Write HH:MM:SS and any fraction, without its trailing zeroes. */
static SC_ALWAYS_INLINE char *
put_time(uint32_t seconds, uint32_t usecs, char *dest)
{
	uint64_t hours = seconds / 3600;
	uint64_t minutes = seconds / 60;
	uint64_t fields = hours | (minutes - 60 * hours) << 24 |
					  (seconds - 60 * minutes) << 48;
	uint64_t tens = (fields * 103) >> 10 & 0x000F00000F00000F;
	uint64_t fraction;

	dest = sc_put(dest,
				  tens | (fields - 10 * tens) << 8 | sc_load("00:00:00", 8),
				  8);
	if (usecs == 0)
		return dest;
	fraction = sc_value_digits(usecs) >> 8;
	sc_put(dest, fraction | sc_load(".000000", 8), 8);
	return dest + 8 - __builtin_clzll(fraction) / 8;
}

/* Write "Tue Dec 31 23:59:59 2024". */
static char *
put_postgres_timestamp(const ScDateSettings *dates, int32_t days,
					   uint32_t seconds, uint32_t usecs, char *dest)
{
	ScCivilDate date = sc_civil_from_days(days);
	uint64_t text = date_text(date);

	dest = put_field(dest, sc_load(sc_weekday_name(sc_weekday(days)), 3), 3,
					 ' ');
	if (dates->day_first)
		dest = put_field(dest, text >> 48, 2, ' ');
	dest = put_field(dest, sc_load(sc_month_name(date.month), 3), 3, ' ');
	if (!dates->day_first)
		dest = put_field(dest, text >> 48, 2, ' ');
	dest = put_time(seconds, usecs, dest);
	*dest++ = ' ';
	return sc_put(dest, text, 4);
}

/* Write a local time, given in seconds since the calendar's start. */
static SC_ALWAYS_INLINE char *
put_timestamp(const ScDateSettings *dates, uint64_t local, uint32_t usecs,
			  char *dest)
{
	int32_t days = SC_FIRST_DAY + (int32_t) (local / SC_SECS_PER_DAY);
	uint32_t seconds = local % SC_SECS_PER_DAY;

	if (sc_unlikely(dates->style == SC_STYLE_POSTGRES))
		return put_postgres_timestamp(dates, days, seconds, usecs, dest);
	dest = put_date(dates, days, dest);
	*dest++ = ' ';
	return put_time(seconds, usecs, dest);
}

/* Microseconds since the calendar's start; earlier times wrap around. */
static inline uint64_t
load_timestamp(const char *stored)
{
	return sc_load(stored, 8) -
		   (uint64_t) (SC_FIRST_SECOND * SC_USECS_PER_SEC);
}

char *
sc_print_date(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	uint32_t days = sc_load(stored, 4);

	if (days - (uint32_t) SC_FIRST_DAY >= SC_CALENDAR_DAYS)
		return NULL;
	return put_date(type->settings->dates, (int32_t) days, dest);
}

char *
sc_print_time(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	uint64_t usecs = sc_load(stored, 8);

	if (usecs > (uint64_t) SC_SECS_PER_DAY * SC_USECS_PER_SEC)
		return NULL;
	return put_time(usecs / SC_USECS_PER_SEC, usecs % SC_USECS_PER_SEC, dest);
}

char *
sc_print_timestamp(const ScValueType *type, const char *stored, size_t size,
				   char *dest)
{
	uint64_t usecs = load_timestamp(stored);
	uint64_t local = usecs / SC_USECS_PER_SEC;

	if (local >= SC_CALENDAR_SECONDS)
		return NULL;
	return put_timestamp(type->settings->dates, local,
						 usecs % SC_USECS_PER_SEC, dest);
}

char *
sc_print_timestamptz(const ScValueType *type, const char *stored, size_t size,
					 char *dest)
{
	const ScDateSettings *dates = type->settings->dates;
	uint64_t usecs = load_timestamp(stored);
	uint64_t utc = usecs / SC_USECS_PER_SEC;
	const ScZoneSpan *span = sc_zone_span(dates->zone,
										  SC_FIRST_SECOND + (int64_t) utc);
	uint64_t local = utc + span->offset;
	const ScZoneLabel *label = dates->style == SC_STYLE_ISO
								   ? &span->numeric
								   : &span->abbreviation;

	if (local >= SC_CALENDAR_SECONDS || !span->known)
		return NULL;
	dest = put_timestamp(dates, local, usecs % SC_USECS_PER_SEC, dest);
	memcpy(dest, label->text, sizeof(label->text));
	return dest + label->len;
}

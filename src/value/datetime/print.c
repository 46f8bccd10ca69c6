/*-------------------------------------------------------------------------
 *
 * print.c
 *	  Printing dates and times in each DateStyle.
 *
 * Infinity, and years before 1 or after 9999, are declined.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/digits.h"
#include "value/datetime/datetime.h"

/* Return the two characters of a number below 100. */
static inline uint64_t
pair(uint32_t number)
{
	static const char pairs[] = "00010203040506070809"
								"10111213141516171819"
								"20212223242526272829"
								"30313233343536373839"
								"40414243444546474849"
								"50515253545556575859"
								"60616263646566676869"
								"70717273747576777879"
								"80818283848586878889"
								"90919293949596979899";

	sc_assert(number < 100);
	return sc_load(pairs + 2 * (size_t) number, 2);
}

/* Write two digits, and one more character after them. */
static inline char *
put_pair(char *dest, uint32_t number, char after)
{
	sc_put(dest, pair(number), 2);
	dest[2] = after;
	return dest + 3;
}

static inline char *
put_year(char *dest, uint32_t year, char after)
{
	return put_pair(sc_put(dest, pair(year / 100), 2), year % 100, after);
}

/* Write three letters of a name, and a space. */
static inline char *
put_name(char *dest, const char *name)
{
	memcpy(dest, name, 3);
	dest[3] = ' ';
	return dest + 4;
}

/*
 * The functions for dates write a space after them, since a time usually
 * follows.
 */
static SC_ALWAYS_INLINE char *
put_iso_date(int32_t days, char *dest)
{
	ScCivilDate date = sc_civil_from_days(days);

	dest = put_year(dest, date.year, '-');
	dest = put_pair(dest, date.month, '-');
	return put_pair(dest, date.day, ' ');
}

static char *
put_regional_date(const ScDateSettings *dates, int32_t days, char *dest)
{
	static const char separators[] = {[SC_STYLE_SQL] = '/',
									  [SC_STYLE_GERMAN] = '.',
									  [SC_STYLE_POSTGRES] = '-'};
	ScCivilDate date = sc_civil_from_days(days);
	char separator = separators[dates->style];

	dest = put_pair(dest, dates->day_first ? date.day : date.month, separator);
	dest = put_pair(dest, dates->day_first ? date.month : date.day, separator);
	return put_year(dest, date.year, ' ');
}

/* Write HH:MM:SS and any fraction, without its trailing zeroes. */
static SC_ALWAYS_INLINE char *
put_time(uint32_t seconds, uint32_t usecs, char *dest)
{
	uint32_t hours = seconds / 3600;
	uint32_t minutes = seconds / 60;
	uint64_t fraction;

	dest = put_pair(dest, hours, ':');
	dest = put_pair(dest, minutes - 60 * hours, ':');
	dest = put_pair(dest, seconds - 60 * minutes, '.');
	if (usecs == 0)
		return dest - 1;
	fraction = pair(usecs / 10000) |
			   pair(usecs / 100 - usecs / 10000 * 100) << 16 |
			   pair(usecs % 100) << 32;
	sc_put(dest, fraction, 8);
	return dest + 8 -
		   (unsigned) __builtin_clzll(fraction & SC_BYTES(0x0F)) / 8;
}

/* This is not inlined, so that the ISO style saves fewer registers. */
static __attribute__((noinline)) char *
put_regional_timestamp(const ScDateSettings *dates, int32_t days,
					   uint32_t seconds, uint32_t usecs, char *dest)
{
	ScCivilDate date;

	if (dates->style != SC_STYLE_POSTGRES)
		return put_time(seconds, usecs, put_regional_date(dates, days, dest));

	date = sc_civil_from_days(days);
	dest = put_name(dest, sc_weekday_name(sc_weekday(days)));
	if (dates->day_first)
		dest = put_pair(dest, date.day, ' ');
	dest = put_name(dest, sc_month_name(date.month));
	if (!dates->day_first)
		dest = put_pair(dest, date.day, ' ');
	dest = put_time(seconds, usecs, dest);
	*dest++ = ' ';
	return put_year(dest, date.year, ' ') - 1;
}

/* Write a local time, given in seconds since the calendar's start. */
static SC_ALWAYS_INLINE char *
put_timestamp(const ScDateSettings *dates, uint64_t local, uint32_t usecs,
			  char *dest)
{
	int32_t days = SC_FIRST_DAY + (int32_t) (local / SC_SECS_PER_DAY);
	uint32_t seconds = local % SC_SECS_PER_DAY;

	if (sc_unlikely(dates->style != SC_STYLE_ISO))
		return put_regional_timestamp(dates, days, seconds, usecs, dest);
	return put_time(seconds, usecs, put_iso_date(days, dest));
}

/*
 * Load a timestamp as microseconds since the calendar's start.  Earlier times
 * wrap around to huge values, so one comparison checks both ends of the range.
 */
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
	const ScDateSettings *dates = type->settings->dates;
	uint32_t days = sc_load(stored, 4);

	if (days - (uint32_t) SC_FIRST_DAY >= SC_CALENDAR_DAYS)
		return NULL;
	if (sc_unlikely(dates->style != SC_STYLE_ISO))
		return put_regional_date(dates, (int32_t) days, dest) - 1;
	return put_iso_date((int32_t) days, dest) - 1;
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

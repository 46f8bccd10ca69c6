/*-------------------------------------------------------------------------
 *
 * calendar.h
 *	  The Gregorian calendar for the years 1 to 9999, without loops.
 *
 * Days and seconds count from 2000-01-01, as PostgreSQL's do.  The arithmetic
 * uses years that start in March, so that a leap day is the last of its year.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_DATETIME_CALENDAR_H
#define SC_VALUE_DATETIME_CALENDAR_H

#include "pure.h"

#define SC_SECS_PER_DAY 86400
#define SC_USECS_PER_SEC 1000000

/*
 * The calendar starts on 0001-01-01, and has this many days up to the end of
 * 9999.
 */
#define SC_FIRST_DAY (-730119)
#define SC_CALENDAR_DAYS 3652059

#define SC_FIRST_SECOND ((int64_t) SC_FIRST_DAY * SC_SECS_PER_DAY)
#define SC_CALENDAR_SECONDS ((int64_t) SC_CALENDAR_DAYS * SC_SECS_PER_DAY)

/*
 * The leap years repeat in a cycle of 400 years, and one starts on 0000-03-01.
 */
#define SC_CYCLE_START (-730425)
#define SC_CYCLE_DAYS 146097

typedef struct ScCivilDate
{
	uint32_t year;
	uint32_t month;
	uint32_t day;
} ScCivilDate;

/* Return the English name of a month, counted from 1. */
static inline const char *
sc_month_name(uint32_t month)
{
	static const char names[12][10] = {"January", "February", "March",
									   "April",	  "May",	  "June",
									   "July",	  "August",	  "September",
									   "October", "November", "December"};

	sc_assert(month >= 1 && month <= 12);
	return names[month - 1];
}

/* Return the English name of a day of the week, counted from 1 for Sunday. */
static inline const char *
sc_weekday_name(uint32_t weekday)
{
	static const char names[7][10] = {"Sunday",	   "Monday",   "Tuesday",
									  "Wednesday", "Thursday", "Friday",
									  "Saturday"};

	sc_assert(weekday >= 1 && weekday <= 7);
	return names[weekday - 1];
}

static inline uint32_t
sc_weekday(int32_t days)
{
	return (uint32_t) (days - SC_FIRST_DAY + 1) % 7 + 1;
}

/*
 * Convert a date whose year is below 10000 to its number, or return false if
 * there is no such day.
 */
static SC_ALWAYS_INLINE bool
sc_days_from_civil(ScCivilDate date, int32_t *days)
{
	static const uint8_t lengths[12] = {31, 28, 31, 30, 31, 30,
										31, 31, 30, 31, 30, 31};
	static const uint16_t since_march[12] = {306, 337, 0,	31,	 61,  92,
											 122, 153, 184, 214, 245, 275};
	uint32_t years = date.year - (date.month <= 2);
	uint32_t centuries = years / 100;

	if (sc_unlikely(date.year == 0 || date.month - 1 >= 12))
		return false;

	/*
	 * Only February can be too short for a day 29, which a leap year then has.
	 */
	if (sc_unlikely(date.day - 1 >= lengths[date.month - 1]) &&
		(date.day != 29 || date.year % (date.year % 100 == 0 ? 400 : 4) != 0))
		return false;
	*days = SC_CYCLE_START +
			(int32_t) (years * 1461 / 4 - centuries + centuries / 4 +
					   since_march[date.month - 1] + date.day - 1);
	return true;
}

/*
 * Convert the number of a day back to its date.  This is the method of Neri
 * and Schneider, "Euclidean affine functions and their application to calendar
 * algorithms", which also derives the constants.  Each product holds a
 * quotient in its high bits and a scaled remainder in its low bits.
 */
static SC_ALWAYS_INLINE ScCivilDate
sc_civil_from_days(int32_t days)
{
	uint32_t quarters = 4 * (uint32_t) (days - SC_CYCLE_START) + 3;
	uint32_t centuries = quarters / SC_CYCLE_DAYS;
	uint64_t years = UINT64_C(2939745) * (quarters % SC_CYCLE_DAYS | 3);
	uint32_t since_march = (uint32_t) years / (4 * 2939745);
	uint32_t months = 2141 * since_march + 197913;
	uint32_t next_year = since_march >= 306;

	return (ScCivilDate){
		.year = 100 * centuries + (uint32_t) (years >> 32) + next_year,
		.month = (months >> 16) - 12 * next_year,
		.day = (months & 0xFFFF) / 2141 + 1,
	};
}

#endif /* SC_VALUE_DATETIME_CALENDAR_H */

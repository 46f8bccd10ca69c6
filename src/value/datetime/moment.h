/*-------------------------------------------------------------------------
 *
 * moment.h
 *	  What the ISO and pattern parsers share: zones, rounding and storing.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_DATETIME_MOMENT_H
#define SC_VALUE_DATETIME_MOMENT_H

#include "value/base/digits.h"
#include "value/base/store.h"
#include "value/datetime/datetime.h"

/* The server refuses any offset from UTC with more hours than this. */
#define SC_MAX_OFFSET_HOURS 15

/*
 * This is a date and time as written, before any rounding or change of zone.
 */
typedef struct ScMoment
{
	int32_t days;
	uint32_t seconds; /* since midnight */
	uint32_t usecs;	  /* up to a whole second */
	bool has_offset;
	int32_t offset; /* seconds east of Greenwich */
} ScMoment;

/* Count the digits that lead a word, of which only "left" bytes are text. */
static inline size_t
sc_count_digits(uint64_t digits, size_t left)
{
	uint64_t marks = sc_nondigits(digits);

	return sc_min(marks != 0 ? __builtin_ctzll(marks) / 8 : 8, left);
}

/* Read two digits.  The result is at least 100 if either is something else. */
static inline uint32_t
sc_two_digits(const char *text)
{
	uint32_t tens = (unsigned char) (text[0] - '0');
	uint32_t ones = (unsigned char) (text[1] - '0');

	return ones > 9 ? 100 : 10 * tens + ones;
}

/*
 * Read +HH, +HHMM, +HH:MM or +HH:MM:SS, and return where it ends, or NULL.
 */
static SC_ALWAYS_INLINE const char *
sc_read_offset(const char *text, const char *end, int32_t *offset)
{
	const char *next = text + 3;
	uint32_t hours;
	uint32_t minutes = 0;
	uint32_t seconds = 0;

	if (end - text < 3 || (*text != '+' && *text != '-'))
		return NULL;
	hours = sc_two_digits(text + 1);
	if (end - next >= 3 && *next == ':')
	{
		minutes = sc_two_digits(next + 1);
		next += 3;
		if (end - next >= 3 && *next == ':')
		{
			seconds = sc_two_digits(next + 1);
			next += 3;
		}
	}
	else if (end - next >= 2 && sc_is_digit(*next))
	{
		minutes = sc_two_digits(next);
		next += 2;
	}
	if (hours > SC_MAX_OFFSET_HOURS || minutes > 59 || seconds > 59)
		return NULL;

	/*
	 * In ASCII the comma lies between plus and minus, so this gives 1 or -1.
	 */
	*offset = (',' - *text) *
			  (int32_t) (hours * 3600 + minutes * 60 + seconds);
	return next;
}

/* Is this one of the two names of UTC that need no look-up? */
static inline bool
sc_names_utc(const ScDateSettings *dates, const char *name, size_t len)
{
	if (len == 1)
		return *name == 'Z' && dates->usual_z;
	return len == 3 && memcmp(name, "UTC", 3) == 0 && dates->usual_utc;
}

/*
 * Store a time or timestamp, rounded to the column's precision.  Ties go away
 * from zero, and so downwards before the year 2000.
 */
static SC_ALWAYS_INLINE char *
sc_store_rounded(const ScValueType *type, int64_t seconds, uint32_t usecs,
				 char *dest)
{
	if ((uint32_t) type->typmod < 6 && usecs != 0)
	{
		uint32_t unit = sc_pow10(6 - type->typmod);

		usecs += unit / 2 - (seconds < 0);
		usecs -= usecs % unit;
	}
	return sc_store_word(dest, seconds * SC_USECS_PER_SEC + usecs, 8);
}

static inline int64_t
sc_local_seconds(const ScMoment *moment)
{
	return (int64_t) moment->days * SC_SECS_PER_DAY + moment->seconds;
}

/* A timestamp without time zone ignores an offset, as its input does. */
static SC_ALWAYS_INLINE char *
sc_store_timestamp(const ScValueType *type, const ScMoment *moment, char *dest)
{
	return sc_store_rounded(type, sc_local_seconds(moment), moment->usecs,
							dest);
}

static SC_ALWAYS_INLINE char *
sc_store_timestamptz(const ScValueType *type, const ScMoment *moment,
					 char *dest)
{
	int64_t local = sc_local_seconds(moment);
	int32_t offset = moment->offset;

	if (!moment->has_offset &&
		!sc_zone_local_offset(type->settings->dates->zone, local, &offset))
		return NULL;
	return sc_store_rounded(type, local - offset, moment->usecs, dest);
}

#endif /* SC_VALUE_DATETIME_MOMENT_H */

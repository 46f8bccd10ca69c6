/*-------------------------------------------------------------------------
 *
 * parse.c
 *	  Parsing dates and times in ISO 8601 spellings.
 *
 * 	date		YYYY-MM-DD
 * 	time		HH:MM[:SS[.fraction]]
 * 	timestamp	date[{space|T}time[[space]{offset|Z|UTC}]]
 *
 * The server reads these alike under every DateStyle.  A date column takes a
 * timestamp too, and keeps its date.  24:00 and leap seconds are declined.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include <math.h>

#include "value/datetime/moment.h"

#define DATE_LEN 10

/* A double holds any number of this many digits exactly. */
#define MAX_FRACTION_DIGITS 15

/*
 * Compare eight bytes with a model that has '0' for any digit.  Where the text
 * fits, the result has the value of each digit, and zero for each other byte.
 */
static inline uint64_t
subtract_model(uint64_t text, const char *model)
{
	return text ^ sc_load(model, 8);
}

/*
 * Is no byte of such a result beyond its place in "limits"?  Each byte is
 * raised by what its limit lacks to 0x7F, so one that is too large gets its
 * top bit set.
 */
static inline bool
within_limits(uint64_t digits, const char *model, const char *limits)
{
	uint64_t room = SC_BYTES(0x7F) - subtract_model(sc_load(limits, 8), model);

	return (((digits + room) | digits) & SC_BYTES(0x80)) == 0;
}

/* Return the number in the two digits that start at a byte of the word. */
static inline uint32_t
pair_at(uint64_t digits, int position)
{
	return (uint8_t) ((digits * 10 + (digits >> 8)) >> 8 * position);
}

static SC_ALWAYS_INLINE bool
read_date(const char *text, int32_t *days)
{
	uint64_t head = subtract_model(sc_load(text, 8), "0000-00-");
	ScCivilDate date = {
		.year = 100 * pair_at(head, 0) + pair_at(head, 2),
		.month = pair_at(head, 5),
		.day = sc_two_digits(text + 8),
	};

	return within_limits(head, "0000-00-", "9999-99-") &&
		   sc_days_from_civil(date, days);
}

/*
 * The server rounds a fraction by way of a double, which decides the ties.
 * Dividing two exact doubles gives the same one as its strtod().
 */
static uint32_t
round_long_fraction(const char *text, size_t len)
{
	uint64_t number = 0;

	sc_parse_digits(text, len, &number);
	return (uint32_t) rint((double) number / (double) sc_pow10(len) * 1e6);
}

/* Read the digits after a decimal point, and return their end, or NULL. */
static SC_ALWAYS_INLINE const char *
read_fraction(const char *text, const char *end, uint32_t *usecs)
{
	uint64_t digits = sc_load_digits(text);
	size_t len = sc_count_digits(digits, end - text);

	if (sc_likely(len - 1 < 6))
	{
		/* Drop what follows the digits, and leave two zeroes in front. */
		*usecs = sc_digits_value(digits << (64 - 8 * len) >> (48 - 8 * len));
		return text + len;
	}
	if (len == 8)
		len += sc_count_digits(sc_load_digits(text + 8), end - text - 8);
	if (len == 0 || len > MAX_FRACTION_DIGITS)
		return NULL;
	*usecs = round_long_fraction(text, len);
	return text + len;
}

/* Read a time of day, and return its end, or NULL. */
static SC_ALWAYS_INLINE const char *
read_time(const char *text, const char *end, ScMoment *moment)
{
	uint64_t clock = subtract_model(sc_load(text, 8), "00:00:00");
	bool has_seconds = end - text >= 8 && text[5] == ':';

	if (sc_unlikely(!has_seconds))
	{
		if (end - text < 5)
			return NULL;
		clock &= UINT64_MAX >> 24;
	}
	if (!within_limits(clock, "00:00:00", "29:59:59") ||
		pair_at(clock, 0) > 23)
		return NULL;
	moment->seconds = 3600 * pair_at(clock, 0) + 60 * pair_at(clock, 3) +
					  pair_at(clock, 6);
	if (!has_seconds)
		return text + 5;
	if (end - text > 8 && text[8] == '.')
		return read_fraction(text + 9, end, &moment->usecs);
	return text + 8;
}

static SC_ALWAYS_INLINE bool
read_timestamp(const ScValueType *type, const char *text, size_t len,
			   ScMoment *moment)
{
	const ScDateSettings *dates = type->settings->dates;
	const char *end = text + len;

	*moment = (ScMoment){0};
	if (len < DATE_LEN || !read_date(text, &moment->days))
		return false;
	if (len == DATE_LEN)
		return true;
	if (text[DATE_LEN] != ' ' && (text[DATE_LEN] != 'T' || !dates->usual_t))
		return false;
	text = read_time(text + DATE_LEN + 1, end, moment);
	if (text == NULL || text == end)
		return text == end;

	moment->has_offset = true;
	if (*text == ' ')
		text++;
	return sc_read_offset(text, end, &moment->offset) == end ||
		   sc_names_utc(dates, text, end - text);
}

/* This is not inlined, so that a plain date need not save any registers. */
static __attribute__((noinline)) char *
parse_date_of_timestamp(const ScValueType *type, const char *text, size_t len,
						char *dest)
{
	ScMoment moment;

	if (!read_timestamp(type, text, len, &moment))
		return NULL;
	return sc_store_word(dest, moment.days, 4);
}

char *
sc_parse_date(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	int32_t days;

	if (sc_unlikely(len != DATE_LEN))
		return parse_date_of_timestamp(type, text, len, dest);
	return read_date(text, &days) ? sc_store_word(dest, days, 4) : NULL;
}

char *
sc_parse_time(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	ScMoment moment = {0};

	if (read_time(text, text + len, &moment) != text + len)
		return NULL;
	return sc_store_rounded(type, moment.seconds, moment.usecs, dest);
}

char *
sc_parse_timestamp(const ScValueType *type, const char *text, size_t len,
				   char *dest)
{
	ScMoment moment;

	if (!read_timestamp(type, text, len, &moment))
		return NULL;
	return sc_store_timestamp(type, &moment, dest);
}

char *
sc_parse_timestamptz(const ScValueType *type, const char *text, size_t len,
					 char *dest)
{
	ScMoment moment;

	if (!read_timestamp(type, text, len, &moment))
		return NULL;
	return sc_store_timestamptz(type, &moment, dest);
}

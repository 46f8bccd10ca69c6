/*-------------------------------------------------------------------------
 *
 * interval_parse.c
 *	  Parsing intervals.
 *
 * The server reads what any IntervalStyle writes, whichever is set, and so
 * does this.  It also takes the common names of the units, and Python's
 * "1 day, 2:03:04".  Units must come from the largest to the smallest, which
 * rules out the repetitions that the server refuses.  Only seconds may have a
 * fraction, and no number may have more than eight digits, so nothing is ever
 * rounded and no sum can overflow.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/datetime/interval.h"
#include "value/datetime/moment.h"

typedef enum Unit
{
	NO_UNIT,
	YEARS,
	MONTHS,
	WEEKS,
	DAYS,
	HOURS,
	MINUTES,
	SECONDS
} Unit;

typedef struct Parser
{
	const char *next;
	const char *end;
	Unit last_unit;
	ScInterval sum;
} Parser;

typedef struct Number
{
	int64_t sign; /* 1 or -1 */
	int64_t whole;
	int64_t usecs;
	bool has_sign;
	bool has_fraction;
} Number;

/* Return the next byte, or NUL at the end. */
static inline char
peek(const Parser *parser)
{
	return (char) (parser->next < parser->end ? *parser->next : '\0');
}

static inline bool
skip(Parser *parser, char wanted)
{
	if (peek(parser) != wanted)
		return false;
	parser->next++;
	return true;
}

/* Read up to eight digits, and return how many there were. */
static SC_ALWAYS_INLINE size_t
read_digits(Parser *parser, int64_t *value)
{
	uint64_t digits = sc_load_digits(parser->next);
	size_t count = sc_count_digits(digits, parser->end - parser->next);

	if (count > 0)
		*value = sc_digits_value(digits << (64 - 8 * count));
	parser->next += count;
	return count;
}

/* Read the digits after a point.  Any beyond the sixth must be zeroes. */
static bool
read_fraction(Parser *parser, int64_t *usecs)
{
	size_t count = read_digits(parser, usecs);

	if (count == 0)
		return false;
	*usecs *= (int64_t) sc_pow10(8 - count);
	if (count == 8)
		skip(parser, '0');
	if (*usecs % 100 != 0)
		return false;
	*usecs /= 100;
	return true;
}

static SC_ALWAYS_INLINE bool
read_number(Parser *parser, Number *number)
{
	*number = (Number){.sign = peek(parser) == '-' ? -1 : 1};
	number->has_sign = skip(parser, '-') || skip(parser, '+');
	if (read_digits(parser, &number->whole) == 0)
		return false;
	number->has_fraction = skip(parser, '.');
	return !number->has_fraction || read_fraction(parser, &number->usecs);
}

/*
 * Add a field to the sum.  Returns false if its unit is out of order, or
 * unknown.
 */
static SC_ALWAYS_INLINE bool
add(Parser *parser, const Number *number, Unit unit)
{
	static const ScInterval units[] = {
		[YEARS] = {.months = 12},
		[MONTHS] = {.months = 1},
		[WEEKS] = {.days = 7},
		[DAYS] = {.days = 1},
		[HOURS] = {.usecs = SC_USECS_PER_HOUR},
		[MINUTES] = {.usecs = SC_USECS_PER_MINUTE},
		[SECONDS] = {.usecs = SC_USECS_PER_SEC},
	};
	int64_t count = number->sign * number->whole;

	if (unit <= parser->last_unit || (number->has_fraction && unit != SECONDS))
		return false;
	parser->last_unit = unit;
	parser->sum.months += (int32_t) (count * units[unit].months);
	parser->sum.days += (int32_t) (count * units[unit].days);
	parser->sum.usecs += count * units[unit].usecs +
						 number->sign * number->usecs;
	return true;
}

/* Read the name of a unit in small letters, singular or plural. */
static SC_ALWAYS_INLINE Unit
read_unit(Parser *parser)
{
	static const struct
	{
		char name[8];
		size_t len;
		Unit unit;
	} names[] = {
		/* Where one name starts another, the longer comes first. */
		{"day", 3, DAYS},	 {"year", 4, YEARS},	 {"month", 5, MONTHS},
		{"mon", 3, MONTHS},	 {"hour", 4, HOURS},	 {"minute", 6, MINUTES},
		{"min", 3, MINUTES}, {"second", 6, SECONDS}, {"sec", 3, SECONDS},
		{"week", 4, WEEKS},
	};
	uint64_t word = sc_load(parser->next, 8);

	for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++)
	{
		size_t len = names[i].len;

		if ((word ^ sc_load(names[i].name, 8)) << (64 - 8 * len) == 0 &&
			len <= (size_t) (parser->end - parser->next))
		{
			parser->next += len;
			parser->next += peek(parser) == 's';
			return names[i].unit;
		}
	}
	return NO_UNIT;
}

/* Read ":MM:SS" and any fraction after the hours.  They must end the text. */
static SC_ALWAYS_INLINE bool
read_clock(Parser *parser, const Number *hours)
{
	const char *text = parser->next;
	int64_t minutes = sc_two_digits(text + 1);
	int64_t seconds = sc_two_digits(text + 4);
	int64_t usecs = 0;

	if (parser->end - text < 6 || text[3] != ':' || minutes > 59 ||
		seconds > 59 || !add(parser, hours, HOURS))
		return false;
	parser->next += 6;
	if (skip(parser, '.') && !read_fraction(parser, &usecs))
		return false;
	parser->sum.usecs += hours->sign *
						 ((60 * minutes + seconds) * SC_USECS_PER_SEC + usecs);
	return parser->next == parser->end;
}

/* Read the months of the SQL standard's "Y-M", which share the years' sign. */
static bool
read_sql_months(Parser *parser, const Number *years)
{
	Number months = {.sign = years->sign};

	return add(parser, years, YEARS) &&
		   read_digits(parser, &months.whole) > 0 && months.whole < 12 &&
		   add(parser, &months, MONTHS);
}

/*
 * Read the fields of any style but ISO 8601.
 *
 * Under the SQL standard's style, a leading minus sign covers all the fields
 * if no other has a sign.  Minor releases differ on how it does so, except in
 * the standard's own "-D H:MM:SS".  Other such texts are declined.
 */
static SC_ALWAYS_INLINE bool
read_fields(Parser *parser, bool sql_style)
{
	bool sign_spreads = sql_style && peek(parser) == '-';
	int nfields = 0;

	for (;; nfields++)
	{
		Number number;

		if (!read_number(parser, &number))
			return false;
		if (nfields > 0 && number.has_sign)
			sign_spreads = false;

		if (peek(parser) == ':')
			return read_clock(parser, &number) &&
				   (!sign_spreads || nfields == 0);
		if (skip(parser, '-'))
		{
			if (!read_sql_months(parser, &number))
				return false;
		}
		else if (!skip(parser, ' '))
			return nfields == 0 && number.whole == 0 && !number.has_fraction &&
				   parser->next == parser->end;
		else if (peek(parser) < 'a')
		{
			/* A number without a unit counts days, if a time follows. */
			Number hours;

			if (!add(parser, &number, DAYS) || !read_number(parser, &hours) ||
				peek(parser) != ':')
				return false;
			if (sign_spreads && !hours.has_sign)
			{
				if (nfields > 0)
					return false;
				hours.sign = -1;
			}
			return read_clock(parser, &hours);
		}
		else
		{
			if (!add(parser, &number, read_unit(parser)))
				return false;
			if (parser->end - parser->next == 4 &&
				memcmp(parser->next, " ago", 4) == 0)
			{
				parser->sum = (ScInterval){-parser->sum.usecs,
										   -parser->sum.days,
										   -parser->sum.months};
				parser->next = parser->end;
			}
			skip(parser, ',');
		}

		if (parser->next == parser->end)
			return !sign_spreads || nfields == 0;
		if (!skip(parser, ' '))
			return false;
	}
}

static Unit
iso_unit(char letter, bool in_time)
{
	switch (letter)
	{
		case 'Y':
			return in_time ? NO_UNIT : YEARS;
		case 'M':
			return in_time ? MINUTES : MONTHS;
		case 'W':
			return in_time ? NO_UNIT : WEEKS;
		case 'D':
			return in_time ? NO_UNIT : DAYS;
		case 'H':
			return in_time ? HOURS : NO_UNIT;
		case 'S':
			return in_time ? SECONDS : NO_UNIT;
		default:
			return NO_UNIT;
	}
}

/* Read what follows the P of ISO 8601's format with designators. */
static bool
read_iso_fields(Parser *parser)
{
	bool in_time = false;

	do
	{
		Number number;

		in_time = in_time || skip(parser, 'T');
		if (peek(parser) == '+' || !read_number(parser, &number) ||
			!add(parser, &number, iso_unit(peek(parser), in_time)))
			return false;
	} while (++parser->next < parser->end);
	return true;
}

/* Cut off the fields that the type lacks, or round half away from zero. */
static void
apply_typmod(ScInterval *interval, int32_t typmod)
{
	int32_t fields = typmod >> 16;
	int32_t precision = typmod & 0xFFFF;

	if (fields & SC_INTERVAL_SECOND)
	{
		int64_t unit = (int64_t) sc_pow10(6 - sc_min(precision, 6));

		interval->usecs += interval->usecs < 0 ? -(unit / 2) : unit / 2;
		interval->usecs -= interval->usecs % unit;
	}
	else if (fields & SC_INTERVAL_MINUTE)
		interval->usecs -= interval->usecs % SC_USECS_PER_MINUTE;
	else if (fields & SC_INTERVAL_HOUR)
		interval->usecs -= interval->usecs % SC_USECS_PER_HOUR;
	else if (fields & SC_INTERVAL_DAY)
		interval->usecs = 0;
	else if (fields & SC_INTERVAL_MONTH)
		*interval = (ScInterval){.months = interval->months};
	else
		*interval = (ScInterval){.months = interval->months / 12 * 12};
}

char *
sc_store_interval(const ScValueType *type, ScInterval interval, char *dest)
{
	if (type->typmod >= 0)
		apply_typmod(&interval, type->typmod);
	dest = sc_store_word(dest, interval.usecs, 8);
	dest = sc_put(dest, (uint32_t) interval.days, 4);
	return sc_put(dest, (uint32_t) interval.months, 4);
}

char *
sc_parse_interval(const ScValueType *type, const char *text, size_t len,
				  char *dest)
{
	Parser parser = {.next = text, .end = text + len};

	if (skip(&parser, 'P'))
	{
		if (!read_iso_fields(&parser))
			return NULL;
	}
	else if ((skip(&parser, '@') && !skip(&parser, ' ')) ||
			 !read_fields(&parser,
						  type->settings->interval_style == SC_INTERVAL_SQL))
		return NULL;

	return sc_store_interval(type, parser.sum, dest);
}

/*-------------------------------------------------------------------------
 *
 * pattern_match.c
 *	  Matching a value against a date pattern.
 *
 * Each reader takes the text that is left, and returns where its token ends,
 * or NULL if the text does not fit.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/datetime/pattern.h"

/* Setting this bit turns a letter, and only a letter, into a small letter. */
#define SMALL 0x20

/* As in to_timestamp(), two digits name a year from 1970 to 2069. */
#define FIRST_SHORT_YEAR 70

static inline bool
is_letter(char c)
{
	return (unsigned char) ((c | SMALL) - 'a') < 26;
}

static inline const char *
skip_spaces(const char *text, const char *end)
{
	while (text < end && *text == ' ')
		text++;
	return text;
}

/* Read the given ASCII text, in either case. */
static const char *
read_caseless(const char *text, const char *end, const char *wanted)
{
	for (; *wanted != '\0'; text++, wanted++)
	{
		int ignored = is_letter(*wanted) ? SMALL : 0;

		if (text == end || (*text | ignored) != (*wanted | ignored))
			return NULL;
	}
	return text;
}

static SC_ALWAYS_INLINE const char *
read_number(const ScPatternToken *token, const char *text, const char *end,
			uint32_t *number)
{
	uint64_t digits = sc_load_digits(text);
	size_t len = sc_count_digits(digits, sc_min(end - text, token->max_len));

	if (len < token->min_len)
		return NULL;
	*number = sc_digits_value(digits << (64 - 8 * len));
	return text + len;
}

/* Do the same for up to two digits, without a branch on how many there are. */
static SC_ALWAYS_INLINE const char *
read_small_number(const ScPatternToken *token, const char *text,
				  const char *end, uint32_t *number)
{
	uint32_t first = (unsigned char) (text[0] - '0');
	uint32_t second = (unsigned char) (text[1] - '0');
	uint32_t both = (second <= 9) & (end - text >= 2);

	if (text == end || first > 9 || 1 + both < token->min_len)
		return NULL;
	*number = first + (-both & (9 * first + second));
	return text + 1 + both;
}

static const char *
read_fraction(const ScPatternToken *token, const char *text, const char *end,
			  uint32_t *usecs)
{
	const char *next = read_number(token, text, end, usecs);

	if (next != NULL)
		*usecs *= sc_pow10(6 - (next - text));
	return next;
}

/* Return the first three characters of a name, in small letters. */
static inline uint32_t
name_key(const char *name)
{
	return (sc_load(name, 4) | SC_BYTES(SMALL)) << 8;
}

/*
 * Find a name by its first three letters, which tell all names apart, or
 * return zero.  Every name is tried, so that there is no branch to mispredict.
 */
static SC_ALWAYS_INLINE uint32_t
find_name(const char *text, const char *(*name_of)(uint32_t), uint32_t count)
{
	uint32_t found = 0;

#pragma GCC unroll 12
	for (uint32_t i = 1; i <= count; i++)
		found |= i & -(uint32_t) (name_key(name_of(i)) == name_key(text));
	return found;
}

static const char *
read_name(const ScPatternToken *token, const char *text, const char *end,
		  uint32_t *number)
{
	bool month = token->field == SC_PATTERN_MONTH;
	uint32_t found = month ? find_name(text, sc_month_name, 12)
						   : find_name(text, sc_weekday_name, 7);
	const char *name;

	if (found == 0 || end - text < 3)
		return NULL;
	*number = found;
	if (token->shape == SC_SHAPE_SHORT_NAME)
		return text + 3;
	name = month ? sc_month_name(found) : sc_weekday_name(found);
	return read_caseless(text + 3, end, name + 3);
}

static const char *
read_meridiem(const ScPatternToken *token, const char *text, const char *end,
			  uint32_t *afternoon)
{
	*afternoon = (*text | SMALL) == 'p';
	if (text == end || (*afternoon + ((*text | SMALL) == 'a')) == 0)
		return NULL;
	return read_caseless(text + 1, end, token->max_len == 2 ? "m" : ".m.");
}

static const char *
read_ordinal(const char *text, const char *end, uint32_t number)
{
	static const char *const suffixes[] = {"th", "st", "nd", "rd"};
	bool regular = number % 10 > 3 || number / 10 % 10 == 1;

	return read_caseless(text, end, suffixes[regular ? 0 : number % 10]);
}

static const char *
read_zone(const ScPatternToken *token, const char *text, const char *end,
		  ScPatternMatch *match)
{
	uint32_t *seconds = &match->numbers[SC_PATTERN_ZONE];
	const char *next = text;
	int32_t offset = 0;

	if (text == end)
		return NULL;
	if (token->shape == SC_SHAPE_ZONE && is_letter(*text))
	{
		while (next < end && is_letter(*next))
			next++;
		match->zone_name = (ScPatternText){text, next - text};
		return next;
	}
	if (*text != '+' && *text != '-')
		return NULL;
	match->west = *text == '-';
	if (token->shape == SC_SHAPE_SIGNED_HOURS)
	{
		next = read_number(token, text + 1, end, seconds);
		*seconds *= 3600;
		return next;
	}
	next = sc_read_offset(text, end, &offset);
	*seconds = match->west ? -offset : offset;
	return next;
}

/*
 * Read a word that only the server can judge, up to where the next token can
 * start.  "following" is that token, or NULL.
 */
static const char *
read_word(const ScPatternToken *token, const ScPatternToken *following,
		  const char *text, const char *end)
{
	const char *limit = text + sc_min(end - text, token->max_len);

	if (end - text < token->min_len)
		return NULL;
	for (text += token->min_len; text < limit; text++)
	{
		if (*text == ' ' ||
			(following != NULL &&
			 (following->keyword != NULL ? sc_is_digit(*text)
										 : *text == following->literal)))
			break;
	}
	return text;
}

/* Read a token that is neither a plain number nor a literal. */
static const char *
read_other(const ScPatternToken *token, const ScPatternToken *following,
		   const char *text, const char *end, ScPatternMatch *match)
{
	uint32_t *number = &match->numbers[token->field];

	switch (token->shape)
	{
		case SC_SHAPE_SPACES:
			return text < end && *text == ' ' ? skip_spaces(text, end) : NULL;
		case SC_SHAPE_FRACTION:
			return read_fraction(token, text, end, number);
		case SC_SHAPE_SHORT_NAME:
		case SC_SHAPE_FULL_NAME:
			return read_name(token, text, end, number);
		case SC_SHAPE_MERIDIEM:
			return read_meridiem(token, text, end, number);
		case SC_SHAPE_ORDINAL:
			return read_ordinal(text, end, match->numbers[token[-1].field]);
		case SC_SHAPE_WORD:
			return read_word(token, following, text, end);
		default:
			return read_zone(token, text, end, match);
	}
}

/* to_char() pads names with spaces, which no later token may expect. */
static inline bool
may_be_padded(const ScPatternToken *token, const ScPatternToken *following)
{
	return (token->shape == SC_SHAPE_FULL_NAME ||
			token->shape == SC_SHAPE_WORD) &&
		   (following == NULL || following->shape != SC_SHAPE_SPACES);
}

static SC_ALWAYS_INLINE bool
match_tokens(const ScPattern *pattern, const char *text, size_t len,
			 ScPatternMatch *match, ScPatternText *pieces)
{
	const ScPatternToken *last = &pattern->tokens[pattern->ntokens - 1];
	const char *end = text + len;

	*match = (ScPatternMatch){
		.numbers = {[SC_PATTERN_MONTH] = 1, [SC_PATTERN_DAY] = 1}};
	for (const ScPatternToken *token = pattern->tokens; token <= last; token++)
	{
		const ScPatternToken *following = token < last ? token + 1 : NULL;
		uint32_t *number = &match->numbers[token->field];
		const char *next;

		if (token->shape == SC_SHAPE_NUMBER && token->max_len == 2)
			next = read_small_number(token, text, end, number);
		else if (token->shape == SC_SHAPE_NUMBER)
			next = read_number(token, text, end, number);
		else if (token->shape == SC_SHAPE_LITERAL)
			next = text < end && *text == token->literal ? text + 1 : NULL;
		else
			next = read_other(token, following, text, end, match);
		if (next == NULL)
			return false;
		if (pieces != NULL)
			*pieces++ = (ScPatternText){text, next - text};
		text = may_be_padded(token, following) ? skip_spaces(next, end) : next;
	}
	return text == end;
}

bool
sc_pattern_match(const ScPattern *pattern, const char *text, size_t len,
				 ScPatternMatch *match, ScPatternText *pieces)
{
	return match_tokens(pattern, text, len, match, pieces);
}

bool
sc_pattern_date(const ScPattern *pattern, const ScPatternMatch *match,
				int32_t *days)
{
	uint32_t weekday = match->numbers[SC_PATTERN_WEEKDAY];
	ScCivilDate date = {
		.year = match->numbers[SC_PATTERN_YEAR],
		.month = match->numbers[SC_PATTERN_MONTH],
		.day = match->numbers[SC_PATTERN_DAY],
	};

	if (pattern->short_year)
		date.year += date.year < FIRST_SHORT_YEAR ? 2000 : 1900;
	return sc_days_from_civil(date, days) &&
		   (weekday == 0 || weekday == sc_weekday(*days));
}

bool
sc_pattern_time(const ScPattern *pattern, const ScPatternMatch *match,
				ScMoment *moment)
{
	const uint32_t *numbers = match->numbers;
	uint32_t hour = numbers[SC_PATTERN_HOUR];
	int32_t offset = (int32_t) (numbers[SC_PATTERN_ZONE] +
								60 * numbers[SC_PATTERN_ZONE_MINUTE]);

	if (sc_pattern_tells(pattern, SC_PATTERN_MERIDIEM))
	{
		if (hour - 1 >= 12)
			return false;
		hour = hour % 12 + 12 * numbers[SC_PATTERN_MERIDIEM];
	}
	moment->seconds = 3600 * hour + 60 * numbers[SC_PATTERN_MINUTE] +
					  numbers[SC_PATTERN_SECOND] +
					  numbers[SC_PATTERN_DAY_SECOND];
	moment->usecs = numbers[SC_PATTERN_FRACTION];
	moment->has_offset = sc_pattern_tells(pattern, SC_PATTERN_ZONE) ||
						 pattern->literal_zone == SC_LITERAL_ZONE_FIXED;
	moment->offset = pattern->literal_offset +
					 (match->west ? -offset : offset);
	return moment->seconds < SC_SECS_PER_DAY &&
		   numbers[SC_PATTERN_MINUTE] < 60 &&
		   numbers[SC_PATTERN_SECOND] < 60 &&
		   numbers[SC_PATTERN_ZONE_MINUTE] < 60 &&
		   offset < (SC_MAX_OFFSET_HOURS + 1) * 3600;
}

static bool
read_moment(const ScDateSettings *dates, const ScPattern *pattern,
			const char *text, size_t len, ScMoment *moment)
{
	ScPatternMatch match;

	return match_tokens(pattern, text, len, &match, NULL) &&
		   sc_pattern_date(pattern, &match, &moment->days) &&
		   sc_pattern_time(pattern, &match, moment) &&
		   (match.zone_name.len == 0 ||
			sc_names_utc(dates, match.zone_name.start, match.zone_name.len));
}

char *
sc_parse_patterned_date(const ScValueType *type, const char *text, size_t len,
						char *dest)
{
	const ScDateSettings *dates = type->settings->dates;
	ScMoment moment;

	if (!read_moment(dates, dates->date_pattern, text, len, &moment))
		return NULL;
	return sc_store_word(dest, moment.days, 4);
}

char *
sc_parse_patterned_timestamp(const ScValueType *type, const char *text,
							 size_t len, char *dest)
{
	const ScDateSettings *dates = type->settings->dates;
	ScMoment moment;

	if (!read_moment(dates, dates->timestamp_pattern, text, len, &moment))
		return NULL;
	return sc_store_timestamp(type, &moment, dest);
}

char *
sc_parse_patterned_timestamptz(const ScValueType *type, const char *text,
							   size_t len, char *dest)
{
	const ScDateSettings *dates = type->settings->dates;
	ScMoment moment;

	if (!read_moment(dates, dates->timestamp_pattern, text, len, &moment))
		return NULL;
	return sc_store_timestamptz(type, &moment, dest);
}

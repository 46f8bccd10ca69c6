/*-------------------------------------------------------------------------
 *
 * pattern.c
 *	  Cutting a date pattern into tokens, where to_timestamp() would.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/datetime/pattern.h"

#define MAX_WORD 64

typedef struct Keyword
{
	const char *name;
	ScPatternField field;
	ScPatternShape shape;
	uint8_t min_len;
	uint8_t max_len;
} Keyword;

/* Where one keyword starts another, the longer comes first. */
static const Keyword keywords[] = {
	{"A.D.", SC_PATTERN_RARE, SC_SHAPE_WORD, 4, 4},
	{"A.M.", SC_PATTERN_MERIDIEM, SC_SHAPE_MERIDIEM, 4, 4},
	{"AD", SC_PATTERN_RARE, SC_SHAPE_WORD, 2, 2},
	{"AM", SC_PATTERN_MERIDIEM, SC_SHAPE_MERIDIEM, 2, 2},
	{"B.C.", SC_PATTERN_RARE, SC_SHAPE_WORD, 4, 4},
	{"BC", SC_PATTERN_RARE, SC_SHAPE_WORD, 2, 2},
	{"CC", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 1, 2},
	{"DAY", SC_PATTERN_WEEKDAY, SC_SHAPE_FULL_NAME, 1, MAX_WORD},
	{"DDD", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 1, 3},
	{"DD", SC_PATTERN_DAY, SC_SHAPE_NUMBER, 1, 2},
	{"DY", SC_PATTERN_WEEKDAY, SC_SHAPE_SHORT_NAME, 1, MAX_WORD},
	{"D", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 1, 1},
	{"FF1", SC_PATTERN_FRACTION, SC_SHAPE_FRACTION, 1, 1},
	{"FF2", SC_PATTERN_FRACTION, SC_SHAPE_FRACTION, 1, 2},
	{"FF3", SC_PATTERN_FRACTION, SC_SHAPE_FRACTION, 1, 3},
	{"FF4", SC_PATTERN_FRACTION, SC_SHAPE_FRACTION, 1, 4},
	{"FF5", SC_PATTERN_FRACTION, SC_SHAPE_FRACTION, 1, 5},
	{"FF6", SC_PATTERN_FRACTION, SC_SHAPE_FRACTION, 1, 6},
	{"HH24", SC_PATTERN_HOUR, SC_SHAPE_NUMBER, 1, 2},
	{"HH12", SC_PATTERN_HOUR, SC_SHAPE_NUMBER, 1, 2},
	{"HH", SC_PATTERN_HOUR, SC_SHAPE_NUMBER, 1, 2},
	{"IDDD", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 1, 3},
	{"ID", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 1, 1},
	{"IW", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 1, 2},
	{"IYYY", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 4, 4},
	{"IYY", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 3, 3},
	{"IY", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 2, 2},
	{"I", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 1, 1},
	{"J", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 1, 7},
	{"MI", SC_PATTERN_MINUTE, SC_SHAPE_NUMBER, 1, 2},
	{"MM", SC_PATTERN_MONTH, SC_SHAPE_NUMBER, 1, 2},
	{"MONTH", SC_PATTERN_MONTH, SC_SHAPE_FULL_NAME, 1, MAX_WORD},
	{"MON", SC_PATTERN_MONTH, SC_SHAPE_SHORT_NAME, 1, MAX_WORD},
	{"MS", SC_PATTERN_FRACTION, SC_SHAPE_FRACTION, 1, 3},
	{"OF", SC_PATTERN_ZONE, SC_SHAPE_OFFSET, 0, 0},
	{"P.M.", SC_PATTERN_MERIDIEM, SC_SHAPE_MERIDIEM, 4, 4},
	{"PM", SC_PATTERN_MERIDIEM, SC_SHAPE_MERIDIEM, 2, 2},
	{"Q", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 1, 1},
	{"RM", SC_PATTERN_RARE, SC_SHAPE_WORD, 1, 4},
	{"SSSSS", SC_PATTERN_DAY_SECOND, SC_SHAPE_NUMBER, 1, 5},
	{"SSSS", SC_PATTERN_DAY_SECOND, SC_SHAPE_NUMBER, 1, 5},
	{"SS", SC_PATTERN_SECOND, SC_SHAPE_NUMBER, 1, 2},
	{"TZH", SC_PATTERN_ZONE, SC_SHAPE_SIGNED_HOURS, 1, 2},
	{"TZM", SC_PATTERN_ZONE_MINUTE, SC_SHAPE_NUMBER, 2, 2},
	{"TZ", SC_PATTERN_ZONE, SC_SHAPE_ZONE, 0, 0},
	{"US", SC_PATTERN_FRACTION, SC_SHAPE_FRACTION, 1, 6},
	{"WW", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 1, 2},
	{"W", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 1, 1},
	{"Y,YYY", SC_PATTERN_RARE, SC_SHAPE_WORD, 5, 5},
	{"YYYY", SC_PATTERN_YEAR, SC_SHAPE_NUMBER, 4, 4},
	{"YYY", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 3, 3},
	{"YY", SC_PATTERN_YEAR, SC_SHAPE_NUMBER, 2, 2},
	{"Y", SC_PATTERN_RARE, SC_SHAPE_NUMBER, 1, 1},
};

/*
 * Step over a word if it is there, all in upper case or all in lower case, or
 * else (if "capitalized") with only its first letter in upper case.
 */
static bool
skip_word(const char **source, const char *word, bool capitalized)
{
	const char *text = *source;
	bool upper = true;
	bool lower = true;

	for (size_t i = 0; word[i] != '\0'; i++, text++)
	{
		int small = word[i] >= 'A' ? word[i] | 0x20 : word[i];

		upper &= *text == word[i];
		lower &= *text == small;
		capitalized &= *text == (i == 0 ? word[i] : small);
		if (!upper && !lower && !capitalized)
			return false;
	}
	*source = text;
	return true;
}

static bool
is_name(ScPatternShape shape)
{
	return shape == SC_SHAPE_SHORT_NAME || shape == SC_SHAPE_FULL_NAME;
}

static const Keyword *
skip_keyword(const char **source)
{
	for (size_t i = 0; i < sizeof(keywords) / sizeof(keywords[0]); i++)
	{
		if (skip_word(source, keywords[i].name, is_name(keywords[i].shape)))
			return &keywords[i];
	}
	return NULL;
}

/* A token that finds no room is only counted, for the caller to report. */
static void
add_token(ScPattern *pattern, ScPatternToken token)
{
	if (pattern->ntokens < SC_PATTERN_MAX_TOKENS)
		pattern->tokens[pattern->ntokens] = token;
	pattern->ntokens++;
}

static void
add_literal(ScPattern *pattern, char c)
{
	int last = pattern->ntokens - 1;

	if (c == ' ' && last >= 0 && last < SC_PATTERN_MAX_TOKENS &&
		pattern->tokens[last].shape == SC_SHAPE_SPACES)
		return;
	add_token(pattern,
			  (ScPatternToken){
				  .field = SC_PATTERN_NOTHING,
				  .shape = c == ' ' ? SC_SHAPE_SPACES : SC_SHAPE_LITERAL,
				  .literal = c,
			  });
}

/* Add one character, or all of a text in double quotes. */
static const char *
add_literals(ScPattern *pattern, const char *source)
{
	if (*source != '"')
	{
		source += source[0] == '\\' && source[1] == '"';
		add_literal(pattern, *source);
		return source + 1;
	}
	for (source++; *source != '\0' && *source != '"'; source++)
	{
		source += source[0] == '\\' && source[1] != '\0';
		add_literal(pattern, *source);
	}
	return source + (*source == '"');
}

static void
add_keyword(ScPattern *pattern, const Keyword *keyword, bool translated)
{
	ScPatternToken token = {
		.keyword = keyword->name,
		.field = keyword->field,
		.shape = keyword->shape,
		.min_len = keyword->min_len,
		.max_len = keyword->max_len,
	};

	if (translated && is_name(token.shape))
	{
		token.field = SC_PATTERN_RARE;
		token.shape = SC_SHAPE_WORD;
		token.translated = true;
	}
	if (token.field == SC_PATTERN_YEAR)
		pattern->short_year = token.max_len == 2;
	if (token.field == SC_PATTERN_HOUR)
		pattern->twelve_hours = strcmp(token.keyword, "HH24") != 0;
	add_token(pattern, token);
}

/* FM and FX change nothing, since padding is optional and spelling exact. */
static const char *
add_next(ScPattern *pattern, const char *source)
{
	bool translated = !skip_word(&source, "FM", false) &&
					  skip_word(&source, "TM", false);
	const Keyword *keyword;

	if (*source == '\0' || skip_word(&source, "FX", false))
		return source;
	keyword = skip_keyword(&source);
	if (keyword == NULL)
		return add_literals(pattern, source);
	add_keyword(pattern, keyword, translated);
	if (skip_word(&source, "TH", false) && keyword->shape == SC_SHAPE_NUMBER)
		add_token(pattern, (ScPatternToken){.field = SC_PATTERN_NOTHING,
											.shape = SC_SHAPE_ORDINAL});
	return source;
}

static bool
starts_with_digit(const ScPatternToken *token)
{
	return token->shape == SC_SHAPE_NUMBER ||
		   token->shape == SC_SHAPE_FRACTION || sc_is_digit(token->literal);
}

/* Numbers that touch can be told apart only at their full widths. */
static void
fix_widths(ScPattern *pattern)
{
	for (int i = 1; i < pattern->ntokens; i++)
	{
		ScPatternToken *left = &pattern->tokens[i - 1];
		ScPatternToken *right = &pattern->tokens[i];

		if ((starts_with_digit(left) ||
			 left->shape == SC_SHAPE_SIGNED_HOURS) &&
			starts_with_digit(right))
		{
			left->min_len = left->max_len;
			right->min_len = right->max_len;
		}
	}
}

static bool
lacks(const ScPattern *pattern, ScPatternField told, ScPatternField needed)
{
	return sc_pattern_tells(pattern, told) &&
		   !sc_pattern_tells(pattern, needed);
}

/* Refuse a pattern under which every value would be a guess. */
static ScPatternFault
check_fields(const ScPattern *pattern)
{
	if (!sc_pattern_tells(pattern, SC_PATTERN_RARE) &&
		(!sc_pattern_tells(pattern, SC_PATTERN_YEAR) ||
		 lacks(pattern, SC_PATTERN_DAY, SC_PATTERN_MONTH) ||
		 lacks(pattern, SC_PATTERN_WEEKDAY, SC_PATTERN_DAY)))
		return SC_PATTERN_LACKS_DATE;
	if (sc_pattern_tells(pattern, SC_PATTERN_DAY_SECOND) &&
		sc_pattern_tells(pattern, SC_PATTERN_HOUR))
		return SC_PATTERN_REPEATS;
	if (lacks(pattern, SC_PATTERN_MERIDIEM, SC_PATTERN_HOUR) ||
		lacks(pattern, SC_PATTERN_MINUTE, SC_PATTERN_HOUR) ||
		lacks(pattern, SC_PATTERN_SECOND, SC_PATTERN_MINUTE) ||
		lacks(pattern, SC_PATTERN_ZONE_MINUTE, SC_PATTERN_ZONE) ||
		(lacks(pattern, SC_PATTERN_FRACTION, SC_PATTERN_SECOND) &&
		 lacks(pattern, SC_PATTERN_FRACTION, SC_PATTERN_DAY_SECOND)))
		return SC_PATTERN_LACKS_TIME;
	if (pattern->twelve_hours &&
		!sc_pattern_tells(pattern, SC_PATTERN_MERIDIEM))
		return SC_PATTERN_LACKS_MERIDIEM;
	return SC_PATTERN_SOUND;
}

/*
 * Return the fields that a token gives, as bits.  A whole offset includes its
 * minutes.
 */
static uint32_t
token_fields(const ScPatternToken *token)
{
	bool whole_offset = token->shape == SC_SHAPE_OFFSET ||
						token->shape == SC_SHAPE_ZONE;

	return 1U << token->field | whole_offset << SC_PATTERN_ZONE_MINUTE;
}

ScPatternFault
sc_pattern_compile(const char *source, ScPattern *pattern)
{
	const uint32_t repeatable = 1U << SC_PATTERN_RARE |
								1U << SC_PATTERN_NOTHING;

	*pattern = (ScPattern){.source = source};
	while (*source != '\0' && pattern->ntokens <= SC_PATTERN_MAX_TOKENS)
		source = add_next(pattern, source);
	if (pattern->ntokens > SC_PATTERN_MAX_TOKENS)
		return SC_PATTERN_TOO_LONG;
	for (int i = 0; i < pattern->ntokens; i++)
	{
		uint32_t fields = token_fields(&pattern->tokens[i]);

		if ((pattern->fields & fields & ~repeatable) != 0)
			return SC_PATTERN_REPEATS;
		pattern->fields |= fields;
	}
	fix_widths(pattern);
	return check_fields(pattern);
}

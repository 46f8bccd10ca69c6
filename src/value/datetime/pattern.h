/*-------------------------------------------------------------------------
 *
 * pattern.h
 *	  Reading dates by the patterns of date_format and timestamp_format.
 *
 * The patterns are those of to_timestamp(), and a value that fits one means
 * what it means there.  But to_timestamp() takes nearly anything, so fitting
 * is decided here: every field is present, in range and no wider than it
 * should be, other characters are the pattern's own, and nothing is left over.
 * A space stands for one or more.
 *
 * Pure code matches every pattern, and works out the time and all common
 * dates. A date with a rarer field (ISO weeks, Julian days, translated names)
 * is left to the server, in pattern_server.c.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_DATETIME_PATTERN_H
#define SC_VALUE_DATETIME_PATTERN_H

#include "value/datetime/moment.h"

#define SC_PATTERN_MAX_TOKENS 100

/*
 * A field is the part of a date or time that a token gives.  Only
 * SC_PATTERN_RARE and SC_PATTERN_NOTHING may occur twice in a pattern.
 */
typedef enum ScPatternField
{
	SC_PATTERN_YEAR,
	SC_PATTERN_MONTH,
	SC_PATTERN_DAY,
	SC_PATTERN_WEEKDAY,
	SC_PATTERN_RARE, /* about the date, for the server to read */
	SC_PATTERN_HOUR,
	SC_PATTERN_MINUTE,
	SC_PATTERN_SECOND,
	SC_PATTERN_DAY_SECOND,
	SC_PATTERN_FRACTION,
	SC_PATTERN_MERIDIEM,
	SC_PATTERN_ZONE,
	SC_PATTERN_ZONE_MINUTE,
	SC_PATTERN_NOTHING,
	SC_PATTERN_FIELDS
} ScPatternField;

/* A shape is what a token's text looks like, and so chooses how it is read. */
typedef enum ScPatternShape
{
	SC_SHAPE_NUMBER,
	SC_SHAPE_LITERAL,
	SC_SHAPE_SPACES,
	SC_SHAPE_FRACTION,
	SC_SHAPE_SHORT_NAME, /* of a month or weekday, in English */
	SC_SHAPE_FULL_NAME,
	SC_SHAPE_MERIDIEM,
	SC_SHAPE_ORDINAL, /* the "nd" of "2nd" */
	SC_SHAPE_SIGNED_HOURS,
	SC_SHAPE_OFFSET,
	SC_SHAPE_ZONE, /* an offset or an abbreviation */
	SC_SHAPE_WORD  /* anything, up to the next token */
} ScPatternShape;

typedef struct ScPatternToken
{
	const char *keyword; /* in upper case; NULL if it is none */
	ScPatternField field;
	ScPatternShape shape;
	uint8_t min_len;
	uint8_t max_len;
	char literal;
	bool translated; /* has the prefix TM */
} ScPatternToken;

/* A pattern with no field for the zone may name one in its literal text. */
typedef enum ScLiteralZone
{
	SC_LITERAL_ZONE_NONE,
	SC_LITERAL_ZONE_FIXED,	/* such as Z, GMT or +05:30 */
	SC_LITERAL_ZONE_VARYING /* an abbreviation whose meaning has changed */
} ScLiteralZone;

typedef struct ScPattern
{
	const char *source;
	uint32_t fields; /* a bit for each ScPatternField that is told */
	bool short_year;
	bool twelve_hours;
	ScLiteralZone literal_zone;
	int32_t literal_offset; /* of a fixed one, in seconds east of Greenwich */
	int ntokens;
	ScPatternToken tokens[SC_PATTERN_MAX_TOKENS];
} ScPattern;

typedef enum ScPatternFault
{
	SC_PATTERN_SOUND,
	SC_PATTERN_TOO_LONG,
	SC_PATTERN_REPEATS,
	SC_PATTERN_LACKS_DATE,
	SC_PATTERN_LACKS_TIME,
	SC_PATTERN_LACKS_MERIDIEM
} ScPatternFault;

typedef struct ScPatternText
{
	const char *start;
	size_t len;
} ScPatternText;

/* This is what a value says, before it is checked against the calendar. */
typedef struct ScPatternMatch
{
	uint32_t numbers[SC_PATTERN_FIELDS];
	bool west;				 /* the offset, in SC_PATTERN_ZONE, is negative */
	ScPatternText zone_name; /* if it has a length, in place of an offset */
} ScPatternMatch;

static inline bool
sc_pattern_tells(const ScPattern *pattern, ScPatternField field)
{
	return (pattern->fields >> field & 1) != 0;
}

/*
 * Cut a pattern into tokens, and say what is wrong with it, if anything.  The
 * result points to its source, which must outlive it.
 */
extern ScPatternFault sc_pattern_compile(const char *source,
										 ScPattern *pattern);

/* Has padded text the right shape?  If so, "pieces" has each token's part. */
extern bool sc_pattern_match(const ScPattern *pattern, const char *text,
							 size_t len, ScPatternMatch *match,
							 ScPatternText *pieces);

/*
 * Work out the date of a pattern without rare fields, and the rest of the
 * moment of any pattern.  These return false if there is no such day or time.
 */
extern bool sc_pattern_date(const ScPattern *pattern,
							const ScPatternMatch *match, int32_t *days);
extern bool sc_pattern_time(const ScPattern *pattern,
							const ScPatternMatch *match, ScMoment *moment);

/* These are ScValueParsers, for patterns without rare fields. */
extern char *sc_parse_patterned_date(const ScValueType *type, const char *text,
									 size_t len, char *dest);
extern char *sc_parse_patterned_timestamp(const ScValueType *type,
										  const char *text, size_t len,
										  char *dest);
extern char *sc_parse_patterned_timestamptz(const ScValueType *type,
											const char *text, size_t len,
											char *dest);

/*
 * Only the backend may call these two.  The first compiles the value of the
 * named option, and the second turns a value into ISO 8601.  Each allocates
 * its result in the current memory context, or raises an error.
 */
extern ScPattern *sc_pattern_for_option(const char *option,
										const char *source);
extern char *sc_pattern_respell(const char *option, const ScPattern *pattern,
								const char *text);

/*
 * pattern_zone.c is for the backend too.  The first sets literal_zone and
 * literal_offset.  The second raises an error unless the pattern can be used
 * for a timestamptz.
 */
extern void sc_pattern_find_literal_zone(ScPattern *pattern);
extern void sc_pattern_check_literal_zone(const ScPattern *pattern);

#endif /* SC_VALUE_DATETIME_PATTERN_H */

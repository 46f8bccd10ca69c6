/*-------------------------------------------------------------------------
 *
 * print.h
 *	  Printing numbers and dates as the options of an export spell them.
 *
 * This is the pure half of output.h.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_SPELLING_PRINT_H
#define SC_VALUE_SPELLING_PRINT_H

#include "value/base/settings.h"
#include "value/datetime/pattern.h"

/* The state of sc_print_spelled_number(). */
typedef struct ScNumberSpelling
{
	ScValuePrinter print_plain;
	ScSeparator decimal;
	ScSeparator thousands;
} ScNumberSpelling;

/* With a thousands separator, the printer declines longer payloads. */
#define SC_LONGEST_GROUPED_PAYLOAD 64

/* The most bytes that the separators add to a number's text of this length. */
static inline size_t
sc_separators_growth(const ScNumberSpelling *spelling, size_t len)
{
	return spelling->decimal.len - 1 + len / 3 * spelling->thousands.len;
}

/*
 * Put the separators into a number as PostgreSQL spells it, which runs from
 * "text" to "end" and has room to grow.  Returns the new end.
 */
extern char *sc_insert_separators(const ScNumberSpelling *spelling, char *text,
								  char *end);

/* An ScValuePrinter for any type of number. */
extern char *sc_print_spelled_number(const ScValueType *type,
									 const char *stored, size_t size,
									 char *dest);

/* What one step of printing a date writes. */
typedef enum ScDatePart
{
	SC_PART_LITERAL,
	SC_PART_YEAR,
	SC_PART_YEAR_OF_CENTURY,
	SC_PART_MONTH,
	SC_PART_DAY,
	SC_PART_HOUR,
	SC_PART_HOUR_OF_TWELVE,
	SC_PART_MINUTE,
	SC_PART_SECOND,
	SC_PART_FRACTION,
	SC_PART_MONTH_NAME,
	SC_PART_WEEKDAY_NAME,
	SC_PART_MERIDIEM,
	SC_PART_ZONE_HOURS,
	SC_PART_ZONE_MINUTES,
	SC_PART_ZONE_OFFSET
} ScDatePart;

typedef struct ScDateStep
{
	ScDatePart part;
	uint8_t width;	  /* digits, or the most letters */
	bool unpadded;	  /* does it have the prefix FM? */
	char spelling[2]; /* a literal, or the start of a keyword, for its case */
} ScDateStep;

/* The state of the printers below. */
typedef struct ScDateSteps
{
	/* A timestamptz in a fixed zone is a timestamp so many seconds later. */
	int32_t offset;
	int count;
	ScDateStep steps[SC_PATTERN_MAX_TOKENS];
} ScDateSteps;

/* No step writes more than this, the length of "September". */
#define SC_LONGEST_DATE_STEP 9

/*
 * Turn a pattern into the steps that write what to_char() would.  Returns
 * false if it has anything but the common keywords and plain literals.
 */
extern bool sc_date_steps_compile(const ScPattern *pattern, ScDateSteps *into);

/* These ScValuePrinters decline infinity, and years outside 1 to 9999. */
extern char *sc_print_patterned_date(const ScValueType *type,
									 const char *stored, size_t size,
									 char *dest);
extern char *sc_print_patterned_timestamp(const ScValueType *type,
										  const char *stored, size_t size,
										  char *dest);
extern char *sc_print_patterned_timestamptz(const ScValueType *type,
											const char *stored, size_t size,
											char *dest);

#endif /* SC_VALUE_SPELLING_PRINT_H */

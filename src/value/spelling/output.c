/*-------------------------------------------------------------------------
 *
 * output.c
 *	  The server's side of exports under the options for numbers and dates.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "value/spelling/output.h"
#include "value/spelling/print.h"

struct ScSpelledOutput
{
	Form_pg_attribute attr;
	Oid basetype;

	/* For a number */
	ScNumberSpelling number;

	/* For a date or a timestamp; the option is NULL for a number */
	const char *option;
	Datum format; /* the pattern, as a text */
	bool tells_era;
	bool zoned; /* is it a timestamptz, to be written in local time? */
	ScDateSteps steps;
};

static ScSeparator
separator_or(const char *text, const char *otherwise)
{
	ScSeparator separator = {{0}, 0};

	if (text == NULL)
		text = otherwise;
	separator.len = (uint32) strlen(text);
	Assert(separator.len <= sizeof(separator.bytes));
	memcpy(separator.bytes, text, separator.len);
	return separator;
}

static void
bind_number(ScSpelledOutput *spelled, const ScSpelling *spelling,
			ScValueType *type)
{
	ScNumberSpelling *number = &spelled->number;

	number->decimal = separator_or(spelling->decimal_separator, ".");
	number->thousands = separator_or(spelling->thousands_separator, "");
	if (type->print == NULL)
		return;

	Assert(type->state == NULL && type->alphabet != NULL);
	number->print_plain = type->print;
	type->print = sc_print_spelled_number;
	type->state = number;
	type->slack += (uint32) sc_separators_growth(
		number, 2 * SC_LONGEST_GROUPED_PAYLOAD + type->slack);
	type->alphabet = psprintf("%s%.*s%.*s", type->alphabet,
							  (int) number->decimal.len, number->decimal.bytes,
							  (int) number->thousands.len,
							  number->thousands.bytes);
}

static bool
tells_era(const ScPattern *pattern)
{
	static const char *const keywords[] = {"AD", "A.D.", "BC", "B.C.", "J"};

	for (int i = 0; i < pattern->ntokens; i++)
	{
		const char *keyword = pattern->tokens[i].keyword;

		for (size_t k = 0; keyword != NULL && k < lengthof(keywords); k++)
		{
			if (strcmp(keyword, keywords[k]) == 0)
				return true;
		}
	}
	return false;
}

/* Every byte that the steps can write, or NULL if they write words. */
static const char *
alphabet_of(const ScDateSteps *steps)
{
	StringInfoData alphabet;

	initStringInfo(&alphabet);
	appendStringInfoString(&alphabet, "0123456789");
	for (int i = 0; i < steps->count; i++)
	{
		ScDatePart part = steps->steps[i].part;

		if (part == SC_PART_LITERAL)
			appendStringInfoChar(&alphabet, steps->steps[i].spelling[0]);
		else if (part == SC_PART_ZONE_HOURS || part == SC_PART_ZONE_OFFSET)
			appendStringInfoString(&alphabet, "+-:");
		else if (part == SC_PART_MONTH_NAME || part == SC_PART_WEEKDAY_NAME ||
				 part == SC_PART_MERIDIEM)
			return NULL;
	}
	return alphabet.data;
}

static void
bind_date(ScSpelledOutput *spelled, const char *option, const char *format,
		  ScValueType *type)
{
	const ScPattern *pattern = sc_pattern_for_option(option, pstrdup(format));

	spelled->option = option;
	spelled->format = CStringGetTextDatum(format);
	spelled->tells_era = tells_era(pattern);
	if (spelled->basetype == TIMESTAMPTZOID)
	{
		sc_pattern_check_literal_zone(pattern);
		spelled->zoned = pattern->literal_zone == SC_LITERAL_ZONE_NONE;
		spelled->steps.offset = pattern->literal_offset;
	}

	if (type->print == NULL ||
		!sc_date_steps_compile(pattern, &spelled->steps))
	{
		type->print = NULL;
		return;
	}
	if (spelled->basetype == DATEOID)
		type->print = sc_print_patterned_date;
	else
		type->print = spelled->zoned ? sc_print_patterned_timestamptz
									 : sc_print_patterned_timestamp;
	type->state = &spelled->steps;
	type->slack = (uint32) spelled->steps.count * SC_LONGEST_DATE_STEP;
	type->alphabet = alphabet_of(&spelled->steps);
}

static bool
is_covered(const ScSpelling *spelling, Oid basetype)
{
	switch (basetype)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
			return spelling->thousands_separator != NULL;
		case FLOAT4OID:
		case FLOAT8OID:
		case NUMERICOID:
			return spelling->thousands_separator != NULL ||
				   spelling->decimal_separator != NULL;
		case DATEOID:
			return spelling->date_format != NULL;
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return spelling->timestamp_format != NULL;
		default:
			return false;
	}
}

ScSpelledOutput *
sc_spelled_output_bind(const ScSpelling *spelling, Form_pg_attribute attr,
					   ScValueType *type)
{
	Oid basetype = getBaseType(attr->atttypid);
	ScSpelledOutput *spelled;

	if (!is_covered(spelling, basetype))
		return NULL;
	spelled = palloc0(sizeof(ScSpelledOutput));
	spelled->attr = attr;
	spelled->basetype = basetype;

	if (basetype == DATEOID)
		bind_date(spelled, "date_format", spelling->date_format, type);
	else if (basetype == TIMESTAMPOID || basetype == TIMESTAMPTZOID)
		bind_date(spelled, "timestamp_format", spelling->timestamp_format,
				  type);
	else
		bind_number(spelled, spelling, type);
	return spelled;
}

static char *
output_number(const ScNumberSpelling *number, const char *plain)
{
	size_t len = strlen(plain);
	char *text = palloc(len + sc_separators_growth(number, len) + 1);

	memcpy(text, plain, len + 1);
	*sc_insert_separators(number, text, text + len) = '\0';
	return text;
}

/* to_char() would write 44 BC as it writes 44 AD, unless asked for the era. */
static void
check_era(const ScSpelledOutput *spelled, Timestamp moment, FmgrInfo *plain,
		  Datum value)
{
	struct pg_tm local;
	fsec_t fraction;
	int offset;

	if (!spelled->tells_era &&
		timestamp2tm(moment, spelled->zoned ? &offset : NULL, &local,
					 &fraction, NULL, NULL) == 0 &&
		local.tm_year <= 0)
		ereport(
			ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
			errmsg(
				"value \"%s\" in column \"%s\" cannot be written under this %s",
				OutputFunctionCall(plain, value),
				NameStr(spelled->attr->attname), spelled->option),
			errdetail("It would be read as a year AD."),
			errhint("Add BC to the pattern."));
}

/* A date is taken as a timestamp, so that no time zone can shift it. */
static char *
output_date(const ScSpelledOutput *spelled, FmgrInfo *plain, Datum value)
{
	Datum moment = spelled->basetype == DATEOID
					   ? DirectFunctionCall1(date_timestamp, value)
					   : value;

	/* to_char() has no spelling for infinity, and would make it a null. */
	if (TIMESTAMP_NOT_FINITE(DatumGetTimestamp(moment)))
		return OutputFunctionCall(plain, value);

	moment = TimestampGetDatum(DatumGetTimestamp(moment) +
							   spelled->steps.offset * USECS_PER_SEC);
	check_era(spelled, DatumGetTimestamp(moment), plain, value);
	return TextDatumGetCString(DirectFunctionCall2Coll(
		spelled->zoned ? timestamptz_to_char : timestamp_to_char,
		DEFAULT_COLLATION_OID, moment, spelled->format));
}

char *
sc_spelled_output(const ScSpelledOutput *spelled, FmgrInfo *plain, Datum value)
{
	if (spelled->option != NULL)
		return output_date(spelled, plain, value);
	return output_number(&spelled->number, OutputFunctionCall(plain, value));
}

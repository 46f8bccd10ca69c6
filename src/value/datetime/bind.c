/*-------------------------------------------------------------------------
 *
 * bind.c
 *	  Choosing the fast path of a date or time column.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "pgtime.h"

#include "compat/datetime.h"
#include "value/datetime/bind.h"
#include "value/datetime/pattern.h"

/*
 * This holds the settings for pure code, and the server's values that they
 * were made from, so that a change can be noticed.
 */
typedef struct CapturedSettings
{
	ScDateSettings dates;
	int date_style;
	int date_order;
	const pg_tz *zone;
	const char *abbreviations;
} CapturedSettings;

typedef struct DateType
{
	Oid oid;
	ScValueParser parse;
	ScValueParser parse_patterned;
	ScValuePrinter print;

	/* There is an alphabet for each ScDateStyle, except where names appear. */
	const char *alphabets[SC_STYLE_POSTGRES + 1];
} DateType;

#define DIGITS "0123456789"
#define CLOCK DIGITS ":."

static const DateType date_types[] = {
	{DATEOID,
	 sc_parse_date,
	 sc_parse_patterned_date,
	 sc_print_date,
	 {DIGITS "-", DIGITS "/", DIGITS ".", DIGITS "-"}},
	{TIMEOID,
	 sc_parse_time,
	 NULL,
	 sc_print_time,
	 {CLOCK, CLOCK, CLOCK, CLOCK}},
	{TIMESTAMPOID,
	 sc_parse_timestamp,
	 sc_parse_patterned_timestamp,
	 sc_print_timestamp,
	 {CLOCK " -", CLOCK " /", CLOCK " ", NULL}},
	{TIMESTAMPTZOID,
	 sc_parse_timestamptz,
	 sc_parse_patterned_timestamptz,
	 sc_print_timestamptz,
	 {CLOCK " -+", NULL, NULL, NULL}},
};

/*
 * Return the value of timezone_abbreviations.  It is asked for with each row
 * that runs user code, so the search by name is done only once.
 */
static const char *
current_abbreviations(void)
{
	static char **variable = NULL;

	if (variable == NULL)
		variable = sc_string_setting("timezone_abbreviations");
	return *variable != NULL ? *variable : "";
}

static bool
abbreviates_utc(const char *name)
{
	int offset;

	return sc_decode_abbreviation(name, &offset) == TZ && offset == 0;
}

static ScDateStyle
current_style(void)
{
	switch (DateStyle)
	{
		case USE_ISO_DATES:
			return SC_STYLE_ISO;
		case USE_SQL_DATES:
			return SC_STYLE_SQL;
		case USE_GERMAN_DATES:
			return SC_STYLE_GERMAN;
		default:
			return SC_STYLE_POSTGRES;
	}
}

static void
compile_patterns(const ScSpelling *spelling, ScDateSettings *dates)
{
	if (spelling == NULL)
		return;
	if (spelling->date_format != NULL)
		dates->date_pattern = sc_pattern_for_option("date_format",
													spelling->date_format);
	if (spelling->timestamp_format != NULL)
		dates->timestamp_pattern =
			sc_pattern_for_option("timestamp_format",
								  spelling->timestamp_format);
}

void
sc_date_spelling_check(const ScSpelling *spelling)
{
	ScDateSettings unused;

	compile_patterns(spelling, &unused);
}

ScDateSettings *
sc_date_settings(const ScSpelling *spelling)
{
	CapturedSettings *captured = palloc0(sizeof(CapturedSettings));
	ScDateSettings *dates = &captured->dates;
	int offset;

	captured->date_style = DateStyle;
	captured->date_order = DateOrder;
	captured->zone = session_timezone;
	captured->abbreviations = pstrdup(current_abbreviations());

	dates->style = current_style();
	dates->day_first = dates->style == SC_STYLE_GERMAN ||
					   DateOrder == DATEORDER_DMY;
	dates->usual_t = sc_decode_abbreviation("t", &offset) == UNKNOWN_FIELD;
	dates->usual_z = abbreviates_utc("z");
	dates->usual_utc = abbreviates_utc("utc");
	compile_patterns(spelling, dates);
	return dates;
}

bool
sc_date_settings_stale(const ScDateSettings *dates)
{
	const CapturedSettings *captured = (const CapturedSettings *) dates;

	return captured->date_style != DateStyle ||
		   captured->date_order != DateOrder ||
		   captured->zone != session_timezone ||
		   strcmp(captured->abbreviations, current_abbreviations()) != 0;
}

/*
 * Find a type's fast paths, or return NULL.  A zone's table takes a while to
 * build, so that is put off until a column needs it.
 */
static const DateType *
prepare_type(Oid basetype, ScDateSettings *dates)
{
	if (basetype == TIMESTAMPTZOID && dates->zone == NULL)
		dates->zone = sc_zone_table(((CapturedSettings *) dates)->zone);
	for (size_t i = 0; i < lengthof(date_types); i++)
	{
		if (date_types[i].oid == basetype)
			return &date_types[i];
	}
	return NULL;
}

static const ScPattern *
pattern_for_type(const ScDateSettings *dates, Oid basetype)
{
	if (basetype == DATEOID)
		return dates->date_pattern;
	if (basetype == TIMESTAMPOID || basetype == TIMESTAMPTZOID)
		return dates->timestamp_pattern;
	return NULL;
}

bool
sc_date_bind_input(ScValueType *type, Oid basetype, ScDateSettings *dates,
				   bool spelled)
{
	const DateType *found = prepare_type(basetype, dates);
	const ScPattern *pattern = pattern_for_type(dates, basetype);

	if (found == NULL)
		return false;
	if (pattern != NULL && spelled && basetype == TIMESTAMPTZOID)
		sc_pattern_check_literal_zone(pattern);
	type->slack = SC_DATETIME_PARSE_SLACK;
	if (pattern == NULL || !spelled)
		type->parse = found->parse;
	else if (!sc_pattern_tells(pattern, SC_PATTERN_RARE))
		type->parse = found->parse_patterned;
	return true;
}

bool
sc_date_bind_output(ScValueType *type, Oid basetype, ScDateSettings *dates)
{
	const DateType *found = prepare_type(basetype, dates);

	if (found == NULL)
		return false;
	type->slack = SC_DATETIME_PRINT_SLACK;
	type->print = found->print;
	type->alphabet = found->alphabets[dates->style];
	return true;
}

char *
sc_date_respell(const ScDateSettings *dates, Oid basetype, char *text)
{
	const ScPattern *pattern = pattern_for_type(dates, basetype);

	if (pattern == NULL)
		return text;
	return sc_pattern_respell(basetype == DATEOID ? "date_format"
												  : "timestamp_format",
							  pattern, text);
}

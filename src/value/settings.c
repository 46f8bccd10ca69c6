/*-------------------------------------------------------------------------
 *
 * settings.c
 *	  Copying the settings that the text of values depends on.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/bytea.h"
#include "utils/float.h"

#include "value/bind.h"
#include "value/datetime/bind.h"
#include "value/enum_bind.h"

static const ScSpelling usual_spelling;

static ScSeparator
make_separator(const char *text)
{
	ScSeparator separator = {{0}, 0};

	if (text)
	{
		separator.len = strnlen(text, sizeof(separator.bytes));
		memcpy(separator.bytes, text, separator.len);
	}
	return separator;
}

static ScCharacters
database_characters(bool trusted)
{
	if (pg_database_encoding_max_length() == 1)
		return SC_CHARACTERS_BYTES;
	if (trusted && GetDatabaseEncoding() == PG_UTF8)
		return SC_CHARACTERS_UTF8;
	return SC_CHARACTERS_ASCII;
}

ScValueSettings *
sc_value_settings(const ScSpelling *spelling, bool trusted)
{
	ScValueSettings *settings = palloc(sizeof(ScValueSettings));

	if (spelling == NULL)
		spelling = &usual_spelling;
	*settings = (ScValueSettings){
		.dates = sc_date_settings(spelling),
		.characters = database_characters(trusted),
		.extra_float_digits = extra_float_digits,
		.bytea_output = bytea_output,
		.interval_style = IntervalStyle,
		.array_nulls = Array_nulls,
		.client_encoding = -1,
		.forgiving = spelling->forgiving,
		.respell_dates = spelling->date_format || spelling->timestamp_format,
		.respell_numbers = spelling->thousands_separator ||
						   strcmp(sc_decimal_separator(spelling), ".") != 0,
		.decimal = make_separator(sc_decimal_separator(spelling)),
		.thousands = make_separator(spelling->thousands_separator),
	};
	return settings;
}

bool
sc_value_settings_stale(const ScValueSettings *settings)
{
	return settings->extra_float_digits != extra_float_digits ||
		   settings->bytea_output != bytea_output ||
		   settings->interval_style != IntervalStyle ||
		   settings->array_nulls != Array_nulls ||
		   (settings->client_encoding >= 0 &&
			settings->client_encoding != pg_get_client_encoding()) ||
		   sc_date_settings_stale(settings->dates) ||
		   sc_enum_labels_stale(settings);
}

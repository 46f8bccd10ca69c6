/*-------------------------------------------------------------------------
 *
 * input.c
 *	  Checking the options of an ScSpelling, and applying them on the slow
 *	  path.
 *
 * A value that no fast path takes goes to its type's input function, which
 * knows nothing of these options.  So it is first rewritten as PostgreSQL
 * would spell it, by the same rules that the fast paths follow.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <ctype.h>

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "parser/scansup.h"

#include "value/bind.h"
#include "value/datetime/bind.h"
#include "value/number/separators.h"

static void
check_separator(const char *option, const char *separator, bool may_be_space)
{
	if (pg_mbstrlen(separator) != 1)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("COPY %s must be a single character", option)));
	if (IS_HIGHBIT_SET(*separator) || (*separator == ' ' && may_be_space))
		return;
	if (!ispunct((unsigned char) *separator) || *separator == '+' ||
		*separator == '-')
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("COPY %s cannot be \"%s\"", option, separator),
						errhint("Use a punctuation mark other than a sign.")));
}

void
sc_spelling_check(const ScSpelling *spelling)
{
	const char *thousands = spelling->thousands_separator;

	check_separator("decimal_separator", sc_decimal_separator(spelling),
					false);
	if (thousands)
		check_separator("thousands_separator", thousands, true);
	if (thousands && strcmp(thousands, sc_decimal_separator(spelling)) == 0)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg(
				 "COPY decimal_separator and thousands_separator must be different"),
			 spelling->decimal_separator
				 ? 0
				 : errhint(
					   "Set decimal_separator too; its default is \".\".")));
	sc_date_spelling_check(spelling);
}

static int
separators_hint(const ScValueSettings *settings)
{
	const ScSeparator *decimal = &settings->decimal;
	const ScSeparator *thousands = &settings->thousands;

	if (thousands->len == 0)
		return errhint(
			"With decimal_separator \"%.*s\", numbers look like 1234%.*s5. If digits are grouped, set thousands_separator too.",
			(int) decimal->len, decimal->bytes, (int) decimal->len,
			decimal->bytes);
	return errhint(
		"With this decimal_separator and thousands_separator, numbers look like 1%.*s234%.*s5, in groups of three digits or none.",
		(int) thousands->len, thousands->bytes, (int) decimal->len,
		decimal->bytes);
}

/* Hints try values while an error is explained, and may not read catalogs. */
static const char *
number_type_name(Oid basetype)
{
	switch (basetype)
	{
		case INT2OID:
			return "smallint";
		case INT4OID:
			return "integer";
		case INT8OID:
			return "bigint";
		case FLOAT4OID:
			return "real";
		case FLOAT8OID:
			return "double precision";
		default:
			Assert(basetype == NUMERICOID);
			return "numeric";
	}
}

static char *
respell_number(const ScValueSettings *settings, Oid basetype, const char *text)
{
	size_t len = strlen(text);
	char *padded = palloc_extended(2 * (len + SC_PADDING),
								   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	char *plain = padded + len + SC_PADDING;
	char *end;

	memcpy(padded, text, len + 1);
	end = sc_normalize_number(settings, padded, len, plain);
	if (end == NULL)
		ereport(ERROR, (errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
						errmsg("invalid input syntax for type %s: \"%s\"",
							   number_type_name(basetype), text),
						separators_hint(settings)));
	*end = '\0';
	return plain;
}

/*
 * Turn 3.0 into 3.  Any other text is returned as it is, so that an error
 * quotes what the file says.
 */
static char *
drop_zero_fraction(char *text)
{
	static const ScSeparator point = {".", 1};
	size_t len = strlen(text);
	size_t start = 0;
	size_t whole;
	char *padded;

	while (len > 0 && scanner_isspace(text[len - 1]))
		len--;
	while (start < len && scanner_isspace(text[start]))
		start++;
	start += text[start] == '-' || text[start] == '+';
	whole = start + strspn(text + start, "0123456789");
	if (text[whole] != '.')
		return text;

	padded = palloc_extended(len + SC_PADDING,
							 MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	memcpy(padded, text, len);
	if (sc_without_zero_fraction(&point, padded, len) != whole)
		return text;
	padded[whole] = '\0';
	return padded;
}

/* Exports write the infinities as they are, since no pattern can. */
static bool
is_infinity(const char *text)
{
	return strcmp(text + (*text == '-'), "infinity") == 0;
}

char *
sc_value_respell(const ScValueSettings *settings, Form_pg_attribute attr,
				 char *text)
{
	int32 typmod;
	Oid basetype;

	/* Most loads are forgiving, and most texts have no point to drop. */
	if (!settings->respell_numbers && !settings->respell_dates &&
		(!settings->forgiving || strchr(text, '.') == NULL))
		return text;

	basetype = sc_column_base_type(attr, &typmod);
	switch (basetype)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
			if (settings->respell_numbers)
				text = respell_number(settings, basetype, text);
			return settings->forgiving ? drop_zero_fraction(text) : text;
		case FLOAT4OID:
		case FLOAT8OID:
		case NUMERICOID:
			return settings->respell_numbers
					   ? respell_number(settings, basetype, text)
					   : text;
		default:
			if (settings->forgiving && is_infinity(text))
				return text;
			return sc_date_respell(settings->dates, basetype, text);
	}
}

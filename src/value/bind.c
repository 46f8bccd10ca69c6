/*-------------------------------------------------------------------------
 *
 * bind.c
 *	  The server's side of the value fast paths: which one serves a column.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <ctype.h>

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/bytea.h"
#include "utils/float.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "compat/compat.h"
#include "value/bind.h"
#include "value/datetime_bind.h"
#include "value/families.h"
#include "value/powers.h"
#include "value/separators.h"

/* A char(n) value that needs more spaces than this is declined. */
#define MAX_BLANK_PADDING 1024

#define DIGITS "0123456789"
#define NUMERIC_ALPHABET DIGITS "-.NaInfity"

typedef struct Family
{
	Oid type;
	uint32 slack;
	ScValueParser parse;
	ScValuePrinter print;
	const char *alphabet;
	ScValueParser parse_spelled; /* if the separator options cover it */
} Family;

static const Family families[] = {
	{INT4OID, SC_FIXED_SLACK, sc_parse_int4, sc_print_int4, DIGITS "-",
	 sc_parse_spelled_integer},
	{INT8OID, SC_FIXED_SLACK, sc_parse_int8, sc_print_int8, DIGITS "-",
	 sc_parse_spelled_integer},
	{INT2OID, SC_FIXED_SLACK, sc_parse_int2, sc_print_int2, DIGITS "-",
	 sc_parse_spelled_integer},
	{FLOAT4OID, SC_FIXED_SLACK, sc_parse_float4, sc_print_float4,
	 NUMERIC_ALPHABET "e+", sc_parse_spelled_float4},
	{FLOAT8OID, SC_FIXED_SLACK, sc_parse_float8, sc_print_float8,
	 NUMERIC_ALPHABET "e+", sc_parse_spelled_float8},
	{NUMERICOID, SC_NUMERIC_SLACK, sc_parse_numeric, sc_print_numeric,
	 NUMERIC_ALPHABET, sc_parse_spelled_numeric},
	{TEXTOID, SC_VARLENA_OVERHEAD, sc_parse_string, sc_print_string, NULL,
	 NULL},
	{VARCHAROID, SC_VARLENA_OVERHEAD, sc_parse_string, sc_print_string, NULL,
	 NULL},
	{BPCHAROID, SC_VARLENA_OVERHEAD, sc_parse_string, sc_print_string, NULL,
	 NULL},
	{BOOLOID, SC_FIXED_SLACK, sc_parse_bool, sc_print_bool, "tf", NULL},
	{UUIDOID, SC_FIXED_SLACK, sc_parse_uuid, sc_print_uuid, DIGITS "abcdef-",
	 NULL},
	{BYTEAOID, SC_VARLENA_OVERHEAD, sc_parse_bytea, sc_print_bytea,
	 DIGITS "abcdef\\x", NULL},
};

static const ScSpelling usual_spelling;

static const Family *
find_family(Oid basetype)
{
	for (size_t i = 0; i < lengthof(families); i++)
	{
		if (families[i].type == basetype)
			return &families[i];
	}
	return NULL;
}

static bool
is_float(Oid basetype)
{
	return basetype == FLOAT4OID || basetype == FLOAT8OID;
}

/* Look through domains.  No bootstrap type is one, which saves a lookup. */
static Oid
base_type(Form_pg_attribute attr, int32 *typmod)
{
	*typmod = attr->atttypmod;
	if (attr->atttypid < FirstGenbkiObjectId)
		return attr->atttypid;
	return getBaseTypeAndTypmod(attr->atttypid, typmod);
}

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

static const char *
decimal_separator(const ScSpelling *spelling)
{
	return spelling->decimal_separator ? spelling->decimal_separator : ".";
}

void
sc_spelling_check(const ScSpelling *spelling)
{
	const char *thousands = spelling->thousands_separator;

	check_separator("decimal_separator", decimal_separator(spelling), false);
	if (thousands)
		check_separator("thousands_separator", thousands, true);
	if (thousands && strcmp(thousands, decimal_separator(spelling)) == 0)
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
		.respell_dates = spelling->date_format || spelling->timestamp_format,
		.respell_numbers = spelling->thousands_separator ||
						   strcmp(decimal_separator(spelling), ".") != 0,
		.decimal = make_separator(decimal_separator(spelling)),
		.thousands = make_separator(spelling->thousands_separator),
	};
	return settings;
}

bool
sc_value_settings_stale(const ScValueSettings *settings)
{
	return settings->extra_float_digits != extra_float_digits ||
		   settings->bytea_output != bytea_output ||
		   sc_date_settings_stale(settings->dates);
}

/* Start with no fast path.  Returns the column's base type. */
static Oid
bind_nothing(ScValueType *type, Form_pg_attribute attr,
			 const ScValueSettings *settings)
{
	Oid basetype;

	*type = (ScValueType){.settings = settings,
						  .packable = attr->attstorage != TYPSTORAGE_PLAIN,
						  .verbatim = -1};
	basetype = base_type(attr, &type->typmod);
	if (is_float(basetype))
		sc_powers_init();
	return basetype;
}

static void
bind_string_input(ScValueType *type, Oid basetype)
{
	int32 limit = type->typmod - VARHDRSZ;

	if (basetype == TEXTOID || limit < 0)
		type->verbatim = SC_VARLENA_MAX;
	else if (basetype == VARCHAROID)
	{
		type->parse = sc_parse_varchar;
		type->verbatim = limit;
	}
	else
	{
		type->parse = sc_parse_bpchar;
		type->slack += Min(limit, MAX_BLANK_PADDING);
	}
}

void
sc_value_bind_input(ScValueType *type, Form_pg_attribute attr,
					ScValueSettings *settings)
{
	Oid basetype = bind_nothing(type, attr, settings);
	const Family *family = find_family(basetype);

	/* Only a domain's input function checks its constraints. */
	if (basetype != attr->atttypid &&
		sc_domain_has_constraints(attr->atttypid))
		return;
	if (family == NULL)
	{
		sc_date_bind_input(type, basetype, settings->dates);
		return;
	}

	type->parse = family->parse;
	type->slack = family->slack;
	if (family->parse == sc_parse_string)
		bind_string_input(type, basetype);
	else if (family->parse_spelled && settings->respell_numbers)
	{
		type->parse_plain = family->parse;
		type->parse = family->parse_spelled;
	}
}

void
sc_value_bind_output(ScValueType *type, Form_pg_attribute attr,
					 ScValueSettings *settings)
{
	Oid basetype = bind_nothing(type, attr, settings);
	const Family *family = find_family(basetype);

	if (family == NULL)
	{
		sc_date_bind_output(type, basetype, settings->dates);
		return;
	}
	if ((is_float(basetype) && settings->extra_float_digits <= 0) ||
		(basetype == BYTEAOID && settings->bytea_output != BYTEA_OUTPUT_HEX))
		return;

	type->print = family->print;
	type->slack = family->slack;
	type->alphabet = family->alphabet;
	if (family->print == sc_print_string)
		type->verbatim = SC_VARLENA_MAX;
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
							   format_type_be(basetype), text),
						separators_hint(settings)));
	*end = '\0';
	return plain;
}

char *
sc_value_respell(const ScValueSettings *settings, Form_pg_attribute attr,
				 char *text)
{
	const Family *family;
	Oid basetype;
	int32 typmod;

	if (!settings->respell_numbers && !settings->respell_dates)
		return text;
	basetype = base_type(attr, &typmod);
	family = find_family(basetype);
	if (family == NULL)
		return sc_date_respell(settings->dates, basetype, text);
	if (family->parse_spelled && settings->respell_numbers)
		return respell_number(settings, basetype, text);
	return text;
}

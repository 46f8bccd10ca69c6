/*-------------------------------------------------------------------------
 *
 * print_setup.c
 *	  The ScPrintSyntax of text and CSV, and its parts that call the server.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_attribute.h"
#include "catalog/pg_type.h"
#include "common/string.h"
#include "mb/pg_wchar.h"
#include "utils/lsyscache.h"

#include "syntax/delimited/print.h"

static void
refuse_value(const ScPrintColumn *column, ScUnquotable why)
{
	static const char *const reasons[] = {
		[SC_UNQUOTABLE_DELIMITER] =
			"The value contains the delimiter, or runs into the one after it.",
		[SC_UNQUOTABLE_NEWLINE] = "The value contains a line break.",
		[SC_UNQUOTABLE_NULL] = "The value equals the NULL string.",
		[SC_UNQUOTABLE_END_MARKER] =
			"The value would be read as the end-of-data marker.",
		[SC_UNQUOTABLE_SIGNATURE] =
			"The value would be read as a byte-order mark or as the start of a compressed file.",
	};

	ereport(
		ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
		errmsg(
			"value in column \"%s\" cannot be written without a quote character",
			NameStr(column->attr->attname)),
		errdetail_internal("%s", reasons[why]),
		why == SC_UNQUOTABLE_NULL
			? errhint("Choose another NULL string, or leave out QUOTE ''.")
			: errhint("Leave out QUOTE '', or use format simd_text."));
}

static void
convert_delimiter(ScDialect *dialect, int encoding)
{
	const char *written = pnstrdup(dialect->delimiter, dialect->delimiter_len);
	const char *converted;

	if (pg_is_ascii(written))
		return;
	converted = pg_server_to_any(written, (int) strlen(written), encoding);

	/* A byte that also occurs inside of characters cannot be escaped. */
	if (strlen(converted) > SC_MAX_DELIMITER ||
		(dialect->protection == SC_PROTECT_BACKSLASH &&
		 IS_HIGHBIT_SET(converted[0]) && encoding != PG_UTF8 &&
		 pg_encoding_max_length(encoding) > 1))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"COPY delimiter \"%s\" cannot be written in encoding \"%s\"",
				written, pg_encoding_to_char(encoding)),
			errhint("Use an ASCII delimiter, or ENCODING 'UTF8'."));

	dialect->delimiter_len = (uint32) strlen(converted);
	memcpy(dialect->delimiter, converted, dialect->delimiter_len);
}

/*
 * Spreadsheets in East Asian locales also evaluate cells that start with a
 * full-width sign.  Find out how the database's encoding writes those.  Text
 * in an SQL_ASCII database is most likely UTF-8.
 */
static void
find_wide_signs(ScDelimitedStyle *style)
{
	static const char *const signs[SC_WIDE_SIGNS] = {"\xEF\xBC\x9D",
													 "\xEF\xBC\x8B",
													 "\xEF\xBC\x8D",
													 "\xEF\xBC\xA0"};
	int database = GetDatabaseEncoding();
	bool is_utf8 = database == PG_UTF8 || database == PG_SQL_ASCII;
	Oid conversion = is_utf8 ? InvalidOid
							 : FindDefaultConversionProc(PG_UTF8, database);

	for (int i = 0; i < SC_WIDE_SIGNS; i++)
	{
		unsigned char converted[SC_WIDE_SIGN_LEN * MAX_CONVERSION_GROWTH] = "";

		/* A character that the encoding lacks is converted to nothing. */
		if (OidIsValid(conversion))
			(void) pg_do_encoding_conversion_buf(
				conversion, PG_UTF8, database,
				(unsigned char *) unconstify(char *, signs[i]),
				(int) strlen(signs[i]), converted, sizeof(converted), true);
		strlcpy(style->wide_signs[i], is_utf8 ? signs[i] : (char *) converted,
				sizeof(style->wide_signs[i]));
	}
}

static const void *
delimited_start(const ScPrintPlan *plan)
{
	const ScPrintOptions *options = &plan->options;
	bool is_text_format = options->dialect.protection == SC_PROTECT_BACKSLASH;
	ScDelimitedStyle *style = palloc0(sizeof(ScDelimitedStyle));
	const char *null = options->null;

	style->kernel = options->kernel;
	style->dialect = options->dialect;
	style->like_null = pstrdup(null);
	style->like_null_len = is_text_format ? SIZE_MAX : strlen(null);
	style->lone_field = !is_text_format && plan->nfields == 1;
	style->refuse = refuse_value;

	null = pg_server_to_any(null, (int) strlen(null), options->encoding);
	style->null_len = strlen(null);
	style->null = memcpy(palloc0(style->null_len + SC_PADDING), null,
						 style->null_len);

	/* Core writes a delimiter of one byte as it is. */
	if (plan->conversion != SC_CONVERT_NOTHING &&
		style->dialect.delimiter_len > 1)
		convert_delimiter(&style->dialect, options->encoding);

	if (options->escape_formulas)
		find_wide_signs(style);
	return style;
}

/* A minus sign before a number, a date or an interval starts no formula. */
static bool
can_hold_formulas(Oid type)
{
	char category;
	bool preferred;

	get_type_category_preferred(type, &category, &preferred);
	return category != TYPCATEGORY_NUMERIC &&
		   category != TYPCATEGORY_DATETIME &&
		   category != TYPCATEGORY_TIMESPAN;
}

static void
delimited_prepare(ScPrintPlan *plan)
{
	for (int i = 0; i < plan->nfields; i++)
	{
		ScPrintColumn *column = &plan->columns[plan->order[i]];

		if (plan->options.escape_formulas &&
			can_hold_formulas(column->attr->atttypid))
			column->method = SC_PRINT_NO_FORMULAS;
	}
	sc_delimited_prepare(plan);
}

/* The first field has no quotes yet, so it ends where it seems to. */
static void
quote_first_field(ScPrinter *printer, const char *line)
{
	const ScDelimitedStyle *style = sc_delimited_style(printer->plan);
	const char ends[] = {style->dialect.delimiter[0], '\r', '\n', '\0'};
	size_t len = 0;
	char *quoted;
	char *end;

	while (strchr(ends, line[len]) == NULL)
		len++;
	quoted = palloc_extended(2 * len + 2 + SC_PADDING, MCXT_ALLOC_HUGE);
	end = style->kernel->quote(&style->dialect, line, len, true, quoted);
	sc_print_replace_line_start(printer, len, quoted, (size_t) (end - quoted));
	pfree(quoted);
}

static void
delimited_protect_start(ScPrinter *printer)
{
	const ScPrintPlan *plan = printer->plan;
	const ScDialect *dialect = &sc_delimited_style(plan)->dialect;
	const char *line = printer->out->data + sc_print_prefix_size(plan);

	if (dialect->protection == SC_PROTECT_NOTHING)
	{
		/* Rows before an error are written, and this is not one of them. */
		printer->out->len = 0;
		refuse_value(&plan->columns[plan->order[0]], SC_UNQUOTABLE_SIGNATURE);
	}
	else if (dialect->protection != SC_PROTECT_BACKSLASH)
	{
		if (line[0] != dialect->quote)
			quote_first_field(printer, line);
	}
	else if (line[0] != '\\' && line[0] != dialect->delimiter[0])
		sc_print_replace_line_start(printer, 0, "\\", 1);
}

const ScPrintSyntax sc_delimited_printing = {
	.start = delimited_start,
	.prepare = delimited_prepare,
	.print_row = sc_delimited_print_row,
	.print_tuples = sc_delimited_print_tuples,
	.protect_start = delimited_protect_start,
};

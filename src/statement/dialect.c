/*-------------------------------------------------------------------------
 *
 * dialect.c
 *	  From the options that describe a file's syntax to an ScDialect.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "statement/dialect.h"

static void
refuse(const char *message)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("%s", message));
}

static bool
has_quotes(const ScDialect *dialect)
{
	return dialect->protection == SC_PROTECT_QUOTES ||
		   dialect->protection == SC_PROTECT_LEADING_QUOTES;
}

static bool
in_delimiter(const ScDialect *dialect, char c)
{
	return memchr(dialect->delimiter, c, dialect->delimiter_len) != NULL;
}

static void
check_delimiter(const ScDialect *dialect)
{
	if (in_delimiter(dialect, '\r') || in_delimiter(dialect, '\n'))
		refuse("COPY delimiter cannot be newline or carriage return");
	if (has_quotes(dialect) && (in_delimiter(dialect, dialect->quote) ||
								in_delimiter(dialect, dialect->escape)))
		refuse("COPY delimiter cannot contain the quote or the escape");

	/* In a value the first byte is escaped, which must not change it. */
	if (dialect->protection == SC_PROTECT_BACKSLASH &&
		(in_delimiter(dialect, '\\') ||
		 strchr(".0123456789abcdefghijklmnopqrstuvwxyz",
				dialect->delimiter[0]) != NULL))
		refuse(
			"COPY delimiter cannot contain a backslash, or start with a dot, a digit or a lower-case letter, in text format");
}

/* A string that stands for NULL or DEFAULT must fit in one bare field. */
static void
check_marker(const ScDialect *dialect, const char *marker, const char *name)
{
	if (strpbrk(marker, "\r\n") != NULL ||
		strchr(marker, dialect->delimiter[0]) != NULL ||
		(has_quotes(dialect) && strchr(marker, dialect->quote) != NULL))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"COPY %s cannot contain the delimiter, the quote or a line ending",
				name));
}

static void
check_null_marker(const ScOptions *options, const char *marker,
				  const char *name)
{
	check_marker(&options->dialect, marker, name);
	if (options->default_print != NULL &&
		strcmp(marker, options->default_print) == 0)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"NULL specification and DEFAULT specification cannot be the same"));
}

static void
check_dialect(const ScOptions *options)
{
	check_delimiter(&options->dialect);
	if (options->default_print != NULL)
		check_marker(&options->dialect, options->default_print, "DEFAULT");
	check_null_marker(options, options->core.null_print, "NULL");
	for (int i = 0; i < list_length(options->null_values); i++)
		check_null_marker(options, list_nth(options->null_values, i),
						  "null_values");
}

static void
resolve_quotes(ScOptions *options)
{
	ScDialect *dialect = &options->dialect;

	if (!options->csv)
		dialect->protection = SC_PROTECT_BACKSLASH;
	else if (options->quote != NULL && options->quote[0] == '\0')
	{
		dialect->protection = SC_PROTECT_NOTHING;
		if (sc_option_find(options->written, "escape") != NULL ||
			sc_option_find(options->written, "force_quote") != NULL)
			refuse(
				"COPY ESCAPE and FORCE_QUOTE cannot be used with an empty quote");
	}
	else
	{
		dialect->protection = options->literal_quotes
								  ? SC_PROTECT_LEADING_QUOTES
								  : SC_PROTECT_QUOTES;
		dialect->quote = options->core.quote[0];
		dialect->escape = options->core.escape[0];
	}
}

void
sc_dialect_resolve(ScOptions *options)
{
	ScDialect *dialect = &options->dialect;
	const char *delimiter = options->delimiter != NULL ? options->delimiter
													   : options->core.delim;
	size_t len = strlen(delimiter);

	resolve_quotes(options);
	dialect->terminator = '\n';
	dialect->counted = '\n';

	if (pg_strcasecmp(delimiter, "auto") == 0)
	{
		if (!options->is_from)
			refuse("COPY delimiter 'auto' cannot be used with COPY TO");
		options->detect_delimiter = true;
		return;
	}

	if (len > SC_MAX_DELIMITER)
		refuse("COPY delimiter cannot be longer than " CppAsString2(
			SC_MAX_DELIMITER) " bytes");
	memcpy(dialect->delimiter, delimiter, len);
	dialect->delimiter_len = (uint32) len;

	if (options->for_us != NIL)
		check_dialect(options);
}

void
sc_dialect_set_delimiter(ScOptions *options, char delimiter)
{
	options->dialect.delimiter[0] = delimiter;
	options->dialect.delimiter_len = 1;
	check_dialect(options);
}

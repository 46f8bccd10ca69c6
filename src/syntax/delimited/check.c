/*-------------------------------------------------------------------------
 *
 * check.c
 *	  Whether a dialect can be read back without doubt.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "nodes/value.h"

#include "syntax/delimited/delimited.h"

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
check_null_marker(const ScFileSpec *file, const ScDialect *dialect,
				  const char *marker, const char *name)
{
	check_marker(dialect, marker, name);
	if (file->default_string != NULL &&
		strcmp(marker, file->default_string) == 0)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"NULL specification and DEFAULT specification cannot be the same"));
}

/*
 * The strings that start a comment and end a line are found before all else.
 */
static void
check_line_marker(const ScFileSpec *file, const ScDialect *dialect,
				  const char *marker, const char *name)
{
	bool has_backslashes = dialect->protection == SC_PROTECT_BACKSLASH ||
						   file->backslash_escapes;

	if (marker[0] == '\0' || strlen(marker) > SC_MAX_DELIMITER)
		refuse(psprintf("COPY %s must have 1 to %d bytes", name,
						SC_MAX_DELIMITER));
	if ((has_backslashes && strchr(marker, '\\') != NULL) ||
		(has_quotes(dialect) && (strchr(marker, dialect->quote) != NULL ||
								 strchr(marker, dialect->escape) != NULL)))
		refuse(
			psprintf("COPY %s cannot contain the quote or the escape", name));
}

static void
check_lines(const ScFileSpec *file, const ScDialect *dialect)
{
	const char *delimiter = pnstrdup(dialect->delimiter,
									 dialect->delimiter_len);

	if (file->newline != NULL)
		check_line_marker(file, dialect, file->newline, "newline");
	if (file->newline != NULL && strstr(delimiter, file->newline) != NULL)
		refuse("COPY delimiter cannot contain the newline");

	if (file->comment != NULL)
		check_line_marker(file, dialect, file->comment, "comment");
	if (file->comment != NULL &&
		(strpbrk(file->comment, "\r\n") != NULL ||
		 (file->newline != NULL &&
		  strpbrk(file->comment, file->newline) != NULL) ||
		 strcmp(file->comment, delimiter) == 0))
		refuse(
			"COPY comment cannot be the delimiter, or contain a line ending");

	if (file->backslash_escapes &&
		(in_delimiter(dialect, '\\') || dialect->quote == '\\'))
		refuse(
			"COPY delimiter and quote cannot be a backslash under backslash_escapes");
}

void
sc_delimited_check(const ScFileSpec *file, const ScDialect *dialect)
{
	check_lines(file, dialect);
	if (dialect->delimiter_len == 0)
		return;

	check_delimiter(dialect);
	if (file->default_string != NULL)
		check_marker(dialect, file->default_string, "DEFAULT");
	check_null_marker(file, dialect, file->null_string, "NULL");
	for (int i = 0; i < list_length(file->null_values); i++)
		check_null_marker(file, dialect,
						  strVal(list_nth(file->null_values, i)),
						  "null_values");
}

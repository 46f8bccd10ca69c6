/*-------------------------------------------------------------------------
 *
 * print_field.c
 *	  Printing one field of text or CSV under every rule.
 *
 * The order of the steps is core's: a value is compared with the NULL string
 * before it is converted to the file's encoding, and quoted or escaped after.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "syntax/delimited/print.h"

/* Would a spreadsheet evaluate a cell that holds the text from "at" on? */
static bool
starts_formula(const ScDelimitedStyle *style, ScPrintBytes text, size_t at)
{
	static const char signs[] = {'=', '+', '-', '@', '\t', '\r', '\n'};

	if (at == text.len)
		return false;
	if ((uint8_t) text.data[at] < 0x80)
		return memchr(signs, text.data[at], sizeof(signs)) != NULL;

	for (int i = 0; i < SC_WIDE_SIGNS; i++)
	{
		size_t len = strlen(style->wide_signs[i]);

		if (len > 0 && len <= text.len - at &&
			memcmp(text.data + at, style->wide_signs[i], len) == 0)
			return true;
	}
	return false;
}

static inline bool
has_quotes(const ScDialect *dialect)
{
	return dialect->protection == SC_PROTECT_QUOTES ||
		   dialect->protection == SC_PROTECT_LEADING_QUOTES;
}

/*
 * A spreadsheet splits lines where its locale says, not where we do, so a
 * value such as a;=1+1 can become two cells.  Returns true if the text has a
 * formula after anything that spreadsheets commonly split at.
 */
static bool
holds_inner_formula(const ScDelimitedStyle *style, ScPrintBytes text)
{
	for (size_t i = 0; i < text.len; i++)
	{
		char c = text.data[i];

		if ((c == ';' || c == ',' || c == '\t') &&
			starts_formula(style, text, i + 1))
			return true;
	}
	return false;
}

/*
 * Must an apostrophe go before this byte?  Where there are no quotes to keep a
 * value in one cell, a formula after a semicolon or the delimiter gets one
 * too, since spreadsheets know nothing of backslashes.
 */
static bool
needs_apostrophe(const ScDelimitedStyle *style, ScPrintBytes text, size_t at)
{
	const ScDialect *dialect = &style->dialect;

	return (at == 0 || text.data[at - 1] == ';' ||
			text.data[at - 1] == dialect->delimiter[0]) &&
		   starts_formula(style, text, at);
}

/* Put an apostrophe before each formula, which makes it a cell of text. */
static ScPrintBytes
escape_formulas(ScPrinter *printer, ScPrintBytes text)
{
	const ScDelimitedStyle *style = sc_delimited_style(printer->plan);
	size_t scanned = has_quotes(&style->dialect) ? sc_min(text.len, 1)
												 : text.len;
	size_t added = 0;
	ScPrintBuffer *into;
	char *dest;

	for (size_t i = 0; i < scanned; i++)
		added += needs_apostrophe(style, text, i);
	if (added == 0)
		return text;

	/* The payload is no longer needed once there is a text beside it. */
	into = text.data == printer->text.data ? &printer->payload
										   : &printer->text;
	if (!sc_print_make_room(printer, into, text.len + added))
		return (ScPrintBytes){NULL, 0};

	dest = into->data;
	for (size_t i = 0; i < scanned; i++)
	{
		if (needs_apostrophe(style, text, i))
			*dest++ = '\'';
		*dest++ = text.data[i];
	}
	memcpy(dest, text.data + scanned, text.len - scanned);
	return (ScPrintBytes){into->data, text.len + added};
}

static inline bool
is_end_marker(const ScDelimitedStyle *style, const char *text, size_t len)
{
	return style->lone_field && len == 2 && text[0] == '\\' && text[1] == '.';
}

/*
 * Would a reader find a delimiter that starts within the field?  The real one
 * after the field can complete it.
 */
static bool
holds_delimiter(const ScDialect *dialect, const char *field, size_t len)
{
	const char *end = field + len;
	const char *at = field;

	while ((at = memchr(at, dialect->delimiter[0], (size_t) (end - at))))
	{
		if (memcmp(at, dialect->delimiter, dialect->delimiter_len) == 0)
			return true;
		at++;
	}
	return false;
}

/* Without a quote character a value is either harmless or an error. */
static char *
write_bare(ScPrinter *printer, const ScPrintColumn *column, ScPrintBytes text,
		   bool like_null, char *dest)
{
	const ScDelimitedStyle *style = sc_delimited_style(printer->plan);
	bool last = column->position == printer->plan->nfields - 1;
	ScUnquotable why;

	/* The checks look at the field together with what will follow it. */
	memcpy(dest, text.data, text.len);
	if (last)
		memset(dest + text.len, '\n', SC_MAX_DELIMITER);
	else
		memcpy(dest + text.len, style->dialect.delimiter, SC_MAX_DELIMITER);

	if (like_null)
		why = SC_UNQUOTABLE_NULL;
	else if (is_end_marker(style, dest, text.len))
		why = SC_UNQUOTABLE_END_MARKER;
	else if (memchr(dest, '\n', text.len) || memchr(dest, '\r', text.len))
		why = SC_UNQUOTABLE_NEWLINE;
	else if (holds_delimiter(&style->dialect, dest, text.len))
		why = SC_UNQUOTABLE_DELIMITER;
	else
		return dest + text.len;

	if (printer->server != NULL)
		style->refuse(column, why);
	return NULL;
}

char *
sc_delimited_print_text(ScPrinter *printer, const ScPrintColumn *column,
						const char *data, size_t len, char *dest)
{
	const ScDelimitedStyle *style = sc_delimited_style(printer->plan);
	const ScDialect *dialect = &style->dialect;
	ScPrintBytes text = {data, len};
	bool force_quote = column->force_quote;
	bool like_null;

	if (column->method == SC_PRINT_NO_FORMULAS)
	{
		force_quote |= has_quotes(dialect) && holds_inner_formula(style, text);
		text = escape_formulas(printer, text);
		if (text.data == NULL)
			return NULL;
	}

	like_null = text.len == style->like_null_len &&
				memcmp(text.data, style->like_null, text.len) == 0;

	if (printer->plan->conversion != SC_CONVERT_NOTHING)
	{
		text = sc_print_convert(printer, text);
		if (text.data == NULL)
			return NULL;
	}

	dest = sc_print_reserve(printer, dest, 2 * text.len + 2);
	if (dest == NULL)
		return NULL;

	if (dialect->protection == SC_PROTECT_BACKSLASH)
		return style->kernel->escape(dialect, text.data, text.len, dest);
	if (dialect->protection == SC_PROTECT_NOTHING)
		return write_bare(printer, column, text, like_null, dest);
	return style->kernel->quote(dialect, text.data, text.len,
								force_quote || like_null ||
									is_end_marker(style, text.data, text.len),
								dest);
}

char *
sc_delimited_print_value(ScPrinter *printer, const ScPrintColumn *column,
						 const char *stored, bool padded, char *dest)
{
	ScPrintBytes text = sc_print_value_text(printer, column, stored, padded);

	if (text.data == NULL)
		return NULL;
	return sc_delimited_print_text(printer, column, text.data, text.len, dest);
}

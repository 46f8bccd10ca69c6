/*-------------------------------------------------------------------------
 *
 * hint.c
 *	  Guessing why a row was refused, for the error's HINT.
 *
 * Nothing here changes what is loaded.  This runs after an error has been
 * caught and before it is thrown again, so it must not use the catalogs.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <ctype.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"

#include "syntax/delimited/detect.h"
#include "syntax/delimited/parser.h"
#include "syntax/jsonl/walk.h"

#define DIGITS "0123456789"

/* Title lines are looked for this far into a file. */
#define MOST_TITLE_LINES 20

typedef struct Candidate
{
	char delimiter;
	const char *literal;
} Candidate;

static const Candidate candidates[] = {{',', "','"},
									   {';', "';'"},
									   {'\t', "E'\\t'"},
									   {'|', "'|'"}};

/* What a hint goes by. */
typedef struct Case
{
	const ScDelimited *self;
	const ScLayout *layout;
	const ScBatch *batch;
	uint64 rows_read;
	uint64 lineno;
} Case;

/* How many fields the line would have with this delimiter. */
static uint32
count_fields(ScText line, char delimiter, char quote)
{
	uint32 fields = 1;
	bool quoted = false;

	for (size_t i = 0; i < line.len; i++)
	{
		quoted ^= line.data[i] == quote;
		fields += !quoted && line.data[i] == delimiter;
	}
	return fields;
}

static bool
is_first_row(const Case *c)
{
	return c->rows_read <= 1;
}

static bool
is_sep_line(ScText line)
{
	char *whole = psprintf("%.*s\n", (int) Min(line.len, 16), line.data);
	char delimiter;

	return sc_detect_sep_line(whole, strlen(whole), &delimiter) > 0;
}

static const char *
hint_sep_line(const Case *c, ScText line)
{
	const char *header = c->self->header;

	if (is_first_row(c) &&
		(is_sep_line(line) ||
		 (header != NULL && is_sep_line((ScText){header, strlen(header)}))))
		return "The file starts with a \"sep=\" line. Use the option DELIMITER 'auto', which reads it.";
	return NULL;
}

static const char *
hint_delimiter(const Case *c, ScText line, uint32 nfields)
{
	const ScDialect *dialect = &c->self->dialect;
	uint32 expected = c->layout->nfields;

	for (size_t i = 0; nfields < expected && i < lengthof(candidates); i++)
	{
		if (count_fields(line, candidates[i].delimiter, dialect->quote) ==
			expected)
			return psprintf(
				"The line seems to have another delimiter. Use the option DELIMITER %s.",
				candidates[i].literal);
	}
	return NULL;
}

static bool
names_column(ScText name, const char *column)
{
	while (name.len > 0 && strchr(" \t\"", name.data[0]) != NULL)
		name = (ScText){name.data + 1, name.len - 1};
	while (name.len > 0 && strchr(" \t\"", name.data[name.len - 1]) != NULL)
		name.len--;
	return name.len == strlen(column) &&
		   pg_strncasecmp(name.data, column, name.len) == 0;
}

typedef struct Names
{
	int in_place;  /* fields that name their own column */
	int elsewhere; /* fields that name another */
} Names;

static Names
find_names(const Case *c, ScText line)
{
	const ScDialect *dialect = &c->self->dialect;
	Names names = {0, 0};

	for (uint32 field = 0; field <= MaxTupleAttributeNumber; field++)
	{
		const char *end = memchr(line.data, dialect->delimiter[0], line.len);
		ScText name = {line.data,
					   end != NULL ? (size_t) (end - line.data) : line.len};

		for (int i = 0; i < c->layout->ncolumns; i++)
		{
			if (!names_column(
					name,
					NameStr(TupleDescAttr(c->self->base.desc, i)->attname)))
				continue;
			if (c->layout->columns[i].field == field)
				names.in_place++;
			else
				names.elsewhere++;
		}

		if (name.len + dialect->delimiter_len > line.len)
			break;
		line.data += name.len + dialect->delimiter_len;
		line.len -= name.len + dialect->delimiter_len;
	}
	return names;
}

static const char *
hint_header(const Case *c, ScText line)
{
	const char *header = c->self->header;
	Names names;

	if (c->self->base.spec->match_by_name)
		return NULL;

	if (header != NULL &&
		find_names(c, (ScText){header, strlen(header)}).elsewhere > 0)
		return "The header has the columns in another order. Use the option match_by 'name'.";
	if (c->rows_read != 1)
		return NULL;

	names = find_names(c, line);
	if (names.elsewhere > 0)
		return "The line seems to be a header, with the columns in another order. Use the option match_by 'name'.";
	if (names.in_place == 0)
		return NULL;
	if (c->lineno == 1)
		return "The line seems to be a header. Use the option HEADER true.";
	return psprintf(
		"The line seems to be a header. Use the option HEADER " UINT64_FORMAT
		".",
		c->lineno);
}

/* Is there, soon after a short first row, a line with all the fields? */
static const char *
hint_title_lines(const Case *c, const ScRecordView *record)
{
	const ScDialect *dialect = &c->self->dialect;
	const char *at = record->text + record->end;
	const char *end = record->text + c->batch->len;
	uint64 lineno = c->lineno;

	if (c->rows_read != 1 || record->nfields >= c->layout->nfields)
		return NULL;

	while (lineno < MOST_TITLE_LINES &&
		   (at = memchr(at, '\n', end - at)) != NULL)
	{
		const char *stop;
		ScText line;
		Names names;

		at++;
		stop = memchr(at, '\n', end - at);
		line = (ScText){at, (stop != NULL ? stop : end) - at};

		lineno++;
		if (count_fields(line, dialect->delimiter[0], dialect->quote) !=
			c->layout->nfields)
			continue;

		line.len -= line.len > 0 && line.data[line.len - 1] == '\r';
		names = find_names(c, line);
		return psprintf(
			"The file seems to start with title lines. Use the option HEADER " UINT64_FORMAT
			" to skip them.",
			names.in_place + names.elsewhere > 0 ? lineno : lineno - 1);
	}
	return NULL;
}

static const char *
hint_field_count(const Case *c, const ScRecordView *record)
{
	uint32 expected = c->layout->nfields;

	if (record->nfields < expected)
		return "Use the option null_padding to fill short rows with NULL, or rejects_table to set them aside.";
	if (record->nfields == expected + 1 &&
		sc_field_raw(&c->self->dialect, record, expected).len == 0)
		return "The line has a trailing delimiter. Use the option ignore_extra.";
	if (record->nfields > expected)
		return "A value may hold an unprotected delimiter. Use the option rejects_table to set long rows aside, or ignore_extra to cut them.";
	return NULL;
}

/* Do groups of three digits follow, each after the same separator? */
static const char *
skip_thousands(const char *text, char *separator)
{
	size_t len = 0;

	while (text[len] != '\0' && !isdigit((unsigned char) text[len]) &&
		   len < MAX_MULTIBYTE_CHAR_LEN)
		len++;
	memcpy(separator, text, len);
	separator[len] = '\0';

	while (len > 0 && strncmp(text, separator, len) == 0 &&
		   strspn(text + len, DIGITS) == 3)
		text += len + 3;
	return text;
}

static bool
is_fraction(const char *text, char point)
{
	size_t digits = text[0] == point ? strspn(text + 1, DIGITS) : 0;

	return digits > 0 && text[1 + digits] == '\0';
}

static const char *
hint_number(const char *value)
{
	const char *start = value + strspn(value, " +-");
	size_t leading = strspn(start, DIGITS);
	const char *rest = start + leading;
	char separator[MAX_MULTIBYTE_CHAR_LEN + 1];
	const char *tail = skip_thousands(rest, separator);
	bool grouped = tail != rest && leading >= 1 && leading <= 3 &&
				   start[0] != '0';
	const char *literal = separator[0] == '\'' ? "''" : separator;

	if (grouped && is_fraction(rest, ','))
		return "The number has a decimal comma or a thousands separator. Use the option decimal_separator ',' or thousands_separator ','.";
	if (is_fraction(rest, ','))
		return "The number seems to have a decimal comma. Use the option decimal_separator ','.";
	if (grouped && is_fraction(tail, ','))
		return psprintf(
			"The number seems to have thousands separators and a decimal comma. Use the options thousands_separator '%s' and decimal_separator ','.",
			literal);
	if (grouped && (*tail == '\0' || is_fraction(tail, '.')))
		return psprintf(
			"The number seems to have thousands separators. Use the option thousands_separator '%s'.",
			literal);
	return NULL;
}

static const char *
hint_day_first(const char *value)
{
	size_t day = strspn(value, DIGITS);
	char separator = value[day];
	size_t month;
	const char *year;

	if (day < 1 || day > 2 || separator == '\0' ||
		strchr("/.-", separator) == NULL)
		return NULL;
	month = strspn(value + day + 1, DIGITS);
	if (month < 1 || month > 2 || value[day + 1 + month] != separator ||
		strtol(value + day + 1, NULL, 10) > 12)
		return NULL;

	year = value + day + month + 2;
	return psprintf(
		"The date seems to have the day first. Use the option date_format 'DD%cMM%c%s', or timestamp_format for a timestamp column.",
		separator, separator, strspn(year, DIGITS) == 2 ? "YY" : "YYYY");
}

static const char *
hint_missing_value(const char *value)
{
	static const char *const words[] = {"n/a",	"na",	"n.a.", "#n/a",
										"null", "none", "nil",	"nan",
										"-",	"--",	"?",	"\\N"};

	for (size_t i = 0; i < lengthof(words); i++)
	{
		if (pg_strcasecmp(value, words[i]) == 0)
			return psprintf(
				"If this stands for a missing value, use the option null_values ('%s').",
				value);
	}
	return NULL;
}

static const char *
hint_value(const ScHintRequest *request, int sqlerrcode)
{
	const ScFieldValue *input = request->field;
	const char *hint = NULL;

	if (input->kind != SC_FIELD_VALUE ||
		request->type_category == TYPCATEGORY_STRING)
		return NULL;

	if (request->type_category == TYPCATEGORY_NUMERIC &&
		sqlerrcode == ERRCODE_INVALID_TEXT_REPRESENTATION)
		hint = hint_number(input->text);
	else if (request->type_category == TYPCATEGORY_DATETIME)
		hint = hint_day_first(input->text);
	return hint != NULL ? hint : hint_missing_value(input->text);
}

const char *
sc_delimited_hint(ScParser *parser, const ScHintRequest *request)
{
	const Case known = {sc_delimited(parser), parser->layout,
						request->line.batch, request->rows_read,
						parser->place->lineno};
	const Case *c = &known;
	const ErrorData *error = request->error;
	const ScSpelling *spelling = &parser->spec->spelling;
	ScRecordView record = sc_line_record(&request->line);
	ScText line = {record.text + record.start,
				   Min(sc_line_row(&request->line)->line_len, SC_HINT_SAMPLE)};
	const char *feed;
	const char *hint;

	if (ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION ||
		(error->hint != NULL && sc_spelling_is_given(spelling)))
		return NULL;

	/* An open quote makes a record of many lines, so look at the first. */
	feed = memchr(line.data, '\n', line.len);
	if (c->rows_read <= 1 &&
		sc_looks_like_jsonl(parser->kernel, line.data,
							feed != NULL ? (size_t) (feed - line.data)
										 : line.len))
		return "The input looks like JSON lines. Use FORMAT simd_jsonl, with document_column if each line is to be one value.";

	if (c->self->open_quote_lineno > 0)
		return psprintf(
			"The quote opened on line " UINT64_FORMAT
			". If it is data, use the option stray_quotes 'literal', or QUOTE '' for a file without quoting.",
			c->self->open_quote_lineno);

	if ((hint = hint_sep_line(c, line)) != NULL ||
		(hint = hint_delimiter(c, line, record.nfields)) != NULL ||
		(hint = hint_header(c, line)) != NULL || c->rows_read == 0 ||
		(hint = hint_title_lines(c, &record)) != NULL)
		return hint;

	if (request->field == NULL)
		return hint_field_count(c, &record);
	hint = hint_value(request, error->sqlerrcode);
	if (hint == NULL && error->hint == NULL)
		hint =
			"Use the option rejects_table to set bad rows aside and load the rest.";
	return hint;
}

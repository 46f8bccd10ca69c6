/*-------------------------------------------------------------------------
 *
 * notices.c
 *	  Telling of rows that load as in core, but perhaps not as they were meant.
 *
 * Nothing here changes what is loaded, and nothing is said under "strict".
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "syntax/delimited/parser.h"
#include "syntax/jsonl/walk.h"

#define MOST_WARNINGS 10

/* Spaces after the delimiters are looked for in this many rows. */
#define SURVEYED_ROWS 20

void
sc_warn_of_joined_lines(ScDelimited *self, uint64 lineno)
{
	if (self->base.spec->strict || self->base.sent->quiet ||
		self->warnings == MOST_WARNINGS)
		return;

	self->warnings++;
	ereport(
		WARNING, errcode(ERRCODE_WARNING),
		errmsg("a quote in the middle of a field on line " UINT64_FORMAT
			   " joins several lines into one row",
			   lineno),
		self->warnings == MOST_WARNINGS
			? errdetail("Further cases are not reported.")
			: 0,
		errhint(
			"If such quotes are data, use the option stray_quotes 'literal'."));
}

void
sc_delimited_warn_of_rest(ScParser *parser)
{
	if (parser->sent->quiet)
		return;
	ereport(
		WARNING, errcode(ERRCODE_WARNING),
		errmsg("data after the end-of-copy marker was ignored"),
		errdetail(
			"Before PostgreSQL 18, a line that is only \\. ends CSV data."),
		errhint("If the line is a value, put it in quotes."));
}

/* Is there a quote that opens after anything but blanks at a field's start? */
static bool
has_quote_in_mid_field(const ScDelimited *self, const ScRecordView *record)
{
	for (uint32 i = 0; i < record->nfields; i++)
	{
		ScText raw = sc_trim(sc_field_raw(&self->dialect, record, i), false);

		if ((record->fields[i] & SC_FIELD_ENCODED) && raw.len > 0 &&
			memchr(raw.data, self->dialect.quote, raw.len) != NULL &&
			(raw.data[0] != self->dialect.quote ||
			 raw.data[raw.len - 1] != self->dialect.quote))
			return true;
	}
	return false;
}

void
sc_remark_on_row(ScDelimited *self, const ScLineRef *line)
{
	ScParser *parser = &self->base;
	ScRecordView record = sc_line_record(line);

	if (sc_repeats_header(&self->rules, &record) &&
		sc_is_news(parser, "header"))
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("line " UINT64_FORMAT " repeats the header",
				   line->first_lineno),
			errdetail("It is read as a row. Further cases are not reported."),
			errhint(
				"Use the option skip_repeated_header to leave such lines out."));

	if ((record.flags & SC_RECORD_STRAY_QUOTE) && !self->warned_of_quotes &&
		has_quote_in_mid_field(self, &record))
	{
		self->warned_of_quotes = true;
		if (sc_is_news(parser, "quotes"))
			ereport(
				WARNING, errcode(ERRCODE_WARNING),
				errmsg(
					"quotes were dropped from the middle of a field on line " UINT64_FORMAT,
					line->first_lineno),
				errdetail("Further cases are not reported."),
				errhint(
					"If such quotes are data, use the option stray_quotes 'literal', or QUOTE '' for a file without quoting."));
	}

	if (record.end - record.start == self->rules.bare_len &&
		sc_record_is_empty(&self->dialect, &record, false) &&
		sc_is_news(parser, "bare"))
		ereport(
			NOTICE,
			errmsg("line " UINT64_FORMAT " has nothing but delimiters",
				   line->first_lineno),
			errdetail("It is read as a row. Further cases are not reported."),
			errhint(
				"Use the option skip_empty_rows to leave such lines out."));
}

ScSpacing
sc_record_spacing(const ScDelimited *self, const ScRecordView *record)
{
	ScSpacing spacing = SC_SPACING_UNKNOWN;

	for (uint32 i = 1; i < record->nfields; i++)
	{
		ScText raw = sc_field_raw(&self->dialect, record, i);

		/*
		 * Editors strip a line's last space, and some omit it before a quote.
		 */
		if (raw.len > 0 && raw.data[0] == ' ')
			spacing = SC_SPACED;
		else if (raw.len == 0 ? i == 1 || i + 1 < record->nfields
							  : raw.data[0] != self->dialect.quote)
			return SC_UNSPACED;
	}
	return spacing;
}

/* Text format takes a backslash in a line of JSON for an escape of its own. */
static void
warn_of_json_escapes(ScDelimited *self, const ScRecordView *record)
{
	const char *text = record->text + record->start;
	size_t len = record->end - record->start;

	if (!sc_is_csv(self) && self->base.layout->nfields == 1 &&
		memchr(text, '\\', len) != NULL &&
		sc_looks_like_jsonl(self->base.kernel, text, len) &&
		sc_is_news(&self->base, "json"))
		ereport(
			NOTICE,
			errmsg(
				"backslashes in a line of JSON are read as the escapes of text format"),
			errhint(
				"Unless COPY has written the file, use FORMAT simd_jsonl with the option document_column."));
}

bool
sc_delimited_survey(ScParser *parser, const ScLineRef *line)
{
	ScDelimited *self = sc_delimited(parser);

	if (parser->spec->strict)
		return false;

	for (uint32 i = line->index;
		 i < line->batch->nbuilt && self->surveyed_rows < SURVEYED_ROWS; i++)
	{
		ScRecordView record = sc_batch_record(line->batch, i);

		self->surveyed_rows++;
		if (record.flags & SC_RECORD_COMMENT)
			continue;
		warn_of_json_escapes(self, &record);
		self->spacing = Max(self->spacing, sc_record_spacing(self, &record));
	}
	return self->surveyed_rows < SURVEYED_ROWS;
}

void
sc_delimited_finish(ScParser *parser)
{
	const ScDelimited *self = sc_delimited(parser);

	if (self->spacing == SC_SPACED && !self->dialect.trim &&
		sc_is_news(parser, "spaces"))
		ereport(NOTICE,
				errmsg("a space follows every delimiter in the first rows"),
				errdetail("Such spaces are read as part of the values."),
				errhint("Use the option trim to drop them."));
}

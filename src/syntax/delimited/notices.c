/*-------------------------------------------------------------------------
 *
 * notices.c
 *	  Telling of rows that load as in core, but perhaps not as they were meant.
 *
 * Each is just what COPY TO writes for some table, so it cannot be refused.
 * Nothing here changes what is loaded, and nothing is said under "strict".
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "syntax/delimited/parser.h"
#include "syntax/jsonl/walk.h"

/* Spaces after the delimiters are looked for in this many rows. */
#define SURVEYED_ROWS 20

void
sc_remark_on_row(ScDelimited *self, const ScLineRef *line)
{
	ScParser *parser = &self->base;
	ScRecordView record = sc_line_record(line);

	if (sc_repeats_header(&self->rules, &record) &&
		!parser->spec->keep_repeated_header && sc_is_news(parser, "header"))
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("line " UINT64_FORMAT " repeats the header",
				   line->first_lineno),
			errdetail("It is read as a row. Further cases are not reported."),
			errhint(
				"Use the option skip_repeated_header to leave such lines out."));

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

	if (self->rules.watches_json && memchr(text, '\\', len) != NULL &&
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
sc_remark_on_source(ScDelimited *self)
{
	if (self->spacing == SC_SPACED && !self->dialect.trim &&
		sc_is_news(&self->base, "spaces"))
		ereport(NOTICE,
				errmsg("a space follows every delimiter in the first rows"),
				errdetail("Such spaces are read as part of the values."),
				errhint("Use the option trim to drop them."));
}

/*-------------------------------------------------------------------------
 *
 * examine.c
 *	  Lines that may not be rows: blank ones, end markers, and broken ones.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "syntax/delimited/parser.h"

/* DOS programs put this byte after the last line. */
#define END_OF_FILE '\032'

static void
raise_verdict(ScVerdict verdict, bool csv)
{
	bool cr = verdict == SC_LINE_BARE_CR;
	const char *name = cr ? "carriage return" : "newline";

	if (verdict == SC_LINE_BARE_CR || verdict == SC_LINE_BARE_LF)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("%s %s found in data", csv ? "unquoted" : "literal",
					   name),
				csv ? errhint("Use quoted CSV field to represent %s.", name)
					: errhint("Use \"\\%c\" to represent %s.", cr ? 'r' : 'n',
							  name));

	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("end-of-copy marker %s",
				   verdict == SC_LINE_MARKER_CORRUPT ? "corrupt"
				   : verdict == SC_LINE_MARKER_NOT_ALONE
					   ? "is not alone on its line"
					   : "does not match previous newline style"));
}

/*
 * Scan a line with the plain scanner, and raise the error that core would meet
 * in it.  The reader's place is at the line's start.
 */
static ScVerdict
scan_or_raise(ScDelimited *self, const ScBatch *batch, ScText text,
			  bool at_end, ScLine *scan)
{
	ScLineRules rules = sc_line_rules(self, batch);
	const char *structure = sc_batch_structure(batch) +
							(text.data - batch->text.data);
	ScVerdict verdict;

	memset(scan, 0, sizeof(ScLine));
	verdict = sc_line_scan(&rules, scan, structure, text.len, at_end);
	if (SC_VERDICT_IS_ERROR(verdict) || verdict == SC_LINE_UNFINISHED)
		self->base.place->lineno += scan->counted;
	if (SC_VERDICT_IS_ERROR(verdict))
		raise_verdict(verdict, sc_is_csv(self));
	return verdict;
}

void
sc_delimited_explain(ScParser *parser, const ScBatch *batch, ScText text,
					 bool at_end)
{
	ScLine scan;

	(void) scan_or_raise(sc_delimited(parser), batch, text, at_end, &scan);
}

/* Do the same for a whole record, and correct the length of its line. */
static ScVerdict
scan_record(ScDelimited *self, const ScLineRef *line, ScLine *scan)
{
	ScPlace *place = self->base.place;
	const ScPlace saved = *place;
	ScRecordView record = sc_line_record(line);
	ScText text = {record.text + record.start,
				   line->batch->split.records[line->index].next -
					   record.start};
	ScVerdict verdict;

	/* Core meets these errors before it has a whole line to show. */
	place->show_line = false;
	place->lineno = line->first_lineno;
	verdict = scan_or_raise(self, line->batch, text, true, scan);
	*place = saved;

	/* The scanner takes all but the last byte of a long ending for data. */
	if (self->splitter.mask.newline.len <= 1)
		sc_line_row(line)->line_len = (uint32) scan->len;
	return verdict;
}

/* Is there anything in the record that only the plain scanner can settle? */
static bool
needs_plain_scan(const ScDelimited *self, const ScBatch *batch,
				 const ScRecordView *record)
{
	const char *text = record->text + record->start;
	uint32 flags = sc_unexpected_flags(&self->rules, batch, record);

	return (flags & ~(SC_RECORD_STRAY_QUOTE | SC_RECORD_CUT)) != 0 ||
		   (self->rules.csv_marker && text[0] == '\\');
}

/* The line has \. after "len" bytes of data, which are then a row. */
static ScLineKind
meet_marker(const ScDelimited *self, const ScLineRef *line, size_t len,
			bool is_header)
{
	ScSplit *split = &line->batch->split;
	ScField *last = &split->fields[split->records[line->index].next_field - 1];
	uint32 start = sc_line_record(line).start;
	ScRow *row = sc_line_row(line);

	/* Core before 18 drops the marker from the value, and maybe all later
	 * rows. */
	if (len > 0 && !self->base.spec->strict)
		raise_verdict(SC_LINE_MARKER_NOT_ALONE, false);

	/* The marker was taken for a part of the last field. */
	*last = (*last & ~SC_FIELD_OFFSET) | (start + (uint32) len);
	row->tuple = NULL;
	row->flags |= SC_ROW_INCOMPLETE;

	/* After data, a marker in a file only ends the line. */
	return (ScLineKind){.is_row = len > 0,
						.ends_data = len == 0 || is_header ||
									 self->base.from_client};
}

/* Is the line nothing but what is left over at the end of a file? */
static bool
is_debris(const ScRecordView *record)
{
	for (uint32 i = record->start; i < record->end; i++)
	{
		char c = record->text[i];

		if (c != END_OF_FILE && c != '\r' && c != '\n')
			return false;
	}
	return true;
}

/*
 * With one column a blank line is a value, but with more it cannot be a row.
 */
static bool
is_skipped(const ScDelimited *self, const ScRecordView *record)
{
	const ScFileSpec *spec = self->base.spec;

	if (spec->skip_repeated_header && sc_repeats_header(&self->rules, record))
		return true;
	if (record->nfields == 1 && self->base.layout->nfields > 1 &&
		(!spec->strict || spec->skip_empty_rows))
		return sc_record_is_empty(&self->dialect, record, true) ||
			   (!spec->null_padding && is_debris(record));
	return spec->skip_empty_rows &&
		   sc_record_is_empty(&self->dialect, record, self->dialect.trim);
}

ScLineKind
sc_delimited_examine(ScParser *parser, const ScLineRef *line, bool is_header)
{
	ScDelimited *self = sc_delimited(parser);
	ScRecordView record = sc_line_record(line);
	ScRow *row = sc_line_row(line);

	if (record.flags & SC_RECORD_COMMENT)
		return (ScLineKind){.is_row = false};

	if (needs_plain_scan(self, line->batch, &record))
	{
		ScLine scan;

		if (scan_record(self, line, &scan) == SC_LINE_MARKER)
			return meet_marker(self, line, scan.len, is_header);
	}
	if (is_header)
	{
		sc_delimited_check_header(self, line);
		return (ScLineKind){.is_row = true};
	}

	if (is_skipped(self, &record))
		return (ScLineKind){.is_row = false};

	/* These errors come in decoding, which is where core meets them. */
	if (sc_has_wrong_field_count(parser, record.nfields) ||
		sc_has_bad_quotes(self, line))
		row->flags |= SC_ROW_INCOMPLETE;
	else if (!parser->spec->strict)
	{
		sc_delimited_check_row(self, line);
		sc_remark_on_row(self, line);
	}
	return (ScLineKind){.is_row = true};
}

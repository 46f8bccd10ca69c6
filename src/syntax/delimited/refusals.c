/*-------------------------------------------------------------------------
 *
 * refusals.c
 *	  Lines whose data would be lost or changed if they were read as in core.
 *
 * Under "strict", only a quote that is never closed is refused.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "syntax/delimited/parser.h"
#include "syntax/jsonl/walk.h"

/* Scan a record for its quotes alone, if its flags give a reason to. */
static ScLine
scan_quotes(const ScDelimited *self, const ScLineRef *line)
{
	const ScRecord *record = &line->batch->split.records[line->index];
	uint32 start = sc_line_record(line).start;
	ScLineRules rules = sc_line_rules(self, line->batch);
	ScLine scan = {0};

	/* The last line of the input is odd if it has no ending. */
	if (!sc_is_csv(self) || !(record->flags & (SC_RECORD_STRAY_QUOTE |
											   SC_RECORD_CUT | SC_RECORD_ODD)))
		return scan;

	while (SC_VERDICT_IS_ERROR(
		sc_line_scan(&rules, &scan, sc_batch_structure(line->batch) + start,
					 record->next - start, true)))
		;
	return scan;
}

static bool
refuses_strays(const ScDelimited *self)
{
	return !self->base.spec->strict && !self->base.spec->quotes_anywhere;
}

/*
 * Under stray_quotes 'literal', what follows a closing quote is data.  Core
 * refuses a line with the wrong number of fields, and its error stands.
 */
static bool
is_misquoted(const ScDelimited *self, const ScLineRef *line,
			 const ScLine *scan)
{
	if (!scan->has_stray || !refuses_strays(self))
		return false;
	return scan->swallowed ||
		   (self->dialect.protection == SC_PROTECT_QUOTES &&
			!sc_has_wrong_field_count(&self->base,
									  sc_line_record(line).nfields));
}

static void
raise_stray(const ScDelimited *self, const ScLineRef *line, const ScLine *scan)
{
	uint64 lineno = line->first_lineno + scan->stray.opened_after;

	self->base.place->lineno = lineno;
	ereport(
		ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
		errmsg("stray quote in CSV data on line " UINT64_FORMAT, lineno),
		scan->swallowed
			? errdetail("It would join several lines into one row.")
			: errdetail("It would be dropped from the middle of a field."),
		scan->stray.leads
			? errhint(
				  "Close the quote at the end of its field, and double any inside. If no field is quoted, use the option QUOTE '', since stray_quotes 'literal' still counts a quote that starts a field.")
			: errhint(
				  "If such quotes are data, use the option stray_quotes 'literal'. If they quote part of a field, use stray_quotes 'quote'."));
}

bool
sc_has_bad_quotes(const ScDelimited *self, const ScLineRef *line)
{
	ScLine scan = scan_quotes(self, line);

	return scan.quoted || is_misquoted(self, line, &scan);
}

void
sc_delimited_check_quotes(const ScDelimited *self, const ScLineRef *line)
{
	ScLine scan = scan_quotes(self, line);

	if (scan.quoted && (sc_line_record(line).flags & SC_RECORD_CUT))
		sc_line_abandon_quote(&scan);
	else if (scan.quoted)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("unterminated CSV quoted field"));
	if (is_misquoted(self, line, &scan))
		raise_stray(self, line, &scan);
}

/* Core does not look into a header, and so loses the rows that it takes in. */
void
sc_delimited_check_header(const ScDelimited *self, const ScLineRef *line)
{
	ScLine scan = scan_quotes(self, line);

	if (scan.quoted)
		sc_line_abandon_quote(&scan);
	if (scan.swallowed && refuses_strays(self))
		raise_stray(self, line, &scan);
}

/* In a string of JSON that COPY has written, every backslash is doubled. */
static bool
has_single_backslash(const char *text, size_t len)
{
	const char *end = text + len;

	while ((text = memchr(text, '\\', (size_t) (end - text))) != NULL)
	{
		if (end - text < 2 || text[1] != '\\')
			return true;
		text += 2;
	}
	return false;
}

void
sc_delimited_check_row(const ScDelimited *self, const ScLineRef *line)
{
	const ScParser *parser = &self->base;
	ScRecordView record = sc_line_record(line);
	const char *text = record.text + record.start;
	size_t len = record.end - record.start;

	/* Other types refuse a name, and in one column it may well be a value. */
	if (self->takes_any_text && record.nfields > 1 &&
		!parser->spec->keep_repeated_header &&
		sc_repeats_header(&self->rules, &record))
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("line " UINT64_FORMAT " repeats the header",
				   line->first_lineno),
			errhint(
				"Use the option skip_repeated_header to leave such lines out, or skip_repeated_header false to load them."));

	if (self->rules.watches_json && has_single_backslash(text, len) &&
		sc_looks_like_jsonl(parser->kernel, text, len))
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg(
				"the escapes in a line of JSON would be read as those of text format"),
			errhint(
				"Use FORMAT simd_jsonl with the option document_column, or the option strict if that is meant."));
}

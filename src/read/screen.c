/*-------------------------------------------------------------------------
 *
 * screen.c
 *	  Lines that may not be rows: blank ones, end markers, and broken ones.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "read/reader.h"

#define MOST_WARNINGS 10

typedef struct Screening
{
	ScReader *reader;
	ScVerdict verdict;
} Screening;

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

static void
raise_long_line(const ScReader *reader)
{
	ereport(
		ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
		errmsg("line is longer than simdcopy.max_line_size (%zu bytes)",
			   reader->layout.max_line_size),
		errdetail("It begins at line " UINT64_FORMAT ".",
				  reader->cstate->cur_lineno),
		errhint(
			"Look there for a quote that is never closed, or raise the limit."));
}

/*
 * Scan the batch's text from "start" for "len" bytes, and raise the error that
 * core would meet in them.  cur_lineno is that of the line's start.
 */
static ScVerdict
judge(ScReader *reader, size_t start, size_t len, bool at_end)
{
	const ScBatch *batch = reader->batch;
	ScLineRules rules = {reader->options->dialect, batch->ending,
						 reader->layout.mixed_endings, SC_OLD_END_MARKER};
	ScVerdict verdict;

	memset(&reader->line, 0, sizeof(ScLine));
	verdict = sc_line_scan(&rules, &reader->line, batch->text.data + start,
						   len, at_end);
	if (SC_VERDICT_IS_ERROR(verdict) || verdict == SC_LINE_UNFINISHED)
		reader->cstate->cur_lineno += reader->line.counted;
	if (SC_VERDICT_IS_ERROR(verdict))
		raise_verdict(verdict, reader->options->csv);
	return verdict;
}

void
sc_raise_batch_status(ScReader *reader)
{
	const ScBatch *batch = reader->batch;

	sc_pipeline_stop(&reader->pipeline);
	if (batch->status == SC_BATCH_NO_MEMORY)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
				errdetail("Failed while reading a line of COPY input."));
	if (batch->status == SC_BATCH_LONG_LINE)
		raise_long_line(reader);

	if (batch->status == SC_BATCH_FAILURE)
	{
		reader->cstate->cur_lineno +=
			reader->pipeline.chunker.first_line.counted;
		sc_input_raise_failure(reader->input);
	}
	judge(reader, 0, batch->valid, batch->valid == batch->len);
	sc_input_raise_encoding(reader->input, batch->text.data + batch->valid,
							batch->len - batch->valid);
}

/* The line number at the start of the current record. */
static uint64
first_lineno(const ScReader *reader)
{
	const ScRecord *record = &reader->batch->split.records[reader->next - 1];

	return reader->lineno -
		   (record->counted - (reader->next == 1 ? 0 : record[-1].counted));
}

static void
judge_record(void *arg)
{
	Screening *screening = arg;
	ScReader *reader = screening->reader;
	const ScBatch *batch = reader->batch;
	ScRecordView record = sc_reader_record(reader);
	const char *text = record.text + record.start;
	size_t len = batch->split.records[reader->next - 1].next - record.start;
	size_t valid = record.flags & SC_RECORD_BAD_CHAR
					   ? sc_chunker_validate(&reader->pipeline.chunker, text,
											 len)
					   : len;

	sc_reader_set_line_valid(reader, false);
	reader->cstate->cur_lineno = first_lineno(reader);
	screening->verdict = judge(reader, record.start, valid, valid == len);
	if (valid < len)
		sc_input_raise_encoding(reader->input, text + valid,
								batch->len - record.start - valid);
	reader->cstate->cur_lineno = reader->lineno;
	reader->line_len = (uint32) reader->line.len;
	sc_reader_set_line_valid(reader, true);
}

static bool
needs_judging(const ScReader *reader, const ScRecordView *record)
{
	const char *text = record->text + record->start;
	size_t len = record->end - record->start;
	uint32 flags = sc_unexpected_flags(&reader->layout, reader->batch, record);

	if (flags == SC_RECORD_STRAY_QUOTE && !reader->options->strict &&
		(memchr(text, '\n', len) != NULL || memchr(text, '\r', len) != NULL))
		return true;
	return (flags & ~SC_RECORD_STRAY_QUOTE) != 0 ||
		   (reader->layout.csv_marker && text[0] == '\\');
}

static void
warn_of_stray_quote(ScReader *reader)
{
	if (reader->options->strict || ++reader->warnings > MOST_WARNINGS)
		return;

	ereport(
		WARNING, errcode(ERRCODE_WARNING),
		errmsg("a quote in the middle of a field on line " UINT64_FORMAT
			   " joins several lines into one row",
			   first_lineno(reader) + reader->line.stray_after),
		reader->warnings == MOST_WARNINGS
			? errdetail("Further cases are not reported.")
			: 0,
		errhint(
			"If such quotes are data, use the option stray_quotes 'literal'."));
}

/* Returns whether there is a row before the marker. */
static bool
meet_marker(ScReader *reader, bool is_header)
{
	ScBatch *batch = reader->batch;
	uint32 last_field = batch->split.records[reader->next - 1].next_field - 1;
	uint32 start = sc_reader_record(reader).start;
	ScField *field = &batch->split.fields[last_field];

	/* After data, a marker in a file only ends the line. */
	reader->at_marker = reader->line.len == 0 || is_header ||
						reader->from_client;

	*field = (*field & ~SC_FIELD_OFFSET) | (start + (uint32) reader->line.len);
	reader->tuple.t_data = NULL;
	reader->complete = false;
	return reader->line.len > 0;
}

static bool
is_skipped(const ScReader *reader, const ScRecordView *record)
{
	const ScOptions *options = reader->options;

	if (record->nfields == 1 && reader->layout.nfields > 1 &&
		(!options->strict || options->skip_empty_rows))
		return sc_record_is_empty(&options->dialect, record, true);
	return options->skip_empty_rows &&
		   sc_record_is_empty(&options->dialect, record,
							  options->dialect.trim);
}

bool
sc_screen_line(ScReader *reader, bool is_header)
{
	const ScLayout *layout = &reader->layout;
	ScRecordView record = sc_reader_record(reader);
	Screening screening = {reader, SC_LINE_ROW};

	reader->line_len = record.end - record.start;
	if (is_header)
		sc_reader_set_line_valid(reader, true);
	if (reader->line_len > layout->max_line_size)
	{
		sc_reader_set_line_valid(reader, false);
		reader->cstate->cur_lineno = first_lineno(reader);
		raise_long_line(reader);
	}

	if (needs_judging(reader, &record))
	{
		if (is_header)
			judge_record(&screening);
		else if (!sc_attempt(reader, SC_GUARD_BARE, judge_record, &screening))
		{
			reader->rows_read++;
			return false;
		}
		if (screening.verdict == SC_LINE_MARKER)
			return meet_marker(reader, is_header);
		if (reader->line.quoted)
		{
			reader->open_quote_lineno = first_lineno(reader) +
										reader->line.opened_after;
			reader->complete = false;
		}
		else if (reader->line.swallowed)
			warn_of_stray_quote(reader);
	}
	if (is_header)
		return true;

	if (is_skipped(reader, &record))
	{
		reader->rows_read++;
		return false;
	}
	if (record.nfields < layout->nfields ? !reader->options->null_padding
										 : record.nfields > layout->nfields &&
											   !reader->options->ignore_extra)
		reader->complete = false;
	return true;
}

/*-------------------------------------------------------------------------
 *
 * lines.c
 *	  Lines that may not be rows, and lines that could not be read.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "read/internal.h"

static void
raise_long_line(const ScReader *reader)
{
	ereport(
		ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
		errmsg("line is longer than simdcopy.max_line_size (%zu bytes)",
			   reader->source.cursor.pipeline.chunker.max_line_size),
		errdetail("It begins at line " UINT64_FORMAT ".",
				  reader->errors.place.lineno),
		errhint(
			"Look there for a quote that is never closed, or raise the limit."));
}

/* Raise the error for any fault in the first part of a line. */
static void
explain(ScReader *reader, ScText text, bool at_end)
{
	const ScSyntax *syntax = reader->spec->syntax;

	if (syntax->explain != NULL)
		syntax->explain(reader->source.parser, reader->source.cursor.batch,
						text, at_end);
}

/* The line at "start" has a bad character after "valid" bytes, or a fault. */
static void
raise_bad_line(ScReader *reader, size_t start, size_t valid)
{
	const ScCursor *cursor = &reader->source.cursor;
	const char *text = cursor->batch->text.data + start;
	size_t rest = cursor->batch->len - start - valid;

	explain(reader, (ScText){text, valid}, rest == 0);
	sc_input_raise_encoding(cursor->input, text + valid, rest);
}

void
sc_raise_batch_status(ScReader *reader)
{
	ScCursor *cursor = &reader->source.cursor;
	const ScBatch *batch = cursor->batch;

	sc_cursor_stop(cursor);
	switch (batch->status)
	{
		case SC_BATCH_BAD_LINE:
			reader->errors.about_bytes = true;
			raise_bad_line(reader, 0, batch->valid);
			break;
		case SC_BATCH_LONG_LINE:
			raise_long_line(reader);
			break;
		case SC_BATCH_FAILURE:
			explain(reader, (ScText){batch->text.data, batch->valid}, false);
			sc_input_raise_failure(cursor->input);
			break;
		case SC_BATCH_NO_MEMORY:
			ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY),
					errmsg("out of memory"),
					errdetail("Failed while reading a line of COPY input."));
			break;
		case SC_BATCH_MORE:
		case SC_BATCH_END:
			break;
	}
	elog(ERROR, "no error was found for batch status %d", batch->status);
}

/* The errors of this file come before there is a whole line to show. */
static void
point_at_start(ScReader *reader, const ScLineRef *line)
{
	reader->errors.place.show_line = false;
	reader->errors.place.lineno = line->first_lineno;
}

typedef struct Examination
{
	ScReader *reader;
	ScLineRef line;
	bool is_header;
	ScLineKind kind;
} Examination;

static void
examine(void *arg)
{
	Examination *exam = arg;
	ScReader *reader = exam->reader;
	const ScBatch *batch = exam->line.batch;
	ScRecordView record = sc_line_record(&exam->line);

	if (record.flags & SC_RECORD_BAD_CHAR)
	{
		size_t len = batch->split.records[exam->line.index].next -
					 record.start;

		point_at_start(reader, &exam->line);
		reader->errors.about_bytes = exam->is_header;
		raise_bad_line(
			reader, record.start,
			sc_chunker_validate(&reader->source.cursor.pipeline.chunker,
								record.text + record.start, len));
	}
	exam->kind = reader->spec->syntax->examine(reader->source.parser,
											   &exam->line, exam->is_header);
}

bool
sc_examine_line(ScReader *reader, bool is_header)
{
	const ScCursor *cursor = &reader->source.cursor;
	Examination exam = {reader, sc_cursor_line(cursor), is_header, {0}};

	if (sc_line_row(&exam.line)->line_len >
		cursor->pipeline.chunker.max_line_size)
	{
		point_at_start(reader, &exam.line);
		raise_long_line(reader);
	}

	if (is_header)
		examine(&exam);
	else if (!sc_attempt(reader, SC_CATCH_MEMORY, examine, &exam))
		return false;

	/* A bare end marker is not among the lines that were read. */
	if (exam.kind.ends_data && !exam.kind.is_row && !is_header)
		reader->stats.rows--;
	reader->source.last_line = exam.kind;
	return exam.kind.is_row;
}

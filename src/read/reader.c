/*-------------------------------------------------------------------------
 *
 * reader.c
 *	  The backend's side of reading: batches, lines and the end of input.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"

#include "read/reader.h"

/* Text, its field offsets and a window of tuples fit in a level 2 cache. */
#define CHUNK_SIZE ((size_t) 128 * 1024)
#define WINDOW_SIZE ((size_t) 192 * 1024)

/* Threads are started once the input has proved this long. */
#define CHUNKS_BEFORE_THREADS 8

/* More than an error message shows of a line. */
#define SHOWN_BYTES 128

void
sc_reader_init(ScReader *reader, ScCopy *copy, CopyFromState cstate)
{
	ScOptions *options = copy->options;
	ScChunker *chunker = &reader->pipeline.chunker;

	reader->copy = copy;
	reader->options = options;
	reader->cstate = cstate;
	reader->context = cstate->copycontext;
	reader->outer_errors = error_context_stack;
	reader->from_client = copy->stmt->filename == NULL;

	sc_pipeline_init(&reader->pipeline);
	reader->pipeline.layout = &reader->layout;
	chunker->kernel = copy->report.kernel;
	chunker->rules.dialect = options->dialect;
	chunker->rules.mixed_endings = options->csv && !options->strict;
	chunker->rules.old_marker = SC_OLD_END_MARKER;
	chunker->chunk_size = sc_debug_chunk_size > 0
							  ? (size_t) sc_debug_chunk_size
							  : CHUNK_SIZE;
	chunker->max_line_size = sc_max_line_size;
	chunker->tolerant = options->rejects_table != NULL;

	sc_plan_markers(reader);
	reader->input = sc_input_open(cstate, options->compression,
								  !options->strict);
}

/*
 * Core shows only the start of a line, so we copy no more than that.  But the
 * length is the true one, since core's insert loop flushes by it.
 */
static void
show_line(ScReader *reader)
{
	StringInfo shown = &reader->cstate->line_buf;
	size_t len;

	reader->cstate->line_buf_valid = reader->line_valid;
	if (!reader->line_valid)
		return;

	len = Min(reader->line_len, SHOWN_BYTES);
	Assert(shown->maxlen > SHOWN_BYTES);
	if (len > 0)
	{
		ScRecordView record = sc_reader_record(reader);

		memcpy(shown->data, record.text + record.start, len);
	}
	shown->data[len] = '\0';
	shown->len = (int) reader->line_len;
}

void
sc_reader_set_line_valid(ScReader *reader, bool valid)
{
	reader->line_valid = valid;
	if (reader->show_every_line)
		show_line(reader);
}

static void
start_stream(ScReader *reader)
{
	ScChunker *chunker = &reader->pipeline.chunker;
	ScValidation validation;
	MemoryContext old;

	if (chunker->stream != NULL)
		return;

	old = MemoryContextSwitchTo(reader->context);
	chunker->stream = sc_input_start(reader->input, &validation);
	chunker->validate_utf8 = validation == SC_VALIDATE_UTF8;
	MemoryContextSwitchTo(old);
}

bool
sc_reader_peek(ScReader *reader)
{
	ScChunker *chunker = &reader->pipeline.chunker;

	start_stream(reader);
	CHECK_FOR_INTERRUPTS();
	if (chunker->status == SC_READ_LATER)
		sc_input_wait(reader->input);
	if (!sc_chunker_peek(chunker))
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY),
				errmsg("out of memory"));
	return chunker->status == SC_READ_DATA || chunker->status == SC_READ_LATER;
}

static void
report_progress(ScReader *reader)
{
	reader->copy->report.bytes = sc_input_bytes(reader->input);
	reader->cstate->bytes_processed = reader->copy->report.bytes;
	pgstat_progress_update_param(PROGRESS_COPY_BYTES_PROCESSED,
								 (int64) reader->copy->report.bytes);
}

static void
consider_threads(ScReader *reader)
{
	ScPipeline *pipeline = &reader->pipeline;

	if (reader->spread || !reader->started || reader->options->threads == 1 ||
		reader->consumed <
			CHUNKS_BEFORE_THREADS * pipeline->chunker.chunk_size)
		return;

	reader->spread = true;
	sc_pipeline_spread(pipeline, reader->options->threads);
	reader->copy->report.threads = pipeline->pool.nhelpers + 1;
}

static void
release_batch(ScReader *reader)
{
	if (reader->batch == NULL)
		return;

	reader->consumed += reader->batch->len;
	reader->batch = NULL;
	sc_pipeline_release(&reader->pipeline);
}

/* Returns false if there is no batch without waiting and we may not. */
static bool
fetch_batch(ScReader *reader, bool may_wait)
{
	ScProgress progress;

	release_batch(reader);
	reader->next = 0;
	reader->counted = 0;
	consider_threads(reader);

	do
	{
		CHECK_FOR_INTERRUPTS();
		progress = sc_pipeline_poll(&reader->pipeline, &reader->batch);
		report_progress(reader);
		if (progress == SC_PROGRESS_STARVED && !may_wait)
			return false;
		if (progress == SC_PROGRESS_STARVED)
			sc_input_wait(reader->input);
	} while (progress != SC_PROGRESS_DONE);
	return true;
}

static bool
has_more_text(const ScBatch *batch, size_t from)
{
	for (size_t i = from; i < batch->len; i++)
	{
		if (strchr(" \t\r\n", batch->text.data[i]) == NULL)
			return true;
	}
	return false;
}

/* In CSV a line of \. is as likely to be data, so say what it has cut off. */
static void
warn_of_data_after_marker(ScReader *reader)
{

	size_t from = reader->batch->split.records[reader->next - 1].next;

	while (!has_more_text(reader->batch, from))
	{
		if (reader->batch->status != SC_BATCH_MORE ||
			!fetch_batch(reader, reader->from_client))
			return;
		from = 0;
	}

	ereport(
		WARNING, errcode(ERRCODE_WARNING),
		errmsg("data after the end-of-copy marker was ignored"),
		errdetail(
			"Before PostgreSQL 18, a line that is only \\. ends CSV data."),
		errhint("If the line is a value, put it in quotes."));
}

static void
give_up_tuples(ScReader *reader)
{
	if (reader->before_reuse != NULL)
		reader->before_reuse(reader->before_reuse_arg);
}

static void
finish(ScReader *reader)
{
	reader->finished = true;
	give_up_tuples(reader);

	if (reader->at_marker && reader->options->csv && !reader->options->strict)
		warn_of_data_after_marker(reader);

	sc_pipeline_stop(&reader->pipeline);
	if (reader->at_marker)
		sc_input_drain(reader->input);
	report_progress(reader);
	sc_report_bad_rows(reader);
}

/* Find the batch that has the next record.  Returns false if none has. */
static bool
find_record(ScReader *reader)
{
	sc_reader_set_line_valid(reader, false);
	if (reader->finished)
		return false;

	/* The attempt to read a line counts, unless a marker was that attempt. */
	if (reader->at_marker)
	{
		reader->cstate->cur_lineno = reader->lineno + (reader->line.len > 0);
		finish(reader);
		return false;
	}
	reader->cstate->cur_lineno = reader->lineno + 1;
	start_stream(reader);

	while (reader->batch == NULL ||
		   reader->next == reader->batch->split.nrecords)
	{
		if (reader->batch != NULL && reader->batch->status == SC_BATCH_END)
		{
			finish(reader);
			return false;
		}
		if (reader->batch != NULL && reader->batch->status != SC_BATCH_MORE)
			sc_raise_batch_status(reader);

		give_up_tuples(reader);
		fetch_batch(reader, true);
	}
	return true;
}

static inline void
step_to_record(ScReader *reader)
{
	uint32 counted = reader->batch->split.records[reader->next++].counted;

	reader->lineno += 1 + counted - reader->counted;
	reader->counted = counted;
	reader->cstate->cur_lineno = reader->lineno;
	reader->line_valid = true;
}

bool
sc_reader_next_line(ScReader *reader)
{
	while (find_record(reader))
	{
		step_to_record(reader);
		if (sc_screen_line(reader, true))
			return true;
	}
	return false;
}

/* Find the next record, and see that its tuple has been built. */
static bool
find_window(ScReader *reader)
{
	ScBatch *batch;

	if (!reader->started)
		sc_read_header(reader);
	if (!find_record(reader))
		return false;

	batch = reader->batch;
	if (reader->next >= batch->nbuilt)
	{
		give_up_tuples(reader);
		batch->nbuilt = reader->next;
		sc_build_tuples(&reader->layout, batch, WINDOW_SIZE);
	}
	return true;
}

bool
sc_reader_next_row(ScReader *reader)
{
	for (;;)
	{
		const ScRow *row;

		CHECK_FOR_INTERRUPTS();
		if (unlikely(reader->batch == NULL || reader->at_marker ||
					 reader->next >= reader->batch->nbuilt) &&
			!find_window(reader))
			return false;

		row = &sc_batch_rows(reader->batch)[reader->next];
		step_to_record(reader);
		reader->tuple.t_data = (HeapTupleHeader) row->tuple;
		reader->tuple.t_len = row->len;
		reader->line_len = row->line_len;
		reader->complete = !(row->flags & SC_ROW_INCOMPLETE);
		if (reader->show_every_line)
			show_line(reader);

		if (likely(!(row->flags & SC_ROW_DOUBTFUL)) ||
			sc_screen_line(reader, false))
		{
			reader->rows_read++;
			return true;
		}
	}
}

void
sc_reader_error_callback(void *reader)
{
	show_line(reader);
	CopyFromErrorCallback(((ScReader *) reader)->cstate);
}

/* This also runs when the transaction or the process is on its way out. */
void
sc_reader_close(ScReader *reader)
{
	reader->batch = NULL;
	reader->line_valid = false;
	sc_pipeline_free(&reader->pipeline);

	if (reader->input != NULL)
	{
		reader->cstate->raw_reached_eof = sc_input_reached_eof(reader->input);
		sc_input_close(reader->input);
		reader->input = NULL;
	}
}

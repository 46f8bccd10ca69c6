/*-------------------------------------------------------------------------
 *
 * cursor.c
 *	  Stepping through the records of one source.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "read/cursor.h"
#include "simdcopy.h"

/* Text, its field offsets and a window of tuples fit in a level 2 cache. */
#define CHUNK_SIZE ((size_t) 128 * 1024)
#define WINDOW_SIZE ((size_t) 192 * 1024)

/* Threads are started once the input has proved this long. */
#define CHUNKS_BEFORE_THREADS 8

/* A syntax has to make up its mind from this much of the start of a source. */
#define SAMPLE_SIZE ((size_t) 4 * 1024 * 1024)

/*
 * A hint is tried on this much of the start of a source, and on this much from
 * the faulty line on.  For that, we wait no longer than this for more input.
 */
#define HEAD_SIZE ((size_t) 16 * 1024)
#define TAIL_SIZE ((size_t) 48 * 1024)
#define SAMPLE_WAIT_MS 100

void
sc_cursor_open(ScCursor *cursor, const ScReadSpec *spec,
			   const ScSourceSpec *source, ScParser *parser)
{
	ScChunker *chunker = &cursor->pipeline.chunker;
	const ScFileSpec *file = spec->file;
	ScInputSpec input = {.compression = file->compression,
						 .binary = file->binary,
						 .encoding = file->encoding,
						 .forgiving = !file->strict,
						 .replace_invalid = file->replace_invalid};

	Assert(cursor->input == NULL);
	initStringInfo(&cursor->head);
	cursor->head_is_cut = file->strict;
	cursor->syntax = spec->syntax;
	cursor->parser = parser;
	sc_pipeline_init(&cursor->pipeline);
	chunker->splitter = parser->splitter;
	chunker->kernel = spec->kernel;
	chunker->chunk_size = sc_debug_chunk_size > 0
							  ? (size_t) sc_debug_chunk_size
							  : CHUNK_SIZE;
	chunker->max_line_size = sc_max_line_size;
	chunker->tolerant = parser->tolerant;
	cursor->input = sc_input_open(source, &input);
}

void
sc_cursor_start(ScCursor *cursor)
{
	ScChunker *chunker = &cursor->pipeline.chunker;
	ScValidation validation;

	if (chunker->stream != NULL)
		return;
	chunker->stream = sc_input_start(cursor->input, &validation);
	if (cursor->syntax->filter != NULL)
		chunker->stream = cursor->syntax->filter(cursor->parser,
												 chunker->stream);
	chunker->validate_utf8 = validation == SC_VALIDATE_UTF8;
	chunker->binary = validation == SC_VALIDATE_NOTHING;
}

/* Read ahead until there are "wanted" bytes.  Returns false at the end. */
static bool
peek(ScCursor *cursor, size_t wanted)
{
	ScChunker *chunker = &cursor->pipeline.chunker;

	while (chunker->sample_len < wanted)
	{
		CHECK_FOR_INTERRUPTS();
		if (chunker->status == SC_READ_LATER)
			sc_input_wait(cursor->input);
		if (!sc_chunker_peek(chunker))
			ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY),
					errmsg("out of memory"));
		if (chunker->status == SC_READ_FAILED)
			sc_input_raise_failure(cursor->input);
		if (chunker->status == SC_READ_END)
			return false;
	}
	return true;
}

void
sc_cursor_inspect(ScCursor *cursor)
{
	ScChunker *chunker = &cursor->pipeline.chunker;
	size_t wanted = 1;
	size_t skip = 0;
	bool decided = false;

	sc_cursor_start(cursor);
	while (!decided)
	{
		bool more = peek(cursor, wanted);
		ScText sample = {chunker->sample.data,
						 Min(chunker->sample_len, SAMPLE_SIZE)};
		bool at_end = !more || sample.len == SAMPLE_SIZE;

		decided = cursor->syntax->inspect(cursor->parser, sample, at_end,
										  &skip);
		Assert(decided || !at_end);

		/* Doubling keeps the cost of looking again in proportion. */
		wanted = Min(2 * sample.len, SAMPLE_SIZE);
	}

	if (skip > 0)
	{
		sc_chunker_skip(chunker, skip);
		cursor->lineno++;
	}
}

void
sc_cursor_use_layout(ScCursor *cursor, const ScLayout *layout, int threads)
{
	Assert(!cursor->spread || cursor->pipeline.layout == layout);
	if (cursor->spread)
		return;
	cursor->pipeline.layout = layout;
	cursor->threads = threads;
}

static void
consider_threads(ScCursor *cursor)
{
	ScPipeline *pipeline = &cursor->pipeline;

	/* Once the pipeline has been stopped, only the backend may read on. */
	if (cursor->spread || pipeline->ring.bypassed || cursor->threads <= 1 ||
		cursor->consumed <
			CHUNKS_BEFORE_THREADS * pipeline->chunker.chunk_size)
		return;

	sc_pipeline_spread(pipeline, cursor->threads);
	cursor->spread = true;
}

/* Where a record of the batch starts, or its last one ends. */
static size_t
record_start(const ScBatch *batch, uint32 index)
{
	return index == 0 ? 0 : batch->split.records[index - 1].next;
}

/* Add the batch's first "count" records to the head, as far as they fit. */
static void
keep_head(ScCursor *cursor, uint32 count)
{
	const ScBatch *batch = cursor->batch;
	uint32 kept = 0;

	if (cursor->head_is_cut)
		return;

	while (kept < count &&
		   cursor->head.len + record_start(batch, kept + 1) <= HEAD_SIZE)
		kept++;
	appendBinaryStringInfo(&cursor->head, batch->text.data,
						   (int) record_start(batch, kept));
	cursor->head_is_cut = kept < count;
}

ScText
sc_cursor_sample(ScCursor *cursor, uint32 from, bool *at_end)
{
	StringInfo sample = &cursor->head;
	TimestampTz deadline = TimestampTzPlusMilliseconds(GetCurrentTimestamp(),
													   SAMPLE_WAIT_MS);
	size_t start = record_start(cursor->batch, from);
	size_t room = TAIL_SIZE;

	keep_head(cursor, from);
	cursor->head_is_cut = true;
	*at_end = false;

	do
	{
		const ScBatch *batch = cursor->batch;
		size_t len;

		if (batch == NULL)
			continue;

		/* What follows the records of a batch also starts the next one. */
		len = (batch->status == SC_BATCH_MORE
				   ? record_start(batch, batch->split.nrecords)
				   : batch->len) -
			  start;
		appendBinaryStringInfo(sample, batch->text.data + start,
							   (int) Min(len, room));
		if (len >= room || batch->status != SC_BATCH_MORE)
		{
			*at_end = len < room && batch->status != SC_BATCH_FAILURE &&
					  cursor->pipeline.chunker.status == SC_READ_END;
			break;
		}
		room -= len;
		start = 0;
	} while (sc_cursor_fetch(cursor, GetCurrentTimestamp() < deadline));

	return (ScText){sample->data, (size_t) sample->len};
}

bool
sc_cursor_fetch(ScCursor *cursor, bool may_wait)
{
	ScProgress progress;

	sc_cursor_start(cursor);
	if (cursor->batch != NULL)
	{
		Assert(cursor->batch->status == SC_BATCH_MORE);
		keep_head(cursor, cursor->batch->split.nrecords);
		cursor->consumed += cursor->batch->len;
		cursor->batch = NULL;
		sc_pipeline_release(&cursor->pipeline);
	}
	cursor->next = 0;
	cursor->counted = 0;
	consider_threads(cursor);

	CHECK_FOR_INTERRUPTS();
	progress = sc_pipeline_poll(&cursor->pipeline, &cursor->batch);
	if (progress == SC_PROGRESS_STARVED && may_wait)
		sc_input_wait(cursor->input);
	return progress != SC_PROGRESS_STARVED || may_wait;
}

void
sc_cursor_build(ScCursor *cursor)
{
	const ScLayout *layout = cursor->pipeline.layout;
	ScBatch *batch = cursor->batch;

	Assert(sc_cursor_has_record(cursor));
	if (cursor->next < batch->nbuilt)
		return;

	/* Header lines have been stepped over without being built. */
	batch->nbuilt = cursor->next;

	/*
	 * For a few rows, getting a whole window would take longer than they do.
	 */
	layout->build(layout, batch,
				  Min(WINDOW_SIZE, 16 * batch->len + (size_t) 4 * BLCKSZ));
	Assert(batch->nbuilt > cursor->next);
}

void
sc_cursor_stop(ScCursor *cursor)
{
	sc_pipeline_stop(&cursor->pipeline);
}

void
sc_cursor_close(ScCursor *cursor)
{
	if (cursor->input != NULL)
	{
		sc_pipeline_free(&cursor->pipeline);
		sc_input_close(cursor->input);
	}
	memset(cursor, 0, sizeof(ScCursor));
}

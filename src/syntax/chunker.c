/*-------------------------------------------------------------------------
 *
 * chunker.c
 *	  From a stream of bytes to batches of validated, split records.
 *
 * A batch starts with what the last one left over, and is done as soon as it
 * has a whole record; we never wait for input while one is buffered.  So a
 * batch is usually one read's worth, and grows only for a long line, whose
 * scan is resumed and never repeated.
 *
 * Trouble is not explained here.  A batch ends before it, and the next batch,
 * which then has no records, says in its status what kind it is.
 *
 *-------------------------------------------------------------------------
 */
#include "syntax/chunker.h"

/*
 * With this many bytes at hand, an invalid character is not just unfinished.
 */
#define LONGEST_CHARACTER 4

static bool
input_is_over(const ScChunker *chunker)
{
	return chunker->status == SC_READ_END || chunker->status == SC_READ_FAILED;
}

/* Does the batch hold, validated, all that is left of a sound input? */
static bool
holds_the_end(const ScChunker *chunker, const ScBatch *batch)
{
	return chunker->status == SC_READ_END && batch->valid == batch->len;
}

static bool
read_more(ScChunker *chunker, ScBuffer *buffer, size_t *len)
{
	size_t room = sc_min(chunker->chunk_size, SC_FIELD_OFFSET - *len);
	size_t got;

	if (!sc_buffer_reserve(buffer, *len + room))
		return false;
	chunker->status = chunker->stream->read(chunker->stream,
											buffer->data + *len, room, &got);
	*len += got;
	return true;
}

bool
sc_chunker_peek(ScChunker *chunker)
{
	return read_more(chunker, &chunker->sample, &chunker->sample_len);
}

void
sc_chunker_skip(ScChunker *chunker, size_t len)
{
	sc_assert(chunker->sample_used + len <= chunker->sample_len);
	chunker->sample_used += len;
}

void
sc_chunker_free(ScChunker *chunker)
{
	sc_buffer_free(&chunker->sample);
	sc_buffer_free(&chunker->leftover);
}

/*
 * Add a chunk to the batch.  The sample too is taken a chunk at a time, since
 * the records of a batch can take many times the memory of its text.
 */
static bool
read_chunk(ScChunker *chunker, ScBatch *batch)
{
	size_t len = sc_min(chunker->sample_len - chunker->sample_used,
						chunker->chunk_size);

	if (len == 0)
		return input_is_over(chunker) ||
			   read_more(chunker, &batch->text, &batch->len);

	if (!sc_buffer_reserve(&batch->text, batch->len + len))
		return false;
	memcpy(batch->text.data + batch->len,
		   chunker->sample.data + chunker->sample_used, len);
	batch->len += len;
	chunker->sample_used += len;

	/* A stream that has ended or failed will say so again. */
	chunker->status = SC_READ_DATA;
	return true;
}

size_t
sc_chunker_validate(const ScChunker *chunker, const char *text, size_t len)
{
	if (chunker->binary)
		return len;
	return chunker->validate_utf8 ? chunker->kernel->validate_utf8(text, len)
								  : strnlen(text, len);
}

/* Is validation held up by a bad character, rather than half of a good one? */
static bool
at_bad_character(const ScChunker *chunker, const ScBatch *batch)
{
	size_t rest = batch->len - batch->valid;

	if (rest == 0)
		return false;
	if (batch->text.data[batch->valid] == '\0')
		return rest >= SC_LONGEST_BAD_CHAR || input_is_over(chunker);
	return rest >= LONGEST_CHARACTER || chunker->status == SC_READ_END;
}

/*
 * Flag the records from this index on that have a bad character.  One at most
 * has, unless the splitter has made several of what seemed to be one.
 */
static void
flag_bad_char(ScChunker *chunker, ScBatch *batch, uint32_t index)
{
	for (; chunker->bad_end > 0 && index < batch->split.nrecords; index++)
	{
		ScRecord *record = &batch->split.records[index];
		size_t start = index == 0 ? 0 : record[-1].next;
		size_t len = record->next - start;

		if (sc_chunker_validate(chunker, batch->text.data + start, len) < len)
			record->flags |= SC_RECORD_BAD_CHAR;
		if (record->next >= chunker->bad_end)
			chunker->bad_end = 0;
	}
}

/* Validate and split what is new in the batch. */
static ScBatchStatus
scan(ScChunker *chunker, ScBatch *batch)
{
	for (;;)
	{
		uint32_t unfinished = batch->split.nrecords;
		ScBatchStatus status;

		batch->valid += sc_chunker_validate(chunker,
											batch->text.data + batch->valid,
											batch->len - batch->valid);
		status = chunker->splitter->split(chunker->splitter, batch,
										  holds_the_end(chunker, batch));
		flag_bad_char(chunker, batch, unfinished);
		if (status != SC_BATCH_MORE || !at_bad_character(chunker, batch) ||
			(batch->split.nrecords > 0 &&
			 (batch->sealed || !chunker->tolerant)))
			return status;
		if (!chunker->tolerant)
			return SC_BATCH_BAD_LINE;

		chunker->bad_end = ++batch->valid;
	}
}

static bool
start_batch(ScChunker *chunker, ScBatch *batch)
{
	size_t len = chunker->leftover_len;

	memset(&batch->split, 0, sizeof(ScSplit));
	batch->len = batch->valid = batch->nbuilt = 0;
	batch->sealed = false;
	batch->dropped_fields = 0;
	chunker->splitter->start(chunker->splitter, batch);
	chunker->bad_end = 0;
	chunker->under_way = true;

	/*
	 * Leave room for a leftover from the start.  To grow the buffer later
	 * would copy all of it, which takes longer than a small load does.
	 */
	if (!sc_buffer_reserve(&batch->text, 2 * chunker->chunk_size))
		return false;
	if (len > 0)
		memcpy(batch->text.data, chunker->leftover.data, len);
	batch->len = len;
	return true;
}

/* Have the last bytes that were read be read again, a chunk at a time. */
static bool
give_back(ScChunker *chunker, const char *text, size_t len)
{
	/* Until the sample is used up, that is where they came from. */
	if (chunker->sample_used < chunker->sample_len)
	{
		sc_assert(len <= chunker->sample_used);
		chunker->sample_used -= len;
		return true;
	}

	if (!sc_buffer_reserve(&chunker->sample, len))
		return false;
	memcpy(chunker->sample.data, text, len);
	chunker->sample_len = len;
	chunker->sample_used = 0;
	return true;
}

static bool
keep_leftover(ScChunker *chunker, ScBatch *batch)
{
	const ScSplit *split = &batch->split;
	size_t used = split->records[split->nrecords - 1].next;

	sc_assert(used <= batch->len);
	if (!sc_buffer_reserve(&batch->rows, split->nrecords * sizeof(ScRow)))
		return false;

	chunker->leftover_len = 0;
	if (batch->len - used >= chunker->chunk_size)
		return give_back(chunker, batch->text.data + used, batch->len - used);

	chunker->leftover_len = batch->len - used;
	if (!sc_buffer_reserve(&chunker->leftover, chunker->leftover_len))
		return false;
	memcpy(chunker->leftover.data, batch->text.data + used,
		   chunker->leftover_len);
	return true;
}

/* Why a batch that has no record will not get one by reading on. */
static ScBatchStatus
judge_empty_batch(ScChunker *chunker, ScBatch *batch)
{
	ScBatchStatus status;

	if (batch->valid > chunker->max_line_size + 1 ||
		batch->len == SC_FIELD_OFFSET)
		return SC_BATCH_LONG_LINE;
	if (chunker->status == SC_READ_FAILED)
		return SC_BATCH_FAILURE;
	if (chunker->status != SC_READ_END)
		return SC_BATCH_MORE;
	if (batch->len == 0)
		return SC_BATCH_END;

	status = chunker->splitter->finish(chunker->splitter, batch);
	flag_bad_char(chunker, batch, 0);
	return status;
}

static ScBatchStatus
advance(ScChunker *chunker, ScBatch *batch)
{
	ScBatchStatus status;

	if (!chunker->under_way && !start_batch(chunker, batch))
		return SC_BATCH_NO_MEMORY;
	if (!read_chunk(chunker, batch))
		return SC_BATCH_NO_MEMORY;

	status = scan(chunker, batch);
	if (status == SC_BATCH_MORE && batch->split.nrecords == 0)
		status = judge_empty_batch(chunker, batch);
	if (batch->split.nrecords > 0 && !keep_leftover(chunker, batch))
		status = SC_BATCH_NO_MEMORY;
	return status;
}

ScProgress
sc_chunker_fill(ScChunker *chunker, ScBatch *batch)
{
	batch->status = advance(chunker, batch);
	if (batch->status == SC_BATCH_NO_MEMORY)
		batch->split.nrecords = 0;
	if (batch->status == SC_BATCH_MORE && batch->split.nrecords == 0)
		return chunker->status == SC_READ_LATER ? SC_PROGRESS_STARVED
												: SC_PROGRESS_SOME;

	chunker->under_way = false;
	return SC_PROGRESS_DONE;
}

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
#include "syntax/delimited/chunker.h"

/* Splitting in steps keeps the arrays near the size that the data needs. */
#define SPLIT_STEP ((size_t) 16 * 1024)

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
	return read_more(chunker, &chunker->leftover, &chunker->leftover_len);
}

void
sc_chunker_skip(ScChunker *chunker, size_t len)
{
	chunker->leftover_len -= len;
	memmove(chunker->leftover.data, chunker->leftover.data + len,
			chunker->leftover_len);
}

size_t
sc_chunker_validate(const ScChunker *chunker, const char *text, size_t len)
{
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

static bool
reserve_entries(ScBatch *batch, size_t more)
{
	ScSplit *split = &batch->split;
	size_t extra = more + SC_PADDING;

	if (!sc_buffer_reserve(&batch->fields,
						   (split->nfields + extra) * sizeof(ScField)) ||
		!sc_buffer_reserve(&batch->records,
						   (split->nrecords + extra) * sizeof(ScRecord)))
		return false;
	split->fields = (ScField *) batch->fields.data;
	split->records = (ScRecord *) batch->records.data;
	return true;
}

static bool
split_until(ScChunker *chunker, ScBatch *batch, size_t limit)
{
	ScSplit *split = &batch->split;
	uint32_t unfinished = split->nrecords;

	while (split->scanned < limit)
	{
		size_t step = sc_min(limit - split->scanned, SPLIT_STEP);

		if (!reserve_entries(batch, step))
			return false;
		chunker->kernel->split(&chunker->rules.dialect, split,
							   batch->text.data, split->scanned + step);
	}

	if (chunker->has_bad_char && split->nrecords > unfinished)
	{
		split->records[unfinished].flags |= SC_RECORD_BAD_CHAR;
		chunker->has_bad_char = false;
	}
	return true;
}

static ScVerdict
judge_first_line(ScChunker *chunker, const ScBatch *batch)
{
	ScVerdict verdict;

	do
		verdict = sc_line_scan(&chunker->rules, &chunker->first_line,
							   batch->text.data, batch->valid,
							   holds_the_end(chunker, batch));
	while (SC_VERDICT_IS_ERROR(verdict) && chunker->tolerant);
	return verdict;
}

static void
adopt_ending(ScChunker *chunker, ScEnding ending)
{
	chunker->rules.ending = ending;
	chunker->rules.dialect.terminator = ending == SC_ENDING_CR ? '\r' : '\n';
	chunker->rules.dialect.counted = sc_counted_byte(ending);
}

/* While the style of line ending is unknown, a batch is a single line. */
static ScBatchStatus
split_first_line(ScChunker *chunker, ScBatch *batch)
{
	const ScLine *line = &chunker->first_line;
	ScVerdict verdict = judge_first_line(chunker, batch);

	if (SC_VERDICT_IS_ERROR(verdict))
		return SC_BATCH_BAD_LINE;
	if (verdict == SC_LINE_UNFINISHED || line->next == line->len)
		return SC_BATCH_MORE;

	chunker->rules.dialect.terminator = batch->text.data[line->next - 1];
	if (!split_until(chunker, batch, line->next))
		return SC_BATCH_NO_MEMORY;

	batch->ending = line->ending;
	adopt_ending(chunker, line->ending);
	return SC_BATCH_MORE;
}

/* In CSV, core does not take a row that ends in CR until it sees past that. */
static bool
awaits_next_byte(const ScChunker *chunker, const ScBatch *batch)
{
	const ScLineRules *rules = &chunker->rules;
	const char *text = batch->text.data;

	if (rules->ending != SC_ENDING_CR ||
		rules->dialect.protection == SC_PROTECT_BACKSLASH ||
		chunker->tolerant || holds_the_end(chunker, batch))
		return false;
	if (rules->old_marker && batch->valid == 3 &&
		memcmp(text, "\\.\r", 3) == 0)
		return false;
	return batch->valid > 0 && text[batch->valid - 1] == '\r';
}

static ScBatchStatus
split_valid_text(ScChunker *chunker, ScBatch *batch)
{
	size_t limit = batch->valid;

	if (batch->ending == SC_ENDING_UNKNOWN)
		return split_first_line(chunker, batch);

	if (awaits_next_byte(chunker, batch))
		limit--;

	if (!split_until(chunker, batch, limit))
		return SC_BATCH_NO_MEMORY;

	/* Don't read on and on for the end of a line that is already wrong. */
	if (batch->split.nrecords == 0 && (batch->split.pending & SC_RECORD_ODD) &&
		SC_VERDICT_IS_ERROR(judge_first_line(chunker, batch)))
		return SC_BATCH_BAD_LINE;
	return SC_BATCH_MORE;
}

/* Validate and split what is new in the batch. */
static ScBatchStatus
scan(ScChunker *chunker, ScBatch *batch)
{
	bool single_line = batch->ending == SC_ENDING_UNKNOWN;

	for (;;)
	{
		ScBatchStatus status;

		batch->valid += sc_chunker_validate(chunker,
											batch->text.data + batch->valid,
											batch->len - batch->valid);
		status = split_valid_text(chunker, batch);
		if (status != SC_BATCH_MORE || !at_bad_character(chunker, batch) ||
			(batch->split.nrecords > 0 && (single_line || !chunker->tolerant)))
			return status;
		if (!chunker->tolerant)
			return SC_BATCH_BAD_LINE;

		chunker->has_bad_char = true;
		batch->valid++;
	}
}

/* Make a record of a last line that has no line ending. */
static ScBatchStatus
finish_last_line(ScChunker *chunker, ScBatch *batch)
{
	const ScDialect *dialect = &chunker->rules.dialect;
	const ScLine *line = &chunker->first_line;
	ScSplit *split = &batch->split;
	uint32_t end = (uint32_t) batch->len;
	ScField last;

	if (SC_VERDICT_IS_ERROR(judge_first_line(chunker, batch)))
		return SC_BATCH_BAD_LINE;
	if (!split_until(chunker, batch, end) || !reserve_entries(batch, 1))
		return SC_BATCH_NO_MEMORY;

	last = line->dangling ? end - 1 : end;
	if (dialect->protection != SC_PROTECT_NOTHING)
		last |= SC_FIELD_ENCODED | SC_FIELD_INTRICATE;
	split->fields[split->nfields++] = last;
	split->records[split->nrecords++] =
		(ScRecord){.next_field = split->nfields,
				   .next = end,
				   .counted = line->counted,
				   .flags = split->pending | SC_RECORD_ODD |
							(chunker->has_bad_char ? SC_RECORD_BAD_CHAR : 0)};
	return SC_BATCH_END;
}

static bool
start_batch(ScChunker *chunker, ScBatch *batch)
{
	size_t len = chunker->leftover_len;

	memset(&batch->split, 0, sizeof(ScSplit));
	batch->len = batch->valid = batch->nbuilt = 0;
	batch->ending = chunker->rules.ending;
	adopt_ending(chunker, batch->ending);
	memset(&chunker->first_line, 0, sizeof(ScLine));
	chunker->has_bad_char = false;
	chunker->under_way = true;

	if (!sc_buffer_reserve(&batch->text, len + chunker->chunk_size))
		return false;
	if (len > 0)
		memcpy(batch->text.data, chunker->leftover.data, len);
	batch->len = len;
	return true;
}

static bool
keep_leftover(ScChunker *chunker, ScBatch *batch)
{
	const ScSplit *split = &batch->split;
	size_t used = split->records[split->nrecords - 1].next;

	chunker->leftover_len = batch->len - used;
	if (!sc_buffer_reserve(&chunker->leftover, chunker->leftover_len) ||
		!sc_buffer_reserve(&batch->rows, split->nrecords * sizeof(ScRow)))
		return false;
	memcpy(chunker->leftover.data, batch->text.data + used,
		   chunker->leftover_len);
	return true;
}

/* Why a batch that has no record will not get one by reading on. */
static ScBatchStatus
judge_empty_batch(ScChunker *chunker, ScBatch *batch)
{
	if (batch->valid > chunker->max_line_size + 1 ||
		batch->len == SC_FIELD_OFFSET)
		return SC_BATCH_LONG_LINE;
	if (chunker->status == SC_READ_FAILED)
		return SC_BATCH_FAILURE;
	if (chunker->status != SC_READ_END)
		return SC_BATCH_MORE;
	return batch->len == 0 ? SC_BATCH_END : finish_last_line(chunker, batch);
}

static ScBatchStatus
advance(ScChunker *chunker, ScBatch *batch)
{
	bool well_stocked = !chunker->under_way &&
						chunker->leftover_len >= chunker->chunk_size;
	ScBatchStatus status;

	if (!chunker->under_way && !start_batch(chunker, batch))
		return SC_BATCH_NO_MEMORY;
	if (!well_stocked && !input_is_over(chunker) &&
		!read_more(chunker, &batch->text, &batch->len))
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

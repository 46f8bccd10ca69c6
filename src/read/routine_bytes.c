/*-------------------------------------------------------------------------
 *
 * routine_bytes.c
 *	  The calls by which a format takes the bytes of its input.
 *
 * Their contracts are in format_api.h.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "read/routine.h"

static ScCursor *
cursor_of(const ScRoutineInput *input)
{
	if (input->phase == SC_ROUTINE_IDLE)
		elog(ERROR, "format \"%s\" may not read input in this callback",
			 input->format->name);
	return &input->reader->source.cursor;
}

/* The call is about to have taken all the text before this offset. */
static void
check_length(const ScRoutineInput *input, size_t end)
{
	size_t limit = cursor_of(input)->pipeline.chunker.max_line_size;

	if (end - input->start > limit || end >= SC_FIELD_OFFSET)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("line is longer than simdcopy.max_line_size (%zu bytes)",
				   limit),
			errhint(
				"Check that the input is in format %s, or raise the limit.",
				input->format->name));
}

/* Read until the batch has "end" bytes.  Returns false if input ends first. */
static bool
read_up_to(const ScRoutineInput *input, size_t end)
{
	ScCursor *cursor = cursor_of(input);
	const ScChunker *chunker = &cursor->pipeline.chunker;
	ScBatch *batch = cursor->batch;

	while (batch->len < end)
	{
		/* What a splitter is to see must stay in the stream. */
		size_t room = input->pulls
						  ? chunker->chunk_size
						  : Min(chunker->chunk_size, end - batch->len);
		ScReadStatus status;
		size_t len;

		Assert(input->phase != SC_ROUTINE_REPLAYING);
		CHECK_FOR_INTERRUPTS();
		if (!sc_buffer_reserve(&batch->text, batch->len + room))
			ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY),
					errmsg("out of memory"),
					errdetail("Failed while reading a line of COPY input."));

		status = chunker->stream->read(chunker->stream,
									   batch->text.data + batch->len, room,
									   &len);
		batch->len += len;
		if (status == SC_READ_END)
			return false;
		if (status == SC_READ_FAILED)
			sc_input_raise_failure(cursor->input);
		if (status == SC_READ_LATER)
			sc_input_wait(cursor->input);
	}
	return true;
}

/* Move batch->valid as far as the bytes at hand allow. */
static void
validate(const ScCursor *cursor)
{
	ScBatch *batch = cursor->batch;

	batch->valid += sc_chunker_validate(&cursor->pipeline.chunker,
										batch->text.data + batch->valid,
										batch->len - batch->valid);
}

static void
raise_bad_character(void *arg)
{
	const ScCursor *cursor = arg;
	const ScBatch *batch = cursor->batch;

	sc_input_raise_encoding(cursor->input, batch->text.data + batch->valid,
							batch->len - batch->valid);
}

/* Returns false if there is a bad character before "end", as the row then is.
 */
static bool
check_characters(ScRoutineInput *input, size_t end)
{
	ScCursor *cursor = cursor_of(input);
	ScBatch *batch = cursor->batch;
	bool good = true;

	if (batch->valid < end)
		validate(cursor);
	while (batch->valid < end)
	{
		size_t suspect = batch->valid;

		/* It may only be cut short by the end of the buffer. */
		CHECK_FOR_INTERRUPTS();
		(void) read_up_to(input, suspect + SC_LONGEST_BAD_CHAR);
		validate(cursor);
		if (batch->valid > suspect)
			continue;

		sc_routine_attempt(input, SC_CATCH_MEMORY, raise_bad_character,
						   cursor);
		batch->split.records[cursor->next - 1].flags |= SC_RECORD_BAD_CHAR;
		batch->valid++;
		good = false;
	}
	return good;
}

/* A format never sees invalid text, but may yet have to find its row's end. */
static const char *
ascii_copy(const char *text, size_t len)
{
	char *copy = palloc(len);

	for (size_t i = 0; i < len; i++)
		copy[i] = (char) (text[i] == '\0' || IS_HIGHBIT_SET(text[i])
							  ? '?'
							  : text[i]);
	return copy;
}

/* Hand over the next bytes, of which the last "ending" end a line. */
static const char *
take(ScRoutineInput *input, size_t len, size_t ending)
{
	const ScCursor *cursor = cursor_of(input);
	ScBatch *batch = cursor->batch;
	size_t end = input->taken + len;
	bool valid;

	check_length(input, end - ending);
	valid = input->format->binary || check_characters(input, end);
	input->taken = end;

	if (input->phase == SC_ROUTINE_PULLING && len > 0)
	{
		uint32 index = cursor->next - 1;

		batch->split.records[index].next = (uint32) end;
		if (input->format->separate_rows)
		{
			batch->split.fields[index] = (ScField) (end - ending);
			sc_batch_rows(batch)[index].line_len = end - ending - input->start;
			input->reader->errors.place.show_line = input->error == NULL;
		}
	}
	return valid ? batch->text.data + end - len
				 : ascii_copy(batch->text.data + end - len, len);
}

/* How many bytes there are, after waiting for "minread", up to "maxread". */
static int
count_available(const ScRoutineInput *input, int minread, int maxread)
{
	const ScCursor *cursor = cursor_of(input);
	size_t end;

	if (minread < 0 || maxread < minread)
		elog(ERROR, "format \"%s\" asked for %d to %d bytes",
			 input->format->name, minread, maxread);
	check_length(input, input->taken + minread);
	(void) read_up_to(input, input->taken + minread);
	end = Min(cursor->batch->len, input->taken + maxread);

	/* A bad character should be met by the row that needs it. */
	if (!input->format->binary && end > input->taken + minread)
	{
		validate(cursor);
		end = Max(Min(end, cursor->batch->valid), input->taken + minread);
	}
	return (int) (end - input->taken);
}

int
sc_routine_get_data(CopyFromState cstate, void *dest, int minread, int maxread)
{
	ScRoutineInput *input = (ScRoutineInput *) cstate;
	int len = count_available(input, minread, maxread);

	memcpy(dest, take(input, len, 0), len);
	return len;
}

const char *
sc_routine_get_bytes(CopyFromState cstate, int *len)
{
	ScRoutineInput *input = (ScRoutineInput *) cstate;

	*len = count_available(input, *len, *len);
	return take(input, *len, 0);
}

const char *
sc_routine_get_line(CopyFromState cstate, int *len)
{
	ScRoutineInput *input = (ScRoutineInput *) cstate;
	const ScBatch *batch = cursor_of(input)->batch;
	size_t end = input->taken;
	size_t ending = 0;

	while (ending == 0 && read_up_to(input, end + 1))
	{
		const char *feed = memchr(batch->text.data + end, '\n',
								  batch->len - end);

		ending = feed != NULL;
		end = feed != NULL ? (size_t) (feed + 1 - batch->text.data)
						   : batch->len;
		if (feed == NULL)
			check_length(input, end - 1);
	}
	if (end == input->taken)
		return NULL;

	if (ending > 0 && end - input->taken > 1 &&
		batch->text.data[end - 2] == '\r')
		ending++;

	/* Before 18, psql sends the line that ends the data in a script. */
	if (input->reader->source.parser->from_client &&
		end - ending - input->taken == 2 &&
		memcmp(batch->text.data + input->taken, "\\.", 2) == 0 &&
		!read_up_to(input, end + 1))
		return NULL;

	input->lines++;
	*len = (int) (end - ending - input->taken);
	return take(input, end - input->taken, ending);
}

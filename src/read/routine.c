/*-------------------------------------------------------------------------
 *
 * routine.c
 *	  Calling a format's CopyFromRoutine, and making records of its rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "read/routine.h"

/* A format that reads ahead makes any number of rows without taking a byte. */
#define MOST_ROWS_IN_BATCH 10000

static ScParser *
create_parser(const ScParser *base)
{
	return memcpy(palloc(sizeof(ScParser)), base, sizeof(ScParser));
}

static List *
bind_in_order(ScParser *parser, const ScLineRef *header)
{
	return parser->attnums;
}

const ScSyntax sc_routine_syntax = {.create = create_parser,
									.bind = bind_in_order};

ScRoutineInput *
sc_routine_create(ScReader *reader)
{
	int natts = reader->target->desc->natts;
	MemoryContext old;
	ScRoutineInput *input;

	if (reader->spec->syntax->decode != NULL)
		return NULL;

	old = MemoryContextSwitchTo(reader->context);
	input = palloc0(sizeof(ScRoutineInput));
	input->reader = reader;
	input->format = reader->spec->format;
	input->run.options = reader->spec->format_options;
	input->run.attnums = reader->target->attnums;
	input->row_context = AllocSetContextCreate(reader->context, "simdcopy row",
											   ALLOCSET_DEFAULT_SIZES);
	input->values = palloc0(natts * sizeof(Datum));
	input->nulls = palloc(natts * sizeof(bool));
	MemoryContextSwitchTo(old);
	return input;
}

static void
require_memory(bool succeeded)
{
	if (!succeeded)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
				errdetail("Failed while reading a line of COPY input."));
}

/* Drop the batch's records, and the bytes that have been taken. */
static void
empty_batch(ScRoutineInput *input)
{
	ScCursor *cursor = &input->reader->source.cursor;
	ScBatch *batch = cursor->batch;

	require_memory(sc_buffer_reserve(&batch->text, batch->len));
	batch->len -= input->taken;
	batch->valid -= Min(batch->valid, input->taken);
	memmove(batch->text.data, batch->text.data + input->taken, batch->len);
	memset(&batch->split, 0, sizeof(ScSplit));
	batch->nbuilt = cursor->next = cursor->counted = 0;
	batch->status = SC_BATCH_MORE;
	input->start = input->taken = 0;
}

static void
begin_call(ScRoutineInput *input, ScRoutinePhase phase, size_t start)
{
	input->phase = phase;
	input->start = input->taken = start;
	input->lines = 0;
	input->error = NULL;
}

void
sc_routine_start(ScRoutineInput *input)
{
	ScReader *reader = input->reader;
	ScOpenSource *source = &reader->source;
	ScCursor *cursor = &source->cursor;
	MemoryContext old = MemoryContextSwitchTo(source->context);
	ErrorContextCallback errors = {error_context_stack,
								   sc_reader_error_context, reader};

	/*
	 * Later sources are opened within that context.  Core has none for the
	 * header of a binary file, so that gets one only to name the file.
	 */
	if (source->number == 0 &&
		(!input->format->binary || sc_source_spec(reader, 0)->one_of_many))
		error_context_stack = &errors;
	reader->errors.place.lineno = 1;

	input->run.state = NULL;
	input->pulls = source->parser->splitter == NULL;
	input->at_end = false;
	sc_cursor_start(cursor);
	cursor->batch = &cursor->pipeline.only_slot.batch;
	begin_call(input, SC_ROUTINE_STARTING, 0);
	empty_batch(input);

	input->format->from->CopyFromStart((CopyFromState) input,
									   reader->target->desc);

	input->phase = SC_ROUTINE_IDLE;
	if (input->taken > 0)
		sc_keep_header(reader,
					   (ScText){cursor->batch->text.data, input->taken});
	cursor->lineno += input->lines;
	if (!input->pulls)
	{
		/* The splitter goes on in the stream, so none of that may be here. */
		Assert(cursor->batch->len == input->taken);
		cursor->batch = NULL;
	}
	error_context_stack = errors.previous;
	MemoryContextSwitchTo(old);
}

bool
sc_routine_is_due(const ScRoutineInput *input)
{
	const ScBatch *batch = input->reader->source.cursor.batch;

	return input->pulls || (batch != NULL && batch->status != SC_BATCH_MORE &&
							batch->status != SC_BATCH_NO_MEMORY);
}

bool
sc_routine_begin_batch(ScRoutineInput *input)
{
	ScOpenSource *source = &input->reader->source;

	if (input->at_end)
	{
		MemoryContext old = MemoryContextSwitchTo(source->context);

		input->format->from->CopyFromEnd((CopyFromState) input);
		MemoryContextSwitchTo(old);

		/* The format may have stopped at a marker of its own. */
		source->last_line.ends_data = true;
		return false;
	}

	if (!input->pulls)
	{
		/* The batch at which a splitter stops has all that it has not used. */
		Assert(source->cursor.batch->split.nrecords == 0);
		sc_cursor_stop(&source->cursor);
		input->pulls = true;
		input->taken = 0;
	}
	empty_batch(input);
	sc_report_progress(input->reader);
	return true;
}

static bool
call_one_row(ScRoutineInput *input, ScRoutinePhase phase, size_t start)
{
	ScReader *reader = input->reader;
	MemoryContext old;
	bool found;

	MemoryContextReset(input->row_context);
	memset(input->nulls, true, reader->target->desc->natts * sizeof(bool));
	sc_reader_check_settings(reader);
	begin_call(input, phase, start);

	old = MemoryContextSwitchTo(input->row_context);
	found = input->format->from->CopyFromOneRow((CopyFromState) input, NULL,
												input->values, input->nulls);
	MemoryContextSwitchTo(old);

	input->phase = SC_ROUTINE_IDLE;
	reader->errors.place.column = reader->errors.place.value = NULL;
	return found;
}

/* Add a record without bytes, which grows as the format takes them. */
static void
add_record(ScBatch *batch, size_t start, uint32 counted)
{
	ScSplit *split = &batch->split;
	uint32 index = split->nrecords;

	require_memory(
		sc_batch_reserve_entries(batch, 1) &&
		sc_buffer_reserve(&batch->rows, (index + 1) * sizeof(ScRow)));
	split->fields[index] = (ScField) start;
	split->records[index] = (ScRecord){.next_field = index + 1,
									   .next = (uint32) start,
									   .counted = counted};
	sc_batch_rows(batch)[index] = (ScRow){.flags = SC_ROW_INCOMPLETE};
	split->nfields = split->nrecords = index + 1;
}

bool
sc_routine_pull(ScRoutineInput *input)
{
	ScCursor *cursor = &input->reader->source.cursor;
	ScPlace *place = &input->reader->errors.place;
	ScBatch *batch = cursor->batch;
	uint32 index = cursor->next;

	if (!input->pulls || input->at_end || index == MOST_ROWS_IN_BATCH ||
		(index > 0 && input->taken >= cursor->pipeline.chunker.chunk_size))
		return false;

	/* During the call, the new record is the one that errors are about. */
	Assert(index == batch->split.nrecords);
	add_record(batch, input->taken, cursor->counted);
	input->reader->errors.source = input->reader->source.number;
	*place = (ScPlace){.lineno = cursor->lineno + 1};
	cursor->next++;
	input->at_end = !call_one_row(input, SC_ROUTINE_PULLING, input->taken);
	cursor->next--;

	/* A row that has been called bad is one, even if it ends the input. */
	if (input->at_end && input->error == NULL)
	{
		batch->split.nfields = batch->split.nrecords = index;
		place->show_line = false;
		return false;
	}
	batch->split.records[index].counted += Max(input->lines, 1) - 1;
	batch->nbuilt = index + 1;
	return true;
}

bool
sc_routine_values(ScRoutineInput *input, Datum *values, bool *nulls)
{
	ScReader *reader = input->reader;
	List *attnums = input->run.attnums;

	/* Hints are found by trying other options on a syntax's own text. */
	reader->errors.about_text = false;

	if (!input->pulls)
	{
		ScLineRef line = sc_cursor_line(&reader->source.cursor);

		if (!(sc_line_row(&line)->flags & SC_ROW_DOUBTFUL) &&
			!reader->settings_changed)
			return true;
		if (!call_one_row(input, SC_ROUTINE_REPLAYING,
						  sc_line_record(&line).start))
			elog(ERROR, "format \"%s\" found no row in a record",
				 input->format->name);
	}

	if (input->error != NULL)
	{
		ScPlace *place = &reader->errors.place;

		place->column = input->error_place.column;
		place->value = input->error_place.value;
		sc_reject_current_row(reader, input->error);
		place->column = place->value = NULL;
		return false;
	}

	/* Only these columns have passed the privilege check. */
	for (int i = 0; i < list_length(attnums); i++)
	{
		int column = list_nth_int(attnums, i) - 1;

		values[column] = input->values[column];
		nulls[column] = input->nulls[column];
	}
	return true;
}

/*-------------------------------------------------------------------------
 *
 * rethrow.c
 *	  Adding a hint to an error that was met while reading.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "read/internal.h"

static const char *
ask_syntax(ScReader *reader, const ErrorData *error)
{
	const ScOpenSource *source = &reader->source;
	int field = reader->errors.field;
	ScHintRequest request = {.error = error,
							 .line = sc_cursor_line(&source->cursor),
							 .rows_read = reader->stats.rows -
										  source->rows_before};

	if (field >= 0)
	{
		const ScColumns *columns = reader->columns;

		request.field = &columns->fields[field];
		request.type_category =
			columns->inputs[columns->column_of_field[field]].category;
	}
	return reader->spec->syntax->hint(source->parser, &request);
}

static const char *
ask_owner(ScReader *reader, const ErrorData *error)
{
	ScCursor *cursor = &reader->source.cursor;
	ScAdviceRequest request = {.error = error,
							   .parser = reader->source.parser};
	int field = reader->errors.field;

	if (reader->spec->advise == NULL)
		return NULL;

	if (field >= 0 && reader->columns->fields[field].kind == SC_FIELD_VALUE &&
		!reader->columns->fields[field].converts)
	{
		int column = reader->columns->column_of_field[field];

		request.attnum = column + 1;
		request.type_category = reader->columns->inputs[column].category;
		request.value = reader->columns->fields[field].text;
	}
	request.in_bytes = reader->errors.about_bytes;
	if (!request.in_bytes)
		request.first_lineno = sc_cursor_line(cursor).first_lineno;
	request.sample = sc_cursor_sample(cursor,
									  cursor->next > 0 ? cursor->next - 1 : 0,
									  &request.at_end);
	return reader->spec->advise(reader->spec->advice_arg, &request);
}

void
sc_reader_watch_errors(void *arg)
{
	ScReader *reader = arg;

	reader->errors.depth = 0;
	for (const ErrorContextCallback *frame = error_context_stack;
		 frame != NULL &&
		 !(frame->callback == sc_reader_watch_errors && frame->arg == arg);
		 frame = frame->previous)
		reader->errors.depth++;
}

/*
 * An error from inside a function has that function's context as well as ours.
 * One from a deferrable constraint, which on_conflict cannot serve, has none.
 */
static bool
is_our_duplicate(const ScReader *reader, const ErrorData *error)
{
	return (error->sqlerrcode == ERRCODE_UNIQUE_VIOLATION ||
			error->sqlerrcode == ERRCODE_EXCLUSION_VIOLATION) &&
		   reader->errors.depth == 1;
}

static const char *
find_hint(ScReader *reader, const ErrorData *error)
{
	const ScErrorState *errors = &reader->errors;
	bool is_data_error = ERRCODE_TO_CATEGORY(error->sqlerrcode) ==
						 ERRCODE_DATA_EXCEPTION;
	const char *hint = NULL;

	if (is_our_duplicate(reader, error))
		return error->hint == NULL ? reader->spec->duplicate_hint : NULL;
	if (!is_data_error)
		return NULL;

	if (errors->about_text)
		hint = ask_syntax(reader, error);
	if (hint == NULL && (errors->about_text || errors->about_bytes))
		return ask_owner(reader, error);

	/* A transform names its column while the line's text is not judged. */
	if (hint == NULL && reader->assignments != NULL &&
		errors->place.column != NULL && error->hint == NULL &&
		reader->sink == NULL && reader->spec->on_error == SC_ON_ERROR_STOP)
		return "Mend the transform, or use the option rejects_table to set such rows aside.";
	return hint;
}

void
sc_reader_rethrow(ScReader *reader)
{
	ScCursor *cursor = &reader->source.cursor;
	int category = ERRCODE_TO_CATEGORY(geterrcode());
	MemoryContext old;
	ErrorData *error;
	const char *hint = NULL;

	if (cursor->input == NULL ||
		(category != ERRCODE_DATA_EXCEPTION &&
		 category != ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION))
		PG_RE_THROW();

	/* ReThrowError() keeps some pointers, and the reader is about to go. */
	old = MemoryContextSwitchTo(CurTransactionContext);
	error = CopyErrorData();
	FlushErrorState();
	MemoryContextSwitchTo(reader->context);

	sc_cursor_stop(cursor);
	if (!reader->spec->file->strict)
		hint = find_hint(reader, error);

	/* The hint that explains a spelling option still holds. */
	if (hint != NULL && error->hint != NULL &&
		sc_spelling_is_given(&reader->spec->file->spelling))
		error->hint = psprintf("%s %s", error->hint, hint);
	else if (hint != NULL)
		error->hint = pstrdup(hint);

	/* A corrupt compressed file shows as bad rows before its checksum. */
	sc_input_check_integrity(cursor->input);

	MemoryContextSwitchTo(old);
	ReThrowError(error);
}

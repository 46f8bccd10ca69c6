/*-------------------------------------------------------------------------
 *
 * errors.c
 *	  The context of an error that is met while reading.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "read/internal.h"

/* Core's messages show this much of a line or a value. */
#define SHOWN_BYTES 100

char *
sc_shown_text(const char *text, size_t len)
{
	if (len <= SHOWN_BYTES)
		return pnstrdup(text, len);
	return psprintf("%.*s...",
					pg_mbcliplen(text, SHOWN_BYTES + 1, SHOWN_BYTES), text);
}

/* The line that the cursor is at, which is empty before the first. */
static ScText
current_line(const ScCursor *cursor)
{
	ScLineRef line;
	ScRecordView record;

	if (cursor->batch == NULL || cursor->next == 0)
		return (ScText){"", 0};

	line = sc_cursor_line(cursor);
	record = sc_line_record(&line);
	return (ScText){record.text + record.start, sc_line_row(&line)->line_len};
}

const char *
sc_name_with_source(const ScReader *reader, int number)
{
	const ScSourceSpec *source = sc_source_spec(reader, number);

	if (!source->one_of_many)
		return reader->target->name;
	return psprintf("%s, file \"%s\"", reader->target->name,
					sc_valid_text(source->name));
}

ScReadContext
sc_reader_context(const ScReader *reader)
{
	ScReadContext context = {.lineno = reader->errors.place.lineno};

	if (reader->errors.source == reader->source.number)
		context.name = reader->source.name;
	else
		context.name = sc_name_with_source(reader, reader->errors.source);
	if (reader->errors.place.show_line && !reader->spec->file->binary)
		context.line = current_line(&reader->source.cursor);
	return context;
}

/* Clients parse these texts, so they are exactly those of built-in COPY. */
void
sc_reader_error_context(void *reader)
{
	const ScPlace *place = &((ScReader *) reader)->errors.place;
	ScReadContext context = sc_reader_context(reader);
	unsigned long long lineno = context.lineno;

	if (place->transforming)
		errcontext("COPY %s, line %llu, transform of column %s: \"%s\"",
				   context.name, lineno, place->column,
				   sc_shown_text(context.line.data, context.line.len));
	else if (place->column != NULL &&
			 ((ScReader *) reader)->spec->file->binary)
		errcontext("COPY %s, line %llu, column %s", context.name, lineno,
				   place->column);
	else if (place->column != NULL && place->value != NULL)
		errcontext("COPY %s, line %llu, column %s: \"%s\"", context.name,
				   lineno, place->column,
				   sc_shown_text(place->value, strlen(place->value)));
	else if (place->column != NULL)
		errcontext("COPY %s, line %llu, column %s: null input", context.name,
				   lineno, place->column);
	else if (context.line.data != NULL)
		errcontext("COPY %s, line %llu: \"%s\"", context.name, lineno,
				   sc_shown_text(context.line.data, context.line.len));
	else
		errcontext("COPY %s, line %llu", context.name, lineno);
}

void
sc_reader_point_at(ScReader *reader, ScPosition position)
{
	reader->errors.source = sc_position_source(position);
	reader->errors.place.lineno = sc_reader_line_at(reader, position);
	reader->errors.place.show_line = false;
	Assert(reader->errors.source <= reader->source.number);
}

void
sc_reader_point_at_row(ScReader *reader)
{
	sc_reader_point_at(reader, reader->row.origin.position);
	reader->errors.place.show_line = true;
}

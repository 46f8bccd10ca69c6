/*-------------------------------------------------------------------------
 *
 * sources.c
 *	  One source after another, and what comes before its rows.
 *
 * Each source has its own codec, byte-order mark, header and line numbers. All
 * its memory is freed before the next is opened.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "read/internal.h"

void
sc_report_progress(ScReader *reader)
{
	const ScOpenSource *source = &reader->source;
	const ScReadTarget *target = reader->target;
	ScReadStats *stats = &reader->stats;

	stats->bytes = source->bytes_before + sc_input_bytes(source->cursor.input);
	stats->threads = Max(stats->threads,
						 source->cursor.pipeline.pool.nhelpers + 1);
	if (target->progress != NULL)
		target->progress(target->arg, stats);
}

/* Ask the syntax where the fields go, and see that there is a plan for that.
 */
static void
bind_fields(ScReader *reader, const ScLineRef *header)
{
	const ScReadSpec *spec = reader->spec;
	ScParser *parser = reader->source.parser;
	List *mapping = spec->syntax->bind(parser, header);

	reader->errors.about_text = false;
	if (reader->columns != NULL && !equal(mapping, reader->columns->mapping))
	{
		MemoryContextDelete(reader->columns->context);
		reader->columns = NULL;
	}
	if (reader->columns == NULL)
	{
		MemoryContext old = MemoryContextSwitchTo(reader->context);

		reader->columns = sc_columns_plan(spec, reader->target, mapping,
										  reader->sink != NULL ||
											  spec->on_error !=
												  SC_ON_ERROR_STOP);
		MemoryContextSwitchTo(old);
	}

	reader->columns->layout.rules = parser->rules;
	parser->layout = &reader->columns->layout;
	parser->column_of_field = reader->columns->column_of_field;
}

static ScParser *
create_parser(ScReader *reader, const ScSourceSpec *source)
{
	/* A header's lines are examined before there is a layout. */
	static const ScLayout no_layout = {0};
	ScParser base = {.spec = reader->spec->file,
					 .kernel = reader->spec->kernel,
					 .name = reader->target->name,
					 .desc = reader->target->desc,
					 .attnums = reader->target->attnums,
					 .from_client = source->kind == SC_SOURCE_CLIENT,
					 .tolerant = reader->sink != NULL,
					 .place = &reader->errors.place,
					 .layout = &no_layout};

	return reader->spec->syntax->create(&base);
}

void
sc_finish_source(ScReader *reader)
{
	sc_cursor_stop(&reader->source.cursor);
	sc_input_finish(reader->source.cursor.input);
}

void
sc_open_source(ScReader *reader, int number)
{
	const ScSourceSpec *spec = sc_source_spec(reader, number);
	ScOpenSource *source = &reader->source;
	MemoryContext context = source->context;
	MemoryContext old;

	if (source->cursor.input != NULL)
		sc_finish_source(reader);
	sc_cursor_close(&source->cursor);
	MemoryContextReset(context);

	*source = (ScOpenSource){.context = context,
							 .number = number,
							 .rows_before = reader->stats.rows,
							 .bytes_before = reader->stats.bytes};
	reader->errors.source = number;
	reader->errors.place = (ScPlace){0};

	old = MemoryContextSwitchTo(context);
	source->name = sc_name_with_source(reader, number);

	/* A program should not be started for a statement that is to fail. */
	source->parser = create_parser(reader, spec);
	if (!reader->spec->file->match_by_name)
		bind_fields(reader, NULL);
	sc_cursor_open(&source->cursor, reader->spec, spec, source->parser);
	MemoryContextSwitchTo(old);

	reader->stats.total_bytes += sc_input_size(source->cursor.input) -
								 spec->size;
	sc_report_progress(reader);
}

static void
tell_of_replacements(const ScInput *input)
{
	uint64 count = sc_input_replaced(input);

	if (count > 0)
		ereport(NOTICE,
				errmsg_plural("%llu invalid byte sequence was replaced",
							  "%llu invalid byte sequences were replaced",
							  count, (unsigned long long) count));
}

static void
end_source(ScReader *reader)
{
	const ScSyntax *syntax = reader->spec->syntax;
	ScOpenSource *source = &reader->source;
	ScCursor *cursor = &source->cursor;

	/* A client will send the rest anyway, but a program may never. */
	if (source->last_line.ends_data && source->last_line.suspect &&
		sc_cursor_finds_more_text(cursor, source->parser->from_client))
		syntax->warn_of_rest(source->parser);

	sc_cursor_stop(cursor);
	if (source->last_line.ends_data)
		sc_input_drain(cursor->input);
	sc_report_progress(reader);

	tell_of_replacements(cursor->input);
	if (syntax->finish != NULL)
		syntax->finish(source->parser);
}

/* Is there another record?  This may be asked again after the answer no. */
static bool
reach_record(ScReader *reader)
{
	ScOpenSource *source = &reader->source;
	ScCursor *cursor = &source->cursor;
	ScPlace *place = &reader->errors.place;

	reader->errors.source = source->number;
	place->show_line = false;

	/* The attempt to read a line counts, unless a marker was that attempt. */
	place->lineno = cursor->lineno + 1;
	if (source->last_line.ends_data)
	{
		place->lineno -= !source->last_line.is_row;
		return false;
	}

	while (!sc_cursor_has_record(cursor))
	{
		if (cursor->batch != NULL && cursor->batch->status == SC_BATCH_END)
			return false;
		if (cursor->batch != NULL && cursor->batch->status != SC_BATCH_MORE)
			sc_raise_batch_status(reader);

		(void) sc_cursor_fetch(cursor, true);
		sc_report_progress(reader);
	}
	return true;
}

bool
sc_find_record(ScReader *reader)
{
	Assert(!reader->source.ended);
	if (reach_record(reader))
		return true;

	reader->source.ended = true;
	end_source(reader);
	return false;
}

/* Step to the next header line.  Returns false if the input ends first. */
static bool
next_header_line(ScReader *reader)
{
	ScCursor *cursor = &reader->source.cursor;

	while (reach_record(reader))
	{
		uint32 index = sc_cursor_step(cursor);
		ScRecordView record = sc_batch_record(cursor->batch, index);

		sc_batch_rows(cursor->batch)[index] = (ScRow){
			.line_len = record.end - record.start};
		reader->errors.place.lineno = cursor->lineno;
		reader->errors.place.show_line = true;
		if (sc_examine_line(reader, true))
			return true;
	}
	return false;
}

void
sc_read_header(ScReader *reader)
{
	const ScSyntax *syntax = reader->spec->syntax;
	const ScFileSpec *file = reader->spec->file;
	ScOpenSource *source = &reader->source;
	MemoryContext old;
	ScLineRef line = {0};
	bool found = file->header_lines > 0;

	if (source->header_read)
		return;

	old = MemoryContextSwitchTo(source->context);
	reader->errors.place.lineno = 1;
	if (file->detect_delimiter)
		sc_cursor_inspect(&source->cursor, syntax, source->parser);

	for (int i = 0; i < file->header_lines && found; i++)
		found = next_header_line(reader);
	if (found)
		line = sc_cursor_line(&source->cursor);

	reader->errors.about_text = found;
	if (file->header_lines > 0)
		syntax->header(source->parser, found ? &line : NULL);
	if (file->match_by_name)
		bind_fields(reader, found ? &line : NULL);
	reader->errors.about_text = false;

	source->header_read = true;
	sc_cursor_allow_threads(&source->cursor, &reader->columns->layout,
							reader->spec->threads);
	MemoryContextSwitchTo(old);
}

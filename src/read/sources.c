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

#include "utils/builtins.h"
#include "utils/memutils.h"

#include "read/internal.h"
#include "read/routine.h"

void
sc_report_progress(ScReader *reader)
{
	const ScOpenSource *source = &reader->source;
	ScReadStats *stats = &reader->stats;

	stats->bytes = source->bytes_before + sc_input_bytes(source->cursor.input);
	stats->threads = Max(stats->threads,
						 source->cursor.pipeline.pool.nhelpers + 1);
	sc_reader_hold_progress(reader, reader->unfinished);
}

void
sc_reader_hold_progress(ScReader *reader, double unfinished)
{
	const ScReadTarget *target = reader->target;
	ScReadStats *stats = &reader->stats;
	double waiting = (double) Min(reader->held_rows, stats->rows) /
					 (double) (stats->rows + 1);
	uint64 held = (uint64) ((double) stats->bytes *
							(waiting + (1 - waiting) * unfinished));

	Assert(unfinished >= 0 && unfinished < 1);
	reader->unfinished = unfinished;
	stats->bytes_done = Max(stats->bytes_done, stats->bytes - held);
	if (target->progress != NULL)
		target->progress(target->arg, stats);
}

void
sc_reader_hold_rows(ScReader *reader, uint64 rows)
{
	reader->held_rows = rows;
	sc_reader_hold_progress(reader, reader->unfinished);
}

/*
 * Ask the syntax where the fields go, and see that there is a plan for that.
 */
static void
bind_fields(ScReader *reader, const ScLineRef *header)
{
	const ScReadSpec *spec = reader->spec;
	ScParser *parser = reader->source.parser;
	ScColumnRequest request = {.spec = spec,
							   .target = reader->target,
							   .cstate = (CopyFromState) reader->routine,
							   .assignments = reader->assignments,
							   .tolerant = reader->sink != NULL ||
										   spec->on_error != SC_ON_ERROR_STOP};

	request.mapping = spec->syntax->bind(parser, header);
	request.field_names = parser->field_names;
	reader->errors.about_text = false;

	if (reader->columns != NULL && !sc_columns_fit(reader->columns, &request))
	{
		MemoryContextDelete(reader->columns->context);
		reader->columns = NULL;
	}
	if (reader->columns == NULL)
	{
		MemoryContext old = MemoryContextSwitchTo(reader->context);

		reader->columns = sc_columns_plan(&request);
		MemoryContextSwitchTo(old);
	}

	reader->columns->layout.rules = parser->rules;
	parser->layout = &reader->columns->layout;
	parser->column_of_field = reader->columns->column_of_field;
}

static bool
is_read_by_transform(const ScReader *reader, int attnum)
{
	List *names = reader->assignments->names_read;
	Form_pg_attribute attr = TupleDescAttr(reader->target->desc, attnum - 1);

	for (int i = 0; i < list_length(names); i++)
	{
		if (strcmp(list_nth(names, i), NameStr(attr->attname)) == 0)
			return true;
	}
	return false;
}

/*
 * The columns that are sure to have a field.  Where the user has listed none,
 * the last ones need no field if transforms compute them from other things.
 */
static List *
columns_with_fields(const ScReader *reader)
{
	List *attnums = reader->target->attnums;

	/* A rejected row cannot be trusted to show how many fields it should have.
	 */
	if (sc_source_spec(reader, reader->source.number)->first_line > 0 &&
		reader->spec->file->header_lines == 0)
		return attnums;
	if (reader->assignments == NULL || reader->target->listed ||
		reader->spec->file->match_by_name || reader->spec->syntax->sparse)
		return attnums;

	attnums = list_copy(attnums);
	while (list_length(attnums) > 1 &&
		   list_member_int(reader->assignments->targets, llast_int(attnums)) &&
		   !is_read_by_transform(reader, llast_int(attnums)))
		attnums = list_delete_last(attnums);
	return attnums;
}

/*
 * A source has fields for those last columns in every line or in none.  If it
 * could vary, a stray delimiter would shift a row's values unnoticed.  So the
 * header decides, or else the first line that has enough fields.
 */
static void
adopt_width(ScReader *reader, uint32 nfields)
{
	ScOpenSource *source = &reader->source;
	MemoryContext old;

	if (source->width_known ||
		nfields < (uint32) list_length(source->parser->attnums))
		return;

	old = MemoryContextSwitchTo(source->context);
	source->parser->attnums = list_truncate(list_copy(reader->target->attnums),
											(int) nfields);
	source->width_known = true;
	bind_fields(reader, NULL);
	MemoryContextSwitchTo(old);
}

void
sc_settle_layout(ScReader *reader)
{
	ScOpenSource *source = &reader->source;
	const ScBatch *batch = source->cursor.batch;

	for (uint32 i = source->cursor.next;
		 !source->width_known && i < batch->split.nrecords; i++)
		adopt_width(reader, sc_batch_record(batch, i).nfields);

	sc_cursor_use_layout(&source->cursor, &reader->columns->layout,
						 source->width_known ? reader->spec->threads : 1);
}

static ScParser *
create_parser(ScReader *reader, const ScSourceSpec *source)
{
	/* A header's lines are examined before there is a layout. */
	static const ScLayout no_layout = {0};
	ScParser base = {.spec = reader->spec->file,
					 .kernel = reader->spec->kernel,
					 .name = reader->target->name,
					 .of_file = "",
					 .desc = reader->target->desc,
					 .attnums = columns_with_fields(reader),
					 .from_client = source->kind == SC_SOURCE_CLIENT ||
									source->was_client,
					 .one_record = source->first_line > 0,
					 .tolerant = reader->sink != NULL,
					 .place = &reader->errors.place,
					 .sent = &reader->notices,
					 .layout = &no_layout};

	if (source->one_of_many)
		base.of_file = psprintf(" of file \"%s\"",
								sc_valid_text(source->name));
	if (reader->assignments != NULL)
	{
		base.computed = reader->assignments->targets;
		base.names_read = reader->assignments->names_read;
	}
	reader->source.width_known = list_length(base.attnums) ==
								 list_length(reader->target->attnums);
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
	if (reader->assignments != NULL && sc_source_file_name(spec) != NULL)
		source->file_name = cstring_to_text(sc_valid_text(spec->name));

	/* A program should not be started for a statement that is to fail. */
	source->parser = create_parser(reader, spec);
	if (!reader->spec->file->match_by_name || spec->kind == SC_SOURCE_NONE)
		bind_fields(reader, NULL);
	sc_cursor_open(&source->cursor, reader->spec, spec, source->parser);
	MemoryContextSwitchTo(old);
	if (spec->kind == SC_SOURCE_NONE)
	{
		source->header_read = source->ended = true;
		return;
	}

	reader->stats.total_bytes += sc_input_size(source->cursor.input) -
								 spec->size;
	if (reader->routine != NULL)
		sc_routine_start(reader->routine);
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

	sc_cursor_stop(cursor);
	if (source->last_line.ends_data)
		sc_input_drain(cursor->input);
	sc_report_progress(reader);
	reader->by_source[source->number].rows = reader->stats.rows -
											 source->rows_before;

	if (!reader->spec->quiet)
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
		if (reader->routine != NULL && sc_routine_is_due(reader->routine))
			return sc_routine_begin_batch(reader->routine);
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
	uint64 first_line;

	if (source->header_read)
		return;

	old = MemoryContextSwitchTo(source->context);
	reader->errors.place.lineno = 1;
	if (file->detect_delimiter)
		sc_cursor_inspect(&source->cursor);

	for (int i = 0; i < file->header_lines && found; i++)
		found = next_header_line(reader);
	if (found)
	{
		line = sc_cursor_line(&source->cursor);
		adopt_width(reader, sc_line_record(&line).nfields);
	}

	reader->errors.about_text = found;
	if (file->header_lines > 0)
		syntax->header(source->parser, found ? &line : NULL);
	if (file->match_by_name)
		bind_fields(reader, found ? &line : NULL);
	reader->errors.about_text = false;
	if (found)
		sc_note_header(reader, &line);

	first_line = sc_source_spec(reader, source->number)->first_line;
	if (first_line > 0)
		source->cursor.lineno = first_line - 1;

	source->header_read = true;
	MemoryContextSwitchTo(old);
}

/*-------------------------------------------------------------------------
 *
 * bad_rows.c
 *	  Counting, recording and reporting the bad rows that do not stop reading.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "read/internal.h"

static void
show_name(void *reader)
{
	errcontext("COPY %s", sc_reader_context(reader).name);
}

/* Send and free a notice, with the target's name or nothing as its context. */
static void
notify(ScReader *reader, bool with_name, char *message)
{
	ErrorContextCallback *saved = error_context_stack;
	ErrorContextCallback name = {reader->errors.outer, show_name, reader};

	error_context_stack = with_name ? &name : reader->errors.outer;
	ereport(NOTICE, errmsg("%s", message));
	error_context_stack = saved;
	pfree(message);
}

void
sc_note_bad_value(ScReader *reader)
{
	const ScPlace *place = &reader->errors.place;
	const char *value = "null input";

	if (reader->spec->verbosity != SC_VERBOSITY_VERBOSE)
		return;

	if (place->value != NULL)
		value = psprintf("\"%s\"",
						 sc_shown_text(place->value, strlen(place->value)));
	notify(
		reader, true,
		psprintf("%s due to data type incompatibility at line " UINT64_FORMAT
				 " for column \"%s\": %s",
				 reader->spec->on_error == SC_ON_ERROR_IGNORE
					 ? "skipping row"
					 : "setting to null",
				 place->lineno, place->column, value));
}

/* Count a bad row, and say whether it is one too many. */
static bool
count_bad_row(ScReader *reader, int source)
{
	int64 limit = reader->spec->reject_limit;

	reader->errors.about_text = false;
	reader->stats.rejected++;
	reader->by_source[source].rejected++;
	sc_report_progress(reader);
	return limit > 0 && reader->stats.rejected > (uint64) limit;
}

void
sc_count_skipped_row(ScReader *reader)
{
	if (count_bad_row(reader, reader->source.number))
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("skipped more than REJECT_LIMIT (" INT64_FORMAT
					   ") rows due to data type incompatibility",
					   reader->spec->reject_limit));
}

bytea *
sc_reader_raw_line(const ScReader *reader, ScRowOrigin origin)
{
	const ScCursor *cursor = &reader->source.cursor;
	ScRecordView record = sc_batch_record(cursor->batch, origin.record);
	size_t next = cursor->batch->split.records[origin.record].next;
	bool unterminated = cursor->batch->status == SC_BATCH_END;
	size_t len = (unterminated ? next : record.end) - record.start;
	bytea *raw = palloc(VARHDRSZ + len);

	Assert(sc_position_source(origin.position) == reader->source.number);
	Assert(origin.record < cursor->next);

	memcpy(VARDATA(raw), record.text + record.start, len);
	if (record.flags & SC_RECORD_BAD_CHAR)
	{
		len = sc_input_restore_bad_chars(cursor->input, VARDATA(raw), len);
		raw = repalloc(raw, VARHDRSZ + len);
	}
	SET_VARSIZE(raw, VARHDRSZ + len);
	return raw;
}

void
sc_reader_reject_copy(ScReader *reader, ScPosition position, const bytea *raw,
					  const ErrorData *error)
{
	int number = sc_position_source(position);
	const char *column = reader->errors.place.column;
	ScBadRow row = {.source = number,
					.file = sc_source_file_name(
						sc_source_spec(reader, number)),
					.lineno = sc_reader_line_at(reader, position),
					.column = column != NULL ? column : error->column_name,
					.value = reader->errors.place.value,
					.error = error,
					.raw = raw,
					.form = reader->by_source[number].form};

	Assert(reader->sink != NULL);
	if (count_bad_row(reader, number))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("rejected more than REJECT_LIMIT (" INT64_FORMAT ") rows",
				   reader->spec->reject_limit),
			errdetail("The last was rejected with: %s.", error->message),
			errhint(
				"Raise the limit, or leave it out to see all bad rows in the rejects table."));

	if (reader->spec->verbosity == SC_VERBOSITY_VERBOSE)
		notify(reader, true,
			   psprintf("rejecting row at line " UINT64_FORMAT ": %s",
						row.lineno, error->message));

	reader->sink->add(reader->sink, &row);
}

void
sc_reader_reject(ScReader *reader, ScRowOrigin origin, const ErrorData *error)
{
	bytea *raw = sc_reader_raw_line(reader, origin);

	sc_reader_reject_copy(reader, origin.position, raw, error);
	pfree(raw);
}

void
sc_reject_current_row(ScReader *reader, const ErrorData *error)
{
	ScLineRef line = sc_cursor_line(&reader->source.cursor);

	/*
	 * A line this long has had a window to itself, and nobody has been given
	 * its tuple.  Recording it takes enough memory without that.
	 */
	if (sc_line_row(&line)->line_len > SC_BUILD_BUDGET)
	{
		sc_buffer_free(&line.batch->tuples);
		reader->row.tuple.t_data = NULL;
	}
	sc_reader_reject(reader, reader->row.origin, error);
}

bool
sc_attempt(ScReader *reader, ScCatchLevel level, ScStep step, void *arg)
{
	ErrorData *error;

	if (reader->sink == NULL)
	{
		step(arg);
		return true;
	}

	error = sc_catch(level, step, arg);
	if (error != NULL)
		sc_reject_current_row(reader, error);
	return error == NULL;
}

void
sc_reader_tell_of_bad_rows(ScReader *reader)
{
	uint64 bad = reader->stats.rejected;
	uint64 nulled = reader->rows_with_nulls_set;

	if (reader->spec->verbosity == SC_VERBOSITY_SILENT ||
		reader->told_of_bad_rows)
		return;
	reader->told_of_bad_rows = true;

	if (bad > 0)
		notify(reader, false,
			   psprintf(UINT64_FORMAT " %s %s", bad,
						bad == 1 ? "row was" : "rows were",
						reader->sink == NULL
							? "skipped due to data type incompatibility"
							: psprintf("rejected, see table %s",
									   reader->sink->name)));
	if (nulled > 0)
		notify(
			reader, false,
			psprintf(
				"in " UINT64_FORMAT
				" %s, columns were set to null due to data type incompatibility",
				nulled, nulled == 1 ? "row" : "rows"));
}

/*-------------------------------------------------------------------------
 *
 * tolerate.c
 *	  Counting, recording and reporting the bad rows that do not stop a load.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "read/reader.h"

/* As much of a value as core's messages show. */
#define SHOWN_BYTES 100

static void
show_table_name(void *arg)
{
	errcontext("COPY %s", ((ScReader *) arg)->cstate->cur_relname);
}

/* Send and free a notice, with the table's name or nothing as its context. */
static void
notify(ScReader *reader, bool name_table, char *message)
{
	ErrorContextCallback *saved = error_context_stack;
	ErrorContextCallback table = {reader->outer_errors, show_table_name,
								  reader};

	error_context_stack = name_table ? &table : reader->outer_errors;
	ereport(NOTICE, errmsg("%s", message));
	error_context_stack = saved;
	pfree(message);
}

static char *
show_value(const char *value)
{
	int len;
	int shown;

	if (value == NULL)
		return pstrdup("null input");

	len = (int) strlen(value);
	shown = pg_mbcliplen(value, len, SHOWN_BYTES);
	return psprintf("\"%.*s%s\"", shown, value, shown < len ? "..." : "");
}

static void
note_bad_value(ScReader *reader, const char *action)
{
	CopyFromState cstate = reader->cstate;

	if (reader->options->verbosity == SC_VERBOSITY_VERBOSE)
		notify(reader, true,
			   psprintf(
				   "%s due to data type incompatibility at line " UINT64_FORMAT
				   " for column \"%s\": %s",
				   action, cstate->cur_lineno, cstate->cur_attname,
				   show_value(cstate->cur_attval)));
}

void
sc_note_skip(ScReader *reader)
{
	note_bad_value(reader, "skipping row");
}

void
sc_note_null_set(ScReader *reader)
{
	note_bad_value(reader, "setting to null");
}

static bool
over_limit(ScReader *reader)
{
	uint64 count = ++reader->copy->report.rejected;
	int64 limit = reader->options->reject_limit;

	reader->interpreting = false;
	sc_progress_skipped(count);
	return limit > 0 && count > (uint64) limit;
}

void
sc_count_bad_row(ScReader *reader)
{
	if (over_limit(reader))
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("skipped more than REJECT_LIMIT (" INT64_FORMAT
					   ") rows due to data type incompatibility",
					   reader->options->reject_limit));
}

/* The line as it was read, without its ending. */
static bytea *
raw_line(const ScReader *reader)
{
	ScRecordView record = sc_reader_record(reader);
	size_t next = reader->batch->split.records[reader->next - 1].next;
	bool unterminated = reader->batch->status == SC_BATCH_END;
	size_t len = (unterminated ? next : record.end) - record.start;
	bytea *raw = palloc(VARHDRSZ + len);

	memcpy(VARDATA(raw), record.text + record.start, len);
	if (record.flags & SC_RECORD_BAD_CHAR)
		len = sc_input_restore_bad_chars(reader->input, VARDATA(raw), len);
	SET_VARSIZE(raw, VARHDRSZ + len);
	return raw;
}

void
sc_reject_row(ScReader *reader, const ErrorData *error)
{
	const char *column = reader->cstate->cur_attname;
	bytea *raw;

	if (over_limit(reader))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("rejected more than REJECT_LIMIT (" INT64_FORMAT ") rows",
				   reader->options->reject_limit),
			errdetail("The last was rejected with: %s.", error->message),
			errhint(
				"Raise the limit, or leave it out to see all bad rows in the rejects table."));

	if (reader->options->verbosity == SC_VERBOSITY_VERBOSE)
		notify(reader, true,
			   psprintf("rejecting row at line " UINT64_FORMAT ": %s",
						reader->lineno, error->message));

	raw = raw_line(reader);
	sc_rejects_add(reader->rejects, reader->lineno,
				   column != NULL ? column : error->column_name, error, raw);
	pfree(raw);
}

bool
sc_attempt(ScReader *reader, ScGuardKind guard, ScGuarded step, void *arg)
{
	ErrorData *error;

	if (reader->rejects == NULL)
	{
		step(arg);
		return true;
	}

	error = sc_guard(guard, step, arg);
	if (error != NULL)
		sc_reject_row(reader, error);
	return error == NULL;
}

void
sc_report_bad_rows(ScReader *reader)
{
	uint64 bad = reader->copy->report.rejected;
	uint64 nulled = reader->rows_with_nulls_set;

	if (reader->options->verbosity == SC_VERBOSITY_SILENT)
		return;

	if (bad > 0)
		notify(reader, false,
			   psprintf(UINT64_FORMAT " %s %s", bad,
						bad == 1 ? "row was" : "rows were",
						reader->rejects == NULL
							? "skipped due to data type incompatibility"
							: psprintf("rejected, see table %s",
									   sc_rejects_name(reader->rejects))));
	if (nulled > 0)
		notify(
			reader, false,
			psprintf(
				"in " UINT64_FORMAT
				" %s, columns were set to null due to data type incompatibility",
				nulled, nulled == 1 ? "row" : "rows"));
}

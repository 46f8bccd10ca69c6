/*-------------------------------------------------------------------------
 *
 * copy_from.c
 *	  Running COPY FROM.
 *
 * Core's BeginCopyFrom() and EndCopyFrom() open and close the source and keep
 * the progress entry.  Between them the format's routine reads, and either our
 * insert loop or core's takes the rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "storage/ipc.h"
#include "utils/rel.h"

#include "read/reader.h"
#include "load/insert.h"

static void
load(ScReader *reader, ScCopy *copy, CopyFromState cstate)
{
	const CopyFromRoutine *routine = copy->format->from;
	ScReport *report = &copy->report;
	ScInsertMethod method;

	sc_reader_init(reader, copy, cstate);
	routine->CopyFromStart(cstate, RelationGetDescr(copy->rel));
	if (copy->options->rejects_table != NULL)
		reader->rejects = sc_rejects_open(copy->options->rejects_table,
										  copy->rel);

	method = sc_choose_insert_method(reader);
	report->insert_method = method == SC_INSERT_BATCH ? "batch"
							: method == SC_INSERT_ROW ? "row"
													  : "core";
	report->rows = method == SC_INSERT_CORE
					   ? sc_run_core_copy_from(cstate, routine)
					   : sc_insert_rows(reader, method);
	report->skipped = reader->rows_read - report->rows - report->rejected;

	if (reader->rejects != NULL)
		sc_rejects_close(reader->rejects);
	routine->CopyFromEnd(cstate);
}

/* Within PG_CATCH: throw the error again, or one that explains it better. */
static void
rethrow_with_hint(ScReader *reader)
{
	int category = ERRCODE_TO_CATEGORY(geterrcode());
	ErrorData *error;
	const char *hint = NULL;

	if (reader->input == NULL ||
		(category != ERRCODE_DATA_EXCEPTION &&
		 category != ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION))
		PG_RE_THROW();

	MemoryContextSwitchTo(reader->context);
	error = CopyErrorData();
	FlushErrorState();

	/* Damage in a compressed file shows as bad rows before its checksum. */
	sc_pipeline_stop(&reader->pipeline);
	sc_input_check_integrity(reader->input);

	if (reader->interpreting && !reader->options->strict)
		hint = sc_hint_for(reader, error);
	if (hint != NULL)
		error->hint = pstrdup(hint);
	ReThrowError(error);
}

static void
load_with_hints(ScReader *reader, ScCopy *copy, CopyFromState cstate)
{
	PG_TRY();
	{
		load(reader, copy, cstate);
	}
	PG_CATCH();
	{
		rethrow_with_hint(reader);
	}
	PG_END_TRY();
}

/* Threads must be joined before anything that they use is released. */
static void
close_reader(int code, Datum arg)
{
	ScReader *reader = (ScReader *) DatumGetPointer(arg);

	sc_active_reader = reader->outer;
	sc_reader_close(reader);
}

void
sc_copy_from(ScCopy *copy)
{
	const CopyStmt *stmt = copy->stmt;
	CopyFromState cstate;
	ScReader *reader;
	MemoryContext old;

	sc_options_resolve(copy->options, copy->pstate);
	cstate = BeginCopyFrom(copy->pstate, copy->rel, copy->where,
						   stmt->filename, stmt->is_program,
						   sc_input_placeholder(stmt,
												copy->options->compression),
						   stmt->attlist, copy->options->for_core);

	old = MemoryContextSwitchTo(cstate->copycontext);
	reader = palloc0(sizeof(ScReader));
	reader->outer = sc_active_reader;

	PG_ENSURE_ERROR_CLEANUP(close_reader, PointerGetDatum(reader));
	{
		sc_active_reader = reader;
		load_with_hints(reader, copy, cstate);
	}
	PG_END_ENSURE_ERROR_CLEANUP(close_reader, PointerGetDatum(reader));

	sc_active_reader = reader->outer;
	MemoryContextSwitchTo(old);
	EndCopyFrom(cstate);
}

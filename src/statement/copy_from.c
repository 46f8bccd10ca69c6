/*-------------------------------------------------------------------------
 *
 * copy_from.c
 *	  Running COPY FROM.
 *
 * This joins a reader to a table.  Core's BeginCopyFrom() and EndCopyFrom()
 * validate the statement and keep the progress entry, but open nothing.
 * Between them, either our insert loop or core's takes the reader's rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/progress.h"
#include "pgstat.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"

#include "compat/copy_from.h"
#include "compat/insert.h"
#include "format/routine.h"
#include "load/files_table.h"
#include "load/load.h"
#include "load/rejects.h"
#include "routed/load.h"
#include "statement/copy.h"

static void
authorize(void *copy, List *attnums)
{
	sc_copy_require_columns(copy, attnums);
}

static Expr *
column_default(void *copy, int attnum)
{
	return (Expr *) build_column_default(((ScCopy *) copy)->rel, attnum);
}

static void
report_progress(void *arg, const ScReadStats *stats)
{
	const int columns[] = {PROGRESS_COPY_BYTES_PROCESSED,
						   PROGRESS_COPY_BYTES_TOTAL};
	const int64 values[] = {(int64) stats->bytes_done,
							(int64) stats->total_bytes};

	pgstat_progress_update_multi_param(lengthof(columns), columns, values);
	sc_progress_skipped(stats->rejected);
}

static void
report_source_type(const CopyStmt *stmt)
{
	pgstat_progress_update_param(PROGRESS_COPY_TYPE,
								 stmt->filename == NULL
									 ? PROGRESS_COPY_TYPE_PIPE
								 : stmt->is_program
									 ? PROGRESS_COPY_TYPE_PROGRAM
									 : PROGRESS_COPY_TYPE_FILE);
}

/* One run of COPY FROM. */
typedef struct Run
{
	ScCopy *copy;
	CopyFromState cstate;
	ScBadRowSink *rejects; /* NULL without rejects_table */
	ScFilesTable *files;   /* NULL without files_table */
	List *sources;
	ScReader *reader;
	ScLoadResult result;
} Run;

static void
insert_rows(Run *run)
{
	ScCopy *copy = run->copy;
	ScLoadRequest request = {.spec = &copy->options->load,
							 .reader = run->reader,
							 .rel = copy->rel,
							 .pstate = copy->pstate,
							 .where = copy->where};

	if (copy->routing != SC_ROUTING_NONE)
	{
		copy->report.insert_method = "routed";
		sc_routed_load(&request, copy->routing, &run->result);
		return;
	}

	run->result.method = sc_choose_insert_method(&request);
	copy->report.insert_method = "core";
	if (run->result.method != SC_INSERT_CORE)
	{
		sc_load(&request, &run->result);
		return;
	}

	/* For a row that it has buffered, core could name the wrong file. */
	run->result.inserted =
		sc_core_copy_from(run->cstate, copy->format->from,
						  sc_reader_is_volatile(run->reader) ||
							  list_length(run->sources) > 1);
}

/*
 * Core's loop and an INSERT give only their totals.  Those can be shared out
 * if there is one file, or if every row that they were given went in.
 */
static void
record_files(const Run *run)
{
	const ScSourceStats *read = sc_reader_source_stats(run->reader);
	const ScLoadResult *result = &run->result;
	int nfiles = list_length(run->sources);
	ScFileCounts *counts = palloc0(nfiles * sizeof(ScFileCounts));
	uint64 returned = 0;

	for (int i = 0; i < nfiles; i++)
		returned += read[i].returned;

	for (int i = 0; i < nfiles; i++)
	{
		ScRowCounts written = {read[i].returned, 0};

		counts[i].known = true;
		counts[i].header = read[i].form.header;
		if (result->method != SC_INSERT_CORE ||
			run->copy->routing != SC_ROUTING_NONE)
			written = result->by_source[i];
		else if (nfiles == 1)
			written = (ScRowCounts){result->inserted, result->updated};
		else
			counts[i].known = returned == result->inserted;

		counts[i].rows = written.inserted + written.updated;
		counts[i].updated = written.updated;
		counts[i].rejected = read[i].rejected;
		counts[i].skipped = read[i].rows - counts[i].rows - read[i].rejected;
	}
	sc_files_record(run->files, counts);
}

static void
answer_supplier(const Run *run)
{
	ScSuppliedInput *supplied = run->copy->supplied;

	supplied->report = run->copy->report;
	supplied->report.rejected = sc_reader_stats(run->reader)->rejected;
	for (int i = 0; i < list_length(run->sources); i++)
		supplied->lines[i] = sc_reader_source_stats(run->reader)[i].rows;
}

static void
load(Run *run)
{
	const CopyFromRoutine *routine = run->copy->format->from;
	ScReport *report = &run->copy->report;
	const ScReadStats *stats = sc_reader_stats(run->reader);

	routine->CopyFromStart(run->cstate, RelationGetDescr(run->copy->rel));
	insert_rows(run);
	if (run->rejects != NULL && run->copy->supplied == NULL)
		sc_rejects_close(run->rejects);
	routine->CopyFromEnd(run->cstate);

	report->rows = run->result.inserted + run->result.updated;
	report->updated = run->result.updated;
	Assert(stats->rows >= report->rows + stats->rejected);
	report->skipped = stats->rows - report->rows - stats->rejected;

	if (run->files != NULL)
		record_files(run);
	if (run->copy->supplied != NULL)
		answer_supplier(run);
}

static void
load_with_hints(Run *run)
{
	ErrorContextCallback watch = {error_context_stack, sc_reader_watch_errors,
								  run->reader};

	PG_TRY();
	{
		error_context_stack = &watch;
		load(run);
	}
	PG_CATCH();
	{
		sc_reader_rethrow(run->reader);
	}
	PG_END_TRY();
}

/* Report the counts that mean something even if the load has failed. */
static void
report_effort(const Run *run)
{
	ScReport *report = &run->copy->report;
	const ScReadStats *stats = sc_reader_stats(run->reader);

	report->bytes = stats->bytes;
	report->slow_values = stats->slow_values;
	report->rejected = stats->rejected;
	report->threads = stats->threads;
	if (run->result.method != SC_INSERT_CORE)
		report->insert_method = run->result.method == SC_INSERT_BATCH ? "batch"
																	  : "row";
}

/* Keep the files that are new.  A load of none still fires its triggers. */
static void
choose_files(Run *run)
{
	static ScSourceSpec nothing = {.kind = SC_SOURCE_NONE};
	const ScLoadSpec *spec = &run->copy->options->load;

	run->files = sc_files_open(spec->files_table,
							   RelationGetRelid(run->copy->rel));
	run->sources = sc_files_choose(run->files, run->sources,
								   spec->on_conflict != SC_ON_CONFLICT_ERROR);
	if (run->sources == NIL)
		run->sources = list_make1(&nothing);
	run->result.by_source = palloc0(list_length(run->sources) *
									sizeof(ScRowCounts));
}

/* Find what is to be read, and where its bad rows go. */
static void
prepare_input(Run *run)
{
	const ScCopy *copy = run->copy;
	const ScLoadSpec *spec = &copy->options->load;

	if (copy->supplied != NULL)
	{
		run->sources = copy->supplied->sources;
		run->rejects = copy->supplied->sink;
		return;
	}

	run->sources = copy->sources != NIL ? copy->sources
										: sc_copy_sources(copy);
	if (spec->files_table != NULL)
		choose_files(run);
	if (spec->rejects_table != NULL)
		run->rejects = sc_rejects_open(spec->rejects_table,
									   RelationGetRelid(copy->rel));
}

void
sc_copy_from(ScCopy *copy)
{
	const ScOptions *options = copy->options;
	ScReadTarget target = {.name = RelationGetRelationName(copy->rel),
						   .desc = RelationGetDescr(copy->rel),
						   .attnums = copy->attnums,
						   .listed = copy->stmt->attlist != NIL,
						   .authorize = authorize,
						   .column_default = column_default,
						   .progress = report_progress,
						   .arg = copy};
	Run *run = palloc0(sizeof(Run));
	ScReader *outer;

	sc_options_validate(options, copy->pstate);
	run->copy = copy;
	run->cstate = sc_core_begin_copy_from(copy->pstate, copy->rel, copy->where,
										  copy->stmt->attlist,
										  options->for_core);
	report_source_type(copy->stmt);
	prepare_input(run);
	if (run->files != NULL)
		target.earlier_header = sc_files_last_header(run->files,
													 &target.earlier_file);

	run->reader = sc_reader_create(&options->read, &target, run->sources,
								   run->rejects);
	outer = sc_from_routine_use(run->reader);
	PG_TRY();
	{
		load_with_hints(run);
	}
	PG_FINALLY();
	{
		report_effort(run);
		(void) sc_from_routine_use(outer);
		sc_reader_free(run->reader);
	}
	PG_END_TRY();

	EndCopyFrom(run->cstate);
}

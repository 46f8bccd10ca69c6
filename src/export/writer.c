/*-------------------------------------------------------------------------
 *
 * writer.c
 *	  The life of an export's state.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/progress.h"
#include "utils/backend_progress.h"
#include "utils/memutils.h"

#include "export/series.h"
#include "export/writer.h"

/* A smaller file would grow too much by a whole page of rows. */
#define LEAST_FILE_FOR_PAGES ((uint64) 1024 * 1024)

/* Join the threads and stop the program.  This must not read the spec. */
static void
release_resources(void *arg)
{
	ScWriter *writer = arg;

	sc_queue_close(&writer->queue);
	sc_sink_abandon(&writer->sink);
}

static MemoryContext
create_context(MemoryContext parent, const char *name)
{
	return AllocSetContextCreateInternal(parent, name, ALLOCSET_DEFAULT_SIZES);
}

ScWriter *
sc_writer_create(const ScExportSpec *spec, const ScQueueConfig *config)
{
	MemoryContext context = create_context(CurrentMemoryContext,
										   "simdcopy TO");
	ScWriter *writer = MemoryContextAllocZero(context, sizeof(ScWriter));

	writer->spec = spec;
	writer->config = *config;
	writer->server = sc_writer_server_calls;
	writer->context = context;
	writer->plan_context = create_context(context, "simdcopy TO plan");
	writer->file_context = create_context(context, "simdcopy TO file");
	writer->value_context = create_context(context, "simdcopy TO value");
	sc_sink_init(&writer->sink, spec->sink, spec->target,
				 spec->compression != SC_COMPRESSION_NONE);
	writer->sink.binary |= spec->format->binary;
	writer->sink.in_place = spec->in_place;
	sc_cleanup_register(&writer->cleanup, release_resources, writer);

	/*
	 * After a FATAL error, another exit callback may abort the transaction
	 * before ours has joined the helpers.  So everything that they read is in
	 * this context, and nothing but sc_writer_free() deletes it.
	 */
	MemoryContextSetParent(context, TopMemoryContext);
	return writer;
}

static void
start_progress(ScSinkKind sink, Oid relid)
{
	static const int64 types[] = {
		[SC_SINK_CLIENT] = PROGRESS_COPY_TYPE_PIPE,
		[SC_SINK_FILE] = PROGRESS_COPY_TYPE_FILE,
		[SC_SINK_PROGRAM] = PROGRESS_COPY_TYPE_PROGRAM,
	};
	const int columns[] = {PROGRESS_COPY_COMMAND, PROGRESS_COPY_TYPE};
	const int64 values[] = {PROGRESS_COPY_COMMAND_TO, types[sink]};

	pgstat_progress_start_command(PROGRESS_COMMAND_COPY, relid);
	pgstat_progress_update_multi_param(lengthof(columns), columns, values);
}

/*
 * An empty file reads as no rows, whereas a header alone is refused.  So
 * nothing that can fail comes between creating a compressed file and writing
 * its header, which does not wait in a buffer either.
 */
static void
open_output(ScWriter *writer)
{
	sc_queue_open(&writer->queue, &writer->config, &writer->plan,
				  &writer->server);
	writer->file_number = 1;
	if (writer->spec->file_size > 0)
	{
		sc_series_refuse_strangers(writer->spec->target, SC_LONGEST_SERIES);
		writer->sink.name = sc_series_name(writer->spec->target, 1);
	}
	sc_sink_open(&writer->sink, list_length(writer->spec->attnums));
	sc_queue_begin(&writer->queue);
	if (writer->sink.compressed)
		sc_sink_flush(&writer->sink);
}

void
sc_writer_expect_rows(ScWriter *writer, TupleDesc desc, List *attnums)
{
	writer->rows_desc = desc;
	writer->rows_attnums = attnums;
	sc_writer_plan_columns(writer, desc, attnums, writer->spec->force_quote);
}

static void
start_file(ScWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->file_context);

	writer->has_first_line = false;
	writer->run.state = NULL;
	writer->spec->format->to->CopyToStart(writer, writer->desc);

	/* A header line has columns of its own, so these come after it. */
	if (writer->spec->syntax != NULL)
		sc_writer_expect_rows(writer, writer->rows_desc, writer->rows_attnums);
	MemoryContextSwitchTo(caller);
}

static void
end_file(ScWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->file_context);

	writer->spec->format->to->CopyToEnd(writer);
	sc_writer_flush(writer);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->file_context);
	sc_queue_finish(&writer->queue);
}

static bool
file_is_full(const ScWriter *writer)
{
	const ScExportSpec *spec = writer->spec;
	uint64 size = writer->sink.bytes - writer->bytes_before_file;

	if (spec->file_size == 0 || spec->report->rows == writer->rows_before_file)
		return false;
	if (!writer->sink.compressed)
		size += writer->queue.filling->text.len;
	return size >= spec->file_size;
}

/* This is put off until there is another row, so that no file is empty. */
static void
go_to_next_file(ScWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);

	end_file(writer);
	writer->rows_before_file = writer->spec->report->rows;
	writer->bytes_before_file = writer->sink.bytes;
	sc_sink_next_file(&writer->sink, sc_series_name(writer->spec->target,
													++writer->file_number));
	sc_queue_restart(&writer->queue);
	start_file(writer);
	MemoryContextSwitchTo(caller);
}

void
sc_writer_open(ScWriter *writer, TupleDesc desc, Oid relid)
{
	const ScExportSpec *spec = writer->spec;
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	int nfields = list_length(spec->attnums);

	start_progress(spec->sink, relid);
	open_output(writer);

	initStringInfo(&writer->sent);
	writer->run = (SimdcopyRun){.options = spec->format_options,
								.attnums = spec->attnums};
	writer->output_functions = palloc0(nfields * sizeof(FmgrInfo));
	for (int i = 0; i < nfields; i++)
	{
		int attnum = list_nth_int(spec->attnums, i);

		spec->format->to->CopyToOutFunc(
			writer, TupleDescAttr(desc, attnum - 1)->atttypid,
			&writer->output_functions[i]);
	}
	sc_writer_start_plan(writer);

	writer->desc = writer->rows_desc = desc;
	writer->rows_attnums = spec->attnums;
	start_file(writer);
	MemoryContextSwitchTo(caller);
}

static void
count_rows(ScWriter *writer, size_t count)
{
	ScReport *report = writer->spec->report;

	report->rows += count;
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED,
								 (int64) report->rows);
}

void
sc_writer_advance(ScWriter *writer)
{
	writer->has_first_line = true;
	sc_queue_advance(&writer->queue);

	/* Like core, count the rows that wait in a buffer. */
	if (!writer->sink.compressed && !writer->plan.length_prefixed)
		pgstat_progress_update_param(
			PROGRESS_COPY_BYTES_PROCESSED,
			(int64) (writer->sink.bytes + writer->queue.filling->text.len));
}

/* Give a routine that makes its own bytes what core would give it. */
static void
send_row(ScWriter *writer, TupleTableSlot *slot)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->value_context);

	slot_getallattrs(slot);
	writer->spec->format->to->CopyToOneRow(writer, slot);
	sc_writer_flush(writer);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->value_context);
}

void
sc_writer_put_slot(ScWriter *writer, TupleTableSlot *slot)
{
	if (unlikely(file_is_full(writer)))
		go_to_next_file(writer);
	if (writer->spec->syntax != NULL)
		writer->spec->format->to->CopyToOneRow(writer, slot);
	else
		send_row(writer, slot);
	count_rows(writer, 1);
}

/* The first line of a file gets special care, and so comes in a slot. */
bool
sc_writer_takes_tuples(const ScWriter *writer)
{
	uint64 file_size = writer->spec->file_size;

	return writer->spec->syntax != NULL && writer->has_first_line &&
		   (file_size == 0 ||
			(file_size >= LEAST_FILE_FOR_PAGES && !file_is_full(writer)));
}

void
sc_writer_put_tuples(ScWriter *writer, const char *page, size_t size,
					 const uint32 *offsets, size_t count)
{
	Assert(sc_writer_takes_tuples(writer));
	sc_queue_put_tuples(&writer->queue, page, size, offsets, count);
	count_rows(writer, count);
}

void
sc_writer_end_data(ScWriter *writer)
{
	end_file(writer);

	/* The query's AFTER triggers may take long, and need no idle threads. */
	sc_queue_close(&writer->queue);
	sc_sink_end(&writer->sink);
}

void
sc_writer_close(ScWriter *writer)
{
	if (writer->spec->file_size > 0)
		sc_series_refuse_strangers(writer->spec->target, writer->file_number);
	sc_sink_close(&writer->sink);
	pgstat_progress_end_command();
}

void
sc_writer_abort(ScWriter *writer)
{
	sc_sink_note_failure(&writer->sink);
	if (writer->has_first_line)
		sc_queue_salvage(&writer->queue);
}

void
sc_writer_free(ScWriter *writer)
{
	ScReport *report = writer->spec->report;

	release_resources(writer);
	sc_cleanup_cancel(&writer->cleanup);
	report->bytes = writer->sink.bytes;
	report->threads = sc_queue_threads(&writer->queue);
	MemoryContextDelete(writer->context);
}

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

#include "export/writer.h"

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
	writer->value_context = create_context(context, "simdcopy TO value");
	sc_sink_init(&writer->sink, spec->sink, spec->target,
				 spec->compression != SC_COMPRESSION_NONE);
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
	sc_sink_open(&writer->sink, list_length(writer->spec->attnums));
	sc_queue_begin(&writer->queue);
	if (writer->sink.compressed)
		sc_sink_flush(&writer->sink);
}

void
sc_writer_open(ScWriter *writer, TupleDesc desc, Oid relid)
{
	const ScExportSpec *spec = writer->spec;
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	int nfields = list_length(spec->attnums);

	start_progress(spec->sink, relid);
	open_output(writer);

	writer->output_functions = palloc(nfields * sizeof(FmgrInfo));
	for (int i = 0; i < nfields; i++)
	{
		int attnum = list_nth_int(spec->attnums, i);

		spec->routine->CopyToOutFunc(writer,
									 TupleDescAttr(desc, attnum - 1)->atttypid,
									 &writer->output_functions[i]);
	}
	spec->routine->CopyToStart(writer, desc);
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
sc_writer_put_slot(ScWriter *writer, TupleTableSlot *slot)
{
	writer->spec->routine->CopyToOneRow(writer, slot);
	count_rows(writer, 1);
}

void
sc_writer_put_tuples(ScWriter *writer, const char *page, size_t size,
					 const uint32 *offsets, size_t count)
{
	Assert(writer->has_first_line);
	sc_queue_put_tuples(&writer->queue, page, size, offsets, count);
	count_rows(writer, count);
}

void
sc_writer_end_data(ScWriter *writer)
{
	writer->spec->routine->CopyToEnd(writer);
	sc_sink_end(&writer->sink);
}

void
sc_writer_close(ScWriter *writer)
{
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

/*-------------------------------------------------------------------------
 *
 * write.c
 *	  The life of a COPY TO's state.
 *
 * Helper threads read a writer's memory until they are joined.  A FATAL error
 * runs no PG_CATCH block but frees the transaction's memory, so a writer lives
 * outside of that, and is on a list that is gone through at exit.
 * PG_ENSURE_ERROR_CLEANUP would fail on a query that adds an exit callback of
 * its own, as pg_backup_start() does.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/progress.h"
#include "storage/ipc.h"
#include "utils/backend_progress.h"
#include "utils/memutils.h"

#include "export/write.h"

/* The innermost COPY TO that is running. */
static ScWriter *open_writers = NULL;

static void
close_writers_at_exit(int code, Datum arg)
{
	for (ScWriter *writer = open_writers; writer; writer = writer->outer)
	{
		sc_queue_close(&writer->queue);
		sc_sink_abandon(&writer->sink, false);
	}
}

ScWriter *
sc_writer_create(ScCopy *copy)
{
	static bool registered = false;
	MemoryContext context;
	ScWriter *writer;

	if (!registered)
		on_proc_exit(close_writers_at_exit, 0);
	registered = true;

	context = AllocSetContextCreate(CurrentMemoryContext, "simdcopy TO",
									ALLOCSET_DEFAULT_SIZES);
	writer = MemoryContextAllocZero(context, sizeof(ScWriter));
	writer->context = context;
	writer->plan_context = AllocSetContextCreate(context, "simdcopy TO plan",
												 ALLOCSET_DEFAULT_SIZES);
	writer->toast_context = AllocSetContextCreate(context, "simdcopy TO toast",
												  ALLOCSET_DEFAULT_SIZES);
	writer->value_context = AllocSetContextCreate(context, "simdcopy TO value",
												  ALLOCSET_DEFAULT_SIZES);
	writer->routine = copy->format->to;
	writer->options = copy->options;
	writer->report = &copy->report;
	writer->host = sc_writer_host;
	sc_sink_init(&writer->sink, copy->stmt->filename, copy->stmt->is_program);

	MemoryContextSetParent(context, TopMemoryContext);
	writer->outer = open_writers;
	open_writers = writer;
	return writer;
}

void
sc_writer_start(ScWriter *writer, TupleDesc desc)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	int nfields = list_length(writer->attnums);

	sc_sink_begin(&writer->sink, nfields,
				  writer->config.compression != SC_COMPRESSION_NONE);

	writer->output_functions = palloc(nfields * sizeof(FmgrInfo));
	for (int i = 0; i < nfields; i++)
	{
		int attnum = list_nth_int(writer->attnums, i);

		writer->routine->CopyToOutFunc(
			writer, TupleDescAttr(desc, attnum - 1)->atttypid,
			&writer->output_functions[i]);
	}
	writer->routine->CopyToStart(writer, desc);
	MemoryContextSwitchTo(caller);
}

static void
count_rows(ScWriter *writer, size_t count)
{
	writer->report->rows += count;
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED,
								 (int64) writer->report->rows);
}

void
sc_writer_put_slot(ScWriter *writer, TupleTableSlot *slot)
{
	writer->routine->CopyToOneRow(writer, slot);
	count_rows(writer, 1);
}

void
sc_writer_put_tuples(ScWriter *writer, const char *page, size_t size,
					 const uint32 *offsets, size_t count)
{
	Assert(writer->begun);
	sc_queue_put_tuples(&writer->queue, page, size, offsets, count);
	count_rows(writer, count);
}

void
sc_writer_abort(ScWriter *writer)
{
	bool canceled = geterrcode() == ERRCODE_QUERY_CANCELED;

	/* Whoever cancels does not want to wait for a slow pipe. */
	writer->sink.failing = true;
	if (writer->begun && !(canceled && writer->sink.pipe >= 0))
		sc_queue_salvage(&writer->queue);

	sc_queue_close(&writer->queue);
	sc_sink_abandon(&writer->sink, !canceled);
}

void
sc_writer_free(ScWriter *writer)
{
	Assert(writer == open_writers);
	sc_queue_close(&writer->queue);
	writer->report->bytes = writer->sink.bytes;
	writer->report->threads = writer->queue.pool.nhelpers + 1;

	open_writers = writer->outer;
	MemoryContextDelete(writer->context);
}

/*-------------------------------------------------------------------------
 *
 * sink.c
 *	  Writing the output of COPY TO, with core's errors.
 *
 * A file is written through stdio, as core's is, so that a full disk shows at
 * the same moment.  A pipe is written without blocking, so that a reader that
 * has stalled cannot keep an interrupt waiting.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <sys/stat.h>
#include <unistd.h>

#include "libpq/libpq.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "io/output_file.h"
#include "io/sink.h"

/* Message types of the client protocol */
#define COPY_OUT_RESPONSE 'H'
#define COPY_DATA 'd'
#define COPY_DONE 'c'

/* The most to write between two checks for interrupts. */
#define LONGEST_WRITE ((size_t) 8 * 1024 * 1024)

/* How long the rows before an error may wait for a pipe to take them. */
#define FAILING_WRITE_MS 300

void
sc_sink_init(ScSink *sink, ScSinkKind kind, const char *name, bool compressed)
{
	*sink = (ScSink){.kind = kind,
					 .name = name,
					 .compressed = compressed,
					 .binary = compressed,
					 .program = {.fd = -1},
					 .pipe = -1};
}

static void
open_file(ScSink *sink)
{
	ScOutputFile *file = palloc0(sizeof(ScOutputFile));
	struct stat status;

	file->name = pstrdup(sink->name);
	file->in_place = sink->in_place;
	file->compressed = sink->compressed;
	sink->files = lappend(sink->files, file);
	sc_output_open(file);
	sink->stream = file->stream;

	if (fstat(fileno(sink->stream), &status) != 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not stat file \"%s\": %m", sink->name));
	if (S_ISFIFO(status.st_mode))
		sink->pipe = fileno(sink->stream);
}

/* Compressed data is announced as binary, so that clients leave it alone. */
static void
announce_data(const ScSink *sink, int nfields)
{
	StringInfoData message;

	pq_beginmessage(&message, COPY_OUT_RESPONSE);
	pq_sendbyte(&message, sink->binary);
	pq_sendint16(&message, (uint16) nfields);
	for (int i = 0; i < nfields; i++)
		pq_sendint16(&message, sink->binary);
	pq_endmessage(&message);
}

void
sc_sink_open(ScSink *sink, int nfields)
{
	if (sink->kind == SC_SINK_CLIENT)
		announce_data(sink, nfields);
	else if (sink->kind == SC_SINK_FILE)
		open_file(sink);
	else
	{
		sc_program_start(&sink->program, sink->name, false);
		sink->pipe = sink->program.fd;
	}

	if (sink->pipe >= 0 && !pg_set_noblock(sink->pipe))
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not set pipe to nonblocking mode: %m"));
}

void
sc_sink_end(const ScSink *sink)
{
	if (sink->kind == SC_SINK_CLIENT)
		pq_putemptymessage(COPY_DONE);
}

static void
raise_write_failure(ScSink *sink)
{
	int cause = errno;

	/* A cancel also signals the program, and then it is the better reason. */
	CHECK_FOR_INTERRUPTS();

	/* So is the program's own failure, if that is why it stopped reading. */
	if (sink->kind == SC_SINK_PROGRAM && cause == EPIPE)
		sc_sink_close(sink);

	errno = cause;
	ereport(ERROR, errcode_for_file_access(),
			sink->kind == SC_SINK_PROGRAM
				? errmsg("could not write to COPY program: %m")
				: errmsg("could not write to COPY file: %m"));
}

/*
 * Wait until the pipe may have room.  Returns false if we are failing and
 * should wait no more; an interrupt cannot be served then, only heeded.
 */
static bool
wait_for_pipe(const ScSink *sink)
{
	int events = WL_LATCH_SET | WL_SOCKET_WRITEABLE | WL_EXIT_ON_PM_DEATH;
	long timeout = -1;

	if (sink->failing)
	{
		events |= WL_TIMEOUT;
		timeout = TimestampDifferenceMilliseconds(GetCurrentTimestamp(),
												  sink->give_up_at);
		if (timeout == 0 || QueryCancelPending || ProcDiePending)
			return false;
	}
	else
		CHECK_FOR_INTERRUPTS();

	(void) WaitLatchOrSocket(MyLatch, events, sink->pipe, timeout,
							 WAIT_EVENT_COPY_FILE_WRITE);
	ResetLatch(MyLatch);
	return true;
}

/* Write some of the bytes, perhaps none.  Returns how many, or -1. */
static ssize_t
write_some(const ScSink *sink, const char *data, size_t len)
{
	ssize_t written;

	if (sink->pipe < 0)
		return fwrite(data, len, 1, sink->stream) == 1 ? (ssize_t) len : -1;

	written = write(sink->pipe, data, len);
	if (written >= 0 || (errno != EAGAIN && errno != EINTR))
		return written;
	return wait_for_pipe(sink) ? 0 : -1;
}

/*
 * No interrupt is served before the first attempt.  One that is pending must
 * not keep the header from a compressed file, which would then be empty.
 */
static void
write_all(ScSink *sink, const char *data, size_t len)
{
	sink->torn = true;
	while (len > 0)
	{
		ssize_t written = write_some(sink, data, Min(len, LONGEST_WRITE));

		if (written < 0)
		{
			if (!sink->failing)
				raise_write_failure(sink);
			return;
		}
		data += written;
		len -= (size_t) written;
		sink->bytes += (size_t) written;
		if (len > 0 && !sink->failing)
			CHECK_FOR_INTERRUPTS();
	}
	sink->torn = false;
}

/* A lost client is noticed by the next check for interrupts. */
static inline void
send_message(ScSink *sink, const char *data, size_t len)
{
	if (unlikely(len > MaxAllocSize))
	{
		sink->torn = true;
		if (sink->failing)
			return;
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("row is too long to send to the client"),
				errhint("Write it to a file, or use the COMPRESSION option."));
	}
	pq_putmessage(COPY_DATA, data, len);
	sink->bytes += len;
}

void
sc_sink_write(ScSink *sink, const char *data, size_t len)
{
	if (sink->torn)
		return;
	if (sink->kind == SC_SINK_CLIENT)
		send_message(sink, data, len);
	else
		write_all(sink, data, len);
}

void
sc_sink_write_rows(ScSink *sink, const char *rows, size_t len)
{
	const char *end = rows + len;

	while (rows < end && !sink->torn)
	{
		uint32 row_len;

		memcpy(&row_len, rows, sizeof(row_len));
		rows += sizeof(row_len);
		send_message(sink, rows, row_len);
		rows += row_len;
	}
}

void
sc_sink_flush(ScSink *sink)
{
	if (sink->kind == SC_SINK_CLIENT)
		(void) pq_flush();
	else if (sink->pipe < 0 && fflush(sink->stream) != 0)
		raise_write_failure(sink);
}

static void
stop_writing(ScSink *sink)
{
	sink->torn = true;
	sink->stream = NULL;
	sink->pipe = -1;
}

void
sc_sink_next_file(ScSink *sink, const char *name)
{
	Assert(sink->kind == SC_SINK_FILE && !sink->torn);
	stop_writing(sink);
	sc_output_close(llast(sink->files));

	sink->name = name;
	sc_sink_open(sink, 0);
	sink->torn = false;
}

void
sc_sink_close(ScSink *sink)
{
	stop_writing(sink);
	if (sink->kind == SC_SINK_PROGRAM)
		sc_program_finish(&sink->program, false);
	if (sink->kind != SC_SINK_FILE)
		return;

	/* This is the last moment at which a cancel can leave no trace. */
	sc_output_close(llast(sink->files));
	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < list_length(sink->files); i++)
		sc_output_publish(list_nth(sink->files, i));
}

void
sc_sink_note_failure(ScSink *sink)
{
	sink->failing = true;
	sink->give_up_at = TimestampTzPlusMilliseconds(GetCurrentTimestamp(),
												   FAILING_WRITE_MS);
}

void
sc_sink_abandon(ScSink *sink)
{
	stop_writing(sink);
	for (int i = 0; i < list_length(sink->files); i++)
		sc_output_discard(list_nth(sink->files, i));
	sc_program_stop(&sink->program);
}

ScCompression
sc_compression_for_output(const char *filename)
{
	const char *packer = sc_foreign_packer(filename);

	if (packer != NULL)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"COPY cannot write %s format, which the name \"%s\" asks for",
				packer, filename),
			errhint(
				"End the name in .gz, .zst or .lz4, pass the output to %s with TO PROGRAM, or add COMPRESSION 'none' for plain output under this name.",
				packer));
	return sc_compression_for_name(filename);
}

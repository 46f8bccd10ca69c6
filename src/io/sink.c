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

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libpq/libpq.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "io/sink.h"

/* Message types of the client protocol */
#define COPY_OUT_RESPONSE 'H'
#define COPY_DATA 'd'
#define COPY_DONE 'c'

/* The most to write between two checks for interrupts. */
#define LONGEST_WRITE ((size_t) 8 * 1024 * 1024)

/* How long the rows before an error may wait for a pipe to take them. */
#define FAILING_WRITE_MS 300

/* A failed file is at least as long as a magic number. */
#define FAILURE_MARK_SIZE 4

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
create_file(ScSink *sink)
{
	mode_t saved_mask = umask(S_IWGRP | S_IWOTH);

	PG_TRY();
	{
		sink->file = AllocateFile(sink->name, PG_BINARY_W);
	}
	PG_FINALLY();
	{
		umask(saved_mask);
	}
	PG_END_TRY();
}

static void
open_file(ScSink *sink)
{
	struct stat status;

	if (!is_absolute_path(sink->name))
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
				errmsg("relative path not allowed for COPY to file"));

	create_file(sink);
	if (sink->file == NULL)
	{
		bool misplaced = errno == ENOENT || errno == EACCES;

		ereport(
			ERROR, errcode_for_file_access(),
			errmsg("could not open file \"%s\" for writing: %m", sink->name),
			misplaced
				? errhint(
					  "COPY TO instructs the PostgreSQL server process to write a file. "
					  "You may want a client-side facility such as psql's \\copy.")
				: 0);
	}

	if (fstat(fileno(sink->file), &status) != 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not stat file \"%s\": %m", sink->name));
	if (S_ISFIFO(status.st_mode))
		sink->pipe = fileno(sink->file);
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
		return fwrite(data, len, 1, sink->file) == 1 ? (ssize_t) len : -1;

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
	else if (sink->pipe < 0 && fflush(sink->file) != 0)
		raise_write_failure(sink);
}

void
sc_sink_close(ScSink *sink)
{
	FILE *file = sink->file;

	sink->torn = true;
	sink->file = NULL;
	sink->pipe = -1;
	if (sink->kind == SC_SINK_PROGRAM)
		sc_program_finish(&sink->program, false);
	else if (sink->kind == SC_SINK_FILE && FreeFile(file) != 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not close file \"%s\": %m", sink->name));
}

/*
 * If the disk had no room even for the header, the file is empty, and some
 * readers take that for no rows.  A few zero bytes are no compressed file and
 * no text either, and as a hole they need no room.
 */
static void
mark_empty_file(FILE *file)
{
	struct stat status;

	if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
		status.st_size == 0 && ftruncate(fileno(file), FAILURE_MARK_SIZE) != 0)
		return; /* an error is on its way already */
}

void
sc_sink_note_failure(ScSink *sink)
{
	sink->failing = true;
	sink->give_up_at = TimestampTzPlusMilliseconds(GetCurrentTimestamp(),
												   FAILING_WRITE_MS);
	if (sink->file != NULL && sink->compressed)
		mark_empty_file(sink->file);
}

void
sc_sink_abandon(ScSink *sink)
{
	sink->torn = true;
	sink->file = NULL;
	sink->pipe = -1;
	sc_program_stop(&sink->program);
}

/*-------------------------------------------------------------------------
 *
 * source_file.c
 *	  Files, named pipes, devices and programs as a source.
 *
 * Reading bypasses stdio, so it needs no copy, never waits, and can be done by
 * any thread.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "io/program.h"
#include "io/source.h"
#include "util/text.h"

/* This is the largest pipe that Linux grants by default. */
#define PIPE_SIZE (1024 * 1024)

typedef struct FileSource
{
	ScSource source;
	const ScSourceSpec *spec; /* NULL for a program */
	int fd;
	int saved_errno;
	ScProgram program; /* if there is one, it owns the descriptor */
} FileSource;

static ScReadStatus
file_read(ScSource *source, char *dest, size_t room, size_t *len)
{
	FileSource *self = (FileSource *) source;
	ssize_t result;

	do
		result = read(self->fd, dest, room);
	while (result < 0 && errno == EINTR);

	if (result >= 0)
	{
		*len = result;
		return result > 0 ? SC_READ_DATA : SC_READ_END;
	}
	self->saved_errno = errno;
	return errno == EAGAIN ? SC_READ_LATER : SC_READ_FAILED;
}

static void
file_wait(ScSource *source)
{
	(void) WaitLatchOrSocket(MyLatch,
							 WL_LATCH_SET | WL_SOCKET_READABLE | WL_TIMEOUT |
								 WL_EXIT_ON_PM_DEATH,
							 ((FileSource *) source)->fd, SC_SOURCE_WAIT_MS,
							 PG_WAIT_EXTENSION);
}

static void
file_raise_failure(ScSource *source)
{
	errno = ((FileSource *) source)->saved_errno;
	ereport(ERROR, errcode_for_file_access(),
			errmsg("could not read from COPY file: %m"));
}

static void
file_finish(ScSource *source)
{
	FileSource *self = (FileSource *) source;
	const ScSourceSpec *spec = self->spec;
	struct stat status;

	if (spec->must_not_change &&
		(fstat(self->fd, &status) != 0 || status.st_ino != spec->inode ||
		 (uint64) status.st_size != spec->size ||
		 status.st_mtim.tv_sec != spec->modified.tv_sec ||
		 status.st_mtim.tv_nsec != spec->modified.tv_nsec))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_IN_USE),
			errmsg("file \"%s\" changed while it was being loaded",
				   sc_valid_text(spec->name)),
			errhint(
				"Run the statement again once the file is complete. To avoid this, write files under a name that the pattern does not match, and then rename them."));
}

static void
file_close(ScSource *source)
{
	FileSource *self = (FileSource *) source;

	if (self->fd < 0)
		return;
	close(self->fd);
	self->fd = -1;
	ReleaseExternalFD();
}

static void
program_finish(ScSource *source)
{
	sc_program_finish(&((FileSource *) source)->program,
					  source->status != SC_READ_END);
}

static void
program_close(ScSource *source)
{
	sc_program_stop(&((FileSource *) source)->program);
}

static const ScSourceRoutine file_routine = {
	.read = file_read,
	.wait = file_wait,
	.raise_failure = file_raise_failure,
	.finish = file_finish,
	.close = file_close,
};

static const ScSourceRoutine program_routine = {
	.read = file_read,
	.wait = file_wait,
	.raise_failure = file_raise_failure,
	.finish = program_finish,
	.close = program_close,
};

/* Reading must not wait.  A larger pipe is only faster, so that may fail. */
static void
prepare_pipe(int fd)
{
	(void) pg_set_noblock(fd);
#ifdef F_SETPIPE_SZ
	(void) fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
#endif
}

static void
raise_open_failure(const char *path)
{
	bool may_be_clients = errno == ENOENT || errno == EACCES;

	ereport(
		ERROR, errcode_for_file_access(),
		errmsg("could not open file \"%s\" for reading: %m", path),
		may_be_clients
			? errhint(
				  "COPY FROM instructs the PostgreSQL server process to read a file. You may want a client-side facility such as psql's \\copy.")
			: 0);
}

/*
 * The descriptor is not left to the transaction, whose abort could close it
 * under a helper thread.
 */
ScSource *
sc_file_source(const ScSourceSpec *spec)
{
	const char *path = spec->name;
	FileSource *self = palloc0(sizeof(FileSource));
	struct stat status;

	sc_source_init(&self->source, &file_routine, false);
	self->spec = spec;
	self->fd = BasicOpenFile(path, O_RDONLY | O_CLOEXEC);
	if (self->fd < 0)
		raise_open_failure(path);
	ReserveExternalFD();

	/* What cannot be examined is treated as a pipe, which suits anything. */
	if (fstat(self->fd, &status) != 0)
		status = (struct stat){.st_mode = S_IFIFO};
	if (S_ISDIR(status.st_mode))
	{
		file_close(&self->source);
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is a directory", path));
	}

	self->source.size = (uint64) status.st_size;
	if (S_ISREG(status.st_mode))
		(void) posix_fadvise(self->fd, 0, 0, POSIX_FADV_SEQUENTIAL);
	else
		prepare_pipe(self->fd);
	return &self->source;
}

ScSource *
sc_program_source(const char *command)
{
	FileSource *self = palloc0(sizeof(FileSource));

	sc_source_init(&self->source, &program_routine, false);
	sc_program_start(&self->program, pstrdup(command), true);
	self->fd = self->program.fd;
	prepare_pipe(self->fd);
	return &self->source;
}

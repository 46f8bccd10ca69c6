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
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "io/source.h"

/* The largest pipe that Linux grants by default. */
#define PIPE_SIZE (1024 * 1024)

/* How long a program has to exit before it is asked more firmly. */
#define GRACE_MS 300

typedef struct FileSource
{
	ScSource source;
	int fd;
	int saved_errno;
	pid_t program; /* zero if there is none, or it is not known */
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

/* In single-user mode the data follows the statement in stdio's buffer. */
static ScReadStatus
stdin_read(ScSource *source, char *dest, size_t room, size_t *len)
{
	*len = fread(dest, 1, room, stdin);
	((FileSource *) source)->saved_errno = errno;
	if (*len > 0)
		return SC_READ_DATA;
	return ferror(stdin) ? SC_READ_FAILED : SC_READ_END;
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

/*
 * The process that popen() has just started.  Only Linux tells, by listing a
 * thread's children from the oldest to the youngest.
 */
static pid_t
youngest_child(void)
{
	char list[1024];
	int fd = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
	ssize_t len;
	const char *last;

	if (fd < 0)
		return 0;
	len = read(fd, list, sizeof(list));
	close(fd);
	if (len <= 0 || len == sizeof(list))
		return 0;

	/* A space follows each number. */
	list[len - 1] = '\0';
	last = strrchr(list, ' ');
	return (pid_t) strtol(last != NULL ? last : list, NULL, 10);
}

/* Is it still our child and running?  It is left for pclose() to reap. */
static bool
is_running(pid_t child)
{
	siginfo_t info = {0};

	return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
		   info.si_pid == 0;
}

static bool
exits_in_time(pid_t child)
{
	for (int ms = 0; ms < GRACE_MS && is_running(child); ms++)
		pg_usleep(1000);
	return !is_running(child);
}

/*
 * The abort will call pclose(), which waits for the program with the
 * transaction's locks gone but the connection stuck.  So see that it ends:
 * first by closing the pipe, which is all that core does, then by signals.
 */
static void
file_abandon(ScSource *source)
{
	FileSource *self = (FileSource *) source;
	int null_fd;

	if (self->program <= 0 || !is_running(self->program))
		return;

	/* The descriptor's number belongs to stdio, and must stay in use. */
	null_fd = open(DEVNULL, O_RDONLY | O_CLOEXEC);
	if (null_fd >= 0)
	{
		(void) dup2(null_fd, self->fd);
		close(null_fd);
	}
	if (exits_in_time(self->program))
		return;
	(void) kill(self->program, SIGTERM);
	if (!exits_in_time(self->program))
		(void) kill(self->program, SIGKILL);
}

static const ScSourceRoutine file_routine = {
	.read = file_read,
	.wait = file_wait,
	.raise_failure = file_raise_failure,
	.abandon = file_abandon,
};

static const ScSourceRoutine stdin_routine = {
	.read = stdin_read,
	.wait = file_wait,
	.raise_failure = file_raise_failure,
};

/* None of this is needed for a right result, so failures are ignored. */
static void
tune_descriptor(int fd)
{
	struct stat status;

	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
	{
#ifdef POSIX_FADV_SEQUENTIAL
		(void) posix_fadvise(fd, 0, 0, POSIX_FADV_SEQUENTIAL);
#endif
		return;
	}
	(void) pg_set_noblock(fd);
#ifdef F_SETPIPE_SZ
	(void) fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
#endif
}

ScSource *
sc_file_source(FILE *file, bool is_program)
{
	FileSource *self = palloc0(sizeof(FileSource));

	self->fd = fileno(file);
	if (file == stdin)
		sc_source_init(&self->source, &stdin_routine, true);
	else
	{
		sc_source_init(&self->source, &file_routine, false);
		tune_descriptor(self->fd);
	}
	if (is_program)
		self->program = youngest_child();
	return &self->source;
}

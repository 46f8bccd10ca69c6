/*-------------------------------------------------------------------------
 *
 * sink_program.c
 *	  The program of COPY TO PROGRAM.
 *
 * Core uses popen(), but pclose() waits for the program come what may.  We
 * know the process, so we can serve interrupts meanwhile, and give up on it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "io/sink.h"

/* Most programs end soon after their input, so look often at first. */
#define EAGER_POLLS 200
#define EAGER_POLL_MS 1
#define IDLE_POLL_MS 20

/* What a program gets to end by itself, when the user wants it over with. */
#define GRACE_POLLS EAGER_POLLS

/* NOLINTNEXTLINE(readability-redundant-declaration): not in every unistd.h */
extern char **environ;

/* Run the command as popen() would.  Returns 0 or an errno value. */
static int
spawn_shell(const char *command, int input, pid_t *child)
{
	char *arguments[] = {"sh", "-c", unconstify(char *, command), NULL};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t sigpipe;
	int error;

	/* The server ignores SIGPIPE, which a program must not inherit. */
	sigemptyset(&sigpipe);
	sigaddset(&sigpipe, SIGPIPE);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &sigpipe);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

	posix_spawn_file_actions_init(&actions);
	error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	if (error == 0)
		error = posix_spawn(child, "/bin/sh", &actions, &attributes, arguments,
							environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return error;
}

static void
close_pipe(ScSink *sink)
{
	if (sink->pipe < 0)
		return;
	close(sink->pipe);
	sink->pipe = -1;
	ReleaseExternalFD();
}

/* Returns 0 or an errno value. */
static int
connect_program(ScSink *sink)
{
	int ends[2];
	int error;
	pid_t child;

	if (!AcquireExternalFD())
		return errno;
	if (pipe(ends) != 0)
	{
		error = errno;
		ReleaseExternalFD();
		return error;
	}

	/* Held by a later program, the pipe would never end for this one. */
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
	sink->pipe = ends[1];

	fflush(NULL);
	error = spawn_shell(sink->name, ends[0], &child);
	close(ends[0]);
	if (error == 0)
		sink->child = child;
	return error;
}

void
sc_sink_start_program(ScSink *sink)
{
	errno = connect_program(sink);
	if (errno != 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not execute command \"%s\": %m", sink->name));
}

/* Has the program ended?  If so, *status is as pclose() would return it. */
static bool
reap(ScSink *sink, int *status)
{
	pid_t found = waitpid(sink->child, status, WNOHANG);

	if (found == 0)
		return false;
	if (found < 0)
		*status = -1;
	sink->child = 0;
	return true;
}

static long
poll_interval_ms(uint64 polls)
{
	return polls < EAGER_POLLS ? EAGER_POLL_MS : IDLE_POLL_MS;
}

void
sc_sink_end_program(ScSink *sink)
{
	int status;

	close_pipe(sink);
	for (uint64 polls = 0; !reap(sink, &status); polls++)
	{
		WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
				  poll_interval_ms(polls), WAIT_EVENT_COPY_FILE_WRITE);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}

	if (status == -1)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not close pipe to external command: %m"));
	if (status != 0)
	{
		CHECK_FOR_INTERRUPTS();
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("program \"%s\" failed", sink->name),
				errdetail_internal("%s", wait_result_to_str(status)));
	}
}

/* For waits during error cleanup, which cannot serve the interrupt. */
bool
sc_sink_interrupted(void)
{
	return QueryCancelPending || ProcDiePending;
}

/* This also runs late in the exit of the process, when latches are gone. */
void
sc_sink_abandon(ScSink *sink, bool patient)
{
	int grace = GRACE_POLLS;
	int status;

	if (sink->kind != SC_SINK_PROGRAM)
		return;
	close_pipe(sink);

	for (uint64 polls = 0; sink->child != 0 && !reap(sink, &status); polls++)
	{
		if (patient && !sc_sink_interrupted())
			pg_usleep(1000 * poll_interval_ms(polls));
		else if (grace-- > 0)
			pg_usleep(1000L * EAGER_POLL_MS);
		else
		{
			kill(sink->child, SIGKILL);
			waitpid(sink->child, &status, 0);
			sink->child = 0;
		}
	}
}

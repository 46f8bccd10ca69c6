/*-------------------------------------------------------------------------
 *
 * program.c
 *	  The program of COPY ... PROGRAM, in either direction.
 *
 * Core uses popen(), but pclose() waits for the program come what may.  We
 * start the process ourselves, so we can serve interrupts meanwhile, and give
 * up on it.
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

#include "io/program.h"

/* Most programs end soon after their pipe does, so look often at first. */
#define EAGER_POLLS 200
#define EAGER_POLL_MS 1
#define IDLE_POLL_MS 20

/* How long a program has to exit before it is asked more firmly. */
#define GRACE_MS 300

/* NOLINTNEXTLINE(readability-redundant-declaration): not in every unistd.h */
extern char **environ;

/* Run the command as popen() would.  Returns 0 or an errno value. */
static int
spawn_shell(const char *command, int fd, int as_fd, pid_t *child)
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
	error = posix_spawn_file_actions_adddup2(&actions, fd, as_fd);
	if (error == 0)
		error = posix_spawn(child, "/bin/sh", &actions, &attributes, arguments,
							environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return error;
}

static void
close_pipe(ScProgram *program)
{
	if (program->fd < 0)
		return;
	close(program->fd);
	program->fd = -1;
	ReleaseExternalFD();
}

/* Returns 0 or an errno value. */
static int
connect_program(ScProgram *program, bool from_program)
{
	int their_fd = from_program ? STDOUT_FILENO : STDIN_FILENO;
	int ends[2];
	int theirs;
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
	program->fd = ends[from_program ? 0 : 1];
	theirs = ends[from_program ? 1 : 0];

	fflush(NULL);
	error = spawn_shell(program->command, theirs, their_fd, &child);
	close(theirs);
	if (error == 0)
		program->pid = child;
	else
		close_pipe(program);
	return error;
}

void
sc_program_start(ScProgram *program, const char *command, bool from_program)
{
	*program = (ScProgram){.command = command, .fd = -1};
	errno = connect_program(program, from_program);
	if (errno != 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not execute command \"%s\": %m", command));
}

/* Has the program ended?  If so, *status is as pclose() would return it. */
static bool
reap(ScProgram *program, int *status)
{
	pid_t found;

	Assert(program->pid > 0);
	found = waitpid(program->pid, status, WNOHANG);
	if (found == 0)
		return false;
	if (found < 0)
		*status = -1;
	program->pid = 0;
	return true;
}

void
sc_program_finish(ScProgram *program, bool cut_short)
{
	int status;

	close_pipe(program);
	for (uint64 polls = 0; !reap(program, &status); polls++)
	{
		(void) WaitLatch(MyLatch,
						 WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
						 polls < EAGER_POLLS ? EAGER_POLL_MS : IDLE_POLL_MS,
						 PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}

	if (status == -1)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not close pipe to external command: %m"));
	if (status == 0 || (cut_short && wait_result_is_signal(status, SIGPIPE)))
		return;

	/* A cancel reaches the program too, and is then the real cause. */
	CHECK_FOR_INTERRUPTS();
	ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
			errmsg("program \"%s\" failed", program->command),
			errdetail_internal("%s", wait_result_to_str(status)));
}

static bool
exits_in_time(ScProgram *program)
{
	int status;

	for (int ms = 0; ms < GRACE_MS; ms++)
	{
		if (reap(program, &status))
			return true;
		pg_usleep(1000L);
	}
	return false;
}

void
sc_program_stop(ScProgram *program)
{
	close_pipe(program);
	if (program->pid == 0 || exits_in_time(program))
		return;

	(void) kill(program->pid, SIGTERM);
	if (exits_in_time(program))
		return;

	(void) kill(program->pid, SIGKILL);
	(void) waitpid(program->pid, NULL, 0);
	program->pid = 0;
}

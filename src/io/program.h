/*-------------------------------------------------------------------------
 *
 * program.h
 *	  The program of COPY ... PROGRAM, in either direction.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_PROGRAM_H
#define SC_IO_PROGRAM_H

#include <sys/types.h>

typedef struct ScProgram
{
	const char *command;
	int fd;	   /* our end of the pipe, or -1 once it is closed */
	pid_t pid; /* the shell's until it is reaped, then 0 */
} ScProgram;

/* Start the command, with a pipe from its output or else to its input. */
extern void sc_program_start(ScProgram *program, const char *command,
							 bool from_program);

/*
 * Close the pipe, wait for the program while serving interrupts, and raise an
 * error if it failed.  "cut_short" says that we stopped reading early, so that
 * SIGPIPE is no failure.
 */
extern void sc_program_finish(ScProgram *program, bool cut_short);

/*
 * After an error, close the pipe and see that the program ends within a
 * second.  This raises no error and needs no latch, so it can run late in the
 * exit of the process.  It does nothing to a program that has been reaped.
 */
extern void sc_program_stop(ScProgram *program);

#endif /* SC_IO_PROGRAM_H */

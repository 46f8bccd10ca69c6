/*-------------------------------------------------------------------------
 *
 * sink.h
 *	  Where the bytes of a COPY TO go: a file, a program or the client.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SINK_H
#define SC_SINK_H

#include <sys/types.h>

typedef enum ScSinkKind
{
	SC_SINK_CLIENT,
	SC_SINK_FILE,
	SC_SINK_PROGRAM
} ScSinkKind;

typedef struct ScSink
{
	ScSinkKind kind;
	const char *name; /* of the file, or the command */
	uint64 bytes;	  /* written so far */

	FILE *file;
	int pipe;	  /* to the program, or the file's if it is one; or -1 */
	pid_t child;  /* the program's shell until it is reaped, or 0 */
	bool torn;	  /* was a write cut short, so that none may follow? */
	bool failing; /* is an error on its way, so that none may be raised? */
} ScSink;

/* Set the kind and the name.  After this, sc_sink_abandon() may be called. */
extern void sc_sink_init(ScSink *sink, const char *name, bool is_program);

/* Create the file or start the program. */
extern void sc_sink_open(ScSink *sink);

/* Tell the client, if that is the sink, that data begins or has ended. */
extern void sc_sink_begin(const ScSink *sink, int nfields, bool binary);
extern void sc_sink_end(const ScSink *sink);

/* For the client, the bytes are one CopyData message. */
extern void sc_sink_write(ScSink *sink, const char *data, size_t len);

/* Send the client one message per row; each follows its length, a uint32. */
extern void sc_sink_write_rows(ScSink *sink, const char *rows, size_t len);

extern void sc_sink_close(ScSink *sink);

/*
 * Let go of the program after an error; a file is closed with the transaction.
 * If "patient", it may take its time over what it has until an interrupt
 * comes.
 */
extern void sc_sink_abandon(ScSink *sink, bool patient);

/* sink_program.c, for sink.c */
extern void sc_sink_start_program(ScSink *sink);
extern void sc_sink_end_program(ScSink *sink);
extern bool sc_sink_interrupted(void);

#endif /* SC_SINK_H */

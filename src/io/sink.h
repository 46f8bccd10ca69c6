/*-------------------------------------------------------------------------
 *
 * sink.h
 *	  Where the bytes of a COPY TO go: a file, a program or the client.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_SINK_H
#define SC_IO_SINK_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

#include "io/compress/codec.h"
#include "io/program.h"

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
	bool compressed;
	uint64 bytes; /* written so far */

	/* These may be set between sc_sink_init() and sc_sink_open(). */
	bool binary;   /* is the client told that the data is not text? */
	bool in_place; /* is a file written as core does, not whole or never? */

	List *files;  /* an ScOutputFile for each so far */
	FILE *stream; /* the last one's, while it is open */
	ScProgram program;
	int pipe;  /* the program's, or the file if it is a pipe; or -1 */
	bool torn; /* was a write cut short, so that none may follow? */

	/* Set by sc_sink_note_failure() */
	bool failing;
	TimestampTz give_up_at;
} ScSink;

static inline ScSinkKind
sc_sink_kind(const char *name, bool is_program)
{
	if (name == NULL)
		return SC_SINK_CLIENT;
	return is_program ? SC_SINK_PROGRAM : SC_SINK_FILE;
}

/* This raises no error.  After it, sc_sink_abandon() may be called. */
extern void sc_sink_init(ScSink *sink, ScSinkKind kind, const char *name,
						 bool compressed);

/*
 * Create the file, start the program, or tell the client that data begins.
 * The current memory context must last until sc_sink_abandon().
 */
extern void sc_sink_open(ScSink *sink, int nfields);

/* For the client, the bytes are one CopyData message. */
extern void sc_sink_write(ScSink *sink, const char *data, size_t len);

/* Send the client one message per row; each follows its length, a uint32. */
extern void sc_sink_write_rows(ScSink *sink, const char *rows, size_t len);

/* Push what has been written out of this process. */
extern void sc_sink_flush(ScSink *sink);

/* Tell the client, if that is the sink, that the data has ended. */
extern void sc_sink_end(const ScSink *sink);

/* Close the file, and go on in another.  The same holds for the memory. */
extern void sc_sink_next_file(ScSink *sink, const char *name);

/* Put the files in place, or wait for the program and report its failure. */
extern void sc_sink_close(ScSink *sink);

/*
 * An error is on its way.  From here on, writing raises no other, and waits
 * only for a moment if a pipe is full.
 */
extern void sc_sink_note_failure(ScSink *sink);

/*
 * Stop the program and discard unfinished files, after an error or at the exit
 * of the process.  This raises no error, and may be repeated.
 */
extern void sc_sink_abandon(ScSink *sink);

/* The codec that a file's name asks for.  One that we lack is an error. */
extern ScCompression sc_compression_for_output(const char *filename);

#endif /* SC_IO_SINK_H */

/*-------------------------------------------------------------------------
 *
 * input.h
 *	  The stack of streams for one source, as the backend handles it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_INPUT_H
#define SC_IO_INPUT_H

#include "io/compress/codec.h"
#include "io/source.h"

typedef struct ScInput ScInput;

/* How a source's bytes are to be turned into text. */
typedef struct ScInputSpec
{
	ScCompression compression;
	bool binary;		  /* is there no text, so that the rest is unused? */
	int encoding;		  /* -1 for the client's */
	bool forgiving;		  /* are byte-order marks obeyed, and hints given? */
	bool replace_invalid; /* are bad characters replaced, not marked? */
} ScInputSpec;

/*
 * Open a source in the current memory context, but read nothing yet.  The
 * result must be passed to sc_input_close(), after an error too.
 */
extern ScInput *sc_input_open(const ScSourceSpec *source,
							  const ScInputSpec *spec);

/*
 * Look at the first bytes, waiting for no more than it takes, and stack the
 * layers that they call for.  The stream gives text in the database encoding.
 */
extern ScStream *sc_input_start(ScInput *input, ScValidation *validation);

/* Sleep until the source may have more.  Interrupts are served. */
extern void sc_input_wait(ScInput *input);

/* Raise the error behind SC_READ_FAILED. */
extern void sc_input_raise_failure(ScInput *input);

/*
 * Raise core's error for the bad character at "bad", which validation found;
 * len bytes follow in the buffer, at least SC_LONGEST_BAD_CHAR unless input
 * ends.
 */
extern void sc_input_raise_encoding(ScInput *input, const char *bad,
									size_t len);

/* Put a line's bad characters back as they were, and return its new length. */
extern size_t sc_input_restore_bad_chars(const ScInput *input, char *line,
										 size_t len);

/*
 * After an end marker, once no other thread reads: discard what the client
 * still sends, and verify the rest of a compressed stream.
 */
extern void sc_input_drain(ScInput *input);

/*
 * Corrupt compressed data can decode to bad rows long before a checksum gives
 * it away.  So when a row has caused an error and no other thread reads, this
 * reads on for a moment, and reports that instead if it finds any.
 */
extern void sc_input_check_integrity(ScInput *input);

/* The source's own bytes read so far.  Safe while another thread reads. */
extern uint64 sc_input_bytes(const ScInput *input);

/* How many it has in all, or zero if that is not known. */
extern uint64 sc_input_size(const ScInput *input);

/* How many bad characters have been replaced.  Ask when no thread reads. */
extern uint64 sc_input_replaced(const ScInput *input);

/*
 * Reading has gone well, and no other thread reads any more.  Wait for a
 * program, and raise an error if it has failed.
 */
extern void sc_input_finish(ScInput *input);

/*
 * Let go of the source and of library state, once no other thread reads.  A
 * program that is still running is stopped.  This raises no error, and may be
 * repeated.
 */
extern void sc_input_close(ScInput *input);

#endif /* SC_IO_INPUT_H */

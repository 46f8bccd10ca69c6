/*-------------------------------------------------------------------------
 *
 * input.h
 *	  The stack of streams for one COPY FROM, as the backend handles it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_INPUT_H
#define SC_INPUT_H

#include "commands/copy.h"

#include "io/codec.h"
#include "io/stream.h"

typedef struct ScInput ScInput;

/*
 * What is left to check in the stream's bytes.  A layer that converts or
 * verifies an encoding does not stop at a bad character.  It puts a "flaw" in
 * its place: a NUL, then non-ASCII bytes that describe the character.  So bad
 * input of every kind is found by one search, and can be skipped by the row.
 */
typedef enum ScValidation
{
	SC_VALIDATE_NUL,
	SC_VALIDATE_UTF8
} ScValidation;

/*
 * What to pass to BeginCopyFrom() as data_source_cb.  It is NULL unless the
 * client is to send data in a named codec.  Then it keeps core from asking for
 * text, and sc_input_open() asks for binary, which psql passes on unchanged.
 */
extern copy_data_source_cb sc_input_placeholder(const CopyStmt *stmt,
												ScCompression compression);

/*
 * Take over the source that BeginCopyFrom() opened.  This reads nothing and
 * keeps its own copy of what it needs from cstate.  "forgiving" allows
 * byte-order marks.
 */
extern ScInput *sc_input_open(CopyFromState cstate, ScCompression compression,
							  bool forgiving);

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

/* Undo the flaws in a line, in place, and return its new length. */
extern size_t sc_input_restore_bad_chars(const ScInput *input, char *line,
										 size_t len);

/*
 * After an end marker, once no other thread reads: discard what the client
 * still sends, and verify the rest of a compressed stream.
 */
extern void sc_input_drain(ScInput *input);

/*
 * Damaged compressed data can decode to bad rows long before a checksum gives
 * it away.  So when a row has caused an error and no other thread reads, this
 * reads on for a moment, and raises the damage instead if it finds any.
 */
extern void sc_input_check_integrity(ScInput *input);

/* The source's own bytes read so far.  Safe while another thread reads. */
extern uint64 sc_input_bytes(const ScInput *input);

/* Has the source itself ended?  Ask only when no other thread reads. */
extern bool sc_input_reached_eof(const ScInput *input);

/*
 * Free library state, once no other thread reads.  A program that has neither
 * ended nor been drained is stopped, so that the abort need not wait for it.
 * Raises no error, and may be repeated.
 */
extern void sc_input_close(ScInput *input);

#endif /* SC_INPUT_H */

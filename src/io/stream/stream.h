/*-------------------------------------------------------------------------
 *
 * stream.h
 *	  Bytes on their way in.  Streams stack: source, decompression, encoding.
 *
 * Input is read ahead, yet an earlier row's error must win over a later
 * fault.  So a stream never raises an error about its data.  It delivers all
 * bytes before the fault and then returns SC_READ_FAILED, and the reader
 * raises the failure when it gets that far.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_STREAM_STREAM_H
#define SC_IO_STREAM_STREAM_H

#include "pure.h"

/*
 * This many bytes of a stand-in describe its first character; see bad_char.h.
 */
#define SC_LONGEST_BAD_CHAR 12

typedef enum ScReadStatus
{
	SC_READ_DATA,  /* at least one byte */
	SC_READ_LATER, /* none yet */
	SC_READ_END,   /* this and the next repeat on every later call */
	SC_READ_FAILED
} ScReadStatus;

typedef struct ScStream ScStream;

struct ScStream
{
	/*
	 * Put up to "room" bytes in dest and their number in *len, which is zero
	 * unless the status is SC_READ_DATA.  This never waits for input.  One
	 * call does a bounded amount of work, so SC_READ_LATER can also mean that
	 * input was used up without result.
	 */
	ScReadStatus (*read)(ScStream *stream, char *dest, size_t room,
						 size_t *len);

	ScStream *upstream; /* NULL for a source */
	bool backend_only;	/* does this layer call PostgreSQL? */
};

/*
 * This says what is left to check in the stream's bytes.  After a layer that
 * converts or verifies, that is only NUL, with which each stand-in for a bad
 * character starts; see io/encoding/bad_char.h.
 */
typedef enum ScValidation
{
	SC_VALIDATE_NUL,
	SC_VALIDATE_UTF8,
	SC_VALIDATE_NOTHING /* the bytes are not text */
} ScValidation;

#endif /* SC_IO_STREAM_STREAM_H */

/*-------------------------------------------------------------------------
 *
 * read_buffer.h
 *	  Bytes that a layer has read from upstream and not yet used.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_STREAM_READ_BUFFER_H
#define SC_IO_STREAM_READ_BUFFER_H

#include "io/stream/stream.h"

typedef struct ScReadBuffer
{
	char *buffer;
	size_t size;
	const char *next;
	size_t len; /* of the unused bytes at "next" */
} ScReadBuffer;

static inline ScReadBuffer
sc_read_buffer(char *buffer, size_t size)
{
	return (ScReadBuffer){.buffer = buffer, .size = size, .next = buffer};
}

/* Mark some bytes as used. */
static inline void
sc_read_buffer_skip(ScReadBuffer *input, size_t len)
{
	sc_assert(len <= input->len);
	input->next += len;
	input->len -= len;
}

/*
 * Move the unused bytes to the front, and add what one read of "upstream"
 * gives.  The unused bytes must not fill the buffer.
 */
extern ScReadStatus sc_read_buffer_fill(ScReadBuffer *input,
										ScStream *upstream);

/*
 * A lookahead is a layer that changes nothing, but lets its owner see the
 * first bytes, or skip them, before anybody reads the stream.
 */
#define SC_LOOKAHEAD_SIZE 16

typedef struct ScLookahead
{
	ScStream stream;
	ScReadBuffer input;
	char buffer[SC_LOOKAHEAD_SIZE];
} ScLookahead;

extern void sc_lookahead_init(ScLookahead *lookahead, ScStream *upstream);

#endif /* SC_IO_STREAM_READ_BUFFER_H */

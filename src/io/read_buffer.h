/*-------------------------------------------------------------------------
 *
 * read_buffer.h
 *	  Bytes that a layer has read from upstream and not yet used.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_BUFFER_H
#define SC_READ_BUFFER_H

#include "io/stream.h"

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

static inline void
sc_read_buffer_skip(ScReadBuffer *intake, size_t len)
{
	intake->next += len;
	intake->len -= len;
}

/* Add what one read gives.  The unused bytes must not fill the buffer. */
extern ScReadStatus sc_read_buffer_fill(ScReadBuffer *intake,
										ScStream *upstream);

/* A layer that changes nothing, but lets its owner see the first bytes. */
#define SC_LOOKAHEAD_SIZE 16

typedef struct ScLookahead
{
	ScStream stream;
	ScReadBuffer intake;
	char buffer[SC_LOOKAHEAD_SIZE];
} ScLookahead;

extern void sc_lookahead_init(ScLookahead *lookahead, ScStream *upstream);

#endif /* SC_READ_BUFFER_H */

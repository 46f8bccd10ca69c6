/*-------------------------------------------------------------------------
 *
 * intake.h
 *	  Bytes that a layer has read from upstream and not yet used.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_INTAKE_H
#define SC_INTAKE_H

#include "io/stream.h"

typedef struct ScIntake
{
	char *buffer;
	size_t size;
	const char *next;
	size_t len; /* of the unused bytes at "next" */
} ScIntake;

static inline ScIntake
sc_intake(char *buffer, size_t size)
{
	return (ScIntake){.buffer = buffer, .size = size, .next = buffer};
}

static inline void
sc_intake_skip(ScIntake *intake, size_t len)
{
	intake->next += len;
	intake->len -= len;
}

/* Add what one read gives.  The unused bytes must not fill the buffer. */
extern ScReadStatus sc_intake_fill(ScIntake *intake, ScStream *upstream);

/* A layer that changes nothing, but lets its owner see the first bytes. */
#define SC_LOOKAHEAD_SIZE 16

typedef struct ScLookahead
{
	ScStream stream;
	ScIntake intake;
	char buffer[SC_LOOKAHEAD_SIZE];
} ScLookahead;

extern void sc_lookahead_init(ScLookahead *lookahead, ScStream *upstream);

#endif /* SC_INTAKE_H */

/*-------------------------------------------------------------------------
 *
 * ring.h
 *	  A stream that helper threads can read, fed by the backend from one that
 *	  they cannot.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_STREAM_RING_H
#define SC_IO_STREAM_RING_H

#include <stdatomic.h>

#include "io/stream/stream.h"

/* A ring has one writer, which is the backend, and one reader at a time. */
typedef struct ScRing
{
	ScStream stream;
	char *data;
	size_t size;
	_Atomic uint64_t written;
	_Atomic uint64_t taken;
	_Atomic ScReadStatus status; /* of the last read from upstream */
	bool bypassed;				 /* is the backend the only thread left? */
} ScRing;

/*
 * Put the ring above the topmost layer of *stack that only the backend may
 * call, if there is one.  Returns false if memory is short.
 */
extern bool sc_ring_insert(ScRing *ring, ScStream **stack, size_t size);

/*
 * Move what has arrived into the ring.  Only the backend may call this.  It
 * does nothing if the ring was not inserted.
 */
extern void sc_ring_pump(ScRing *ring);

/* Would a read give anything but SC_READ_LATER? */
extern bool sc_ring_has_news(ScRing *ring);

extern void sc_ring_free(ScRing *ring);

#endif /* SC_IO_STREAM_RING_H */

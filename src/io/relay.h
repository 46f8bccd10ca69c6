/*-------------------------------------------------------------------------
 *
 * relay.h
 *	  A stream that helper threads can read, fed by the backend from one that
 *	  they cannot.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_RELAY_H
#define SC_RELAY_H

#include <stdatomic.h>

#include "io/stream.h"

/* A ring with one writer, and one reader at a time. */
typedef struct ScRelay
{
	ScStream stream;
	char *ring;
	size_t size;
	_Atomic uint64_t written;
	_Atomic uint64_t taken;
	_Atomic ScReadStatus status; /* of the last read from upstream */
	bool bypassed;				 /* is the backend the only thread left? */
} ScRelay;

/*
 * Put the relay above the topmost layer of *stack that only the backend may
 * call, if there is one.  Returns false if memory is short.
 */
extern bool sc_relay_insert(ScRelay *relay, ScStream **stack, size_t size);

/* For the backend: pass on what has arrived.  Does nothing if not inserted. */
extern void sc_relay_pump(ScRelay *relay);

/* Would a read give anything but SC_READ_LATER? */
extern bool sc_relay_has_news(ScRelay *relay);

extern void sc_relay_free(ScRelay *relay);

#endif /* SC_RELAY_H */

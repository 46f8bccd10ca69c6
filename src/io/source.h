/*-------------------------------------------------------------------------
 *
 * source.h
 *	  The bottom of a stack of streams: a file, a program or the client.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SOURCE_H
#define SC_SOURCE_H

#include <stdatomic.h>

#include "commands/copy.h"

#include "io/stream.h"

/*
 * A wait lasts no longer than this, because another thread may take the bytes
 * that would have ended it.
 */
#define SC_SOURCE_WAIT_MS 100

typedef struct ScSource ScSource;

typedef struct ScSourceRoutine
{
	/* As a stream's, but never called again after an end or a failure. */
	ScReadStatus (*read)(ScSource *source, char *dest, size_t room,
						 size_t *len);

	/* Sleep until there may be more, or the latch is set. */
	void (*wait)(ScSource *source);

	void (*raise_failure)(ScSource *source);

	/* The COPY has failed before the source ended.  May be NULL. */
	void (*abandon)(ScSource *source);
} ScSourceRoutine;

struct ScSource
{
	ScStream stream;
	const ScSourceRoutine *routine;
	_Atomic ScReadStatus status; /* of the last read */
	_Atomic uint64 bytes;
};

extern void sc_source_init(ScSource *source, const ScSourceRoutine *routine,
						   bool backend_only);

/* Read what BeginCopyFrom() opened.  EndCopyFrom() still closes it. */
extern ScSource *sc_file_source(FILE *file, bool is_program);
extern ScSource *sc_client_source(void);

/* Start the client sending, in place of core, which would ask for text. */
extern void sc_client_ask_for_binary(int columns);

#endif /* SC_SOURCE_H */

/*-------------------------------------------------------------------------
 *
 * chunker.h
 *	  From a stream of bytes to batches of validated, split records.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_CHUNKER_H
#define SC_CHUNKER_H

#include "syntax/batch.h"
#include "io/stream.h"

typedef struct ScChunker
{
	/* Set by the owner; zero the rest. */
	ScStream *stream;
	const ScKernel *kernel;
	ScLineRules rules;
	size_t chunk_size;
	size_t max_line_size;
	bool validate_utf8; /* otherwise only NUL is invalid */
	bool tolerant;		/* pass bad lines on, instead of stopping at one */

	ScBuffer leftover; /* read, but in no batch yet */
	size_t leftover_len;
	ScReadStatus status; /* of the last read */

	/* About the batch in the making */
	bool under_way;
	ScLine first_line;
	bool has_bad_char; /* does its unfinished record hold a bad character? */
} ScChunker;

typedef enum ScProgress
{
	SC_PROGRESS_DONE,
	SC_PROGRESS_SOME,	/* call again */
	SC_PROGRESS_STARVED /* call again when there is more input */
} ScProgress;

/* Work on the next batch for a short while; pass the same one until done. */
extern ScProgress sc_chunker_fill(ScChunker *chunker, ScBatch *batch);

/*
 * Before the first batch: read more into the leftover, for the caller to look
 * at, and drop bytes from its start.  Returns false if memory is short.
 */
extern bool sc_chunker_peek(ScChunker *chunker);
extern void sc_chunker_skip(ScChunker *chunker, size_t len);

/* The length of the valid start of a text. */
extern size_t sc_chunker_validate(const ScChunker *chunker, const char *text,
								  size_t len);

#endif /* SC_CHUNKER_H */

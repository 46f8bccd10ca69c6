/*-------------------------------------------------------------------------
 *
 * chunker.h
 *	  From a stream of bytes to batches of validated, split records.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_CHUNKER_H
#define SC_SYNTAX_CHUNKER_H

#include "io/stream/stream.h"
#include "syntax/batch.h"

typedef struct ScSplitter ScSplitter;

/*
 * The part of a syntax that finds records in text.  Its callbacks are pure,
 * and run on any thread, but on one at a time and for one batch after another.
 * Each record that they add to batch->split has at least one field.
 */
struct ScSplitter
{
	/* Begin a batch, whose text starts with a record. */
	void (*start)(ScSplitter *splitter, ScBatch *batch);

	/*
	 * Add the records that end within the first batch->valid bytes.  This is
	 * called again as that grows, and must then resume, not start over.
	 * "at_end" says that no input follows those bytes.  Returns SC_BATCH_MORE,
	 * SC_BATCH_NO_MEMORY, or, for a batch without records, SC_BATCH_BAD_LINE.
	 */
	ScBatchStatus (*split)(ScSplitter *splitter, ScBatch *batch, bool at_end);

	/*
	 * The batch has no record, and its text is the last line of the input,
	 * which has no line ending.  Make a record of it, if it is one, and return
	 * SC_BATCH_END.  Or return one of the errors above.
	 */
	ScBatchStatus (*finish)(ScSplitter *splitter, ScBatch *batch);
};

typedef struct ScChunker
{
	/* The owner sets these, and zeroes the rest. */
	ScStream *stream;
	ScSplitter *splitter;
	const ScKernel *kernel;
	size_t chunk_size;
	size_t max_line_size;
	bool validate_utf8; /* otherwise only NUL is invalid */
	bool binary;		/* is nothing invalid? */
	bool tolerant;		/* pass bad lines on, instead of stopping at one */

	/* What was looked at ahead, or given back, is read from here before the
	 * stream. */
	ScBuffer sample;
	size_t sample_len;
	size_t sample_used;

	ScBuffer leftover; /* the start of a record that the last batch had */
	size_t leftover_len;
	ScReadStatus status; /* of the last read */

	/* About the batch in the making */
	bool under_way;
	size_t bad_end; /* just past a bad character that is in no record yet */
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
 * Before the first batch: read more into the sample, for the caller to look
 * at, and drop bytes from its start.  Returns false if memory is short.
 */
extern bool sc_chunker_peek(ScChunker *chunker);
extern void sc_chunker_skip(ScChunker *chunker, size_t len);

extern void sc_chunker_free(ScChunker *chunker);

/* The length of the valid start of a text. */
extern size_t sc_chunker_validate(const ScChunker *chunker, const char *text,
								  size_t len);

#endif /* SC_SYNTAX_CHUNKER_H */

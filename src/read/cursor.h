/*-------------------------------------------------------------------------
 *
 * cursor.h
 *	  Stepping through the records of one source.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_CURSOR_H
#define SC_READ_CURSOR_H

#include "lib/stringinfo.h"

#include "io/input.h"
#include "read/pipeline.h"
#include "read/spec.h"

/*
 * Others may read these members, but only this header and cursor.c set them,
 * except while routine.c makes the records.
 */
typedef struct ScCursor
{
	ScInput *input; /* NULL unless a source is open */
	const ScSyntax *syntax;
	ScParser *parser;
	ScPipeline pipeline;

	ScBatch *batch;		 /* NULL before the first */
	uint32 next;		 /* index of the record after the current one */
	uint32 counted;		 /* quoted line breaks in the batch before that */
	uint64 lineno;		 /* of the current record's last line */
	uint64 consumed;	 /* bytes of text in the batches before this one */
	int threads;		 /* how many to ask for, when the time comes */
	bool spread;		 /* have they been asked for? */
	StringInfoData head; /* its first records, for a hint */
	bool head_is_cut;	 /* has a record been left out of those? */
} ScCursor;

/* Open a source in the current memory context, with a zeroed cursor. */
extern void sc_cursor_open(ScCursor *cursor, const ScReadSpec *spec,
						   const ScSourceSpec *source, ScParser *parser);

/*
 * Set up the chunker's stream, unless that has been done.  This waits for the
 * first bytes, so it is put off until they are needed.
 */
extern void sc_cursor_start(ScCursor *cursor);

/* Let a syntax see the first bytes, before any batch is asked for. */
extern void sc_cursor_inspect(ScCursor *cursor);

/*
 * Build tuples with this layout, on up to this many threads if the input is
 * long.  Once helpers have been started, the layout cannot be changed.
 */
extern void sc_cursor_use_layout(ScCursor *cursor, const ScLayout *layout,
								 int threads);

/*
 * Let go of any batch, whose status is SC_BATCH_MORE, and work for a short
 * while on the next; cursor->batch is set once that is ready.  Returns false
 * if there is nothing to do but wait for input, and we may not.
 */
extern bool sc_cursor_fetch(ScCursor *cursor, bool may_wait);

/* See that the next record's tuple has been built. */
extern void sc_cursor_build(ScCursor *cursor);

/*
 * After an error, with the helpers joined: return the sample of an
 * ScAdviceRequest, which takes reading on for a moment.  "from" is the index
 * of the faulty record, or the batch's number of records.
 */
extern ScText sc_cursor_sample(ScCursor *cursor, uint32 from, bool *at_end);

/*
 * Join the helpers.  The backend then has the input to itself, however much
 * more of it is read.
 */
extern void sc_cursor_stop(ScCursor *cursor);

/* Close the source and zero the cursor.  This raises no error. */
extern void sc_cursor_close(ScCursor *cursor);

static inline bool
sc_cursor_has_record(const ScCursor *cursor)
{
	return cursor->batch != NULL &&
		   cursor->next < cursor->batch->split.nrecords;
}

/* Move to the next record, and return its index. */
static inline uint32
sc_cursor_step(ScCursor *cursor)
{
	uint32 counted;

	Assert(sc_cursor_has_record(cursor));
	counted = cursor->batch->split.records[cursor->next].counted;
	cursor->lineno += 1 + counted - cursor->counted;
	cursor->counted = counted;
	return cursor->next++;
}

/* The record that was last stepped to. */
static inline ScLineRef
sc_cursor_line(const ScCursor *cursor)
{
	uint32 index = cursor->next - 1;
	uint32 before;

	Assert(cursor->batch != NULL && cursor->next > 0);
	before = index == 0 ? 0 : cursor->batch->split.records[index - 1].counted;
	return (ScLineRef){cursor->batch, index,
					   cursor->lineno - (int32) (cursor->counted - before)};
}

#endif /* SC_READ_CURSOR_H */

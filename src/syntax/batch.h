/*-------------------------------------------------------------------------
 *
 * batch.h
 *	  A cache-sized run of whole records, and the tuples built from them.
 *
 * A batch is touched by one thread at a time.  Its memory is from malloc(),
 * since helper threads enlarge it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_BATCH_H
#define SC_SYNTAX_BATCH_H

#include "kernel/kernel.h"

/* This goes with the kernels' record flags: it holds an invalid character. */
#define SC_RECORD_BAD_CHAR 0x100
/* So does this: it is a comment. */
#define SC_RECORD_COMMENT 0x200

/*
 * An offset takes four times the memory of the delimiter that it stands for.
 * So where a long line has more fields than this, which is more than anything
 * has a use for, many of the rest are merged into one.
 */
#define SC_KEPT_FIELDS 131072

typedef struct ScText
{
	const char *data;
	size_t len;
} ScText;

typedef struct ScBuffer
{
	char *data;
	size_t size; /* usable bytes; padding follows */
} ScBuffer;

/* How a file ends its lines. */
typedef enum ScEnding
{
	SC_ENDING_UNKNOWN,
	SC_ENDING_LF,
	SC_ENDING_CRLF,
	SC_ENDING_CR
} ScEnding;

/* What follows a batch's records.  Only a last batch can be without any. */
typedef enum ScBatchStatus
{
	SC_BATCH_MORE,
	SC_BATCH_END,
	SC_BATCH_BAD_LINE,	/* a bad line ending, marker or character */
	SC_BATCH_LONG_LINE, /* more than the limit without a line ending */
	SC_BATCH_FAILURE,	/* of the stream */
	SC_BATCH_NO_MEMORY
} ScBatchStatus;

/* The backend has work to do on the values: see ScSyntax.decode. */
#define SC_ROW_INCOMPLETE 0x01
/* The line may be no row at all, or a bad one: see ScSyntax.examine. */
#define SC_ROW_DOUBTFUL 0x02

/* What has been made of a record. */
typedef struct ScRow
{
	char *tuple;  /* a HeapTupleHeader; NULL if none could be built */
	uint32_t len; /* of the tuple */
	uint32_t line_len : 30; /* without the line ending */
	uint32_t flags : 2;
} ScRow;

typedef struct ScBatch
{
	ScBuffer text;
	size_t len;		 /* bytes in it, with the start of the next record */
	size_t valid;	 /* how many of them have been validated */
	ScEnding ending; /* the style in force for its records */
	bool sealed;	 /* must further records wait for the next batch? */
	ScBatchStatus status;

	/*
	 * Can records share a line?  ScRecord.counted then grows by one less than
	 * the line feeds from a record's start to the next's, which may be by -1.
	 * An empty record only fills the space between others.  Once a batch is
	 * like this, so are all later ones of its source.
	 */
	bool free_form;

	/*
	 * A copy of the text with only what counts for splitting, if one is made
	 */
	ScBuffer masked;
	bool is_masked;

	ScSplit split;
	ScBuffer fields; /* the memory of the split's arrays */
	ScBuffer records;
	uint32_t dropped_fields; /* of the first record, beyond SC_KEPT_FIELDS */

	/* Tuples are built a window at a time, which ends before "nbuilt". */
	ScBuffer rows; /* an ScRow per record */
	ScBuffer tuples;
	uint32_t nbuilt;
} ScBatch;

/* One record of a batch, laid out for reading. */
typedef struct ScRecordView
{
	const char *text; /* the batch's */
	const ScField *fields;
	uint32_t nfields;
	uint32_t start; /* offsets in the text, without the line ending */
	uint32_t end;
	uint32_t flags;
} ScRecordView;

static inline ScRecordView
sc_batch_record(const ScBatch *batch, uint32_t index)
{
	const ScRecord *record = &batch->split.records[index];
	uint32_t first_field = index == 0 ? 0 : record[-1].next_field;
	ScRecordView view;

	sc_assert(index < batch->split.nrecords);
	sc_assert(record->next_field > first_field);
	view.text = batch->text.data;
	view.fields = batch->split.fields + first_field;
	view.nfields = record->next_field - first_field;
	view.start = index == 0 ? 0 : record[-1].next;
	view.end = view.fields[view.nfields - 1] & SC_FIELD_OFFSET;
	view.flags = record->flags;
	return view;
}

/* The text to be scanned.  Values are always taken from the real one. */
static inline const char *
sc_batch_structure(const ScBatch *batch)
{
	return batch->is_masked ? batch->masked.data : batch->text.data;
}

static inline ScRow *
sc_batch_rows(const ScBatch *batch)
{
	return (ScRow *) batch->rows.data;
}

/* Make room, keeping the content.  Returns false if memory is short. */
extern bool sc_buffer_reserve(ScBuffer *buffer, size_t size);
extern void sc_buffer_free(ScBuffer *buffer);

/* Give its memory to a buffer that has none. */
extern void sc_buffer_move(ScBuffer *to, ScBuffer *from);

/*
 * Make room in the split's arrays for what this many more bytes could hold.
 * Returns false if memory is short.
 */
extern bool sc_batch_reserve_entries(ScBatch *batch, size_t more);

/*
 * Have a kernel extend the split up to an offset in the text.  Returns false
 * if memory is short.
 */
extern bool sc_batch_split(ScBatch *batch, const ScKernel *kernel,
						   const ScDialect *dialect, size_t limit);

/* Has a long line made the batch much larger than usual? */
extern bool sc_batch_is_oversized(const ScBatch *batch);

/* The size of all its buffers. */
extern size_t sc_batch_memory(const ScBatch *batch);

/* Give its buffers to a batch that has none.  Both are then as good as new. */
extern void sc_batch_move_memory(ScBatch *to, ScBatch *from);

/* Free its memory, which leaves it ready for use. */
extern void sc_batch_free(ScBatch *batch);

#endif /* SC_SYNTAX_BATCH_H */

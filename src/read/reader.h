/*-------------------------------------------------------------------------
 *
 * reader.h
 *	  The backend's side of reading: one row after another, with core's errors.
 *
 *	reader.c	batches, lines and the end of input
 *	screen.c	lines that may not be rows
 *	header.c	what comes before the rows
 *	columns.c	the layout, input functions and defaults
 *	row.c		what the fast paths left undone
 *	tolerate.c	bad rows that do not stop the load
 *	hint.c		advice to go with an error
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READER_H
#define SC_READER_H

#include "access/htup.h"
#include "commands/copyfrom_internal.h"

#include "read/pipeline.h"
#include "io/input.h"
#include "statement/copy.h"
#include "load/guard.h"
#include "load/rejects.h"

/* Hints look at no more of a line than this. */
#define SC_HINT_SAMPLE 65536

/* What the backend needs to read a column, beside its ScColumn. */
typedef struct ScColumnInput
{
	Form_pg_attribute attr;
	FmgrInfo function;
	Oid ioparam;
	char category; /* pg_type.typcategory */
	ScGuardKind guard;
	ExprState *default_value; /* NULL if it has none, or needs none */

	/* The current row's field, where the tuple lacks its value */
	bool pending;
	ScFieldKind kind;
	char *text;
} ScColumnInput;

typedef struct ScReader
{
	struct ScReader *outer; /* that of a COPY around this one */
	ScCopy *copy;
	ScOptions *options;
	CopyFromState cstate; /* holds the position for core's error callback */
	MemoryContext context;
	ErrorContextCallback *outer_errors; /* those from around the statement */

	ScInput *input;
	bool from_client;
	ScPipeline pipeline;
	bool started;
	bool spread;	 /* have threads been asked for? */
	uint64 consumed; /* bytes of text */

	ScLayout layout;
	ScValueSettings *settings;
	ScColumnInput *inputs;
	int *column_of_field; /* -1 for a field that is ignored */
	List *defaulted;	  /* columns without a field that have a default */
	bool volatile_defaults;

	/* Called before the memory of tuples handed out so far is reused. */
	void (*before_reuse)(void *arg);
	void *before_reuse_arg;

	/* The current line */
	ScBatch *batch;
	uint32 next;	/* index of the record after it */
	uint32 counted; /* that record's ScRecord.counted starts from this */
	uint64 lineno;
	bool line_valid;
	bool show_every_line;	  /* is core's error callback the one in use? */
	uint64 open_quote_lineno; /* of a quote still open at the end, or 0 */
	ScLine line;			  /* if it was doubtful */
	bool at_marker;			  /* did it end the data? */
	bool finished;

	/* The current row, if it is one; t_data is NULL if there is no tuple. */
	HeapTupleData tuple;
	bool complete;
	uint32 line_len;
	bool interpreting; /* would an error now be about the row's text? */
	const ScColumnInput *converting; /* and if so, about which column? */

	char *header; /* the last header line, if any, for hints */
	int warnings;
	uint64 rows_read;
	uint64 rows_with_nulls_set;
	ScRejects *rejects; /* NULL without rejects_table */
} ScReader;

/* from_routine.c */
extern ScReader *sc_active_reader;

/* reader.c */
extern void sc_reader_init(ScReader *reader, ScCopy *copy,
						   CopyFromState cstate);

/* Move to the next line that is a row.  Returns false at the end. */
extern bool sc_reader_next_row(ScReader *reader);

/* For header.c: the same for any line, with no tuple. */
extern bool sc_reader_next_line(ScReader *reader);

/* For header.c: read more for a look ahead; false if there is no more. */
extern bool sc_reader_peek(ScReader *reader);

extern void sc_reader_close(ScReader *reader);

/* Is an error's context to show the text of the current line? */
extern void sc_reader_set_line_valid(ScReader *reader, bool valid);
extern void sc_reader_error_callback(void *reader);

static inline ScRecordView
sc_reader_record(const ScReader *reader)
{
	return sc_batch_record(reader->batch, reader->next - 1);
}

/* screen.c: is the doubtful line a row?  Raises its error, if it has one. */
extern bool sc_screen_line(ScReader *reader, bool is_header);

/* screen.c: raise the error for a batch's status. */
extern void sc_raise_batch_status(ScReader *reader);

/* header.c: read all that precedes the rows. */
extern void sc_read_header(ScReader *reader);

/* columns.c: lay out records with these columns; 0 is an ignored field. */
extern void sc_plan_markers(ScReader *reader);
extern void sc_plan_columns(ScReader *reader, List *attnums);

/*
 * row.c: the current row's values, in the current memory context or in its
 * tuple.  Returns false if the row is bad and has been set aside.
 */
extern bool sc_row_values(ScReader *reader, ExprContext *econtext,
						  Datum *values, bool *nulls);

/* row.c: a field's value as a C string; "column" may be NULL. */
extern ScFieldKind sc_row_field(const ScReader *reader,
								const ScRecordView *record, uint32 index,
								const ScColumn *column, char **value);

/* row.c: raise the error for a line that ends inside quotes. */
extern void sc_check_quotes_closed(const ScReader *reader);

/* tolerate.c: take a step; false if it failed and the row is rejected. */
extern bool sc_attempt(ScReader *reader, ScGuardKind guard, ScGuarded step,
					   void *arg);

/* tolerate.c: record the current line in the rejects table. */
extern void sc_reject_row(ScReader *reader, const ErrorData *error);

/* tolerate.c: tell of a bad value that ON_ERROR lets pass, and count it. */
extern void sc_note_skip(ScReader *reader);
extern void sc_count_bad_row(ScReader *reader);
extern void sc_note_null_set(ScReader *reader);

/* tolerate.c: the closing notices. */
extern void sc_report_bad_rows(ScReader *reader);

/* hint.c: advice on an error about the current row, or NULL. */
extern const char *sc_hint_for(const ScReader *reader, const ErrorData *error);

#endif /* SC_READER_H */

/*-------------------------------------------------------------------------
 *
 * internal.h
 *	  What the files of the reader share.
 *
 *	reader.c	its life, and the loops over batches and rows
 *	sources.c	one source after another, and their headers
 *	headers.c	what is remembered of those
 *	cursor.c	the records of one source
 *	pipeline.c	batches on their way, on one thread or several
 *	routine*.c	rows that a format's own CopyFromRoutine reads
 *	lines.c		lines that may not be rows
 *	position.c	records that are not a line each
 *	columns.c	the plan for fields, input functions and defaults
 *	transform.c	the plan for columns that are computed
 *	row.c		what the fast paths left undone
 *	convert.c	a value through its type's own function
 *	compute.c	a value through its transform
 *	merge.c		those values into the tuple
 *	presence.c	the columns that a line has left out
 *	bad_rows.c	bad rows that do not stop the reading
 *	errors.c	an error's context
 *	rethrow.c	an error's hint
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_INTERNAL_H
#define SC_READ_INTERNAL_H

#include "read/columns.h"
#include "read/cursor.h"
#include "read/position.h"
#include "read/reader.h"
#include "thread/cleanup.h"

/* The state that lasts for one source. */
typedef struct ScOpenSource
{
	MemoryContext context;
	int number;		  /* in the reader's list */
	const char *name; /* from sc_name_with_source() */
	text *file_name;  /* what a transform reads as _file, or NULL */
	ScParser *parser;
	ScCursor cursor;
	bool header_read;
	bool surveyed;	  /* has the syntax seen all the rows that it wants to? */
	bool width_known; /* has a line shown how many fields there are? */
	ScLineKind last_line; /* if that has ended the data */
	bool ended;			  /* has the last row been returned? */
	uint64 rows_before;	  /* the reader's counts when it was opened */
	uint64 bytes_before;
} ScOpenSource;

/* What the context and the hint of an error would say. */
typedef struct ScErrorState
{
	ScPlace place;
	int source;		  /* the number of the one that it is in */
	bool about_text;  /* is the line's own text being judged? */
	bool about_bytes; /* has reading stopped at a bad line? */
	int field;		  /* if so, the one being converted, or -1 */
	int depth; /* how many contexts the last report had; see rethrow.c */
	ErrorContextCallback *outer; /* the callbacks from around the reader */
} ScErrorState;

struct ScReader
{
	/* As they were given */
	const ScReadSpec *spec;
	const ScReadTarget *target;
	List *sources;
	ScBadRowSink *sink;

	MemoryContext context;
	ScCleanup cleanup;

	ScAssignments *assignments;		/* NULL without a transform */
	struct ScRoutineInput *routine; /* NULL if the syntax does without one */
	ScOpenSource source;
	ScColumns *columns; /* sources that map their fields alike share these */
	bool settings_changed;
	ScReadRow row;
	ScLineMap lines;

	ScSourceStats *by_source; /* one for each */
	List *column_list;		  /* the latest that a form has had */

	ScErrorState errors;
	ScNoticesSent notices;
	ScReadStats stats;
	double unfinished; /* as last given to sc_reader_hold_progress() */
	uint64 held_rows;  /* see sc_reader_hold_rows() */
	uint64 rows_with_nulls_set;
	bool told_of_bad_rows;
};

static inline const ScSourceSpec *
sc_source_spec(const ScReader *reader, int number)
{
	return list_nth(reader->sources, number);
}

/* sources.c: close the current source, if any, and open this one. */
extern void sc_open_source(ScReader *reader, int number);

/* sources.c: raise any error that shows only when the source is closed. */
extern void sc_finish_source(ScReader *reader);

/* sources.c: read all that precedes the rows, unless that has been done. */
extern void sc_read_header(ScReader *reader);

/*
 * sources.c: see that the cursor has a next record.  Returns false if the
 * source has none, and raises the error if a fault in the input comes first.
 */
extern bool sc_find_record(ScReader *reader);

/*
 * sources.c: the cursor has a next record.  Let the batch show how many fields
 * a row has, if that is still open, and then allow helper threads.
 */
extern void sc_settle_layout(ScReader *reader);

/* headers.c: check and keep the last header line of the current source. */
extern void sc_note_header(ScReader *reader, const ScLineRef *line);

/* headers.c: the width of the rows is settled, so complete their form. */
extern void sc_note_form(ScReader *reader);

/* headers.c: keep the bytes that must precede a bad row to read it again. */
extern void sc_keep_header(ScReader *reader, ScText header);

/* sources.c: bring the counts up to date, and tell the target. */
extern void sc_report_progress(ScReader *reader);

/*
 * lines.c: is the current line, which is a header or doubtful, a row?  This
 * raises its error, or sets it aside.
 */
extern bool sc_examine_line(ScReader *reader, bool is_header);

/* lines.c: raise the error for a batch that has stopped at a fault. */
extern void sc_raise_batch_status(ScReader *reader);

/* bad_rows.c: set aside the current row, which is not yet finished. */
extern void sc_reject_current_row(ScReader *reader, const ErrorData *error);

/* bad_rows.c: tell of a bad value that ON_ERROR lets pass. */
extern void sc_note_bad_value(ScReader *reader);

/* bad_rows.c: count a row that ON_ERROR skips. */
extern void sc_count_skipped_row(ScReader *reader);

/* errors.c: what the context of an error calls the target and a source. */
extern const char *sc_name_with_source(const ScReader *reader, int number);

/* errors.c: as much of a text as a message shows, in a new string. */
extern char *sc_shown_text(const char *text, size_t len);

#endif /* SC_READ_INTERNAL_H */

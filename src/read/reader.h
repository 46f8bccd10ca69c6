/*-------------------------------------------------------------------------
 *
 * reader.h
 *	  Sources in, batches of tuples out.
 *
 * A reader knows neither COPY nor tables.  It is used like this:
 *
 *	while (sc_reader_next_batch(reader))
 *	{
 *		while ((row = sc_reader_next_row(reader)) != NULL)
 *			... gather the row ...
 *		... use the rows, any of which can still be rejected ...
 *	}
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_READER_H
#define SC_READ_READER_H

#include "access/htup_details.h"
#include "nodes/execnodes.h"

#include "io/source.h"
#include "read/spec.h"
#include "util/catch.h"
#include "util/text.h"

typedef struct ScReader ScReader;

/* A record of one of the sources.  Later records have higher positions. */
typedef uint64 ScPosition;

/* A position has the number of its source above the bits of the line's. */
#define SC_LINE_BITS 40

static inline int
sc_position_source(ScPosition position)
{
	return (int) (position >> SC_LINE_BITS);
}

/* Where a row came from. */
typedef struct ScRowOrigin
{
	ScPosition position; /* good for as long as the reader is */
	uint32 record;		 /* good until the next batch is asked for */
} ScRowOrigin;

typedef struct ScReadRow
{
	/*
	 * If the row is complete, this is all of it.  It may be changed in place,
	 * and lasts until the next batch is asked for.  For any other row, call
	 * sc_reader_values().
	 */
	HeapTupleData tuple;
	bool complete;
	ScRowOrigin origin;
} ScReadRow;

/*
 * What a row's bytes do not say, and has to be known to read them again.
 * Consecutive sources share the members that are equal.
 */
typedef struct ScRowForm
{
	const bytea *header; /* the last header line, with its ending, or NULL */
	char delimiter;		 /* if it was detected; otherwise zero */
	List *column_list;	 /* String nodes, unless all columns have fields */
} ScRowForm;

/* A row that does not stop the reading. */
typedef struct ScBadRow
{
	int source;		  /* its number */
	const char *file; /* NULL if the source is not one */
	uint64 lineno;
	const char *column; /* NULL unless the fault is one column's */
	const char *value;	/* the text that the column has refused, or NULL */
	const ErrorData *error;
	const bytea *raw; /* the line without its ending */
	ScRowForm form;
} ScBadRow;

typedef struct ScBadRowSink ScBadRowSink;

struct ScBadRowSink
{
	const char *name; /* of the table, for the closing notice */

	/* Record a row.  Nothing in it lasts beyond the call. */
	void (*add)(ScBadRowSink *sink, const ScBadRow *row);
};

typedef struct ScReadStats
{
	uint64 rows;		/* all lines but headers, whatever became of them */
	uint64 rejected;	/* of those, the bad ones */
	uint64 bytes;		/* of the sources themselves, so far */
	uint64 total_bytes; /* and in all, as far as that is known */
	uint64 bytes_done; /* "bytes", less what sc_reader_hold_progress() holds */
	uint64 slow_values; /* that went through their type's own function */
	int threads;		/* the most that have worked at once */
} ScReadStats;

/* What is known of one source. */
typedef struct ScSourceStats
{
	uint64 rows; /* as above, once the source has ended */
	uint64 rejected;
	uint64 returned; /* by sc_reader_next_values() */
	ScRowForm form;
} ScSourceStats;

/* What the rows are for.  Each callback gets "arg". */
typedef struct ScReadTarget
{
	const char *name; /* for messages */
	TupleDesc desc;
	List *attnums; /* the columns that the input may supply */
	bool listed;   /* has the user named those, and so the fields? */

	/* A header that the sources must agree with, or NULL, and its file */
	const bytea *earlier_header;
	const char *earlier_file;

	/*
	 * Raise an error unless the input may supply these columns.  This is
	 * required, and is called for each source before a row of it is built.
	 */
	void (*authorize)(void *arg, List *attnums);

	/* Return a column's default expression, or NULL.  This may be NULL. */
	Expr *(*column_default)(void *arg, int attnum);

	/* Take note that the counts have moved.  This may be NULL. */
	void (*progress)(void *arg, const ScReadStats *stats);

	void *arg;
} ScReadTarget;

/*
 * Make a reader for a non-empty list of ScSourceSpec.  Without a sink, a bad
 * row is an error, unless spec->on_error covers it.  The arguments must last
 * as long as the reader, which must be passed to sc_reader_free(), after an
 * error too.
 */
extern ScReader *sc_reader_create(const ScReadSpec *spec,
								  const ScReadTarget *target, List *sources,
								  ScBadRowSink *sink);

/*
 * Open the first source and plan the columns.  This reads nothing, unless it
 * takes the header to know the columns.
 */
extern void sc_reader_start(ScReader *reader);

/*
 * Let go of the last batch, and get the next, which may have no rows.  Returns
 * false once all the sources have been read.  A batch has rows of one source.
 */
extern bool sc_reader_next_batch(ScReader *reader);

/* The batch's next row, or NULL.  The struct lasts until the next call. */
extern ScReadRow *sc_reader_next_row(ScReader *reader);

/*
 * Get the values of the row that was last returned, complete or not.  They lie
 * in its tuple or in the current memory context, which must be econtext's
 * per-tuple one.  Returns false if the row is bad and has been set aside.
 */
extern bool sc_reader_values(ScReader *reader, ExprContext *econtext,
							 Datum *values, bool *nulls);

/*
 * Make the tuple of that row complete instead, in "memory".  This is quicker
 * for a caller who wants a tuple.  The caller resets econtext between rows.
 * Returns false if the row is bad and has been set aside.
 */
extern bool sc_reader_complete_row(ScReader *reader, ExprContext *econtext,
								   MemoryContext memory);

/*
 * For those who have no use for batches: get the values of the next good row.
 * They last until the next call, which resets econtext.
 */
extern bool sc_reader_next_values(ScReader *reader, ExprContext *econtext,
								  Datum *values, bool *nulls);

/*
 * User code has run since the last row.  If it has changed a setting that
 * values depend on, those that were parsed ahead must not be used.
 */
extern void sc_reader_check_settings(ScReader *reader);

/* No more rows will be set aside: send the closing notices, once. */
extern void sc_reader_tell_of_bad_rows(ScReader *reader);

/*
 * All has gone well.  Tell of the bad rows, and raise any error that shows
 * only when the last source is closed.
 */
extern void sc_reader_finish(ScReader *reader);

/* Join any threads, and free everything.  This raises no error. */
extern void sc_reader_free(ScReader *reader);

/* ---- Questions, for after sc_reader_start() ---- */

extern const ScReadSpec *sc_reader_spec(const ScReader *reader);
extern const ScReadStats *sc_reader_stats(const ScReader *reader);

/* An array, in the order of the sources. */
extern const ScSourceStats *sc_reader_source_stats(const ScReader *reader);

/* The number of the source that the current batch is from. */
extern int sc_reader_source_number(const ScReader *reader);

/* What the tuple builder made of a row of the current batch. */
extern const ScRow *sc_reader_built_row(const ScReader *reader,
										ScRowOrigin origin);

/*
 * The layout of the current source.  It may be changed only until the first
 * batch of the source has been used up, since helpers start no sooner.
 */
extern ScLayout *sc_reader_layout(ScReader *reader);

/*
 * The attribute numbers of the columns that the current source supplies,
 * by its fields or through a transform.
 */
extern List *sc_reader_supplied_columns(const ScReader *reader);

/* Could finishing a row call a function that looks at the earlier ones? */
extern bool sc_reader_is_volatile(const ScReader *reader);

/* The planned defaults and transforms that finishing a row may evaluate. */
extern List *sc_reader_expressions(const ScReader *reader);

/* Could finishing a row start a subtransaction? */
extern bool sc_reader_needs_subtransactions(const ScReader *reader);

/* Is there a sink for bad rows? */
extern bool sc_reader_can_reject(const ScReader *reader);

/* ---- Errors (errors.c, bad_rows.c and rethrow.c) ---- */

/*
 * An error context callback, whose argument is the reader.  Callers keep it on
 * the stack while they read, and while they work on the rows.
 */
extern void sc_reader_error_context(void *reader);

/* Make that context name an earlier line, or the current row again. */
extern void sc_reader_point_at(ScReader *reader, ScPosition position);
extern void sc_reader_point_at_row(ScReader *reader);

/*
 * Say what share of the work for the input so far has been put off, so that
 * the progress that is reported leaves it out.  The report never goes back.
 */
extern void sc_reader_hold_progress(ScReader *reader, double unfinished);

/* Likewise, say how many of the rows read have not even been begun. */
extern void sc_reader_hold_rows(ScReader *reader, uint64 rows);

/* What it would show, for a caller whose own callback has to show it. */
typedef struct ScReadContext
{
	const char *name; /* the target's, and the file's if there are many */
	uint64 lineno;
	ScText line; /* its data is NULL if no line is to be shown */
} ScReadContext;

extern ScReadContext sc_reader_context(const ScReader *reader);

/*
 * Set aside a row of the current batch, as having caused this error.  There
 * must be a sink.  This raises an error if it is one row too many.
 */
extern void sc_reader_reject(ScReader *reader, ScRowOrigin origin,
							 const ErrorData *error);

/*
 * Take a step for the row that was last returned.  Returns false if that
 * raised an error, and there is a sink that has taken the row for it.
 */
extern bool sc_attempt(ScReader *reader, ScCatchLevel level, ScStep step,
					   void *arg);

/*
 * For a row that is kept beyond its batch: its line as a sink would get it, in
 * the current memory context, and the way to set it aside later.
 */
extern bytea *sc_reader_raw_line(const ScReader *reader, ScRowOrigin origin);
extern void sc_reader_reject_copy(ScReader *reader, ScPosition position,
								  const bytea *raw, const ErrorData *error);

/*
 * An error context callback that adds no context.  Beneath all the others of a
 * load, it lets sc_reader_rethrow() tell where a duplicate key was met.
 */
extern void sc_reader_watch_errors(void *arg);

/* Within PG_CATCH: throw the error again, or one that explains it better. */
extern void sc_reader_rethrow(ScReader *reader);

#endif /* SC_READ_READER_H */

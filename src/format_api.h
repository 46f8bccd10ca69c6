/*-------------------------------------------------------------------------
 *
 * format_api.h
 *	  How another extension adds a COPY format.  See docs/formats.md.
 *
 * This header is installed as extension/simdcopy/format_api.h.  A module that
 * uses it is not linked with simdcopy, and may be loaded before or after it:
 *
 *	static const SimdcopyApi *api;
 *
 *	void
 *	_PG_init(void)
 *	{
 *		api = simdcopy_register_format(&my_format);
 *	}
 *
 * A format is one or both of PostgreSQL 18's tables of callbacks, which are
 * called in the backend's own thread, in this order:
 *
 *	CopyFromInFunc, CopyToOutFunc
 *		Once for each field, to choose the function that converts it.
 *	CopyFromStart, CopyToStart
 *		At the start of each file, with the descriptor of the rows.  The
 *		current memory context lasts until the end of that file.
 *	CopyFromOneRow, CopyToOneRow
 *		For each row, in a memory context that is soon reset.  values[] and
 *		nulls[] are by column, and start out as nulls.  The format fills in
 *		the columns that have fields, and simdcopy evaluates the defaults of
 *		the others, so "econtext" is NULL.  All of a slot's values are valid.
 *	CopyFromEnd, CopyToEnd
 *		At the end of each file, unless there has been an error.
 *
 * The CopyFromState and CopyToState are not core's.  They are good only for
 * the calls below.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SIMDCOPY_FORMAT_API_H
#define SIMDCOPY_FORMAT_API_H

#include "fmgr.h"

#include "format_compat.h"

/* This changes whenever a module has to be compiled again. */
#define SIMDCOPY_FORMAT_VERSION 1

/* A format.  It and all that it points to must last as long as the process. */
typedef struct SimdcopyFormat
{
	const char *name;
	const CopyFromRoutine *from; /* NULL if it cannot be read */
	const CopyToRoutine *to;	 /* NULL if it cannot be written */

	/*
	 * A binary format is announced to clients as such, and its bytes are left
	 * alone.  Any other reads and writes valid text in the database encoding,
	 * and gets the option ENCODING.
	 */
	bool binary;

	/*
	 * Does CopyFromOneRow take no bytes but those of its own row?  Then they
	 * are shown in errors, and kept in a rejects table.  Placed after the
	 * bytes that CopyFromStart has taken, they must make a valid file.
	 */
	bool separate_rows;

	/*
	 * The names of the format's own options in each direction, ending in NULL.
	 * Either list may be NULL.  They hide any of simdcopy's of the same name.
	 */
	const char *const *from_options;
	const char *const *to_options;

	/*
	 * Raise an error unless these DefElems, the format's own options in a
	 * statement, are valid.  This is called before any file is touched, also
	 * if there are none.  It may be NULL.
	 */
	void (*check_options)(List *options, bool is_from);

	/* Only simdcopy's formats have paths that take many rows at a time. */
	const struct ScFormat *batch_paths;
} SimdcopyFormat;

/* What a format knows of the statement that it is working for. */
typedef struct SimdcopyRun
{
	void *state;   /* the format's own; NULL at the start of each file */
	List *options; /* the DefElems of its own options */
	List *attnums; /* for each field, the number of its column */
} SimdcopyRun;

/* The calls that a format may make from its callbacks. */
typedef struct SimdcopyApi
{
	/* ---- COPY FROM ---- */

	SimdcopyRun *(*from_run)(CopyFromState cstate);

	/*
	 * Take at least "minread" and at most "maxread" bytes of the input, and
	 * return how many.  That is less than minread only at its end.
	 */
	int (*get_data)(CopyFromState cstate, void *dest, int minread,
					int maxread);

	/*
	 * Take *len bytes without copying them.  At the end of the input, *len is
	 * lowered to what there is.  They last until more input is taken.
	 */
	const char *(*get_bytes)(CopyFromState cstate, int *len);

	/*
	 * Take the next line, which ends in LF, in CR LF or with the input.
	 * Returns NULL if there is none.  The line is without its ending, is not
	 * NUL-terminated, and lasts until more input is taken.  A client's last
	 * line does not count if it is psql's end marker.
	 */
	const char *(*get_line)(CopyFromState cstate, int *len);

	/*
	 * Set the column of a field, counted from zero, in values[] and nulls[].
	 * The bytes go to the input or receive function that CopyFromInFunc chose;
	 * "data" is NULL for a null.  If that refuses them, the row is bad.
	 */
	void (*convert_field)(CopyFromState cstate, int field, const char *data,
						  int len, Datum *values, bool *nulls);

	/*
	 * The row is bad.  Without a rejects table, that is an error.  With one,
	 * this returns; CopyFromOneRow then takes the rest of the row and returns
	 * true, and the row is set aside with the first reason given for it.
	 *
	 * An error that the format raises itself always ends the statement.  That
	 * is the way if there is no telling where the next row starts.
	 */
	void (*bad_row)(CopyFromState cstate, int sqlerrcode, const char *message);

	/* Make errors name the column of this field, or none if it is -1. */
	void (*point_at_field)(CopyFromState cstate, int field);

	/* ---- COPY TO ---- */

	SimdcopyRun *(*to_run)(CopyToState cstate);

	/* The function that CopyToOutFunc chose for a field. */
	FmgrInfo *(*out_function)(CopyToState cstate, int field);

	void (*send_data)(CopyToState cstate, const void *data, size_t len);

	/*
	 * End the message that a client gets, which for text must be between two
	 * characters.  CopyToOneRow and CopyToEnd are followed by this anyway.
	 */
	void (*flush)(CopyToState cstate);
} SimdcopyApi;

/* The one function that simdcopy exports for this.  It will never change. */
typedef const SimdcopyApi *(*SimdcopyRegistrar)(const SimdcopyFormat *format,
												int version);

/*
 * Add a format, loading simdcopy if need be.  This raises an error if the name
 * is taken, or if simdcopy has another SIMDCOPY_FORMAT_VERSION.
 */
static inline const SimdcopyApi *
simdcopy_register_format(const SimdcopyFormat *format)
{
	void (*registrar)(void) = (void (*)(void))
		load_external_function("simdcopy", "simdcopy_add_format", true, NULL);

	return ((SimdcopyRegistrar) registrar)(format, SIMDCOPY_FORMAT_VERSION);
}

#endif /* SIMDCOPY_FORMAT_API_H */

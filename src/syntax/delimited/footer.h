/*-------------------------------------------------------------------------
 *
 * footer.h
 *	  A layer of a stream that drops the last lines.
 *
 * A footer is not CSV, and may well have an odd number of quotes.  So it is
 * dropped before the text is split, and its lines are physical ones.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_DELIMITED_FOOTER_H
#define SC_SYNTAX_DELIMITED_FOOTER_H

#include "io/stream/stream.h"
#include "syntax/batch.h"

#define SC_MAX_FOOTER_LINES 1000

/* Empty lines that belong before an offset in the buffer, and are not in it.
 */
typedef struct ScGap
{
	size_t at;
	uint64_t len;
	char pair[2]; /* they are these two bytes, over and over */
} ScGap;

typedef struct ScFooter
{
	ScStream stream;
	int lines;		/* how many to drop, not counting empty ones */
	ScText newline; /* its length is zero for the usual line endings */
	size_t most_held;

	/* The owner sets this if a last line \. is an end marker. */
	bool has_marker;

	/* Bytes from "next" to "len" have been read but not passed on. */
	ScBuffer buffer;
	size_t next;
	size_t len;

	/* Where the last lines in the buffer start, the latest first */
	size_t starts[SC_MAX_FOOTER_LINES + 1];
	int nstarts;

	/* The gaps among those bytes, the earliest first */
	ScGap gaps[SC_MAX_FOOTER_LINES + 2];
	int ngaps;

	size_t blank_tail; /* how many line breaks the buffer ends in */
	bool passes_all;   /* has it given up holding lines back? */
} ScFooter;

/*
 * Lines are held back only while they take up to "most_held" bytes, without
 * runs of empty ones.  After that everything is passed on, for the reader to
 * refuse as too long; if it does not, the owner must.  The owner also frees
 * footer->buffer.
 */
extern void sc_footer_init(ScFooter *footer, ScStream *upstream, int lines,
						   ScText newline, size_t most_held);

#endif /* SC_SYNTAX_DELIMITED_FOOTER_H */

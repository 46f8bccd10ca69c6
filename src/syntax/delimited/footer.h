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
	bool passes_all; /* has it given up holding lines back? */
} ScFooter;

/*
 * Lines are held back only while they take up to "most_held" bytes.  After
 * that everything is passed on, for the reader to refuse as too long.  The
 * owner frees footer->buffer.
 */
extern void sc_footer_init(ScFooter *footer, ScStream *upstream, int lines,
						   ScText newline, size_t most_held);

#endif /* SC_SYNTAX_DELIMITED_FOOTER_H */

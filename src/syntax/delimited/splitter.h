/*-------------------------------------------------------------------------
 *
 * splitter.h
 *	  Finding the records and fields of a delimited file.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_DELIMITED_SPLITTER_H
#define SC_SYNTAX_DELIMITED_SPLITTER_H

#include "syntax/chunker.h"
#include "syntax/delimited/line.h"
#include "syntax/delimited/mask.h"

/*
 * This goes with the kernels' record flags.  The record has been cut off at
 * the end of the line on which a stray quote opens, and is all one field.
 */
#define SC_RECORD_CUT 0x400

typedef struct ScDelimitedSplitter
{
	ScSplitter base;
	const ScKernel *kernel;
	ScLineRules rules;
	ScMaskRules mask; /* all zero unless the owner sets it */
	bool tolerant;	  /* pass bad lines on, instead of stopping at one */

	/* The owner may set these too. */
	bool cuts_strays; /* does a line with a stray quote end its record? */
	bool drops_last_marker; /* is a line of \. left out, if it is the last? */

	/* The plain scan of the current batch's first line, if it needs one */
	ScLine first_line;

	/* For cuts_strays: the scan of the record with this index, so far */
	uint32_t probed;
	ScLine probe;
	size_t
		stride; /* how far the kernel may go before its records are probed */

	size_t settled;		/* how much of its text the scanners may see */
	size_t comment_end; /* how far an unfinished comment is masked, or 0 */
} ScDelimitedSplitter;

extern void sc_delimited_splitter_init(ScDelimitedSplitter *splitter,
									   const ScKernel *kernel,
									   const ScLineRules *rules,
									   bool tolerant);

#endif /* SC_SYNTAX_DELIMITED_SPLITTER_H */

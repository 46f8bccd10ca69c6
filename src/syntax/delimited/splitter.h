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

typedef struct ScDelimitedSplitter
{
	ScSplitter base;
	const ScKernel *kernel;
	ScLineRules rules;
	ScMaskRules mask; /* all zero unless the owner sets it */
	bool tolerant;	  /* pass bad lines on, instead of stopping at one */

	/* The plain scan of the current batch's first line, if it needs one */
	ScLine first_line;

	size_t settled;		/* how much of its text the scanners may see */
	size_t comment_end; /* how far an unfinished comment is masked, or 0 */
} ScDelimitedSplitter;

extern void sc_delimited_splitter_init(ScDelimitedSplitter *splitter,
									   const ScKernel *kernel,
									   const ScLineRules *rules,
									   bool tolerant);

#endif /* SC_SYNTAX_DELIMITED_SPLITTER_H */

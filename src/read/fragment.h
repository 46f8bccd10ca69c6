/*-------------------------------------------------------------------------
 *
 * fragment.h
 *	  Parsing a piece of SQL that the user has given as a string.
 *
 * The server parses only whole statements, so the text is put into one.  That
 * statement is never run.  The caller takes out the part that it expects, and
 * refuses the text if it has added any other.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_FRAGMENT_H
#define SC_READ_FRAGMENT_H

#include "parser/parse_node.h"

typedef struct ScFragment
{
	const char *text;	/* as the user has written it */
	int prefix_len;		/* of what was put before that */
	ParseState *pstate; /* its source text is the whole statement */
	ErrorContextCallback errors;
} ScFragment;

/*
 * Make a statement of the text.  Until sc_fragment_end(), an error with a
 * position shows that position in the text, not in the statement around us.
 */
extern void sc_fragment_begin(ScFragment *fragment, const char *prefix,
							  const char *text, const char *suffix);

/* Return the raw statement, or NULL if the text has made several of it. */
extern Node *sc_fragment_parse(const ScFragment *fragment);

extern void sc_fragment_end(ScFragment *fragment);

#endif /* SC_READ_FRAGMENT_H */

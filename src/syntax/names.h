/*-------------------------------------------------------------------------
 *
 * names.h
 *	  Matching the names in a header with those of the columns.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_NAMES_H
#define SC_SYNTAX_NAMES_H

#include "syntax/syntax.h"

static inline const char *
sc_parser_column_name(const ScParser *parser, int attnum)
{
	return NameStr(TupleDescAttr(parser->desc, attnum - 1)->attname);
}

/*
 * Return a column for each name, as ScSyntax.bind does, and tell the user of
 * the names and columns that are left over.  The names may be changed.
 */
extern List *sc_match_names(ScParser *parser, List *names);

/*
 * A name in lower case, without the spaces, underscores, hyphens and dots that
 * people put between its words.
 */
extern char *sc_loose_name(const char *name);

/* Cut a name down to what a message shows, in place, and return it. */
extern const char *sc_clip_name(char *name);

#endif /* SC_SYNTAX_NAMES_H */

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

/* The ways in which two names can be alike, in order of preference. */
typedef enum ScLikeness
{
	SC_SAME,
	SC_SAME_BUT_SPACES,
	SC_SAME_AS_COLUMN, /* once changed as sc_column_name_for() does */
	SC_SAME_BUT_CASE,
	SC_SAME_LOOSELY /* also but for underscores, hyphens and dots */
} ScLikeness;

/* A new string that is equal for all the names that are alike in that way. */
extern char *sc_name_form(const char *name, ScLikeness likeness);

/*
 * A field's name, changed only as far as it takes to be that of a new column
 * after those with the "earlier" names.
 */
extern char *sc_column_name_for(List *earlier, const char *name);

/* The same for all the fields of a header, which has few enough for a table.
 */
extern List *sc_column_names_for(List *names);

/* Cut a name down to what a message shows, in place, and return it. */
extern const char *sc_clip_name(char *name);

#endif /* SC_SYNTAX_NAMES_H */

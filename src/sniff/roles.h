/*-------------------------------------------------------------------------
 *
 * roles.h
 *	  Telling titles, headers, remarks and footers from rows.
 *
 * A line that is wrongly taken for a row makes an error, or a column of text.
 * A row that is taken for anything else is lost.  So a line that is like the
 * rows is one, and where there is real doubt, the user has to say.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_ROLES_H
#define SC_SNIFF_ROLES_H

#include "sniff/sample.h"

/* A header is looked for no further into a file than this many lines. */
#define SC_MOST_TITLES 50

/* How many lines come before the header or the rows of a table this wide? */
extern int sc_count_titles(List *lines, int width);

/* Might any of those be a row of some table all the same? */
extern bool sc_titles_are_in_doubt(List *lines, int titles);

typedef enum ScHeading
{
	SC_NO_HEADER,
	SC_DOUBTFUL_HEADER, /* as much speaks for it as against it, if anything */
	SC_LIKELY_HEADER,	/* its words are unlike those below them */
	SC_SURE_HEADER		/* it has words above columns of numbers or dates */
} ScHeading;

/* Do the fields of a line look like names, and not like those below them? */
extern ScHeading sc_judge_header(List *lines, int index);

static inline bool
sc_is_sure_header(List *lines, int index)
{
	return sc_judge_header(lines, index) == SC_SURE_HEADER;
}

/* Is a line much like the rows that follow the header at a later index? */
extern bool sc_looks_like_row(List *lines, int index, int header);

/* Is it one name above values like "Reed, Tom" or 1,5, split at commas? */
extern bool sc_looks_like_one_column(List *lines);

/* Does a line start with a "#" that is no part of a value, as in #ff0000? */
extern bool sc_is_remark(const ScSampleLine *line);

/* Does a value start with a word such as "Total"? */
extern bool sc_starts_like_footer(ScText value);

/* Is it one of the words that people write for a value that they lack? */
extern bool sc_is_missing_word(const char *value);

#endif /* SC_SNIFF_ROLES_H */

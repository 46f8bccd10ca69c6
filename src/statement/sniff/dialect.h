/*-------------------------------------------------------------------------
 *
 * dialect.h
 *	  Finding out how a delimited file is laid out, from a sample of it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_STATEMENT_SNIFF_DIALECT_H
#define SC_STATEMENT_SNIFF_DIALECT_H

#include "statement/sniff/sample.h"

typedef struct ScShape
{
	List *choices; /* for the delimiter, the quoting and comments */
	List *lines;   /* the sample, split with those */
	int width;	   /* the usual number of fields */
	int titles;	   /* how many lines come before the first of that width */
} ScShape;

/*
 * Find the dialect under which the sample is most regular.  "expected" is the
 * number of fields that there should be, or zero.  Options that the user has
 * given are kept, unless "overrule" is set.
 */
extern ScShape sc_sniff_shape(const ScOptions *options, ScSample sample,
							  int expected, bool overrule);

/* Do the fields of a line look like names, and not like those below them? */
extern bool sc_looks_like_header(List *lines, int index);

/* Is it one of the words that people write for a value that they lack? */
extern bool sc_is_missing_word(const char *value);

#endif /* SC_STATEMENT_SNIFF_DIALECT_H */

/*-------------------------------------------------------------------------
 *
 * dialect.h
 *	  Finding out how a delimited file is laid out, from a sample of it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_DIALECT_H
#define SC_SNIFF_DIALECT_H

#include "sniff/roles.h"

typedef struct ScShape
{
	List *choices; /* for the delimiter, the quoting and comments */
	List *lines;   /* the sample, split with those */
	int width;	   /* the usual number of fields */
	int titles;	   /* how many lines come before the header or the rows */
} ScShape;

/*
 * Find the dialect under which the sample is most regular.  "expected" is the
 * number of fields that there should be, or zero.  Options that the user has
 * given are kept, unless "overrule" is set.
 */
extern ScShape sc_sniff_shape(const ScOptions *options, ScSample sample,
							  int expected, bool overrule);

/* Does some line start with "#" and yet seem to be a row or a header? */
extern bool sc_has_hash_rows(const ScShape *shape);

#endif /* SC_SNIFF_DIALECT_H */

/*-------------------------------------------------------------------------
 *
 * match.h
 *	  Which of some columns a key stands for.
 *
 * Names are alike in the same ways as a header's fields and columns are.  But
 * keys come one by one and in any order, so each is judged by itself.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_JSONL_MATCH_H
#define SC_SYNTAX_JSONL_MATCH_H

#include "nodes/pg_list.h"

#include "syntax/jsonl/keys.h"

/* This is ScKeyMatch.field for a key that is equally like several names. */
#define SC_SEVERAL_FIELDS (SC_NO_FIELD - 1)

typedef struct ScKeyMatcher ScKeyMatcher;

/* Make a matcher for a list of C strings, in the current memory context. */
extern ScKeyMatcher *sc_key_matcher(List *names);

/* Find the index of the name that a key is most like. */
extern ScKeyMatch sc_match_key(ScKeyMatcher *matcher, ScText key);

/*
 * The name for the column of a key whose usual one would be empty, or would be
 * another key's too.  It has a digest of the whole key, since numbering such
 * columns would make their values depend on the order of the keys.
 */
extern char *sc_name_with_digest(const char *key);

#endif /* SC_SYNTAX_JSONL_MATCH_H */

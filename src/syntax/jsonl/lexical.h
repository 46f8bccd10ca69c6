/*-------------------------------------------------------------------------
 *
 * lexical.h
 *	  The backend's help with escapes, and with Python's words for numbers.
 *
 * Every text here is padded, and so is every result.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_JSONL_LEXICAL_H
#define SC_SYNTAX_JSONL_LEXICAL_H

#include "syntax/batch.h"
#include "value/json/scan.h"

#define SC_HINT_BAD_ESCAPE                                                    \
	"Use the option invalid_bytes 'replace' to drop \\u0000, and to replace any other escape that the database cannot hold."

/*
 * What a valid string stands for, in place or in new memory.  Its data is NULL
 * if it has an escape that the database cannot hold.
 */
extern ScText sc_jsonl_decode_string(ScJsonValue string);

/* Raise the error for such a string, given with its quotes, if it is one. */
extern void sc_jsonl_check_string(const char *quoted);

/*
 * Treat those escapes in any JSON as invalid_bytes 'replace' treats bytes.
 * Returns the value itself if there are none, and adds their number to *count.
 */
extern ScJsonValue sc_jsonl_mend_escapes(ScJsonValue value, uint64 *count);

/* Has some JSON an escape that no database can hold? */
extern bool sc_jsonl_has_bad_escape(const char *json);

/* Make a C string of some JSON, with quotes around each NaN and Infinity. */
extern char *sc_jsonl_quote_nonfinite(const ScKernel *kernel, ScText json);

/* Raise the server's error unless a line is JSON, but for those words. */
extern void sc_jsonl_check_grammar(const ScKernel *kernel, ScText line);

/* Copy a text, and add a NUL and the padding. */
extern char *sc_jsonl_padded_copy(ScText text);

#endif /* SC_SYNTAX_JSONL_LEXICAL_H */

/*-------------------------------------------------------------------------
 *
 * extent.h
 *	  Finding where a JSON value ends, in text that arrives in pieces.
 *
 * Only quotes and brackets are followed.  The rest of the grammar is checked
 * when the value is read, so a value may be bad and still have an end.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_JSONL_EXTENT_H
#define SC_SYNTAX_JSONL_EXTENT_H

#include "pure.h"

/* To begin, set the two offsets to the value's first byte and zero the rest.
 */
typedef struct ScJsonExtent
{
	size_t start;
	size_t at;		/* the first byte that has not been passed */
	uint32_t feeds; /* how many line feeds have been */
	uint32_t depth; /* how many brackets are open */
	uint64_t
		objects; /* which of the inner 64 are braces, from bit 0 outward */
	bool in_string;
	bool escaped; /* does a backslash precede the byte at "at"? */
} ScJsonExtent;

typedef enum ScExtentStatus
{
	SC_EXTENT_OPEN,		   /* call again with more text */
	SC_EXTENT_CLOSED,	   /* the value ends before "at" */
	SC_EXTENT_FIRST_FEED,  /* its first line ends at "at" */
	SC_EXTENT_OPEN_STRING, /* a line ends there, within a string */
	SC_EXTENT_MISPLACED	   /* the bracket there cannot belong to the value */
} ScExtentStatus;

/* Follow the value through a padded text, up to the offset "limit". */
extern ScExtentStatus sc_json_extend(ScJsonExtent *extent, const char *text,
									 size_t limit);

/* After SC_EXTENT_FIRST_FEED, let the value go on in the following lines. */
static inline void
sc_json_pass_feed(ScJsonExtent *extent)
{
	extent->at++;
	extent->feeds++;
}

static inline bool
sc_json_is_space(char c)
{
	return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/* The last byte from "start" to before "at" that is no white space, or NUL. */
static inline char
sc_json_last_mark(const char *text, size_t start, size_t at)
{
	while (at > start && sc_json_is_space(text[at - 1]))
		at--;
	return at > start ? text[at - 1] : '\0';
}

#endif /* SC_SYNTAX_JSONL_EXTENT_H */

/*-------------------------------------------------------------------------
 *
 * value.h
 *	  Fast paths between a value's text and its bytes in a heap tuple.
 *
 * A parser or printer gives exactly the answer of the type's own input or
 * output function, or declines by returning NULL.  It never reports an error,
 * and it is pure; bind.h picks one for a column.  All buffers are padded.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_H
#define SC_VALUE_H

#include "pure.h"

typedef struct ScValueType ScValueType;

/* A snapshot of the settings that text depends on, safe to share. */
typedef struct ScValueSettings ScValueSettings;

/*
 * Append the value to a tuple's data, which starts on an 8-byte boundary and
 * so far ends at dest: zeroes up to the alignment, then the bytes that
 * heap_fill_tuple() would store.  Returns the new end, which is at most
 * len + type->slack bytes further.  The text has no NUL, and is not
 * NUL-terminated.
 */
typedef char *(*ScValueParser)(const ScValueType *type, const char *text,
							   size_t len, char *dest);

/*
 * Write the text of a stored value: "size" bytes of any alignment, which for
 * a varlena are the detoasted payload without its header.  Returns the end of
 * the text, which takes at most 2 * size + type->slack bytes.
 */
typedef char *(*ScValuePrinter)(const ScValueType *type, const char *stored,
								size_t size, char *dest);

struct ScValueType
{
	ScValueParser parse;  /* NULL if there is no fast path */
	ScValuePrinter print; /* likewise */
	const ScValueSettings *settings;
	int32_t typmod;
	uint32_t slack;
	bool packable; /* may a short varlena take a 1-byte header? */

	/*
	 * A text of up to this many bytes is the varlena's payload as it is, and
	 * the other way round, so callers may skip the call.  Otherwise -1.
	 */
	int32_t verbatim;

	/* Every byte that print() can write, or NULL if it may write any. */
	const char *alphabet;

	/* Under number or date options: the parser for the usual spelling. */
	ScValueParser parse_plain;
};

#endif /* SC_VALUE_H */

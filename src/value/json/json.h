/*-------------------------------------------------------------------------
 *
 * json.h
 *	  Fast paths for json and jsonb, and the pieces of JSON that others need.
 *
 * Everything here is pure, and all buffers are padded.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_JSON_JSON_H
#define SC_VALUE_JSON_JSON_H

#include "kernel/kernel.h"
#include "value/base/value.h"

/*
 * Values that nest deeper than this are declined.  The server recurses, and
 * can follow this many levels under the smallest max_stack_depth, so we never
 * accept what it would refuse.
 */
#define SC_JSON_MAX_DEPTH 100

/* The lengths inside a jsonb have 28 bits.  Longer text is declined. */
#define SC_JSON_MAX_LEN ((size_t) 0x0FFFFFFF)

/*
 * The server gathers a container's members in an array that it doubles, and so
 * runs out of room after 2^23 pairs or 2^24 elements, duplicates included.
 * Whatever comes near that is left for it to judge.
 */
#define SC_JSONB_MAX_MEMBERS ((size_t) 1 << 22)

/* How to read JSON.  The parsers below expect it as their type's state. */
typedef struct ScJsonSettings
{
	const ScKernel *kernel;

	/*
	 * Is the database in UTF-8?  In any other encoding only the server can
	 * tell what a \u escape beyond ASCII stands for.
	 */
	bool utf8;
} ScJsonSettings;

/* json is stored as it is written.  The slack is SC_VARLENA_OVERHEAD. */
extern char *sc_parse_json(const ScValueType *type, const char *text,
						   size_t len, char *dest);

extern char *sc_parse_jsonb(const ScValueType *type, const char *text,
							size_t len, char *dest, ScValueRoom *room);
extern char *sc_print_jsonb(const ScValueType *type, const char *stored,
							size_t size, char *dest, ScValueRoom *room);

/*
 * Decode the text between the quotes of a valid string into dest, which has
 * room for len bytes, and return the end.  Returns NULL for \u0000, for half a
 * surrogate pair, and (unless "utf8") for an escape beyond ASCII.
 */
extern char *sc_json_unescape(const char *text, size_t len, bool utf8,
							  char *dest);

#endif /* SC_VALUE_JSON_JSON_H */

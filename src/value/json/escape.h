/*-------------------------------------------------------------------------
 *
 * escape.h
 *	  Writing text as a JSON string, with the escapes that the server uses.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_JSON_ESCAPE_H
#define SC_VALUE_JSON_ESCAPE_H

#include "value/base/vector.h"

/* The most that one byte turns into, which is \u001f. */
#define SC_JSON_ESCAPE_MAX 6

/* A bit for each byte that must be escaped. */
static inline uint32_t
sc_json_specials(ScBytes bytes)
{
	return sc_bytes_mask(
		(ScBytes) ((bytes == '"') | (bytes == '\\') | (bytes < ' ')));
}

/* The general case of sc_json_put_string(). */
extern char *sc_json_put_any_string(char *dest, const char *limit,
									const char *text, size_t len);

/*
 * Write a string with its quotes, and return the end.  Returns NULL if that
 * would be beyond the limit.  Both buffers are padded.
 */
static SC_ALWAYS_INLINE char *
sc_json_put_string(char *dest, const char *limit, const char *text, size_t len)
{
	ScBytes bytes = sc_bytes_load(text);

	if (len > 16 || sc_unlikely((ptrdiff_t) len + 2 > limit - dest) ||
		sc_unlikely(sc_json_specials(bytes) & ((1U << len) - 1)))
		return sc_json_put_any_string(dest, limit, text, len);
	dest[0] = '"';
	sc_bytes_put(dest + 1, bytes);
	dest[1 + len] = '"';
	return dest + len + 2;
}

#endif /* SC_VALUE_JSON_ESCAPE_H */

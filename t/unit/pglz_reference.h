/*-------------------------------------------------------------------------
 *
 * pglz_reference.h
 *	  Check our pglz compressor against the server's own library.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_PGLZ_REFERENCE_H
#define SC_PGLZ_REFERENCE_H

#include <stdio.h>
#include <stdlib.h>

#include "value/pglz_encode.h"

/* These are in libpgcommon.  A NULL strategy is the default one. */
extern int32_t pglz_compress(const char *source, int32_t len, char *dest,
							 const void *strategy);
extern int32_t pglz_decompress(const char *source, int32_t len, char *dest,
							   int32_t rawsize, bool check_complete);

static inline void
require(bool holds, const char *what, size_t len)
{
	if (holds)
		return;
	fprintf(stderr, "%s, for an input of %zu bytes\n", what, len);
	abort();
}

/* Compress a copy in a buffer of the least size, padded with "filler". */
static inline size_t
encode_padded(const char *data, size_t len, int filler, char *dest)
{
	char *source = malloc(len + SC_PADDING);
	size_t size;

	memcpy(source, data, len);
	memset(source + len, filler, SC_PADDING);
	size = sc_pglz_encode(source, len, dest);
	free(source);
	return size;
}

/* Check all that holds for any input, and return the compressed size. */
static inline size_t
check_pglz(const char *data, size_t len)
{
	size_t limit = sc_pglz_limit(len);
	char *packed = malloc(limit + SC_PADDING);
	char *again = malloc(limit + SC_PADDING);
	char *unpacked = malloc(len + 1);
	size_t size = encode_padded(data, len, 0xA5, packed);

	/* Padding that continues the input would lengthen a careless match. */
	require(encode_padded(data, len, len > 0 ? data[len - 1] : 0, again) ==
					size &&
				memcmp(packed, again, size) == 0,
			"the padding changed the result", len);
	if (size > 0)
	{
		require(len >= 32 && size < limit, "the saving is too small", len);
		require(pglz_decompress(packed, (int32_t) size, unpacked,
								(int32_t) len, true) == (int32_t) len &&
					memcmp(unpacked, data, len) == 0,
				"the server reads something else", len);
	}
	free(packed);
	free(again);
	free(unpacked);
	return size;
}

#endif /* SC_PGLZ_REFERENCE_H */

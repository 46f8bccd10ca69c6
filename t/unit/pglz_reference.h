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

#include "toast/pglz_encode.h"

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

/* Check all that holds for any input, and return the compressed size. */
static inline size_t
check_pglz(const char *data, size_t len)
{
	size_t limit = sc_pglz_limit(len);
	char *packed = malloc(limit + SC_PADDING);
	char *unpacked = malloc(len + 1);
	char *source = malloc(sc_max(len, 1));
	size_t size;

	/* The copy lets a sanitizer see any read past either end. */
	size = sc_pglz_encode(memcpy(source, data, len), len, packed);
	if (size > 0)
	{
		require(len >= 32 && size < limit, "the saving is too small", len);
		require(pglz_decompress(packed, (int32_t) size, unpacked,
								(int32_t) len, true) == (int32_t) len &&
					memcmp(unpacked, data, len) == 0,
				"the server reads something else", len);
	}
	free(packed);
	free(source);
	free(unpacked);
	return size;
}

#endif /* SC_PGLZ_REFERENCE_H */

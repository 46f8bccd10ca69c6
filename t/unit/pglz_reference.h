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

/* Require the server's very bytes, and return how many there are. */
static inline size_t
check_pglz(const char *data, size_t len)
{
	char *ours = malloc(sc_pglz_limit(len) + SC_PADDING);
	char *theirs = malloc(len + SC_PADDING);
	char *source = malloc(sc_max(len, 1));
	int32_t expected = pglz_compress(data, (int32_t) len, theirs, NULL);

	/* The copy lets a sanitizer see any read past either end. */
	size_t size = sc_pglz_encode(memcpy(source, data, len), len, ours);

	require(size == (size_t) (expected < 0 ? 0 : expected) &&
				memcmp(ours, theirs, size) == 0,
			"the server compresses otherwise", len);
	free(ours);
	free(theirs);
	free(source);
	return size;
}

#endif /* SC_PGLZ_REFERENCE_H */

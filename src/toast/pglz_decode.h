/*-------------------------------------------------------------------------
 *
 * pglz_decode.h
 *	  A faster decompressor for PostgreSQL's pglz format.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_TOAST_PGLZ_DECODE_H
#define SC_TOAST_PGLZ_DECODE_H

#include "pure.h"

/* The decoder may write this many bytes past the end of its result. */
#define SC_PGLZ_DECODE_SLACK 128

/*
 * Decompress len padded bytes into exactly "size" bytes at dest.  Returns
 * false if they do not come to that, which leaves it to pglz_decompress() to
 * judge them.  Whatever this accepts, that accepts with the same result.
 */
extern bool sc_pglz_decode(const char *source, size_t len, char *dest,
						   size_t size);

#endif /* SC_TOAST_PGLZ_DECODE_H */

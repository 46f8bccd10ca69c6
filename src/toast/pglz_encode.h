/*-------------------------------------------------------------------------
 *
 * pglz_encode.h
 *	  A faster way to the bytes that the server's pglz_compress() makes.
 *
 * Unlike the server's compressor, this one keeps no static state, so it may
 * run on any thread.  It needs about 160 kB of stack.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_TOAST_PGLZ_ENCODE_H
#define SC_TOAST_PGLZ_ENCODE_H

#include "pure.h"

/*
 * The size that the result must stay under.  PGLZ_strategy_default demands a
 * saving of a quarter, and the server rounds more coarsely where its 32-bit
 * product would overflow.
 */
static inline size_t
sc_pglz_limit(size_t len)
{
	return len > INT32_MAX / 100 ? len / 100 * 75 : len * 75 / 100;
}

/*
 * Compress len bytes into dest, which has room for sc_pglz_limit(len) bytes,
 * and return the size of the result.  Only dest needs to be padded.
 *
 * Returns 0 where the rules of PGLZ_strategy_default say to give up: the input
 * is under 32 bytes, nothing repeats in its beginning, or the saving is too
 * small.
 */
extern size_t sc_pglz_encode(const char *source, size_t len, char *dest);

#endif /* SC_TOAST_PGLZ_ENCODE_H */

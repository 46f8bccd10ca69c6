/*-------------------------------------------------------------------------
 *
 * store.h
 *	  Appending a value to a heap tuple's data, as heap_fill_tuple() does.
 *
 * Each function takes the end of the data so far and returns the new end.  The
 * data starts on an 8-byte boundary, so an address tells its own alignment.
 * All of them may write into the buffer's padding.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_BASE_STORE_H
#define SC_VALUE_BASE_STORE_H

#include "pure.h"

/* This is the longest payload that a 1-byte varlena header can describe. */
#define SC_SHORT_VARLENA_MAX 126

/* This is the size of the long header, and also its alignment. */
#define SC_VARLENA_HEADER 4

/* Alignment and a header add at most this much to a payload. */
#define SC_VARLENA_OVERHEAD 7

/* Write zeroes up to a multiple of "alignment", a power of two up to 8. */
static inline char *
sc_align(char *dest, size_t alignment)
{
	sc_assert(alignment >= 1 && alignment <= 8 &&
			  (alignment & (alignment - 1)) == 0);
	memset(dest, 0, 8);
	return dest + (-(uintptr_t) dest & (alignment - 1));
}

/* Store the low "size" bytes of a word, aligned to that size. */
static inline char *
sc_store_word(char *dest, uint64_t word, size_t size)
{
	dest = sc_align(dest, size);
	memcpy(dest, &word, size);
	return dest + size;
}

/*
 * Store the header of a varlena with len bytes of payload, and return where
 * the payload goes.  Both kinds of header count themselves in the size.  A
 * short one has its low bit set and is not aligned; a long one has two low
 * bits of zero.
 */
static inline char *
sc_store_varlena_header(char *dest, size_t len, bool packable)
{
	if (sc_likely(packable && len <= SC_SHORT_VARLENA_MAX))
	{
		*dest = (char) (2 * (len + 1) + 1);
		return dest + 1;
	}
	return sc_store_word(dest, (len + 4) << 2, 4);
}

/*
 * Copy between padded buffers that do not overlap.  Most values are short, and
 * a copy of a fixed size needs neither a call nor a branch on the exact
 * length.
 */
static inline char *
sc_copy_padded(char *dest, const char *source, size_t len)
{
	if (sc_likely(len <= 32))
		memcpy(dest, source, 32);
	else if (len <= SC_PADDING)
		memcpy(dest, source, SC_PADDING);
	else
		memcpy(dest, source, len);
	return dest + len;
}

static inline char *
sc_store_varlena(char *dest, const char *payload, size_t len, bool packable)
{
	dest = sc_store_varlena_header(dest, len, packable);
	return sc_copy_padded(dest, payload, len);
}

/*
 * Complete a varlena whose size was not known in advance.  Its payload has
 * been built where a long header would put it, with zeroes from dest up to the
 * place of that header.  If a short header is due, the payload moves down.
 */
static inline char *
sc_finish_varlena(char *dest, char *payload, size_t len, bool packable)
{
	sc_assert(payload >= dest + SC_VARLENA_HEADER);
	if (packable && len <= SC_SHORT_VARLENA_MAX)
	{
		dest = sc_store_varlena_header(dest, len, true);
		memmove(dest, payload, len);
		return dest + len;
	}
	else
	{
		uint32_t header = (len + SC_VARLENA_HEADER) << 2;

		memcpy(payload - SC_VARLENA_HEADER, &header, sizeof(header));
		return payload + len;
	}
}

#endif /* SC_VALUE_BASE_STORE_H */

/*-------------------------------------------------------------------------
 *
 * vector.h
 *	  Sixteen bytes at a time, with what every CPU of an architecture has.
 *
 * Arithmetic and comparisons are the compiler's vector extensions.  Only the
 * operations that those lack are written for SSE2, for NEON and in plain C;
 * defining SC_PLAIN_VECTORS selects the last on any machine.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VECTOR_H
#define SC_VECTOR_H

#include "pure.h"

#if defined(__SSE2__) && !defined(SC_PLAIN_VECTORS)
#define SC_VECTOR_SSE2
#include <emmintrin.h>
#elif defined(__aarch64__) && !defined(SC_PLAIN_VECTORS)
#define SC_VECTOR_NEON
#include <arm_neon.h>
#endif

typedef uint8_t ScBytes __attribute__((vector_size(16)));
typedef int8_t ScSignedBytes __attribute__((vector_size(16)));
typedef uint16_t ScPairs __attribute__((vector_size(16)));
typedef uint64_t ScWords __attribute__((vector_size(16)));

static inline ScBytes
sc_bytes_load(const char *source)
{
	ScBytes bytes;

	memcpy(&bytes, source, sizeof(bytes));
	return bytes;
}

static inline void
sc_bytes_put(char *dest, ScBytes bytes)
{
	memcpy(dest, &bytes, sizeof(bytes));
}

/* All ones in each byte whose place is below count, which may be negative. */
static inline ScBytes
sc_bytes_below(int8_t count)
{
	const ScSignedBytes places = {0, 1, 2,	3,	4,	5,	6,	7,
								  8, 9, 10, 11, 12, 13, 14, 15};

	return (ScBytes) (places < count);
}

/* Has any byte its top bit set? */
static inline bool
sc_bytes_any(ScBytes bytes)
{
#if defined(SC_VECTOR_SSE2)
	return _mm_movemask_epi8((__m128i) bytes) != 0;
#else
	ScWords words = (ScWords) bytes;

	return ((words[0] | words[1]) & 0x8080808080808080) != 0;
#endif
}

/* Narrow sixteen numbers below 256 to bytes. */
static inline ScBytes
sc_bytes_narrow(ScPairs first, ScPairs second)
{
#if defined(SC_VECTOR_SSE2)
	return (ScBytes) _mm_packus_epi16((__m128i) first, (__m128i) second);
#elif defined(SC_VECTOR_NEON)
	return (ScBytes) vuzp1q_u8((uint8x16_t) first, (uint8x16_t) second);
#else
	ScBytes bytes = {0};

	for (int i = 0; i < 8; i++)
	{
		bytes[i] = first[i];
		bytes[i + 8] = second[i];
	}
	return bytes;
#endif
}

/* Alternate the bytes of two vectors, taking the first or second halves. */
static inline ScBytes
sc_bytes_zip(ScBytes even, ScBytes odd, bool second)
{
#if defined(SC_VECTOR_SSE2)
	__m128i a = (__m128i) even;
	__m128i b = (__m128i) odd;

	return (ScBytes) (second ? _mm_unpackhi_epi8(a, b)
							 : _mm_unpacklo_epi8(a, b));
#elif defined(SC_VECTOR_NEON)
	uint8x16_t a = (uint8x16_t) even;
	uint8x16_t b = (uint8x16_t) odd;

	return (ScBytes) (second ? vzip2q_u8(a, b) : vzip1q_u8(a, b));
#else
	ScBytes bytes = {0};

	for (int i = 0; i < 16; i++)
		bytes[i] = (i % 2 ? odd : even)[8 * second + i / 2];
	return bytes;
#endif
}

#endif /* SC_VECTOR_H */

/*-------------------------------------------------------------------------
 *
 * vector.h
 *	  Sixteen bytes at a time, with what every CPU of an architecture has.
 *
 * Values are short, so wider vectors would gain less than choosing a kernel
 * for each call would cost.
 *
 * Arithmetic and comparisons are the compiler's vector extensions.  Only the
 * operations that those lack are written for SSE2, for NEON and in plain C;
 * defining SC_PLAIN_VECTORS selects the last on any machine.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_BASE_VECTOR_H
#define SC_VALUE_BASE_VECTOR_H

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
typedef uint32_t ScQuads __attribute__((vector_size(16)));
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

/*
 * Make a mask of the first "count" bytes.  The count may be from -16 to 32, so
 * that callers need not clamp it for the two halves of a longer text.  The
 * mask is read from a window that slides over 32 bytes of ones and 32 of
 * zeroes.
 */
static inline ScBytes
sc_bytes_below(ptrdiff_t count)
{
	static const int64_t window[8]
		__attribute__((aligned(64))) = {-1, -1, -1, -1};

	sc_assert(count >= -16 && count <= 32);
	return sc_bytes_load((const char *) window + 32 - count);
}

/*
 * Collect the top bit of each byte, with the first byte's as the lowest bit.
 */
static inline uint32_t
sc_bytes_mask(ScBytes bytes)
{
#if defined(SC_VECTOR_SSE2)
	return _mm_movemask_epi8((__m128i) bytes);
#else
	ScWords tops = (ScWords) (bytes & 0x80);

	/*
	 * The factor has every seventh bit set, which moves the top bit of byte i
	 * to bit 56 + i.
	 */
	return (tops[0] * 0x0002040810204081) >> 56 |
		   (tops[1] * 0x0002040810204081) >> 56 << 8;
#endif
}

/* Has any byte its top bit set? */
static inline bool
sc_bytes_any(ScBytes bytes)
{
#if defined(SC_VECTOR_SSE2)
	return sc_bytes_mask(bytes) != 0;
#else
	ScWords words = (ScWords) bytes;

	return ((words[0] | words[1]) & 0x8080808080808080) != 0;
#endif
}

/* Return a mask with a bit set for each lane that is zero. */
static inline uint32_t
sc_quads_zero_mask(ScQuads quads)
{
	ScQuads zero = (ScQuads) (quads == 0);

#if defined(SC_VECTOR_SSE2)
	return _mm_movemask_ps((__m128) zero);
#else
	ScWords bits = (ScWords) (zero & (ScQuads){1, 2, 4, 8});
	uint64_t both = bits[0] | bits[1];

	return (uint32_t) (both | both >> 32);
#endif
}

static inline ScPairs
sc_pairs_times(ScPairs pairs, uint16_t factor)
{
	ScPairs factors = (ScPairs){0} + factor;

#if defined(SC_VECTOR_SSE2)
	/* Hide the constant, or GCC makes several shifts and additions of it. */
	__asm__("" : "+x"(factors));
#endif
	return pairs * factors;
}

/* Multiply even and odd lanes, and add neighbours.  All are below 2^15. */
static inline ScQuads
sc_pairs_dot(ScPairs pairs, int even, int odd)
{
#if defined(SC_VECTOR_SSE2)
	return (ScQuads) _mm_madd_epi16((__m128i) pairs,
									_mm_set1_epi32(odd << 16 | even));
#else
	return ((ScQuads) pairs & 0xFFFF) * (uint32_t) even +
		   ((ScQuads) pairs >> 16) * (uint32_t) odd;
#endif
}

/* Narrow four numbers below 2^15, into both halves of the result. */
static inline ScPairs
sc_quads_narrow(ScQuads quads)
{
#if defined(SC_VECTOR_SSE2)
	return (ScPairs) _mm_packs_epi32((__m128i) quads, (__m128i) quads);
#elif defined(SC_VECTOR_NEON)
	return (ScPairs) vuzp1q_u16((uint16x8_t) quads, (uint16x8_t) quads);
#else
	ScPairs pairs = {0};

	for (int i = 0; i < 8; i++)
		pairs[i] = quads[i % 4];
	return pairs;
#endif
}

/* Widen the four 16-bit numbers in a word. */
static inline ScQuads
sc_quads_widen(uint64_t word)
{
	ScPairs pairs = (ScPairs) (ScWords){word, 0};

#if defined(SC_VECTOR_SSE2)
	return (ScQuads) _mm_unpacklo_epi16((__m128i) pairs, _mm_setzero_si128());
#elif defined(SC_VECTOR_NEON)
	return (ScQuads) vmovl_u16(vget_low_u16((uint16x8_t) pairs));
#else
	return (ScQuads){pairs[0], pairs[1], pairs[2], pairs[3]};
#endif
}

/* Move each byte to the next place. */
static inline ScBytes
sc_bytes_move_up(ScBytes bytes)
{
#if defined(SC_VECTOR_SSE2)
	return (ScBytes) _mm_slli_si128((__m128i) bytes, 1);
#else
	ScWords words = (ScWords) bytes;

	return (ScBytes) (words << 8 | (ScWords){0, words[0]} >> 56);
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

#endif /* SC_VALUE_BASE_VECTOR_H */

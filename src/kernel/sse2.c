/*-------------------------------------------------------------------------
 *
 * sse2.c
 *	  The kernel for every x86-64 CPU.
 *
 *-------------------------------------------------------------------------
 */
#include "kernel/instances.h"

#ifdef __x86_64__

#include <emmintrin.h>

#define KERNEL sc_kernel_sse2
#define KERNEL_NAME "sse2"
#define KERNEL_TARGET
#define VEC_SIZE 16

typedef __m128i Vec;
typedef __m128i Match;

static bool
usable(void)
{
	return true;
}

KERNEL_INLINE Vec
vec_load(const char *src)
{
	return _mm_loadu_si128((const __m128i *) src);
}

KERNEL_INLINE void
vec_store(char *dest, Vec v)
{
	_mm_storeu_si128((__m128i *) dest, v);
}

KERNEL_INLINE Vec
vec_splat(uint8_t byte)
{
	return _mm_set1_epi8((char) byte);
}

KERNEL_INLINE Match
vec_eq(Vec v, Vec w)
{
	return _mm_cmpeq_epi8(v, w);
}

/* The comparison is signed, so both sides have their top bit flipped. */
KERNEL_INLINE Match
vec_below(Vec v, uint8_t limit)
{
	return _mm_cmpgt_epi8(vec_splat(limit ^ 0x80), v ^ vec_splat(0x80));
}

KERNEL_INLINE Match
vec_is_ascii(Vec v)
{
	return _mm_cmpgt_epi8(v, _mm_setzero_si128());
}

KERNEL_INLINE uint64_t
match_bits(Match match)
{
	return (uint32_t) _mm_movemask_epi8(match);
}

KERNEL_INLINE bool
match_any(Match match)
{
	return match_bits(match) != 0;
}

#include "kernel/algorithms.h"

#endif /* __x86_64__ */

/*-------------------------------------------------------------------------
 *
 * avx2.c
 *	  The kernel for x86-64 since Haswell and Zen.
 *
 *-------------------------------------------------------------------------
 */
#include "kernel/instances.h"

#ifdef __x86_64__

#define KERNEL sc_kernel_avx2
#define KERNEL_NAME "avx2"
#define KERNEL_TARGET __attribute__((target(AVX2_FEATURES)))
#define VEC_SIZE 32
#define HAS_MANY_POSITIONS
#define HAS_SHUFFLE

#include "kernel/x86_bits.h"

typedef __m256i Vec;
typedef __m256i Match;

static bool
usable(void)
{
	return has_avx2_features();
}

KERNEL_INLINE Vec
vec_load(const char *src)
{
	return _mm256_loadu_si256((const __m256i *) src);
}

KERNEL_INLINE void
vec_store(char *dest, Vec v)
{
	_mm256_storeu_si256((__m256i *) dest, v);
}

KERNEL_INLINE Vec
vec_splat(uint8_t byte)
{
	return _mm256_set1_epi8((char) byte);
}

KERNEL_INLINE Match
vec_eq(Vec v, Vec w)
{
	return _mm256_cmpeq_epi8(v, w);
}

/* There is no unsigned comparison, but there is an unsigned minimum. */
KERNEL_INLINE Match
vec_below(Vec v, uint8_t limit)
{
	return vec_eq(v, _mm256_min_epu8(v, vec_splat(limit - 1)));
}

KERNEL_INLINE Match
vec_is_ascii(Vec v)
{
	return _mm256_cmpgt_epi8(v, _mm256_setzero_si256());
}

KERNEL_INLINE uint64_t
match_bits(Match match)
{
	return (uint32_t) _mm256_movemask_epi8(match);
}

KERNEL_INLINE bool
match_any(Match match)
{
	return match_bits(match) != 0;
}

/* Give each byte a copy of the byte that holds its bit, and test that bit. */
KERNEL_INLINE Match
match_from_bits(uint64_t bits)
{
	Vec holder = _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202,
									0x0303030303030303);
	Vec bit = _mm256_set1_epi64x((long long) 0x8040201008040201);

	return vec_eq(_mm256_shuffle_epi8(_mm256_set1_epi32((int) bits), holder) &
					  bit,
				  bit);
}

/* The shuffle works within each half, so both get a copy of the table. */
KERNEL_INLINE Vec
vec_lookup(const uint8_t *table, Vec v)
{
	__m128i lane = _mm_loadu_si128((const __m128i *) table);

	return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(lane), v);
}

/* There is no shift of bytes, so bits from the neighbour are masked off. */
KERNEL_INLINE Vec
vec_shift_right(Vec v, int n)
{
	return _mm256_srli_epi16(v, n) & vec_splat(0xFF >> n);
}

KERNEL_INLINE Vec
vec_subtract_or_zero(Vec v, Vec w)
{
	return _mm256_subs_epu8(v, w);
}

KERNEL_INLINE Vec
vec_select(Match match, Vec yes, Vec no)
{
	return no ^ (match & (yes ^ no));
}

KERNEL_INLINE void
compress_group(char *dest, const char *src, const uint64_t *shuffle)
{
	__m128i group = _mm_loadl_epi64((const __m128i *) src);
	__m128i order = _mm_loadl_epi64((const __m128i *) shuffle);

	_mm_storel_epi64((__m128i *) dest, _mm_shuffle_epi8(group, order));
}

KERNEL_INLINE void
expand_group(char *dest, const char *src, const __uint128_t *shuffle,
			 char filler)
{
	__m128i group = _mm_unpacklo_epi64(_mm_loadl_epi64((const __m128i *) src),
									   _mm_set1_epi8(filler));
	__m128i order = _mm_loadu_si128((const __m128i *) shuffle);

	_mm_storeu_si128((__m128i *) dest, _mm_shuffle_epi8(group, order));
}

/*
 * The shuffle that keeps a group's set bits is also the list of their
 * positions, so it only needs widening and an offset.
 */
KERNEL_INLINE void
write_many_positions(uint32_t *out, uint32_t base, uint64_t mask)
{
	Vec offset = _mm256_set1_epi32((int) base);

	UNROLLED
	for (int i = 0; i < BLOCK_SIZE; i += 8)
	{
		uint64_t group = (mask >> i) & 0xFF;
		__m128i bytes = _mm_loadl_epi64(
			(const __m128i *) &sc_compress_shuffles[group]);

		vec_store((char *) out,
				  _mm256_add_epi32(_mm256_cvtepu8_epi32(bytes), offset));
		out += __builtin_popcountll(group);
		offset = _mm256_add_epi32(offset, _mm256_set1_epi32(8));

		/* Otherwise gcc builds seven constants, anew for each block. */
		__asm__("" : "+x"(offset));
	}
}

#include "kernel/algorithms.h"

#endif /* __x86_64__ */

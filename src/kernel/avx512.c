/*-------------------------------------------------------------------------
 *
 * avx512.c
 *	  The kernel for x86-64 since Ice Lake and Zen 4.
 *
 * It needs VBMI2, for moving bytes by mask.  That also leaves out the earlier
 * CPUs with AVX-512, which lower their clock to run it.
 *
 *-------------------------------------------------------------------------
 */
#include "kernel/instances.h"

#ifdef __x86_64__

#define KERNEL sc_kernel_avx512
#define KERNEL_NAME "avx512"
#define KERNEL_TARGET                                                         \
	__attribute__((                                                           \
		target(AVX2_FEATURES ",avx512f,avx512bw,avx512vl,avx512vbmi2")))
#define VEC_SIZE 64
#define HAS_MANY_POSITIONS
#define HAS_SHUFFLE
#define HAS_COMPRESS

#include "kernel/x86_bits.h"

typedef __m512i Vec;
typedef __mmask64 Match;

static bool
usable(void)
{
	return has_avx2_features() && __builtin_cpu_supports("avx512f") &&
		   __builtin_cpu_supports("avx512bw") &&
		   __builtin_cpu_supports("avx512vl") &&
		   __builtin_cpu_supports("avx512vbmi2");
}

KERNEL_INLINE Vec
vec_load(const char *src)
{
	return _mm512_loadu_si512(src);
}

KERNEL_INLINE void
vec_store(char *dest, Vec v)
{
	_mm512_storeu_si512(dest, v);
}

KERNEL_INLINE Vec
vec_splat(uint8_t byte)
{
	return _mm512_set1_epi8((char) byte);
}

KERNEL_INLINE Match
vec_eq(Vec v, Vec w)
{
	return _mm512_cmpeq_epi8_mask(v, w);
}

KERNEL_INLINE Match
vec_below(Vec v, uint8_t limit)
{
	return _mm512_cmplt_epu8_mask(v, vec_splat(limit));
}

KERNEL_INLINE Match
vec_is_ascii(Vec v)
{
	return _mm512_cmpgt_epi8_mask(v, vec_splat(0));
}

KERNEL_INLINE uint64_t
match_bits(Match match)
{
	return match;
}

KERNEL_INLINE bool
match_any(Match match)
{
	return match != 0;
}

KERNEL_INLINE Match
match_from_bits(uint64_t bits)
{
	return bits;
}

KERNEL_INLINE Vec
vec_lookup(const uint8_t *table, Vec v)
{
	__m128i lane = _mm_loadu_si128((const __m128i *) table);

	return _mm512_shuffle_epi8(_mm512_broadcast_i32x4(lane), v);
}

KERNEL_INLINE Vec
vec_shift_right(Vec v, int n)
{
	return _mm512_srli_epi16(v, n) & vec_splat(0xFF >> n);
}

KERNEL_INLINE Vec
vec_subtract_or_zero(Vec v, Vec w)
{
	return _mm512_subs_epu8(v, w);
}

KERNEL_INLINE Vec
vec_select(Match match, Vec yes, Vec no)
{
	return _mm512_mask_blend_epi8(match, no, yes);
}

/*
 * We compress into a register, since doing so straight to memory is very slow
 * on Zen 4.
 */
KERNEL_INLINE char *
compress(char *dest, const char *src, uint64_t drop, size_t n)
{
	Vec v = vec_load(src);

	vec_store(dest, _mm512_mask_compress_epi8(v, ~drop, v));
	return dest + n - __builtin_popcountll(drop);
}

/*
 * Expand 32 bytes.  Give each two slots, one for a filler and one for itself,
 * and squeeze out the filler slots that are not used.
 *
 *	text      a " b
 *	used      .111.1
 *	own       .1.1.1
 *	places    1.11
 */
KERNEL_INLINE void
expand_half(char *dest, Vec v, uint32_t marks, char filler)
{
	const uint64_t own = 0xAAAAAAAAAAAAAAAA;
	uint64_t used = _pdep_u64(marks, ~own) | own;
	uint64_t places = _pext_u64(own, used);

	vec_store(dest, _mm512_mask_expand_epi8(vec_splat(filler), places, v));
}

KERNEL_INLINE char *
expand(char *dest, const char *src, uint64_t marks, size_t n, char filler)
{
	Vec v = vec_load(src);

	expand_half(dest, v, (uint32_t) marks, filler);
	if (n > 32)
		expand_half(dest + 32 + __builtin_popcount((uint32_t) marks),
					_mm512_alignr_epi64(v, v, 4), (uint32_t) (marks >> 32),
					filler);
	return dest + n + __builtin_popcountll(marks);
}

/* Gather the positions as bytes, and widen them sixteen at a time. */
KERNEL_INLINE void
write_many_positions(uint32_t *out, uint32_t base, uint64_t mask)
{
	static const uint64_t positions[8] = {
		0x0706050403020100, 0x0F0E0D0C0B0A0908, 0x1716151413121110,
		0x1F1E1D1C1B1A1918, 0x2726252423222120, 0x2F2E2D2C2B2A2928,
		0x3736353433323130, 0x3F3E3D3C3B3A3938,
	};
	Vec all = _mm512_loadu_si512(positions);
	Vec bytes = _mm512_mask_compress_epi8(all, mask, all);

	for (int i = 0; i < __builtin_popcountll(mask); i += 16)
	{
		Vec words = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(bytes));

		_mm512_storeu_si512(out + i, _mm512_add_epi32(words, _mm512_set1_epi32(
																 (int) base)));
		bytes = _mm512_alignr_epi64(bytes, bytes, 2);
	}
}

#include "kernel/algorithms.h"

#endif /* __x86_64__ */

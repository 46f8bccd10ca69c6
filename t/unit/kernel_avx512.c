/*-------------------------------------------------------------------------
 *
 * kernel_avx512.c
 *	  The avx512 kernel's own source, compiled for a CPU that has only AVX2.
 *
 * Each AVX-512 intrinsic that the kernel uses is replaced by a loop.  One that
 * is missing here fails to compile.
 *
 *-------------------------------------------------------------------------
 */
#include "kernel_check.h"

#ifdef __x86_64__

#include <immintrin.h>

/* 64-byte vectors are passed by value, but only within this file. */
#pragma GCC diagnostic ignored "-Wpsabi"

/* The loops stay within their own variables, and are slow enough unchecked. */
#define EMULATION                                                             \
	static __attribute__((noinline, no_sanitize("address", "undefined")))     \
	NO_COVERAGE
#ifdef __clang__
#define NO_COVERAGE __attribute__((no_sanitize("coverage")))
#else
#define NO_COVERAGE
#endif

/* Unlike a bare vector, this is passed alike with and without AVX2. */
typedef union Lanes
{
	__m512i all;
	__m128i quarter[4];
	uint64_t u64[8];
	uint32_t u32[16];
	uint16_t u16[32];
	uint8_t u8[64];
	int8_t i8[64];
} Lanes;

/* An intrinsic whose result has, in each lane i, the value of "expression". */
#define LANEWISE(name, parameters, lane, expression)                          \
	EMULATION Lanes name parameters                                           \
	{                                                                         \
		Lanes r;                                                              \
		for (size_t i = 0; i < sizeof(r) / sizeof(r.lane[0]); i++)            \
			r.lane[i] = (expression);                                         \
		return r;                                                             \
	}

/* One whose result is a mask, with the value of "condition" in each bit i. */
#define COMPARISON(name, condition)                                           \
	EMULATION __mmask64 name(Lanes a, Lanes b)                                \
	{                                                                         \
		uint64_t mask = 0;                                                    \
		for (size_t i = 0; i < 64; i++)                                       \
			mask |= (uint64_t) (condition) << i;                              \
		return mask;                                                          \
	}

#define L(v) ((Lanes){.all = (v)})

/* clang-format off */
LANEWISE(set1_epi8, (char c), u8, c)
LANEWISE(set1_epi32, (int n), u32, n)
LANEWISE(broadcast_i32x4, (__m128i a), quarter, a)
LANEWISE(cvtepu8_epi32, (Lanes a), u32, a.u8[i])
LANEWISE(add_epi32, (Lanes a, Lanes b), u32, a.u32[i] + b.u32[i])
LANEWISE(srli_epi16, (Lanes a, int n), u16, a.u16[i] >> n)
LANEWISE(subs_epu8, (Lanes a, Lanes b), u8,
		 a.u8[i] > b.u8[i] ? a.u8[i] - b.u8[i] : 0)
LANEWISE(shuffle_epi8, (Lanes a, Lanes b), u8,
		 b.i8[i] < 0 ? 0 : a.u8[(i & 48) + (b.u8[i] & 15)])
LANEWISE(mask_blend_epi8, (uint64_t k, Lanes a, Lanes b), u8,
		 (k >> i) & 1 ? b.u8[i] : a.u8[i])
LANEWISE(alignr_epi64, (Lanes a, Lanes b, size_t n), u64,
		 i + n < 8 ? b.u64[i + n] : a.u64[i + n - 8])
COMPARISON(cmpeq_epi8_mask, a.u8[i] == b.u8[i])
COMPARISON(cmplt_epu8_mask, a.u8[i] < b.u8[i])
COMPARISON(cmpgt_epi8_mask, a.i8[i] > b.i8[i])
/* clang-format on */

EMULATION Lanes
mask_compress_epi8(Lanes r, uint64_t k, Lanes a)
{
	for (size_t i = 0, n = 0; i < 64; i++)
	{
		if ((k >> i) & 1)
			r.u8[n++] = a.u8[i];
	}
	return r;
}

EMULATION Lanes
mask_expand_epi8(Lanes r, uint64_t k, Lanes a)
{
	for (size_t i = 0, n = 0; i < 64; i++)
	{
		if ((k >> i) & 1)
			r.u8[i] = a.u8[n++];
	}
	return r;
}

static Lanes
loadu_si512(const void *src)
{
	Lanes v;

	memcpy(&v, src, sizeof(v));
	return v;
}

static void
storeu_si512(void *dest, Lanes a)
{
	memcpy(dest, &a, sizeof(a));
}

/* A CPU that has every feature but this one. */
const char *emulated_missing_feature = "";

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-suspicious-include) */
#undef _mm512_alignr_epi64
#undef _mm512_cmpeq_epi8_mask
#undef _mm512_cmpgt_epi8_mask
#undef _mm512_cmplt_epu8_mask
#undef _mm512_mask_blend_epi8
#undef _mm512_srli_epi16

#define _mm512_add_epi32(a, b) add_epi32(L(a), L(b)).all
#define _mm512_alignr_epi64(a, b, n) alignr_epi64(L(a), L(b), n).all
#define _mm512_broadcast_i32x4(a) broadcast_i32x4(a).all
#define _mm512_castsi512_si128(a) (L(a).quarter[0])
#define _mm512_cmpeq_epi8_mask(a, b) cmpeq_epi8_mask(L(a), L(b))
#define _mm512_cmpgt_epi8_mask(a, b) cmpgt_epi8_mask(L(a), L(b))
#define _mm512_cmplt_epu8_mask(a, b) cmplt_epu8_mask(L(a), L(b))
#define _mm512_cvtepu8_epi32(a) cvtepu8_epi32((Lanes){.quarter = {a}}).all
#define _mm512_loadu_si512(src) loadu_si512(src).all
#define _mm512_mask_blend_epi8(k, a, b) mask_blend_epi8(k, L(a), L(b)).all
#define _mm512_mask_compress_epi8(r, k, a)                                    \
	mask_compress_epi8(L(r), k, L(a)).all
#define _mm512_mask_expand_epi8(r, k, a) mask_expand_epi8(L(r), k, L(a)).all
#define _mm512_set1_epi32(n) set1_epi32(n).all
#define _mm512_set1_epi8(c) set1_epi8(c).all
#define _mm512_shuffle_epi8(a, b) shuffle_epi8(L(a), L(b)).all
#define _mm512_srli_epi16(a, n) srli_epi16(L(a), n).all
#define _mm512_storeu_si512(dest, a) storeu_si512(dest, L(a))
#define _mm512_subs_epu8(a, b) subs_epu8(L(a), L(b)).all

#define __builtin_cpu_supports(feature)                                       \
	(strcmp(feature, emulated_missing_feature) != 0)
#define target(features) target(AVX2_FEATURES)
#define sc_kernel_avx512 emulated_avx512

#include "kernel/avx512.c"

/* Peel KERNEL_TARGET down to its list of features. */
#undef target
#define target(features) features
#define __attribute__(list) UNWRAP list
#define UNWRAP(item) item
const char emulated_avx512_target[] = KERNEL_TARGET;
/* NOLINTEND(bugprone-reserved-identifier,bugprone-suspicious-include) */

#endif /* __x86_64__ */

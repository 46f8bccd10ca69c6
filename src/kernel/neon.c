/*-------------------------------------------------------------------------
 *
 * neon.c
 *	  The kernel for every 64-bit Arm CPU.
 *
 *-------------------------------------------------------------------------
 */
#include "kernel/instances.h"

#ifdef __aarch64__

#include <arm_neon.h>

#define KERNEL sc_kernel_neon
#define KERNEL_NAME "neon"
#define KERNEL_TARGET
#define VEC_SIZE 16
#define HAS_BLOCK_BITS
#define HAS_POPCOUNT
#define HAS_SHUFFLE

typedef uint8x16_t Vec;
typedef uint8x16_t Match;

static bool
usable(void)
{
	return true;
}

KERNEL_INLINE Vec
vec_load(const char *src)
{
	return vld1q_u8((const uint8_t *) src);
}

KERNEL_INLINE void
vec_store(char *dest, Vec v)
{
	vst1q_u8((uint8_t *) dest, v);
}

KERNEL_INLINE Vec
vec_splat(uint8_t byte)
{
	return vdupq_n_u8(byte);
}

KERNEL_INLINE Match
vec_eq(Vec v, Vec w)
{
	return vceqq_u8(v, w);
}

KERNEL_INLINE Match
vec_below(Vec v, uint8_t limit)
{
	return vcltq_u8(v, vec_splat(limit));
}

KERNEL_INLINE Match
vec_is_ascii(Vec v)
{
	return vcgtzq_s8(vreinterpretq_s8_u8(v));
}

/*
 * NEON cannot turn a vector into a mask, so each byte is given the bit that
 * stands for it within its group of eight, and the bytes are added up.
 */
KERNEL_INLINE Vec
bit_weights(void)
{
	return vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
}

/* Three rounds of adding neighbours sum each group of eight into a byte. */
KERNEL_INLINE uint64_t
block_bits(const Match *matches)
{
	Vec weights = bit_weights();
	Vec sums = vpaddq_u8(vpaddq_u8(matches[0] & weights, matches[1] & weights),
						 vpaddq_u8(matches[2] & weights,
								   matches[3] & weights));

	return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

KERNEL_INLINE uint64_t
match_bits(Match match)
{
	Match matches[4] = {match, match, match, match};

	return block_bits(matches) & 0xFFFF;
}

KERNEL_INLINE bool
match_any(Match match)
{
	return vgetq_lane_u64(vreinterpretq_u64_u8(vpmaxq_u8(match, match)), 0) !=
		   0;
}

KERNEL_INLINE Match
match_from_bits(uint64_t bits)
{
	Vec holders = vcombine_u8(vdup_n_u8((uint8_t) bits),
							  vdup_n_u8((uint8_t) (bits >> 8)));

	return vtstq_u8(holders, bit_weights());
}

KERNEL_INLINE Vec
vec_lookup(const uint8_t *table, Vec v)
{
	return vqtbl1q_u8(vld1q_u8(table), v);
}

KERNEL_INLINE Vec
vec_shift_right(Vec v, int n)
{
	return vshlq_u8(v, vdupq_n_s8((int8_t) -n));
}

KERNEL_INLINE Vec
vec_subtract_or_zero(Vec v, Vec w)
{
	return vqsubq_u8(v, w);
}

KERNEL_INLINE Vec
vec_select(Match match, Vec yes, Vec no)
{
	return vbslq_u8(match, yes, no);
}

KERNEL_INLINE void
compress_group(char *dest, const char *src, const uint64_t *shuffle)
{
	uint8x8_t group = vld1_u8((const uint8_t *) src);

	vst1_u8((uint8_t *) dest,
			vtbl1_u8(group, vld1_u8((const uint8_t *) shuffle)));
}

KERNEL_INLINE void
expand_group(char *dest, const char *src, const __uint128_t *shuffle,
			 char filler)
{
	Vec group = vcombine_u8(vld1_u8((const uint8_t *) src),
							vdup_n_u8((uint8_t) filler));

	vec_store(dest, vqtbl1q_u8(group, vld1q_u8((const uint8_t *) shuffle)));
}

#include "kernel/algorithms.h"

#endif /* __aarch64__ */

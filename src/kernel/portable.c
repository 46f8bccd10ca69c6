/*-------------------------------------------------------------------------
 *
 * portable.c
 *	  The kernel for any CPU: eight bytes at a time in an integer.
 *
 * A Match has its answers in the top bit of each byte; the other bits are
 * noise.
 *
 *-------------------------------------------------------------------------
 */
#include "kernel/instances.h"

#define KERNEL sc_kernel_portable
#define KERNEL_NAME "portable"
#define KERNEL_TARGET
#define VEC_SIZE 8

#define LOW_BITS 0x7F7F7F7F7F7F7F7F
#define TOP_BITS 0x8080808080808080

typedef uint64_t Vec;
typedef uint64_t Match;

static bool
usable(void)
{
	return true;
}

KERNEL_INLINE Vec
vec_load(const char *src)
{
	Vec v;

	memcpy(&v, src, sizeof(v));
	return v;
}

KERNEL_INLINE void
vec_store(char *dest, Vec v)
{
	memcpy(dest, &v, sizeof(v));
}

KERNEL_INLINE Vec
vec_splat(uint8_t byte)
{
	return byte * (Vec) 0x0101010101010101;
}

/*
 * The low seven bits of each byte are compared by an addition, which sets the
 * top bit if they reach those of the limit.  Such sums cannot carry from one
 * byte into the next.  The byte's own top bit settles the rest.
 */
KERNEL_INLINE Match
vec_below(Vec v, uint8_t limit)
{
	Match low_reaches = (v & LOW_BITS) + vec_splat(0x80 - (limit & 0x7F));

	return limit < 0x80 ? ~(v | low_reaches) : ~(v & low_reaches);
}

KERNEL_INLINE Match
vec_eq(Vec v, Vec w)
{
	return vec_below(v ^ w, 1);
}

/* Adding 0x7F sets the top bit unless the low seven bits are all zero. */
KERNEL_INLINE Match
vec_is_ascii(Vec v)
{
	return ~v & ((v & LOW_BITS) + LOW_BITS);
}

/*
 * The top bit of byte i is bit 8i + 7, and must become bit 56 + i, which is a
 * shift by 49 - 7i.  The factor has a bit at each multiple of 7 up to 49, so
 * the product makes all eight shifts at once.  No two of its terms meet in one
 * bit, so nothing carries.
 */
KERNEL_INLINE uint64_t
match_bits(Match match)
{
	return ((match & TOP_BITS) * 0x0002040810204081) >> 56;
}

KERNEL_INLINE bool
match_any(Match match)
{
	return (match & TOP_BITS) != 0;
}

#include "kernel/algorithms.h"

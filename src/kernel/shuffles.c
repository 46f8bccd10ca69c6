/*-------------------------------------------------------------------------
 *
 * shuffles.c
 *	  Byte shuffles that remove or insert bytes in a group of eight.
 *
 * A shuffle lists, for each byte of the result, the byte of a register that it
 * comes from.  Bytes 0 to 7 of that register are the group, and byte 8 is a
 * filler.  Both tables are indexed by a mask of the group:
 *
 *	group      a " b c " d e f
 *	mask       . 1 . . 1 . . .
 *	compress   1 4                    gives   " "
 *	expand     0 8 1 2 3 8 4 5 6 7    gives   a \ " b c \ " d e f
 *
 * The compiler computes the tables, so that they need no initialization.  That
 * takes constant expressions, which have no loops.
 *
 *-------------------------------------------------------------------------
 */
#include "kernel/instances.h"

#define BIT(mask, i) (((mask) >> (i)) & 1)

/*
 * Count the set bits of a mask of up to eight bits, hgfedcba.
 *
 * 1. Multiplying by 2^0 + 2^15 + 2^30 + 2^45 lays four copies of the mask side
 * by side.  They are too far apart to overlap, so nothing carries.
 *
 * 2. We keep the lowest bit of each nibble.  Each copy starts one bit earlier
 * within a nibble than the copy before, so each gives two other bits:
 *
 *	the copy at bit     0     15     30     45
 *	gives               a e   b f    c g    d h
 *	at bits             0 4   16 20  32 36  48 52
 *
 * 3. Now each bit of the mask is a hexadecimal digit.  Since 16 leaves 1 when
 * divided by 15, the remainder by 15 is the sum of the digits, which is at
 * most 8.
 */
#define FOUR_COPIES (1ULL | 1ULL << 15 | 1ULL << 30 | 1ULL << 45)
#define LOW_BIT_OF_NIBBLES 0x1111111111111111ULL
#define COUNT_BITS(mask) (((FOUR_COPIES * (mask)) & LOW_BIT_OF_NIBBLES) % 15)

/* This is how many of the bytes before byte i are marked. */
#define MARKS_BEFORE(mask, i) COUNT_BITS((mask) & ((1U << (i)) - 1))

/*
 * An entry is the OR of what each of the eight bytes adds to it.  To compress,
 * a marked byte puts its own number in the first place that earlier marked
 * bytes have not taken, and any other byte adds nothing.
 */
#define KEPT(mask, i)                                                         \
	((uint64_t) (BIT(mask, i) ? (i) : 0) << 8 * MARKS_BEFORE(mask, i))

/*
 * To expand, each byte moves on by one place for each filler before it.  There
 * an unmarked byte puts its own number.  A marked one puts two bytes: the
 * filler's number, and its own in the next place, which is eight bits higher.
 */
#define FILLER 8
#define MOVED(mask, i)                                                        \
	((__uint128_t) (BIT(mask, i) ? FILLER | (i) << 8 : (i))                   \
	 << 8 * ((i) + MARKS_BEFORE(mask, i)))

/* The 256 masks are spelled by pasting two hexadecimal digits together. */
#define ENTRY(part, m)                                                        \
	(part(m, 0) | part(m, 1) | part(m, 2) | part(m, 3) | part(m, 4) |         \
	 part(m, 5) | part(m, 6) | part(m, 7))
#define ROW(part, x)                                                          \
	ENTRY(part, x##0), ENTRY(part, x##1), ENTRY(part, x##2),                  \
		ENTRY(part, x##3), ENTRY(part, x##4), ENTRY(part, x##5),              \
		ENTRY(part, x##6), ENTRY(part, x##7), ENTRY(part, x##8),              \
		ENTRY(part, x##9), ENTRY(part, x##A), ENTRY(part, x##B),              \
		ENTRY(part, x##C), ENTRY(part, x##D), ENTRY(part, x##E),              \
		ENTRY(part, x##F)
#define TABLE(part)                                                           \
	ROW(part, 0x0), ROW(part, 0x1), ROW(part, 0x2), ROW(part, 0x3),           \
		ROW(part, 0x4), ROW(part, 0x5), ROW(part, 0x6), ROW(part, 0x7),       \
		ROW(part, 0x8), ROW(part, 0x9), ROW(part, 0xA), ROW(part, 0xB),       \
		ROW(part, 0xC), ROW(part, 0xD), ROW(part, 0xE), ROW(part, 0xF)

const uint64_t sc_compress_shuffles[256] = {TABLE(KEPT)};
const __uint128_t sc_expand_shuffles[256] = {TABLE(MOVED)};

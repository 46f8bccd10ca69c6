/*-------------------------------------------------------------------------
 *
 * shuffles.c
 *	  Byte shuffles that remove or insert bytes in a group of eight.
 *
 * Both tables are indexed by a mask of the group.  They shuffle a register
 * whose bytes 0 to 7 are the group, and whose byte 8 is a filler.
 *
 * group                 a " b c " d e f
 * mask                  . 1 . . 1 . . .
 * compress              1 4                     " "
 * expand                0 8 1 2 3 8 4 5 6 7     a \ " b c \ " d e f
 *
 *-------------------------------------------------------------------------
 */
#include "kernel/instances.h"

#define BIT(mask, i) (((mask) >> (i)) & 1)

/* How many of the bits below bit i are set: spread to nibbles, and summed. */
#define MARKS_BEFORE(mask, i)                                                 \
	((((mask) & ((1U << (i)) - 1)) * 0x200040008001ULL &                      \
	  0x111111111111111ULL) %                                                 \
	 15)

/* What byte i of the group adds to an entry. */
#define KEPT(mask, i)                                                         \
	((uint64_t) (i) *BIT(mask, i) << 8 * MARKS_BEFORE(mask, i))
#define MOVED(mask, i)                                                        \
	((__uint128_t) (BIT(mask, i) * (0xFF * (i) + 8) + (i))                    \
	 << 8 * ((i) + MARKS_BEFORE(mask, i)))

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

/*-------------------------------------------------------------------------
 *
 * block.h
 *	  Blocks of 64 bytes, and masks with one bit for each of their bytes.
 *
 * Bit 0 is the first byte.  Comments draw masks in the order of the text, so a
 * left shift moves a drawing to the right, and so does the carry of a sum.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_KERNEL_BLOCK_H
#define SC_KERNEL_BLOCK_H

#include "kernel/instances.h"

#define BLOCK_VECS (BLOCK_SIZE / VEC_SIZE)
#define ALL_BITS (~(uint64_t) 0)

/* 0 or 1, as wide as the masks that it is shifted into. */
typedef uint64_t Bit;

typedef struct Block
{
	Vec part[BLOCK_VECS];
} Block;

/* Up to five byte values to look for; "count" must be a constant. */
typedef struct ByteSet
{
	int count;
	char member[5];
} ByteSet;

#ifndef HAS_TZCNT
/* The position of the lowest set bit; anything if there is none. */
KERNEL_INLINE uint32_t
first_bit(uint64_t mask)
{
	return (uint32_t) __builtin_ctzll(mask | (uint64_t) 1 << 63);
}
#endif

KERNEL_INLINE uint32_t
count_bits(uint64_t mask)
{
#ifdef HAS_POPCOUNT
	return (uint32_t) __builtin_popcountll(mask);
#else
	mask -= (mask >> 1) & 0x5555555555555555;
	mask = (mask & 0x3333333333333333) + ((mask >> 2) & 0x3333333333333333);
	mask = (mask + (mask >> 4)) & 0x0F0F0F0F0F0F0F0F;
	return (uint32_t) ((mask * 0x0101010101010101) >> 56);
#endif
}

#ifndef HAS_PREFIX_XOR
/* Each bit becomes the parity of the bits up to and including it. */
KERNEL_INLINE uint64_t
prefix_xor(uint64_t mask)
{
	UNROLLED
	for (int step = 0; step < 6; step++)
		mask ^= mask << (1 << step);
	return mask;
}
#endif

/* The mask of the first n bytes, for n from 1 to 64. */
KERNEL_INLINE uint64_t
first_bytes(size_t n)
{
	return ALL_BITS >> (BLOCK_SIZE - n);
}

/* The bit of the last of n bytes. */
KERNEL_INLINE Bit
last_bit(uint64_t mask, size_t n)
{
	return (mask >> (n - 1)) & 1;
}

/*
 * The bytes that follow those of "mask", in a block of n bytes.  *carry links
 * each block to the next.
 */
KERNEL_INLINE uint64_t
following(uint64_t mask, size_t n, Bit *carry)
{
	uint64_t result = (mask << 1 | *carry) & first_bytes(n);

	*carry = last_bit(mask, n);
	return result;
}

#ifndef HAS_BLOCK_BITS
KERNEL_INLINE uint64_t
block_bits(const Match *matches)
{
	uint64_t bits = 0;

	UNROLLED
	for (size_t i = 0; i < BLOCK_VECS; i++)
		bits |= match_bits(matches[i]) << (i * VEC_SIZE);
	return bits;
}
#endif

KERNEL_INLINE bool
block_any(const Match *matches)
{
	Match any = matches[0];

	UNROLLED
	for (size_t i = 1; i < BLOCK_VECS; i++)
		any |= matches[i];
	return match_any(any);
}

KERNEL_INLINE Block
block_load(const char *src)
{
	Block block;

	UNROLLED
	for (size_t i = 0; i < BLOCK_VECS; i++)
		block.part[i] = vec_load(src + i * VEC_SIZE);
	return block;
}

KERNEL_INLINE void
block_store(char *dest, const Block *block)
{
	UNROLLED
	for (size_t i = 0; i < BLOCK_VECS; i++)
		vec_store(dest + i * VEC_SIZE, block->part[i]);
}

KERNEL_INLINE Match
vec_is(Vec v, uint8_t byte)
{
	return vec_eq(v, vec_splat(byte));
}

KERNEL_INLINE Match
vec_in(Vec v, ByteSet set)
{
	Match found = vec_is(v, set.member[0]);

	UNROLLED
	for (int i = 1; i < set.count; i++)
		found |= vec_is(v, set.member[i]);
	return found;
}

KERNEL_INLINE void
block_match(const Block *block, ByteSet set, Match *matches)
{
	UNROLLED
	for (size_t i = 0; i < BLOCK_VECS; i++)
		matches[i] = vec_in(block->part[i], set);
}

KERNEL_INLINE uint64_t
block_find_set(const Block *block, ByteSet set)
{
	Match matches[BLOCK_VECS];

	block_match(block, set, matches);
	return block_bits(matches);
}

KERNEL_INLINE uint64_t
block_find(const Block *block, char byte)
{
	return block_find_set(block, (ByteSet){1, {byte}});
}

/* Cheaper than block_find_set() != 0. */
KERNEL_INLINE bool
block_holds(const Block *block, ByteSet set)
{
	Match matches[BLOCK_VECS];

	block_match(block, set, matches);
	return block_any(matches);
}

#endif /* SC_KERNEL_BLOCK_H */

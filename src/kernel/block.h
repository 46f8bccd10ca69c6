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

/* A Bit is 0 or 1, but as wide as the masks that it is combined with. */
typedef uint64_t Bit;

typedef struct Block
{
	Vec part[BLOCK_VECS];
} Block;

/*
 * These are byte values to look for.  "count" must be known at compile time,
 * so that the loop over the members disappears.
 */
typedef struct ByteSet
{
	int count;
	char member[5];
} ByteSet;

#ifndef HAS_TZCNT
/*
 * Return the position of the lowest set bit, or any number if there is none.
 * The builtin is undefined for zero, so we give it a bit to stop at.
 */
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
	/* Add the bits in pairs, nibbles and bytes; the product adds the bytes. */
	mask -= (mask >> 1) & 0x5555555555555555;
	mask = (mask & 0x3333333333333333) + ((mask >> 2) & 0x3333333333333333);
	mask = (mask + (mask >> 4)) & 0x0F0F0F0F0F0F0F0F;
	return (uint32_t) ((mask * 0x0101010101010101) >> 56);
#endif
}

#ifndef HAS_PREFIX_XOR
/*
 * Turn each bit into the parity of the bits up to and including it.  Each step
 * doubles the number of bits that have been folded in.
 *
 *	mask     ..1...1..1.1.
 *	result   ..1111...11..
 */
KERNEL_INLINE uint64_t
prefix_xor(uint64_t mask)
{
	UNROLLED
	for (int step = 0; step < 6; step++)
		mask ^= mask << (1 << step);
	return mask;
}
#endif

/*
 * Return the mask of the first n bytes.  C does not define a shift by 64, so n
 * must not be zero.
 */
KERNEL_INLINE uint64_t
first_bytes(size_t n)
{
	sc_assert(n >= 1 && n <= BLOCK_SIZE);
	return ALL_BITS >> (BLOCK_SIZE - n);
}

/* Return the bit of the last of n bytes. */
KERNEL_INLINE Bit
last_bit(uint64_t mask, size_t n)
{
	sc_assert(n >= 1 && n <= BLOCK_SIZE);
	return (mask >> (n - 1)) & 1;
}

/*
 * Return the bytes that directly follow those of "mask", in a block of n
 * bytes.  *carry tells whether the previous block's last byte was marked, and
 * is set for the next block.
 */
KERNEL_INLINE uint64_t
following(uint64_t mask, size_t n, Bit *carry)
{
	uint64_t result = (mask << 1 | *carry) & first_bytes(n);

	*carry = last_bit(mask, n);
	return result;
}

#ifndef HAS_BLOCK_BITS
/* Turn the matches of a block's vectors into one mask. */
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

/*
 * Is any byte matched?  The vectors are merged first, because moving a result
 * from a vector to an integer register is the costly step.
 */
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

/*
 * Does the block hold any of these bytes?  This is cheaper than finding them.
 */
KERNEL_INLINE bool
block_holds(const Block *block, ByteSet set)
{
	Match matches[BLOCK_VECS];

	block_match(block, set, matches);
	return block_any(matches);
}

#endif /* SC_KERNEL_BLOCK_H */

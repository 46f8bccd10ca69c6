/*-------------------------------------------------------------------------
 *
 * move.h
 *	  Copy up to a block while removing or inserting bytes.
 *
 * compress(dest, src, drop, n) leaves out the bytes of "drop".
 * expand(dest, src, marks, n, filler) puts a filler before those of "marks".
 *
 * Both take n bytes, from 1 to 64, and a mask with no bit beyond them, and
 * return the end of the output.  They may read 64 bytes past the input, and
 * write as many past the output.  A kernel has instructions for this, or
 * shuffles groups of eight bytes, or copies the runs between marked bytes.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_KERNEL_MOVE_H
#define SC_KERNEL_MOVE_H

#include "kernel/block.h"

#define SHORT_RUN 16
#define GROUP_SIZE 8

/*
 * Copy a run of up to 64 bytes.  Copies of a fixed size compile to a few
 * moves, so we copy too much and let the next run overwrite the surplus.
 */
KERNEL_INLINE char *
copy_run(char *dest, const char *src, size_t n)
{
	sc_assert(n <= BLOCK_SIZE);
	memcpy(dest, src, SHORT_RUN);
	if (n > SHORT_RUN)
		memcpy(dest + SHORT_RUN, src + SHORT_RUN, BLOCK_SIZE - SHORT_RUN);
	return dest + n;
}

#if defined(HAS_SHUFFLE) && !defined(HAS_COMPRESS)

/*
 * Shuffle the kept bytes of each group to its front, and let the next group
 * overwrite the rest.  Stopping exactly after n bytes would be a branch that
 * is hard to predict, so there is only one early exit, for short values.
 */
KERNEL_INLINE char *
compress(char *dest, const char *src, uint64_t drop, size_t n)
{
	char *end = dest + n - count_bits(drop);

	sc_assert((drop & ~first_bytes(n)) == 0);
	UNROLLED
	for (size_t i = 0; i < BLOCK_SIZE; i += GROUP_SIZE)
	{
		uint64_t group = (~drop >> i) & 0xFF;

		if (i == 2 * GROUP_SIZE && n <= i)
			break;
		compress_group(dest, src + i, &sc_compress_shuffles[group]);
		dest += count_bits(group);
	}
	return end;
}

/* This works as compress() does, but a group grows to at most 16 bytes. */
KERNEL_INLINE char *
expand(char *dest, const char *src, uint64_t marks, size_t n, char filler)
{
	char *end = dest + n + count_bits(marks);

	sc_assert((marks & ~first_bytes(n)) == 0);
	UNROLLED
	for (size_t i = 0; i < BLOCK_SIZE; i += GROUP_SIZE)
	{
		uint64_t group = (marks >> i) & 0xFF;

		if (i == 2 * GROUP_SIZE && n <= i)
			break;
		expand_group(dest, src + i, &sc_expand_shuffles[group], filler);
		dest += GROUP_SIZE + count_bits(group);
	}
	return end;
}

#elif !defined(HAS_COMPRESS)

/* Without a byte shuffle, copy the runs between the dropped bytes. */
KERNEL_INLINE char *
compress(char *dest, const char *src, uint64_t drop, size_t n)
{
	size_t done = 0;

	for (; drop != 0; drop &= drop - 1)
	{
		size_t at = first_bit(drop);

		dest = copy_run(dest, src + done, at - done);
		done = at + 1;
	}
	return copy_run(dest, src + done, n - done);
}

/*
 * This is expand(), but given a table it also replaces each marked control
 * character by its letter.
 */
KERNEL_INLINE char *
expand_runs(char *dest, const char *src, uint64_t marks, size_t n, char filler,
			const uint8_t *control_letters)
{
	size_t done = 0;

	for (; marks != 0; marks &= marks - 1)
	{
		size_t at = first_bit(marks);
		uint8_t byte = (uint8_t) src[at];

		if (control_letters != NULL && byte < 16)
			byte = control_letters[byte];
		dest = copy_run(dest, src + done, at - done);
		*dest++ = filler;
		*dest++ = (char) byte;
		done = at + 1;
	}
	return copy_run(dest, src + done, n - done);
}

KERNEL_INLINE char *
expand(char *dest, const char *src, uint64_t marks, size_t n, char filler)
{
	return expand_runs(dest, src, marks, n, filler, NULL);
}

#endif

#endif /* SC_KERNEL_MOVE_H */

/*-------------------------------------------------------------------------
 *
 * print_stored.c
 *	  Decompressing varlenas without the server.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include <lz4.h>

#include "format/print_stored.h"

#define STRIDE 16

/* A pglz match of this length is followed by a byte to add to it. */
#define PGLZ_SHORTEST_MATCH 3
#define PGLZ_EXTENDED_MATCH 18

/* An lz4 length of this much is followed by bytes to add to it. */
#define LZ4_SHORTEST_MATCH 4
#define LZ4_EXTENDED_LENGTH 15

/*
 * liblz4 is best at many short matches, but copies a long one that overlaps
 * itself a word at a time, each waiting for the one before.  Values that
 * shrank by more than this factor are made of long matches.
 */
#define LZ4_LONG_MATCH_RATIO 32

/*
 * Repeat the bytes that start "distance" before dest, writing up to STRIDE too
 * many.  Each copy doubles the pattern for the next.
 */
static inline void
repeat_earlier(char *dest, size_t distance, size_t len)
{
	const char *source = dest - distance;
	const char *end = dest + len;

	while (dest < end)
	{
		size_t step = sc_min((size_t) (dest - source), (size_t) (end - dest));

		if (step <= STRIDE)
			memmove(dest, source, STRIDE);
		else
			memcpy(dest, source, step);
		dest += step;
	}
}

/*
 * pglz is a series of groups: a byte of flags, then eight items.  A clear flag
 * stands for one literal byte, a set one for a match of two or three bytes.
 */
static bool
unpack_pglz(const uint8_t *in, size_t len, char *start, size_t size)
{
	const uint8_t *in_end = in + len;
	char *dest = start;
	char *dest_end = start + size;
	unsigned flags = 1; /* a set bit stands above those still to be used */

	while (in < in_end && dest < dest_end)
	{
		size_t distance;
		size_t match;

		if (flags == 1)
		{
			flags = 0x100U | *in++;
			continue;
		}
		if ((flags & 1) == 0)
		{
			*dest++ = (char) *in++;
			flags >>= 1;
			continue;
		}

		if (in_end - in < 2)
			return false;
		match = (in[0] & 0x0FU) + PGLZ_SHORTEST_MATCH;
		distance = (in[0] & 0xF0U) << 4 | in[1];
		in += 2;
		if (match == PGLZ_EXTENDED_MATCH)
		{
			if (in == in_end)
				return false;
			match += *in++;
		}
		if (distance == 0 || distance > (size_t) (dest - start) ||
			match > (size_t) (dest_end - dest))
			return false;
		repeat_earlier(dest, distance, match);
		dest += match;
		flags >>= 1;
	}
	return in == in_end && dest == dest_end;
}

/* Complete a length from a token.  Returns SIZE_MAX if the input ends first.
 */
static size_t
read_lz4_length(size_t length, const uint8_t **in, const uint8_t *in_end)
{
	bool more = length == LZ4_EXTENDED_LENGTH;

	for (; more; more = *(*in)++ == UINT8_MAX)
	{
		if (*in == in_end)
			return SIZE_MAX;
		length += **in;
	}
	return length;
}

/*
 * An lz4 block is a series of sequences: a token with two lengths, literal
 * bytes, and the distance of a match.  The last sequence has no match.
 */
static bool
unpack_long_lz4(const uint8_t *in, size_t len, char *start, size_t size)
{
	const uint8_t *in_end = in + len;
	size_t done = 0;

	while (in < in_end)
	{
		uint8_t token = *in++;
		size_t length = read_lz4_length(token >> 4, &in, in_end);
		size_t distance;

		if (length > (size_t) (in_end - in) || length > size - done)
			return false;
		memcpy(start + done, in, length);
		in += length;
		done += length;
		if (in_end - in < 2)
			return in == in_end && done == size;

		distance = in[0] | (size_t) in[1] << 8;
		in += 2;
		length = read_lz4_length(token & 0x0FU, &in, in_end);
		if (distance == 0 || distance > done || length > size ||
			length + LZ4_SHORTEST_MATCH > size - done)
			return false;
		repeat_earlier(start + done, distance, length + LZ4_SHORTEST_MATCH);
		done += length + LZ4_SHORTEST_MATCH;
	}
	return false;
}

bool
sc_stored_unpack(const char *varlena, char *dest)
{
	const char *in = varlena + SC_PACKED_HEADER_SIZE;
	size_t len = sc_stored_size(varlena) - SC_PACKED_HEADER_SIZE;
	size_t size = sc_stored_unpacked_size(varlena);

	switch (sc_stored_word(varlena + 4) >> SC_PACKED_SIZE_BITS)
	{
		case SC_PACKING_PGLZ:
			return unpack_pglz((const uint8_t *) in, len, dest, size);
		case SC_PACKING_LZ4:
			if (size / LZ4_LONG_MATCH_RATIO > len)
				return unpack_long_lz4((const uint8_t *) in, len, dest, size);
			return LZ4_decompress_safe(in, dest, (int) len, (int) size) ==
				   (int) size;
		default:
			return false;
	}
}

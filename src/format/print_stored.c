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

/*
 * Repeat the bytes that start "distance" before dest, writing up to STRIDE
 * too many.  A short pattern is doubled until whole strides cannot overlap.
 */
static inline void
repeat_earlier(char *dest, size_t distance, size_t len)
{
	const char *source = dest - distance;
	const char *end = dest + len;

	while (dest - source < STRIDE && dest < end)
	{
		memmove(dest, source, STRIDE);
		dest += dest - source;
	}
	for (; dest < end; dest += STRIDE, source += STRIDE)
		memcpy(dest, source, STRIDE);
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
			return LZ4_decompress_safe(in, dest, (int) len, (int) size) ==
				   (int) size;
		default:
			return false;
	}
}

/*-------------------------------------------------------------------------
 *
 * unpack_fuzz.c
 *	  Our decompression of varlenas, against a plain pglz decoder and liblz4.
 *
 * The input is the compressed stream.  It is tried with the size that it
 * really has, and with wrong ones.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include <lz4.h>
#include <stdlib.h>

#include "format/print_stored.h"

#define LONGEST_INPUT 1024
#define LONGEST_RESULT 262144 /* no byte of input makes more than 256 */
#define INVALID SIZE_MAX

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);

/* Returns the size of the result, or INVALID. */
static size_t
plain_pglz(const uint8_t *in, size_t len, char *out)
{
	size_t size = 0;
	size_t at = 0;

	while (at < len)
	{
		uint8_t flags = in[at++];

		if (at == len)
			return INVALID;
		for (int item = 0; item < 8 && at < len; item++)
		{
			size_t match = in[at] % 16U + 3;
			size_t width = match == 18 ? 3 : 2;
			size_t distance;

			if ((flags >> item) % 2 == 0)
			{
				out[size++] = (char) in[at++];
				continue;
			}
			if (at + width > len)
				return INVALID;
			distance = in[at] / 16U * 256 + in[at + 1];
			match += width == 3 ? in[at + 2] : 0;
			at += width;
			if (distance == 0 || distance > size)
				return INVALID;
			for (; match > 0; match--, size++)
				out[size] = out[size - distance];
		}
	}
	return size;
}

/* Returns whether it was accepted; if so, it must be as expected, if given. */
static bool
unpack(ScPacking packing, const uint8_t *data, size_t len, size_t size,
	   const char *expected)
{
	uint32_t header[] = {(uint32_t) (len + SC_PACKED_HEADER_SIZE) << 2 | 2,
						 (uint32_t) size | (uint32_t) packing
											   << SC_PACKED_SIZE_BITS};
	char *varlena = malloc(sizeof(header) + len);
	char *result = malloc(size + SC_PADDING);
	bool accepted;

	memcpy(varlena, header, sizeof(header));
	memcpy(varlena + sizeof(header), data, len);
	accepted = sc_stored_unpack(varlena, result);
	if (accepted && expected != NULL && memcmp(result, expected, size) != 0)
		abort();
	free(result);
	free(varlena);
	return accepted;
}

static void
check_pglz(const uint8_t *data, size_t len, char *expected)
{
	size_t size = plain_pglz(data, len, expected);

	if (size == INVALID)
	{
		if (unpack(SC_PACKING_PGLZ, data, len, len * data[0], NULL))
			abort();
	}
	else if (!unpack(SC_PACKING_PGLZ, data, len, size, expected) ||
			 unpack(SC_PACKING_PGLZ, data, len, size - 1, NULL) ||
			 unpack(SC_PACKING_PGLZ, data, len, size + 1, NULL))
		abort();
}

/* liblz4 lets some invalid blocks pass, so only its own must be accepted. */
static void
check_lz4(const uint8_t *data, size_t len, char *expected)
{
	static char packed[LZ4_COMPRESSBOUND(LONGEST_RESULT)];
	int size = LZ4_decompress_safe((const char *) data, expected, (int) len,
								   LONGEST_RESULT);

	unpack(SC_PACKING_LZ4, data, len, len * data[0], NULL);
	if (size <= 0)
		return;
	unpack(SC_PACKING_LZ4, data, len, (size_t) size - 1, NULL);
	unpack(SC_PACKING_LZ4, data, len, (size_t) size, expected);

	len = (size_t) LZ4_compress_default(expected, packed, size,
										sizeof(packed));
	if (!unpack(SC_PACKING_LZ4, (const uint8_t *) packed, len, (size_t) size,
				expected))
		abort();
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	static char expected[LONGEST_RESULT];

	if (len > 0 && len <= LONGEST_INPUT)
	{
		check_pglz(data, len, expected);
		check_lz4(data, len, expected);
	}
	return 0;
}

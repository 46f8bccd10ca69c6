/*-------------------------------------------------------------------------
 *
 * pglz_fuzz.c
 *	  Our pglz decompressor against one that copies a byte at a time.
 *
 * The input is the compressed stream.  It is tried with the size that it
 *really has, and with the sizes next to that.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include <stdlib.h>

#include "format/print_stored.h"

#define LONGEST_INPUT 1024
#define LONGEST_MATCH 273
#define INVALID SIZE_MAX

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);

/* Returns the size of the result, or INVALID. */
static size_t
reference(const uint8_t *in, size_t len, char *out)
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

/* With "expected" NULL the stream must be declined. */
static void
check(const uint8_t *data, size_t len, size_t size, const char *expected)
{
	uint32_t header[] = {(uint32_t) (len + SC_PACKED_HEADER_SIZE) << 2 | 2,
						 (uint32_t) size};
	char *varlena = malloc(sizeof(header) + len);
	char *result = malloc(size + SC_PADDING);

	memcpy(varlena, header, sizeof(header));
	memcpy(varlena + sizeof(header), data, len);
	if (sc_stored_unpack(varlena, result) != (expected != NULL))
		abort();
	if (expected != NULL && memcmp(result, expected, size) != 0)
		abort();
	free(result);
	free(varlena);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	static char expected[LONGEST_INPUT * LONGEST_MATCH];
	size_t size;

	if (len == 0 || len > LONGEST_INPUT)
		return 0;
	size = reference(data, len, expected);
	if (size == INVALID)
	{
		check(data, len, len * data[0], NULL);
		return 0;
	}
	check(data, len, size, expected);
	check(data, len, size - 1, NULL);
	check(data, len, size + 1, NULL);
	return 0;
}

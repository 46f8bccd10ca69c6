/*-------------------------------------------------------------------------
 *
 * pglz_decode_fuzz.c
 *	  Our pglz decompressor agrees with the server's.
 *
 * The input is tried as compressed data, of which we must accept nothing that
 * the server would refuse or read otherwise.  It is also compressed by the
 * server, and then we must accept it.
 *
 *-------------------------------------------------------------------------
 */
#include "pglz_reference.h"
#include "toast/pglz_decode.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* No byte of compressed data stands for more than 91 bytes. */
#define LONGEST_INPUT 4096
#define LONGEST_OUTPUT (91 * LONGEST_INPUT)

/* The buffers are exact, so that the sanitizer sees any access beyond them. */
static bool
decodes_to(const char *packed, size_t len, const char *expected, size_t size)
{
	char *source = calloc(1, len + SC_PADDING);
	char *dest = calloc(1, size + SC_PGLZ_DECODE_SLACK);
	bool accepted = sc_pglz_decode(memcpy(source, packed, len), len, dest,
								   size);

	require(!accepted || (expected && memcmp(dest, expected, size) == 0),
			"we decode what the server does not", len);
	free(source);
	free(dest);
	return accepted;
}

/* The server's decoder may read a byte or two past a truncated match. */
static void
check_as_compressed(const char *data, size_t len)
{
	static char source[LONGEST_INPUT + SC_PADDING];
	static char expected[LONGEST_OUTPUT];
	int32_t most;

	memcpy(source, data, len);
	most = pglz_decompress(source, (int32_t) len, expected, LONGEST_OUTPUT,
						   false);

	/* If the data is damaged, any claim about its size will do. */
	if (most < 1)
		most = (int32_t) len * 2;
	for (int32_t size = most - 1; size <= most + 1; size++)
	{
		bool valid = pglz_decompress(source, (int32_t) len, expected, size,
									 true) == size;

		decodes_to(data, len, valid ? expected : NULL, (size_t) size);
	}
}

static void
check_as_text(const char *text, size_t size)
{
	static char packed[LONGEST_INPUT + SC_PADDING];
	int32_t len = pglz_compress(text, (int32_t) size, packed, NULL);

	require(len < 0 || decodes_to(packed, (size_t) len, text, size),
			"we decline what the server wrote", size);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0 || size > LONGEST_INPUT)
		return 0;
	check_as_compressed((const char *) data, size);
	check_as_text((const char *) data, size);
	return 0;
}

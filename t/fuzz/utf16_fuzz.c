/*-------------------------------------------------------------------------
 *
 * utf16_fuzz.c
 *	  UTF-16 against iconv.
 *
 * The first two bytes choose the byte order and the sizes of reads.
 *
 *-------------------------------------------------------------------------
 */
#include "streams.h"

extern int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	static Output actual;
	static Output expected;
	const char *data;
	bool big_endian;

	if (size < 2 || size > MAX_OUTPUT / 2)
		return 0;
	data = (const char *) input + 2;
	big_endian = input[0] & 1;
	utf16_by_iconv(data, size - 2, big_endian, &expected);
	utf16_in_pieces(trickle(data, size - 2, 1 + input[0] / 2), big_endian,
					1 + input[1], &actual);
	EXPECT(actual.status == expected.status);
	EXPECT(output_is(&actual, expected.data, expected.len));
	return 0;
}

/*-------------------------------------------------------------------------
 *
 * kernel_fuzz.c
 *	  Fuzz every function of every kernel against the reference.
 *
 * The first byte picks the dialect, or UTF-8 validation.  The next two say how
 * the rest is cut into calls to the splitter.  The rest is also decoded as one
 * field, and encoded as one value.
 *
 *-------------------------------------------------------------------------
 */
#include "kernel_check.h"

#define HEADER_SIZE 3

extern int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	const char *data;
	size_t len;
	size_t choice;

	if (size < HEADER_SIZE || size - HEADER_SIZE > MAX_INPUT / 2)
		return 0;
	data = (const char *) input + HEADER_SIZE;
	len = size - HEADER_SIZE;
	choice = input[0] % 32;

	if (choice >= ndialects)
		check_utf8(data, len);
	else
	{
		check_split(&dialects[choice], data, len, input[1], input[2] + 1U);
		check_decode(&dialects[choice], data, len);
		check_encode(&dialects[choice], data, len);
	}
	return 0;
}

/*-------------------------------------------------------------------------
 *
 * json_fuzz.c
 *	  Any text is read as JSON, stored and printed as the reference does it.
 *
 * The first byte chooses how much room there is at first; the rest is the
 * text.
 *
 *-------------------------------------------------------------------------
 */
#include "json_check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < 1 || size > JSON_CHECK_MAX_LEN)
		return -1;
	check_json((const char *) data + 1, size - 1, 5 * (size_t) data[0]);
	return 0;
}

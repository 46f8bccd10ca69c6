/*-------------------------------------------------------------------------
 *
 * pglz_encode_fuzz.c
 *	  We compress any input to the server's bytes.
 *
 *-------------------------------------------------------------------------
 */
#include "pglz_reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char repeated[1 << 16];
	uint16_t len;

	check_pglz((const char *) data, size);
	if (size <= sizeof(len))
		return 0;

	/* A fuzzer's inputs are short, so repeat one to reach later segments. */
	memcpy(&len, data, sizeof(len));
	for (size_t i = 0; i < len; i++)
		repeated[i] = (char) data[i % size];
	check_pglz(repeated, len);
	return 0;
}

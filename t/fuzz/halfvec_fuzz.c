/*-------------------------------------------------------------------------
 *
 * halfvec_fuzz.c
 *	  Any text is declined, or is rounded as the C library rounds its reals.
 *
 *-------------------------------------------------------------------------
 */
#include "compound_reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_compound(check_halfvec, data, size);
}

/*-------------------------------------------------------------------------
 *
 * range_fuzz.c
 *	  Any text is declined, or is read as the C library reads its bounds.
 *
 *-------------------------------------------------------------------------
 */
#include "compound_reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_compound(check_range, data, size);
}

/*-------------------------------------------------------------------------
 *
 * array_fuzz.c
 *	  Any text is declined, or is stored as plain code stores that array.
 *
 *-------------------------------------------------------------------------
 */
#include "compound_reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_compound(check_array, data, size);
}

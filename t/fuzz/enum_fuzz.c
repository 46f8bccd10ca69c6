/*-------------------------------------------------------------------------
 *
 * enum_fuzz.c
 *	  Any text is declined, or is found among the labels before it.
 *
 *-------------------------------------------------------------------------
 */
#include "compound_reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_compound(check_enum, data, size);
}

/*-------------------------------------------------------------------------
 *
 * interval_fuzz.c
 *	  Any text is declined, or is an interval that survives every style.
 *
 *-------------------------------------------------------------------------
 */
#include "compound_reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_compound(check_interval, data, size);
}

/*-------------------------------------------------------------------------
 *
 * tsvector_fuzz.c
 *	  Any text is declined, or is stored as plain code stores it.
 *
 *-------------------------------------------------------------------------
 */
#include "compound_reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_compound(check_tsvector, data, size);
}

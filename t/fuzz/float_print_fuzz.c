/*-------------------------------------------------------------------------
 *
 * float_print_fuzz.c
 *	  Any float is printed as PostgreSQL prints it, and parses back.
 *
 *-------------------------------------------------------------------------
 */
#include "float_reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint64_t bits = 0;

	if (size > sizeof(bits))
		return -1;
	memcpy(&bits, data, size);
	sc_powers_init();
	check_float_text(bits, 4);
	check_float_text(bits, 8);
	return 0;
}

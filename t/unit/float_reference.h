/*-------------------------------------------------------------------------
 *
 * float_reference.h
 *	  A check of the float printers against PostgreSQL's own, in libpgcommon.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_FLOAT_REFERENCE_H
#define SC_FLOAT_REFERENCE_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "value/base/families.h"
#include "value/number/powers.h"

extern int double_to_shortest_decimal_bufn(double f, char *result);
extern int float_to_shortest_decimal_bufn(float f, char *result);

/* Abort unless the text is core's, and a normal number parses back from it. */
static inline void
check_float_text(uint64_t bits, size_t size)
{
	bool narrow = size == 4;
	union
	{
		uint64_t bits;
		float float4;
		double float8;
	} value = {bits};
	char theirs[32];
	char ours[2 * 8 + SC_FIXED_SLACK + SC_PADDING] = {0};
	uint64_t stored[1 + SC_PADDING / 8];
	size_t len = narrow
					 ? float_to_shortest_decimal_bufn(value.float4, theirs)
					 : double_to_shortest_decimal_bufn(value.float8, theirs);
	int class = narrow ? fpclassify(value.float4) : fpclassify(value.float8);
	char *end = (narrow ? sc_print_float4
						: sc_print_float8)(NULL, (char *) &bits, size, ours);
	bool right = end == ours + len && len <= 2 * size + SC_FIXED_SLACK &&
				 memcmp(ours, theirs, len) == 0;

	if (right && class != FP_NAN)
	{
		end = (narrow ? sc_parse_float4 : sc_parse_float8)(NULL, ours, len,
														   (char *) stored);
		right = end ? memcmp(stored, &bits, size) == 0 : class == FP_SUBNORMAL;
	}
	if (!right)
	{
		fprintf(stderr, "float%zu %llx: core prints %.*s, we print %s\n", size,
				(unsigned long long) bits, (int) len, theirs, ours);
		abort();
	}
}

#endif /* SC_FLOAT_REFERENCE_H */

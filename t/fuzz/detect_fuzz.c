/*-------------------------------------------------------------------------
 *
 * detect_fuzz.c
 *	  Delimiter detection against its reference.
 *
 * Three bytes choose the dialect, the options and a cut; the rest is the file.
 *
 *-------------------------------------------------------------------------
 */
#include "detect_reference.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	ScDialect dialect = {.quote = '"'};

	if (size < 3)
		return 0;
	dialect.protection = data[0] % 4;
	dialect.escape = data[0] & 4 ? '\\' : '"';
	dialect.trim = data[0] & 8;
	check_detection(&dialect, (const char *) data + 3, size - 3,
					data[1] / 8 % 4, data[1] % 8, (size - 3) * data[2] / 255);
	return 0;
}

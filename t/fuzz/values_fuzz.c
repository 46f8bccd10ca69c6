/*-------------------------------------------------------------------------
 *
 * values_fuzz.c
 *	  Any text is declined, or parsed and printed as the reference does it.
 *
 * The first three bytes choose the type and its limits; the rest is the text.
 *
 *-------------------------------------------------------------------------
 */
#include "value_reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const decimals[] = {",", "٫"};
	static const char *const thousands[] = {"", ".", " ", "_", "’"};
	char text[VALUE_MAX_LEN];

	if (size < 3 || size > sizeof(text))
		return -1;
	memcpy(text, data + 3, size - 3);
	text[size - 3] = '\0';

	switch (data[0] % 8)
	{
		case 0:
			check_integer(text, 2 << data[1] % 3);
			break;
		case 1:
			check_float(text, 4 << data[1] % 2);
			break;
		case 2:
			check_numeric(text, -1);
			break;
		case 3:
			check_numeric(text, NUMERIC_TYPMOD(1 + data[1], (int8_t) data[2]));
			break;
		case 4:
			check_bool(text);
			break;
		case 5:
			check_uuid(text);
			check_bytea(text);
			break;
		case 6:
			check_string(text, 1 + data[1], data[2] % 2, data[2] % 3);
			break;
		default:
			check_separators(text, decimals[data[1] % 2],
							 thousands[data[2] % 5]);
	}
	return 0;
}

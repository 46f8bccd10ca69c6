/*-------------------------------------------------------------------------
 *
 * datetime_fuzz.c
 *	  The date parsers, patterns and printers against their references.
 *
 * One byte chooses the type and its precision or style.  The rest is a value
 * to print and a text to parse: ISO, or a pattern, a newline and what should
 * fit.
 *
 *-------------------------------------------------------------------------
 */
#include "datetime_reference.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char text[256] = "";
	char *newline;
	DateKind kind;
	int choice;

	if (size == 0 || size > sizeof(text))
		return -1;
	kind = data[0] % 4;
	choice = data[0] / 4 % 8;
	memcpy(text, data + 1, size - 1);

	/* The shift brings most values into the calendar. */
	check_print(kind, choice % 4, choice / 4,
				(int64_t) sc_load(text, 8) >> data[0] / 32 * 6);

	newline = strchr(text, '\n');
	if (newline == NULL)
		check_iso(kind, choice - 1, text);
	else
	{
		*newline = '\0';
		check_pattern(kind, choice - 1, text, newline + 1);
	}
	return 0;
}

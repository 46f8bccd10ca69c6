/*-------------------------------------------------------------------------
 *
 * json_test.c
 *	  The JSON fast paths on a document, with any room and with any damage.
 *
 *-------------------------------------------------------------------------
 */
#include <stdio.h>

#include "json_check.h"

static const char document[] =
	" {\"b\": [1, -20.50, 3e2, 12345678901234567890, true, false, null, []],\n"
	"\t\"a long key, longer than a vector\": {\"x\": {}, \"\": \"\", \"x\": 0},"
	"\"\\u00e9\\ud83d\\ude00\": \"\\\\\\\"\\/\\b\\f\\n\\r\\t\\u0001 \xc3\xa9\","
	"\"a\":[[[\"and a string that spans two blocks of the kernel\\\\\"]]]}";

int
main(void)
{
	static const char damage[] = "{}[]:,\"\\ \n\x01"
								 "0.e-u\xff";
	const size_t len = sizeof(document) - 1;
	char text[sizeof(document)];
	size_t taken = 0;

	for (size_t room = 0; room < 2000; room++)
	{
		if (!check_json(document, len, room))
			return 1;
	}

	for (size_t at = 0; at < len; at++)
	{
		check_json(document, at, at);
		check_json(document + at, len - at, at);
		for (size_t i = 0; i < sizeof(damage); i++)
		{
			memcpy(text, document, len);
			text[at] = damage[i];
			taken += check_json(text, len, 7 * at);
		}
	}
	printf("%zu of %zu damaged documents were still valid\n", taken,
		   len * sizeof(damage));
	return taken == 0 || taken == len * sizeof(damage);
}

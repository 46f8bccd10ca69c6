/*-------------------------------------------------------------------------
 *
 * escape.c
 *	  Writing text as a JSON string, with the escapes that the server uses.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/json/escape.h"

static char *
put_escape(char *dest, uint8_t byte)
{
	static const char letters['\\' + 1] = {
		['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
		['\n'] = 'n', ['\r'] = 'r',	 ['\t'] = 't'};

	*dest++ = '\\';
	if (letters[byte] != '\0')
	{
		*dest++ = letters[byte];
		return dest;
	}
	*dest++ = 'u';
	*dest++ = '0';
	*dest++ = '0';
	*dest++ = (char) ('0' + byte / 16);
	*dest++ = "0123456789abcdef"[byte % 16];
	return dest;
}

char *
sc_json_put_any_string(char *dest, const char *limit, const char *text,
					   size_t len)
{
	const char *end = text + len;

	/* At every turn there is room for the rest, if it has no more escapes. */
	if ((ptrdiff_t) len + 2 > limit - dest)
		return NULL;
	*dest++ = '"';
	for (;;)
	{
		ScBytes first = sc_bytes_load(text);
		ScBytes second = sc_bytes_load(text + 16);
		uint32_t specials = sc_json_specials(first) | sc_json_specials(second)
														  << 16;
		size_t left = end - text;
		size_t plain = __builtin_ctzll(specials | UINT64_C(1) << 32);

		sc_bytes_put(dest, first);
		sc_bytes_put(dest + 16, second);
		if (plain >= left)
		{
			dest[left] = '"';
			return dest + left + 1;
		}
		if (sc_likely(specials == 0))
		{
			dest += 32;
			text += 32;
			continue;
		}

		dest = put_escape(dest + plain, (uint8_t) text[plain]);
		text += plain + 1;
		if (end - text + 1 > limit - dest)
			return NULL;
	}
}

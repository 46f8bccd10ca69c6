/*-------------------------------------------------------------------------
 *
 * bad_char.c
 *	  Bad characters, carried inside converted text.
 *
 * After the NUL come eleven bytes with seven bits of content each: one with
 * the two lengths, and ten with the 64 bits of context.
 *
 *-------------------------------------------------------------------------
 */
#include "io/bad_char.h"

#define HIGH_BIT 0x80
#define CONTEXT_START 2

size_t
sc_bad_char_write(ScReadBuffer *intake, size_t replaced, char *dest)
{
	size_t len = sc_min(intake->len, SC_BAD_CHAR_CONTEXT);
	uint64_t context = 0;

	memcpy(&context, intake->next, len);
	sc_read_buffer_skip(intake, replaced);

	dest[0] = '\0';
	dest[1] = (char) (HIGH_BIT | (len - 1) << 3 | (replaced - 1));
	for (int i = CONTEXT_START; i < SC_BAD_CHAR_SIZE; i++, context >>= 7)
		dest[i] = (char) (HIGH_BIT | context);
	return SC_BAD_CHAR_SIZE;
}

ScBadChar
sc_bad_char_read(const char *text)
{
	ScBadChar flaw = {.len = (text[1] >> 3 & 7) + 1,
					  .replaced = (text[1] & 7) + 1};
	uint64_t context = 0;

	for (int i = SC_BAD_CHAR_SIZE - 1; i >= CONTEXT_START; i--)
		context = context << 7 | (text[i] & 0x7f);
	memcpy(flaw.bytes, &context, sizeof(context));
	return flaw;
}

size_t
sc_bad_char_restore_all(char *text, size_t len)
{
	size_t kept = 0;

	for (size_t i = 0; i < len;)
	{
		if (text[i] == '\0' && len - i >= SC_BAD_CHAR_SIZE)
		{
			ScBadChar flaw = sc_bad_char_read(text + i);

			memcpy(text + kept, flaw.bytes, flaw.replaced);
			kept += flaw.replaced;
			i += SC_BAD_CHAR_SIZE;
		}
		else
			text[kept++] = text[i++];
	}
	return kept;
}

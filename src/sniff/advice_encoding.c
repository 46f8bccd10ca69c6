/*-------------------------------------------------------------------------
 *
 * advice_encoding.c
 *	  The hint for a character that is not valid in its encoding.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "sniff/advice.h"

#define REPLACE                                                               \
	"The option invalid_bytes 'replace' loads the rest, but loses such bytes."

/* Windows-1252 has no character for five of the bytes. */
static bool
is_windows_1252(ScText text)
{
	for (size_t i = 0; i < text.len; i++)
	{
		if (strchr("\x81\x8D\x8F\x90\x9D", text.data[i]) != NULL)
			return false;
	}
	return true;
}

/* Text in another encoding has such a character only by rare chance. */
static bool
has_utf8_character(ScText text)
{
	for (size_t i = 0; i < text.len; i++)
	{
		if (IS_HIGHBIT_SET(text.data[i]) &&
			pg_encoding_verifymbchar(PG_UTF8, text.data + i,
									 (int) (text.len - i)) > 1)
			return true;
	}
	return false;
}

const char *
sc_advise_on_encoding(const ScFileSpec *file, const ScAdviceRequest *request)
{
	int encoding = file->encoding >= 0 ? file->encoding
									   : pg_get_client_encoding();

	/* The input layer recognises UTF-16 and UTF-32 by their zero bytes. */
	if (request->error->hint != NULL)
		return NULL;
	if (strstr(request->error->message, ": 0x00") != NULL)
		return "PostgreSQL cannot store a zero byte in text. The option invalid_bytes 'replace' drops such bytes.";

	/* Only text that needs no conversion is in the sample as it was read. */
	if (encoding != PG_UTF8 || GetDatabaseEncoding() != PG_UTF8)
		return psprintf("Check that the input is in the encoding %s. " REPLACE,
						pg_encoding_to_char(encoding));
	if (has_utf8_character(request->sample))
		return "The input is UTF-8 with some bad bytes. " REPLACE;
	if (is_windows_1252(request->sample))
		return "The input is not UTF-8. If it is Windows-1252, as files from Excel often are, add the option ENCODING 'WIN1252'.";
	return "The input is neither UTF-8 nor Windows-1252. Name its encoding in the option ENCODING, or convert it. " REPLACE;
}

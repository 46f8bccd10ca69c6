/*-------------------------------------------------------------------------
 *
 * syntax.c
 *	  What the syntaxes share in the backend.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "syntax/syntax.h"

bool
sc_is_news(ScParser *parser, const char *text)
{
	ScNoticesSent *sent = parser->sent;
	uint32 hash = hash_bytes((const unsigned char *) text, (int) strlen(text));

	for (int i = 0; i < sent->count; i++)
	{
		if (sent->hashes[i] == hash)
			return false;
	}
	if (sent->quiet || sent->count == (int) lengthof(sent->hashes))
		return false;

	sent->hashes[sent->count++] = hash;
	return true;
}

/*-------------------------------------------------------------------------
 *
 * text.c
 *	  Making any bytes fit to be shown and stored as text.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "util/text.h"

char *
sc_valid_text(const char *text)
{
	int len = (int) strlen(text);
	StringInfoData result;

	initStringInfo(&result);
	for (int i = 0; i < len; i++)
	{
		int valid = pg_encoding_verifymbstr(GetDatabaseEncoding(), text + i,
											len - i);

		appendBinaryStringInfo(&result, text + i, valid);
		i += valid;
		if (i < len)
			appendStringInfo(&result, "\\x%02x", (unsigned char) text[i]);
	}
	return result.data;
}

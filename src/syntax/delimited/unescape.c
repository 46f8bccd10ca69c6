/*-------------------------------------------------------------------------
 *
 * unescape.c
 *	  Decoding a CSV field under backslash_escapes.
 *
 *-------------------------------------------------------------------------
 */
#include "syntax/delimited/field.h"

/* These are the sequences of MySQL's LOAD DATA.  Any other byte is itself. */
static char
escaped_byte(char c)
{
	switch (c)
	{
		case '0':
			return '\0';
		case 'b':
			return '\b';
		case 'n':
			return '\n';
		case 'r':
			return '\r';
		case 't':
			return '\t';
		case 'Z':
			return '\032';
		default:
			return c;
	}
}

size_t
sc_unescape_csv(const ScDialect *dialect, ScText field, char *dest,
				bool *suspect)
{
	bool anywhere = dialect->protection == SC_PROTECT_QUOTES;
	bool leading = dialect->protection == SC_PROTECT_LEADING_QUOTES;
	bool quoted = false;
	size_t len = 0;

	for (size_t i = 0; i < field.len; i++)
	{
		char c = field.data[i];
		bool has_next = i + 1 < field.len;

		if (c == '\\' && has_next)
		{
			dest[len] = escaped_byte(field.data[++i]);
			*suspect |= dest[len++] == '\0';
		}
		else if (c != dialect->quote ||
				 !(quoted || anywhere || (leading && i == 0)))
			dest[len++] = c;
		else if (quoted && has_next && field.data[i + 1] == c)
			dest[len++] = field.data[++i];
		else
			quoted = !quoted;
	}
	return len;
}

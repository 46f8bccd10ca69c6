/*-------------------------------------------------------------------------
 *
 * kernel_reference.c
 *	  What the kernels must do, one byte at a time.
 *
 * This is written to be read.  It shares no code and no method with the
 * kernels: it looks ahead where they look back, and decodes UTF-8 where they
 * compare.
 *
 *-------------------------------------------------------------------------
 */
#include "kernel_reference.h"

#include <ctype.h>

static const char controls[] = "\b\f\n\r\t\v";
static const char letters[] = "bfnrtv";

typedef struct Parser
{
	const ScDialect *dialect;
	const char *data;
	size_t len;
	size_t pos;
	ScSplit *split;
	uint32_t counted;

	/* The current field. */
	size_t start;
	bool begun; /* past the place for a leading quote */
	bool encoded;
	bool intricate;
} Parser;

/* Swap a byte of "from" for the same place in "to". */
static char
translate(char c, const char *from, const char *to)
{
	const char *found = c == '\0' ? NULL : strchr(from, c);

	return found == NULL ? c : to[found - from];
}

/* Inside quotes: is this an escape, and the byte that it stands for? */
static bool
is_escape_pair(const ScDialect *dialect, const char *at, const char *end)
{
	return end - at >= 2 && at[0] == dialect->escape &&
		   (at[1] == dialect->quote || at[1] == dialect->escape);
}

static bool
looking_at(const Parser *p, const char *text, size_t len)
{
	return p->len - p->pos >= len && memcmp(p->data + p->pos, text, len) == 0;
}

static void
end_field(Parser *p, size_t separator_len)
{
	ScField field = (ScField) p->pos;

	if (p->encoded)
		field |= SC_FIELD_ENCODED | (p->intricate ? SC_FIELD_INTRICATE : 0);
	p->split->fields[p->split->nfields++] = field;
	p->pos += separator_len;
	p->start = p->pos;
	p->begun = p->encoded = p->intricate = false;
}

static void
end_record(Parser *p, size_t ending_len)
{
	end_field(p, ending_len);
	p->split->records[p->split->nrecords++] = (ScRecord){
		.next_field = p->split->nfields,
		.next = (uint32_t) p->pos,
		.counted = p->counted,
		.flags = p->split->pending | (ending_len == 2 ? SC_RECORD_CRLF : 0),
	};
	p->split->pending = 0;
}

static void
pass_backslash(Parser *p)
{
	if (looking_at(p, "\\.", 2))
		p->split->pending |= SC_RECORD_ODD;
	p->begun = p->encoded = p->intricate = true;
	p->pos += 2;
}

static bool
opens_quotes(const Parser *p)
{
	ScProtection protection = p->dialect->protection;

	return p->data[p->pos] == p->dialect->quote &&
		   (protection == SC_PROTECT_QUOTES ||
			(protection == SC_PROTECT_LEADING_QUOTES && !p->begun));
}

static void
pass_quoted_part(Parser *p)
{
	const ScDialect *dialect = p->dialect;

	if (p->begun && p->data[p->pos - 1] != dialect->quote)
		p->split->pending |= SC_RECORD_STRAY_QUOTE;
	p->intricate |= p->pos != p->start;
	p->begun = p->encoded = true;

	for (p->pos++; p->pos < p->len; p->pos++)
	{
		if (is_escape_pair(dialect, p->data + p->pos, p->data + p->len))
		{
			p->intricate = true;
			p->pos++;
		}
		else if (p->data[p->pos] == dialect->quote)
			break;
		else if (p->data[p->pos] == dialect->counted)
			p->counted++;
	}
	p->pos++;

	if (p->pos < p->len && !opens_quotes(p) && !looking_at(p, "\r", 1) &&
		!looking_at(p, "\n", 1) &&
		!looking_at(p, dialect->delimiter, dialect->delimiter_len))
		p->split->pending |= SC_RECORD_STRAY_QUOTE;
}

static void
pass_data(Parser *p)
{
	char c = p->data[p->pos++];

	/* A CR at the very end may yet become half of a CRLF. */
	if (c == '\n' || (c == '\r' && p->pos < p->len))
		p->split->pending |= SC_RECORD_ODD;
	if (!p->dialect->trim || (c != ' ' && c != '\t'))
		p->begun = true;
	p->intricate = true;
}

static void
split_buffer(const ScDialect *dialect, ScSplit *split, const char *data,
			 size_t len)
{
	Parser p = {.dialect = dialect, .data = data, .len = len, .split = split};

	while (p.pos < len)
	{
		if (looking_at(&p, dialect->delimiter, dialect->delimiter_len))
			end_field(&p, dialect->delimiter_len);
		else if (data[p.pos] == dialect->terminator)
			end_record(&p, 1);
		else if (looking_at(&p, "\r\n", 2))
			end_record(&p, 2);
		else if (dialect->protection == SC_PROTECT_BACKSLASH &&
				 data[p.pos] == '\\')
			pass_backslash(&p);
		else if (opens_quotes(&p))
			pass_quoted_part(&p);
		else
			pass_data(&p);
	}
	split->scanned = (uint32_t) len;
}

/* The length of the character at "bytes", or 0 if it is not a valid one. */
static size_t
character_length(const uint8_t *bytes, size_t left)
{
	static const uint32_t least[] = {0, 1, 0x80, 0x800, 0x10000};
	size_t ones = 0;
	size_t len;
	uint32_t code;

	while ((bytes[0] << ones) & 0x80)
		ones++;
	len = sc_max(ones, 1);
	if (ones == 1 || len > 4 || len > left)
		return 0;

	code = bytes[0] & (0x7FU >> ones);
	for (size_t i = 1; i < len; i++)
	{
		if (bytes[i] >> 6 != 2)
			return 0;
		code = code << 6 | (bytes[i] & 0x3F);
	}
	if (code < least[len] || code > 0x10FFFF ||
		(code >= 0xD800 && code <= 0xDFFF))
		return 0;
	return len;
}

static size_t
validate_utf8(const char *data, size_t len)
{
	size_t pos = 0;

	while (pos < len)
	{
		size_t step = character_length((const uint8_t *) data + pos,
									   len - pos);

		if (step == 0)
			break;
		pos += step;
	}
	return pos;
}

static size_t
unquote_field(const ScDialect *dialect, const char *field, size_t len,
			  char *dest)
{
	bool anywhere = dialect->protection == SC_PROTECT_QUOTES;
	bool inside = false;
	size_t n = 0;

	for (size_t i = 0; i < len; i++)
	{
		if (inside && is_escape_pair(dialect, field + i, field + len))
			dest[n++] = field[++i];
		else if (field[i] == dialect->quote && (inside || anywhere || i == 0))
			inside = !inside;
		else
			dest[n++] = field[i];
	}
	return n;
}

/* Read up to "most" digits at *at, and return how many there were. */
static int
read_digits(const char **at, const char *end, size_t base, int most,
			int *value)
{
	static const char digits[] = "0123456789abcdef";
	int count = 0;

	for (*value = 0; count < most && *at < end; count++, (*at)++)
	{
		const char *digit = memchr(digits, tolower((uint8_t) * *at), base);

		if (digit == NULL)
			break;
		*value = (*value * (int) base + (int) (digit - digits)) % 256;
	}
	return count;
}

static char
read_escape(const char **at, const char *end, bool *suspect)
{
	int value;

	if (read_digits(at, end, 8, 3, &value) == 0)
	{
		char c = *(*at)++;

		if (c != 'x' || read_digits(at, end, 16, 2, &value) == 0)
			return translate(c, letters, controls);
	}
	if (value == 0 || value > 127)
		*suspect = true;
	return (char) value;
}

static size_t
unescape_field(const char *field, size_t len, char *dest, bool *suspect)
{
	const char *end = field + len;
	size_t n = 0;

	while (field < end)
	{
		char c = *field++;

		if (c != '\\')
			dest[n++] = c;
		else if (field < end)
			dest[n++] = read_escape(&field, end, suspect);
	}
	return n;
}

static char *
quote_value(const ScDialect *dialect, const char *value, size_t len,
			bool force, char *dest)
{
	bool quoted = force || memchr(value, dialect->delimiter[0], len) ||
				  memchr(value, dialect->quote, len) ||
				  memchr(value, '\n', len) || memchr(value, '\r', len);

	if (quoted)
		*dest++ = dialect->quote;
	for (size_t i = 0; i < len; i++)
	{
		if (quoted &&
			(value[i] == dialect->quote || value[i] == dialect->escape))
			*dest++ = dialect->escape;
		*dest++ = value[i];
	}
	if (quoted)
		*dest++ = dialect->quote;
	return dest;
}

static char *
escape_value(const ScDialect *dialect, const char *value, size_t len,
			 char *dest)
{
	for (size_t i = 0; i < len; i++)
	{
		char spelled = translate(value[i], controls, letters);

		if (spelled != value[i] || spelled == '\\' ||
			spelled == dialect->delimiter[0])
			*dest++ = '\\';
		*dest++ = spelled;
	}
	return dest;
}

const ScKernel reference_kernel = {
	.name = "reference",
	.split = split_buffer,
	.validate_utf8 = validate_utf8,
	.unquote = unquote_field,
	.unescape = unescape_field,
	.quote = quote_value,
	.escape = escape_value,
};

/*-------------------------------------------------------------------------
 *
 * scan.c
 *	  The less frequent steps of reading JSON text, and the fast path for json.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/store.h"
#include "value/json/scan.h"

/* A \u escape is six bytes long. */
#define UNICODE_ESCAPE_LEN 6

/* What each escape of one letter stands for; NUL if there is no such. */
static const char short_escapes[256] = {
	['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
	['f'] = '\f', ['n'] = '\n',	 ['r'] = '\r', ['t'] = '\t'};

size_t
sc_json_refill(ScJsonIndex *index, const char *text)
{
	size_t count = 0;

	/* A stretch in the middle of a long string has no tokens. */
	while (count == 0 && index->indexed < index->len)
	{
		size_t start = index->indexed;

		index->indexed = sc_min(start + SC_JSON_STRETCH, index->len);
		count = index->kernel->index_json(text, start, index->indexed,
										  &index->carry, index->tokens);
	}
	return count;
}

/* The UTF-16 code unit of a \u escape, or -1 unless it has four hex digits. */
static int32_t
code_unit(const char *escape)
{
	int32_t unit = 0;

	for (int i = 2; i < UNICODE_ESCAPE_LEN; i++)
	{
		int letter = (escape[i] | 0x20) - 'a';

		if (sc_is_digit(escape[i]))
			unit = unit << 4 | (escape[i] - '0');
		else if (letter >= 0 && letter < 6)
			unit = unit << 4 | (letter + 10);
		else
			return -1;
	}
	return unit;
}

bool
sc_json_is_escape(const char *text, size_t len)
{
	if (len >= UNICODE_ESCAPE_LEN && text[1] == 'u')
		return code_unit(text) >= 0;
	return len >= 2 && short_escapes[(uint8_t) text[1]] != '\0';
}

static char *
put_utf8(char *dest, uint32_t code)
{
	static const uint8_t lead_bits[] = {0x00, 0xC0, 0xE0, 0xF0};
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*dest++ = (char) (lead_bits[more] | code >> 6 * more);
	while (more-- > 0)
		*dest++ = (char) (0x80 | (code >> 6 * more & 0x3F));
	return dest;
}

/*
 * Read the \u escape at *text, or the two of a surrogate pair.  Returns the
 * code point, or zero if there is none.
 */
static uint32_t
take_code_point(const char **text, const char *end)
{
	uint32_t high = code_unit(*text);
	uint32_t low;

	*text += UNICODE_ESCAPE_LEN;
	if ((high & 0xF800) != 0xD800)
		return high;
	if (high >= 0xDC00 || *text == end || memcmp(*text, "\\u", 2) != 0)
		return 0;
	low = code_unit(*text);
	*text += UNICODE_ESCAPE_LEN;
	if ((low & 0xFC00) != 0xDC00)
		return 0;
	return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

char *
sc_json_unescape(const char *text, size_t len, bool utf8, char *dest)
{
	const char *end = text + len;

	while (text < end)
	{
		ScBytes bytes = sc_bytes_load(text);
		uint32_t backslashes = sc_bytes_mask((ScBytes) (bytes == '\\'));
		size_t plain = sc_min(__builtin_ctz(backslashes | 1U << 16),
							  end - text);
		uint32_t code;

		sc_bytes_put(dest, bytes);
		dest += plain;
		text += plain;
		if (plain == 16 || text == end)
			continue;

		if (text[1] != 'u')
		{
			*dest++ = short_escapes[(uint8_t) text[1]];
			text += 2;
			continue;
		}
		code = take_code_point(&text, end);
		if (code == 0 || (code >= 0x80 && !utf8))
			return NULL;
		dest = put_utf8(dest, code);
	}
	return dest;
}

/* Move *used past a run of digits.  Was there any? */
static bool
take_digits(const char *text, size_t len, size_t *used)
{
	size_t count = sc_digit_run(text + *used, len - *used);

	*used += count;
	return count > 0;
}

ScJsonKind
sc_json_any_number_kind(const char *text, size_t len)
{
	size_t used = *text == '-';
	ScJsonKind kind = SC_JSON_NUMBER;

	if (used < len && text[used] == '0')
		used++;
	else if (!take_digits(text, len, &used))
		return SC_JSON_INVALID;
	if (used < len && text[used] == '.')
	{
		used++;
		if (!take_digits(text, len, &used))
			return SC_JSON_INVALID;
	}
	if (used < len && (text[used] | 0x20) == 'e')
	{
		kind = SC_JSON_SCIENTIFIC;
		used++;
		used += used < len && (text[used] == '+' || text[used] == '-');
		if (!take_digits(text, len, &used))
			return SC_JSON_INVALID;
	}
	return used == len ? kind : SC_JSON_INVALID;
}

ScJsonValue
sc_json_container(ScJsonScan *caller)
{
	ScJsonScan scan = *caller;
	const size_t start = scan.at;
	const ScJsonKind kind = scan.token == '{' ? SC_JSON_OBJECT : SC_JSON_ARRAY;
	char closers[SC_JSON_MAX_DEPTH];
	int depth = 0;

	/* Each turn starts at a value, and ends before the next one. */
	for (;;)
	{
		bool is_first = false;

		if (sc_json_opens(scan.token))
		{
			if (depth == SC_JSON_MAX_DEPTH)
				break;
			closers[depth++] = sc_json_closer(scan.token);
			sc_json_advance(&scan);
			is_first = true;
		}
		else if (depth == 0 || sc_json_scalar(&scan).kind == SC_JSON_INVALID)
			break;

		while (scan.token == closers[depth - 1])
		{
			size_t end = scan.at + 1;

			sc_json_advance(&scan);
			if (--depth == 0)
			{
				*caller = scan;
				return (ScJsonValue){scan.text + start,
									 (uint32_t) (end - start), kind};
			}
			is_first = false;
		}
		if (!is_first && !sc_json_accept(&scan, ','))
			break;
		if (closers[depth - 1] == '}' &&
			sc_json_key(&scan).kind == SC_JSON_INVALID)
			break;
	}
	return (ScJsonValue){0};
}

ScJsonValue
sc_json_document(const ScKernel *kernel, const char *text, size_t len)
{
	ScJsonIndex index;
	ScJsonScan scan = sc_json_scan(&index, kernel, text, len);
	ScJsonValue value = sc_json_value(&scan);

	return sc_json_at_end(&scan) ? value : (ScJsonValue){0};
}

char *
sc_parse_json(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	const ScJsonSettings *settings = type->state;

	if (len > SC_JSON_MAX_LEN ||
		sc_json_document(settings->kernel, text, len).kind == SC_JSON_INVALID)
		return NULL;
	return sc_store_varlena(dest, text, len, type->packable);
}

/*-------------------------------------------------------------------------
 *
 * scan.h
 *	  Reading JSON text token by token, and checking its grammar.
 *
 * A kernel lists the tokens of one stretch of text at a time, so a scan takes
 * the same little memory whatever the length of the text.
 *
 * The grammar is the server's, which is that of RFC 8259.  These functions say
 * only whether text follows it; the server explains what is wrong.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_JSON_SCAN_H
#define SC_VALUE_JSON_SCAN_H

#include "value/json/json.h"
#include "value/number/decimal.h"

#define SC_JSON_STRETCH 1024

/* The part of a scan that only sc_json_refill() changes. */
typedef struct ScJsonIndex
{
	const ScKernel *kernel;
	size_t len;
	size_t indexed;
	ScJsonCarry carry;
	uint32_t tokens[SC_JSON_STRETCH + SC_PADDING];
} ScJsonIndex;

/*
 * The rest of it.  Pass its address only to inline functions, so that it can
 * stay in registers.
 */
typedef struct ScJsonScan
{
	const char *text;
	ScJsonIndex *index;
	const uint32_t *next; /* the tokens that are listed but not yet read */
	const uint32_t *last;
	size_t at;	/* the offset of the current token, or of the text's end */
	char token; /* its first byte, or NUL at the end */
} ScJsonScan;

typedef enum ScJsonKind
{
	SC_JSON_INVALID,
	SC_JSON_STRING,			/* one that has no escapes */
	SC_JSON_ESCAPED_STRING, /* one that needs sc_json_unescape() */
	SC_JSON_NUMBER,			/* one that has no exponent */
	SC_JSON_SCIENTIFIC,		/* one that has */
	SC_JSON_FALSE,
	SC_JSON_TRUE,
	SC_JSON_NULL,
	SC_JSON_ARRAY,
	SC_JSON_OBJECT
} ScJsonKind;

/* A value as it stands in the text.  That of a string is within the quotes. */
typedef struct ScJsonValue
{
	const char *text;
	uint32_t len;
	ScJsonKind kind;
} ScJsonValue;

/* List some more tokens, and return how many.  Zero means the end. */
extern size_t sc_json_refill(ScJsonIndex *index, const char *text);

/* Does a valid escape start at this backslash, within len bytes? */
extern bool sc_json_is_escape(const char *text, size_t len);

/* The general case of sc_json_number_kind(). */
extern ScJsonKind sc_json_any_number_kind(const char *text, size_t len);

/*
 * Check the array or object whose bracket is the current token, and move past
 * it.  This is out of line; sc_json_value() calls it with a copy of the scan.
 */
extern ScJsonValue sc_json_container(ScJsonScan *caller);

static inline bool
sc_json_is_string(ScJsonKind kind)
{
	return kind == SC_JSON_STRING || kind == SC_JSON_ESCAPED_STRING;
}

/* A value's whole text, which for a string includes the quotes. */
static inline ScJsonValue
sc_json_with_quotes(ScJsonValue value)
{
	if (sc_json_is_string(value.kind))
	{
		value.text--;
		value.len += 2;
	}
	return value;
}

/* In ASCII, each closing bracket is two places after its opening one. */
static inline char
sc_json_closer(char bracket)
{
	return (char) (bracket + 2);
}

static inline bool
sc_json_opens(char token)
{
	return (token | 0x20) == '{';
}

/* Move to the next token. */
static SC_ALWAYS_INLINE void
sc_json_advance(ScJsonScan *scan)
{
	if (sc_unlikely(scan->next == scan->last))
	{
		scan->next = scan->last = scan->index->tokens;
		if (scan->index->indexed < scan->index->len)
			scan->last += sc_json_refill(scan->index, scan->text);
		if (scan->next == scan->last)
		{
			scan->at = scan->index->len;
			scan->token = '\0';
			return;
		}
	}
	scan->at = *scan->next++;
	scan->token = scan->text[scan->at];
}

/* Start at the first token of a text of less than 4 GB. */
static SC_ALWAYS_INLINE ScJsonScan
sc_json_scan(ScJsonIndex *index, const ScKernel *kernel, const char *text,
			 size_t len)
{
	ScJsonScan scan = {.text = text, .index = index};

	index->kernel = kernel;
	index->len = len;
	index->indexed = 0;
	index->carry = (ScJsonCarry){0};
	sc_json_advance(&scan);
	return scan;
}

static SC_ALWAYS_INLINE bool
sc_json_at_end(const ScJsonScan *scan)
{
	return scan->at == scan->index->len;
}

/* Move past the current token if it is this punctuation mark. */
static SC_ALWAYS_INLINE bool
sc_json_accept(ScJsonScan *scan, char mark)
{
	if (scan->token != mark)
		return false;
	sc_json_advance(scan);
	return true;
}

/* Which kind of number is the text, if any?  It is not empty. */
static SC_ALWAYS_INLINE ScJsonKind
sc_json_number_kind(const char *text, size_t len)
{
	const char *digits = text + (*text == '-');
	size_t count = len - (*text == '-');
	ScBytes bytes = sc_bytes_load(digits);
	uint32_t last;
	uint32_t others;
	uint32_t points;

	if (sc_unlikely(count - 1 >= 16))
		return sc_json_any_number_kind(text, len);

	/* Most numbers are digits with at most one point, which is at no end. */
	last = 1U << (count - 1);
	others = sc_bytes_mask(sc_nondigits16(bytes - '0')) & (2 * last - 1);
	points = sc_bytes_mask((ScBytes) (bytes == '.')) & (last - 1) & ~1U;
	if (sc_unlikely(others != (points & -points)))
		return sc_json_any_number_kind(text, len);

	/* A leading zero must be all that there is before the point. */
	if (sc_unlikely((*digits == '0') & (count > 1) & (others != 2)))
		return SC_JSON_INVALID;
	return SC_JSON_NUMBER;
}

/* Read the string whose opening quote is the current token. */
static SC_ALWAYS_INLINE ScJsonValue
sc_json_string(ScJsonScan *scan)
{
	size_t start = scan->at + 1;
	ScJsonValue value = {scan->text + start, 0, SC_JSON_STRING};

	for (sc_json_advance(scan); sc_unlikely(scan->token != '"');
		 sc_json_advance(scan))
	{
		if (scan->token != '\\' ||
			!sc_json_is_escape(scan->text + scan->at,
							   scan->index->len - scan->at))
			return (ScJsonValue){0};
		value.kind = SC_JSON_ESCAPED_STRING;
	}
	value.len = (uint32_t) (scan->at - start);
	sc_json_advance(scan);
	return value;
}

/* Read a number or a literal.  Any other token is invalid. */
static SC_ALWAYS_INLINE ScJsonValue
sc_json_word(ScJsonScan *scan)
{
	const char *text = scan->text + scan->at;
	const char *end;
	ScJsonValue value = {text, 0, SC_JSON_INVALID};

	if (sc_unlikely((uint8_t) scan->token <= ' '))
		return value;

	/* Nothing but white space can lie between a word and the next token. */
	sc_json_advance(scan);
	end = scan->text + scan->at;
	while ((uint8_t) end[-1] <= ' ')
		end--;
	value.len = (uint32_t) (end - text);

	if (*text <= '9')
		value.kind = sc_json_number_kind(text, value.len);
	else if (value.len == 4 && memcmp(text, "null", 4) == 0)
		value.kind = SC_JSON_NULL;
	else if (value.len == 4 && memcmp(text, "true", 4) == 0)
		value.kind = SC_JSON_TRUE;
	else if (value.len == 5 && memcmp(text, "false", 5) == 0)
		value.kind = SC_JSON_FALSE;
	return value;
}

static SC_ALWAYS_INLINE ScJsonValue
sc_json_scalar(ScJsonScan *scan)
{
	return scan->token == '"' ? sc_json_string(scan) : sc_json_word(scan);
}

/* Read a key and the colon after it. */
static SC_ALWAYS_INLINE ScJsonValue
sc_json_key(ScJsonScan *scan)
{
	ScJsonValue key;

	if (sc_unlikely(scan->token != '"'))
		return (ScJsonValue){0};
	key = sc_json_string(scan);
	if (sc_unlikely(!sc_json_accept(scan, ':')))
		key.kind = SC_JSON_INVALID;
	return key;
}

/* Read any value.  One that nests too deeply counts as invalid. */
static SC_ALWAYS_INLINE ScJsonValue
sc_json_value(ScJsonScan *scan)
{
	ScJsonScan copy;
	ScJsonValue value;

	if (!sc_json_opens(scan->token))
		return sc_json_scalar(scan);
	copy = *scan;
	value = sc_json_container(&copy);
	*scan = copy;
	return value;
}

/* Read a text that must be exactly one value. */
extern ScJsonValue sc_json_document(const ScKernel *kernel, const char *text,
									size_t len);

#endif /* SC_VALUE_JSON_SCAN_H */

/*-------------------------------------------------------------------------
 *
 * lexical.c
 *	  The backend's help with escapes, and with Python's words for numbers.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/fmgrprotos.h"
#include "utils/jsonb.h"

#include "syntax/jsonl/lexical.h"
#include "syntax/jsonl/walk.h"
#include "util/catch.h"

#define ESCAPE_LEN (sizeof("\\u0000") - 1)

static char *
allocate_padded(size_t len)
{
	return palloc_extended(len + SC_PADDING, MCXT_ALLOC_HUGE);
}

char *
sc_jsonl_padded_copy(ScText text)
{
	char *copy = allocate_padded(text.len);

	memcpy(copy, text.data, text.len);
	copy[text.len] = '\0';
	return copy;
}

typedef struct Decoding
{
	const char *quoted;
	ScText result;
} Decoding;

static void
decode_by_server(void *arg)
{
	Decoding *decoding = arg;
	Jsonb *jsonb = DatumGetJsonbP(
		DirectFunctionCall1(jsonb_in, CStringGetDatum(decoding->quoted)));
	JsonbValue string;

	JsonbExtractScalar(&jsonb->root, &string);
	decoding->result = (ScText){string.val.string.val, string.val.string.len};
	decoding->result.data = sc_jsonl_padded_copy(decoding->result);
}

ScText
sc_jsonl_decode_string(ScJsonValue string)
{
	const bool utf8 = GetDatabaseEncoding() == PG_UTF8;
	Decoding decoding = {0};
	char *text;
	char *end;

	if (string.kind == SC_JSON_STRING)
		return (ScText){string.text, string.len};

	text = allocate_padded(string.len);
	end = sc_json_unescape(string.text, string.len, utf8, text);
	if (end != NULL)
		return (ScText){text, end - text};
	pfree(text);

	/* Only the server knows which characters its other encodings have. */
	if (!utf8)
	{
		decoding.quoted = psprintf("\"%.*s\"", (int) string.len, string.text);
		(void) sc_catch(SC_CATCH_MEMORY, decode_by_server, &decoding);
	}
	return decoding.result;
}

void
sc_jsonl_check_string(const char *quoted)
{
	Decoding decoding = {.quoted = quoted};
	const ErrorData *error = sc_catch(SC_CATCH_MEMORY, decode_by_server,
									  &decoding);

	if (error != NULL)
		ereport(ERROR, errcode(error->sqlerrcode),
				errmsg_internal("%s", error->message),
				error->detail != NULL ? errdetail_internal("%s", error->detail)
									  : 0,
				errhint(SC_HINT_BAD_ESCAPE));
}

static bool
is_unicode_escape(const char *text, const char *end)
{
	return (size_t) (end - text) >= ESCAPE_LEN && text[0] == '\\' &&
		   text[1] == 'u' && sc_json_is_escape(text, ESCAPE_LEN);
}

/* Is a run of \u escapes text, in a database that has all characters? */
static bool
is_unicode(const char *escapes, size_t len)
{
	char copy[2 * ESCAPE_LEN + SC_PADDING] = {0};
	char decoded[2 * ESCAPE_LEN + SC_PADDING];

	memcpy(copy, escapes, len);
	return sc_json_unescape(copy, len, true, decoded) != NULL;
}

/*
 * Find the next \u escape, or surrogate pair, before "end".  Returns its
 * length with *text moved to it, or zero.
 */
static size_t
next_character(const char **text, const char *end)
{
	const char *at = *text;

	for (; at < end && (at = memchr(at, '\\', end - at)) != NULL; at += 2)
	{
		if (!is_unicode_escape(at, end))
			continue;
		*text = at;
		return !is_unicode(at, ESCAPE_LEN) &&
					   is_unicode_escape(at + ESCAPE_LEN, end) &&
					   is_unicode(at, 2 * ESCAPE_LEN)
				   ? 2 * ESCAPE_LEN
				   : ESCAPE_LEN;
	}
	return 0;
}

bool
sc_jsonl_has_bad_escape(const char *json)
{
	const char *end = json + strlen(json);

	for (size_t len; (len = next_character(&json, end)) > 0; json += len)
	{
		if (!is_unicode(json, len))
			return true;
	}
	return false;
}

/* What is to be written for an escape or a pair, or NULL to keep it. */
static const char *
replacement_for(const char *escape, size_t len)
{
	if (memcmp(escape, "\\u0000", ESCAPE_LEN) == 0)
		return "";
	if (GetDatabaseEncoding() == PG_UTF8)
		return is_unicode(escape, len) ? NULL : "\\ufffd";
	return sc_jsonl_decode_string(
			   (ScJsonValue){escape, (uint32) len, SC_JSON_ESCAPED_STRING})
					   .data != NULL
			   ? NULL
			   : "?";
}

ScJsonValue
sc_jsonl_mend_escapes(ScJsonValue value, uint64 *count)
{
	const ScJsonValue whole = sc_json_with_quotes(value);
	const char *end = whole.text + whole.len;
	const char *copied = whole.text;
	const char *at = whole.text;
	char *mended = NULL;
	char *dest = NULL;

	for (size_t len; (len = next_character(&at, end)) > 0; at += len)
	{
		const char *replacement = replacement_for(at, len);

		CHECK_FOR_INTERRUPTS();
		if (replacement == NULL)
			continue;

		/* No replacement is longer than what it replaces. */
		if (mended == NULL)
			mended = dest = allocate_padded(whole.len);
		memcpy(dest, copied, at - copied);
		dest = stpcpy(dest + (at - copied), replacement);
		copied = at + len;
		++*count;
	}
	if (mended == NULL)
		return value;

	memcpy(dest, copied, end - copied);
	value.len -= (uint32) ((copied - whole.text) - (dest - mended));
	value.text = mended + (value.text - whole.text);
	return value;
}

char *
sc_jsonl_quote_nonfinite(const ScKernel *kernel, ScText json)
{
	ScJsonIndex index;
	ScJsonScan scan = sc_json_scan(&index, kernel, json.data, json.len);
	const char *copied = json.data;
	StringInfoData result;

	initStringInfo(&result);

	/* No token inside a string is a letter or a sign. */
	while (!sc_json_at_end(&scan))
	{
		ScJsonValue word;

		if (scan.token != 'N' && scan.token != 'I' && scan.token != '-')
		{
			sc_json_advance(&scan);
			continue;
		}

		/* Quotes would turn a word before a colon into a valid key. */
		word = sc_json_word(&scan);
		if (!sc_jsonl_is_nonfinite(word) || scan.token == ':')
			continue;
		appendBinaryStringInfo(&result, copied, (int) (word.text - copied));
		appendStringInfo(&result, "\"%.*s\"", (int) word.len, word.text);
		copied = word.text + word.len;
	}
	appendBinaryStringInfo(&result, copied,
						   (int) (json.data + json.len - copied));
	return result.data;
}

void
sc_jsonl_check_grammar(const ScKernel *kernel, ScText line)
{
	DirectFunctionCall1(json_in, CStringGetDatum(
									 sc_jsonl_quote_nonfinite(kernel, line)));
}

/*-------------------------------------------------------------------------
 *
 * walk.c
 *	  Visiting the keys and values of the object on one line.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "syntax/jsonl/walk.h"

bool
sc_jsonl_is_blank(const char *line, size_t len)
{
	for (size_t i = 0; i < len; i++)
	{
		if (line[i] != ' ' && line[i] != '\t' && line[i] != '\r')
			return false;
	}
	return true;
}

static bool
is_word(ScJsonValue value, const char *word)
{
	return value.len == strlen(word) &&
		   memcmp(value.text, word, value.len) == 0;
}

bool
sc_jsonl_is_nonfinite(ScJsonValue word)
{
	return is_word(word, "NaN") || is_word(word, "Infinity") ||
		   is_word(word, "-Infinity");
}

bool
sc_jsonl_walk(const ScKernel *kernel, const char *line, size_t len,
			  bool known_valid, ScJsonVisitor visit, void *arg)
{
	return sc_jsonl_walk_inline(kernel, line, len, known_valid, visit, arg);
}

static void
note_member(void *seen, ScJsonValue key, ScJsonValue value)
{
	*(bool *) seen = true;
}

/* Without a key, the line could as well be an empty array in COPY's text. */
bool
sc_looks_like_jsonl(const ScKernel *kernel, const char *line, size_t len)
{
	bool has_key = false;

	return sc_jsonl_walk(kernel, line, len, false, note_member, &has_key) &&
		   has_key;
}

bool
sc_starts_like_json(const ScKernel *kernel, const char *text)
{
	ScJsonIndex index;
	ScJsonScan scan = sc_json_scan(&index, kernel, text, strlen(text));

	(void) sc_json_accept(&scan, '[');
	return sc_json_accept(&scan, '{') &&
		   sc_json_key(&scan).kind != SC_JSON_INVALID;
}

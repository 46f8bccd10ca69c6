/*-------------------------------------------------------------------------
 *
 * json_check.c
 *	  Comparing the JSON fast paths with a plain reference.
 *
 * The reference reads a byte at a time, and gives the text that jsonb prints.
 * It takes its numbers through the fast paths of numeric, which have a test of
 * their own.  The stored bytes are compared with the server's in
 * test_values_json.py.  Buffers have their exact sizes, for the sanitizer.
 *
 *-------------------------------------------------------------------------
 */
#include "json_check.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "syntax/jsonl/walk.h"
#include "value/base/families.h"
#include "value/json/json.h"

#define require(condition)                                                    \
	((condition)                                                              \
		 ? (void) 0                                                           \
		 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

typedef struct Reference
{
	const char *at; /* in a text that ends with a NUL */
	bool is_jsonb;	/* would the fast path store all that was read so far? */
	bool prints;	/* and would it print all of that? */
} Reference;

typedef struct Pair
{
	char *key;
	char *value;
} Pair;

static char *read_value(Reference *ref, int depth);

static bool
is_one_of(char c, const char *set)
{
	return c != '\0' && strchr(set, c) != NULL;
}

static bool
take(Reference *ref, const char *word)
{
	ref->at += strspn(ref->at, " \t\r\n");
	if (strncmp(ref->at, word, strlen(word)) != 0)
		return false;
	ref->at += strlen(word);
	return true;
}

/* The value of the \u escape at "at", or -1 if there is none. */
static long
unicode_escape(const char *at)
{
	char digits[5] = {0};

	if (strncmp(at, "\\u", 2) != 0 ||
		strspn(at + 2, "0123456789abcdefABCDEF") < 4)
		return -1;
	memcpy(digits, at + 2, 4);
	return strtol(digits, NULL, 16);
}

static char *
read_unicode_escape(Reference *ref, char *out)
{
	long code = unicode_escape(ref->at);
	long low = unicode_escape(ref->at += 6);

	if (code >= 0xD800 && code < 0xDC00 && low >= 0xDC00 && low < 0xE000)
	{
		code = 0x10000 + (code - 0xD800) * 1024 + (low - 0xDC00);
		ref->at += 6;
	}
	if (code == 0 || (code >= 0xD800 && code < 0xE000))
		ref->is_jsonb = false;

	if (code >= 0x10000)
		*out++ = (char) (0xF0 + code / 262144);
	if (code >= 0x800)
		*out++ = (char) ((code < 0x10000 ? 0xE0 : 0x80) + code / 4096 % 64);
	if (code >= 0x80)
		*out++ = (char) ((code < 0x800 ? 0xC0 : 0x80) + code / 64 % 64);
	*out++ = (char) (code < 0x80 ? code : 0x80 + code % 64);
	return out;
}

/* Read what follows an opening quote, and return it decoded, or NULL. */
static char *
read_string(Reference *ref)
{
	static const char letters[] = "\"\\/bfnrt";
	char decoded[JSON_CHECK_MAX_LEN + 1];
	char *out = decoded;

	while (*ref->at != '"')
	{
		if ((uint8_t) *ref->at < ' ')
			return NULL;
		if (*ref->at != '\\')
			*out++ = *ref->at++;
		else if (unicode_escape(ref->at) >= 0)
			out = read_unicode_escape(ref, out);
		else if (is_one_of(ref->at[1], letters))
		{
			*out++ = "\"\\/\b\f\n\r\t"[strchr(letters, ref->at[1]) - letters];
			ref->at += 2;
		}
		else
			return NULL;
	}
	ref->at++;
	*out = '\0';
	return strdup(decoded);
}

static void
write_string(FILE *out, const char *text)
{
	static const char specials[] = "\"\\\b\f\n\r\t";

	fputc('"', out);
	for (; *text != '\0'; text++)
	{
		if (is_one_of(*text, specials))
			fprintf(out, "\\%c",
					"\"\\bfnrt"[strchr(specials, *text) - specials]);
		else
			fprintf(out, (uint8_t) *text < ' ' ? "\\u%04x" : "%c", *text);
	}
	fputc('"', out);
}

static bool
skip_digits(Reference *ref)
{
	const char *start = ref->at;

	ref->at += strspn(ref->at, "0123456789");
	return ref->at > start;
}

static bool
read_number(Reference *ref, FILE *out)
{
	static const ScValueType type = {.typmod = -1};
	static _Alignas(8) char stored[2 * JSON_CHECK_MAX_LEN];
	static char printed[4 * JSON_CHECK_MAX_LEN];
	const char *start = ref->at;
	char *end;

	ref->at += *ref->at == '-';
	if (*ref->at == '0')
		ref->at++;
	else if (!skip_digits(ref))
		return false;
	if (*ref->at == '.' && (ref->at++, !skip_digits(ref)))
		return false;
	if (is_one_of(*ref->at, "eE") &&
		(ref->at += 1 + is_one_of(ref->at[1], "+-"), !skip_digits(ref)))
		return false;

	end = sc_parse_numeric(&type, start, ref->at - start, stored);
	ref->is_jsonb &= end != NULL;
	if (end != NULL)
		end = sc_print_numeric(&type, stored + 4, end - stored - 4, printed);
	ref->prints &= end != NULL;
	if (end != NULL)
		fwrite(printed, 1, end - printed, out);
	return true;
}

static int
compare_keys(const char *a, const char *b)
{
	return strlen(a) != strlen(b) ? (int) (strlen(a) - strlen(b))
								  : strcmp(a, b);
}

/* Put a pair in its place among the others, or over the one with its key. */
static void
add_pair(Pair *pairs, size_t *count, Pair pair)
{
	size_t i = pair.key == NULL ? *count : 0;

	while (i < *count && compare_keys(pairs[i].key, pair.key) < 0)
		i++;
	if (i < *count && compare_keys(pairs[i].key, pair.key) == 0)
	{
		free(pairs[i].key);
		free(pairs[i].value);
	}
	else
		memmove(&pairs[i + 1], &pairs[i], ((*count)++ - i) * sizeof(Pair));
	pairs[i] = pair;
}

/* Read what follows an opening bracket.  An array's pairs have no keys. */
static bool
read_container(Reference *ref, const char *brackets, int depth, FILE *out)
{
	Pair *pairs = malloc(JSON_CHECK_MAX_LEN / 2 * sizeof(Pair));
	size_t count = 0;
	bool valid = depth <= SC_JSON_MAX_DEPTH;

	while (valid && !take(ref, brackets + 1))
	{
		Pair pair = {0};

		valid = (count == 0 || take(ref, ",")) &&
				(*brackets == '[' ||
				 (take(ref, "\"") && (pair.key = read_string(ref)) != NULL &&
				  take(ref, ":"))) &&
				(pair.value = read_value(ref, depth)) != NULL;
		add_pair(pairs, &count, pair);
	}

	fputc(brackets[0], out);
	for (size_t i = 0; i < count; i++)
	{
		fputs(i > 0 ? ", " : "", out);
		if (pairs[i].key != NULL)
		{
			write_string(out, pairs[i].key);
			fputs(": ", out);
		}
		fputs(valid ? pairs[i].value : "", out);
		free(pairs[i].key);
		free(pairs[i].value);
	}
	fputc(brackets[1], out);
	free(pairs);
	return valid;
}

/* Return a value's text as jsonb prints it, or NULL if it is not valid. */
static char *
read_value(Reference *ref, int depth)
{
	char *text;
	size_t len;
	FILE *out = open_memstream(&text, &len);
	bool valid = true;

	if (take(ref, "["))
		valid = read_container(ref, "[]", depth + 1, out);
	else if (take(ref, "{"))
		valid = read_container(ref, "{}", depth + 1, out);
	else if (take(ref, "\""))
	{
		char *string = read_string(ref);

		valid = string != NULL;
		write_string(out, valid ? string : "");
		free(string);
	}
	else if (take(ref, "true"))
		fputs("true", out);
	else if (take(ref, "false"))
		fputs("false", out);
	else if (take(ref, "null"))
		fputs("null", out);
	else
		valid = read_number(ref, out);

	fclose(out);
	if (valid)
		return text;
	free(text);
	return NULL;
}

static size_t
reference_tokens(const char *text, size_t len, uint32_t *tokens)
{
	bool inside = false;
	bool escaped = false;
	bool in_word = false;
	size_t count = 0;

	for (size_t i = 0; i < len; i++)
	{
		bool quote = text[i] == '"' && !escaped;
		bool control = (uint8_t) text[i] < ' ';
		bool blank = is_one_of(text[i], " \t\r\n");
		bool word = !inside && !quote && !control && !blank &&
					!is_one_of(text[i], "{}[]:,");

		escaped = text[i] == '\\' && !escaped;
		if (quote || (inside ? escaped || control : word ? !in_word : !blank))
			tokens[count++] = (uint32_t) i;
		inside ^= quote;
		in_word = word;
	}
	return count;
}

/* The tokens must not depend on the kernel, nor on where the text is cut. */
static void
check_tokens(const char *text, size_t len, size_t cut)
{
	static uint32_t expected[JSON_CHECK_MAX_LEN];
	size_t count = reference_tokens(text, len, expected);
	uint32_t *tokens = malloc((len + SC_PADDING) * sizeof(uint32_t));

	for (const ScKernel *const *kernel = sc_kernels; *kernel != NULL; kernel++)
	{
		ScJsonCarry carry = {0};
		size_t found;

		if (!(*kernel)->usable())
			continue;
		found = (*kernel)->index_json(text, 0, cut, &carry, tokens);
		found += (*kernel)->index_json(text, cut, len, &carry, tokens + found);
		require(found == count &&
				memcmp(tokens, expected, count * sizeof(uint32_t)) == 0);
	}
	free(tokens);
}

/* A copy whose padding would change the result, if it were looked at. */
static char *
padded_copy(const char *text, size_t len)
{
	char *copy = malloc(len + SC_PADDING);

	memcpy(copy, text, len);
	memset(copy + len, "\"]}1\\"[len % 5], SC_PADDING);
	return copy;
}

/* Call a parser or printer with the room that it wants.  It may decline. */
static char *
call_growing(ScGrowingParser function, const ScValueType *type,
			 const char *input, size_t len, size_t size, size_t *result_len)
{
	for (;;)
	{
		char *dest = malloc(size + SC_PADDING);
		ScValueRoom room = {dest + size, 0};
		char *end = function(type, input, len, dest, &room);

		if (end != NULL)
		{
			require(end <= room.limit && room.wanted == 0);
			*result_len = end - dest;
			return dest;
		}
		free(dest);
		if (room.wanted == 0)
			return NULL;
		require(room.wanted > size);
		size = room.wanted;
	}
}

static void
check_printed(const char *stored, size_t size, size_t room,
			  const char *expected)
{
	char *payload = padded_copy(stored, size);
	size_t len;
	char *text = call_growing(sc_print_jsonb, NULL, payload, size, room, &len);

	if (expected != NULL)
		require(text != NULL && len == strlen(expected) &&
				memcmp(text, expected, len) == 0);
	free(text);
	free(payload);
}

/* Has the walk met NaN or Infinity, which only it takes for values? */
static bool met_nonfinite;

static void
write_member(void *out, ScJsonValue key, ScJsonValue value)
{
	met_nonfinite |= value.kind == SC_JSON_SCIENTIFIC &&
					 sc_jsonl_is_nonfinite(value);
	value = sc_json_with_quotes(value);
	fprintf(out, "%s\"%.*s\":%.*s", ftell(out) > 1 ? "," : "", (int) key.len,
			key.text, (int) value.len, value.text);
}

/*
 * An object that is put together from the visited members must be the same as
 * the text's.  "expected" is what that prints as, or NULL if it is invalid.
 */
static void
check_walk(const char *text, size_t len, bool known_valid,
		   const char *expected)
{
	char *rebuilt;
	size_t size;
	FILE *out = open_memstream(&rebuilt, &size);
	bool is_object;

	fputc('{', out);
	met_nonfinite = false;
	is_object = sc_jsonl_walk(sc_kernel_best(), text, len, known_valid,
							  write_member, out);
	fprintf(out, "}%c%*s", '\0', SC_PADDING, "");
	fclose(out);

	is_object &= !met_nonfinite;
	require(is_object == (expected != NULL && *expected == '{'));
	if (is_object)
	{
		Reference ref = {.at = rebuilt};
		char *actual = read_value(&ref, -1);

		require(actual != NULL && strcmp(actual, expected) == 0);
		free(actual);
	}
	free(rebuilt);
}

/* A walk does not count the object itself as a level of nesting. */
static void
check_walks(const char *text, size_t len, const char *terminated)
{
	Reference ref = {.at = terminated};
	char *expected = read_value(&ref, -1);
	bool valid = expected != NULL && take(&ref, "") &&
				 ref.at == terminated + len;

	check_walk(text, len, false, valid ? expected : NULL);
	if (valid)
		check_walk(text, len, true, expected);
	free(expected);
}

bool
check_json(const char *input, size_t len, size_t room)
{
	static char terminated[JSON_CHECK_MAX_LEN + SC_PADDING];
	static _Alignas(8) char json[JSON_CHECK_MAX_LEN + 2 * SC_PADDING];
	ScJsonSettings settings = {sc_kernel_best(), true};
	ScValueType type = {.state = &settings};
	Reference ref = {terminated, true, true};
	char *text = padded_copy(input, len);
	char *expected;
	char *stored;
	size_t size;
	bool valid;

	memcpy(terminated, input, len);
	terminated[len] = '\0';
	expected = read_value(&ref, 0);
	valid = expected != NULL && take(&ref, "") && ref.at == terminated + len;

	check_tokens(text, len, room % (len + 1));
	check_walks(text, len, terminated);
	require((sc_parse_json(&type, text, len, json) != NULL) == valid);
	stored = call_growing(sc_parse_jsonb, &type, text, len, room, &size);
	require((stored != NULL) == (valid && ref.is_jsonb));
	if (stored != NULL)
		check_printed(stored + 4, size - 4, room,
					  ref.prints ? expected : NULL);

	free(stored);
	free(expected);
	free(text);
	return valid && ref.is_jsonb;
}

/*-------------------------------------------------------------------------
 *
 * tsvector_reference.c
 *	  A check of the fast paths for tsvector, against plain code.
 *
 *-------------------------------------------------------------------------
 */
#include <assert.h>
#include <ctype.h>
#include <stdlib.h>

#include "compound_reference.h"
#include "value/base/settings.h"
#include "value/tsvector.h"

typedef struct Word
{
	char text[COMPOUND_MAX_LEN];
	uint16_t count;
	uint16_t positions[COMPOUND_MAX_LEN / 2];
} Word;

static Word words[COMPOUND_MAX_LEN / 2];
static uint32_t nwords;

static Word *
find_or_add(const char *text)
{
	uint32_t i = 0;

	while (i < nwords && strcmp(words[i].text, text) != 0)
		i++;
	if (i == nwords)
	{
		words[nwords++].count = 0;
		memcpy(words[i].text, text, strlen(text) + 1);
	}
	return &words[i];
}

/* Read a word that is known to be good, and return where it ends. */
static const char *
read_word(const char *text)
{
	char lexeme[COMPOUND_MAX_LEN];
	size_t len = 0;
	Word *word;

	if (*text != '\'')
	{
		for (; !strchr(" :", *text); text++)
		{
			assert(isgraph((uint8_t) *text) && *text != '\\');
			lexeme[len++] = *text;
		}
	}
	else
	{
		for (text++; *text != '\'' || text[1] == '\''; text++)
		{
			text += *text == '\\' || *text == '\'';
			assert(*text != '\0');
			lexeme[len++] = *text;
		}
		text++;
	}
	assert(len > 0);
	lexeme[len] = '\0';
	word = find_or_add(lexeme);

	for (char before = ':'; *text == before; before = ',')
	{
		char *end;
		long position = strtol(text + 1, &end, 10);
		int weight = isalpha((uint8_t) *end) ? 'd' - tolower(*end++) : 0;

		assert(isdigit((uint8_t) text[1]) && weight >= 0 && position < 16384);
		assert(
			position >
			(word->count > 0 ? word->positions[word->count - 1] % 16384 : 0));
		word->positions[word->count++] = position + 16384 * weight;
		text = end;
	}
	assert(*text == ' ' || *text == '\0');
	return text;
}

static int
compare_words(const void *a, const void *b)
{
	return strcmp(((const Word *) a)->text, ((const Word *) b)->text);
}

static void
build_tsvector(const char *text, Bytes *payload)
{
	static Bytes data;

	nwords = 0;
	while (*(text += strspn(text, " ")) != '\0')
		text = read_word(text);
	qsort(words, nwords, sizeof(Word), compare_words);

	data.len = payload->len = 0;
	append(payload, &nwords, sizeof(nwords));
	for (const Word *word = words; word < words + nwords; word++)
	{
		uint32_t entry = data.len * 4096 + strlen(word->text) * 2 +
						 (word->count > 0);

		append(payload, &entry, sizeof(entry));
		append(&data, word->text, strlen(word->text));
		if (word->count == 0)
			continue;
		append(&data, "", data.len % 2);
		append(&data, &word->count, sizeof(word->count));
		append(&data, word->positions, word->count * sizeof(uint16_t));
	}
	append(payload, data.data, data.len);
}

bool
check_tsvector(const char *text)
{
	static const ScValueSettings settings = {
		.characters = SC_CHARACTERS_BYTES};
	ScValueType type = {.parse_growing = sc_parse_tsvector,
						.print_growing = sc_print_tsvector,
						.settings = &settings};
	static Bytes stored;
	static Bytes expected;

	if (!parse(type, 4, true, text, &stored))
		return false;
	build_tsvector(text, &expected);
	assert(equal(&stored, expected.data, expected.len));
	require_round_trip(&type, 4, true, &stored);
	return true;
}

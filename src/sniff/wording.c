/*-------------------------------------------------------------------------
 *
 * wording.c
 *	  Telling the name of a column of text from its values.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <ctype.h>

#include "lib/stringinfo.h"

#include "sniff/wording.h"

#define DIGITS "0123456789"

/* With fewer values than this, that they are alike may be chance. */
#define FEWEST_ALIKE 5

static bool
is_address(const char *text)
{
	const char *at = strchr(text, '@');

	return (at != NULL && at > text && strchr(at, '.') != NULL) ||
		   strstr(text, "://") != NULL || strncmp(text, "www.", 4) == 0 ||
		   (text[0] == '/' && strchr(text + 1, '/') != NULL);
}

static bool
is_coded(const char *text)
{
	return strpbrk(text, DIGITS) != NULL || is_address(text);
}

static bool
is_in_word(char c)
{
	return isalnum((unsigned char) c) || IS_HIGHBIT_SET(c);
}

/* "AB-17 x" becomes "a-9 a": a word is a 9 if it has a digit. */
static char *
pattern_of(const char *text)
{
	StringInfoData pattern;

	initStringInfo(&pattern);
	while (*text != '\0')
	{
		char mark = is_in_word(*text) ? 'a' : *text++;

		for (; isalnum((unsigned char) mark) && is_in_word(*text); text++)
		{
			if (isdigit((unsigned char) *text))
				mark = '9';
		}
		appendStringInfoChar(&pattern, mark);
	}
	return pattern.data;
}

/* Is it a word that names many a column, or does it end in one? */
static bool
is_common_name(const char *text)
{
	static const char *const words[] = {
		"address",	"amount", "author",		 "category", "city",
		"code",		"color",  "comment",	 "company",	 "country",
		"customer", "date",	  "description", "email",	 "firstname",
		"id",		"item",	  "key",		 "label",	 "lastname",
		"name",		"price",  "product",	 "region",	 "sku",
		"state",	"status", "surname",	 "text",	 "title",
		"type",		"url",	  "user",		 "username", "value"};
	const char *last = text + strlen(text);

	while (last > text && last[-1] != '_' && last[-1] != ' ')
		last--;

	/* Kansas City is no name, but First Name is. */
	if (last > text && last[-1] == ' ' && pg_strcasecmp(last, "name") != 0 &&
		pg_strcasecmp(last, "id") != 0)
		return false;

	for (size_t i = 0; i < lengthof(words); i++)
	{
		if (pg_strcasecmp(last, words[i]) == 0)
			return true;
	}
	return false;
}

/* Does a list have the member at this index a second time? */
static bool
is_repeated(List *texts, int index)
{
	for (int i = 0; i < list_length(texts); i++)
	{
		if (i != index &&
			strcmp(list_nth(texts, i), list_nth(texts, index)) == 0)
			return true;
	}
	return false;
}

ScWording
sc_judge_wording(const char *first, List *others)
{
	const char *pattern = pattern_of(first);
	int count = list_length(others);
	int alike = 0;
	int coded = 0;
	int lower = 0;
	int repeated = 0;
	int even = 0; /* as long as each other, and not as the first */

	for (int i = 0; i < count; i++)
	{
		const char *other = list_nth(others, i);

		alike += strcmp(pattern_of(other), pattern) == 0;
		coded += is_coded(other);
		lower += !isupper((unsigned char) other[strspn(other, " ")]);
		repeated += is_repeated(others, i);
		even += strlen(other) == strlen(linitial(others)) &&
				strlen(other) != strlen(first);
	}

	if (is_address(first) || (is_coded(first) && 2 * alike > count))
		return SC_WORDED_AS_VALUE;
	if (is_common_name(first))
		return SC_WORDED_AS_NAME;
	if (count == 0 || is_coded(first))
		return SC_WORDED_AS_EITHER;
	if (coded == count ||
		(lower == 0 && islower((unsigned char) first[strspn(first, " ")])) ||
		(count >= FEWEST_ALIKE && even == count) ||
		(count >= 2 * FEWEST_ALIKE && repeated == count))
		return SC_WORDED_AS_NAME;
	return SC_WORDED_AS_EITHER;
}

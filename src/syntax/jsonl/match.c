/*-------------------------------------------------------------------------
 *
 * match.c
 *	  Which of some columns a key stands for.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "port/pg_crc32c.h"
#include "utils/memutils.h"

#include "syntax/jsonl/match.h"
#include "syntax/names.h"

#define DIGEST_LEN ((int) strlen("_01234567"))

#define RANK_DIGEST (SC_RANK_EXACT + 1)

struct ScKeyMatcher
{
	MemoryContext work; /* it is reset after each key */

	/* For each likeness, a table of the forms that the names have under it */
	ScKeyTable *forms[SC_SAME_LOOSELY + 1];
};

static ScKey *
find_form(const ScKeyTable *table, const char *form)
{
	size_t len = strlen(form);
	char *padded = palloc_extended(len + SC_PADDING, MCXT_ALLOC_HUGE);
	size_t slot;

	memcpy(padded, form, len + 1);
	return sc_key_find(table, padded, len, &slot);
}

static void
add_name(ScKeyMatcher *matcher, ScLikeness likeness, const char *name,
		 uint32 index)
{
	MemoryContext caller = MemoryContextSwitchTo(matcher->work);
	const char *form = sc_name_form(name, likeness);
	ScKey *known = find_form(matcher->forms[likeness], form);
	uint32 rank = likeness == SC_SAME ? SC_RANK_EXACT : RANK_DIGEST + likeness;

	MemoryContextSwitchTo(caller);

	/* The loosest likeness is a guess, which is made only if it is clear. */
	if (known != NULL)
		known->match.field = likeness == SC_SAME_LOOSELY ? SC_NO_FIELD
														 : SC_SEVERAL_FIELDS;
	else if (form[0] != '\0')
		(void) sc_key_add(matcher->forms[likeness],
						  (ScText){form, strlen(form)},
						  (ScKeyMatch){index, rank});
	MemoryContextReset(matcher->work);
}

ScKeyMatcher *
sc_key_matcher(List *names)
{
	ScKeyMatcher *matcher = palloc(sizeof(ScKeyMatcher));

	matcher->work = AllocSetContextCreate(CurrentMemoryContext,
										  "simdcopy key matcher",
										  ALLOCSET_SMALL_SIZES);
	for (int likeness = SC_SAME; likeness <= SC_SAME_LOOSELY; likeness++)
	{
		matcher->forms[likeness] = sc_key_table(list_length(names), 0);
		for (int i = 0; i < list_length(names); i++)
			add_name(matcher, (ScLikeness) likeness, list_nth(names, i), i);
	}
	return matcher;
}

char *
sc_name_with_digest(const char *key)
{
	const char *name = key[0] == '\0' ? "column" : key;
	int len = (int) strnlen(name, NAMEDATALEN);
	pg_crc32c digest;

	/* Tables keep these names, so every platform must give the same. */
	INIT_CRC32C(digest);
	COMP_CRC32C(digest, key, strlen(key));
	FIN_CRC32C(digest);
	return psprintf("%.*s_%08x",
					pg_mbcliplen(name, len, NAMEDATALEN - 1 - DIGEST_LEN),
					name, digest);
}

static ScKeyMatch
find_match(const ScKeyMatcher *matcher, const char *key)
{
	const ScKey *found = find_form(matcher->forms[SC_SAME], key);

	if (found != NULL)
		return found->match;
	found = find_form(matcher->forms[SC_SAME], sc_name_with_digest(key));
	if (found != NULL)
		return (ScKeyMatch){found->match.field, RANK_DIGEST};

	for (int likeness = SC_SAME + 1; likeness <= SC_SAME_LOOSELY; likeness++)
	{
		found = find_form(matcher->forms[likeness],
						  sc_name_form(key, (ScLikeness) likeness));
		if (found != NULL && found->match.field != SC_NO_FIELD)
			return found->match;
	}
	return (ScKeyMatch){SC_NO_FIELD, 0};
}

ScKeyMatch
sc_match_key(ScKeyMatcher *matcher, ScText key)
{
	MemoryContext caller = MemoryContextSwitchTo(matcher->work);
	ScKeyMatch match = find_match(matcher, pnstrdup(key.data, key.len));

	MemoryContextSwitchTo(caller);
	MemoryContextReset(matcher->work);
	return match;
}

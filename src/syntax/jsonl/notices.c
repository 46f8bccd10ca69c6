/*-------------------------------------------------------------------------
 *
 * notices.c
 *	  What the user is told at the end of a source.
 *
 * A key that matches no column is not an error, but it may well be meant for a
 * column that is being left empty.  Only the backend takes note of such keys.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/json.h"

#include "syntax/jsonl/parser.h"

/* No more keys than this are named, and no more bytes of each. */
#define MOST_KEYS_SHOWN 20
#define LONGEST_SHOWN 100

char *
sc_jsonl_shown_key(ScText key)
{
	int len = pg_mbcliplen(key.data, (int) key.len, LONGEST_SHOWN);
	StringInfoData shown;

	initStringInfo(&shown);
	escape_json(&shown, psprintf("%.*s%s", len, key.data,
								 (size_t) len < key.len ? "..." : ""));
	return shown.data;
}

void
sc_jsonl_note_ignored_key(ScJsonlParser *self, ScText key)
{
	MemoryContext caller;
	char *shown;

	if (self->ignored_others)
		return;
	shown = sc_jsonl_shown_key(key);
	for (int i = 0; i < list_length(self->ignored_keys); i++)
	{
		if (strcmp(list_nth(self->ignored_keys, i), shown) == 0)
			return;
	}

	caller = MemoryContextSwitchTo(self->context);
	if (list_length(self->ignored_keys) == MOST_KEYS_SHOWN)
		self->ignored_others = true;
	else
		self->ignored_keys = lappend(self->ignored_keys, pstrdup(shown));
	MemoryContextSwitchTo(caller);
}

static void
tell_of_ignored_keys(ScJsonlParser *self)
{
	int count = list_length(self->ignored_keys);
	StringInfoData list;

	if (count == 0)
		return;
	initStringInfo(&list);
	for (int i = 0; i < count; i++)
		appendStringInfo(&list, "%s%s", i > 0 ? ", " : "",
						 (char *) list_nth(self->ignored_keys, i));
	if (self->ignored_others)
		appendStringInfoString(&list, ", and others");

	if (sc_is_news(&self->base, list.data))
		ereport(NOTICE,
				errmsg_plural("ignored a key that matches no column: %s",
							  "ignored keys that match no column: %s", count,
							  list.data));
}

/* The key may be a rare one, or the transform may have misspelled it. */
static void
tell_of_unmet_inputs(ScJsonlParser *self)
{
	for (int i = 0; self->has_rows && i < list_length(self->input_names); i++)
	{
		const char *name = list_nth(self->input_names, i);

		if (!bms_is_member(i, self->inputs_met) &&
			sc_is_news(&self->base, name))
			ereport(
				NOTICE,
				errmsg(
					"no object has the key \"%s\", which the transform has read as NULL",
					name));
	}
}

void
sc_jsonl_send_notices(ScParser *parser)
{
	ScJsonlParser *self = (ScJsonlParser *) parser;

	tell_of_ignored_keys(self);
	tell_of_unmet_inputs(self);
	if (self->escapes_mended > 0 && !parser->sent->quiet)
		ereport(NOTICE,
				errmsg_plural("%llu invalid escape was replaced",
							  "%llu invalid escapes were replaced",
							  self->escapes_mended,
							  (unsigned long long) self->escapes_mended));
}

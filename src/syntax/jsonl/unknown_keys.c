/*-------------------------------------------------------------------------
 *
 * unknown_keys.c
 *	  Telling the user of keys that match no column.
 *
 * Such a key is not an error, but it may well be a misspelled column that is
 * being left empty.  The backend notes the keys in the order of the file, so
 * the notice does not depend on the number of threads.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/json.h"

#include "syntax/jsonl/parser.h"

/* No more of a key than this is shown. */
#define LONGEST_SHOWN 100

void
sc_jsonl_note_unknown_key(ScJsonlParser *self, ScText name)
{
	ScKeyTable *keys = self->rules.keys;
	MemoryContext caller;

	if (list_length(self->unknown_keys) == SC_MOST_UNKNOWN_KEYS)
	{
		atomic_store_explicit(&keys->closed, true, memory_order_relaxed);
		return;
	}
	caller = MemoryContextSwitchTo(self->context);
	self->unknown_keys = lappend(self->unknown_keys,
								 sc_key_add(keys, name, SC_NO_FIELD));
	MemoryContextSwitchTo(caller);
}

static void
append_key(StringInfo list, const ScKey *key)
{
	int shown = pg_mbcliplen(key->name, (int) key->len, LONGEST_SHOWN);

	if (list->len > 0)
		appendStringInfoString(list, ", ");
	escape_json(list, psprintf("%.*s%s", shown, key->name,
							   (uint32) shown < key->len ? "..." : ""));
}

/* SQL folds a name such as userId to lower case, which is easily forgotten. */
static int
hint_at_case(const ScJsonlParser *self)
{
	for (int i = 0; i < list_length(self->unknown_keys); i++)
	{
		const ScKey *key = list_nth(self->unknown_keys, i);

		for (uint32 field = 0; field < self->base.layout->nfields; field++)
		{
			const char *column = NameStr(
				sc_jsonl_field_attr(&self->base, field)->attname);

			if (pg_strcasecmp(key->name, column) == 0)
				return errhint(
					"Key \"%s\" differs from column \"%s\" only in case, but must match it exactly.",
					key->name, column);
		}
	}
	return 0;
}

void
sc_jsonl_report_unknown_keys(ScParser *parser)
{
	const ScJsonlParser *self = (ScJsonlParser *) parser;
	int count = list_length(self->unknown_keys);
	StringInfoData list;

	if (count == 0)
		return;
	initStringInfo(&list);
	for (int i = 0; i < count; i++)
		append_key(&list, list_nth(self->unknown_keys, i));
	if (atomic_load(&self->rules.keys->closed))
		appendStringInfoString(&list, ", and others");

	ereport(NOTICE,
			errmsg_plural("ignored a key that matches no column: %s",
						  "ignored keys that match no column: %s", count,
						  list.data),
			hint_at_case(self));
}

/*-------------------------------------------------------------------------
 *
 * members.c
 *	  The backend's walk over a line, which settles what each key is for.
 *
 * The tuple builder knows only the keys in its table.  Others are matched here
 * and added to that, so that the first window of rows is usually the last to
 * need us.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "syntax/jsonl/lexical.h"
#include "syntax/jsonl/parser.h"
#include "syntax/jsonl/walk.h"

/* A longer key is not kept, but matched anew in each line. */
#define LONGEST_KEPT_KEY 1000

/* This is ScKeyMatch.rank for a transform's name in another case. */
#define RANK_CASE (SC_RANK_EXACT + 1)

/* A key of the line. */
typedef struct Claim
{
	ScText name;
	uint32 rank;  /* zero if the field has no key yet */
	ScKey *entry; /* in the table, or NULL */
} Claim;

/* What is found out in the walk over one line. */
typedef struct KeySearch
{
	ScJsonlParser *self;

	/* By field: its value, its best key, and another that is just as good */
	ScJsonValue *values;
	Claim *claims;
	ScText *rivals;

	ScText first_key;
	ScText unclear_key; /* one that is equally like several columns */
	bool uses_a_key;
} KeySearch;

static bool
is_same(ScText a, ScText b)
{
	return a.len == b.len && memcmp(a.data, b.data, a.len) == 0;
}

/* A key's name, whose data is NULL if the database cannot hold it. */
static ScText
decode_key(const ScJsonlParser *self, ScJsonValue key)
{
	uint64 mended = 0;

	if (key.kind == SC_JSON_ESCAPED_STRING && self->base.spec->replace_invalid)
		key = sc_jsonl_mend_escapes(key, &mended);
	return sc_jsonl_decode_string(key);
}

/* How a transform that reads an input would rank a key.  Zero is not at all.
 */
static uint32
rank_for_input(const char *input, ScText name)
{
	if (strlen(input) != name.len ||
		pg_strncasecmp(input, name.data, name.len) != 0)
		return 0;
	return memcmp(input, name.data, name.len) == 0 ? SC_RANK_EXACT : RANK_CASE;
}

static void
ignore_key(ScJsonlParser *self, const Claim *claim)
{
	bool is_input = false;

	if (claim->entry != NULL && atomic_exchange(&claim->entry->noted, true))
		return;
	for (int i = 0; i < list_length(self->input_names); i++)
		is_input |= rank_for_input(list_nth(self->input_names, i),
								   claim->name) > 0;
	if (!is_input)
		sc_jsonl_note_ignored_key(self, claim->name);
}

/* Match a key, and set *entry to its place in the table if it has one now. */
static ScKeyMatch
look_up(ScJsonlParser *self, ScText name, ScKey **entry)
{
	ScKeyTable *keys = self->rules.keys;
	ScKeyMatch match = {SC_NO_FIELD, 0};
	MemoryContext caller;
	size_t slot;

	*entry = sc_key_find(keys, name.data, name.len, &slot);
	if (*entry != NULL)
		return (*entry)->match;

	caller = MemoryContextSwitchTo(self->context);
	if (!self->base.spec->strict)
	{
		if (self->matcher == NULL)
			self->matcher = sc_key_matcher(self->column_names);
		match = sc_match_key(self->matcher, name);
	}
	if (match.field != SC_SEVERAL_FIELDS && name.len <= LONGEST_KEPT_KEY &&
		keys->room > 0)
		*entry = sc_key_add(keys, name, match);
	MemoryContextSwitchTo(caller);

	/* The builder passes over such a key in silence from now on. */
	if (match.field == SC_NO_FIELD)
		ignore_key(self, &(Claim){name, 0, *entry});
	return match;
}

/* Give a value to a field, unless that has a better key. */
static void
claim_field(KeySearch *walk, uint32 field, const Claim *claim,
			ScJsonValue value)
{
	Claim *best = &walk->claims[field];

	walk->uses_a_key = true;
	if (best->rank != 0 && claim->rank > best->rank)
	{
		ignore_key(walk->self, claim);
		return;
	}

	if (claim->rank < best->rank)
	{
		ignore_key(walk->self, best);
		walk->rivals[field] = (ScText){NULL, 0};
	}
	else if (claim->rank == best->rank && !is_same(claim->name, best->name))
		walk->rivals[field] = best->name;
	*best = *claim;
	walk->values[field] = value;
}

static void
assign_value(void *arg, ScJsonValue key, ScJsonValue value)
{
	KeySearch *walk = arg;
	ScJsonlParser *self = walk->self;
	Claim claim = {.name = decode_key(self, key)};
	ScKeyMatch match;

	CHECK_FOR_INTERRUPTS();
	if (claim.name.data == NULL)
	{
		sc_jsonl_check_string(psprintf("\"%.*s\"", (int) key.len, key.text));
		elog(ERROR, "the server has decoded a key that seemed to be invalid");
	}
	if (walk->first_key.data == NULL)
		walk->first_key = claim.name;

	match = look_up(self, claim.name, &claim.entry);
	claim.rank = match.rank;
	if (match.field == SC_SEVERAL_FIELDS)
		walk->unclear_key = claim.name;
	else if (match.field != SC_NO_FIELD)
		claim_field(walk, match.field, &claim, value);

	for (int i = 0; i < list_length(self->input_names); i++)
	{
		claim.rank = rank_for_input(list_nth(self->input_names, i),
									claim.name);
		if (claim.rank > 0)
			claim_field(walk, list_length(self->column_names) + i, &claim,
						value);
	}
}

static void
check_ambiguity(const KeySearch *walk)
{

	if (walk->unclear_key.data != NULL)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("key %s is ambiguous",
				   sc_jsonl_shown_key(walk->unclear_key)),
			errdetail("It is equally like the names of several columns."),
			errhint(
				"Name its column exactly as the key is, or list the columns to load after the table's name."));

	for (uint32 i = 0; i < walk->self->base.layout->nfields; i++)
	{
		if (walk->rivals[i].data != NULL)
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("keys %s and %s are ambiguous",
					   sc_jsonl_shown_key(walk->rivals[i]),
					   sc_jsonl_shown_key(walk->claims[i].name)),
				errdetail("They are equally like the same name."),
				errhint(
					"Spell the column, or the name that a transform reads, exactly as the key that is meant."));
	}
}

static void
check_keys(const KeySearch *walk)
{
	const ScParser *parser = &walk->self->base;

	check_ambiguity(walk);
	if (walk->first_key.data != NULL && !walk->uses_a_key)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("no key of the object matches a column"),
			errdetail("Its first key is %s.",
					  sc_jsonl_shown_key(walk->first_key)),
			errhint(
				"Read the keys in a transform, keep whole objects with document_column, or set such objects aside with rejects_table."));

	for (int i = 0;
		 parser->spec->require_columns && i < list_length(parser->attnums);
		 i++)
	{
		if (walk->values[i].kind == SC_JSON_INVALID &&
			!list_member_int(parser->computed,
							 list_nth_int(parser->attnums, i)))
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("object has no key for column \"%s\"",
					   (char *) list_nth(walk->self->column_names, i)),
				errhint(
					"List the columns that the input must have after the table's name, or do without require_columns."));
	}
	for (int i = 0; parser->spec->require_columns &&
					i < list_length(walk->self->input_names);
		 i++)
	{
		if (walk->values[list_length(parser->attnums) + i].kind ==
			SC_JSON_INVALID)
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("object has no key \"%s\" for the transform",
					   (char *) list_nth(walk->self->input_names, i)),
				errhint(
					"Do without require_columns to have it read as NULL."));
	}
}

static bool
walk_line(KeySearch *walk, ScJsonlParser *self, ScText line, bool known_valid)
{
	uint32 nfields = self->base.layout->nfields;

	*walk = (KeySearch){.self = self,
						.values = palloc0(nfields * sizeof(ScJsonValue)),
						.claims = palloc0(nfields * sizeof(Claim)),
						.rivals = palloc0(nfields * sizeof(ScText))};
	return sc_jsonl_walk(self->rules.json.kernel, line.data, line.len,
						 known_valid, assign_value, walk);
}

ScJsonValue *
sc_jsonl_find_values(ScJsonlParser *self, const ScLineRef *line)
{
	ScText text = sc_jsonl_text_of(line);
	KeySearch walk;

	/* The server says what is wrong, unless the line was just beyond us. */
	if (!walk_line(&walk, self, text, false))
	{
		sc_jsonl_check_grammar(self->rules.json.kernel, text);
		if (!walk_line(&walk, self, text, true))
			ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
					errmsg("%s is not a JSON object",
						   line->batch->free_form ? "value" : "line"));
	}
	check_keys(&walk);
	return walk.values;
}

static void
learn_key(void *arg, ScJsonValue key, ScJsonValue value)
{
	ScJsonlParser *self = arg;
	ScText name = decode_key(self, key);
	ScKey *entry;

	CHECK_FOR_INTERRUPTS();
	if (name.data != NULL)
		(void) look_up(self, name, &entry);
}

/*
 * Learn the keys that the builder has not known, and have it build the window
 * again.  Otherwise each of their values would need the type's own function.
 */
bool
sc_jsonl_learn_keys(ScParser *parser, const ScLineRef *line)
{
	ScJsonlParser *self = (ScJsonlParser *) parser;
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext work = NULL;
	ScLineRef each = *line;

	for (; each.index < line->batch->nbuilt; each.index++)
	{
		ScText text;

		if (!(line->batch->split.records[each.index].flags &
			  SC_RECORD_NEW_KEY))
			continue;
		if (work == NULL)
			work = AllocSetContextCreate(self->context, "simdcopy new keys",
										 ALLOCSET_SMALL_SIZES);
		MemoryContextSwitchTo(work);
		text = sc_jsonl_text_of(&each);
		(void) sc_jsonl_walk(self->rules.json.kernel, text.data, text.len,
							 false, learn_key, self);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(work);
	}

	if (work != NULL)
	{
		MemoryContextDelete(work);
		line->batch->nbuilt = line->index;
		sc_jsonl_build(parser->layout, line->batch, line->batch->tuples.size);
	}
	return !self->rules.whole_lines && self->rules.keys->room > 0;
}

/*-------------------------------------------------------------------------
 *
 * jsonl.c
 *	  Working out a table from the keys and values of JSON objects.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "compat/input.h"
#include "sniff/guess.h"
#include "sniff/sniff.h"
#include "syntax/jsonl/jsonl.h"
#include "syntax/jsonl/lexical.h"
#include "syntax/jsonl/match.h"
#include "syntax/jsonl/walk.h"
#include "syntax/names.h"
#include "util/catch.h"

#define ONE_COLUMN "Use the option document_column to keep each object whole."

/* What the values of a key have been.  Numbers go from narrow to wide. */
typedef enum Kind
{
	ONLY_NULL,
	INTEGER,
	BIGINT,
	NUMERIC,
	BOOLEAN,
	STRING,
	ANY_JSON
} Kind;

typedef struct Key
{
	char *name;
	Kind kind;
	ScGuess *guess; /* for its strings */
} Key;

typedef struct Survey
{
	const ScOptions *options;
	ScGuesser *guesser;
	List *keys;
	ScKeyTable *table;	   /* it gives the index in that list */
	ScKeyMatcher *matcher; /* NULL unless the user has listed the columns */
	MemoryContext work;	   /* it is reset after each member */
	ScText line;
} Survey;

static Key *
add_key(Survey *survey, const char *name)
{
	Key *key = palloc0(sizeof(Key));

	if (list_length(survey->keys) == MaxHeapAttributeNumber)
		ereport(
			ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
			errmsg(
				"the input has more keys than the %d columns that a table can have",
				MaxHeapAttributeNumber),
			errhint(ONE_COLUMN));

	key->name = pstrdup(name);
	key->guess = sc_guess_create(survey->guesser);
	survey->keys = lappend(survey->keys, key);
	return key;
}

/* Returns NULL for a key that goes to none of the listed columns. */
static Key *
find_key(Survey *survey, ScText name)
{
	size_t slot;
	const ScKey *known = sc_key_find(survey->table, name.data, name.len,
									 &slot);
	ScKeyMatch match = {list_length(survey->keys), SC_RANK_EXACT};

	if (known != NULL)
		match = known->match;
	else if (survey->matcher != NULL)
		match = sc_match_key(survey->matcher, name);
	else
		(void) add_key(survey, pnstrdup(name.data, name.len));

	if (known == NULL && survey->table->room > 0)
		(void) sc_key_add(survey->table, name, match);
	return match.field < (uint32) list_length(survey->keys)
			   ? list_nth(survey->keys, (int) match.field)
			   : NULL;
}

static Kind
kind_of_number(ScJsonValue value)
{
	char digits[32];
	int64 number;

	if (value.kind == SC_JSON_SCIENTIFIC || value.len >= sizeof(digits))
		return NUMERIC;
	memcpy(digits, value.text, value.len);
	digits[value.len] = '\0';
	if (strchr(digits, '.') != NULL || !sc_parse_int64(digits, &number))
		return NUMERIC;
	return number == (int32) number ? INTEGER : BIGINT;
}

static Kind
kind_of(ScJsonValue value)
{
	switch (value.kind)
	{
		case SC_JSON_NULL:
			return ONLY_NULL;
		case SC_JSON_NUMBER:
		case SC_JSON_SCIENTIFIC:
			return kind_of_number(value);
		case SC_JSON_FALSE:
		case SC_JSON_TRUE:
			return BOOLEAN;
		case SC_JSON_STRING:
		case SC_JSON_ESCAPED_STRING:
			return STRING;
		default:
			return ANY_JSON;
	}
}

/* What the load will make of a string.  Its data is NULL if it is bad. */
static ScText
decode(const Survey *survey, ScJsonValue string)
{
	MemoryContext caller = MemoryContextSwitchTo(survey->work);
	uint64 mended = 0;
	ScText text;

	if (string.kind == SC_JSON_ESCAPED_STRING &&
		survey->options->file.replace_invalid)
		string = sc_jsonl_mend_escapes(string, &mended);
	text = sc_jsonl_decode_string(string);
	MemoryContextSwitchTo(caller);
	return text;
}

static bool
is_null_word(const Survey *survey, ScText text)
{
	List *words = survey->options->file.null_values;

	for (int i = 0; i < list_length(words); i++)
	{
		const char *word = strVal(list_nth(words, i));

		if (strlen(word) == text.len && memcmp(word, text.data, text.len) == 0)
			return true;
	}
	return false;
}

static void
add_value(Survey *survey, Key *key, ScJsonValue value)
{
	Kind kind = kind_of(value);
	ScText text = {value.text, value.len};

	if (kind == STRING)
		text = decode(survey, value);
	if (kind == ONLY_NULL || text.data == NULL ||
		((kind == STRING || sc_jsonl_is_nonfinite(value)) &&
		 is_null_word(survey, text)))
		return;
	if (kind == STRING)
		sc_guess_add(survey->guesser, key->guess, text);

	if (key->kind == ONLY_NULL || (key->kind <= NUMERIC && kind <= NUMERIC))
		key->kind = Max(key->kind, kind);
	else if (key->kind != kind)
		key->kind = ANY_JSON;
}

static void
visit_member(void *arg, ScJsonValue quoted_name, ScJsonValue value)
{
	Survey *survey = arg;
	ScText name = decode(survey, quoted_name);
	Key *key;

	CHECK_FOR_INTERRUPTS();
	if (name.data == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_COLUMN_DEFINITION),
			errmsg(
				"a key has an escape that cannot be in the name of a column"),
			errhint(SC_HINT_BAD_ESCAPE));
	key = find_key(survey, name);
	if (key != NULL)
		add_value(survey, key, value);
	MemoryContextReset(survey->work);
}

static void
pass_member(void *arg, ScJsonValue name, ScJsonValue value)
{
	CHECK_FOR_INTERRUPTS();
}

static void
check_grammar(void *arg)
{
	const Survey *survey = arg;

	sc_jsonl_check_grammar(survey->options->read.kernel, survey->line);
}

/* The members of a malformed line must have no say. */
static void
visit_line(void *arg, const ScText *values)
{
	Survey *survey = arg;
	const ScKernel *kernel = survey->options->read.kernel;
	const ScText line = values[0];
	MemoryContext caller = MemoryContextSwitchTo(survey->work);
	bool is_valid;

	survey->line = line;
	is_valid = sc_jsonl_walk(kernel, line.data, line.len, false, pass_member,
							 NULL) ||
			   sc_catch(SC_CATCH_MEMORY, check_grammar, survey) == NULL;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(survey->work);
	if (is_valid)
		(void) sc_jsonl_walk(kernel, line.data, line.len, true, visit_member,
							 survey);
}

static bool
can_name_column(const char *key)
{
	return key[0] != '\0' && strlen(key) < NAMEDATALEN &&
		   !sc_is_system_name(key);
}

/* Name the columns so that the load will give each its own key. */
static List *
choose_names(const Survey *survey)
{
	List *names = NIL;
	ScKeyMatcher *matcher;

	for (int i = 0; i < list_length(survey->keys); i++)
	{
		char *key = ((const Key *) list_nth(survey->keys, i))->name;

		if (survey->options->file.strict && !can_name_column(key))
			ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_DEFINITION),
					errmsg("the key \"%s\" cannot be the name of a column",
						   sc_clip_name(key)),
					errhint("Do without strict to have the name changed."));
		names = lappend(names, can_name_column(key)
								   ? key
								   : sc_name_form(key, SC_SAME_AS_COLUMN));
	}

	matcher = sc_key_matcher(names);
	for (int i = 0; i < list_length(survey->keys); i++)
	{
		const char *key = ((const Key *) list_nth(survey->keys, i))->name;

		if (!can_name_column(key) &&
			sc_match_key(matcher, (ScText){key, strlen(key)}).field !=
				(uint32) i)
			lfirst(list_nth_cell(names, i)) = sc_name_with_digest(key);
	}
	return names;
}

static void
choose_types(const Survey *survey, ScSniffResult *result)
{
	static const char *const names[] = {
		[ONLY_NULL] = "text",  [INTEGER] = "integer", [BIGINT] = "bigint",
		[NUMERIC] = "numeric", [BOOLEAN] = "boolean", [STRING] = "text",
		[ANY_JSON] = "jsonb"};
	List *guesses = NIL;

	/* Only a column of strings has a say in how dates are spelled. */
	for (int i = 0; i < list_length(survey->keys); i++)
	{
		const Key *key = list_nth(survey->keys, i);

		guesses = lappend(guesses, key->kind == STRING &&
										   !sc_guess_has_empty(key->guess)
									   ? key->guess
									   : sc_guess_create(survey->guesser));
	}
	result->guesses = guesses;
	result->types = sc_guess_types(survey->guesser, guesses, &result->choices);

	for (int i = 0; i < list_length(survey->keys); i++)
	{
		const Key *key = list_nth(survey->keys, i);

		if (key->kind != STRING)
			lfirst(list_nth_cell(result->types, i)) = pstrdup(
				names[key->kind]);
	}
}

ScSniffResult
sc_sniff_jsonl(const ScSniffRequest *request)
{
	ScOptions records = *request->options;
	Survey survey = {.options = request->options};
	ScSniffResult result = {0};

	if (records.file.document_column != NULL)
	{
		result.names = list_make1(pstrdup(records.file.document_column));
		result.types = list_make1("jsonb");
		return result;
	}

	survey.guesser = sc_guesser_create(request->options);
	survey.table = sc_key_table(MaxHeapAttributeNumber, 0);
	survey.work = AllocSetContextCreate(CurrentMemoryContext,
										"simdcopy survey",
										ALLOCSET_DEFAULT_SIZES);
	for (int i = 0; i < list_length(request->column_names); i++)
		(void) add_key(&survey, list_nth(request->column_names, i));
	if (request->column_names != NIL)
		survey.matcher = sc_key_matcher(request->column_names);

	records.read.syntax = &sc_jsonl_record_syntax;
	records.read.transform = NULL;
	sc_sniff_scan(request, &records, list_make1("line"), TEXTOID, visit_line,
				  &survey);
	MemoryContextDelete(survey.work);
	if (survey.keys == NIL)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("cannot make a table from input that has no keys"),
			errhint(
				"The input must be JSON objects, or an array of them. For other kinds of JSON, use the option document_column."));

	result.names = request->column_names != NIL ? request->column_names
												: choose_names(&survey);
	choose_types(&survey, &result);
	return result;
}

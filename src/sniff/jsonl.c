/*-------------------------------------------------------------------------
 *
 * jsonl.c
 *	  Working out a table from the keys and values of JSON lines.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"

#include "compat/input.h"
#include "sniff/choice.h"
#include "sniff/guess.h"
#include "sniff/sniff.h"
#include "syntax/jsonl/walk.h"
#include "value/json/json.h"

#define ONE_COLUMN "Use the option document_column to keep each line whole."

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
	size_t len;
	Kind kind;
	ScGuess *guess; /* for its strings */
} Key;

typedef struct Survey
{
	const ScKernel *kernel;
	ScGuesser *guesser;
	List *keys;
	int last;	   /* the index of the key that was found last */
	bool is_fixed; /* has the user listed the columns? */
} Survey;

static Key *
add_key(Survey *survey, const char *name, size_t len)
{
	Key *key = palloc0(sizeof(Key));

	key->name = pnstrdup(name, len);
	key->len = len;
	key->guess = sc_guess_create(survey->guesser);
	survey->keys = lappend(survey->keys, key);

	/* A column of another name would not get the key's values. */
	if (len == 0 || len >= NAMEDATALEN || sc_is_system_name(key->name))
		ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_DEFINITION),
				errmsg("the key \"%.*s\" cannot be the name of a column",
					   pg_mbcliplen(name, (int) len, 2 * NAMEDATALEN), name),
				errhint(ONE_COLUMN));
	if (list_length(survey->keys) > MaxHeapAttributeNumber)
		ereport(
			ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
			errmsg(
				"the input has more keys than the %d columns that a table can have",
				MaxHeapAttributeNumber),
			errhint(ONE_COLUMN));
	return key;
}

/* Most lines have their keys in one order, so start after the last one. */
static Key *
find_key(Survey *survey, const char *name, size_t len)
{
	int count = list_length(survey->keys);

	for (int i = 1; i <= count; i++)
	{
		int index = (survey->last + i) % count;
		Key *key = list_nth(survey->keys, index);

		if (key->len == len && memcmp(key->name, name, len) == 0)
		{
			survey->last = index;
			return key;
		}
	}
	survey->last = count;
	return survey->is_fixed ? NULL : add_key(survey, name, len);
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

static void
visit_member(void *arg, ScJsonValue name, ScJsonValue value)
{
	Survey *survey = arg;
	Kind kind = kind_of(value);
	char *unescaped = NULL;
	Key *key;

	if (name.kind == SC_JSON_ESCAPED_STRING)
	{
		const char *end;

		unescaped = palloc(name.len + SC_PADDING);
		end = sc_json_unescape(name.text, name.len,
							   GetDatabaseEncoding() == PG_UTF8, unescaped);
		if (end == NULL)
			ereport(
				ERROR, errcode(ERRCODE_INVALID_COLUMN_DEFINITION),
				errmsg(
					"a key has an escape that cannot be in the name of a column"),
				errhint(ONE_COLUMN));
		name = (ScJsonValue){unescaped, (uint32) (end - unescaped),
							 SC_JSON_STRING};
	}
	key = find_key(survey, name.text, name.len);
	if (unescaped != NULL)
		pfree(unescaped);
	if (key == NULL || kind == ONLY_NULL)
		return;

	/* No type but text takes a backslash, so escapes need no decoding. */
	if (kind == STRING)
		sc_guess_add(survey->guesser, key->guess,
					 (ScText){value.text, value.len});

	if (key->kind == ONLY_NULL || (key->kind <= NUMERIC && kind <= NUMERIC))
		key->kind = Max(key->kind, kind);
	else if (key->kind != kind)
		key->kind = ANY_JSON;
}

static void
visit_line(void *arg, const ScText *values)
{
	Survey *survey = arg;

	if (values[0].data != NULL)
		(void) sc_jsonl_walk(survey->kernel, values[0].data, values[0].len,
							 true, visit_member, survey);
}

static const char *
type_of(const Survey *survey, const Key *key)
{
	static const char *const names[] = {
		[ONLY_NULL] = "text",  [INTEGER] = "integer", [BIGINT] = "bigint",
		[NUMERIC] = "numeric", [BOOLEAN] = "boolean", [STRING] = "text",
		[ANY_JSON] = "jsonb"};
	List *no_choices = NIL;

	if (key->kind != STRING || sc_guess_has_empty(key->guess))
		return names[key->kind];
	return linitial(
		sc_guess_types(survey->guesser, list_make1(key->guess), &no_choices));
}

ScSniffResult
sc_sniff_jsonl(const ScSniffRequest *request)
{
	static const char *const unwanted[] = {"transform", NULL};
	const ScOptions *options = request->options;
	Survey survey = {.kernel = options->read.kernel,
					 .guesser = sc_guesser_create(options)};
	ScSniffResult result = {0};

	if (options->file.document_column != NULL)
	{
		result.names = list_make1(pstrdup(options->file.document_column));
		result.types = list_make1("jsonb");
		return result;
	}

	for (int i = 0; i < list_length(request->column_names); i++)
		(void) add_key(&survey, list_nth(request->column_names, i),
					   strlen(list_nth(request->column_names, i)));
	survey.is_fixed = survey.keys != NIL;

	/* A json column takes each line as it is, once it has been validated. */
	options = sc_options_with(sc_options_without(options, unwanted),
							  list_make1(sc_choose_string("document_column",
														  "line")));
	sc_sniff_scan(request, options, list_make1("line"), JSONOID, visit_line,
				  &survey);
	if (survey.keys == NIL)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("cannot make a table from input that has no keys"),
			errhint(
				"Each line must be one JSON object. For other kinds of JSON, use the option document_column."));

	for (int i = 0; i < list_length(survey.keys); i++)
	{
		const Key *key = list_nth(survey.keys, i);

		result.names = lappend(result.names, key->name);
		result.types = lappend(result.types, pstrdup(type_of(&survey, key)));
	}
	return result;
}

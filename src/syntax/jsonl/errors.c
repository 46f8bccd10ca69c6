/*-------------------------------------------------------------------------
 *
 * errors.c
 *	  Errors in the layout of JSON input, and advice to go with others.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "syntax/jsonl/lexical.h"
#include "syntax/jsonl/parser.h"
#include "syntax/jsonl/walk.h"

#define HINT_CUT "The input seems to have been cut short. Get all of it."
#define HINT_MEND                                                             \
	"Mend the input. Unless each object is on a line of its own, there is no telling where the next one starts."
#define HINT_COMMAS                                                           \
	"Objects that are separated by commas need square brackets around them all."
#define HINT_DOCUMENT                                                         \
	"To store each value as it is in a json or jsonb column, set document_column."
#define HINT_NOT_JSON                                                         \
	"The input does not look like JSON. For delimited text, use FORMAT simd_csv or simd_text."
#define HINT_MALFORMED                                                        \
	"The JSON is malformed here. To set such rows aside, use rejects_table."

static const char *const fault_messages[] = {
	[SC_FAULT_CUT_ARRAY] = "input ends within a JSON array",
	[SC_FAULT_CUT_OBJECT] = "input ends within a JSON object",
	[SC_FAULT_OPEN_STRING] = "line ends within a JSON string",
	[SC_FAULT_MISPLACED_BRACKET] = "misplaced bracket in JSON input",
	[SC_FAULT_NO_COMMA] = "missing comma after an element of a JSON array",
	[SC_FAULT_NO_ELEMENT] = "missing element beside a comma in a JSON array",
	[SC_FAULT_STRAY_TEXT] = "unexpected text after a JSON value"};

static uint64
count_feeds(const char *text, size_t len)
{
	uint64 count = 0;

	for (size_t i = 0; i < len; i++)
		count += text[i] == '\n';
	return count;
}

static void
raise_fault(const ScJsonlSplitter *splitter, ScPlace *place, const char *text)
{
	const ScJsonFault fault = splitter->fault;
	const uint64 first_lineno = place->lineno;
	const char *hint = HINT_MEND;

	if (fault == SC_FAULT_CUT_ARRAY || fault == SC_FAULT_CUT_OBJECT)
		hint = HINT_CUT;
	else if (fault == SC_FAULT_STRAY_TEXT && text[splitter->fault_at] == ',')
		hint = HINT_COMMAS;

	place->lineno += count_feeds(text, splitter->fault_at);
	ereport(
		ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
		errmsg("%s", fault_messages[fault]),
		splitter->in_value
			? errdetail(
				  "The value that is left open begins at line " UINT64_FORMAT
				  ".",
				  first_lineno)
			: 0,
		errhint("%s", hint));
}

void
sc_jsonl_explain(ScParser *parser, const ScBatch *batch, ScText text,
				 bool at_end)
{
	const ScJsonlSplitter *splitter = &((ScJsonlParser *) parser)->splitter;

	/* After any other batch, the splitter may be at work on the next. */
	if (batch->status == SC_BATCH_BAD_LINE && splitter->fault != SC_FAULT_NONE)
		raise_fault(splitter, parser->place, text.data);
	parser->place->lineno += count_feeds(text.data, text.len);
}

/* A value has been refused.  Other faults than these are for the sniffer. */
static const char *
hint_for_value(const ScParser *parser, const ScHintRequest *request)
{
	const char *text = request->field->text;
	const ScJsonlRules *rules = parser->rules;

	if (text == NULL)
		return NULL;
	if (!parser->spec->replace_invalid &&
		(request->error->sqlerrcode == ERRCODE_UNTRANSLATABLE_CHARACTER ||
		 (request->field->kind == SC_FIELD_VALUE &&
		  sc_jsonl_has_bad_escape(text) &&
		  (request->field->converts ||
		   request->type_category == TYPCATEGORY_USER))))
		return SC_HINT_BAD_ESCAPE;
	if (!rules->whole_lines &&
		sc_jsonl_is_nonfinite(
			(ScJsonValue){.text = text, .len = (uint32) strlen(text)}))
		return psprintf(
			"Only a float or numeric column can hold %s. To load it as NULL, use the option null_values ('%s').",
			text, text);
	return NULL;
}

/* A hint for a line goes by its shape: how it starts, and what follows. */
static const char *
hint_for_line(const ScJsonlRules *rules, ScText line, bool is_first)
{
	ScJsonIndex index;
	ScJsonScan scan = sc_json_scan(&index, rules->json.kernel, line.data,
								   line.len);
	char first = scan.token;
	ScJsonValue value = sc_json_value(&scan);

	if (value.kind != SC_JSON_INVALID && sc_json_at_end(&scan))
		return value.kind == SC_JSON_OBJECT || rules->whole_lines
				   ? NULL
				   : HINT_DOCUMENT;
	if (value.kind == SC_JSON_OBJECT && scan.token == ',' && is_first)
		return HINT_COMMAS;

	/* After good lines, a damaged line is likelier than a wrong file. */
	return is_first && !sc_json_opens(first) ? HINT_NOT_JSON : HINT_MALFORMED;
}

const char *
sc_jsonl_hint(ScParser *parser, const ScHintRequest *request)
{
	const ScJsonlRules *rules = parser->rules;
	int sqlstate = request->error->sqlerrcode;
	const char *hint = NULL;

	if (request->error->hint != NULL)
		return NULL;
	if (request->field != NULL)
		hint = hint_for_value(parser, request);

	/* If a key's value was being converted, the line itself was sound. */
	if (hint != NULL || (request->field != NULL && !rules->whole_lines) ||
		(sqlstate != ERRCODE_INVALID_TEXT_REPRESENTATION &&
		 sqlstate != ERRCODE_BAD_COPY_FILE_FORMAT))
		return hint;
	return hint_for_line(rules, sc_jsonl_text_of(&request->line),
						 request->rows_read <= 1);
}

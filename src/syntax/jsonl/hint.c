/*-------------------------------------------------------------------------
 *
 * hint.c
 *	  Advice on files that are not JSON lines.
 *
 * A hint goes by the shape of the one line that failed: how it starts and
 * ends.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "syntax/jsonl/parser.h"
#include "syntax/jsonl/walk.h"

#define HINT_ARRAY                                                            \
	"The input looks like one JSON array, but simd_jsonl needs each object on a line of its own. Convert it with: jq -c '.[]'"
#define HINT_PRETTY                                                           \
	"The input looks like pretty-printed JSON, but simd_jsonl needs each object on a line of its own. Convert it with: jq -c ."
#define HINT_SEVERAL                                                          \
	"The line seems to hold several objects, but simd_jsonl needs each on a line of its own. Convert the input with: jq -c ."
#define HINT_DOCUMENT                                                         \
	"To store each line as it is in a json or jsonb column, set document_column."
#define HINT_NOT_JSON                                                         \
	"The input does not look like JSON. For delimited text, use FORMAT simd_csv or simd_text."
#define HINT_MALFORMED                                                        \
	"Each line must be complete JSON. To set bad lines aside, use rejects_table."

/* The first byte of the last token of a text. */
static char
last_token(const ScKernel *kernel, ScText line)
{
	ScJsonIndex index;
	ScJsonScan scan = sc_json_scan(&index, kernel, line.data, line.len);
	char token = '\0';

	for (; !sc_json_at_end(&scan); sc_json_advance(&scan))
		token = scan.token;
	return token;
}

static const char *
hint_for_line(const ScJsonlRules *rules, ScText line, bool is_first)
{
	const ScKernel *kernel = rules->json.kernel;
	ScJsonIndex index;
	ScJsonScan scan = sc_json_scan(&index, kernel, line.data, line.len);
	char first = scan.token;
	char last = last_token(kernel, line);
	ScJsonValue value = sc_json_value(&scan);

	if (value.kind != SC_JSON_INVALID && sc_json_at_end(&scan))
	{
		if (value.kind == SC_JSON_OBJECT || rules->whole_lines)
			return NULL;
		return value.kind == SC_JSON_ARRAY && is_first ? HINT_ARRAY
													   : HINT_DOCUMENT;
	}
	if (value.kind == SC_JSON_OBJECT &&
		(scan.token == '{' || scan.token == ','))
		return scan.token == ',' && last == ',' ? HINT_ARRAY : HINT_SEVERAL;

	/* After good lines, a damaged line is likelier than a wrong file. */
	if (!is_first)
		return HINT_MALFORMED;
	if (first == '[')
		return HINT_ARRAY;
	if (first != '{')
		return HINT_NOT_JSON;
	return sc_json_opens(last) || last == ',' ? HINT_PRETTY : HINT_MALFORMED;
}

const char *
sc_jsonl_hint(ScParser *parser, const ScHintRequest *request)
{
	const ScJsonlRules *rules = parser->rules;
	int sqlstate = request->error->sqlerrcode;
	ScRecordView record;

	if (sqlstate != ERRCODE_INVALID_TEXT_REPRESENTATION &&
		sqlstate != ERRCODE_BAD_COPY_FILE_FORMAT)
		return NULL;

	/* If a key's value was being converted, the line itself was sound. */
	if (request->field != NULL && !rules->whole_lines)
		return NULL;
	record = sc_line_record(&request->line);
	return hint_for_line(rules, sc_jsonl_line(&record),
						 request->rows_read <= 1);
}

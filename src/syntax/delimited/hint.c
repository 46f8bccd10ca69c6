/*-------------------------------------------------------------------------
 *
 * hint.c
 *	  Recognising a file that is in another format altogether.
 *
 * Every other hint names options, which have to be tried before they are
 * advised. That is the work of sniff/.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "syntax/delimited/parser.h"
#include "syntax/jsonl/walk.h"

/* The first key of JSON is looked for in this much of a line. */
#define LOOKED_AT 4096

const char *
sc_delimited_hint(ScParser *parser, const ScHintRequest *request)
{
	ScRecordView record = sc_line_record(&request->line);
	const char *text = record.text + record.start;
	size_t len = record.end - record.start;

	if (request->rows_read <= 1 &&
		sc_starts_like_json(parser->kernel,
							pnstrdup(text, Min(len, LOOKED_AT))))
		return "The input looks like JSON lines. Use FORMAT simd_jsonl, with document_column if each line is to be one value.";
	return NULL;
}

/*-------------------------------------------------------------------------
 *
 * parser.h
 *	  The backend's state in reading JSON lines.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_JSONL_PARSER_H
#define SC_SYNTAX_JSONL_PARSER_H

#include "syntax/jsonl/reading.h"
#include "syntax/syntax.h"

typedef struct ScJsonlParser
{
	ScParser base;
	MemoryContext context; /* it lasts as long as the source */
	ScSplitter splitter;
	ScJsonlRules rules;

	/* The ScKeys that match no column, in the order of their appearance */
	List *unknown_keys;

	/* For each field, what populate.c has prepared, or NULL */
	struct ScPopulator **populators;
} ScJsonlParser;

static inline Form_pg_attribute
sc_jsonl_field_attr(const ScParser *parser, uint32 field)
{
	return TupleDescAttr(parser->desc, parser->column_of_field[field]);
}

/* populate.c: this is ScSyntax.convert. */
extern Datum sc_jsonl_populate(ScParser *parser, uint32 field,
							   const char *json);

/* hint.c: this is ScSyntax.hint. */
extern const char *sc_jsonl_hint(ScParser *parser,
								 const ScHintRequest *request);

/* unknown_keys.c: remember a key that is not in the table of keys. */
extern void sc_jsonl_note_unknown_key(ScJsonlParser *self, ScText name);

/* unknown_keys.c: this is ScSyntax.finish. */
extern void sc_jsonl_report_unknown_keys(ScParser *parser);

/* No more unknown keys than this are named. */
#define SC_MOST_UNKNOWN_KEYS 20

#endif /* SC_SYNTAX_JSONL_PARSER_H */

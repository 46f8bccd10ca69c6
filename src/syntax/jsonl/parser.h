/*-------------------------------------------------------------------------
 *
 * parser.h
 *	  The backend's state in reading JSON lines.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_JSONL_PARSER_H
#define SC_SYNTAX_JSONL_PARSER_H

#include "nodes/bitmapset.h"

#include "syntax/jsonl/match.h"
#include "syntax/jsonl/reading.h"
#include "syntax/jsonl/splitter.h"
#include "syntax/syntax.h"

/*
 * The first fields are the statement's columns, in their order.  So a key can
 * reach no column on which the privilege to insert was not checked.  After
 * those comes an "input" for each other name that a transform reads.
 */
typedef struct ScJsonlParser
{
	ScParser base;
	MemoryContext context; /* it lasts as long as the source */
	ScJsonlSplitter splitter;
	ScJsonlRules rules;

	List *column_names;
	List *input_names;
	ScKeyMatcher *matcher; /* made for the first key that is none of those */

	/* For each field, what populate.c has prepared, or NULL */
	struct ScPopulator **populators;

	/* What notices.c will tell of */
	List *ignored_keys; /* as they are shown, in the order of the source */
	bool ignored_others;
	bool has_rows;
	Bitmapset *inputs_met;
	uint64 escapes_mended;
} ScJsonlParser;

static inline Form_pg_attribute
sc_jsonl_field_attr(const ScParser *parser, uint32 field)
{
	return TupleDescAttr(parser->desc, parser->column_of_field[field]);
}

static inline ScText
sc_jsonl_text_of(const ScLineRef *line)
{
	ScRecordView record = sc_line_record(line);

	return sc_jsonl_line(&record);
}

/*
 * members.c: find the value of each field, or raise the error for the line.  A
 * field without a key has the kind SC_JSON_INVALID.
 */
extern ScJsonValue *sc_jsonl_find_values(ScJsonlParser *self,
										 const ScLineRef *line);

/* members.c: this is ScSyntax.survey. */
extern bool sc_jsonl_learn_keys(ScParser *parser, const ScLineRef *line);

/* decode.c: these are ScSyntax.decode and ScSyntax.find_absent. */
extern uint32 sc_jsonl_decode(ScParser *parser, const ScLineRef *line,
							  ScWantedFields wanted, ScFieldValue *fields);
extern bool sc_jsonl_find_absent(ScParser *parser, const ScLineRef *line,
								 bool *absent);

/* populate.c: this is ScSyntax.convert. */
extern Datum sc_jsonl_populate(ScParser *parser, uint32 field,
							   const char *json);

/* errors.c: these are ScSyntax.explain and ScSyntax.hint. */
extern void sc_jsonl_explain(ScParser *parser, const ScBatch *batch,
							 ScText text, bool at_end);
extern const char *sc_jsonl_hint(ScParser *parser,
								 const ScHintRequest *request);

/* notices.c: as much of a key as a message shows, in quotes. */
extern char *sc_jsonl_shown_key(ScText key);

/* notices.c: remember that a line's value for this key has not been used. */
extern void sc_jsonl_note_ignored_key(ScJsonlParser *self, ScText key);

/* notices.c: this is ScSyntax.finish. */
extern void sc_jsonl_send_notices(ScParser *parser);

#endif /* SC_SYNTAX_JSONL_PARSER_H */

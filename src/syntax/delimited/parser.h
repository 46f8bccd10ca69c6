/*-------------------------------------------------------------------------
 *
 * parser.h
 *	  The backend's state for reading one delimited file.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_DELIMITED_PARSER_H
#define SC_SYNTAX_DELIMITED_PARSER_H

#include "syntax/delimited/field.h"
#include "syntax/delimited/footer.h"
#include "syntax/delimited/splitter.h"
#include "syntax/syntax.h"

/*
 * Does a space follow each delimiter?  Of several lines, the greatest holds.
 */
typedef enum ScSpacing
{
	SC_SPACING_UNKNOWN,
	SC_SPACED,
	SC_UNSPACED
} ScSpacing;

typedef struct ScDelimited
{
	ScParser base;
	ScDialect dialect; /* the spec's, with any delimiter that was detected */
	ScFieldRules rules;

	/* Helper threads own this while they run. */
	ScDelimitedSplitter splitter;
	ScFooter *footer; /* NULL without skip_footer */
	MemoryContextCallback free_footer;

	/* Set by examine.c */
	bool has_open_quote; /* does the input end inside quotes? */

	/* Set by notices.c */
	int warnings;		   /* about quotes that join lines, so far */
	bool warned_of_quotes; /* that were dropped */
	int surveyed_rows;
	ScSpacing spacing;

	/* Set by header.c */
	int nfields; /* as many as have been bound */
} ScDelimited;

static inline ScDelimited *
sc_delimited(ScParser *parser)
{
	return (ScDelimited *) parser;
}

static inline bool
sc_is_csv(const ScDelimited *self)
{
	return self->dialect.protection != SC_PROTECT_BACKSLASH;
}

/* The callbacks, whose contracts are in ScSyntax */
extern bool sc_delimited_inspect(ScParser *parser, ScText start, bool at_end,
								 size_t *skip);
extern List *sc_delimited_bind(ScParser *parser, const ScLineRef *header);
extern void sc_delimited_header(ScParser *parser, const ScLineRef *header);
extern ScLineKind sc_delimited_examine(ScParser *parser, const ScLineRef *line,
									   bool is_header);
extern void sc_delimited_explain(ScParser *parser, const ScBatch *batch,
								 ScText text, bool at_end);
extern ScSpacing sc_record_spacing(const ScDelimited *self,
								   const ScRecordView *record);
extern bool sc_delimited_survey(ScParser *parser, const ScLineRef *line);
extern void sc_delimited_finish(ScParser *parser);
extern void sc_delimited_warn_of_rest(ScParser *parser);
extern uint32 sc_delimited_decode(ScParser *parser, const ScLineRef *line,
								  ScWantedFields wanted, ScFieldValue *fields);
extern const char *sc_delimited_hint(ScParser *parser,
									 const ScHintRequest *request);

/* notices.c: tell of a row that loads as in core, but perhaps not as meant. */
extern void sc_warn_of_joined_lines(ScDelimited *self, uint64 lineno);
extern void sc_remark_on_row(ScDelimited *self, const ScLineRef *line);

/*
 * parser.c: have lines of bare delimiters flagged, once their length is known.
 */
extern void sc_delimited_watch_for_bare_rows(ScDelimited *self);

/* parser.c: use a delimiter that has been detected. */
extern void sc_delimited_set_delimiter(ScDelimited *self, char delimiter);

/* decode.c: a field's value as a new C string.  "column" may be NULL. */
extern ScFieldKind sc_delimited_field(const ScDelimited *self,
									  const ScRecordView *record, uint32 index,
									  const ScColumn *column, char **value);

/* decode.c: raise the error for a line that ends inside quotes. */
extern void sc_delimited_check_quotes(const ScDelimited *self);

#endif /* SC_SYNTAX_DELIMITED_PARSER_H */

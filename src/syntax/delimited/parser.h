/*-------------------------------------------------------------------------
 *
 * parser.h
 *	  The backend's state for reading one delimited file.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_DELIMITED_PARSER_H
#define SC_SYNTAX_DELIMITED_PARSER_H

#include "syntax/delimited/detect.h"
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

/* A column's type, or that which its domain is over. */
typedef struct ScBaseType
{
	Oid type;
	int32 typmod;
	char category; /* pg_type.typcategory */
} ScBaseType;

typedef struct ScDelimited
{
	ScParser base;
	ScDialect dialect; /* the spec's, with any delimiter that was detected */
	ScFieldRules rules;
	bool old_marker; /* does \. work as in core before 18? */

	/* By column.  Once there is an error to explain, it is too late to ask. */
	const ScBaseType *types;

	/* Helper threads own this while they run. */
	ScDelimitedSplitter splitter;
	ScFooter *footer; /* NULL without skip_footer */
	MemoryContextCallback free_footer;

	/* Set by notices.c */
	int surveyed_rows;
	ScSpacing spacing;

	/* Set by header.c */
	int nfields; /* as many as have been bound */
	bool
		takes_any_text; /* do they all go to columns of strings, or to none? */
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
extern uint32 sc_delimited_decode(ScParser *parser, const ScLineRef *line,
								  ScWantedFields wanted, ScFieldValue *fields);
extern const char *sc_delimited_hint(ScParser *parser,
									 const ScHintRequest *request);

/*
 * parser.c: this is ScSyntax.create without the catalogs.  "types" may be NULL
 * if no fields are to be bound.
 */
extern ScDelimited *sc_delimited_create(const ScParser *base,
										const ScBaseType *types);

/* notices.c: tell of a row that loads as in core, but perhaps not as meant. */
extern void sc_remark_on_row(ScDelimited *self, const ScLineRef *line);
extern void sc_remark_on_source(ScDelimited *self);

/* parser.c: how a file with these options is masked. */
extern ScMaskRules sc_mask_rules(const ScFileSpec *spec);

/*
 * inspect.c: detect the delimiter of a file with these options, which should
 * have this many columns, or zero.  *skip is set to the length of a first line
 * that names the delimiter.
 */
extern ScDetection sc_find_delimiter(const ScFileSpec *spec, ScText start,
									 bool at_end, int columns, size_t *skip,
									 char *delimiter);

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

/*
 * refusals.c: has the line a quote that is never closed, or one that is stray
 * and not allowed to be?  The second function raises the error if so.
 */
extern bool sc_has_bad_quotes(const ScDelimited *self, const ScLineRef *line);
extern void sc_delimited_check_quotes(const ScDelimited *self,
									  const ScLineRef *line);

/* refusals.c: raise an error if a title or header has swallowed other lines.
 */
extern void sc_delimited_check_header(const ScDelimited *self,
									  const ScLineRef *line);

/* refusals.c: raise an error if a row would load, but not as it was meant. */
extern void sc_delimited_check_row(const ScDelimited *self,
								   const ScLineRef *line);

static inline bool
sc_has_wrong_field_count(const ScParser *parser, uint32 nfields)
{
	if (nfields < parser->layout->nfields)
		return !parser->spec->null_padding;
	return nfields > parser->layout->nfields && !parser->spec->ignore_extra;
}

/* The rules by which a batch has been split. */
static inline ScLineRules
sc_line_rules(const ScDelimited *self, const ScBatch *batch)
{
	return (ScLineRules){.dialect = self->dialect,
						 .ending = batch->ending,
						 .mixed_endings = self->rules.mixed_endings,
						 .old_marker = self->old_marker};
}

#endif /* SC_SYNTAX_DELIMITED_PARSER_H */

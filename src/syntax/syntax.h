/*-------------------------------------------------------------------------
 *
 * syntax.h
 *	  The callbacks through which a reader understands a kind of file.
 *
 * A syntax has a fast half and an exact half.  The splitter and the tuple
 * builder are pure, run on any thread, and raise no errors; they only flag
 * what they cannot settle.  The other callbacks run in the backend, on flagged
 * lines, and raise the errors.  A syntax never calls the reader.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_SYNTAX_H
#define SC_SYNTAX_SYNTAX_H

#include "access/tupdesc.h"

#include "syntax/chunker.h"
#include "syntax/layout.h"
#include "syntax/spec.h"

/* Where in its input a reader is, as the context of an error will show it. */
typedef struct ScPlace
{
	uint64 lineno;
	bool show_line;		/* is it about the reader's current line? */
	const char *column; /* the name of the one being converted, or NULL */
	const char *value;	/* the text given for it; NULL for a null */
	bool transforming;	/* is the column's expression being evaluated? */
} ScPlace;

/* The notices that a reader has sent, over all its sources. */
typedef struct ScNoticesSent
{
	bool quiet; /* is none to be sent at all? */
	uint32 hashes[32];
	int count;
} ScNoticesSent;

/*
 * The state of a syntax for one source.  A syntax's own struct starts with
 * this one.  The reader fills in the first group of members.
 */
typedef struct ScParser
{
	const ScFileSpec *spec;
	const ScKernel *kernel;
	const char *name;	 /* of what is being filled, for messages */
	const char *of_file; /* words to follow "header line" in those, or "" */
	TupleDesc desc;
	List *attnums;	  /* the columns that fields may go to */
	bool from_client; /* may psql have ended the data with a marker? */
	bool one_record;  /* was all of it rejected once, as a single row? */
	bool tolerant;	  /* will the reader go on after a bad line? */
	ScPlace *place;	  /* to be adjusted before an error is raised */

	ScNoticesSent *sent; /* for sc_is_news() */

	/* What transforms compute, and the names of the fields that they read */
	List *computed;
	List *names_read; /* of C strings */

	/* These two are complete once bind() has returned. */
	const ScLayout *layout;
	const int *column_of_field; /* -1 for a field that is ignored */

	/* bind() sets this if a header has named the fields; they are trimmed. */
	List *field_names;

	char detected_delimiter; /* inspect() sets this */

	/* The syntax sets these in create(). */
	ScSplitter *splitter;
	const void *rules; /* becomes ScLayout.rules */
} ScParser;

/* One of the records of a batch, with what has been built from it. */
typedef struct ScLineRef
{
	ScBatch *batch;
	uint32 index;
	uint64 first_lineno; /* a quoted line break makes a record span lines */
} ScLineRef;

/* What a doubtful line has turned out to be. */
typedef struct ScLineKind
{
	bool is_row;
	bool ends_data; /* is whatever follows it to be ignored? */
} ScLineKind;

/* A field of a row that the backend has to finish. */
typedef struct ScFieldValue
{
	ScFieldKind kind; /* SC_FIELD_SUSPECT if ScSyntax.convert will refuse it */
	char *text;		  /* if it is a value, a palloc chunk of its own */
	bool converts;	  /* is the text for ScSyntax.convert instead? */
} ScFieldValue;

/* The fields whose text the reader needs, which are usually few. */
typedef struct ScWantedFields
{
	uint32 *indexes; /* in rising order */
	uint32 count;
} ScWantedFields;

/* What is known about an error, for a hint to go by. */
typedef struct ScHintRequest
{
	const ErrorData *error;
	ScLineRef line;
	uint64 rows_read; /* from this source, this one included; 0 for a header */

	/* If the error arose in converting a field, these describe it. */
	const ScFieldValue *field;
	char type_category; /* pg_type.typcategory */
} ScHintRequest;

typedef struct ScSyntax
{
	/*
	 * Make the state for a source, as a copy of "base", in the current memory
	 * context.  That context lasts until the source is closed, and is current
	 * in inspect() and bind() too.
	 */
	ScParser *(*create)(const ScParser *base);

	/*
	 * Return the stream that is to be split, which is "text" or a pure layer
	 * on top of it.  This may be NULL.
	 */
	ScStream *(*filter)(ScParser *parser, ScStream *text);

	/*
	 * Look at the first bytes of the text, before any are split.  Return false
	 * to be called again with more; that is not allowed if "at_end" is true.
	 * *skip may be set to the length of a first line that is to be dropped.
	 * This is called only under ScFileSpec.detect_delimiter.
	 */
	bool (*inspect)(ScParser *parser, ScText start, bool at_end, size_t *skip);

	/*
	 * Say which column each field goes to, as a list of attribute numbers from
	 * parser->attnums, with zero for a field that goes to none.  "header" is
	 * the last header line, or NULL if there is none.
	 *
	 * Unless the spec has match_by_name, the answer must not depend on the
	 * header.  The reader then asks before it reads anything.
	 */
	List *(*bind)(ScParser *parser, const ScLineRef *header);

	/*
	 * Take note of the last header line, or of NULL if the input has ended
	 * before it, and raise an error if it is wrong.  This is called only if
	 * the spec has header lines.
	 */
	void (*header)(ScParser *parser, const ScLineRef *header);

	ScTupleBuilder build;

	/*
	 * Look over the records of a window, from line->index on, for anything
	 * that the user should hear of.  Return whether the next window is wanted
	 * too.  This may be NULL.
	 */
	bool (*survey)(ScParser *parser, const ScLineRef *line);

	/* Can a row lack any field, so that any default may be needed? */
	bool sparse;

	/*
	 * If so: does a good row lack any?  If it does, fill in absent[] for every
	 * field.  Memory is allocated in the current context.
	 */
	bool (*find_absent)(ScParser *parser, const ScLineRef *line, bool *absent);

	/*
	 * Decide what a header line or a line with SC_ROW_DOUBTFUL is, or raise an
	 * error.  The line is valid in its encoding.  Its ScRow may be changed.
	 *
	 * The reader may catch the errors of this callback and of the next two
	 * without a subtransaction, so they must hold nothing but memory.
	 */
	ScLineKind (*examine)(ScParser *parser, const ScLineRef *line,
						  bool is_header);

	/*
	 * Fill in fields[] for each wanted field of a row with SC_ROW_INCOMPLETE,
	 * in the current memory context, or raise the error for a malformed row.
	 * Returns how many of the layout's fields the row has; the reader raises
	 * the error for a missing one when it gets to it.  A syntax without this
	 * leaves such rows to its format's routine; see read/routine.h.
	 */
	uint32 (*decode)(ScParser *parser, const ScLineRef *line,
					 ScWantedFields wanted, ScFieldValue *fields);

	/*
	 * Make a value of its column from the text of a field that "converts",
	 * checking any domain.  This may do whatever an input function may, and
	 * raises its errors.  It may be NULL.
	 */
	Datum (*convert)(ScParser *parser, uint32 field, const char *text);

	/*
	 * Reading has stopped within a line, and "text" is what there is of it.
	 * Raise the error for any fault in that.  If there is none, advance
	 * place->lineno past the line breaks in it.  "at_end" says that the text
	 * is the whole line.  This may be NULL.
	 */
	void (*explain)(ScParser *parser, const ScBatch *batch, ScText text,
					bool at_end);

	/*
	 * Return advice to go with an error, or NULL.  This runs after the error
	 * has been caught and before it is thrown again, so it must not use the
	 * catalogs.  Without advice from here, the reader's owner is asked.
	 */
	const char *(*hint)(ScParser *parser, const ScHintRequest *request);

	/*
	 * Say anything that was kept for the end of a source.  This may be NULL.
	 */
	void (*finish)(ScParser *parser);
} ScSyntax;

/*
 * Is a notice with this text yet to be sent?  Ten thousand files should not
 * say the same thing ten thousand times, nor ten thousand different things.
 */
extern bool sc_is_news(ScParser *parser, const char *text);

static inline ScRecordView
sc_line_record(const ScLineRef *line)
{
	return sc_batch_record(line->batch, line->index);
}

static inline ScRow *
sc_line_row(const ScLineRef *line)
{
	return &sc_batch_rows(line->batch)[line->index];
}

#endif /* SC_SYNTAX_SYNTAX_H */

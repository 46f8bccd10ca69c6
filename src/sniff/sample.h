/*-------------------------------------------------------------------------
 *
 * sample.h
 *	  The lines and fields of a piece of input, under some options.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_SAMPLE_H
#define SC_SNIFF_SAMPLE_H

#include "options/options.h"
#include "syntax/delimited/parser.h"

typedef struct ScSampleLine
{
	List *fields; /* their values as C strings, empty for NULL */
	int filled;	  /* how many of those are not blank */
	int lineno;	  /* of its first line, counting from 1 */
	int span;	  /* how many lines it takes up */
	ScText text;  /* without its ending */

	/* If its quotes are not where the dialect has them: on which line? */
	int bad_quote_lineno;
	bool is_open; /* does it end in a quoted value that is not closed? */
	ScSpacing spacing;
} ScSampleLine;

/* A piece of input, as text in the database encoding. */
typedef struct ScSample
{
	ScText text;
	bool at_end; /* is its end that of the input? */

	/* Is a quoted value that never ends in it taken to be merely long? */
	bool trusts_quotes;
} ScSample;

/* Drop the last line of a sample if that is cut short. */
extern ScSample sc_whole_lines(ScText text, bool at_end, const char *newline);

/*
 * Split a delimited sample with the reader's own splitter, and return an
 * ScSampleLine for each record but comments.  Header lines are among them.
 */
extern List *sc_split_sample(const ScOptions *options, ScSample sample);

/* A record, and the number of its first line.  Return whether to go on. */
typedef bool (*ScRecordVisitor)(void *arg, const ScLineRef *line);

/* Split a text for a new parser, whose delimiter is known. */
extern void sc_visit_records(ScDelimited *parser, ScText text, int lineno,
							 ScRecordVisitor visit, void *arg);

/* From some line on, are all the fields from some field on empty? */
extern bool sc_are_empty_from(List *lines, int first_line, int first_field);

static inline int
sc_width(const ScSampleLine *line)
{
	return list_length(line->fields);
}

static inline bool
sc_is_blank_line(const ScSampleLine *line)
{
	return sc_width(line) == 1 && line->filled == 0;
}

#endif /* SC_SNIFF_SAMPLE_H */

/*-------------------------------------------------------------------------
 *
 * splitter.h
 *	  Finding the records of JSON input, whichever way it is laid out.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_JSONL_SPLITTER_H
#define SC_SYNTAX_JSONL_SPLITTER_H

#include "syntax/chunker.h"
#include "syntax/jsonl/extent.h"

/* Where the text that follows the last record is. */
typedef enum ScJsonPlace
{
	SC_AT_TOP,		   /* before a value that may take any form */
	SC_AFTER_SPREAD,   /* the same, after an array or a value of many lines */
	SC_IN_LINES,	   /* before a line that is expected to be one record */
	SC_IN_SHARED_LINE, /* in such a line, which seems to have several */
	SC_AT_ARRAY_START,
	SC_AFTER_ELEMENT,
	SC_AFTER_COMMA
} ScJsonPlace;

/* Damage after which there is no telling where the next record starts. */
typedef enum ScJsonFault
{
	SC_FAULT_NONE,
	SC_FAULT_CUT_ARRAY,
	SC_FAULT_CUT_OBJECT,
	SC_FAULT_OPEN_STRING,
	SC_FAULT_MISPLACED_BRACKET,
	SC_FAULT_NO_COMMA,
	SC_FAULT_NO_ELEMENT,
	SC_FAULT_STRAY_TEXT
} ScJsonFault;

typedef struct ScJsonlSplitter
{
	ScSplitter base;
	bool whole_lines; /* is an array on a line of its own one record? */

	/* These last from one batch to the next. */
	ScJsonPlace place;
	bool free_form; /* see ScBatch */

	/* The rest is about the text after the batch's last record. */
	bool
		is_one_line; /* has it been settled that its first line is a record? */
	bool in_value;	 /* if not, is "value" being followed through it? */
	bool is_spread;	 /* has that shown that it is meant to span lines? */
	ScJsonExtent value;

	/* A batch that ends with SC_BATCH_BAD_LINE may have one, at this offset.
	 */
	ScJsonFault fault;
	size_t fault_at;
} ScJsonlSplitter;

extern void sc_jsonl_splitter_init(ScJsonlSplitter *self, bool whole_lines);

/* Have it take all of the input as one record, whatever that holds. */
extern void sc_jsonl_split_nothing(ScJsonlSplitter *self);

#endif /* SC_SYNTAX_JSONL_SPLITTER_H */

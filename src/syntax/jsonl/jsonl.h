/*-------------------------------------------------------------------------
 *
 * jsonl.h
 *	  The syntax of simd_jsonl: a JSON object on each line.
 *
 * Arrays of objects, and objects that span lines or share one, are read too.
 *
 *	splitter.c		finding the records
 *	extent.c		where a value that is not a line ends
 *	walk.h			the keys and values of one record
 *	keys.c			the table of keys that have been met
 *	build.c			tuples from records, by the fast paths
 *	parser.c		the backend's plan for reading a source
 *	match.c			which column a key stands for
 *	members.c		the backend's walk, which raises a record's errors
 *	decode.c		values for the input functions and for transforms
 *	lexical.c		escapes that the database refuses, and NaN
 *	populate.c		values that only the server can convert
 *	errors.c		damage to the layout, and hints
 *	notices.c		keys that were ignored, or never met
 *	print.c			rows as lines
 *	print_plan.c	the backend's side of that
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_JSONL_JSONL_H
#define SC_SYNTAX_JSONL_JSONL_H

#include "syntax/print.h"
#include "syntax/syntax.h"

extern const ScSyntax sc_jsonl_syntax;
extern const ScPrintSyntax sc_jsonl_printing;

/* This reads the text of each record, unchecked, into a row's only column. */
extern const ScSyntax sc_jsonl_record_syntax;

/* Raise an error unless the column can be a document_column. */
extern void sc_jsonl_check_document_column(Form_pg_attribute attr);

#endif /* SC_SYNTAX_JSONL_JSONL_H */

/*-------------------------------------------------------------------------
 *
 * jsonl.h
 *	  The syntax of simd_jsonl: a JSON object on each line.
 *
 *	splitter.c		finding the lines
 *	walk.h			the keys and values of one line
 *	keys.c			which column a key belongs to
 *	build.c			tuples from lines, by the fast paths
 *	parser.c		the backend's side of reading, which raises the errors
 *	populate.c		values that only the server can convert
 *	unknown_keys.c	the notice on keys that match no column
 *	hint.c			advice on files that are not JSON lines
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

/* Raise an error unless the column can be a document_column. */
extern void sc_jsonl_check_document_column(Form_pg_attribute attr);

#endif /* SC_SYNTAX_JSONL_JSONL_H */

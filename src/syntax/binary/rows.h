/*-------------------------------------------------------------------------
 *
 * rows.h
 *	  Finding the rows of binary input, and building tuples from them.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_BINARY_ROWS_H
#define SC_SYNTAX_BINARY_ROWS_H

#include "syntax/chunker.h"
#include "syntax/layout.h"

/*
 * Each record is a row with the right number of fields, which all lie within
 * it.  To the batch it is one field.  Anything else, the trailer included,
 * stops the splitter with SC_BATCH_BAD_LINE.
 */
typedef struct ScBinarySplitter
{
	ScSplitter base;
	int nfields;
	size_t longest_row;
} ScBinarySplitter;

extern ScBinarySplitter sc_binary_splitter(int nfields, size_t longest_row);

/* This is the ScTupleBuilder for such records. */
extern void sc_binary_build(const ScLayout *layout, ScBatch *batch,
							size_t budget);

#endif /* SC_SYNTAX_BINARY_ROWS_H */

/*-------------------------------------------------------------------------
 *
 * layout.h
 *	  The columns of the tuples that are built from records.
 *
 * A layout is fixed before a source's first row, and then shared by threads.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_LAYOUT_H
#define SC_SYNTAX_LAYOUT_H

#include "syntax/batch.h"
#include "value/base/value.h"

#define SC_NO_FIELD UINT32_MAX

typedef struct ScColumn
{
	uint32_t field; /* the field that supplies it, or SC_NO_FIELD */
	bool force_null;
	bool force_not_null;
	bool varwidth;
	bool null_is_plain; /* is NULL stored without asking the type? */
	bool has_default;	/* is there one, for a field that asks for it? */
	ScValueType type;
} ScColumn;

typedef struct ScLayout ScLayout;

/*
 * Build the next window of a batch's rows, from batch->nbuilt on, in about
 * "budget" bytes.  This overwrites the tuples of the last window, and builds
 * at least one row if any is left.  It is pure, and runs on several threads at
 * once.  syntax/tuple.h has the loop that all syntaxes share.
 */
typedef void (*ScTupleBuilder)(const ScLayout *layout, ScBatch *batch,
							   size_t budget);

struct HeapTupleHeaderData;
struct ScToastRules;

/* This is the type of sc_compress_ahead(); see toast/plan.h. */
typedef const struct ScCompressed *(*ScAheadCompressor)(
	const struct ScToastRules *rules, const struct HeapTupleHeaderData *tuple,
	char **unused, const char *limit);

struct ScLayout
{
	ScTupleBuilder build;
	const void *rules; /* the syntax's own, for that function */

	ScColumn *columns; /* all of a tuple's, in its order */
	int ncolumns;
	int varwidth_columns;
	size_t slack; /* the sum of the columns' */
	bool grows;	  /* has any column a growing parser? */

	uint32_t nfields; /* in a well-formed record */
	bool in_order;	  /* are fields and columns one to one, in order? */

	size_t max_line_size;

	/* Does every row need the backend, for a default or a domain's check? */
	bool always_incomplete;

	/*
	 * Whoever stores the tuples may ask for their long values to be compressed
	 * as they are built.  That is the one change allowed while helpers are at
	 * work: set the rules, and then the function with a release store.
	 */
	const struct ScToastRules *toast;
	ScAheadCompressor compress_ahead;
};

/* What a field stands for. */
typedef enum ScFieldKind
{
	SC_FIELD_VALUE,
	SC_FIELD_SUSPECT, /* a value whose escapes may have broken its encoding */
	SC_FIELD_NULL,
	SC_FIELD_DEFAULT
} ScFieldKind;

#endif /* SC_SYNTAX_LAYOUT_H */

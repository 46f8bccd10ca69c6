/*-------------------------------------------------------------------------
 *
 * transform.h
 *	  Columns that are computed from the text of fields.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_TRANSFORM_H
#define SC_READ_TRANSFORM_H

#include "executor/tuptable.h"

#include "read/reader.h"
#include "util/catch.h"

/* The transform option, as far as it can be understood without a source. */
typedef struct ScAssignments
{
	const char *text;
	List *targets;	  /* attribute numbers, in the order written */
	List *exprs;	  /* a raw expression for each */
	List *names_read; /* every name that those refer to */
} ScAssignments;

typedef struct ScTransform
{
	int column; /* the index of its target */
	ExprState *expr;
	bool gives_text; /* if not, it has been cast to the column's type */
	Bitmapset *fields_read;
	bool reads_own_field;
	ScCatchLevel catch_level;
	ScValueType type; /* the column's fast path, for the text */
} ScTransform;

/* The same assignments, made ready for the fields of a source. */
typedef struct ScTransforms
{
	ScTransform *items;
	int count;
	bool is_volatile;

	/* What the expressions read: for each input, a field or one of these */
	List *inputs;
	TupleTableSlot *slot; /* has a value for each input */
} ScTransforms;

#define SC_INPUT_FILE (-1)
#define SC_INPUT_LINE (-2)

/* Parse the option, and raise an error unless it is a list of assignments. */
extern ScAssignments *sc_parse_assignments(const char *text, TupleDesc desc);

/*
 * Analyse the expressions for a source whose fields go to these columns, and
 * have these names if that list is not NIL.  The caller binds each "type".
 */
extern ScTransforms *sc_plan_transforms(const ScAssignments *assignments,
										TupleDesc desc, List *mapping,
										List *field_names);

#endif /* SC_READ_TRANSFORM_H */

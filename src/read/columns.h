/*-------------------------------------------------------------------------
 *
 * columns.h
 *	  How the fields of a source become the columns of a row.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_COLUMNS_H
#define SC_READ_COLUMNS_H

#include "fmgr.h"

#include "read/reader.h"
#include "read/transform.h"
#include "util/catch.h"
#include "util/uuids.h"

/* What the backend needs to finish a column, beside its ScColumn. */
typedef struct ScColumnInput
{
	Form_pg_attribute attr;
	FmgrInfo function;
	Oid ioparam;
	bool receives;			  /* is it a receive function, not an input one? */
	char category;			  /* pg_type.typcategory */
	ScCatchLevel catch_level; /* what it takes to survive its errors */
	void *domain_state;		  /* for domain_check() */
	ExprState *default_value; /* NULL if it has none, or needs none */
	ScUuids *uuids;			  /* a quicker source of that, or NULL */
} ScColumnInput;

typedef struct ScColumns
{
	MemoryContext context; /* holds this struct and all that it points to */
	const CopyFromRoutine *routine; /* it chooses the columns' functions */
	CopyFromState cstate;
	List *mapping;	   /* what ScSyntax.bind returned */
	List *field_names; /* and what it set, if transforms depend on that */
	List *supplied;	   /* the columns that have a field or a transform */

	ScLayout layout;
	ScValueSettings *settings;
	ScColumnInput *inputs;	  /* by column */
	int *column_of_field;	  /* -1 for a field that is ignored */
	ScFieldValue *fields;	  /* by field, for the row being finished */
	ScWantedFields wanted;	  /* which of those have been decoded */
	List *defaulted;		  /* columns without a field that have a default */
	ScTransforms *transforms; /* NULL if there are none */
	bool *transformed;		  /* by column */
	bool *always_wanted; /* by field: is its text needed even if it has been
							parsed? */
	bool checks_domains;
	Datum *values; /* by column, for a row that is being completed */
	bool *nulls;
	bool *lacking; /* in its tuple as that was built */
	struct ScPresenceState
		*presence; /* presence.c makes this if it is asked */
	bool is_volatile;
	bool needs_subtransactions;
} ScColumns;

/* What a plan is made from. */
typedef struct ScColumnRequest
{
	const ScReadSpec *spec;
	const ScReadTarget *target;
	CopyFromState cstate;			  /* for the format's CopyFromInFunc */
	const ScAssignments *assignments; /* NULL without a transform */
	List *mapping;
	List *field_names;
	bool tolerant; /* will bad values have to be survived? */
} ScColumnRequest;

/*
 * Have the target authorize the columns, and make the plan for them in a new
 * child of the current memory context.
 */
extern ScColumns *sc_columns_plan(const ScColumnRequest *request);

/* Would that give the same plan as this one? */
extern bool sc_columns_fit(const ScColumns *columns,
						   const ScColumnRequest *request);

/* Has any column that the input may supply a volatile default? */
extern bool sc_has_volatile_default(const ScReadTarget *target);

#endif /* SC_READ_COLUMNS_H */

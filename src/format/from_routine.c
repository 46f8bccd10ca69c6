/*-------------------------------------------------------------------------
 *
 * from_routine.c
 *	  The CopyFromRoutine, through which core's insert loop gets our rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "compat/copy_from.h"
#include "format/routine.h"

/*
 * A CopyFromState has no room for a format's own state.  But a nested COPY
 * ends before the one around it goes on, so the innermost is the one asked.
 */
static ScReader *active_reader = NULL;

ScReader *
sc_from_routine_use(ScReader *reader)
{
	ScReader *before = active_reader;

	active_reader = reader;
	return before;
}

/* Values are in their text form, so this is the type's input function. */
static void
from_in_func(CopyFromState cstate, Oid atttypid, FmgrInfo *finfo,
			 Oid *typioparam)
{
	Oid function;

	getTypeInputInfo(atttypid, &function, typioparam);
	fmgr_info(function, finfo);
}

static void
from_start(CopyFromState cstate, TupleDesc tupDesc)
{
	sc_reader_start(active_reader);
}

/* Unlike core's routines, this also evaluates defaults and skips bad rows. */
static bool
from_one_row(CopyFromState cstate, ExprContext *econtext, Datum *values,
			 bool *nulls)
{
	ScReader *reader = active_reader;
	ErrorContextCallback *cores = error_context_stack;
	ErrorContextCallback ours = {cores->previous, sc_reader_error_context,
								 reader};
	ScReadContext context;
	bool found;

	/* While the reader works, its error context stands in for core's. */
	Assert(cores->callback == CopyFromErrorCallback);
	error_context_stack = &ours;
	found = sc_reader_next_values(reader, econtext, values, nulls);
	error_context_stack = cores;

	context = sc_reader_context(reader);
	sc_core_set_context(cstate, context.name, context.lineno,
						context.line.data, context.line.len);
	return found;
}

static void
from_end(CopyFromState cstate)
{
	sc_reader_finish(active_reader);
}

const CopyFromRoutine sc_from_routine = {
	.CopyFromInFunc = from_in_func,
	.CopyFromStart = from_start,
	.CopyFromOneRow = from_one_row,
	.CopyFromEnd = from_end,
};

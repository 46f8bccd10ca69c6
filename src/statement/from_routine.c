/*-------------------------------------------------------------------------
 *
 * from_routine.c
 *	  The CopyFromRoutine, through which core's insert loop gets our rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "read/reader.h"
#include "statement/routine.h"

/*
 * A CopyFromState has no room for a format's own state.  But a nested COPY
 * ends before the one around it goes on, so the innermost is the one asked.
 */
ScReader *sc_active_reader = NULL;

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
	ScReader *reader = sc_active_reader;
	ErrorContextCallback errors = {error_context_stack,
								   sc_reader_error_callback, reader};

	if (!reader->options->match_by_name)
		sc_plan_columns(reader, reader->copy->attnums);
	else
	{
		/* The header decides which defaults run, and so how we insert. */
		error_context_stack = &errors;
		sc_read_header(reader);
		error_context_stack = errors.previous;
	}
	cstate->volatile_defexprs = reader->volatile_defaults;
}

/* Unlike core's routines, this also evaluates defaults and skips bad rows. */
static bool
from_one_row(CopyFromState cstate, ExprContext *econtext, Datum *values,
			 bool *nulls)
{
	ScReader *reader = sc_active_reader;

	reader->show_every_line = true;
	while (sc_reader_next_row(reader))
	{
		if (sc_row_values(reader, econtext, values, nulls))
			return true;
		ResetExprContext(econtext);
	}
	return false;
}

static void
from_end(CopyFromState cstate)
{
	sc_reader_close(sc_active_reader);
}

const CopyFromRoutine sc_from_routine = {
	.CopyFromInFunc = from_in_func,
	.CopyFromStart = from_start,
	.CopyFromOneRow = from_one_row,
	.CopyFromEnd = from_end,
};

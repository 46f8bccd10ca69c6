/*-------------------------------------------------------------------------
 *
 * simdcopy_plugin.c
 *	  A PL/pgSQL plugin that tells what it hears, as a debugger or profiler
 *	  would.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fmgr.h"
#include "plpgsql.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

static PLpgSQL_plugin plugin;

static void
set_up_function(PLpgSQL_execstate *estate, PLpgSQL_function *function)
{
	elog(NOTICE, "set up %s, %s the helpers", function->fn_signature,
		 plugin.assign_expr != NULL ? "with" : "without");

	/* PL/pgSQL fills these in anew for each call. */
	plugin.assign_expr = NULL;
}

static void
begin_function(PLpgSQL_execstate *estate, PLpgSQL_function *function)
{
	elog(NOTICE, "begin %s", function->fn_signature);
}

static void
begin_statement(PLpgSQL_execstate *estate, PLpgSQL_stmt *stmt)
{
	elog(NOTICE, "begin statement %u", stmt->stmtid);
}

static void
end_statement(PLpgSQL_execstate *estate, PLpgSQL_stmt *stmt)
{
	elog(NOTICE, "end statement %u", stmt->stmtid);
}

void
_PG_init(void)
{
	plugin.func_setup = set_up_function;
	plugin.func_beg = begin_function;
	plugin.stmt_beg = begin_statement;
	plugin.stmt_end = end_statement;
	*find_rendezvous_variable("PLpgSQL_plugin") = &plugin;
}

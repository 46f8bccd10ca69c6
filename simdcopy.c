/*-------------------------------------------------------------------------
 *
 * simdcopy.c
 *	  Module start, settings, and the hook through which COPY reaches us.
 *
 * The way of a statement:
 *
 *	utility hook	names one of our formats?	statement/registry.c
 *	  admit			may we run it?				statement/checks.c
 *	    no			core runs it				statement/handover.c
 *	    yes			we do						statement/copy_{from,to}.c
 *
 * The way of the data:
 *
 *	FROM  source -> decompress -> encoding -> split -> values -> insert
 *	TO    scan or query -> values -> encoding -> escape -> compress -> sink
 *
 * io/ has the sources, sinks, codecs and encodings; kernel/ the vector code
 * that splits and escapes; value/ the fast paths of the types; table/ the
 * inserting and scanning.  format/ joins them, a batch of rows at a time.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "parser/analyze.h"
#include "tcop/utility.h"
#include "utils/guc.h"

#include "statement/autoload.h"
#include "statement/copy.h"
#include "statement/handover.h"
#include "statement/report.h"
#include "thread/pool.h"

PG_MODULE_MAGIC;

#define ONE_GB (1024 * 1024 * 1024)

const ScKernel *sc_kernel;
bool sc_accelerate = false;
bool sc_batch_indexes = true;
int sc_parallel = 1;
int sc_max_parallel = 4;
int sc_max_line_size = ONE_GB;
int sc_debug_chunk_size = 0;

static char *kernel_name;
static post_parse_analyze_hook_type next_analyze_hook;
static ProcessUtility_hook_type next_utility_hook;

static const ScKernel *
kernel_for_setting(const char *name)
{
	return strcmp(name, "auto") == 0 ? sc_kernel_best()
									 : sc_kernel_named(name);
}

static bool
check_kernel(char **name, void **extra, GucSource source)
{
	const ScKernel *kernel = kernel_for_setting(*name);
	StringInfoData usable;

	if (kernel != NULL && kernel->usable())
		return true;

	initStringInfo(&usable);
	for (int i = 0; sc_kernels[i] != NULL; i++)
	{
		if (sc_kernels[i]->usable())
			appendStringInfo(&usable, ", %s", sc_kernels[i]->name);
	}
	if (kernel != NULL)
		GUC_check_errdetail("This CPU lacks the kernel's instructions.");
	GUC_check_errhint("Available values: auto%s.", usable.data);
	return false;
}

static void
assign_kernel(const char *name, void *extra)
{
	sc_kernel = kernel_for_setting(name);
}

static void
define_settings(void)
{
	DefineCustomStringVariable("simdcopy.kernel",
							   "Selects the instruction set that scans bytes.",
							   NULL, &kernel_name, "auto", PGC_USERSET, 0,
							   check_kernel, assign_kernel, NULL);
	DefineCustomBoolVariable(
		"simdcopy.accelerate",
		"Runs the built-in text and csv formats through simdcopy.", NULL,
		&sc_accelerate, false, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		"simdcopy.batch_indexes",
		"Inserts the index entries of a load in sorted batches.", NULL,
		&sc_batch_indexes, true, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("simdcopy.parallel",
							"Sets the default number of threads for a COPY.",
							NULL, &sc_parallel, 1, 1, SC_MAX_THREADS,
							PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("simdcopy.max_parallel",
							"Sets the maximum number of threads for a COPY.",
							NULL, &sc_max_parallel, 4, 1, SC_MAX_THREADS,
							PGC_SUSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("simdcopy.max_line_size",
							"Sets the maximum length of an input line.", NULL,
							&sc_max_line_size, ONE_GB, 1, ONE_GB, PGC_USERSET,
							GUC_UNIT_BYTE, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"simdcopy.debug_chunk_size",
		"Sets the size of a batch, so that tests can reach its edges.",
		"Zero selects the usual size.", &sc_debug_chunk_size, 0, 0,
		1024 * 1024, PGC_USERSET, GUC_UNIT_BYTE | GUC_NOT_IN_SAMPLE, NULL,
		NULL, NULL);
	MarkGUCPrefixReserved("simdcopy");
}

const char *
sc_hook_obstacle(void)
{
	if (next_utility_hook == NULL)
		return NULL;
	return "another extension's utility hook lies between simdcopy and core";
}

/*
 * Run a COPY that names one of our formats, with the bookkeeping that
 * standard_ProcessUtility() does around its own.  Returns false, and the
 * reason in the report, if it has to be core's.
 */
static bool
run_copy(ScCopy *copy, QueryCompletion *qc)
{
	check_stack_depth();
	if (!sc_copy_admit(copy))
		return false;

	if (copy->stmt->is_from)
		sc_copy_from(copy);
	else
		sc_copy_to(copy);

	if (qc != NULL)
		SetQueryCompletion(qc, CMDTAG_COPY, copy->report.rows);
	return true;
}

static void
analyze_hook(ParseState *pstate, Query *query, ScJumbleState *jumble)
{
	if (next_analyze_hook != NULL)
		next_analyze_hook(pstate, query, jumble);
	if (query->utilityStmt != NULL && IsA(query->utilityStmt, CopyStmt))
		sc_copy_disguise((CopyStmt *) query->utilityStmt);
}

static void
utility_hook(PlannedStmt *pstmt, const char *query_string, bool read_only_tree,
			 ProcessUtilityContext context, ParamListInfo params,
			 QueryEnvironment *query_env, DestReceiver *dest,
			 QueryCompletion *qc)
{
	ProcessUtility_hook_type next = next_utility_hook != NULL
										? next_utility_hook
										: standard_ProcessUtility;
	ScCopy *copy = sc_copy_consider(pstmt, query_string, query_env);

	if (copy == NULL)
	{
		next(pstmt, query_string, read_only_tree, context, params, query_env,
			 dest, qc);
		return;
	}

	PG_TRY();
	{
		bool handled = run_copy(copy, qc);

		sc_copy_release(copy);
		if (handled)
			CommandCounterIncrement();
		else
		{
			next(sc_handover_begin(copy, pstmt), query_string, false, context,
				 params, query_env, dest, qc);
			sc_handover_end(copy, qc);
		}
	}
	PG_FINALLY();
	{
		sc_report_remember(&copy->report);
	}
	PG_END_TRY();
}

PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	define_settings();
	sc_autoload_init();

	next_analyze_hook = post_parse_analyze_hook;
	post_parse_analyze_hook = analyze_hook;
	next_utility_hook = ProcessUtility_hook;
	ProcessUtility_hook = utility_hook;
}

/*-------------------------------------------------------------------------
 *
 * simdcopy.c
 *	  Module start, and the settings.
 *
 * The way of a statement:
 *
 *	names one of our formats?			statement/hooks/dispatch.c
 *	  other extensions' hooks see it	statement/hooks/beneath.c
 *	  may we run it?					statement/admission.c
 *		no, so core does				statement/handover.c
 *		yes								statement/copy_from.c, copy_to.c
 *
 * The way of the data:
 *
 *	FROM  source -> decompress -> encoding -> split -> values -> insert
 *	TO    scan or query -> values -> encoding -> escape -> compress -> sink
 *
 * docs/architecture.md describes each directory under src/.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fmgr.h"
#include "lib/stringinfo.h"
#include "utils/guc.h"

#include "format/registry.h"
#include "routed/insert.h"
#include "simdcopy.h"
#include "statement/hooks/autoload.h"
#include "statement/hooks/dispatch.h"
#include "thread/pool.h"

PG_MODULE_MAGIC;

#define ONE_GB (1024 * 1024 * 1024)

const ScKernel *sc_kernel;
bool sc_accelerate = false;
bool sc_batch_indexes = true;
bool sc_beneath_hooks = true;
int sc_parallel = 1;
int sc_max_parallel = 4;
int sc_max_line_size = ONE_GB;
int sc_debug_chunk_size = 0;

static char *kernel_name;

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
		"Runs the built-in text, csv and binary formats through simdcopy.",
		NULL, &sc_accelerate, false, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		"simdcopy.batch_indexes",
		"Inserts the index entries of a load in sorted batches.", NULL,
		&sc_batch_indexes, true, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		"simdcopy.beneath_hooks",
		"Runs COPY beneath the utility hooks of other extensions.",
		"When off, such a hook leaves every statement to built-in COPY.",
		&sc_beneath_hooks, true, PGC_SUSET, 0, NULL, NULL, NULL);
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

PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	define_settings();
	sc_formats_init();
	sc_autoload_init();
	sc_dispatch_init();
	sc_feed_init();
}

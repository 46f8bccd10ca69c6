/*-------------------------------------------------------------------------
 *
 * simdcopy_formats.c
 *	  Formats that use the corners of format_api.h, for t/test_formats.py.
 *
 * In "traced", a row is one byte, which is the text of all its fields, and a
 * full stop ends the data.  Each callback sends a notice.
 *
 * "blocks" can only be read.  It is binary and reads ahead, and each byte is
 * again a row.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "executor/tuptable.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "extension/simdcopy/format_api.h"

PG_MODULE_MAGIC;

typedef struct ReadAhead
{
	char bytes[64];
	int len;
	int next;
} ReadAhead;

static const SimdcopyApi *api;

static void
in_func(CopyFromState cstate, Oid atttypid, FmgrInfo *finfo, Oid *typioparam)
{
	Oid function;

	elog(NOTICE, "InFunc %s", format_type_be(atttypid));
	getTypeInputInfo(atttypid, &function, typioparam);
	fmgr_info(function, finfo);
}

static void
from_start(CopyFromState cstate, TupleDesc desc)
{
	SimdcopyRun *run = api->from_run(cstate);

	elog(NOTICE, "Start %d%s", desc->natts, run->state ? " with state" : "");
	run->state = palloc0(sizeof(ReadAhead));
}

static bool
traced_row(CopyFromState cstate, ExprContext *econtext, Datum *values,
		   bool *nulls)
{
	char byte;

	elog(NOTICE, "OneRow");
	if (api->get_data(cstate, &byte, 1, 1) == 0 || byte == '.')
		return false;
	if (byte == '!')
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg("lost"));

	/* The first column is set, whether or not it has a field. */
	values[0] = Int32GetDatum(666);
	nulls[0] = false;
	for (int i = 0; i < list_length(api->from_run(cstate)->attnums); i++)
		api->convert_field(cstate, i, &byte, 1, values, nulls);
	return true;
}

static bool
block_row(CopyFromState cstate, ExprContext *econtext, Datum *values,
		  bool *nulls)
{
	ReadAhead *block = api->from_run(cstate)->state;

	if (block->next == block->len)
	{
		block->next = 0;
		block->len = api->get_data(cstate, block->bytes, 1,
								   sizeof(block->bytes));
	}
	if (block->len == 0)
		return false;
	api->convert_field(cstate, 0, &block->bytes[block->next++], 1, values,
					   nulls);
	return true;
}

static void
from_end(CopyFromState cstate)
{
	elog(NOTICE, "End");
}

static void
out_func(CopyToState cstate, Oid atttypid, FmgrInfo *finfo)
{
	elog(NOTICE, "OutFunc %s", format_type_be(atttypid));
}

static void
to_start(CopyToState cstate, TupleDesc desc)
{
	elog(NOTICE, "Start %d", desc->natts);
	api->send_data(cstate, "<", 1);
}

static void
to_row(CopyToState cstate, TupleTableSlot *slot)
{
	char byte = (char) ('0' + DatumGetInt32(slot->tts_values[0]));

	elog(NOTICE, "OneRow");
	api->send_data(cstate, &byte, 1);
}

static void
to_end(CopyToState cstate)
{
	elog(NOTICE, "End");
	api->send_data(cstate, ".", 1);
}

static const CopyFromRoutine traced_from = {in_func, from_start, traced_row,
											from_end};
static const CopyFromRoutine blocks_from = {in_func, from_start, block_row,
											from_end};
static const CopyToRoutine traced_to = {out_func, to_start, to_row, to_end};
static const char *const traced_options[] = {"colour", NULL};

static const SimdcopyFormat traced = {.name = "traced",
									  .from = &traced_from,
									  .to = &traced_to,
									  .separate_rows = true,
									  .to_options = traced_options};
static const SimdcopyFormat blocks = {.name = "blocks",
									  .from = &blocks_from,
									  .binary = true};

PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	api = simdcopy_register_format(&traced);
	(void) simdcopy_register_format(&blocks);
}

PG_FUNCTION_INFO_V1(try_registering);

/* try_registering(name text, version int, whole bool), which is to fail. */
Datum
try_registering(PG_FUNCTION_ARGS)
{
	const CopyToRoutine partial = {.CopyToOneRow = to_row};
	SimdcopyFormat format = {.name = text_to_cstring(PG_GETARG_TEXT_PP(0)),
							 .to = PG_GETARG_BOOL(2) ? &traced_to : &partial};
	void (*registrar)(void) = (void (*)(void))
		load_external_function("simdcopy", "simdcopy_add_format", true, NULL);

	(void) ((SimdcopyRegistrar) registrar)(&format, PG_GETARG_INT32(1));
	elog(FATAL, "the format was accepted");
	PG_RETURN_VOID();
}

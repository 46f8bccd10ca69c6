/*-------------------------------------------------------------------------
 *
 * trial.c
 *	  Reading a sample with some options, to see whether they work.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "compat/input.h"
#include "read/reader.h"
#include "sniff/trial.h"
#include "util/catch.h"

/* A trial ends after this many bad rows, which is enough to judge it by. */
#define MOST_BAD_ROWS 300

typedef struct Run
{
	ScBadRowSink sink;
	const ScTrialTable *table;
	ScReader *reader;
	MemoryContext result_context;
	ScTrial result;
} Run;

ScTrialTable
sc_trial_table(const ScParser *parser)
{
	ScTrialTable table = {CreateTemplateTupleDesc(parser->desc->natts),
						  parser->attnums, parser->computed};

	for (int i = 0; i < parser->desc->natts; i++)
	{
		Form_pg_attribute attr = TupleDescAttr(parser->desc, i);
		int32 typmod = attr->atttypmod;
		Oid type = TEXTOID;

		if (!attr->attisdropped && !list_member_int(parser->computed, i + 1))
			type = getBaseTypeAndTypmod(attr->atttypid, &typmod);
		if (sc_catch_level_for_type(type) == SC_CATCH_SUBTRANSACTION)
			type = TEXTOID;
		TupleDescInitEntry(table.desc, (AttrNumber) (i + 1),
						   NameStr(attr->attname), type,
						   type == TEXTOID ? -1 : typmod, 0);
	}
	sc_finish_tuple_desc(table.desc);
	return table;
}

static int
find_column(const ScTrialTable *table, const char *name)
{
	for (int i = 0; name != NULL && i < table->desc->natts; i++)
	{
		if (namestrcmp(&TupleDescAttr(table->desc, i)->attname, name) == 0)
			return i + 1;
	}
	return 0;
}

static void
note_bad_row(ScBadRowSink *sink, const ScBadRow *row)
{
	Run *run = (Run *) sink;
	ScTrial *result = &run->result;
	MemoryContext old = MemoryContextSwitchTo(run->result_context);
	List *supplied = sc_reader_supplied_columns(run->reader);
	int attnum = find_column(run->table, row->column);
	int done = 0;

	if (result->bad_lines == NULL)
	{
		result->lineno = (int) row->lineno;
		result->attnum = attnum;
		result->value = row->value != NULL ? pstrdup(row->value) : NULL;
	}
	result->bad_lines = bms_add_member(result->bad_lines, (int) row->lineno);

	while (attnum > 0 && list_nth_int(supplied, done++) != attnum)
		;
	result->shortfall += run->table->desc->natts + 1 - done;
	MemoryContextSwitchTo(old);
}

void
sc_authorize_all(void *arg, List *attnums)
{
}

/* Any default will do for a field that asks for one. */
static Expr *
null_default(void *arg, int attnum)
{
	Form_pg_attribute attr = TupleDescAttr(((Run *) arg)->table->desc,
										   attnum - 1);

	return (Expr *) makeNullConst(attr->atttypid, attr->atttypmod,
								  attr->attcollation);
}

static void
read_rows(void *arg)
{
	Run *run = arg;
	int natts = run->table->desc->natts;
	ExprContext *econtext = CreateStandaloneExprContext();
	Datum *values = palloc(natts * sizeof(Datum));
	bool *nulls = palloc(natts * sizeof(bool));
	MemoryContext old;

	sc_reader_start(run->reader);
	old = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	while (sc_reader_next_batch(run->reader))
	{
		while (sc_reader_stats(run->reader)->rejected < MOST_BAD_ROWS &&
			   sc_reader_next_row(run->reader) != NULL)
		{
			ResetExprContext(econtext);
			run->result.good_rows += sc_reader_values(run->reader, econtext,
													  values, nulls);
		}
		if (sc_reader_stats(run->reader)->rejected >= MOST_BAD_ROWS)
			break;
	}
	MemoryContextSwitchTo(old);
}

/* The user's expressions may have side effects, so NULL stands in for them. */
static char *
harmless_transform(const ScTrialTable *table)
{
	StringInfoData text;

	initStringInfo(&text);
	for (int i = 0; i < list_length(table->computed); i++)
		appendStringInfo(&text, "%s%s = NULL", i > 0 ? ", " : "",
						 quote_identifier(NameStr(
							 TupleDescAttr(table->desc,
										   list_nth_int(table->computed, i) -
											   1)
								 ->attname)));
	return text.data;
}

static void
run_trial(Run *run, const ScOptions *options, ScSample sample)
{
	const ScTrialTable *table = run->table;
	ScFileSpec file = options->file;
	ScReadSpec spec = {.syntax = options->read.syntax,
					   .file = &file,
					   .kernel = options->read.kernel,
					   .threads = 1,
					   .transform = options->read.transform,
					   .verbosity = SC_VERBOSITY_SILENT,
					   .quiet = true};
	ScReadTarget target = {.name = "trial",
						   .desc = table->desc,
						   .attnums = table->attnums,
						   .listed = true,
						   .authorize = sc_authorize_all,
						   .column_default = null_default,
						   .arg = run};
	ScSourceSpec source = {.kind = SC_SOURCE_MEMORY,
						   .data = sample.text.data,
						   .size = sample.text.len};

	/* The sample has been decompressed and converted. */
	file.compression = SC_COMPRESSION_NONE;
	file.encoding = GetDatabaseEncoding();
	if (table->computed != NIL)
		spec.transform = harmless_transform(table);

	run->reader = sc_reader_create(&spec, &target, list_make1(&source),
								   &run->sink);
	PG_TRY();
	{
		run->result.failed = sc_catch(SC_CATCH_RESOURCES, read_rows, run) !=
							 NULL;
	}
	PG_FINALLY();
	{
		sc_reader_free(run->reader);
	}
	PG_END_TRY();
}

ScTrial
sc_try_options(const ScOptions *options, const ScTrialTable *table,
			   ScSample sample)
{
	Run run = {.sink = {.name = "trial", .add = note_bad_row},
			   .table = table,
			   .result_context = CurrentMemoryContext,
			   .result.failed = true};
	MemoryContext work;

	if (options == NULL)
		return run.result;

	work = AllocSetContextCreate(CurrentMemoryContext, "simdcopy trial",
								 ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(work);
	run_trial(&run, options, sample);
	MemoryContextSwitchTo(run.result_context);
	MemoryContextDelete(work);
	return run.result;
}

/*-------------------------------------------------------------------------
 *
 * create_table.c
 *	  The option create_table: making the table that a COPY is to load.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/progress.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "io/file_list.h"
#include "io/spool.h"
#include "sniff/choice.h"
#include "sniff/sniff.h"
#include "statement/copy.h"

/*
 * Raise now the errors that CREATE TABLE would raise after all of the input
 * has been read.  Returns the schema for the table.
 */
static Oid
check_creation(const ScCopy *copy)
{
	RangeVar *name = copyObjectImpl(copy->stmt->relation);
	const char *obstacle = sc_options_need_core(copy->options);
	Oid namespace;

	if (obstacle == NULL && copy->stmt->filename == NULL &&
		whereToSendOutput != DestRemote)
		obstacle = "there is no client connection";
	if (obstacle != NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("COPY option \"create_table\" cannot be used where %s",
					   obstacle));

	PreventCommandIfReadOnly("CREATE TABLE");
	namespace = RangeVarGetAndCheckCreationNamespace(name, NoLock, NULL);

	/* The COPY would find a table of that name first, in whichever schema. */
	if (OidIsValid(RangeVarGetRelid(copy->stmt->relation, NoLock, true)))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
				errmsg("relation \"%s\" already exists", name->relname),
				errhint("Leave out the option create_table to load into it."));
	return namespace;
}

/* There is no table yet, and so the view shows none and counts no rows. */
static void
start_progress(const CopyStmt *stmt)
{
	pgstat_progress_start_command(PROGRESS_COMMAND_COPY, InvalidOid);
	pgstat_progress_update_param(PROGRESS_COPY_COMMAND,
								 PROGRESS_COPY_COMMAND_FROM);
	pgstat_progress_update_param(PROGRESS_COPY_TYPE,
								 stmt->filename == NULL
									 ? PROGRESS_COPY_TYPE_PIPE
								 : stmt->is_program
									 ? PROGRESS_COPY_TYPE_PROGRAM
									 : PROGRESS_COPY_TYPE_FILE);
}

static void
report_progress(void *arg, const ScReadStats *stats)
{
	const int columns[] = {PROGRESS_COPY_BYTES_PROCESSED,
						   PROGRESS_COPY_BYTES_TOTAL};
	const int64 values[] = {(int64) stats->bytes, (int64) stats->total_bytes};

	pgstat_progress_update_multi_param(lengthof(columns), columns, values);
}

/* The types have to fit all of the input, which is therefore read twice. */
static void
gather_input(ScCopy *copy)
{
	bool is_binary = sc_codec(copy->options->file.compression) != NULL;

	copy->sources = sc_copy_sources(copy);
	for (int i = 0; i < list_length(copy->sources); i++)
	{
		ScSourceSpec *source = list_nth(copy->sources, i);

		if (!sc_can_read_again(list_make1(source)))
			copy->spools = lappend_int(copy->spools,
									   sc_spool(source, is_binary));
	}
}

/* Plain SQL gives the user's rights, event triggers and auditors their say. */
static void
execute(const char *sql)
{
	int result;

	SPI_connect();
	result = SPI_execute(sql, false, 0);
	if (result < 0)
		elog(ERROR, "could not execute \"%s\": %s", sql,
			 SPI_result_code_string(result));
	SPI_finish();
}

void
sc_create_table(ScCopy *copy)
{
	const CopyStmt *stmt = copy->stmt;
	ScSniffRequest request = {.options = copy->options,
							  .name = stmt->relation->relname,
							  .progress = report_progress};
	ScSniffResult result;
	const char *table;
	const char *sql;

	sc_options_validate(copy->options, copy->pstate);
	table = quote_qualified_identifier(get_namespace_name_or_temp(
										   check_creation(copy)),
									   stmt->relation->relname);

	start_progress(stmt);
	gather_input(copy);
	request.sources = copy->sources;
	for (int i = 0; i < list_length(stmt->attlist); i++)
		request.column_names = lappend(request.column_names,
									   strVal(list_nth(stmt->attlist, i)));
	result = sc_sniff(&request);
	pgstat_progress_end_command();

	sql = sc_create_statement(&result, table);
	execute(sql);
	copy->options = sc_options_with(copy->options, result.choices);
	Assert(copy->options != NULL);

	ereport(NOTICE, errmsg("%s", sql),
			result.choices != NIL
				? errdetail("The input is read with %s.",
							sc_show_choices(result.choices))
				: errdetail("The input needs no further option."));
	sc_report_doubts(&result);
}

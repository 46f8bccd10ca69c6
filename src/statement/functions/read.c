/*-------------------------------------------------------------------------
 *
 * read.c
 *	  simdcopy_read(), which returns the rows of a file.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/tuplestore.h"
#include "utils/typcache.h"

#include "io/file_list.h"
#include "load/rejects.h"
#include "options/text.h"
#include "sniff/advice.h"
#include "statement/functions/report.h"

/* The rows go to the caller alone, who may have any of their columns. */
static void
authorize_all(void *arg, List *attnums)
{
}

/* Describe the rows that the call is to return. */
static ScReadTarget
make_target(FunctionCallInfo fcinfo, const ScOptions *options)
{
	ScReadTarget target = {.name = "simdcopy_read",
						   .authorize = authorize_all};
	const char *document_column = options->file.document_column;
	Oid type;

	if (get_call_result_type(fcinfo, &type, &target.desc) !=
		TYPEFUNC_COMPOSITE)
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("first argument of simdcopy_read must be of a row type"),
			errhint(
				"Write NULL::my_table, or NULL::record with a column definition list."));

	/* The file has what COPY would read, which is no generated column. */
	if (type != RECORDOID)
	{
		target.name = get_rel_name(get_typ_typrelid(type));
		target.desc = lookup_rowtype_tupdesc_copy(type, -1);
	}
	target.attnums =
		CopyGetAttnums(target.desc, NULL,
					   document_column == NULL
						   ? NIL
						   : list_make1(makeString(pstrdup(document_column))));
	return target;
}

static void
refuse_table_options(const ScOptions *options)
{
	static const char *const names[] = {"conflict_key",
										"convert_selectively",
										"create_table",
										"files_table",
										"freeze",
										"on_conflict",
										"record_conflicts"};

	for (size_t i = 0; i < lengthof(names); i++)
	{
		if (sc_option_given(options, names[i]))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("COPY option \"%s\" cannot be used with simdcopy_read",
					   names[i]),
				errdetail("The function does not write to a table."));
	}

	if (sc_options_need_core(options) != NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("simdcopy_read cannot read a file in which %s",
					   sc_options_need_core(options)),
				errhint("Use COPY."));
}

/* A row, with the columns whose domains may refuse a NULL. */
typedef struct Row
{
	TupleDesc desc;
	Datum *values;
	bool *nulls;
	List *constrained; /* their indexes */
	void **caches;	   /* for domain_check(), by column */
	MemoryContext context;
} Row;

static Row
make_row(TupleDesc desc)
{
	Row row = {.desc = desc,
			   .values = palloc(desc->natts * sizeof(Datum)),
			   .nulls = palloc(desc->natts * sizeof(bool)),
			   .caches = palloc0(desc->natts * sizeof(void *)),
			   .context = CurrentMemoryContext};

	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute attr = TupleDescAttr(desc, i);

		if (!attr->attisdropped &&
			get_typtype(attr->atttypid) == TYPTYPE_DOMAIN)
			row.constrained = lappend_int(row.constrained, i);
	}
	return row;
}

/*
 * A column that the input lacks is NULL without its type having been asked.
 * The domain is asked until it has allowed that once.
 */
static void
check_nulls(void *arg)
{
	Row *row = arg;

	for (int i = list_length(row->constrained) - 1; i >= 0; i--)
	{
		int index = list_nth_int(row->constrained, i);

		if (!row->nulls[index])
			continue;
		domain_check((Datum) 0, true,
					 TupleDescAttr(row->desc, index)->atttypid,
					 &row->caches[index], row->context);
		row->constrained = list_delete_nth_cell(row->constrained, i);
	}
}

static bool
has_unchecked_null(const Row *row)
{
	ListCell *cell;

	foreach (cell, row->constrained)
	{
		if (row->nulls[lfirst_int(cell)])
			return true;
	}
	return false;
}

static uint64
store_rows(ScReader *reader, TupleDesc desc, Tuplestorestate *store)
{
	ErrorContextCallback errors = {error_context_stack,
								   sc_reader_error_context, reader};
	ExprContext *econtext = CreateStandaloneExprContext();
	Row row = make_row(desc);
	uint64 count = 0;

	sc_reader_start(reader);
	error_context_stack = &errors;
	while (sc_reader_next_values(reader, econtext, row.values, row.nulls))
	{
		if (has_unchecked_null(&row) &&
			!sc_attempt(reader, SC_CATCH_SUBTRANSACTION, check_nulls, &row))
			continue;
		tuplestore_putvalues(store, desc, row.values, row.nulls);
		count++;
	}
	error_context_stack = errors.previous;

	FreeExprContext(econtext, true);
	return count;
}

static void
read_with_hints(ScReader *reader, ScBadRowSink *rejects, ReturnSetInfo *result,
				ScReport *report)
{
	PG_TRY();
	{
		report->rows = store_rows(reader, result->setDesc, result->setResult);
		if (rejects != NULL)
			sc_rejects_close(rejects);
		sc_reader_finish(reader);
	}
	PG_CATCH();
	{
		sc_reader_rethrow(reader);
	}
	PG_END_TRY();
}

static void
read_sources(FunctionCallInfo fcinfo, const ScOptions *options, List *sources)
{
	ScReadTarget target = make_target(fcinfo, options);
	ScReport report = {.kernel = options->read.kernel};
	ScBadRowSink *volatile rejects = NULL;
	const ScReadStats *stats;
	ScReader *reader;

	refuse_table_options(options);
	InitMaterializedSRF(fcinfo, 0);
	if (sources == NIL)
		return;
	if (options->load.rejects_table != NULL)
		rejects = sc_rejects_open(options->load.rejects_table,
								  get_typ_typrelid(target.desc->tdtypeid));

	reader = sc_reader_create(&options->read, &target, sources, rejects);
	PG_TRY();
	{
		read_with_hints(reader, rejects, (ReturnSetInfo *) fcinfo->resultinfo,
						&report);

		stats = sc_reader_stats(reader);
		report.bytes = stats->bytes;
		report.slow_values = stats->slow_values;
		report.threads = stats->threads;
		report.rejected = stats->rejected;
		report.skipped = stats->rows - report.rows - stats->rejected;
		sc_report_remember(&report);
	}
	PG_FINALLY();
	{
		sc_reader_free(reader);
	}
	PG_END_TRY();
}

static const ScOptions *
options_argument(FunctionCallInfo fcinfo)
{
	ScOptions *options = sc_options_from_text(
		PG_ARGISNULL(2) ? "" : text_to_cstring(PG_GETARG_TEXT_PP(2)),
		"simd_text");

	sc_offer_advice(options);
	return options;
}

PGDLLEXPORT Datum simdcopy_read_path(PG_FUNCTION_ARGS);
PG_FUNCTION_INFO_V1(simdcopy_read_path);

/*
 * simdcopy_read(row_type anyelement, path text, options text)
 *
 * This cannot be strict, since the first argument is NULL.
 */
Datum
simdcopy_read_path(PG_FUNCTION_ARGS)
{
	List *sources = NIL;

	sc_require_file_rights();
	if (!PG_ARGISNULL(1))
		sources = sc_list_files(text_to_cstring(PG_GETARG_TEXT_PP(1)));
	read_sources(fcinfo, options_argument(fcinfo), sources);
	return (Datum) 0;
}

PGDLLEXPORT Datum simdcopy_read_bytes(PG_FUNCTION_ARGS);
PG_FUNCTION_INFO_V1(simdcopy_read_bytes);

/* simdcopy_read(row_type anyelement, data bytea, options text) */
Datum
simdcopy_read_bytes(PG_FUNCTION_ARGS)
{
	ScSourceSpec source = {.kind = SC_SOURCE_MEMORY};
	List *sources = NIL;

	if (!PG_ARGISNULL(1))
	{
		bytea *data = PG_GETARG_BYTEA_PP(1);

		source.data = VARDATA_ANY(data);
		source.size = VARSIZE_ANY_EXHDR(data);
		sources = list_make1(&source);
	}
	read_sources(fcinfo, options_argument(fcinfo), sources);
	return (Datum) 0;
}

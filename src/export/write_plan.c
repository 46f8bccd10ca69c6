/*-------------------------------------------------------------------------
 *
 * write_plan.c
 *	  From the options and a tuple descriptor to a plan for the pure printer.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/htup_details.h"
#include "access/toast_compression.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "common/string.h"
#include "mb/pg_wchar.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "syntax/delimited/print_stored.h"
#include "export/write.h"

StaticAssertDecl(offsetof(HeapTupleHeaderData, t_infomask2) ==
						 SC_TUPLE_INFOMASK2 &&
					 offsetof(HeapTupleHeaderData, t_infomask) ==
						 SC_TUPLE_INFOMASK &&
					 offsetof(HeapTupleHeaderData, t_hoff) == SC_TUPLE_HOFF &&
					 offsetof(HeapTupleHeaderData, t_bits) == SC_TUPLE_BITS &&
					 HEAP_NATTS_MASK == SC_TUPLE_NATTS_MASK &&
					 HEAP_HASNULL == SC_TUPLE_HAS_NULL,
				 "heap tuples are not as print_stored.h has them");
StaticAssertDecl(TOAST_POINTER_SIZE == SC_TOAST_POINTER_SIZE &&
					 VARHDRSZ_COMPRESSED == SC_PACKED_HEADER_SIZE &&
					 VARLENA_EXTSIZE_BITS == SC_PACKED_SIZE_BITS &&

					 (int) TOAST_LZ4_COMPRESSION_ID == SC_PACKING_LZ4,
				 "varlenas are not as print_stored.h has them");

static ScConversion
choose_conversion(int encoding)
{
	int database = GetDatabaseEncoding();

	if (encoding == database || encoding == PG_SQL_ASCII)
		return SC_CONVERT_NOTHING;
	if (database == PG_SQL_ASCII ||
		OidIsValid(FindDefaultConversionProc(database, encoding)))
		return SC_CONVERT_NON_ASCII;

	/* The first text that is not empty will raise core's error. */
	return SC_CONVERT_EVERYTHING;
}

static void
convert_delimiter(ScDialect *dialect, int encoding)
{
	const char *written = pnstrdup(dialect->delimiter, dialect->delimiter_len);
	const char *converted;

	if (pg_is_ascii(written))
		return;
	converted = pg_server_to_any(written, (int) strlen(written), encoding);

	/* A byte that also occurs inside of characters cannot be escaped. */
	if (strlen(converted) > SC_MAX_DELIMITER ||
		(dialect->protection == SC_PROTECT_BACKSLASH &&
		 IS_HIGHBIT_SET(converted[0]) && encoding != PG_UTF8 &&
		 pg_encoding_max_length(encoding) > 1))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"COPY delimiter \"%s\" cannot be written in encoding \"%s\"",
				written, pg_encoding_to_char(encoding)),
			errhint("Use an ASCII delimiter, or ENCODING 'UTF8'."));

	dialect->delimiter_len = (uint32) strlen(converted);
	memcpy(dialect->delimiter, converted, dialect->delimiter_len);
}

void
sc_writer_choose_style(ScWriter *writer)
{
	const ScOptions *options = writer->options;
	const char *null = options->core.null_print;
	ScPrintStyle *style = &writer->plan.style;

	style->kernel = writer->report->kernel;
	style->dialect = options->dialect;
	style->conversion = choose_conversion(writer->encoding);
	style->like_null = null;
	style->like_null_len = options->csv ? strlen(null) : SIZE_MAX;
	style->crlf = options->crlf;
	style->lone_field = options->csv && list_length(writer->attnums) == 1;
	style->framed = writer->sink.kind == SC_SINK_CLIENT &&
					writer->config.compression == SC_COMPRESSION_NONE;

	null = pg_server_to_any(null, (int) strlen(null), writer->encoding);
	style->null_len = strlen(null);
	style->null = memcpy(palloc0(style->null_len + SC_PADDING), null,
						 style->null_len);

	/* Core writes a delimiter of one byte as it is. */
	if (style->conversion != SC_CONVERT_NOTHING &&
		style->dialect.delimiter_len > 1)
		convert_delimiter(&style->dialect, writer->encoding);
}

/* Drop the present plan, and switch to the memory of an empty new one. */
static MemoryContext
begin_plan(ScWriter *writer, int ncolumns)
{
	ScPrintPlan *plan = &writer->plan;
	MemoryContext caller;

	sc_queue_settle(&writer->queue);
	MemoryContextReset(writer->plan_context);
	caller = MemoryContextSwitchTo(writer->plan_context);

	plan->ncolumns = ncolumns;
	plan->columns = palloc0(ncolumns * sizeof(ScPrintColumn));
	plan->nfields = list_length(writer->attnums);
	plan->order = palloc(plan->nfields * sizeof(int));
	writer->values = palloc(ncolumns * sizeof(char *));
	return caller;
}

void
sc_writer_plan_header(ScWriter *writer)
{
	ScPrintPlan *plan = &writer->plan;
	MemoryContext caller = begin_plan(writer, list_length(writer->attnums));

	for (int i = 0; i < plan->nfields; i++)
	{
		plan->order[i] = i;
		plan->columns[i].len = -1;
		plan->columns[i].type.verbatim = PG_INT32_MAX;
		plan->columns[i].defuse_formulas = writer->options->escape_formulas;
	}
	sc_print_prepare(plan);
	MemoryContextSwitchTo(caller);
}

/*
 * The value that tuples stored before ADD COLUMN ... DEFAULT are taken to
 * have.
 */
static const char *
find_missing_value(TupleDesc desc, int attnum)
{
	Form_pg_attribute attr = TupleDescAttr(desc, attnum - 1);
	bool isnull;
	Datum value = getmissingattr(desc, attnum, &isnull);

	if (isnull)
		return NULL;
	if (attr->attbyval)
		return memcpy(palloc(sizeof(Datum)), &value, sizeof(Datum));
	return DatumGetPointer(datumCopy(value, false, attr->attlen));
}

/* A minus sign before a number, a date or an interval starts no formula. */
static bool
is_text_like(Oid type)
{
	char category;
	bool preferred;

	get_type_category_preferred(type, &category, &preferred);
	return category != TYPCATEGORY_NUMERIC &&
		   category != TYPCATEGORY_DATETIME &&
		   category != TYPCATEGORY_TIMESPAN;
}

static void
plan_field(ScWriter *writer, TupleDesc desc, int field, int attnum)
{
	Form_pg_attribute attr = TupleDescAttr(desc, attnum - 1);
	ScPrintColumn *column = &writer->plan.columns[attnum - 1];

	writer->plan.order[field] = attnum - 1;
	column->force_quote = writer->force_quote[field];
	column->defuse_formulas = writer->options->escape_formulas &&
							  is_text_like(attr->atttypid);
	if (attr->atthasmissing)
		column->missing = find_missing_value(desc, attnum);

	if (writer->settings != NULL)
		sc_value_bind_output(&column->type, attr, writer->settings);
	else
		column->type.verbatim = -1;
}

void
sc_writer_plan_rows(ScWriter *writer, TupleDesc desc, List *attnums)
{
	ScPrintPlan *plan = &writer->plan;
	MemoryContext caller;
	int last = 0;

	for (int i = 0; i < list_length(attnums); i++)
		last = Max(last, list_nth_int(attnums, i));
	caller = begin_plan(writer, last);

	for (int i = 0; i < plan->ncolumns; i++)
	{
		Form_pg_attribute attr = TupleDescAttr(desc, i);

		plan->columns[i].len = attr->attlen;
		plan->columns[i].by_value = attr->attbyval;
		plan->columns[i].align_mask = att_align_nominal(1, attr->attalign) - 1;
	}
	for (int i = 0; i < plan->nfields; i++)
		plan_field(writer, desc, i, list_nth_int(attnums, i));

	sc_print_prepare(plan);
	MemoryContextSwitchTo(caller);
}

/*
 * A query that changes a setting once may do so in every row, so there is no
 * binding anew.  This is safe in mid-row, as it takes less room, not more.
 */
void
sc_writer_check_settings(ScWriter *writer)
{
	ScPrintPlan *plan = &writer->plan;

	/*
	 * Helpers have tuples only if all types are built in, and run no user
	 * code.
	 */
	if (writer->settings == NULL || writer->queue.offloaded ||
		!sc_value_settings_stale(writer->settings))
		return;

	writer->settings = NULL;
	for (int i = 0; i < plan->ncolumns; i++)
	{
		plan->columns[i].type.print = NULL;
		plan->columns[i].type.print_growing = NULL;
	}
	sc_print_prepare(plan);
}

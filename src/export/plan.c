/*-------------------------------------------------------------------------
 *
 * plan.c
 *	  From the options and a tuple descriptor to a plan for the pure printer.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/htup_details.h"
#include "access/toast_compression.h"
#include "catalog/namespace.h"
#include "mb/pg_wchar.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "export/writer.h"
#include "syntax/print_stored.h"
#include "value/binary/bind.h"

StaticAssertDecl(offsetof(HeapTupleHeaderData, t_infomask2) ==
						 SC_TUPLE_INFOMASK2 &&
					 offsetof(HeapTupleHeaderData, t_infomask) ==
						 SC_TUPLE_INFOMASK &&
					 offsetof(HeapTupleHeaderData, t_hoff) == SC_TUPLE_HOFF &&
					 offsetof(HeapTupleHeaderData, t_bits) == SC_TUPLE_BITS &&
					 HEAP_NATTS_MASK == SC_TUPLE_NATTS_MASK &&
					 HEAP_HASNULL == SC_TUPLE_HAS_NULL &&
					 HEAP_HASEXTERNAL == SC_TUPLE_HAS_EXTERNAL,
				 "heap tuples are not as print_stored.h has them");
StaticAssertDecl(VARHDRSZ_COMPRESSED == SC_COMPRESSED_HEADER_SIZE &&
					 VARLENA_EXTSIZE_BITS == SC_COMPRESSED_SIZE_BITS &&
					 (int) TOAST_PGLZ_COMPRESSION_ID == SC_METHOD_PGLZ &&
					 (int) TOAST_LZ4_COMPRESSION_ID == SC_METHOD_LZ4,
				 "compressed varlenas are not as print_stored.h has them");
StaticAssertDecl(TOAST_POINTER_SIZE == SC_TOAST_POINTER_SIZE &&
					 VARHDRSZ_EXTERNAL == SC_TOAST_POINTER_BODY &&
					 VARHDRSZ_EXTERNAL +
							 offsetof(struct varatt_external, va_extinfo) ==
						 SC_TOAST_POINTER_EXTINFO,
				 "TOAST pointers are not as print_stored.h has them");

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

void
sc_writer_start_plan(ScWriter *writer)
{
	const ScExportSpec *spec = writer->spec;
	ScPrintPlan *plan = &writer->plan;

	Assert(CurrentMemoryContext == writer->context);
	plan->syntax = spec->syntax;
	plan->options = spec->print;
	plan->conversion = spec->format->binary
						   ? SC_CONVERT_NOTHING
						   : choose_conversion(spec->print.encoding);
	plan->length_prefixed = spec->sink == SC_SINK_CLIENT &&
							spec->compression == SC_COMPRESSION_NONE;
	plan->nfields = list_length(spec->attnums);
	plan->settings = sc_value_settings(NULL, true);
	if (plan->syntax != NULL && plan->syntax->start != NULL)
		plan->state = plan->syntax->start(plan);

	/* This is the statement's memory, which helpers must not read. */
	plan->options.null = NULL;
}

/* The value of a column in tuples from before its ADD COLUMN ... DEFAULT. */
static const char *
find_missing_value(TupleDesc desc, int attnum)
{
	Form_pg_attribute attr = TupleDescAttr(desc, attnum - 1);
	bool isnull;
	Datum value = getmissingattr(desc, attnum, &isnull);
	const void *bytes = attr->attbyval ? (void *) &value
									   : DatumGetPointer(value);
	size_t size;

	if (isnull)
		return NULL;

	/* It stands in for a value in a page, so it needs padding too. */
	size = datumGetSize(value, attr->attbyval, attr->attlen);
	return memcpy(palloc0(size + SC_PADDING), bytes, size);
}

static void
plan_field(ScWriter *writer, TupleDesc desc, int field, int attnum)
{
	ScPrintPlan *plan = &writer->plan;
	Form_pg_attribute attr = TupleDescAttr(desc, attnum - 1);
	ScPrintColumn *column = &plan->columns[attnum - 1];

	Assert(column->position < 0);
	plan->order[field] = attnum - 1;
	if (field > 0 && plan->order[field] < plan->order[field - 1])
		plan->in_order = false;

	/* A partition is closed before helpers are done with its rows. */
	column->attr = memcpy(palloc0(sizeof(*attr)), attr,
						  ATTRIBUTE_FIXED_PART_SIZE);
	column->position = field;
	if (attr->atthasmissing)
		column->missing = find_missing_value(desc, attnum);

	if (plan->settings == NULL)
		column->type.verbatim = -1;
	else if (writer->spec->format->binary)
		sc_value_bind_send(&column->type, column->attr, plan->settings);
	else
		sc_value_bind_output(&column->type, column->attr, plan->settings);
	writer->spelled[field] = sc_spelled_output_bind(&writer->spec->spelling,
													column->attr,
													&column->type);
}

void
sc_writer_plan_columns(ScWriter *writer, TupleDesc desc, List *attnums,
					   const bool *force_quote)
{
	ScPrintPlan *plan = &writer->plan;
	MemoryContext caller;

	Assert(list_length(attnums) == plan->nfields);
	sc_queue_settle(&writer->queue);
	MemoryContextReset(writer->plan_context);
	caller = MemoryContextSwitchTo(writer->plan_context);

	plan->ncolumns = 0;
	for (int i = 0; i < plan->nfields; i++)
		plan->ncolumns = Max(plan->ncolumns, list_nth_int(attnums, i));
	plan->columns = palloc(plan->ncolumns * sizeof(ScPrintColumn));
	plan->order = palloc(plan->nfields * sizeof(int));
	plan->in_order = true;
	writer->spelled = palloc(plan->nfields * sizeof(ScSpelledOutput *));
	writer->values = palloc(plan->ncolumns * sizeof(char *));

	for (int i = 0; i < plan->ncolumns; i++)
	{
		Form_pg_attribute attr = TupleDescAttr(desc, i);

		plan->columns[i] = (ScPrintColumn){
			.len = attr->attlen,
			.align_mask = att_align_nominal(1, attr->attalign) - 1,
			.position = -1,
			.by_value = attr->attbyval,
		};
	}
	for (int i = 0; i < plan->nfields; i++)
	{
		plan_field(writer, desc, i, list_nth_int(attnums, i));
		plan->columns[plan->order[i]].force_quote = force_quote != NULL &&
													force_quote[i];
	}

	plan->syntax->prepare(plan);
	MemoryContextSwitchTo(caller);
}

static char *
decline(const ScValueType *type, const char *stored, size_t size, char *dest)
{
	return NULL;
}

/*
 * A query that changes a setting once may do so in every row, so the printers
 * are given up and not bound anew.  They are replaced by one that declines,
 * which is safe in the middle of a row whatever the syntax has prepared.
 */
void
sc_writer_check_settings(ScWriter *writer)
{
	ScPrintPlan *plan = &writer->plan;

	/*
	 * Helpers are given tuples only if every column has a fast path, and the
	 * output functions of such types run no user code.
	 */
	if (plan->settings == NULL || writer->queue.offloaded ||
		!sc_value_settings_stale(plan->settings))
		return;

	plan->settings = NULL;
	plan->needs_server = true;
	for (int i = 0; i < plan->nfields; i++)
	{
		ScValueType *type = &plan->columns[plan->order[i]].type;

		if (type->print != NULL)
			type->print = decline;
		type->print_growing = NULL;

		/* A send function converts text to the client's encoding. */
		if (writer->spec->format->binary)
			type->verbatim = -1;
	}
}

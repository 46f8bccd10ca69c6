/*-------------------------------------------------------------------------
 *
 * report.c
 *	  simdcopy_last_copy().
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "statement/functions/report.h"

typedef enum ReportColumn
{
	REPORT_HANDLED,
	REPORT_REASON,
	REPORT_KERNEL,
	REPORT_ROWS,
	REPORT_BYTES,
	REPORT_INSERT_METHOD,
	REPORT_SLOW_VALUES,
	REPORT_THREADS,
	REPORT_REJECTED,
	REPORT_SKIPPED,
	REPORT_UPDATED,
	REPORT_COLUMNS
} ReportColumn;

typedef struct ReportRow
{
	Datum values[REPORT_COLUMNS];
	bool nulls[REPORT_COLUMNS];
} ReportRow;

static ScReport last_report;
static bool have_report = false;

void
sc_report_remember(const ScReport *report)
{
	last_report = *report;
	have_report = true;
}

static void
set_value(ReportRow *row, ReportColumn column, Datum value)
{
	row->values[column] = value;
	row->nulls[column] = false;
}

static void
set_text(ReportRow *row, ReportColumn column, const char *value)
{
	if (value != NULL)
		set_value(row, column, CStringGetTextDatum(value));
}

static void
describe(ReportRow *row, const ScReport *report)
{
	set_value(row, REPORT_HANDLED, BoolGetDatum(report->reason == NULL));
	set_text(row, REPORT_REASON, report->reason);
	set_value(row, REPORT_ROWS, UInt64GetDatum(report->rows));
	if (report->reason != NULL)
		return;

	set_text(row, REPORT_KERNEL, report->kernel->name);
	set_value(row, REPORT_BYTES, UInt64GetDatum(report->bytes));
	set_text(row, REPORT_INSERT_METHOD, report->insert_method);
	set_value(row, REPORT_SLOW_VALUES, UInt64GetDatum(report->slow_values));
	set_value(row, REPORT_THREADS, Int32GetDatum(report->threads));
	set_value(row, REPORT_REJECTED, UInt64GetDatum(report->rejected));
	set_value(row, REPORT_SKIPPED, UInt64GetDatum(report->skipped));
	set_value(row, REPORT_UPDATED, UInt64GetDatum(report->updated));
}

PGDLLEXPORT Datum simdcopy_last_copy(PG_FUNCTION_ARGS);
PG_FUNCTION_INFO_V1(simdcopy_last_copy);

/*
 * Columns are only ever added at the end, so this also serves an extension
 * that is older than the library.
 */
Datum
simdcopy_last_copy(PG_FUNCTION_ARGS)
{
	ReportRow row = {0};
	TupleDesc desc;

	if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE ||
		desc->natts > REPORT_COLUMNS)
		elog(ERROR, "unexpected result type of simdcopy_last_copy()");

	memset(row.nulls, true, sizeof(row.nulls));
	if (have_report)
		describe(&row, &last_report);

	return HeapTupleGetDatum(heap_form_tuple(desc, row.values, row.nulls));
}

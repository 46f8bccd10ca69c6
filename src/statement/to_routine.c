/*-------------------------------------------------------------------------
 *
 * to_routine.c
 *	  The CopyToRoutine of simd_text and simd_csv.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/progress.h"
#include "mb/pg_wchar.h"
#include "utils/backend_progress.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "statement/routine.h"
#include "export/write.h"
#include "io/magic.h"

#define UTF8_MARK "\xEF\xBB\xBF"

/* Put "len" bytes in the place of the first "removed" of the only line. */
static void
replace_line_start(ScPrinter *printer, size_t removed, const char *bytes,
				   size_t len)
{
	ScPrintBuffer *out = printer->out;
	size_t start = printer->plan->style.framed ? sizeof(uint32) : 0;
	size_t kept = out->len - start - removed;
	uint32 line_len = sc_print_frame(len + kept);

	if (start + len + kept > out->room)
		printer->host->resize(printer->host, out, start + len + kept);
	memmove(out->data + start + len, out->data + start + removed, kept);
	memcpy(out->data + start, bytes, len);
	memcpy(out->data, &line_len, start);
	out->len = start + len + kept;
}

/*
 * Quote the first field, which has no quotes yet and so ends where it seems
 * to.
 */
static void
quote_first_field(ScPrinter *printer, const char *line)
{
	const ScPrintStyle *style = &printer->plan->style;
	const char ends[] = {style->dialect.delimiter[0], '\r', '\n', '\0'};
	size_t len = 0;
	char *quoted;
	char *end;

	while (strchr(ends, line[len]) == NULL)
		len++;
	quoted = palloc_extended(2 * len + 2 + SC_PADDING, MCXT_ALLOC_HUGE);
	end = style->kernel->quote(&style->dialect, line, len, true, quoted);
	replace_line_start(printer, len, quoted, (size_t) (end - quoted));
	pfree(quoted);
}

/*
 * Our own COPY FROM would drop a byte-order mark at the start of the file, and
 * decompress what looks compressed.  Keep a first value from looking like
 * that.
 */
static void
protect_first_value(ScPrinter *printer)
{
	const ScPrintPlan *plan = printer->plan;
	const ScDialect *dialect = &plan->style.dialect;
	size_t start = plan->style.framed ? sizeof(uint32) : 0;
	const char *line = printer->out->data + start;
	size_t len = printer->out->len - start;

	if (sc_magic_mark(line, len, false) == SC_MAGIC_NONE &&
		sc_magic_container(line, len, false) == SC_MAGIC_NONE)
		return;

	if (dialect->protection == SC_PROTECT_NOTHING)
	{
		printer->out->len = 0;
		printer->host->refuse(printer->host, &plan->columns[plan->order[0]],
							  SC_UNQUOTABLE_SIGNATURE);
	}
	else if (dialect->protection != SC_PROTECT_BACKSLASH)
	{
		if (line[0] != dialect->quote)
			quote_first_field(printer, line);
	}
	else if (line[0] != '\\' && line[0] != dialect->delimiter[0])
		replace_line_start(printer, 0, "\\", 1);
}

/* Print writer->values. */
static void
print_line(ScWriter *writer)
{
	const ScPrintPlan *plan = &writer->plan;
	ScPrinter *printer = sc_queue_printer(&writer->queue);

	sc_print_row(printer, writer->values);
	if (unlikely(!writer->begun))
	{
		if (writer->options->bom)
			replace_line_start(printer, 0, UTF8_MARK, strlen(UTF8_MARK));
		else if (!writer->options->strict && plan->nfields > 0 &&
				 writer->values[plan->order[0]] != NULL)
			protect_first_value(printer);
		writer->begun = true;
	}
	sc_queue_advance(&writer->queue);

	/* Like core, count the rows that wait in a buffer. */
	if (writer->config.compression == SC_COMPRESSION_NONE &&
		!plan->style.framed)
		pgstat_progress_update_param(
			PROGRESS_COPY_BYTES_PROCESSED,
			(int64) (writer->sink.bytes + writer->queue.filling->text.len));
}

static void
to_out_func(CopyToState writer, Oid atttypid, FmgrInfo *finfo)
{
	Oid function;
	bool is_varlena;

	getTypeOutputInfo(atttypid, &function, &is_varlena);
	fmgr_info(function, finfo);
}

static void
to_start(CopyToState writer, TupleDesc desc)
{
	int nfields = list_length(writer->attnums);

	writer->names = palloc(nfields * sizeof(char *));
	for (int i = 0; i < nfields; i++)
	{
		int attnum = list_nth_int(writer->attnums, i);

		writer->names[i] = pstrdup(
			NameStr(TupleDescAttr(desc, attnum - 1)->attname));
	}

	writer->settings = sc_value_settings(NULL, true);
	sc_writer_choose_style(writer);
	sc_queue_open(&writer->queue, &writer->config, &writer->plan,
				  &writer->host);

	if (writer->options->header_lines > 0)
	{
		sc_writer_plan_header(writer);
		for (int i = 0; i < nfields; i++)
			writer->values[i] = (const char *) cstring_to_text(
				writer->names[i]);
		print_line(writer);
	}
	sc_writer_plan_rows(writer, desc, writer->attnums);
}

static void
to_one_row(CopyToState writer, TupleTableSlot *slot)
{
	const ScPrintPlan *plan = &writer->plan;

	slot_getsomeattrs(slot, plan->ncolumns);
	for (int i = 0; i < plan->ncolumns; i++)
	{
		/* On a little-endian machine a Datum starts with the value's bytes. */
		if (slot->tts_isnull[i])
			writer->values[i] = NULL;
		else if (plan->columns[i].by_value)
			writer->values[i] = (const char *) &slot->tts_values[i];
		else
			writer->values[i] = DatumGetPointer(slot->tts_values[i]);
	}
	sc_writer_check_settings(writer);
	print_line(writer);
}

static void
to_end(CopyToState writer)
{
	/* With no line to lead, the mark stands alone. */
	if (writer->options->bom && !writer->begun)
	{
		ScPrinter *printer = sc_queue_printer(&writer->queue);

		printer->out->len = writer->plan.style.framed ? sizeof(uint32) : 0;
		replace_line_start(printer, 0, UTF8_MARK, strlen(UTF8_MARK));
	}
	sc_queue_finish(&writer->queue);
	sc_queue_close(&writer->queue);
}

const CopyToRoutine sc_to_routine = {
	.CopyToOutFunc = to_out_func,
	.CopyToStart = to_start,
	.CopyToOneRow = to_one_row,
	.CopyToEnd = to_end,
};

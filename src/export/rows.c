/*-------------------------------------------------------------------------
 *
 * rows.c
 *	  Printing the header line, and the rows that come in slots.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "compat/input.h"
#include "export/writer.h"
#include "io/stream/magic.h"

static void
insert_bom(ScPrinter *printer)
{
	static const char bom[] = "\xEF\xBB\xBF";

	sc_print_replace_line_start(printer, 0, bom, strlen(bom));
}

/*
 * Our own COPY FROM would drop a byte-order mark at the start of the file, and
 * decompress what looks compressed.  Does the first value look like that?
 */
static bool
starts_with_signature(const ScWriter *writer, const ScPrintBuffer *out)
{
	const ScPrintPlan *plan = &writer->plan;
	const char *line = out->data + sc_print_prefix_size(plan);
	size_t len = out->len - sc_print_prefix_size(plan);

	return plan->nfields > 0 && writer->values[plan->order[0]] != NULL &&
		   (sc_magic_mark(line, len, false) != SC_MAGIC_NONE ||
			sc_magic_container(line, len, false) != SC_MAGIC_NONE);
}

static void
finish_first_line(ScWriter *writer, ScPrinter *printer)
{
	const ScExportSpec *spec = writer->spec;

	if (writer->sent.len > 0)
	{
		sc_print_replace_line_start(printer, 0, writer->sent.data,
									(size_t) writer->sent.len);
		resetStringInfo(&writer->sent);
	}
	else if (spec->bom)
		insert_bom(printer);
	else if (spec->protect_start && spec->syntax->protect_start != NULL &&
			 starts_with_signature(writer, printer->out))
		spec->syntax->protect_start(printer);
}

/* Print writer->values. */
static void
print_line(ScWriter *writer)
{
	const ScPrintPlan *plan = &writer->plan;
	ScPrinter *printer = sc_queue_printer(&writer->queue);

	if (!plan->syntax->print_row(printer, writer->values, false))
		elog(ERROR, "could not print a row");
	if (unlikely(!writer->has_first_line))
		finish_first_line(writer, printer);
	sc_writer_advance(writer);
}

/* The header is a row of texts, under every rule but FORCE_QUOTE. */
void
sc_writer_print_header(ScWriter *writer, TupleDesc desc)
{
	int nfields = list_length(writer->spec->attnums);
	List *attnums = NIL;
	TupleDesc names;

	if (!writer->spec->header)
		return;

	names = CreateTemplateTupleDesc(nfields);
	for (int i = 0; i < nfields; i++)
	{
		int attnum = list_nth_int(writer->spec->attnums, i);

		TupleDescInitEntry(names, (AttrNumber) (i + 1),
						   NameStr(TupleDescAttr(desc, attnum - 1)->attname),
						   TEXTOID, -1, 0);
		attnums = lappend_int(attnums, i + 1);
	}
	sc_finish_tuple_desc(names);
	sc_writer_plan_columns(writer, names, attnums, NULL);

	for (int i = 0; i < nfields; i++)
		writer->values[i] = (const char *) cstring_to_text(
			NameStr(TupleDescAttr(names, i)->attname));
	print_line(writer);
}

void
sc_writer_print_slot(ScWriter *writer, TupleTableSlot *slot)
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

	/* Whatever produced the row may have run user code. */
	sc_writer_check_settings(writer);
	print_line(writer);
}

void
sc_writer_print_lone_bom(ScWriter *writer)
{
	/* With no line to lead, the mark stands alone. */
	if (writer->spec->bom && !writer->has_first_line)
	{
		ScPrinter *printer = sc_queue_printer(&writer->queue);

		printer->out->len = sc_print_prefix_size(&writer->plan);
		insert_bom(printer);
	}
}

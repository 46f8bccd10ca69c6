/*-------------------------------------------------------------------------
 *
 * sent.c
 *	  The calls by which a format sends bytes of its own making.
 *
 * Their contracts are in format_api.h.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/memutils.h"

#include "export/writer.h"

SimdcopyRun *
sc_writer_run(ScWriter *writer)
{
	return &writer->run;
}

FmgrInfo *
sc_writer_out_function(ScWriter *writer, int field)
{
	if (field < 0 || field >= writer->plan.nfields)
		elog(ERROR, "format \"%s\" named field %d of %d",
			 writer->spec->format->name, field, writer->plan.nfields);
	return &writer->output_functions[field];
}

void
sc_writer_send_data(ScWriter *writer, const void *data, size_t len)
{
	/* The buffer raises the error for a message that is too long. */
	appendBinaryStringInfo(&writer->sent, data, (int) Min(len, MaxAllocSize));
}

void
sc_writer_flush(ScWriter *writer)
{
	const ScPrintPlan *plan = &writer->plan;
	const char *bytes = writer->sent.data;
	size_t len = (size_t) writer->sent.len;
	ScPrinter *printer;
	char *dest;

	if (len == 0)
		return;
	if (plan->conversion != SC_CONVERT_NOTHING)
		bytes = pg_server_to_any(bytes, (int) len, plan->options.encoding);
	if (bytes != writer->sent.data)
		len = strlen(bytes);

	printer = sc_queue_printer(&writer->queue);
	dest = sc_print_reserve(printer, sc_print_begin_row(printer, plan), len);
	memcpy(dest, bytes, len);
	sc_print_end_message(printer, plan, dest + len);
	resetStringInfo(&writer->sent);
	sc_writer_advance(writer);
}

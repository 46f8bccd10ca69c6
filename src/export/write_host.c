/*-------------------------------------------------------------------------
 *
 * write_host.c
 *	  What the pure printer and the queue ask of the server.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/tupmacs.h"
#include "commands/progress.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/backend_progress.h"
#include "utils/memutils.h"

#include "export/write.h"

static ScWriter *
writer_of(void *host)
{
	return (ScWriter *) ((char *) host - offsetof(ScWriter, host));
}

static void
resize_buffer(ScPrintHost *host, ScPrintBuffer *buffer, size_t room)
{
	if (buffer->data == NULL)
		buffer->data = MemoryContextAllocHuge(writer_of(host)->context,
											  room + SC_PADDING);
	else
		buffer->data = repalloc_huge(buffer->data, room + SC_PADDING);
	buffer->room = room;
}

/* The text may be the buffer's own. */
static void
fill_buffer(ScPrintHost *host, ScPrintBuffer *buffer, const char *text,
			size_t len)
{
	if (len > buffer->room)
		resize_buffer(host, buffer, len + len / 4);
	if (text != buffer->data)
		memcpy(buffer->data, text, len);
	buffer->len = len;
}

static const char *
fetch_toast(ScPrintHost *host, const char *stored)
{
	MemoryContext context = writer_of(host)->toast_context;
	MemoryContext caller = MemoryContextSwitchTo(context);
	struct varlena *value;

	CHECK_FOR_INTERRUPTS();
	MemoryContextReset(context);
	value = detoast_attr((struct varlena *) unconstify(char *, stored));
	MemoryContextSwitchTo(caller);
	return repalloc_huge(value, VARSIZE_ANY(value) + SC_PADDING);
}

static void
spell_value(ScPrintHost *host, const ScPrintColumn *column, const char *stored,
			ScPrintBuffer *into)
{
	ScWriter *writer = writer_of(host);
	MemoryContext caller = MemoryContextSwitchTo(writer->value_context);
	const char *text;

	CHECK_FOR_INTERRUPTS();
	text = OutputFunctionCall(&writer->output_functions[column->position],
							  fetch_att(stored, column->by_value,
										column->len));
	fill_buffer(host, into, text, strlen(text));
	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->value_context);

	writer->report->slow_values++;
	sc_writer_check_settings(writer);
}

static void
convert_text(ScPrintHost *host, const char *text, size_t len,
			 ScPrintBuffer *into)
{
	ScWriter *writer = writer_of(host);
	MemoryContext caller = MemoryContextSwitchTo(writer->value_context);
	const char *converted = pg_server_to_any(text, (int) len,
											 writer->encoding);

	fill_buffer(host, into, converted,
				converted == text ? len : strlen(converted));
	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->value_context);
}

static void
refuse_value(ScPrintHost *host, const ScPrintColumn *column, ScUnquotable why)
{
	static const char *const reasons[] = {
		[SC_UNQUOTABLE_DELIMITER] =
			"The value contains the delimiter, or runs into the one after it.",
		[SC_UNQUOTABLE_NEWLINE] = "The value contains a line break.",
		[SC_UNQUOTABLE_NULL] = "The value equals the NULL string.",
		[SC_UNQUOTABLE_END_MARKER] =
			"The value would be read as the end-of-data marker.",
		[SC_UNQUOTABLE_SIGNATURE] =
			"The value would be read as a byte-order mark or as the start of a compressed file.",
	};

	ereport(
		ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
		errmsg(
			"value in column \"%s\" cannot be written without a quote character",
			writer_of(host)->names[column->position]),
		errdetail_internal("%s", reasons[why]),
		why == SC_UNQUOTABLE_NULL
			? errhint("Choose another NULL string, or leave out QUOTE ''.")
			: errhint("Leave out QUOTE '', or use format simd_text."));
}

static void
emit_bytes(ScWriteHost *host, const char *data, size_t len)
{
	ScWriter *writer = writer_of(host);

	if (writer->plan.style.framed)
		sc_sink_write_rows(&writer->sink, data, len);
	else
		sc_sink_write(&writer->sink, data, len);
	pgstat_progress_update_param(PROGRESS_COPY_BYTES_PROCESSED,
								 (int64) writer->sink.bytes);
}

static void
serve_interrupts(ScWriteHost *host)
{
	CHECK_FOR_INTERRUPTS();
}

static void
raise_compressor_failure(ScWriteHost *host)
{
	ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
			errdetail("Failed while compressing with %s.",
					  sc_codec(writer_of(host)->config.compression)->name));
}

const ScWriteHost sc_writer_host = {
	.print =
		{
			.resize = resize_buffer,
			.fetch = fetch_toast,
			.spell = spell_value,
			.convert = convert_text,
			.refuse = refuse_value,
		},
	.emit = emit_bytes,
	.breathe = serve_interrupts,
	.fail = raise_compressor_failure,
};

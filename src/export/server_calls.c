/*-------------------------------------------------------------------------
 *
 * server_calls.c
 *	  What the pure printer and the queue ask of the server.
 *
 * The contracts of these functions are in syntax/print.h and queue.h.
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

#include "export/writer.h"
#include "syntax/print_stored.h"

StaticAssertDecl(offsetof(ScQueueServer, print) == 0,
				 "writer_of() must work for both tables of callbacks");

static ScWriter *
writer_of(void *server)
{
	return (ScWriter *) ((char *) server - offsetof(ScWriter, server));
}

static void
resize_buffer(ScPrintServer *server, ScPrintBuffer *buffer, size_t room)
{
	if (buffer->data == NULL)
		buffer->data = MemoryContextAllocHuge(writer_of(server)->context,
											  room + SC_PADDING);
	else
		buffer->data = repalloc_huge(buffer->data, room + SC_PADDING);
	buffer->room = room;
}

static void
make_room(ScPrintServer *server, ScPrintBuffer *buffer, size_t room)
{
	if (room > buffer->room)
		resize_buffer(server, buffer, room + room / 4);
}

/* The bytes may be the buffer's own, in which case it has room for them. */
static void
fill_buffer(ScPrintServer *server, ScPrintBuffer *buffer, const char *bytes,
			size_t len)
{
	if (bytes != buffer->data)
	{
		make_room(server, buffer, len);
		memcpy(buffer->data, bytes, len);
	}
	buffer->len = len;
}

static void
leave_value_context(ScWriter *writer, MemoryContext caller)
{
	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->value_context);
}

static void
fetch_value_into(ScQueueServer *server, const char *pointer, char *dest)
{
	ScWriter *writer = writer_of(server);
	MemoryContext caller = MemoryContextSwitchTo(writer->value_context);

	CHECK_FOR_INTERRUPTS();
	sc_toast_reader_fetch(&writer->toast, pointer, dest);
	leave_value_context(writer, caller);
}

static const char *
fetch_value(ScPrintServer *server, const char *stored)
{
	ScWriter *writer = writer_of(server);
	MemoryContext caller;
	struct varlena *value;

	if (VARATT_IS_EXTERNAL_ONDISK(stored))
	{
		make_room(server, &writer->fetched, sc_stored_fetched_size(stored));
		fetch_value_into(&writer->server, stored, writer->fetched.data);
		return writer->fetched.data;
	}

	/* A query can also return pointers to values in memory. */
	caller = MemoryContextSwitchTo(writer->value_context);
	value = detoast_external_attr(
		(struct varlena *) unconstify(char *, stored));
	fill_buffer(server, &writer->fetched, (char *) value, VARSIZE_ANY(value));
	leave_value_context(writer, caller);
	return writer->fetched.data;
}

static ScPrintBytes
call_type_function(const ScWriter *writer, const ScPrintColumn *column,
				   Datum value)
{
	const ScPrintSyntax *syntax = writer->plan.syntax;
	const ScSpelledOutput *spelled = writer->spelled[column->position];
	FmgrInfo *function = &writer->output_functions[column->position];
	const char *text;

	if (writer->spec->format->binary)
	{
		bytea *sent = SendFunctionCall(function, value);

		return (ScPrintBytes){VARDATA(sent), VARSIZE(sent) - VARHDRSZ};
	}

	if (syntax->output != NULL)
		text = syntax->output(column, value);
	else if (spelled != NULL)
		text = sc_spelled_output(spelled, function, value);
	else
		text = OutputFunctionCall(function, value);
	return (ScPrintBytes){text, strlen(text)};
}

static void
output_value(ScPrintServer *server, const ScPrintColumn *column,
			 const char *stored, ScPrintBuffer *into)
{
	ScWriter *writer = writer_of(server);
	MemoryContext caller = MemoryContextSwitchTo(writer->value_context);
	ScPrintBytes bytes;

	CHECK_FOR_INTERRUPTS();
	bytes = call_type_function(writer, column,
							   fetch_att(stored, column->by_value,
										 column->len));
	fill_buffer(server, into, bytes.data, bytes.len);
	leave_value_context(writer, caller);

	writer->spec->report->slow_values++;
	sc_writer_check_settings(writer);
}

static void
convert_text(ScPrintServer *server, const char *text, size_t len,
			 ScPrintBuffer *into)
{
	ScWriter *writer = writer_of(server);
	MemoryContext caller = MemoryContextSwitchTo(writer->value_context);
	const char *converted = pg_server_to_any(text, (int) len,
											 writer->plan.options.encoding);

	fill_buffer(server, into, converted,
				converted == text ? len : strlen(converted));
	leave_value_context(writer, caller);
}

static void
write_bytes(ScQueueServer *server, const char *data, size_t len)
{
	ScWriter *writer = writer_of(server);

	if (writer->plan.length_prefixed)
		sc_sink_write_rows(&writer->sink, data, len);
	else
		sc_sink_write(&writer->sink, data, len);
	pgstat_progress_update_param(PROGRESS_COPY_BYTES_PROCESSED,
								 (int64) writer->sink.bytes);
}

static void
check_for_interrupts(ScQueueServer *server)
{
	CHECK_FOR_INTERRUPTS();
}

static void
raise_out_of_memory(ScQueueServer *server)
{
	ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
			errdetail("Failed while compressing with %s.",
					  sc_codec(writer_of(server)->config.compression)->name));
}

const ScQueueServer sc_writer_server_calls = {
	.print =
		{
			.resize = resize_buffer,
			.fetch = fetch_value,
			.output = output_value,
			.convert = convert_text,
		},
	.write = write_bytes,
	.fetch_into = fetch_value_into,
	.check_for_interrupts = check_for_interrupts,
	.raise_out_of_memory = raise_out_of_memory,
};

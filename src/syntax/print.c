/*-------------------------------------------------------------------------
 *
 * print.c
 *	  The steps of printing that are the same in every syntax.
 *
 * A value goes through these forms, and a syntax then protects the last:
 *
 *	  stored -> payload -> text -> text in the file's encoding
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include <lz4.h>

#include "syntax/print.h"
#include "syntax/print_stored.h"
#include "toast/pglz_decode.h"

/* This is MaxAllocSize, which no output function's text can exceed. */
#define LONGEST_TEXT ((size_t) 0x3FFFFFFF)

static const ScPrintBytes no_bytes = {NULL, 0};

void
sc_print_find_values(ScPrinter *printer, const char *tuple)
{
	const ScPrintPlan *plan = printer->plan;
	const char *next = sc_stored_data(tuple);
	int natts = sc_stored_natts(tuple);
	bool nulls = sc_stored_has_nulls(tuple);

	for (int i = 0; i < plan->ncolumns; i++)
	{
		const ScPrintColumn *column = &plan->columns[i];

		if (i >= natts)
			printer->values[i] = column->missing;
		else if (nulls && sc_stored_is_null(tuple, (size_t) i))
			printer->values[i] = NULL;
		else
			printer->values[i] = sc_stored_take_value(column, &next);
	}
}

size_t
sc_print_tuples(ScPrinter *printer, const char *base, const uint32_t *offsets,
				size_t count, size_t enough)
{
	const ScPrintSyntax *syntax = printer->plan->syntax;
	size_t done = 0;

	sc_assert((uintptr_t) base % 8 == 0);
	if (syntax->print_tuples != NULL)
		return syntax->print_tuples(printer, base, offsets, count, enough);

	for (; done < count && printer->out->len < enough; done++)
	{
		sc_print_find_values(printer, base + offsets[done]);
		if (!syntax->print_row(printer, printer->values, true))
			break;
	}
	return done;
}

void
sc_print_replace_line_start(ScPrinter *printer, size_t removed,
							const char *bytes, size_t len)
{
	ScPrintBuffer *out = printer->out;
	size_t start = sc_print_prefix_size(printer->plan);
	size_t kept = out->len - start - removed;

	sc_assert(printer->server != NULL && out->len >= start + removed);
	(void) sc_print_make_room(printer, out, start + len + kept);
	memmove(out->data + start + len, out->data + start + removed, kept);
	memcpy(out->data + start, bytes, len);
	out->len = start + len + kept;
	sc_print_set_prefix(printer->plan, out->data, out->data + out->len);
}

/* Follow a TOAST pointer whose value the backend has fetched beforehand. */
static inline const char *
follow_prefetched(const char *varlena)
{
	if (sc_stored_is_external(varlena) && varlena[1] == SC_TAG_PREFETCHED)
		return varlena + sc_stored_word(varlena + SC_TOAST_POINTER_BODY);
	return varlena;
}

static ScPrintBytes
decompress(ScPrinter *printer, const char *varlena)
{
	ScPrintBuffer *payload = &printer->payload;
	const char *info = varlena + sizeof(uint32_t);
	const char *source = varlena + SC_COMPRESSED_HEADER_SIZE;
	size_t len = sc_stored_size(varlena) - SC_COMPRESSED_HEADER_SIZE;
	size_t size = sc_stored_size_bits(info);
	uint32_t method = sc_stored_word(info) >> SC_COMPRESSED_SIZE_BITS;
	bool whole = false;

	if (sc_stored_size(varlena) < SC_COMPRESSED_HEADER_SIZE ||
		!sc_print_make_room(printer, payload, size + SC_PGLZ_DECODE_SLACK))
		return no_bytes;

	if (method == SC_METHOD_PGLZ)
		whole = sc_pglz_decode(source, len, payload->data, size);
	else if (method == SC_METHOD_LZ4)
		whole = LZ4_decompress_safe(source, payload->data, (int) len,
									(int) size) == (int) size;
	return whole ? (ScPrintBytes){payload->data, size} : no_bytes;
}

static ScPrintBytes
padded_copy(ScPrinter *printer, ScPrintBuffer *buffer, const char *data,
			size_t len)
{
	if (!sc_print_make_room(printer, buffer, len))
		return no_bytes;
	return (ScPrintBytes){memcpy(buffer->data, data, len), len};
}

static SC_ALWAYS_INLINE ScPrintBytes
find_payload(ScPrinter *printer, const ScPrintColumn *column,
			 const char *stored, bool padded)
{
	ScPrintBytes payload = {stored, (size_t) column->len};

	/* No type that is stored as a C string has a printer. */
	sc_assert(column->len > 0 || column->len == -1);

	if (column->len < 0)
	{
		size_t header;

		stored = follow_prefetched(stored);
		if (sc_stored_is_external(stored))
		{
			if (printer->server == NULL)
				return no_bytes;
			stored = printer->server->fetch(printer->server, stored);
			padded = true;
		}
		if (sc_stored_is_compressed(stored))
		{
			/* Our pglz decoder reads past the end of its input. */
			if (!padded)
				stored = padded_copy(printer, &printer->text, stored,
									 sc_stored_size(stored))
							 .data;
			return stored != NULL ? decompress(printer, stored) : no_bytes;
		}

		header = sc_stored_is_short(stored) ? 1 : sizeof(uint32_t);
		payload = (ScPrintBytes){stored + header,
								 sc_stored_size(stored) - header};
	}

	if (padded)
		return payload;
	return padded_copy(printer, &printer->payload, payload.data, payload.len);
}

ScPrintBytes
sc_print_payload(ScPrinter *printer, const ScPrintColumn *column,
				 const char *stored, bool padded)
{
	return find_payload(printer, column, stored, padded);
}

/*
 * Call a printer that has no bound on its output, with more room for as long
 * as it asks for it.  A text that would not fit into one of the server's
 * allocations is left to the output function, which raises the error.
 */
static ScPrintBytes
call_growing_printer(ScPrinter *printer, const ScValueType *type,
					 ScPrintBytes payload)
{
	ScPrintBuffer *text = &printer->text;
	size_t wanted = payload.len + type->slack;

	while (wanted <= LONGEST_TEXT && sc_print_make_room(printer, text, wanted))
	{
		size_t offered = sc_min(text->room, LONGEST_TEXT);
		ScValueRoom room = {.limit = text->data + offered};
		const char *end = type->print_growing(type, payload.data, payload.len,
											  text->data, &room);

		if (end != NULL)
			return (ScPrintBytes){text->data, (size_t) (end - text->data)};
		if (room.wanted <= offered)
			break;
		wanted = room.wanted;
	}
	return no_bytes;
}

static SC_ALWAYS_INLINE ScPrintBytes
fast_text(ScPrinter *printer, const ScValueType *type, ScPrintBytes payload)
{
	ScPrintBuffer *text = &printer->text;
	const char *end;

	if ((int64_t) payload.len <= type->verbatim)
		return payload;
	if (type->print_growing != NULL)
		return call_growing_printer(printer, type, payload);
	if (type->print == NULL ||
		!sc_print_make_room(printer, text, 2 * payload.len + type->slack))
		return no_bytes;

	end = type->print(type, payload.data, payload.len, text->data);
	if (end == NULL)
		return no_bytes;
	return (ScPrintBytes){text->data, (size_t) (end - text->data)};
}

ScPrintBytes
sc_print_fast_text(ScPrinter *printer, const ScValueType *type,
				   ScPrintBytes payload)
{
	return fast_text(printer, type, payload);
}

ScPrintBytes
sc_print_slow_text(ScPrinter *printer, const ScPrintColumn *column,
				   const char *stored)
{
	if (printer->server == NULL)
		return no_bytes;
	if (column->len == -1)
		stored = follow_prefetched(stored);
	printer->server->output(printer->server, column, stored, &printer->text);
	return (ScPrintBytes){printer->text.data, printer->text.len};
}

ScPrintBytes
sc_print_value_text(ScPrinter *printer, const ScPrintColumn *column,
					const char *stored, bool padded)
{
	if (sc_has_printer(&column->type))
	{
		ScPrintBytes bytes = find_payload(printer, column, stored, padded);

		if (bytes.data != NULL)
			bytes = fast_text(printer, &column->type, bytes);
		if (bytes.data != NULL)
			return bytes;
	}
	return sc_print_slow_text(printer, column, stored);
}

static bool
is_ascii(ScPrintBytes text)
{
	uint64_t seen = 0;
	size_t i = 0;

	for (; i + sizeof(uint64_t) <= text.len; i += sizeof(uint64_t))
	{
		uint64_t word;

		memcpy(&word, text.data + i, sizeof(word));
		seen |= word;
	}
	for (; i < text.len; i++)
		seen |= (uint8_t) text.data[i];
	return (seen & UINT64_C(0x8080808080808080)) == 0;
}

ScPrintBytes
sc_print_convert(ScPrinter *printer, ScPrintBytes text)
{
	ScConversion conversion = printer->plan->conversion;

	if (conversion == SC_CONVERT_NOTHING ||
		(conversion == SC_CONVERT_NON_ASCII && is_ascii(text)))
		return text;
	if (printer->server == NULL)
		return no_bytes;
	printer->server->convert(printer->server, text.data, text.len,
							 &printer->text);
	return (ScPrintBytes){printer->text.data, printer->text.len};
}

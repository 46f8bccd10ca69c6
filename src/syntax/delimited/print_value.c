/*-------------------------------------------------------------------------
 *
 * print_value.c
 *	  Printing one value under every rule.
 *
 *	  stored -> payload -> text -> formula guard -> encoding -> protection
 *
 * As in core, a value is compared with the NULL string before it is converted
 * to the file's encoding, and quoted or escaped afterwards.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include <lz4.h>

#include "syntax/delimited/print_stored.h"
#include "syntax/delimited/print_value.h"

/* This is MaxAllocSize. */
#define LONGEST_TEXT ((size_t) 0x3FFFFFFF)

typedef struct Bytes
{
	const char *data; /* NULL if they could not be had */
	size_t len;
} Bytes;

static const Bytes no_bytes = {NULL, 0};

static inline bool
make_room(const ScPrinter *printer, ScPrintBuffer *buffer, size_t room)
{
	if (sc_likely(room <= buffer->room))
		return true;
	if (printer->host == NULL)
		return false;
	printer->host->resize(printer->host, buffer, room + room / 4);
	return true;
}

char *
sc_print_reserve(ScPrinter *printer, char *dest, size_t need)
{
	ScPrintBuffer *out = printer->out;
	size_t used = (size_t) (dest - out->data);

	if (!make_room(printer, out, used + need + printer->plan->row_room))
		return NULL;
	return out->data + used;
}

static bool
is_ascii(const char *text, size_t len)
{
	uint64_t seen = 0;
	size_t i = 0;

	for (; i + sizeof(uint64_t) <= len; i += sizeof(uint64_t))
	{
		uint64_t word;

		memcpy(&word, text + i, sizeof(word));
		seen |= word;
	}
	for (; i < len; i++)
		seen |= (uint8_t) text[i];
	return (seen & UINT64_C(0x8080808080808080)) == 0;
}

/* Would a spreadsheet evaluate a cell that starts with this byte? */
static bool
starts_formula(char c)
{
	return c == '=' || c == '+' || c == '-' || c == '@' || c == '\t' ||
		   c == '\r';
}

static Bytes
defuse_formula(ScPrinter *printer, const char *text, size_t len)
{
	ScPrintBuffer *spelled = &printer->spelled;
	bool in_place = text == spelled->data;

	if (!make_room(printer, spelled, len + 1))
		return no_bytes;
	memmove(spelled->data + 1, in_place ? spelled->data : text, len);
	spelled->data[0] = '\'';
	return (Bytes){spelled->data, len + 1};
}

static inline bool
is_end_marker(const ScPrintStyle *style, const char *text, size_t len)
{
	return style->lone_field && len == 2 && text[0] == '\\' && text[1] == '.';
}

/*
 * Would a reader find a delimiter that starts within the field?  The real one
 * after the field can complete it.
 */
static bool
holds_delimiter(const ScDialect *dialect, const char *field, size_t len)
{
	const char *end = field + len;
	const char *at = field;

	while ((at = memchr(at, dialect->delimiter[0], (size_t) (end - at))))
	{
		if (memcmp(at, dialect->delimiter, dialect->delimiter_len) == 0)
			return true;
		at++;
	}
	return false;
}

/* Without a quote character a value is either harmless or an error. */
static char *
write_bare(ScPrinter *printer, const ScPrintColumn *column, Bytes text,
		   bool like_null, char *dest)
{
	const ScPrintStyle *style = &printer->plan->style;
	bool last = column->position == printer->plan->nfields - 1;
	ScUnquotable why;

	memcpy(dest, text.data, text.len);
	if (last)
		memset(dest + text.len, '\n', SC_MAX_DELIMITER);
	else
		memcpy(dest + text.len, style->dialect.delimiter, SC_MAX_DELIMITER);

	if (like_null)
		why = SC_UNQUOTABLE_NULL;
	else if (is_end_marker(style, dest, text.len))
		why = SC_UNQUOTABLE_END_MARKER;
	else if (memchr(dest, '\n', text.len) || memchr(dest, '\r', text.len))
		why = SC_UNQUOTABLE_NEWLINE;
	else if (holds_delimiter(&style->dialect, dest, text.len))
		why = SC_UNQUOTABLE_DELIMITER;
	else
		return dest + text.len;

	if (printer->host != NULL)
		printer->host->refuse(printer->host, column, why);
	return NULL;
}

char *
sc_print_text(ScPrinter *printer, const ScPrintColumn *column,
			  const char *data, size_t len, char *dest)
{
	const ScPrintStyle *style = &printer->plan->style;
	Bytes text = {data, len};
	bool like_null;

	if (column->defuse_formulas && len > 0 && starts_formula(data[0]))
	{
		text = defuse_formula(printer, data, len);
		if (text.data == NULL)
			return NULL;
	}

	like_null = text.len == style->like_null_len &&
				memcmp(text.data, style->like_null, text.len) == 0;

	if (style->conversion == SC_CONVERT_EVERYTHING ||
		(style->conversion == SC_CONVERT_NON_ASCII &&
		 !is_ascii(text.data, text.len)))
	{
		if (printer->host == NULL)
			return NULL;
		printer->host->convert(printer->host, text.data, text.len,
							   &printer->spelled);
		text = (Bytes){printer->spelled.data, printer->spelled.len};
	}

	dest = sc_print_reserve(printer, dest, 2 * text.len + 2);
	if (dest == NULL)
		return NULL;

	if (style->dialect.protection == SC_PROTECT_BACKSLASH)
		return style->kernel->escape(&style->dialect, text.data, text.len,
									 dest);
	if (style->dialect.protection == SC_PROTECT_NOTHING)
		return write_bare(printer, column, text, like_null, dest);
	return style->kernel->quote(&style->dialect, text.data, text.len,
								column->force_quote || like_null ||
									is_end_marker(style, text.data, text.len),
								dest);
}

static Bytes
unpack_lz4(ScPrinter *printer, const char *varlena)
{
	size_t len = sc_stored_size(varlena) - SC_PACKED_HEADER_SIZE;
	size_t size = sc_stored_unpacked_size(varlena);

	if (!make_room(printer, &printer->unpacked, size) ||
		LZ4_decompress_safe(varlena + SC_PACKED_HEADER_SIZE,
							printer->unpacked.data, (int) len,
							(int) size) != (int) size)
		return no_bytes;
	return (Bytes){printer->unpacked.data, size};
}

/* The bytes of a value that a printer takes: detoasted, and padded. */
static Bytes
find_payload(ScPrinter *printer, const ScPrintColumn *column,
			 const char *stored, bool padded)
{
	Bytes payload = {stored, (size_t) column->len};

	if (column->len < 0)
	{
		size_t header;

		if (sc_stored_is_lz4(stored))
			return unpack_lz4(printer, stored);
		if (sc_stored_is_external(stored) || sc_stored_is_packed(stored))
		{
			if (printer->host == NULL)
				return no_bytes;
			stored = printer->host->fetch(printer->host, stored);
			padded = true;
		}

		header = sc_stored_is_short(stored) ? 1 : sizeof(uint32_t);
		payload = (Bytes){stored + header, sc_stored_size(stored) - header};
	}

	if (padded)
		return payload;
	if (!make_room(printer, &printer->unpacked, payload.len))
		return no_bytes;
	payload.data = memcpy(printer->unpacked.data, payload.data, payload.len);
	return payload;
}

/*
 * Call a printer that has no bound on its output, with more room for as long
 * as it asks for it.  A text that would not fit into one of the server's
 * allocations is left to the output function, which raises the error.
 */
static Bytes
spell_growing(ScPrinter *printer, const ScValueType *type, Bytes payload)
{
	ScPrintBuffer *spelled = &printer->spelled;
	size_t wanted = payload.len + type->slack;

	while (wanted <= LONGEST_TEXT && make_room(printer, spelled, wanted))
	{
		ScValueRoom room = {.limit = spelled->data + spelled->room};
		const char *end = type->print_growing(type, payload.data, payload.len,
											  spelled->data, &room);

		if (end != NULL)
			return (Bytes){spelled->data, (size_t) (end - spelled->data)};
		if (room.wanted <= spelled->room)
			break;
		wanted = room.wanted;
	}
	return no_bytes;
}

/* The text of a payload, if a fast path knows it. */
static Bytes
spell(ScPrinter *printer, const ScValueType *type, Bytes payload)
{
	ScPrintBuffer *spelled = &printer->spelled;
	const char *end;

	if ((int64_t) payload.len <= type->verbatim)
		return payload;
	if (type->print_growing != NULL)
		return spell_growing(printer, type, payload);
	if (type->print == NULL ||
		!make_room(printer, spelled, 2 * payload.len + type->slack))
		return no_bytes;
	end = type->print(type, payload.data, payload.len, spelled->data);
	if (end == NULL)
		return no_bytes;
	return (Bytes){spelled->data, (size_t) (end - spelled->data)};
}

char *
sc_print_value(ScPrinter *printer, const ScPrintColumn *column,
			   const char *stored, bool padded, char *dest)
{
	Bytes text = no_bytes;

	if (sc_has_printer(&column->type))
	{
		Bytes payload = find_payload(printer, column, stored, padded);

		if (payload.data != NULL)
			text = spell(printer, &column->type, payload);
	}

	if (text.data == NULL)
	{
		if (printer->host == NULL)
			return NULL;
		printer->host->spell(printer->host, column, stored, &printer->spelled);
		text = (Bytes){printer->spelled.data, printer->spelled.len};
	}
	return sc_print_text(printer, column, text.data, text.len, dest);
}

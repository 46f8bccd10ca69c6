/*-------------------------------------------------------------------------
 *
 * print.c
 *	  Writing a row as row_to_json() does.
 *
 * There is one difference.  A json value keeps the white space that it was
 * given, and a line break in it would end the line.  So CR and LF, which can
 * be nothing but white space there, are written as spaces.
 *
 * The functions here take the end of the row so far and return its new end,
 * or NULL if the value is one for the server.  The output buffer may move.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "syntax/jsonl/printing.h"
#include "syntax/print_stored.h"
#include "value/base/digits.h"
#include "value/base/store.h"
#include "value/json/escape.h"

/* Where the time starts, in "2024-12-31 23:59:59". */
#define ISO_DATE_LEN 10

/* This is MAXDIM. */
#define MAX_DIMENSIONS 6

/* The server cannot make a longer text, and says so. */
#define LONGEST_TEXT ((size_t) 0x3FFFFFFF)

/* A walk over the elements of a stored array. */
typedef struct Elements
{
	const ScJsonWriter *writer;
	const char *header;	 /* where the array's varlena header would be */
	const char *present; /* a bit for each element, or NULL if all are */
	size_t index;
	size_t offset; /* of the next element that is present, from the header */
} Elements;

static char *put_array(ScPrinter *printer, const ScJsonWriter *writer,
					   ScPrintBytes payload, char *dest);

static inline char *
put_null(char *dest)
{
	return sc_put(dest, sc_load("null", 4), 4);
}

/* The end of the room, less what sc_print_reserve() promises for the rest. */
static inline char *
room_limit(const ScPrinter *printer)
{
	return printer->out->data + printer->out->room - printer->plan->row_room -
		   SC_ROW_OVERHEAD;
}

static char *
put_json_text(ScPrinter *printer, ScPrintBytes text, char *dest)
{
	dest = sc_print_reserve(printer, dest, text.len);
	if (dest == NULL)
		return NULL;
	for (size_t done = 0; done < text.len; done += sizeof(ScBytes))
	{
		ScBytes bytes = sc_bytes_load(text.data + done);
		ScBytes breaks = (ScBytes) ((bytes == '\n') | (bytes == '\r'));

		sc_bytes_put(dest + done, (bytes & ~breaks) | (breaks & ' '));
	}
	return dest + text.len;
}

static SC_ALWAYS_INLINE char *
put_string(ScPrinter *printer, ScPrintBytes text, char *dest)
{
	/* Hope for few escapes, as the worst case is six times the size. */
	for (size_t need = text.len + 2; need <= LONGEST_TEXT; need *= 2)
	{
		char *end;

		dest = sc_print_reserve(printer, dest, need);
		if (sc_unlikely(dest == NULL))
			break;
		end = sc_json_put_string(dest, room_limit(printer), text.data,
								 text.len);
		if (sc_likely(end != NULL))
			return end;
	}
	return NULL;
}

static char *
put_jsonb(ScPrinter *printer, const ScValueType *type, ScPrintBytes payload,
		  char *dest)
{
	for (size_t need = payload.len; need > 0 && need <= LONGEST_TEXT;)
	{
		ScValueRoom room = {0};
		char *end;

		dest = sc_print_reserve(printer, dest, need);
		if (dest == NULL)
			break;
		room.limit = room_limit(printer);
		end = type->print_growing(type, payload.data, payload.len, dest,
								  &room);
		if (end != NULL)
			return end;
		need = room.wanted;
	}
	return NULL;
}

static SC_ALWAYS_INLINE char *
put_number(const ScValueType *type, ScPrintBytes payload, char *dest)
{
	char *end = type->print(type, payload.data, payload.len, dest);

	/* Only NaN and the infinities end in a letter. */
	if (sc_unlikely(end == NULL) || sc_likely(sc_is_digit(end[-1])))
		return end;
	memmove(dest + 1, dest, end - dest);
	dest[0] = end[1] = '"';
	return end + 2;
}

/* The type prints in the ISO style, which is close to what is wanted. */
static SC_ALWAYS_INLINE char *
put_safe_string(const ScJsonWriter *writer, ScPrintBytes payload, char *dest)
{
	const ScValueType *type = &writer->type;
	char *end = type->print(type, payload.data, payload.len, dest + 1);

	if (sc_unlikely(end == NULL))
		return NULL;
	if (writer->form != SC_FORM_SAFE_STRING)
		dest[1 + ISO_DATE_LEN] = 'T';
	if (writer->form == SC_FORM_TIMESTAMPTZ && end[-3] != ':')
		end = sc_put(end, sc_load(":00", 3), 3);
	dest[0] = end[0] = '"';
	return end + 1;
}

/* Write a value.  If "has_room", the room for a bounded one is there. */
static SC_ALWAYS_INLINE char *
put_value(ScPrinter *printer, const ScJsonWriter *writer, ScPrintBytes payload,
		  bool has_room, char *dest)
{
	const ScValueType *type = &writer->type;

	switch (writer->form)
	{
		case SC_FORM_STRING:
			if ((int64_t) payload.len > type->verbatim)
				payload = sc_print_fast_text(printer, type, payload);
			return payload.data == NULL ? NULL
										: put_string(printer, payload, dest);
		case SC_FORM_JSON:
			return put_json_text(printer, payload, dest);
		case SC_FORM_JSONB:
			return put_jsonb(printer, type, payload, dest);
		case SC_FORM_ARRAY:
			return put_array(printer, writer->element, payload, dest);
		default:
			break;
	}

	if (!has_room)
		dest = sc_print_reserve(printer, dest,
								2 * payload.len + type->slack +
									SC_JSON_VALUE_OVERHEAD);
	if (sc_unlikely(dest == NULL))
		return NULL;
	if (writer->form == SC_FORM_NUMBER)
		return put_number(type, payload, dest);
	if (writer->form != SC_FORM_BOOLEAN)
		return put_safe_string(writer, payload, dest);
	memcpy(dest, *payload.data ? "true " : "false", 5);
	return dest + 4 + !*payload.data;
}

static char *
put_element(ScPrinter *printer, Elements *elements, char *dest)
{
	const ScJsonWriter *writer = elements->writer;
	size_t index = elements->index++;
	ScPrintBytes payload = {elements->header + elements->offset, writer->len};
	size_t header = 0;

	if (elements->present != NULL &&
		!(elements->present[index / 8] >> index % 8 & 1))
		return put_null(dest);

	if (writer->len < 0)
	{
		if (sc_stored_is_external(payload.data) ||
			sc_stored_is_compressed(payload.data))
			return NULL;
		header = sc_stored_is_short(payload.data) ? 1 : sizeof(uint32_t);
		payload.len = sc_stored_size(payload.data) - header;
		payload.data += header;
	}
	elements->offset += (header + payload.len + writer->alignment - 1) &
						~(writer->alignment - 1);
	return put_value(printer, writer, payload, false, dest);
}

/* Write the next slice of an array; "sizes" has those of its dimensions. */
static char *
put_slice(ScPrinter *printer, Elements *elements, const char *sizes,
		  size_t ndims, char *dest)
{
	size_t count = ndims == 0 ? 0 : sc_stored_word(sizes);

	*dest++ = '[';
	for (size_t i = 0; i < count; i++)
	{
		*dest = ',';
		dest += i > 0;

		/* This covers a null, or a bracket, and the punctuation after it. */
		dest = sc_print_reserve(printer, dest, SC_JSON_VALUE_OVERHEAD);
		if (dest != NULL && ndims == 1)
			dest = put_element(printer, elements, dest);
		else if (dest != NULL)
			dest = put_slice(printer, elements, sizes + sizeof(uint32_t),
							 ndims - 1, dest);
		if (dest == NULL)
			return NULL;
	}
	*dest++ = ']';
	return sc_print_reserve(printer, dest, 0);
}

/*
 * A stored array is a varlena header and 32-bit words: the number of
 * dimensions, the offset of the data if there are nulls, the element type, the
 * sizes and the lower bounds.  Then come a bitmap of the elements that are not
 * null, if any is, and those elements.
 */
static char *
put_array(ScPrinter *printer, const ScJsonWriter *writer, ScPrintBytes payload,
		  char *dest)
{
	const size_t word = sizeof(uint32_t);
	size_t ndims = sc_stored_word(payload.data);
	size_t data_offset = sc_stored_word(payload.data + word);
	size_t bounds_end = (4 + 2 * ndims) * word;
	Elements elements = {.writer = writer,
						 .header = payload.data - word,
						 .offset = data_offset != 0 ? data_offset
													: bounds_end};

	if (ndims > MAX_DIMENSIONS)
		return NULL;
	if (data_offset != 0)
		elements.present = elements.header + bounds_end;
	return put_slice(printer, &elements, payload.data + 3 * word, ndims, dest);
}

static SC_ALWAYS_INLINE ScPrintBytes
find_payload(ScPrinter *printer, const ScPrintColumn *column,
			 const char *stored, bool padded)
{
	if (padded && column->len > 0)
		return (ScPrintBytes){stored, (size_t) column->len};
	if (padded && sc_stored_is_short(stored))
		return (ScPrintBytes){stored + 1, sc_stored_size(stored) - 1};
	return sc_print_payload(printer, column, stored, padded);
}

static SC_ALWAYS_INLINE char *
put_field(ScPrinter *printer, const ScPrintColumn *column, const char *stored,
		  bool padded, char *dest)
{
	const ScJsonField *field = column->state;
	size_t used;
	ScPrintBytes bytes;

	dest = sc_copy_padded(dest, field->prefix, field->prefix_len);
	if (stored == NULL)
		return put_null(dest);

	used = dest - printer->out->data;
	if (sc_likely(field->writer.form != SC_FORM_SERVER &&
				  printer->plan->settings != NULL))
	{
		bytes = find_payload(printer, column, stored, padded);
		dest = bytes.data == NULL ? NULL
								  : put_value(printer, &field->writer, bytes,
											  column->len > 0, dest);
		if (sc_likely(dest != NULL))
			return dest;
	}

	bytes = sc_print_slow_text(printer, column, stored);
	if (bytes.data == NULL)
		return NULL;
	return put_json_text(printer, bytes, printer->out->data + used);
}

/*
 * Values are escaped before the row is converted, as row_to_json() has it.  In
 * an encoding such as SJIS a backslash can be half of a character.
 */
static char *
convert_row(ScPrinter *printer, char *end)
{
	const ScPrintBuffer *out = printer->out;
	char *row = out->data + out->len + sc_print_prefix_size(printer->plan);
	ScPrintBytes text =
		sc_print_convert(printer, (ScPrintBytes){row, (size_t) (end - row)});

	if (text.data == row)
		return end;
	if (text.data == NULL)
		return NULL;
	row = sc_print_reserve(printer, row, text.len);
	return row == NULL ? NULL : sc_copy_padded(row, text.data, text.len);
}

bool
sc_jsonl_print_row(ScPrinter *printer, const char *const *values, bool padded)
{
	const ScPrintPlan *plan = printer->plan;
	char *dest = sc_print_begin_row(printer, plan);

	if (dest == NULL)
		return false;
	if (!plan->options.lone_document)
		*dest++ = '{';
	for (int i = 0; i < plan->nfields; i++)
	{
		int index = plan->order[i];

		dest = put_field(printer, &plan->columns[index], values[index], padded,
						 dest);
		if (sc_unlikely(dest == NULL))
			return false;
	}
	if (!plan->options.lone_document)
		*dest++ = '}';

	if (plan->conversion != SC_CONVERT_NOTHING)
		dest = convert_row(printer, dest);
	if (dest == NULL)
		return false;
	sc_print_end_row(printer, plan, dest);
	return true;
}

/*-------------------------------------------------------------------------
 *
 * array_parse.c
 *	  Parsing the text of a one-dimensional array into its stored form.
 *
 * Only the syntax on which all server versions agree is taken: one pair of
 * braces, around elements that are either wholly quoted or free of quotes and
 * backslashes, with nothing but spaces beside the commas.  That covers all
 * that array_out() writes for such arrays, unless it states their bounds.
 *
 * Neither the number of elements nor the size is known until the end, and both
 * decide where the elements go.  So they are first stored for the usual long
 * array without NULLs, and moved afterwards if it turns out otherwise.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/array.h"
#include "value/base/settings.h"
#include "value/number/decimal.h"

/*
 * The room that the caller gave is divided like this, where the gap takes the
 * elements' padding, and lets them move up to make way for the bitmap:
 *
 *	| headers | elements ... | gap | unescaped | bitmap |
 *	start                    limit
 */
typedef struct ArrayBuilder
{
	char *start; /* of the four-byte varlena header */
	char *end;	 /* of the elements so far */
	char *limit;
	char *unescaped; /* for a quoted element with backslashes */
	uint8_t *bitmap; /* valid only once has_nulls is set */
	size_t bitmap_room;
	size_t count;
	size_t missing; /* the room that an element lacked */
	bool has_nulls;
} ArrayBuilder;

typedef struct Element
{
	const char *text; /* NULL for a NULL */
	size_t len;
} Element;

#define HEADERS_SIZE (SC_VARLENA_HEADER + sizeof(ScArrayHeader))

/*
 * Find the first byte that ends an unquoted element or has no place in one.
 * The search needs no bound, since the text ends in a brace.
 */
static SC_ALWAYS_INLINE const char *
find_unquoted_end(const char *text)
{
	for (;; text += sizeof(ScBytes))
	{
		ScBytes bytes = sc_bytes_load(text);
		uint32_t found = sc_bytes_mask(
			(ScBytes) ((bytes == ',') | (bytes == '}') | (bytes == '{') |
					   (bytes == '"') | (bytes == '\\') |
					   ((ScBytes) (bytes - '\t') <= '\r' - '\t')));

		if (sc_likely(found != 0))
			return text + __builtin_ctz(found);
	}
}

/* Find a quote or a backslash.  A result at or after "end" means none. */
static inline const char *
find_quote_or_escape(const char *text, const char *end)
{
	for (; text < end; text += sizeof(ScBytes))
	{
		ScBytes bytes = sc_bytes_load(text);
		uint32_t found = sc_bytes_mask(
			(ScBytes) ((bytes == '"') | (bytes == '\\')));

		if (found != 0)
			return text + __builtin_ctz(found);
	}
	return end;
}

/*
 * Read an element from after its opening quote.  Returns the place after its
 * closing quote, or NULL if there is none before "end".
 */
static const char *
read_quoted(const char *text, const char *end, char *unescaped,
			Element *element)
{
	const char *stop = find_quote_or_escape(text, end);
	char *out = unescaped;

	if (stop < end && *stop == '"')
	{
		*element = (Element){text, stop - text};
		return stop + 1;
	}
	while (stop < end)
	{
		out = sc_copy_padded(out, text, stop - text);
		if (*stop == '"')
		{
			*element = (Element){unescaped, out - unescaped};
			return stop + 1;
		}

		/* The byte after a backslash starts the next piece, whatever it is. */
		text = stop + 1;
		stop = find_quote_or_escape(text + 1, end);
	}
	return NULL;
}

/*
 * Read one element and the spaces around it.  "end" is the closing brace.
 * Returns where a comma or that brace should be, or NULL to decline.
 */
static SC_ALWAYS_INLINE const char *
read_element(const ScValueSettings *settings, const char *text,
			 const char *end, char *unescaped, Element *element)
{
	const char *stop;
	size_t len;

	while (*text == ' ')
		text++;
	if (*text == '"')
	{
		/* A variable of its own lets the caller's stay in registers. */
		Element quoted = {0};

		stop = read_quoted(text + 1, end, unescaped, &quoted);
		*element = quoted;
		while (stop != NULL && *stop == ' ')
			stop++;
		return stop;
	}

	stop = find_unquoted_end(text);
	len = stop - text;
	if (sc_unlikely(len == 0))
		return NULL;
	while (sc_unlikely(text[len - 1] == ' '))
		len--;
	*element = (Element){text, len};

	/* The length is tested last, since it is the hardest to predict. */
	if (sc_unlikely(sc_is_word(text, 4, "null")) && len == 4 &&
		settings->array_nulls)
		element->text = NULL;
	return stop;
}

static void
add_null(ArrayBuilder *builder)
{
	if (!builder->has_nulls)
		memset(builder->bitmap, 0xFF, builder->bitmap_room);
	builder->has_nulls = true;
	sc_assert(builder->count / 8 < builder->bitmap_room);
	builder->bitmap[builder->count / 8] &= ~(1 << builder->count % 8);
}

/* Returns false if the element is declined, or if there is no room for it. */
static SC_ALWAYS_INLINE bool
add_value(ArrayBuilder *builder, const ScValueType *type, Element element)
{
	if (sc_unlikely(builder->limit - builder->end <
					(ptrdiff_t) (element.len + type->slack)))
	{
		builder->missing = element.len + type->slack;
		return false;
	}
	if (sc_likely(type->parse != NULL))
		builder->end = type->parse(type, element.text, element.len,
								   builder->end);
	else
	{
		ScValueRoom room = {builder->limit, 0};

		builder->end = type->parse_growing(type, element.text, element.len,
										   builder->end, &room);
		builder->missing = room.wanted;
	}
	return builder->end != NULL;
}

/* Move the elements up, and put the bitmap before them.  Returns its size. */
static size_t
insert_bitmap(ArrayBuilder *builder)
{
	char *data = builder->start + HEADERS_SIZE;
	size_t whole_bytes = builder->count / 8;
	size_t size = (builder->count + 63) / 64 * 8;

	memmove(data + size, data, builder->end - data);
	builder->end += size;
	memset(data, 0, size);
	memcpy(data, builder->bitmap, whole_bytes);
	if (builder->count % 8 != 0)
		data[whole_bytes] = (char) (builder->bitmap[whole_bytes] &
									((1 << builder->count % 8) - 1));
	return size;
}

/* Write the headers, and give the array its final place at dest. */
static SC_ALWAYS_INLINE char *
finish(const ScValueType *type, ArrayBuilder *builder, char *dest)
{
	const ScArrayType *array = type->state;
	char *payload = builder->start + SC_VARLENA_HEADER;
	size_t data_offset = 0;
	size_t size;

	builder->end = sc_align(builder->end, array->element_alignment);
	if (builder->has_nulls)
		data_offset = HEADERS_SIZE + insert_bitmap(builder);
	*(ScArrayHeader *) payload = (ScArrayHeader){
		.ndimensions = builder->count > 0,
		.data_offset = (int32_t) data_offset,
		.element_type = array->element_oid,
		.count = (int32_t) builder->count,
		.lower_bound = 1,
	};
	size = builder->count > 0 ? (size_t) (builder->end - payload)
							  : SC_EMPTY_ARRAY_SIZE;

	if (size > SC_ARRAY_MAX_ROOM)
		return NULL;
	return sc_finish_varlena(dest, payload, size, type->packable);
}

char *
sc_parse_array(const ScValueType *type, const char *text, size_t len,
			   char *dest, ScValueRoom *room)
{
	const ScArrayType *array = type->state;
	const char *end = text + len - 1;

	/* Each element takes two bytes of text at least, with its comma. */
	size_t bitmap_room = len / 16 + 8;
	size_t gap = bitmap_room + 8 + SC_PADDING;
	size_t reserved = gap + len + SC_PADDING + bitmap_room;
	ArrayBuilder builder = {.bitmap_room = bitmap_room};

	if (len < 2 || len > SC_ARRAY_MAX_TEXT || *text != '{' || *end != '}')
		return NULL;
	if ((size_t) (room->limit - dest) < 8 + HEADERS_SIZE + reserved)
		return sc_array_needs_room(room, dest, 8 + HEADERS_SIZE + reserved);

	builder.start = sc_align(dest, sc_max(array->element_alignment, 4));
	builder.end = builder.start + HEADERS_SIZE;
	builder.limit = room->limit - reserved;
	builder.unescaped = builder.limit + gap;
	builder.bitmap = (uint8_t *) room->limit - bitmap_room;

	/* At the top of the loop, text is at the opening brace or at a comma. */
	while (len > 2 && text < end)
	{
		Element element;

		text = read_element(type->settings, text + 1, end, builder.unescaped,
							&element);
		if (sc_unlikely(text == NULL || ((*text != ',') & (text != end))))
			return NULL;
		if (sc_unlikely(element.text == NULL))
			add_null(&builder);
		else if (sc_unlikely(!add_value(&builder, &array->element, element)))
			return builder.missing > 0
					   ? sc_array_needs_room(room, dest, builder.missing)
					   : NULL;
		builder.count++;
	}
	return finish(type, &builder, dest);
}

/*-------------------------------------------------------------------------
 *
 * array_print.c
 *	  Printing a one-dimensional array as array_out() does.
 *
 * Arrays of more dimensions, and those whose lower bound is not 1, are
 * declined.  So is one whose elements do not lie within it.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/array.h"
#include "value/number/decimal.h"

/* Would the text be taken for a NULL, or for part of the array's syntax? */
static SC_ALWAYS_INLINE bool
needs_quotes(const char *text, size_t len)
{
	for (size_t done = 0; done < len; done += sizeof(ScBytes))
	{
		ScBytes bytes = sc_bytes_load(text + done);
		ScBytes white = (ScBytes) ((bytes == ' ') |
								   ((ScBytes) (bytes - '\t') <= '\r' - '\t'));
		ScBytes syntax = (ScBytes) ((bytes == ',') | (bytes == '{') |
									(bytes == '}') | (bytes == '"') |
									(bytes == '\\'));
		uint32_t found = sc_bytes_mask(white | syntax);

		if (found != 0 && done + __builtin_ctz(found) < len)
			return true;
	}
	return len == 0 || (sc_unlikely(sc_is_word(text, 4, "null")) && len == 4);
}

/*
 * Quote a text where it stands, which takes up to 2 * len + 2 bytes.  It is
 * rewritten from its end, so that no byte is overwritten before it has moved.
 */
static char *
quote_in_place(char *text, size_t len)
{
	size_t escapes = 0;
	char *end;

	for (size_t i = 0; i < len; i++)
		escapes += (text[i] == '"') | (text[i] == '\\');
	end = text + len + escapes + 2;
	end[-1] = '"';
	for (char *out = end - 1; escapes > 0;)
	{
		char c = text[--len];

		*--out = c;
		if (c == '"' || c == '\\')
		{
			*--out = '\\';
			escapes--;
		}
	}
	memmove(text + 1, text, len);
	*text = '"';
	return end;
}

/*
 * Print an element's payload, with room after it for one more byte.  On
 * failure, *missing is the room that was lacking, or zero if it is declined.
 */
static SC_ALWAYS_INLINE char *
print_element(const ScArrayType *array, const char *stored, size_t size,
			  char *dest, char *limit, size_t *missing)
{
	const ScValueType *type = &array->element;
	size_t len = 2 * size + type->slack;
	char *end;

	if (sc_unlikely(limit - dest <= (ptrdiff_t) len))
	{
		*missing = len + 1;
		return NULL;
	}
	if (sc_likely(type->print != NULL))
		end = type->print(type, stored, size, dest);
	else
	{
		ScValueRoom room = {limit - 1, 0};

		end = type->print_growing(type, stored, size, dest, &room);
		*missing = room.wanted;
	}
	if (!array->may_need_quotes || end == NULL ||
		!needs_quotes(dest, end - dest))
		return end;

	len = end - dest;
	if ((size_t) (limit - dest) <= 2 * len + 2)
	{
		*missing = 2 * len + 3;
		return NULL;
	}
	return quote_in_place(dest, len);
}

char *
sc_print_array(const ScValueType *type, const char *stored, size_t size,
			   char *dest, ScValueRoom *room)
{
	const ScArrayType *array = type->state;
	const char *bitmap;
	size_t offset;
	ScArrayHeader header;
	char *out = dest;

	/* The padding makes it safe to read a whole header from any value. */
	memcpy(&header, stored, sizeof(header));
	if (room->limit - dest < 2)
		return sc_array_needs_room(room, dest, 2);
	if (size >= SC_EMPTY_ARRAY_SIZE && header.ndimensions == 0)
		return sc_put(dest, sc_load("{}", 2), 2);
	if (header.lower_bound != 1 ||
		!sc_array_find_elements(array, stored, size, &bitmap, &offset))
		return NULL;

	*out++ = '{';
	for (size_t i = 0; i < (size_t) header.count; i++)
	{
		const char *element;
		size_t element_size;
		size_t missing = 0;

		if (sc_array_is_null(bitmap, i))
		{
			if (room->limit - out < 5)
				return sc_array_needs_room(room, dest, 5);
			out = sc_put(out, sc_load("NULL", 4), 4);
			*out++ = ',';
			continue;
		}
		element = sc_array_next_element(array, stored, size, &offset,
										&element_size);
		if (sc_unlikely(element == NULL))
			return NULL;
		out = print_element(array, element, element_size, out, room->limit,
							&missing);
		if (sc_unlikely(out == NULL))
			return missing > 0 ? sc_array_needs_room(room, dest, missing)
							   : NULL;
		*out++ = ',';
	}
	out[-1] = '}';
	return out;
}

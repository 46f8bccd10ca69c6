/*-------------------------------------------------------------------------
 *
 * array.c
 *	  The binary form of one-dimensional arrays, built on that of their
 *	  elements.
 *
 * It starts with 32-bit numbers: how many dimensions there are, whether there
 * are NULLs, the elements' type, and each dimension's length and lower bound.
 * Each element then has its length before it, or -1 for a NULL.  The flag for
 * NULLs need not be true.  value/array.h has the stored form.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/array.h"
#include "value/binary/binary.h"

#define WORD ((size_t) 4)
#define EMPTY_SIZE (3 * WORD)
#define HEADER_SIZE (5 * WORD)
#define NULL_LENGTH UINT32_MAX

/* Types from this OID on have other numbers in other databases. */
#define FIRST_UNSTABLE_OID 10000

/* Read the header, and return where the elements start, or NULL to decline. */
static const char *
read_header(const ScArrayType *array, const char *wire, size_t len,
			size_t *count)
{
	uint32_t ndimensions = sc_load_big(wire, WORD);
	uint32_t oid = sc_load_big(wire + 2 * WORD, WORD);
	size_t size = ndimensions == 0 ? EMPTY_SIZE : HEADER_SIZE;

	if (len < size || len > SC_ARRAY_MAX_TEXT || ndimensions > 1 ||
		sc_load_big(wire + WORD, WORD) > 1 ||
		(oid != array->element_oid && oid < FIRST_UNSTABLE_OID &&
		 array->element_oid < FIRST_UNSTABLE_OID) ||
		(ndimensions == 1 && sc_load_big(wire + 4 * WORD, WORD) != 1))
		return NULL;
	*count = ndimensions == 0 ? 0 : sc_load_big(wire + 3 * WORD, WORD);
	return wire + size;
}

/* Do that many elements fill the rest exactly?  If so, is any of them NULL? */
static bool
check_lengths(const char *wire, const char *end, size_t count, bool *has_nulls)
{
	*has_nulls = false;
	for (; count > 0; count--)
	{
		size_t len = sc_load_big(wire, WORD);

		*has_nulls |= len == NULL_LENGTH;
		len = WORD + (len == NULL_LENGTH ? 0 : len);
		if (len > (size_t) (end - wire))
			return false;
		wire += len;
	}
	return wire == end;
}

/*
 * Convert an element in either direction, by whichever function it has.  A
 * fixed one needs "most" bytes.  On failure, *missing is the room that was
 * lacking, or zero if the element is declined.
 */
static SC_ALWAYS_INLINE char *
convert(const ScValueType *type, ScParse *fixed, ScParseGrowing *growing,
		const char *source, size_t len, size_t most, char *dest, char *limit,
		size_t *missing)
{
	ScValueRoom room = {limit, 0};

	*missing = 0;
	if (sc_unlikely(limit - dest < (ptrdiff_t) most))
	{
		*missing = most;
		return NULL;
	}
	if (sc_likely(fixed != NULL))
		return fixed(type, source, len, dest);
	dest = growing(type, source, len, dest, &room);
	*missing = room.wanted;
	return dest;
}

char *
sc_receive_array(const ScValueType *type, const char *wire, size_t len,
				 char *dest, ScValueRoom *room)
{
	const ScArrayType *array = type->state;
	const ScValueType *element = &array->element;
	const char *end = wire + len;
	size_t count;
	size_t headers_size = SC_VARLENA_HEADER + sizeof(ScArrayHeader);
	bool has_nulls;
	char *payload;
	char *bitmap;
	char *out;

	wire = read_header(array, wire, len, &count);
	if (wire == NULL || !check_lengths(wire, end, count, &has_nulls))
		return NULL;
	if (has_nulls)
		headers_size += (count + 63) / 64 * 8;

	/* The alignment at each end takes less than eight bytes. */
	if (!sc_has_room(room, dest, headers_size + 16))
		return NULL;
	payload = sc_align(dest, sc_max(array->element_alignment, 4)) +
			  SC_VARLENA_HEADER;
	*(ScArrayHeader *) payload = (ScArrayHeader){
		.ndimensions = count > 0,
		.data_offset = has_nulls ? (int32_t) headers_size : 0,
		.element_type = array->element_oid,
		.count = (int32_t) count,
		.lower_bound = 1,
	};
	if (count == 0)
		return sc_finish_varlena(dest, payload, SC_EMPTY_ARRAY_SIZE,
								 type->packable);

	bitmap = payload + sizeof(ScArrayHeader);
	out = payload - SC_VARLENA_HEADER + headers_size;
	memset(bitmap, 0, out - bitmap);
	for (size_t i = 0; i < count; i++)
	{
		size_t missing;

		len = sc_load_big(wire, WORD);
		wire += WORD;
		if (len == NULL_LENGTH)
			continue;
		if (has_nulls)
			((uint8_t *) bitmap)[i / 8] |= 1 << i % 8;
		out = convert(element, element->parse, element->parse_growing, wire,
					  len, len + element->slack, out, room->limit - 8,
					  &missing);
		if (sc_unlikely(out == NULL))
			return missing > 0 ? sc_array_needs_room(room, dest, missing)
							   : NULL;
		wire += len;
	}

	out = sc_align(out, array->element_alignment);
	if ((size_t) (out - payload) > SC_ARRAY_MAX_ROOM)
		return NULL;
	return sc_finish_varlena(dest, payload, out - payload, type->packable);
}

char *
sc_send_array(const ScValueType *type, const char *stored, size_t size,
			  char *dest, ScValueRoom *room)
{
	const ScArrayType *array = type->state;
	const ScValueType *element = &array->element;
	const char *bitmap;
	size_t offset;
	ScArrayHeader header;
	char *out;

	/* The padding makes it safe to read a whole header from any value. */
	memcpy(&header, stored, sizeof(header));
	if (size < SC_EMPTY_ARRAY_SIZE ||
		header.element_type != array->element_oid ||
		!sc_has_room(room, dest, HEADER_SIZE))
		return NULL;
	out = sc_put_big(dest, header.ndimensions, WORD);
	out = sc_put_big(out, header.data_offset != 0, WORD);
	out = sc_put_big(out, header.element_type, WORD);
	if (header.ndimensions == 0)
		return out;
	if (!sc_array_find_elements(array, stored, size, &bitmap, &offset))
		return NULL;
	out = sc_put_big(out, header.count, WORD);
	out = sc_put_big(out, header.lower_bound, WORD);

	for (size_t i = 0; i < (size_t) header.count; i++)
	{
		char *start = out + WORD;
		const char *payload;
		size_t len;
		size_t missing;

		if (start > room->limit)
			return sc_array_needs_room(room, dest, WORD);
		if (sc_array_is_null(bitmap, i))
		{
			out = sc_put_big(out, NULL_LENGTH, WORD);
			continue;
		}
		payload = sc_array_next_element(array, stored, size, &offset, &len);
		if (sc_unlikely(payload == NULL))
			return NULL;
		out = convert(element, element->print, element->print_growing, payload,
					  len, 2 * len + element->slack, start, room->limit,
					  &missing);
		if (sc_unlikely(out == NULL))
			return missing > 0 ? sc_array_needs_room(room, dest, missing)
							   : NULL;
		sc_put_big(start - WORD, out - start, WORD);
	}
	return out;
}

/*-------------------------------------------------------------------------
 *
 * array.h
 *	  Fast paths for one-dimensional arrays, built on those of their elements.
 *
 * After its varlena header, such an array is stored as:
 *
 *	| ScArrayHeader | null bitmap, if there are NULLs | elements ...
 *
 * The bitmap has a bit set for each element that is present, and is padded to
 * eight bytes.  Each element is padded to its alignment, the last one too, and
 * a varlena element always has a four-byte header.  Offsets count from where
 * the array's own four-byte header would start, even if it has a short one.
 * An empty array has no dimensions, and so it ends after element_type.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_ARRAY_H
#define SC_VALUE_ARRAY_H

#include "value/base/digits.h"
#include "value/base/families.h"

/*
 * An array is declined if its text is longer than SC_ARRAY_MAX_TEXT, or if
 * SC_ARRAY_MAX_ROOM is not enough for the result.  That leaves every array
 * that is anywhere near one of the server's limits to the server.
 */
#define SC_ARRAY_MAX_TEXT ((size_t) 32 * 1024 * 1024)
#define SC_ARRAY_MAX_ROOM ((size_t) 256 * 1024 * 1024)

typedef struct ScArrayHeader
{
	int32_t ndimensions;
	int32_t data_offset; /* zero if there is no null bitmap */
	uint32_t element_type;
	int32_t count;
	int32_t lower_bound;
} ScArrayHeader;

#define SC_EMPTY_ARRAY_SIZE offsetof(ScArrayHeader, count)

/* This is the "state" of an array column. */
typedef struct ScArrayType
{
	ScValueType element;
	uint32_t element_oid;
	int32_t element_size; /* -1 for a varlena */
	uint32_t element_alignment;

	/* Might an element's text need quotes?  If not, it is not searched. */
	bool may_need_quotes;
} ScArrayType;

extern ScParseGrowing sc_parse_array;
extern ScPrintGrowing sc_print_array;

/*
 * Give up for lack of room, when "missing" more bytes are needed at least.
 * The request more than doubles, so that all the attempts together cost only a
 * few times as much as the last.
 */
static inline char *
sc_array_needs_room(ScValueRoom *room, const char *dest, size_t missing)
{
	size_t wanted = 2 * (size_t) (room->limit - dest) + missing;

	if (wanted <= SC_ARRAY_MAX_ROOM)
		room->wanted = wanted;
	return NULL;
}

/*
 * Find the null bitmap, if any, and the offset of the first element in an
 * array's payload.  Returns false unless it is a sound array of one dimension.
 */
static inline bool
sc_array_find_elements(const ScArrayType *array, const char *stored,
					   size_t size, const char **bitmap, size_t *offset)
{
	ScArrayHeader header;

	memcpy(&header, stored, sizeof(header));
	*bitmap = NULL;
	*offset = sizeof(header);
	if (size < sizeof(header) || header.ndimensions != 1 ||
		header.count <= 0 || header.element_type != array->element_oid)
		return false;
	if (header.data_offset == 0)
		return true;
	*bitmap = stored + sizeof(header);
	*offset = (size_t) header.data_offset - SC_VARLENA_HEADER;
	return *offset <= size &&
		   *offset >= sizeof(header) + ((size_t) header.count + 7) / 8;
}

static inline bool
sc_array_is_null(const char *bitmap, size_t index)
{
	return bitmap != NULL &&
		   ((uint8_t) bitmap[index / 8] >> index % 8 & 1) == 0;
}

/*
 * Find the payload of the element at *offset in the array's own payload, and
 * step over the element.  Returns NULL if it is not stored in the usual way.
 */
static SC_ALWAYS_INLINE const char *
sc_array_next_element(const ScArrayType *array, const char *stored,
					  size_t size, size_t *offset, size_t *element_size)
{
	const char *element = stored + *offset;
	size_t whole = (size_t) array->element_size;
	size_t header = 0;

	if (array->element_size < 0)
	{
		uint32_t word;

		header = SC_VARLENA_HEADER;
		if (sc_unlikely(*offset + header > size))
			return NULL;

		/* The two low bits are set only in short and compressed values. */
		word = sc_load(element, SC_VARLENA_HEADER);
		whole = word >> 2;
		if (sc_unlikely((word & 3) != 0 || whole < header))
			return NULL;
	}
	if (sc_unlikely(*offset + whole > size))
		return NULL;
	*offset += whole + (-whole & (array->element_alignment - 1));
	*element_size = whole - header;
	return element + header;
}

#endif /* SC_VALUE_ARRAY_H */

/*-------------------------------------------------------------------------
 *
 * pgvector.c
 *	  Fast paths for the type "vector" of the pgvector extension.
 *
 * Its text is a list of finite reals in square brackets.  Its payload is their
 * number in 16 bits, 16 bits of zeroes, and the reals.  Its typmod, if any, is
 * the number that there must be.  pgvector_bind.c recognizes the type.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/digits.h"
#include "value/base/families.h"
#include "value/base/vector.h"

/* This is pgvector's own limit, VECTOR_MAX_DIM. */
#define MAX_DIMENSIONS 16000

#define HEADER_SIZE 4
#define REAL_SIZE 4

/* Infinities and NaNs are the reals in which all of these bits are set. */
#define EXPONENT_BITS 0x7F800000

/* The longest text of a real is like -1.17549435e-38, and a comma follows. */
#define MAX_REAL_TEXT 16

/* The search needs no bound, since the text ends in a bracket. */
static inline const char *
find_real_end(const char *text)
{
	for (;; text += 2 * sizeof(ScBytes))
	{
		ScBytes low = sc_bytes_load(text);
		ScBytes high = sc_bytes_load(text + sizeof(ScBytes));
		uint32_t found =
			sc_bytes_mask((ScBytes) ((low == ',') | (low == ']'))) |
			sc_bytes_mask((ScBytes) ((high == ',') | (high == ']'))) << 16;

		if (sc_likely(found != 0))
			return text + __builtin_ctz(found);
	}
}

char *
sc_parse_pgvector(const ScValueType *type, const char *text, size_t len,
				  char *dest, ScValueRoom *room)
{
	const char *end = text + len - 1;

	/* Each real takes two bytes of text at least, with its comma. */
	size_t most = sc_min(len / 2, MAX_DIMENSIONS);
	size_t needed = SC_VARLENA_OVERHEAD + HEADER_SIZE + REAL_SIZE * most;
	size_t count = 0;
	char *payload;
	char *out;

	if (len < 3 || *text != '[' || *end != ']')
		return NULL;
	if ((size_t) (room->limit - dest) < needed)
	{
		room->wanted = needed;
		return NULL;
	}

	/* The reals are stored where they belong if the header is a long one. */
	payload = sc_align(dest, SC_VARLENA_HEADER) + SC_VARLENA_HEADER;
	out = payload + HEADER_SIZE;
	for (; text < end; count++)
	{
		const char *start = text + 1 + (text[1] == ' ');

		text = find_real_end(start);
		if (sc_unlikely(count == most || (*text == ']') != (text == end)))
			return NULL;
		out = sc_parse_float4(type, start, text - start, out);
		if (sc_unlikely(out == NULL || (~sc_load(out - REAL_SIZE, REAL_SIZE) &
										EXPONENT_BITS) == 0))
			return NULL;
	}
	if (type->typmod != -1 && (size_t) type->typmod != count)
		return NULL;

	sc_put(payload, count, HEADER_SIZE);
	return sc_finish_varlena(dest, payload, out - payload, type->packable);
}

char *
sc_print_pgvector(const ScValueType *type, const char *stored, size_t size,
				  char *dest, ScValueRoom *room)
{
	size_t count = sc_load(stored, HEADER_SIZE);
	size_t needed = 1 + MAX_REAL_TEXT * count;

	if (count - 1 >= MAX_DIMENSIONS || size != HEADER_SIZE + REAL_SIZE * count)
		return NULL;
	if ((size_t) (room->limit - dest) < needed)
	{
		room->wanted = needed;
		return NULL;
	}

	*dest++ = '[';
	for (size_t offset = HEADER_SIZE; offset < size; offset += REAL_SIZE)
	{
		dest = sc_print_float4(type, stored + offset, REAL_SIZE, dest);
		*dest++ = ',';
	}
	dest[-1] = ']';
	return dest;
}

/*-------------------------------------------------------------------------
 *
 * tsvector_print.c
 *	  Printing a tsvector as tsvectorout() does.
 *
 * One whose data is not in the order of its entries is declined, since only
 * that order bounds the length of the text.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/digits.h"
#include "value/base/vector.h"
#include "value/tsvector.h"

#define COUNT_SIZE 4

/* The two bytes of a position can take seven, as in ",16383A". */
#define MOST_GROWTH 4

/* Write a lexeme in quotes, with each quote and backslash doubled. */
static SC_ALWAYS_INLINE char *
put_lexeme(char *dest, const char *text, size_t len)
{
	*dest++ = '\'';
	while (len > 0)
	{
		ScBytes bytes = sc_bytes_load(text);
		uint32_t found = sc_bytes_mask(
			(ScBytes) ((bytes == '\'') | (bytes == '\\')));
		size_t piece = sc_min(len, sizeof(ScBytes));
		size_t plain = __builtin_ctz(found | 1 << piece);

		sc_bytes_put(dest, bytes);
		if (sc_unlikely(plain < piece))
		{
			piece = plain + 1;
			dest[piece] = text[plain];
			dest++;
		}
		dest += piece;
		text += piece;
		len -= piece;
	}
	*dest++ = '\'';
	return dest;
}

static SC_ALWAYS_INLINE char *
put_positions(char *dest, const char *positions, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		uint32_t position = sc_load(positions + 2 * i, 2);
		uint32_t weight = position >> SC_WEIGHT_SHIFT;

		*dest++ = i == 0 ? ':' : ',';
		dest = sc_put_significant(dest,
								  sc_value_digits(position & SC_POSITION_MAX));

		/* The weight D goes without saying. */
		*dest = (char) ('D' - weight);
		dest += weight != 0;
	}
	return dest;
}

char *
sc_print_tsvector(const ScValueType *type, const char *stored, size_t size,
				  char *dest, ScValueRoom *room)
{
	size_t count = sc_load(stored, COUNT_SIZE);
	size_t data_offset = COUNT_SIZE + count * sizeof(ScLexemeEntry);
	const char *data;
	size_t used = 0;

	if (data_offset > size || !sc_has_room(room, dest, MOST_GROWTH * size))
		return NULL;
	data = stored + data_offset;
	size -= data_offset;

	for (size_t i = 0; i < count; i++)
	{
		ScLexemeEntry entry = sc_load(stored + COUNT_SIZE + i * sizeof(entry),
									  sizeof(entry));
		size_t offset = sc_lexeme_offset(entry);
		size_t len = sc_lexeme_len(entry);
		size_t positions = sc_lexeme_positions(entry);
		size_t npositions;

		if (sc_unlikely(offset < used || len == 0 || offset + len > size))
			return NULL;
		npositions = positions != 0 ? sc_load(data + positions, 2) : 0;
		used = positions != 0 ? positions + 2 + 2 * npositions : offset + len;
		if (sc_unlikely(used > size))
			return NULL;

		dest = put_lexeme(dest, data + offset, len);
		dest = put_positions(dest, data + positions + 2, npositions);
		*dest++ = ' ';
	}
	return dest - (count > 0);
}

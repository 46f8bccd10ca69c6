/*-------------------------------------------------------------------------
 *
 * tuple.c
 *	  The parts of building a tuple that are too rare to be inline.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "syntax/tuple.h"

/*
 * The server cannot form a tuple of a gigabyte.  With this much on top of
 * SC_LONGEST_BUILT_LINE we do not either, and so leave the verdict to it.
 */
#define MOST_GROWTH ((size_t) 192 * 1024 * 1024)

void
sc_tuple_start_bitmap(const ScLayout *layout, HeapTupleHeader header)
{
	size_t whole_bytes = layout->ncolumns / BITS_PER_BYTE;
	int odd_bits = layout->ncolumns % BITS_PER_BYTE;

	memset((char *) header + sc_header_size_with_nulls(layout) -
			   MAXIMUM_ALIGNOF,
		   0, MAXIMUM_ALIGNOF);
	memset(header->t_bits, 0xFF, whole_bytes);
	if (odd_bits > 0)
		header->t_bits[whole_bytes] = (1 << odd_bits) - 1;
}

/*
 * Every column can count on room for its text and its slack.  A growing parser
 * also gets what is left of the tuple's spare room.
 */
char *
sc_tuple_store_growing(const ScValueType *type, ScText text, char *dest,
					   ScTuple *tuple)
{
	size_t own = text.len + type->slack;
	ScValueRoom room = {dest + own + tuple->spare, 0};
	char *end = type->parse_growing(type, text.data, text.len, dest, &room);

	sc_assert(end == NULL || (end <= room.limit && room.wanted == 0));
	if (end != NULL && (size_t) (end - dest) > own)
	{
		size_t growth = (size_t) (end - dest) - own;

		if (tuple->grown + growth > MOST_GROWTH)
			return NULL;
		tuple->grown += growth;
		tuple->spare -= growth;
	}
	tuple->wanted += room.wanted;
	return end;
}

char *
sc_tuple_add_compressed(const ScLayout *layout, ScAheadCompressor compress,
						const ScRow *row, const char *limit)
{
	const struct ScCompressed **list = sc_compressed_list(row);
	char *end = (char *) (list + 1);

	sc_assert(end <= limit);
	*list = NULL;
	if (compress != NULL)
		*list = compress(layout->toast, (HeapTupleHeader) row->tuple, &end,
						 limit);
	return end;
}

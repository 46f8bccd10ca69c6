/*-------------------------------------------------------------------------
 *
 * merge.c
 *	  Putting the missing values into a tuple that has been built without them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"

#include "read/merge.h"
#include "value/store.h"

/* Anything longer is left to heap_form_tuple(), which knows the limits. */
#define LONGEST_VALUE BLCKSZ

static inline bool
lacks(HeapTupleHeader header, int column)
{
	return (header->t_infomask & HEAP_HASNULL) != 0 &&
		   att_isnull(column, header->t_bits);
}

void
sc_tuple_nulls(const HeapTupleData *tuple, int natts, bool *nulls)
{
	for (int i = 0; i < natts; i++)
		nulls[i] = lacks(tuple->t_data, i);
}

static inline size_t
alignment_of(Form_pg_attribute attr)
{
	return attr->attalign == TYPALIGN_INT	   ? ALIGNOF_INT
		   : attr->attalign == TYPALIGN_DOUBLE ? ALIGNOF_DOUBLE
		   : attr->attalign == TYPALIGN_SHORT  ? ALIGNOF_SHORT
											   : 1;
}

/* The bytes of a new value, or zero if it is not one that we can store. */
static size_t
size_of_value(Form_pg_attribute attr, Datum value)
{
	const char *bytes;

	if (attr->attlen != -1)
		return Max(attr->attlen, 0);
	bytes = DatumGetPointer(value);
	if (VARATT_IS_EXTERNAL(bytes) || VARATT_IS_COMPRESSED(bytes))
		return 0;
	return VARSIZE_ANY(bytes) <= LONGEST_VALUE ? VARSIZE_ANY(bytes) : 0;
}

static char *
append_value(char *dest, Form_pg_attribute attr, Datum value)
{
	const char *bytes = DatumGetPointer(value);
	size_t size = size_of_value(attr, value);

	if (attr->attbyval)
	{
		dest = sc_align(dest, alignment_of(attr));
		store_att_byval(dest, value, attr->attlen);
		return dest + size;
	}

	if (attr->attlen == -1 && attr->attstorage != TYPSTORAGE_PLAIN &&
		VARATT_CAN_MAKE_SHORT(bytes))
	{
		size -= VARHDRSZ;
		bytes += VARHDRSZ;
		dest = sc_store_varlena_header(dest, size, true);
	}
	else if (attr->attlen != -1 || !VARATT_IS_SHORT(bytes))
		dest = sc_align(dest, alignment_of(attr));
	return (char *) memcpy(dest, bytes, size) + size;
}

/* Move the next value of the built tuple, whose memory is padded. */
static inline char *
append_built(char *dest, Form_pg_attribute attr, const char **source)
{
	const char *from = *source;
	size_t size;

	/* Padding is zero, which no short header is. */
	if (attr->attlen == -1 && VARATT_IS_1B(from))
		size = VARSIZE_1B(from);
	else
	{
		size_t alignment = alignment_of(attr);

		from += -(uintptr_t) from & (alignment - 1);
		dest = sc_align(dest, alignment);
		size = attr->attlen == -1 ? VARSIZE_4B(from) : (size_t) attr->attlen;
	}
	*source = from + size;
	return sc_copy_padded(dest, from, size);
}

/* Start a tuple with room for all the values, or return NULL. */
static HeapTupleHeader
start_tuple(const HeapTupleData *built, TupleDesc desc, const Datum *values,
			const bool *nulls)
{
	size_t room = built->t_len + (size_t) desc->natts * MAXIMUM_ALIGNOF;
	uint16 infomask = built->t_data->t_infomask & HEAP_HASVARWIDTH;
	size_t header_size = SizeofHeapTupleHeader;
	HeapTupleHeader header;

	for (int i = 0; i < desc->natts; i++)
	{
		if (nulls[i])
			infomask |= HEAP_HASNULL;
		else if (lacks(built->t_data, i))
		{
			Form_pg_attribute attr = TupleDescAttr(desc, i);
			size_t size = size_of_value(attr, values[i]);

			if (size == 0)
				return NULL;
			room += size;
			infomask |= attr->attlen < 0 ? HEAP_HASVARWIDTH : 0;
		}
	}

	if (infomask & HEAP_HASNULL)
		header_size += BITMAPLEN(desc->natts);
	header = palloc(MAXALIGN(header_size) + room + SC_PADDING);
	memset(header, 0, MAXALIGN(header_size));
	memcpy(header, built->t_data, SizeofHeapTupleHeader);
	header->t_infomask = infomask;
	header->t_hoff = (uint8) MAXALIGN(header_size);
	return header;
}

bool
sc_merge_values(HeapTuple tuple, TupleDesc desc, const Datum *values,
				const bool *nulls)
{
	HeapTupleHeader built = tuple->t_data;
	const char *source = (char *) built + built->t_hoff;
	Form_pg_attribute attrs = TupleDescAttr(desc, 0);
	const int natts = desc->natts;
	HeapTupleHeader header;
	bool has_nulls;
	char *dest;

	if (tuple->t_len > LONGEST_VALUE)
		return false;
	header = start_tuple(tuple, desc, values, nulls);
	if (header == NULL)
		return false;

	has_nulls = (header->t_infomask & HEAP_HASNULL) != 0;
	dest = (char *) header + header->t_hoff;
	for (int i = 0; i < natts; i++)
	{
		Assert(lacks(built, i) || !nulls[i]);
		if (nulls[i])
			continue;
		if (has_nulls)
			header->t_bits[i / BITS_PER_BYTE] |= 1 << (i % BITS_PER_BYTE);
		dest = lacks(built, i) ? append_value(dest, &attrs[i], values[i])
							   : append_built(dest, &attrs[i], &source);
	}

	Assert(source == (char *) built + tuple->t_len);
	tuple->t_data = header;
	tuple->t_len = (uint32) (dest - (char *) header);
	return true;
}

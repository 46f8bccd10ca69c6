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
#include "port/pg_bswap.h"

#include "read/merge.h"
#include "value/base/store.h"

/* A longer tuple, or more new bytes than this, goes to heap_form_tuple(). */
#define MOST_BYTES BLCKSZ

void
sc_tuple_nulls(const HeapTupleData *tuple, int natts, bool *nulls)
{
	const uint8 *bits = tuple->t_data->t_bits;

	if (!HeapTupleHasNulls(tuple))
	{
		memset(nulls, false, natts * sizeof(bool));
		return;
	}

	/* The product has bit k of its factor at the top of byte 7 - k. */
	for (int i = 0; i < natts; i += BITS_PER_BYTE)
	{
		uint64 lacking = (uint8) ~bits[i / BITS_PER_BYTE];
		uint64 spread = pg_bswap64(
			(lacking * UINT64CONST(0x8040201008040201)) >> 7 &
			UINT64CONST(0x0101010101010101));

		memcpy(nulls + i, &spread, sizeof(spread));
	}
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
	return VARSIZE_ANY(bytes);
}

static char *
append_value(char *dest, Form_pg_attribute attr, Datum value, size_t size)
{
	const char *bytes = DatumGetPointer(value);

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

/*
 * Put a header before the data, and copy both to a chunk of just their size.
 */
static void
finish_tuple(HeapTuple tuple, const char *data, size_t len, int natts,
			 const bool *nulls, uint16 infomask)
{
	size_t header_size = MAXALIGN(
		SizeofHeapTupleHeader +
		(infomask & HEAP_HASNULL ? BITMAPLEN(natts) : 0));
	HeapTupleHeader header = palloc(header_size + len);

	memset((char *) header + header_size - MAXIMUM_ALIGNOF, 0,
		   MAXIMUM_ALIGNOF);
	memcpy(header, tuple->t_data, SizeofHeapTupleHeader);
	header->t_infomask = infomask;
	header->t_hoff = (uint8) header_size;
	if (infomask & HEAP_HASNULL)
	{
		memset(header->t_bits, 0, BITMAPLEN(natts));
		for (int i = 0; i < natts; i++)
			header->t_bits[i / BITS_PER_BYTE] |= !nulls[i]
												 << (i % BITS_PER_BYTE);
	}
	memcpy((char *) header + header_size, data, len);

	tuple->t_data = header;
	tuple->t_len = (uint32) (header_size + len);
}

bool
sc_merge_values(HeapTuple tuple, TupleDesc desc, const bool *lacking,
				const Datum *values, const bool *nulls)
{
	union
	{
		char bytes[2 * MOST_BYTES + MaxTupleAttributeNumber * MAXIMUM_ALIGNOF +
				   SC_PADDING];
		double force_alignment;
	} data;
	const char *source = (char *) tuple->t_data + tuple->t_data->t_hoff;
	Form_pg_attribute attr = TupleDescAttr(desc, 0);
	const int natts = desc->natts;
	uint16 infomask = tuple->t_data->t_infomask & HEAP_HASVARWIDTH;
	char *dest = data.bytes;
	size_t added = 0;

	if (tuple->t_len > MOST_BYTES)
		return false;

	for (int i = 0; i < natts; i++, attr++)
	{
		if (likely(!lacking[i]))
			dest = append_built(dest, attr, &source);
		else if (nulls[i])
			infomask |= HEAP_HASNULL;
		else
		{
			size_t size = size_of_value(attr, values[i]);

			added += size;
			if (size == 0 || added > MOST_BYTES)
				return false;
			dest = append_value(dest, attr, values[i], size);
			infomask |= attr->attlen < 0 ? HEAP_HASVARWIDTH : 0;
		}
	}

	Assert(source == (char *) tuple->t_data + tuple->t_len);
	finish_tuple(tuple, data.bytes, (size_t) (dest - data.bytes), natts, nulls,
				 infomask);
	return true;
}

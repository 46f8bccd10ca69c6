/*-------------------------------------------------------------------------
 *
 * tuple.h
 *	  Building heap tuples straight from records.
 *
 * Each value is parsed into its place in the tuple.  What no fast path takes
 * is left NULL for the backend to fill in, see read/row.c.  The header comes
 * last, since its size depends on whether there are NULLs:
 *
 *	| room for the largest header | data ...
 *	     | header, if no NULLs    |
 *
 * This uses the server's declarations but none of its code, and runs on helper
 * threads.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_TUPLE_H
#define SC_SYNTAX_TUPLE_H

#include "access/heaptoast.h"
#include "access/htup_details.h"

#include "syntax/layout.h"
#include "value/base/store.h"

/* Longer lines are left to the input functions, which know their limits. */
#define SC_LONGEST_BUILT_LINE ((size_t) 768 * 1024 * 1024)

#define SC_PLAIN_HEADER_SIZE MAXALIGN(SizeofHeapTupleHeader)

/* A tuple in the making. */
typedef struct ScTuple
{
	char *data;
	HeapTupleHeader with_nulls; /* where the header goes if there are any */
	char *scratch; /* room for as many bytes as the record has, padded */
	bool has_nulls;
	int varwidth_values;
	uint32 flags;  /* SC_ROW_* */
	size_t spare;  /* what growing parsers may take beyond their text */
	size_t grown;  /* how much of that they have taken */
	size_t wanted; /* how much more they have asked for */
} ScTuple;

/*
 * A syntax's part in building a tuple.  For each column in order, it calls
 * sc_tuple_store() with a text that is no longer than what it was made from,
 * or else sc_tuple_leave_null().  It returns the end of the data.  It may add
 * to tuple->flags, and may be called more than once for a record.
 */
typedef char *(*ScRecordStorer)(const ScLayout *layout, const ScBatch *batch,
								const ScRecordView *record, ScTuple *tuple);

static inline size_t
sc_header_size_with_nulls(const ScLayout *layout)
{
	return MAXALIGN(SizeofHeapTupleHeader + BITMAPLEN(layout->ncolumns));
}

/* Mark every column as present, and clear the padding after the bitmap. */
extern void sc_tuple_start_bitmap(const ScLayout *layout,
								  HeapTupleHeader header);

extern char *sc_tuple_store_growing(const ScValueType *type, ScText text,
									char *dest, ScTuple *tuple);

/* Store no value for a column, whose field is of this kind. */
static SC_ALWAYS_INLINE void
sc_tuple_leave_null(const ScLayout *layout, const ScColumn *column,
					ScFieldKind kind, ScTuple *tuple)
{
	size_t index = column - layout->columns;

	if (!tuple->has_nulls)
		sc_tuple_start_bitmap(layout, tuple->with_nulls);
	tuple->has_nulls = true;
	tuple->with_nulls->t_bits[index / BITS_PER_BYTE] &= ~(
		1 << (index % BITS_PER_BYTE));
	tuple->varwidth_values -= column->varwidth;

	if (kind != SC_FIELD_NULL || !column->null_is_plain)
		tuple->flags |= SC_ROW_INCOMPLETE;
}

/*
 * Append a value to the data, which so far ends at dest.  Returns the new end,
 * or NULL if no fast path takes the value.
 */
static SC_ALWAYS_INLINE char *
sc_tuple_store(const ScValueType *type, ScText text, char *dest,
			   ScTuple *tuple)
{
	if ((int64) text.len <= type->verbatim)
		return sc_store_varlena(dest, text.data, text.len, type->packable);
	if (likely(type->parse != NULL))
		return type->parse(type, text.data, text.len, dest);
	if (type->parse_growing != NULL)
		return sc_tuple_store_growing(type, text, dest, tuple);
	return NULL;
}

static SC_ALWAYS_INLINE HeapTupleHeader
sc_tuple_write_header(const ScLayout *layout, const ScTuple *tuple)
{
	HeapTupleHeader header = tuple->with_nulls;

	if (tuple->has_nulls)
		memset(header, 0, SizeofHeapTupleHeader);
	else
	{
		header = (HeapTupleHeader) (tuple->data - SC_PLAIN_HEADER_SIZE);
		memset(header, 0, SC_PLAIN_HEADER_SIZE);
	}

	header->t_ctid.ip_blkid.bi_hi = header->t_ctid.ip_blkid.bi_lo =
		PG_UINT16_MAX;
	header->t_infomask2 = (uint16) layout->ncolumns;
	header->t_infomask = (tuple->has_nulls ? HEAP_HASNULL : 0) |
						 (tuple->varwidth_values > 0 ? HEAP_HASVARWIDTH : 0);
	header->t_hoff = (uint8) (tuple->data - (char *) header);
	return header;
}

/*
 * A tuple that is long enough for TOAST is followed by a pointer to its values
 * that were compressed ahead of time, and then by those.  This keeps ScRow
 * small for the sake of short rows.
 */
static inline const struct ScCompressed **
sc_compressed_list(const ScRow *row)
{
	sc_assert(row->len > TOAST_TUPLE_THRESHOLD);
	return (const struct ScCompressed **) MAXALIGN(row->tuple + row->len);
}

/*
 * Write those, up to "limit", and return their end.  "compress" may be NULL.
 */
extern char *sc_tuple_add_compressed(const ScLayout *layout,
									 ScAheadCompressor compress,
									 const ScRow *row, const char *limit);

/*
 * The body of an ScTupleBuilder.  It is inline so that "store", a constant in
 * each caller, is too.
 */
static SC_ALWAYS_INLINE void
sc_build_tuples(const ScLayout *layout, ScBatch *batch, size_t budget,
				ScRecordStorer store)
{
	const size_t header_room = sc_header_size_with_nulls(layout);
	const size_t overhead = header_room + layout->slack + MAXIMUM_ALIGNOF +
							SC_PADDING;
	const ScTuple blank = {.varwidth_values = layout->varwidth_columns,
						   .flags = layout->always_incomplete
										? SC_ROW_INCOMPLETE
										: 0};
	const ScAheadCompressor compress = __atomic_load_n(&layout->compress_ahead,
													   __ATOMIC_ACQUIRE);
	ScRow *rows = sc_batch_rows(batch);
	uint32 i = batch->nbuilt;
	size_t used = 0;
	size_t extra = 0; /* what this record's parsers have asked for */

	while (i < batch->split.nrecords)
	{
		ScRecordView record = sc_batch_record(batch, i);
		size_t len = record.end - record.start;

		/* Room that is never written costs nothing, so be generous. */
		size_t spare = layout->grows ? 3 * len + BLCKSZ + extra : 0;
		size_t need = overhead + spare + 2 * len; /* a tuple, then scratch */
		ScTuple tuple = blank;
		char *start;
		char *header;
		char *end;

		/* Compressed values reuse the scratch, but lz4 asks for a bit more. */
		if (unlikely(compress != NULL))
			need += len / 128 + 4 * SC_PADDING;
		if (used > 0 && used + need > budget)
			break;

		/*
		 * A line that is sure to be refused is not worth the memory.  The
		 * buffer may move only while no row points into it.
		 */
		if (unlikely((record.flags & SC_RECORD_BAD_CHAR) ||
					 len > layout->max_line_size) ||
			(used == 0 &&
			 (len + extra > SC_LONGEST_BUILT_LINE ||
			  !sc_buffer_reserve(&batch->tuples, Max(need, budget)))))
		{
			rows[i++] = (ScRow){NULL, 0, len,
								SC_ROW_INCOMPLETE | SC_ROW_DOUBTFUL};
			extra = 0;
			continue;
		}

		start = batch->tuples.data + used;
		tuple.with_nulls = (HeapTupleHeader) start;
		tuple.data = start + header_room;
		tuple.scratch = start + overhead + spare + len;
		tuple.spare = spare;
		end = store(layout, batch, &record, &tuple);
		sc_assert(end >= tuple.data && end + SC_PADDING <= tuple.scratch);

		if (unlikely(tuple.wanted > 0))
		{
			extra += tuple.wanted;
			continue;
		}

		header = (char *) sc_tuple_write_header(layout, &tuple);
		rows[i++] = (ScRow){header, (uint32) (end - header), len, tuple.flags};
		if (unlikely((size_t) (end - header) > TOAST_TUPLE_THRESHOLD))
			end = sc_tuple_add_compressed(layout, compress, &rows[i - 1],
										  start + need);
		used += MAXALIGN(end - start);
		extra = 0;
	}
	batch->nbuilt = i;
}

#endif /* SC_SYNTAX_TUPLE_H */

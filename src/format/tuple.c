/*-------------------------------------------------------------------------
 *
 * tuple.c
 *	  Building heap tuples straight from records.
 *
 * Each value is parsed into its place in the tuple.  What no fast path takes
 * is left NULL for the backend to fill in, see row.c.  The header comes last,
 * since its size depends on whether there are NULLs:
 *
 *	| room for the largest header | data ...
 *	     | header, if no NULLs    |
 *
 * This uses the server's declarations but none of its code, and runs on helper
 * threads.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"

#include "format/layout.h"
#include "value/store.h"

/* Longer lines are left to the input functions, which know their limits. */
#define LONGEST_BUILT_LINE ((size_t) 768 * 1024 * 1024)

#define PLAIN_HEADER_SIZE MAXALIGN(SizeofHeapTupleHeader)

typedef struct Tuple
{
	char *data;
	HeapTupleHeader with_nulls; /* where the header goes if there are any */
	uint16 infomask;
	uint32 flags; /* SC_ROW_* */
} Tuple;

static size_t
header_size_with_nulls(const ScLayout *layout)
{
	return MAXALIGN(SizeofHeapTupleHeader + BITMAPLEN(layout->ncolumns));
}

static void
start_null_bitmap(const ScLayout *layout, HeapTupleHeader header)
{
	size_t whole_bytes = layout->ncolumns / BITS_PER_BYTE;
	int odd_bits = layout->ncolumns % BITS_PER_BYTE;

	memset((char *) header + header_size_with_nulls(layout) - MAXIMUM_ALIGNOF,
		   0, MAXIMUM_ALIGNOF);
	memset(header->t_bits, 0xFF, whole_bytes);
	if (odd_bits > 0)
		header->t_bits[whole_bytes] = (1 << odd_bits) - 1;
}

static SC_ALWAYS_INLINE void
leave_null(const ScLayout *layout, Tuple *tuple, int column)
{
	if (!(tuple->infomask & HEAP_HASNULL))
		start_null_bitmap(layout, tuple->with_nulls);
	tuple->infomask |= HEAP_HASNULL;
	tuple->with_nulls->t_bits[column / BITS_PER_BYTE] &= ~(
		1 << (column % BITS_PER_BYTE));
}

static SC_ALWAYS_INLINE char *
store_value(const ScValueType *type, ScText text, char *dest)
{
	if ((int64) text.len <= type->verbatim)
		return sc_store_varlena(dest, text.data, text.len, type->packable);
	return type->parse != NULL ? type->parse(type, text.data, text.len, dest)
							   : NULL;
}

/* Returns the end of the tuple. */
static SC_ALWAYS_INLINE char *
store_columns(const ScLayout *layout, const ScRecordView *record, Tuple *tuple,
			  char *scratch)
{
	const ScDialect dialect = *layout->dialect;
	const ScColumn *column = layout->columns;
	const int ncolumns = layout->ncolumns;
	const ScField special = dialect.trim ? ~(ScField) 0 : SC_FIELD_ENCODED;
	char *end = tuple->data;

	for (int i = 0; i < ncolumns; i++, column++)
	{
		ScFieldKind kind = SC_FIELD_NULL;
		char *stored = NULL;

		if (likely(column->field < record->nfields))
		{
			ScField field = record->fields[column->field];
			ScText text = sc_field_raw(&dialect, record, column->field);

			kind = SC_FIELD_VALUE;
			if (unlikely((field & special) || sc_may_be_marker(layout, text)))
				kind = sc_field_decode(layout, column, field, &text, scratch);
			if (likely(kind == SC_FIELD_VALUE))
				stored = store_value(&column->type, text, end);
		}

		if (likely(stored != NULL))
		{
			end = stored;
			tuple->infomask |= column->varwidth ? HEAP_HASVARWIDTH : 0;
			continue;
		}

		leave_null(layout, tuple, i);
		if (kind != SC_FIELD_NULL || !column->null_is_plain)
			tuple->flags |= SC_ROW_INCOMPLETE;
	}
	return end;
}

static SC_ALWAYS_INLINE HeapTupleHeader
write_header(const ScLayout *layout, const Tuple *tuple)
{
	HeapTupleHeader header = tuple->with_nulls;

	if (tuple->infomask & HEAP_HASNULL)
		memset(header, 0, SizeofHeapTupleHeader);
	else
	{
		header = (HeapTupleHeader) (tuple->data - PLAIN_HEADER_SIZE);
		memset(header, 0, PLAIN_HEADER_SIZE);
	}

	header->t_ctid.ip_blkid.bi_hi = header->t_ctid.ip_blkid.bi_lo =
		PG_UINT16_MAX;
	header->t_infomask2 = (uint16) layout->ncolumns;
	header->t_infomask = tuple->infomask;
	header->t_hoff = (uint8) (tuple->data - (char *) header);
	return header;
}

/* Might the record be anything but a row with the right number of fields? */
static SC_ALWAYS_INLINE bool
is_doubtful(const ScLayout *layout, const ScBatch *batch,
			const ScRecordView *record)
{
	return sc_unexpected_flags(layout, batch, record) != 0 ||
		   record->nfields != layout->nfields ||
		   record->end - record->start > layout->max_line_size ||
		   (layout->csv_marker && record->text[record->start] == '\\') ||
		   (layout->skip_empty_rows &&
			sc_record_is_empty(layout->dialect, record,
							   layout->dialect->trim));
}

void
sc_build_tuples(const ScLayout *layout, ScBatch *batch, size_t budget)
{
	const size_t header_room = header_size_with_nulls(layout);
	const size_t overhead = header_room + layout->slack + MAXIMUM_ALIGNOF +
							SC_PADDING;
	const uint32 usual_flags = layout->has_defaults ? SC_ROW_INCOMPLETE : 0;
	ScRow *rows = sc_batch_rows(batch);
	size_t used = 0;
	uint32 i;

	for (i = batch->nbuilt; i < batch->split.nrecords; i++)
	{
		ScRecordView record = sc_batch_record(batch, i);
		size_t len = record.end - record.start;
		size_t need = overhead + 2 * len; /* a tuple, then scratch space */
		Tuple tuple = {.flags = usual_flags};
		char *start;
		char *header;
		char *end;

		if (used > 0 && used + need > budget)
			break;
		if (is_doubtful(layout, batch, &record))
			tuple.flags |= SC_ROW_DOUBTFUL;

		if (used == 0 &&
			(len > LONGEST_BUILT_LINE ||
			 !sc_buffer_reserve(&batch->tuples, Max(need, budget))))
		{
			rows[i] = (ScRow){NULL, 0, len, tuple.flags | SC_ROW_INCOMPLETE};
			continue;
		}

		start = batch->tuples.data + used;
		tuple.with_nulls = (HeapTupleHeader) start;
		tuple.data = start + header_room;
		end = store_columns(layout, &record, &tuple, start + overhead + len);

		header = (char *) write_header(layout, &tuple);
		rows[i] = (ScRow){header, (uint32) (end - header), len, tuple.flags};
		used += MAXALIGN(end - start);
	}
	batch->nbuilt = i;
}

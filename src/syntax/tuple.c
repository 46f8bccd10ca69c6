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

#include "syntax/layout.h"
#include "value/store.h"

/* Longer lines are left to the input functions, which know their limits. */
#define LONGEST_BUILT_LINE ((size_t) 768 * 1024 * 1024)

#define PLAIN_HEADER_SIZE MAXALIGN(SizeofHeapTupleHeader)

typedef struct Tuple
{
	char *data;
	HeapTupleHeader with_nulls; /* where the header goes if there are any */
	char *scratch;				/* for decoding a field */
	ScField unusual; /* flags of a field that needs sc_field_decode() */
	bool has_nulls;
	int varwidth_values;
	uint32 flags; /* SC_ROW_* */
	size_t spare;
	size_t wanted;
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
leave_null(const ScLayout *layout, const ScColumn *column, ScFieldKind kind,
		   Tuple *tuple)
{
	size_t index = column - layout->columns;

	if (!tuple->has_nulls)
		start_null_bitmap(layout, tuple->with_nulls);
	tuple->has_nulls = true;
	tuple->with_nulls->t_bits[index / BITS_PER_BYTE] &= ~(
		1 << (index % BITS_PER_BYTE));
	tuple->varwidth_values -= column->varwidth;

	if (kind != SC_FIELD_NULL || !column->null_is_plain)
		tuple->flags |= SC_ROW_INCOMPLETE;
}

static pg_noinline char *
store_growing(const ScValueType *type, ScText text, char *dest, Tuple *tuple)
{
	size_t own = text.len + type->slack;
	ScValueRoom room = {dest + own + tuple->spare, 0};
	char *end = type->parse_growing(type, text.data, text.len, dest, &room);

	if (end != NULL && (size_t) (end - dest) > own)
		tuple->spare -= (size_t) (end - dest) - own;
	tuple->wanted += room.wanted;
	return end;
}

static SC_ALWAYS_INLINE char *
store_value(const ScValueType *type, ScText text, char *dest, Tuple *tuple)
{
	if ((int64) text.len <= type->verbatim)
		return sc_store_varlena(dest, text.data, text.len, type->packable);
	if (likely(type->parse != NULL))
		return type->parse(type, text.data, text.len, dest);
	return type->parse_growing != NULL ? store_growing(type, text, dest, tuple)
									   : NULL;
}

/* Store a column from its field.  Returns the end of the tuple so far. */
static SC_ALWAYS_INLINE char *
store_field(const ScLayout *layout, const ScColumn *column, ScField field,
			ScText text, Tuple *tuple, char *end)
{
	ScFieldKind kind = SC_FIELD_VALUE;
	char *stored = NULL;

	if (unlikely((field & tuple->unusual) || sc_may_be_marker(layout, text)))
		kind = sc_field_decode(layout, column, field, &text, tuple->scratch);
	if (likely(kind == SC_FIELD_VALUE))
		stored = store_value(&column->type, text, end, tuple);
	if (likely(stored != NULL))
		return stored;

	leave_null(layout, column, kind, tuple);
	return end;
}

/* The usual case: a field for each column, in the same order. */
static SC_ALWAYS_INLINE char *
store_in_order(const ScLayout *layout, const ScRecordView *record,
			   Tuple *tuple)
{
	const ScColumn *column = layout->columns;
	const ScField *field = record->fields;
	const ScField *last = field + record->nfields;
	const char *text = record->text;
	size_t delimiter_len = layout->dialect->delimiter_len;
	size_t start = record->start;
	char *end = tuple->data;

	for (; field < last; field++, column++)
	{
		size_t stop = *field & SC_FIELD_OFFSET;

		end = store_field(layout, column, *field,
						  (ScText){text + start, stop - start}, tuple, end);
		start = stop + delimiter_len;
	}
	return end;
}

static SC_ALWAYS_INLINE char *
store_by_layout(const ScLayout *layout, ScRecordView record, Tuple *tuple)
{
	char *end = tuple->data;

	for (int i = 0; i < layout->ncolumns; i++)
	{
		const ScColumn *column = &layout->columns[i];

		if (column->field >= record.nfields)
			leave_null(layout, column, SC_FIELD_NULL, tuple);
		else
			end = store_field(layout, column, record.fields[column->field],
							  sc_field_raw(layout->dialect, &record,
										   column->field),
							  tuple, end);
	}
	return end;
}

static SC_ALWAYS_INLINE HeapTupleHeader
write_header(const ScLayout *layout, const Tuple *tuple)
{
	HeapTupleHeader header = tuple->with_nulls;

	if (tuple->has_nulls)
		memset(header, 0, SizeofHeapTupleHeader);
	else
	{
		header = (HeapTupleHeader) (tuple->data - PLAIN_HEADER_SIZE);
		memset(header, 0, PLAIN_HEADER_SIZE);
	}

	header->t_ctid.ip_blkid.bi_hi = header->t_ctid.ip_blkid.bi_lo =
		PG_UINT16_MAX;
	header->t_infomask2 = (uint16) layout->ncolumns;
	header->t_infomask = (tuple->has_nulls ? HEAP_HASNULL : 0) |
						 (tuple->varwidth_values > 0 ? HEAP_HASVARWIDTH : 0);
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
	const Tuple blank = {.unusual = layout->dialect->trim ? ~(ScField) 0
														  : SC_FIELD_ENCODED,
						 .varwidth_values = layout->varwidth_columns,
						 .flags = layout->has_defaults ? SC_ROW_INCOMPLETE
													   : 0};
	ScRow *rows = sc_batch_rows(batch);
	size_t used = 0;
	size_t extra = 0;
	uint32 i;

	for (i = batch->nbuilt; i < batch->split.nrecords; i++)
	{
		ScRecordView record = sc_batch_record(batch, i);
		size_t len = record.end - record.start;
		size_t spare = layout->grows ? 3 * len + 4096 + extra : 0;
		size_t need = overhead + spare + 2 * len;
		Tuple tuple = blank;
		char *start;
		char *header;
		char *end;

		if (used > 0 && used + need > budget)
			break;
		if (is_doubtful(layout, batch, &record))
			tuple.flags |= SC_ROW_DOUBTFUL;

		if (used == 0 &&
			(len + extra > LONGEST_BUILT_LINE ||
			 !sc_buffer_reserve(&batch->tuples, Max(need, budget))))
		{
			rows[i] = (ScRow){NULL, 0, len, tuple.flags | SC_ROW_INCOMPLETE};
			extra = 0;
			continue;
		}

		start = batch->tuples.data + used;
		tuple.with_nulls = (HeapTupleHeader) start;
		tuple.data = start + header_room;
		tuple.scratch = start + overhead + spare + len;
		tuple.spare = spare;
		end = layout->in_order && record.nfields == layout->nfields
				  ? store_in_order(layout, &record, &tuple)
				  : store_by_layout(layout, record, &tuple);

		if (unlikely(tuple.wanted > 0))
		{
			extra += tuple.wanted;
			i--;
			continue;
		}
		extra = 0;

		header = (char *) write_header(layout, &tuple);
		rows[i] = (ScRow){header, (uint32) (end - header), len, tuple.flags};
		used += MAXALIGN(end - start);
	}
	batch->nbuilt = i;
}

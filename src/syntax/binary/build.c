/*-------------------------------------------------------------------------
 *
 * build.c
 *	  Building heap tuples from binary rows.
 *
 * A row with anything that no fast path takes is doubtful, which sends it to
 * the format's CopyFromOneRow; see read/routine.h.
 *
 * This uses the server's declarations but none of its code, and runs on helper
 * threads.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "syntax/binary/rows.h"
#include "syntax/binary/wire.h"
#include "syntax/tuple.h"

/* Store the field whose length is at *field, and move that past the field. */
static SC_ALWAYS_INLINE char *
store_field(const ScLayout *layout, const ScColumn *column, const char **field,
			char *dest, ScTuple *tuple)
{
	const ScValueType *type = &column->type;
	int32 length = sc_wire_length(*field);
	ScText bytes = {*field + SC_WIRE_LENGTH_SIZE, (size_t) length};
	char *end;

	if (length == SC_WIRE_NONE)
	{
		*field = bytes.data;
		sc_tuple_leave_null(layout, column, SC_FIELD_NULL, tuple);
		if (!column->null_is_plain)
			tuple->flags |= SC_ROW_DOUBTFUL;
		return dest;
	}

	*field = bytes.data + bytes.len;
	if (unlikely(type->domain_checks))
		end = NULL;
	else if (length == type->swapped && length > 0)
	{
		uint64 word = sc_wire_swap(bytes.data, bytes.len);

		dest = sc_align(dest, bytes.len);
		memcpy(dest, &word, sizeof(word));
		return dest + bytes.len;
	}
	else
		end = sc_tuple_store(type, bytes, dest, tuple);

	if (likely(end != NULL))
		return end;
	sc_tuple_leave_null(layout, column, SC_FIELD_VALUE, tuple);
	tuple->flags |= SC_ROW_DOUBTFUL;
	return dest;
}

static SC_ALWAYS_INLINE char *
store_in_order(const ScLayout *layout, const ScBatch *batch,
			   const ScRecordView *record, ScTuple *tuple)
{
	const ScColumn *end = layout->columns + layout->ncolumns;
	const char *field = record->text + record->start + SC_WIRE_COUNT_SIZE;
	char *dest = tuple->data;

	for (const ScColumn *column = layout->columns; column < end; column++)
		dest = store_field(layout, column, &field, dest, tuple);
	sc_assert(field == record->text + record->end);
	return dest;
}

/* The scratch space has room for an offset per field, as each has a length. */
static SC_ALWAYS_INLINE char *
store_mapped(const ScLayout *layout, const ScBatch *batch,
			 const ScRecordView *record, ScTuple *tuple)
{
	uint32 offset = record->start + SC_WIRE_COUNT_SIZE;
	char *dest = tuple->data;

	for (uint32 i = 0; i < layout->nfields; i++)
	{
		int32 length = sc_wire_length(record->text + offset);

		memcpy(tuple->scratch + i * sizeof(offset), &offset, sizeof(offset));
		offset += SC_WIRE_LENGTH_SIZE + Max(length, 0);
	}
	sc_assert(offset == record->end);

	for (int i = 0; i < layout->ncolumns; i++)
	{
		const ScColumn *column = &layout->columns[i];
		const char *field;

		if (column->field == SC_NO_FIELD)
		{
			sc_tuple_leave_null(layout, column, SC_FIELD_NULL, tuple);
			continue;
		}
		memcpy(&offset, tuple->scratch + column->field * sizeof(offset),
			   sizeof(offset));
		field = record->text + offset;
		dest = store_field(layout, column, &field, dest, tuple);
	}
	return dest;
}

void
sc_binary_build(const ScLayout *layout, ScBatch *batch, size_t budget)
{
	if (layout->in_order)
		sc_build_tuples(layout, batch, budget, store_in_order);
	else
		sc_build_tuples(layout, batch, budget, store_mapped);
}

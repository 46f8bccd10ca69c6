/*-------------------------------------------------------------------------
 *
 * batch.c
 *	  The memory of batches.
 *
 *-------------------------------------------------------------------------
 */
#include "syntax/batch.h"

#include <stdlib.h>

/* Splitting in steps keeps the arrays near the size that the data needs. */
#define SPLIT_STEP ((size_t) 16 * 1024)

#define OVERSIZED ((size_t) 2 * 1024 * 1024)

bool
sc_buffer_reserve(ScBuffer *buffer, size_t size)
{
	char *data;

	if (size <= buffer->size && buffer->data != NULL)
		return true;

	size = sc_max(size, 2 * buffer->size);
	data = realloc(buffer->data, size + SC_PADDING);
	if (data == NULL)
		return false;
	buffer->data = data;
	buffer->size = size;
	return true;
}

void
sc_buffer_free(ScBuffer *buffer)
{
	free(buffer->data);
	buffer->data = NULL;
	buffer->size = 0;
}

void
sc_buffer_move(ScBuffer *to, ScBuffer *from)
{
	sc_assert(to->data == NULL);
	*to = *from;
	*from = (ScBuffer){0};
}

bool
sc_batch_reserve_entries(ScBatch *batch, size_t more)
{
	ScSplit *split = &batch->split;
	size_t extra = more + SC_PADDING;

	if (!sc_buffer_reserve(&batch->fields,
						   (split->nfields + extra) * sizeof(ScField)) ||
		!sc_buffer_reserve(&batch->records,
						   (split->nrecords + extra) * sizeof(ScRecord)))
		return false;
	split->fields = (ScField *) batch->fields.data;
	split->records = (ScRecord *) batch->records.data;
	return true;
}

/* Only a batch's first record can be longer than a chunk. */
static void
merge_surplus_fields(ScBatch *batch)
{
	ScSplit *split = &batch->split;
	uint32_t surplus;

	if (split->nrecords > 0 || split->nfields <= SC_KEPT_FIELDS + 1)
		return;

	surplus = split->nfields - (SC_KEPT_FIELDS + 1);
	split->fields[SC_KEPT_FIELDS] = split->fields[split->nfields - 1] &
									SC_FIELD_OFFSET;
	split->nfields -= surplus;
	batch->dropped_fields += surplus;
}

bool
sc_batch_split(ScBatch *batch, const ScKernel *kernel,
			   const ScDialect *dialect, size_t limit)
{
	ScSplit *split = &batch->split;

	sc_assert(limit <= batch->len && limit <= SC_FIELD_OFFSET);
	while (split->scanned < limit)
	{
		size_t step = sc_min(limit - split->scanned, SPLIT_STEP);

		if (!sc_batch_reserve_entries(batch, step))
			return false;
		kernel->split(dialect, split, sc_batch_structure(batch),
					  split->scanned + step);
		merge_surplus_fields(batch);
	}
	return true;
}

bool
sc_batch_is_oversized(const ScBatch *batch)
{
	return batch->len > OVERSIZED;
}

size_t
sc_batch_memory(const ScBatch *batch)
{
	return batch->text.size + batch->masked.size + batch->fields.size +
		   batch->records.size + batch->rows.size + batch->tuples.size;
}

void
sc_batch_move_memory(ScBatch *to, ScBatch *from)
{
	sc_assert(sc_batch_memory(to) == 0);
	*to = (ScBatch){.text = from->text,
					.masked = from->masked,
					.fields = from->fields,
					.records = from->records,
					.rows = from->rows,
					.tuples = from->tuples};
	*from = (ScBatch){0};
}

void
sc_batch_free(ScBatch *batch)
{
	sc_buffer_free(&batch->text);
	sc_buffer_free(&batch->masked);
	sc_buffer_free(&batch->fields);
	sc_buffer_free(&batch->records);
	sc_buffer_free(&batch->rows);
	sc_buffer_free(&batch->tuples);
}

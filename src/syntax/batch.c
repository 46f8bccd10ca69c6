/*-------------------------------------------------------------------------
 *
 * batch.c
 *	  The memory of batches.
 *
 *-------------------------------------------------------------------------
 */
#include "syntax/batch.h"

#include <stdlib.h>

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

bool
sc_batch_is_oversized(const ScBatch *batch)
{
	return batch->len > OVERSIZED;
}

void
sc_batch_free(ScBatch *batch)
{
	sc_buffer_free(&batch->text);
	sc_buffer_free(&batch->fields);
	sc_buffer_free(&batch->records);
	sc_buffer_free(&batch->rows);
	sc_buffer_free(&batch->tuples);
}

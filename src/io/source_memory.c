/*-------------------------------------------------------------------------
 *
 * source_memory.c
 *	  Bytes in memory as a source.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "io/source.h"

typedef struct MemorySource
{
	ScSource source;
	const char *data;
} MemorySource;

static ScReadStatus
memory_read(ScSource *source, char *dest, size_t room, size_t *len)
{
	*len = sc_min(room, source->size - source->bytes);
	if (*len == 0)
		return SC_READ_END;
	memcpy(dest, ((MemorySource *) source)->data + source->bytes, *len);
	return SC_READ_DATA;
}

/* Memory is never late and never fails, so nothing else is ever called. */
static const ScSourceRoutine memory_routine = {.read = memory_read};

ScSource *
sc_memory_source(const char *data, size_t len)
{
	MemorySource *self = palloc0(sizeof(MemorySource));

	/* The bytes are the caller's, and FATAL may free them under a helper. */
	sc_source_init(&self->source, &memory_routine, true);
	self->source.size = len;
	self->data = data;
	return &self->source;
}

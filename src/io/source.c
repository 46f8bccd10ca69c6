/*-------------------------------------------------------------------------
 *
 * source.c
 *	  The bookkeeping that all sources share.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "io/source.h"

static ScReadStatus
source_read(ScStream *stream, char *dest, size_t room, size_t *len)
{
	ScSource *source = (ScSource *) stream;
	ScReadStatus status = source->status;

	*len = 0;
	if (status == SC_READ_END || status == SC_READ_FAILED)
		return status;

	status = source->routine->read(source, dest, room, len);
	source->status = status;
	source->bytes += *len;
	return status;
}

void
sc_source_init(ScSource *source, const ScSourceRoutine *routine,
			   bool backend_only)
{
	source->stream = (ScStream){.read = source_read,
								.backend_only = backend_only};
	source->routine = routine;
	source->size = 0;
	atomic_init(&source->status, SC_READ_DATA);
	atomic_init(&source->bytes, 0);
}

ScSource *
sc_source_open(const ScSourceSpec *spec, bool binary)
{
	switch (spec->kind)
	{
		case SC_SOURCE_FILE:
			return sc_file_source(spec);
		case SC_SOURCE_PROGRAM:
			return sc_program_source(spec->name);
		case SC_SOURCE_MEMORY:
		case SC_SOURCE_NONE:
			return sc_memory_source(spec->data, spec->size);
		case SC_SOURCE_CLIENT:
			return sc_client_source(spec->nfields, binary);
	}
	pg_unreachable();
}

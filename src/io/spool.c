/*-------------------------------------------------------------------------
 *
 * spool.c
 *	  Keeping a stream in a temporary file, so that it can be read twice.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/progress.h"
#include "commands/tablespace.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "io/spool.h"

#define BUFFER_SIZE ((size_t) 256 * 1024)

static void
append(File file, char *data, size_t len, uint64 offset)
{
	/* A short write sets no errno, and means that the disk is full. */
	errno = ENOSPC;
	if (FileWrite(file, data, (int) len, (off_t) offset,
				  WAIT_EVENT_BUFFILE_WRITE) != (int) len)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not write to file \"%s\": %m",
					   FilePathName(file)));
}

static void
copy_all(ScSource *source, File file)
{
	char *buffer = palloc(BUFFER_SIZE + SC_PADDING);
	ScReadStatus status;

	do
	{
		size_t len;

		CHECK_FOR_INTERRUPTS();
		status = source->stream.read(&source->stream, buffer, BUFFER_SIZE,
									 &len);
		if (status == SC_READ_DATA)
		{
			append(file, buffer, len, source->bytes - len);
			pgstat_progress_update_param(PROGRESS_COPY_BYTES_PROCESSED,
										 (int64) source->bytes);
		}
		else if (status == SC_READ_FAILED)
			source->routine->raise_failure(source);
		else if (status == SC_READ_LATER)
		{
			source->routine->wait(source);
			ResetLatch(MyLatch);
		}
	} while (status != SC_READ_END);

	if (source->routine->finish != NULL)
		source->routine->finish(source);
	pfree(buffer);
}

File
sc_spool(ScSourceSpec *spec, bool binary)
{
	ScSource *source;
	File file;

	PrepareTempTablespaces();
	file = OpenTemporaryFile(false);
	source = sc_source_open(spec, binary);
	PG_TRY();
	{
		copy_all(source, file);
	}
	PG_FINALLY();
	{
		if (source->routine->close != NULL)
			source->routine->close(source);
	}
	PG_END_TRY();

	spec->was_client = spec->kind == SC_SOURCE_CLIENT;
	spec->kind = SC_SOURCE_FILE;
	spec->name = pstrdup(FilePathName(file));
	spec->is_spool = true;
	spec->one_of_many = false;
	spec->size = source->bytes;
	return file;
}

/*-------------------------------------------------------------------------
 *
 * fetch.c
 *	  Fetching the values that are stored out of line.
 *
 * The server's detoast_attr() locks the TOAST table and its index for each
 * value, and returns it in memory of its own.  We call the same function of
 * the access method that it does, but hold the locks for the whole scan, and
 * have the value put straight where it is needed.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/toast_internals.h"
#include "utils/rel.h"

#include "toast/fetch.h"

void
sc_toast_reader_begin(ScToastReader *reader, Relation table)
{
	Assert(reader->table == NULL);
	reader->relid = table->rd_rel->reltoastrelid;
	reader->context = CurrentMemoryContext;
}

void
sc_toast_reader_end(ScToastReader *reader)
{
	if (reader->table != NULL)
	{
		toast_close_indexes(reader->indexes, reader->nindexes,
							AccessShareLock);
		table_close(reader->table, AccessShareLock);
	}
	*reader = (ScToastReader){0};
}

/* A lock that this process holds already is cheap to take again. */
static void
open_toast_table(ScToastReader *reader)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->context);

	reader->table = table_open(reader->relid, AccessShareLock);
	(void) toast_open_indexes(reader->table, AccessShareLock, &reader->indexes,
							  &reader->nindexes);
	MemoryContextSwitchTo(caller);
}

static void
fetch_chunks(Relation table, Oid valueid, int32 size, char *dest)
{
	table_relation_fetch_toast_slice(table, valueid, size, 0, size,
									 (struct varlena *) dest);
}

void
sc_toast_reader_fetch(ScToastReader *reader, const char *pointer, char *dest)
{
	struct varatt_external external;
	int32 size;

	VARATT_EXTERNAL_GET_POINTER(external, unconstify(char *, pointer));
	size = (int32) VARATT_EXTERNAL_GET_EXTSIZE(external);

	/* This is VARATT_EXTERNAL_IS_COMPRESSED, whose mixed signs upset clang. */
	if (size < external.va_rawsize - VARHDRSZ)
		SET_VARSIZE_COMPRESSED(dest, size + VARHDRSZ);
	else
		SET_VARSIZE(dest, size + VARHDRSZ);
	if (size == 0)
		return;

	if (external.va_toastrelid == reader->relid)
	{
		if (reader->table == NULL)
			open_toast_table(reader);
		fetch_chunks(reader->table, external.va_valueid, size, dest);
	}
	else
	{
		/* A query's functions could drop a table that we kept open. */
		Relation table = table_open(external.va_toastrelid, AccessShareLock);

		fetch_chunks(table, external.va_valueid, size, dest);
		table_close(table, AccessShareLock);
	}
}

/*-------------------------------------------------------------------------
 *
 * chunks.c
 *	  Write many values to a TOAST table at once.
 *
 * The chunks and pointers are those that the server's toast_save_datum() would
 * make.  That function opens the table for each value, and locks a page,
 * writes a WAL record and perhaps extends the file for each chunk.  We collect
 * chunks for heap_multi_insert() instead.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/genam.h"
#include "access/heapam.h"
#include "access/heaptoast.h"
#include "access/toast_internals.h"
#include "catalog/catalog.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "toast/chunks.h"
#include "pure.h"

/* This many fill the 64 pages by which the server extends a file at most. */
#define MOST_CHUNKS 256

/* These are the columns of every TOAST table; the first two are its key. */
enum
{
	CHUNK_ID,
	CHUNK_SEQ,
	CHUNK_DATA,
	CHUNK_COLUMNS
};

struct ScToastTable
{
	Relation rel;
	Relation *indexes; /* several, during REINDEX CONCURRENTLY */
	int nindexes;
	Oid valid_index;
	CommandId command;
	int options;

	int nchunks; /* waiting to be inserted */
	int nslots;
	TupleTableSlot *slots[MOST_CHUNKS];
};

ScToastTable *
sc_toast_table_open(Relation rel, CommandId command, int options)
{
	ScToastTable *table = palloc0(sizeof(ScToastTable));
	int valid;

	/* Only a table rewrite sets this, to keep the values' old identifiers. */
	Assert(!OidIsValid(rel->rd_toastoid));

	table->rel = table_open(rel->rd_rel->reltoastrelid, RowExclusiveLock);
	valid = toast_open_indexes(table->rel, RowExclusiveLock, &table->indexes,
							   &table->nindexes);
	table->valid_index = RelationGetRelid(table->indexes[valid]);
	table->command = command;
	table->options = options;
	return table;
}

static void
index_chunk(ScToastTable *table, TupleTableSlot *slot)
{
	slot_getsomeattrs(slot, CHUNK_DATA);
	for (int i = 0; i < table->nindexes; i++)
	{
		Relation index = table->indexes[i];

		if (index->rd_index->indisready)
			index_insert(index, slot->tts_values, slot->tts_isnull,
						 &slot->tts_tid, table->rel,
						 index->rd_index->indisunique ? UNIQUE_CHECK_YES
													  : UNIQUE_CHECK_NO,
						 false, NULL);
	}
}

static void
insert_chunks(ScToastTable *table)
{
	/*
	 * A bulk insert state lets the file be extended by many pages at once. One
	 * that lived longer would extend it by more than these chunks need, and in
	 * a new table the surplus would be lost until the next vacuum.
	 */
	BulkInsertState bistate = GetBulkInsertState();

	/*
	 * Logical decoding recognizes a chunk only in the record of a single
	 * insert. It would take the end of a multi-insert for the end of a row,
	 * and might stream the transaction there, between the chunks and their
	 * row.
	 */
	if (RelationIsLogicallyLogged(table->rel))
	{
		for (int i = 0; i < table->nchunks; i++)
			table_tuple_insert(table->rel, table->slots[i], table->command,
							   table->options, bistate);
	}
	else
		table_multi_insert(table->rel, table->slots, table->nchunks,
						   table->command, table->options, bistate);
	FreeBulkInsertState(bistate);

	for (int i = 0; i < table->nchunks; i++)
		index_chunk(table, table->slots[i]);
	table->nchunks = 0;
}

static void
add_chunk(ScToastTable *table, Oid id, int32 seq, const char *data, size_t len)
{
	TupleDesc desc = RelationGetDescr(table->rel);
	int32 chunk[(VARHDRSZ + TOAST_MAX_CHUNK_SIZE) / sizeof(int32) + 1];
	Datum values[CHUNK_COLUMNS] = {[CHUNK_ID] = ObjectIdGetDatum(id),
								   [CHUNK_SEQ] = Int32GetDatum(seq),
								   [CHUNK_DATA] = PointerGetDatum(chunk)};
	bool nulls[CHUNK_COLUMNS] = {0};

	Assert(len > 0 && len <= TOAST_MAX_CHUNK_SIZE);
	SET_VARSIZE(chunk, VARHDRSZ + len);
	memcpy(VARDATA(chunk), data, len);

	if (table->nchunks == MOST_CHUNKS)
		insert_chunks(table);
	if (table->nchunks == table->nslots)
		table->slots[table->nslots++] =
			MakeSingleTupleTableSlot(desc, &TTSOpsHeapTuple);
	ExecStoreHeapTuple(heap_form_tuple(desc, values, nulls),
					   table->slots[table->nchunks++], true);
}

Datum
sc_toast_table_add(ScToastTable *table, const char *value)
{
	const char *data = VARDATA_ANY(value);
	size_t len = VARSIZE_ANY_EXHDR(value);
	char *result = palloc(TOAST_POINTER_SIZE);
	struct varatt_external pointer = {
		.va_rawsize = (int32) (VARHDRSZ + len),
		.va_extinfo = (uint32) len,
		.va_toastrelid = RelationGetRelid(table->rel),
	};

	Assert(!VARATT_IS_EXTERNAL(value));
	if (VARATT_IS_COMPRESSED(value))
	{
		pointer.va_rawsize = VARHDRSZ + VARDATA_COMPRESSED_GET_EXTSIZE(value);
		pointer.va_extinfo |= VARDATA_COMPRESSED_GET_COMPRESS_METHOD(value)
							  << VARLENA_EXTSIZE_BITS;
	}

	/*
	 * The index does not have the waiting chunks yet, but the OID counter
	 * would have to go all the way round to repeat one of theirs.  Even then,
	 * the unique index would raise an error.
	 */
	pointer.va_valueid = GetNewOidWithIndex(table->rel, table->valid_index,
											CHUNK_ID + 1);

	for (size_t done = 0; done < len; done += TOAST_MAX_CHUNK_SIZE)
	{
		CHECK_FOR_INTERRUPTS();
		add_chunk(table, pointer.va_valueid,
				  (int32) (done / TOAST_MAX_CHUNK_SIZE), data + done,
				  Min(len - done, TOAST_MAX_CHUNK_SIZE));
	}

	SET_VARTAG_EXTERNAL(result, VARTAG_ONDISK);
	memcpy(VARDATA_EXTERNAL(result), &pointer, sizeof(pointer));
	return PointerGetDatum(result);
}

void
sc_toast_table_close(ScToastTable *table)
{
	if (table->nchunks > 0)
		insert_chunks(table);
	for (int i = 0; i < table->nslots; i++)
		ExecDropSingleTupleTableSlot(table->slots[i]);

	/* As in the server, the locks stay, so that a concurrent REINDEX waits. */
	toast_close_indexes(table->indexes, table->nindexes, NoLock);
	table_close(table->rel, NoLock);
	pfree(table);
}

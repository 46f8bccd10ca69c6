/*-------------------------------------------------------------------------
 *
 * export.c
 *	  The course of an export, and the sizes of its batches.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "export/export.h"
#include "export/query.h"
#include "export/scan.h"
#include "export/writer.h"

/* A batch's text should stay in the cache until it is written. */
#define TABLE_BATCH_SIZE ((size_t) 128 * 1024)

/* A query may be slow, so its rows wait in little more than core's buffer. */
#define QUERY_BATCH_SIZE ((size_t) 8 * 1024)

/* Longer batches compress a little better, but keep interrupts waiting. */
#define COMPRESSED_BATCH_SIZE ((size_t) 512 * 1024)

/* A helper needs spare room, as pages can make far more text than expected. */
#define BATCH_ROOM (4 * COMPRESSED_BATCH_SIZE)
#define DEBUG_BATCH_ROOM ((size_t) 64 * 1024)

/*
 * Threads and their buffers cost a millisecond or two, which the rest of the
 * output has to repay.  It is likely to after this many batches.  A small
 * table has much output only if its values compress very well.
 */
#define SOLO_COMPRESSED_BATCHES 2
#define SOLO_BATCHES 8
#define SOLO_BATCHES_OF_SMALL_TABLE 256
#define SMALL_TABLE_BLOCKS (4 * 1024 * 1024 / BLCKSZ)

/*
 * Under file_size, a file is found to be full only when what was under way has
 * been written.  So that is kept to about this fraction of the size. libzstd's
 * threads take megabytes at a time, and are left out for smaller files.
 */
#define FILE_PARTS_UNDER_WAY 8
#define LEAST_FILE_FOR_ZSTD_THREAD ((uint64) 32 * 1024 * 1024)

/* A partitioned table has no size of its own, and is taken to be large. */
static bool
is_small_table(Relation rel)
{
	uint64 blocks;

	if (!RELKIND_HAS_STORAGE(rel->rd_rel->relkind))
		return false;
	blocks = RelationGetNumberOfBlocks(rel);

	if (blocks < SMALL_TABLE_BLOCKS && OidIsValid(rel->rd_rel->reltoastrelid))
	{
		Relation toast = table_open(rel->rd_rel->reltoastrelid,
									AccessShareLock);

		blocks += RelationGetNumberOfBlocks(toast);
		table_close(toast, AccessShareLock);
	}
	return blocks < SMALL_TABLE_BLOCKS;
}

static int
count_solo_batches(const ScExportSpec *spec, Relation rel)
{
	if (spec->compression != SC_COMPRESSION_NONE)
		return SOLO_COMPRESSED_BATCHES;
	if (spec->threads > 1 && sc_debug_chunk_size == 0 && rel != NULL &&
		is_small_table(rel))
		return SOLO_BATCHES_OF_SMALL_TABLE;
	return SOLO_BATCHES;
}

static void
fit_to_file_size(ScQueueConfig *config, uint64 file_size)
{
	uint64 batches;

	if (config->compression == SC_COMPRESSION_ZSTD)
		config->threads = (int) Min((uint64) config->threads,
									1 + file_size /
											LEAST_FILE_FOR_ZSTD_THREAD);
	batches = (uint64) config->threads * SC_BATCHES_PER_THREAD;
	config->batch_size = Min(config->batch_size,
							 1 + file_size / (FILE_PARTS_UNDER_WAY * batches));
}

/* "rel" is NULL for a query. */
static ScQueueConfig
configure_queue(const ScExportSpec *spec, Relation rel)
{
	ScQueueConfig config = {
		.compression = spec->compression,
		.level = spec->compression_level,
		.threads = spec->threads,
		.batch_room = BATCH_ROOM,
		.max_columns = MaxHeapAttributeNumber,
		.batches_before_helpers = count_solo_batches(spec, rel),
	};

	if (spec->compression != SC_COMPRESSION_NONE)
		config.batch_size = COMPRESSED_BATCH_SIZE;
	else if (rel != NULL)
		config.batch_size = TABLE_BATCH_SIZE;
	else if (spec->sink != SC_SINK_CLIENT)
		config.batch_size = QUERY_BATCH_SIZE;
	else
		config.batch_size = 1; /* rows keep their place among the notices */

	if (sc_debug_chunk_size > 0 && config.batch_size > 1)
	{
		config.batch_size = (size_t) sc_debug_chunk_size;
		config.batch_room = Max(4 * config.batch_size, DEBUG_BATCH_ROOM);
	}
	if (spec->file_size > 0)
		fit_to_file_size(&config, spec->file_size);
	return config;
}

static void
write_table(ScWriter *writer, Relation rel, List *tables)
{
	sc_scan_tables(writer, rel, tables);
	sc_writer_end_data(writer);
}

/*
 * Core ends the data before it fires the query's AFTER triggers, which clients
 * can see.  But a trigger can still fail the statement, so compressed output,
 * which core does not have, gets its ending only afterwards.
 */
static void
write_query(ScWriter *writer, QueryDesc *query)
{
	bool compressed = writer->spec->compression != SC_COMPRESSION_NONE;

	sc_query_run(query, writer);
	if (!compressed)
		sc_writer_end_data(writer);
	sc_query_end(query);
	if (compressed)
		sc_writer_end_data(writer);
}

/* The rows have this descriptor, and come from "rel" or else from "query". */
static void
run_export(const ScExportSpec *spec, TupleDesc desc, Relation rel,
		   List *tables, QueryDesc *query)
{
	ScQueueConfig config = configure_queue(spec, rel);
	ScWriter *writer = sc_writer_create(spec, &config);

	Assert((rel == NULL) != (query == NULL));
	PG_TRY();
	{
		sc_writer_open(writer, desc,
					   rel != NULL ? RelationGetRelid(rel) : InvalidOid);
		if (query != NULL)
			write_query(writer, query);
		else
			write_table(writer, rel, tables);
		sc_writer_close(writer);
	}
	PG_CATCH();
	{
		sc_writer_abort(writer);
		sc_writer_free(writer);
		PG_RE_THROW();
	}
	PG_END_TRY();
	sc_writer_free(writer);
}

void
sc_export_table(const ScExportSpec *spec, Relation rel, List *tables)
{
	run_export(spec, RelationGetDescr(rel), rel, tables, NULL);
}

void
sc_export_query(const ScExportSpec *spec, QueryDesc *query)
{
	run_export(spec, query->tupDesc, NULL, NIL, query);
}

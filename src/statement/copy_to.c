/*-------------------------------------------------------------------------
 *
 * copy_to.c
 *	  COPY TO, from the validation of its options on.
 *
 * The steps are in core's order, which decides what error is reported.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "commands/progress.h"
#include "mb/pg_wchar.h"
#include "storage/bufmgr.h"
#include "utils/backend_progress.h"
#include "utils/rel.h"

#include "statement/copy.h"
#include "export/query.h"
#include "export/scan.h"

/* Text in a batch: it should stay in the cache until it is written. */
#define TABLE_BATCH_SIZE ((size_t) 128 * 1024)

/* A query may be slow, so its rows wait in little more than core's buffer. */
#define QUERY_BATCH_SIZE ((size_t) 8 * 1024)

/* Longer frames compress a little better, but keep interrupts waiting. */
#define FRAME_SIZE ((size_t) 512 * 1024)

/* What a helper may print: pages can make far more text than was expected. */
#define BATCH_ROOM (4 * FRAME_SIZE)
#define DEBUG_BATCH_ROOM ((size_t) 64 * 1024)

/*
 * Threads and their buffers cost a millisecond or two, which the rest of the
 * output has to repay.  It is likely to after this many batches.  A small
 * table has much output only if its values are compressed.
 */
#define HIRE_AFTER_FRAMES 2
#define HIRE_AFTER_BATCHES 8
#define HIRE_AFTER_BATCHES_OF_SMALL_TABLE 256
#define SMALL_TABLE_BLOCKS (4 * 1024 * 1024 / BLCKSZ)

static bool *
resolve_force_quote(const ScCopy *copy, TupleDesc desc, List *attnums)
{
	const CopyFormatOptions *core = &copy->options->core;
	bool *forced = palloc(list_length(attnums) * sizeof(bool));
	List *named = NIL;

	if (core->force_quote != NIL)
		named = CopyGetAttnums(desc, copy->rel, core->force_quote);
	for (int i = 0; i < list_length(named); i++)
	{
		int attnum = list_nth_int(named, i);

		if (!list_member_int(attnums, attnum))
			ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
					errmsg("FORCE_QUOTE column \"%s\" not referenced by COPY",
						   NameStr(TupleDescAttr(desc, attnum - 1)->attname)));
	}

	for (int i = 0; i < list_length(attnums); i++)
		forced[i] = core->force_quote_all ||
					list_member_int(named, list_nth_int(attnums, i));
	return forced;
}

static int
resolve_encoding(const ScOptions *options)
{
	int encoding = options->core.file_encoding >= 0
					   ? options->core.file_encoding
					   : pg_get_client_encoding();
	int written = encoding == PG_SQL_ASCII ? GetDatabaseEncoding() : encoding;

	if (options->bom && written != PG_UTF8)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("COPY BOM cannot be used with encoding \"%s\"",
					   pg_encoding_to_char(written)),
				errhint("Add ENCODING 'UTF8'."));
	return encoding;
}

static ScCompression
resolve_compression(const ScOptions *options, const ScSink *sink)
{
	if (options->compression != SC_COMPRESSION_AUTO)
		return options->compression;
	if (sink->kind != SC_SINK_FILE || options->strict)
		return SC_COMPRESSION_NONE;
	return sc_compression_for_name(sink->name);
}

static int
resolve_level(const ScOptions *options, const ScCodec *codec)
{
	int level = options->compression_level;

	if (!options->compression_level_given)
		return codec != NULL ? codec->default_level : 0;

	if (codec == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("COPY COMPRESSION_LEVEL requires compressed output"),
			errhint(
				"Add COMPRESSION 'lz4', 'zstd' or 'gzip', or write to a file whose name ends in .lz4, .zst or .gz."));
	if (level < codec->min_level || level > codec->max_level)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("COPY COMPRESSION_LEVEL %d is out of range for %s",
					   level, codec->name),
				errhint("Use a level from %d to %d.", codec->min_level,
						codec->max_level));
	return level;
}

static int
batches_before_threads(Relation rel, const ScWriteConfig *config)
{
	if (config->compression != SC_COMPRESSION_NONE)
		return HIRE_AFTER_FRAMES;
	if (config->threads > 1 && sc_debug_chunk_size == 0 && rel != NULL &&
		RELKIND_HAS_STORAGE(rel->rd_rel->relkind) &&
		RelationGetNumberOfBlocks(rel) < SMALL_TABLE_BLOCKS)
		return HIRE_AFTER_BATCHES_OF_SMALL_TABLE;
	return HIRE_AFTER_BATCHES;
}

static ScWriteConfig
resolve_config(const ScCopy *copy, const ScSink *sink)
{
	ScWriteConfig config;

	config.compression = resolve_compression(copy->options, sink);
	config.level = resolve_level(copy->options, sc_codec(config.compression));
	config.threads = copy->options->threads;
	config.max_columns = MaxHeapAttributeNumber;
	config.batch_room = BATCH_ROOM;
	config.hire_after = batches_before_threads(copy->rel, &config);

	if (config.compression != SC_COMPRESSION_NONE)
		config.batch_size = FRAME_SIZE;
	else if (copy->rel != NULL)
		config.batch_size = TABLE_BATCH_SIZE;
	else if (sink->kind != SC_SINK_CLIENT)
		config.batch_size = QUERY_BATCH_SIZE;
	else
		config.batch_size = 1; /* rows keep their place among the notices */

	if (sc_debug_chunk_size > 0 && config.batch_size > 1)
	{
		config.batch_size = (size_t) sc_debug_chunk_size;
		config.batch_room = Max(4 * config.batch_size, DEBUG_BATCH_ROOM);
	}
	return config;
}

static void
start_progress(const ScCopy *copy, const ScSink *sink)
{
	static const int64 types[] = {
		[SC_SINK_CLIENT] = PROGRESS_COPY_TYPE_PIPE,
		[SC_SINK_FILE] = PROGRESS_COPY_TYPE_FILE,
		[SC_SINK_PROGRAM] = PROGRESS_COPY_TYPE_PROGRAM,
	};
	const int columns[] = {PROGRESS_COPY_COMMAND, PROGRESS_COPY_TYPE};
	const int64 values[] = {PROGRESS_COPY_COMMAND_TO, types[sink->kind]};

	pgstat_progress_start_command(PROGRESS_COMMAND_COPY,
								  copy->rel != NULL
									  ? RelationGetRelid(copy->rel)
									  : InvalidOid);
	pgstat_progress_update_multi_param(lengthof(columns), columns, values);
}

static void
begin_output(const ScCopy *copy, ScWriter *writer, TupleDesc desc)
{
	writer->attnums = CopyGetAttnums(desc, copy->rel, copy->stmt->attlist);
	writer->force_quote = resolve_force_quote(copy, desc, writer->attnums);
	writer->encoding = resolve_encoding(copy->options);
	writer->config = resolve_config(copy, &writer->sink);

	sc_sink_open(&writer->sink);
	start_progress(copy, &writer->sink);
	sc_writer_start(writer, desc);
}

static void
end_output(ScWriter *writer)
{
	writer->routine->CopyToEnd(writer);
	sc_sink_end(&writer->sink);
}

static void
export_table(const ScCopy *copy, ScWriter *writer)
{
	List *tables = sc_scan_find_tables(copy->rel);

	sc_options_resolve(copy->options, copy->pstate);
	begin_output(copy, writer, RelationGetDescr(copy->rel));
	sc_scan_tables(writer, copy->rel, tables);
	end_output(writer);
}

static void
export_query(const ScCopy *copy, ScWriter *writer)
{
	QueryDesc *query;

	sc_query_check_kind(copy);
	sc_options_resolve(copy->options, copy->pstate);
	query = sc_query_begin(copy, writer);
	begin_output(copy, writer, query->tupDesc);
	sc_query_run(query);
	end_output(writer);
	sc_query_end(query);
}

void
sc_copy_to(ScCopy *copy)
{
	ScWriter *writer = sc_writer_create(copy);

	PG_TRY();
	{
		if (copy->rel != NULL)
			export_table(copy, writer);
		else
			export_query(copy, writer);
		sc_sink_close(&writer->sink);
		pgstat_progress_end_command();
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

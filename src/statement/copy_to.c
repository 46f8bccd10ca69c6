/*-------------------------------------------------------------------------
 *
 * copy_to.c
 *	  From a COPY TO statement to the specification of an export.
 *
 * The steps are in core's order, which decides what error is reported.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "export/export.h"
#include "export/query.h"
#include "export/scan.h"
#include "export/series.h"
#include "statement/copy.h"

static bool *
resolve_force_quote(const ScOptions *options, Relation rel, TupleDesc desc,
					List *attnums)
{
	const ScColumnNames *columns = &options->force_quote;
	bool *forced = palloc(list_length(attnums) * sizeof(bool));
	List *named = NIL;

	if (columns->names != NIL)
		named = CopyGetAttnums(desc, rel, columns->names);
	for (int i = 0; i < list_length(named); i++)
	{
		int attnum = list_nth_int(named, i);

		if (!list_member_int(attnums, attnum))
			ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
					errmsg("FORCE_QUOTE column \"%s\" not referenced by COPY",
						   NameStr(TupleDescAttr(desc, attnum - 1)->attname)));
	}

	for (int i = 0; i < list_length(attnums); i++)
		forced[i] = columns->all ||
					list_member_int(named, list_nth_int(attnums, i));
	return forced;
}

static int
resolve_encoding(const ScOptions *options)
{
	int encoding = options->file.encoding >= 0 ? options->file.encoding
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
resolve_compression(const ScOptions *options, const CopyStmt *stmt)
{
	if (options->file.compression != SC_COMPRESSION_AUTO)
		return options->file.compression;
	if (stmt->filename == NULL || stmt->is_program || options->file.strict)
		return SC_COMPRESSION_NONE;
	return sc_compression_for_output(stmt->filename);
}

static int
resolve_level(const ScOptions *options, const ScCodec *codec)
{
	int level = options->compression_level;

	if (!sc_option_given(options, "compression_level"))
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

/* "rel" is the table that has this descriptor, or NULL for a query's. */
static ScExportSpec
make_spec(ScCopy *copy, Relation rel, TupleDesc desc)
{
	const CopyStmt *stmt = copy->stmt;
	const ScOptions *options = copy->options;
	ScExportSpec spec = {
		.sink = sc_sink_kind(stmt->filename, stmt->is_program),
		.target = stmt->filename,
		.header = options->file.header_lines > 0,
		.bom = options->bom,
		.protect_start = !options->file.strict,
		.in_place = options->file.strict && options->file_size == 0,
		.file_size = (uint64) options->file_size,
		.format = copy->format->definition,
		.format_options = options->for_format,
		.syntax = copy->format->printing,
		.print = {.kernel = copy->report.kernel,
				  .crlf = options->crlf,
				  .lone_document = options->file.document_column != NULL,
				  .dialect = options->file.dialect,
				  .null = options->file.null_string,
				  .escape_formulas = options->escape_formulas},
		.spelling = options->file.spelling,
		.threads = options->threads,
		.report = &copy->report,
	};

	spec.attnums = CopyGetAttnums(desc, rel, stmt->attlist);
	spec.force_quote = resolve_force_quote(options, rel, desc, spec.attnums);
	spec.print.encoding = resolve_encoding(options);
	spec.compression = resolve_compression(options, stmt);
	spec.compression_level = resolve_level(options,
										   sc_codec(spec.compression));
	if (spec.file_size > 0)
		sc_series_check_pattern(stmt->is_program ? NULL : stmt->filename);
	return spec;
}

static void
export_table(ScCopy *copy)
{
	List *tables = sc_scan_find_tables(copy->rel);
	ScExportSpec spec;

	sc_options_validate(copy->options, copy->pstate);
	spec = make_spec(copy, copy->rel, RelationGetDescr(copy->rel));
	sc_export_table(&spec, copy->rel, tables);
}

static void
export_query(ScCopy *copy, RawStmt *raw, Oid relid)
{
	QueryDesc *query;
	ScExportSpec spec;

	sc_options_validate(copy->options, copy->pstate);
	query = sc_query_begin(copy->pstate, raw, relid);
	spec = make_spec(copy, NULL, query->tupDesc);
	sc_export_query(&spec, query);
}

/* Where core refuses MERGE, it does so before it looks at the options. */
static void
check_kind_of_query(const ScCopy *copy)
{
	uint64 rows;

	if (!SC_CORE_EXPORTS_MERGE && IsA(copy->query->stmt, MergeStmt))
	{
		DoCopy(copy->pstate, copy->stmt, copy->query->stmt_location,
			   copy->query->stmt_len, &rows);
		elog(ERROR, "COPY unexpectedly accepted MERGE");
	}
}

void
sc_copy_to(ScCopy *copy)
{
	Oid relid = copy->rel != NULL ? RelationGetRelid(copy->rel) : InvalidOid;

	if (copy->rel == NULL)
	{
		check_kind_of_query(copy);
		export_query(copy, copy->query, InvalidOid);
	}
	else if (check_enable_rls(relid, InvalidOid, false) == RLS_ENABLED)
	{
		RawStmt *raw = sc_query_for_table(copy->rel, copy->stmt->attlist);

		raw->stmt_location = copy->location;
		raw->stmt_len = copy->len;

		/*
		 * As in core, the executor checks the query's privileges in addition
		 * to the check that admitted the statement.
		 */
		export_query(copy, raw, relid);
	}
	else
		export_table(copy);
}

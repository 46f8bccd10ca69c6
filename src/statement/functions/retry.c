/*-------------------------------------------------------------------------
 *
 * retry.c
 *	  simdcopy_retry(), which loads rejected rows again.
 *
 * Each row becomes a file of its own, made of its header and its bytes, so
 * that one with an open quote cannot swallow the next.  Rows that follow each
 * other and came from the same kind of statement go through one COPY.
 *
 * The user's options describe the original files.  Those that have had their
 * effect on the stored bytes, or that concern a whole file, are replaced.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "common/string.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "load/log_table.h"
#include "load/retry_rows.h"
#include "options/text.h"
#include "sniff/sample.h"
#include "statement/supplied.h"

/* This bounds what one COPY holds for its sources. */
#define ROWS_PER_COPY 100000

typedef struct Retry
{
	ScBadRowSink sink;
	Oid target;
	const char *written; /* the options as the user gave them */
	const ScOptions *options;
	List *group; /* the rows of the COPY that is running */
	ScReport total;
} Retry;

static const char *const replaced_options[] = {"compression",  "create_table",
											   "encoding",	   "files_table",
											   "freeze",	   "header",
											   "reject_limit", "rejects_table",
											   "skip_footer"};

static bool
is_replaced(const ScOptions *given, const DefElem *option,
			const ScRetryRow *row)
{
	if (strcmp(option->defname, "delimiter") == 0)
		return given->file.detect_delimiter;
	if (strcmp(option->defname, "skip_repeated_header") == 0)
		return row->form.header == NULL;
	for (size_t i = 0; i < lengthof(replaced_options); i++)
	{
		if (strcmp(option->defname, replaced_options[i]) == 0)
			return true;
	}
	return false;
}

static List *
add_option(List *options, const char *name, const char *value)
{
	return lappend(options,
				   makeDefElem(pstrdup(name),
							   (Node *) makeString(pstrdup(value)), -1));
}

/* A format that reads through its own routine decides that for itself. */
static bool
reads_header(const Retry *retry, const ScRetryRow *row)
{
	return row->form.header != NULL &&
		   (retry->options->file.header_lines > 0 ||
			!retry->options->format->has_dialect);
}

static List *
make_options(const Retry *retry, const ScRetryRow *row)
{
	const ScOptions *given = retry->options;
	List *written = copyObjectImpl(sc_options_written(given));
	List *options = add_option(NIL, "format", given->format->name);

	for (int i = 0; i < list_length(written); i++)
	{
		DefElem *option = list_nth(written, i);

		option->location = -1;
		if (sc_format_declares(given->format, true, option->defname) ||
			!is_replaced(given, option, row))
			options = lappend(options, option);
	}

	options = add_option(options, "rejects_table", retry->sink.name);
	if (!sc_format_declares(given->format, true, "compression"))
		options = add_option(options, "compression", "none");
	if (sc_format_takes(given->format, SC_FOR_ENCODED, true) &&
		!sc_format_declares(given->format, true, "encoding"))
		options = add_option(options, "encoding", GetDatabaseEncodingName());
	if (given->file.detect_delimiter)
		options = add_option(options, "delimiter",
							 psprintf("%c", row->form.delimiter));
	if (given->file.header_lines == 0 || row->form.header == NULL)
		return options;

	/* The headers of different loads need not agree. */
	if (!sc_option_given(given, "match_by"))
		options = add_option(options, "match_by", "position");
	return add_option(options, "header",
					  given->file.header_match ? "match" : "true");
}

/* Is each byte beyond ASCII invalid, so that none can have been converted? */
static bool
is_unconverted(ScText text)
{
	bool found = false;

	for (size_t i = 0; i < text.len; i++)
	{
		if (!IS_HIGHBIT_SET(text.data[i]))
			continue;
		if (pg_encoding_verifymbchar(GetDatabaseEncoding(), text.data + i,
									 (int) (text.len - i)) > 0)
			return false;
		found = true;
	}
	return found;
}

typedef struct Conversion
{
	ScText text;
	int encoding;
} Conversion;

static void
convert(void *arg)
{
	Conversion *conversion = arg;
	ScText *text = &conversion->text;
	const char *result = pg_any_to_server(text->data, (int) text->len,
										  conversion->encoding);

	if (result != text->data)
		*text = (ScText){result, strlen(result)};
}

/*
 * A row's bytes are in the database encoding, unless they were rejected for
 * not being so.  Only then does the option ENCODING apply to them.  If that is
 * wrong too, they stay as they are and are rejected again.
 */
static ScText
row_text(const Retry *retry, const ScRetryRow *row)
{
	Conversion conversion = {{VARDATA(row->raw), VARSIZE(row->raw) - VARHDRSZ},
							 retry->options->file.encoding};

	if (conversion.encoding >= 0 && !retry->options->file.binary &&
		is_unconverted(conversion.text))
		(void) sc_catch(SC_CATCH_SUBTRANSACTION, convert, &conversion);
	return conversion.text;
}

static ScSourceSpec *
make_source(const Retry *retry, const ScRetryRow *row)
{
	ScSourceSpec *source = palloc0(sizeof(ScSourceSpec));
	const char *newline = retry->options->file.newline;
	ScText text = row_text(retry, row);
	int64 first_line = row->line;
	StringInfoData data;

	initStringInfo(&data);
	if (reads_header(retry, row))
		appendBinaryStringInfo(&data, VARDATA(row->form.header),
							   (int) (VARSIZE(row->form.header) - VARHDRSZ));
	appendBinaryStringInfo(&data, text.data, (int) text.len);

	/* An empty line is a row only by its ending. */
	if (text.len == 0 && !retry->options->file.binary)
		appendStringInfoString(&data, newline != NULL ? newline : "\n");

	/* A delimited row of several lines is known by the last. */
	for (size_t i = 0; i < text.len && retry->options->format->has_dialect;
		 i++)
		first_line -= text.data[i] == '\n';

	source->kind = SC_SOURCE_MEMORY;
	source->name = row->file;
	source->one_of_many = row->file != NULL;
	source->data = repalloc(data.data, data.len + 1);
	source->size = data.len;
	source->first_line = Max(first_line, 1);
	return source;
}

static void
note_bad_row(ScBadRowSink *sink, const ScBadRow *row)
{
	sc_set_reason(list_nth(((Retry *) sink)->group, row->source), row);
}

static void
load_group(Retry *retry)
{
	const ScRetryRow *first = linitial(retry->group);
	int count = list_length(retry->group);
	CopyStmt *stmt = makeNode(CopyStmt);
	ScSuppliedInput input = {.text = psprintf("COPY %s FROM STDIN (%s)",
											  sc_qualified_name(retry->target),
											  retry->written),
							 .sink = &retry->sink,
							 .lines = palloc0(count * sizeof(uint64))};

	stmt->relation = makeRangeVar(get_namespace_name_or_temp(
									  get_rel_namespace(retry->target)),
								  get_rel_name(retry->target), -1);
	stmt->attlist = first->form.column_list;
	stmt->is_from = true;
	stmt->options = make_options(retry, first);
	for (int i = 0; i < count; i++)
		input.sources = lappend(input.sources,
								make_source(retry, list_nth(retry->group, i)));

	sc_run_supplied(stmt, &input);

	for (int i = 0; i < count; i++)
	{
		ScRetryRow *row = list_nth(retry->group, i);

		row->was_read = input.lines[i] > 0;
		retry->total.rejected += !row->was_read;
	}
	retry->total.rows += input.report.rows;
	retry->total.updated += input.report.updated;
	retry->total.rejected += input.report.rejected;
	retry->total.skipped += input.report.skipped;
}

/* Load the group that has gathered, if any, in memory of its own. */
static void
finish_group(Retry *retry)
{
	MemoryContext context;
	MemoryContext old;

	if (retry->group == NIL)
		return;
	context = AllocSetContextCreate(CurrentMemoryContext, "simdcopy retry",
									ALLOCSET_DEFAULT_SIZES);
	old = MemoryContextSwitchTo(context);
	load_group(retry);
	MemoryContextSwitchTo(old);
	MemoryContextDelete(context);

	list_free(retry->group);
	retry->group = NIL;
}

static bool
fits_group(const Retry *retry, const ScRetryRow *row)
{
	const ScRetryRow *first = retry->group ? linitial(retry->group) : row;

	return list_length(retry->group) < ROWS_PER_COPY &&
		   (first->form.header == NULL) == (row->form.header == NULL) &&
		   first->form.delimiter == row->form.delimiter &&
		   equal(first->form.column_list, row->form.column_list);
}

/*
 * Where every byte is a character, those that could not be converted look like
 * the ones that were.  Loading the line would store them as other letters.
 */
static bool
has_foreign_bytes(const ScRetryRow *row)
{
	return pg_database_encoding_max_length() == 1 && row->sqlstate != NULL &&
		   (strcmp(row->sqlstate, "22021") == 0 ||
			strcmp(row->sqlstate, "22P05") == 0) &&
		   !pg_is_ascii(
			   pnstrdup(VARDATA(row->raw), VARSIZE(row->raw) - VARHDRSZ));
}

/*
 * On its own, a row with a stray line ending would pass for two good ones.  So
 * would all the lines after an open quote, which earlier releases took for one
 * row, under other options for quotes.
 */
static bool
is_several_rows(const Retry *retry, const ScRetryRow *row)
{
	ScText text = {VARDATA(row->raw), VARSIZE(row->raw) - VARHDRSZ};
	const ScOptions *options = retry->options;

	if (!options->format->has_dialect ||
		(options->file.newline == NULL &&
		 memchr(text.data, '\r', text.len) == NULL &&
		 memchr(text.data, '\n', text.len) == NULL))
		return false;

	options = sc_options_resolve(make_options(retry, row), options->format,
								 true, false);
	return list_length(sc_split_sample(options, (ScSample){.text = text,
														   .at_end = true})) >
		   1;
}

static void
check_form(const Retry *retry, const ScRetryRow *row, Oid rejects)
{
	/* One line, and a bad one, is too little to detect a delimiter from. */
	if (retry->options->file.detect_delimiter && row->form.delimiter == '\0')
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("table %s does not have the delimiter of line %lld",
					   retry->sink.name, (long long) row->line),
				errhint("Name the delimiter in place of DELIMITER 'auto'."));
	if (!retry->options->file.match_by_name || row->form.header != NULL)
		return;

	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg(
			"match_by 'name' needs the header of line %lld, which table %s does not have",
			(long long) row->line, retry->sink.name),
		sc_rejects_layout(rejects) == SC_REJECTS_1_2
			? errdetail("The row was rejected by a load without a header.")
			: errdetail(
				  "Rejects tables made before simdcopy 1.2 keep no headers."),
		errhint(
			"Load the file again with a new rejects table, or read the column raw with simdcopy_read() and a row type that has the file's fields in order."));
}

static void
run_retry(Retry *retry, Oid rejects)
{
	List *rows = sc_take_rejects(rejects, retry->target);

	for (int i = 0; i < list_length(rows); i++)
		check_form(retry, list_nth(rows, i), rejects);

	for (int i = 0; i < list_length(rows); i++)
	{
		ScRetryRow *row = list_nth(rows, i);

		if (!fits_group(retry, row))
			finish_group(retry);
		if (has_foreign_bytes(row) || is_several_rows(retry, row))
			retry->total.rejected++;
		else
			retry->group = lappend(retry->group, row);
	}
	finish_group(retry);
	sc_return_rejects(rejects, rows);
}

/* The lock keeps the name of a table good for the statements that use it. */
static Oid
table_argument(FunctionCallInfo fcinfo, int number)
{
	Oid relid = PG_GETARG_OID(number);

	LockRelationOid(relid, AccessShareLock);
	if (get_rel_name(relid) == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", relid));
	return relid;
}

PGDLLEXPORT Datum simdcopy_retry(PG_FUNCTION_ARGS);
PG_FUNCTION_INFO_V1(simdcopy_retry);

/* simdcopy_retry(target regclass, rejects regclass, options text) */
Datum
simdcopy_retry(PG_FUNCTION_ARGS)
{
	Oid rejects = table_argument(fcinfo, 1);
	Retry retry = {.sink = {sc_qualified_name(rejects), note_bad_row},
				   .target = table_argument(fcinfo, 0),
				   .written = text_to_cstring(PG_GETARG_TEXT_PP(2))};
	Datum values[4];
	bool nulls[lengthof(values)] = {0};
	TupleDesc desc;

	if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE ||
		desc->natts != lengthof(values))
		elog(ERROR, "simdcopy_retry has the wrong result type");
	if (rejects == retry.target)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"the rejects table cannot be the table that is being loaded"));

	retry.options = sc_options_from_text(retry.written, "simd_text");
	if (!retry.options->format->definition->separate_rows)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("rows of format %s cannot be loaded apart from their file",
				   retry.options->format->name),
			errhint("Load the file again."));
	run_retry(&retry, rejects);

	values[0] = UInt64GetDatum(retry.total.rows);
	values[1] = UInt64GetDatum(retry.total.updated);
	values[2] = UInt64GetDatum(retry.total.rejected);
	values[3] = UInt64GetDatum(retry.total.skipped);
	return HeapTupleGetDatum(
		heap_form_tuple(BlessTupleDesc(desc), values, nulls));
}

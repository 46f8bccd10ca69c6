/*-------------------------------------------------------------------------
 *
 * sniff.c
 *	  simdcopy_sniff(), which says how a file would be loaded into a new table.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/varlena.h"

#include "io/file_list.h"
#include "io/source.h"
#include "options/text.h"
#include "sniff/choice.h"
#include "sniff/sniff.h"

#define DEFAULT_TABLE "imported"

/* The file's name up to its first dot, unless it is a pattern. */
static const char *
table_for_path(const char *path)
{
	const char *slash = last_dir_separator(path);
	const char *base = slash != NULL ? slash + 1 : path;
	size_t len = strcspn(base, ".*?[");

	while (len > 0 && strchr("-_ ", base[len - 1]) != NULL)
		len--;
	return len == 0 ? DEFAULT_TABLE : quote_identifier(pnstrdup(base, len));
}

/* "source" is what follows FROM in the COPY, and "table" the default name. */
static Datum
sniff(FunctionCallInfo fcinfo, List *sources, const char *source,
	  const char *table)
{
	const char *written = PG_ARGISNULL(1)
							  ? ""
							  : text_to_cstring(PG_GETARG_TEXT_PP(1));
	ScSniffRequest request = {.options = sc_options_from_text(written,
															  "simd_csv"),
							  .sources = sources,
							  .name = "simdcopy_sniff"};
	List *options;
	ScSniffResult result;
	TupleDesc desc;
	Datum values[2];
	bool nulls[2] = {false, false};

	if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE ||
		desc->natts != lengthof(values))
		elog(ERROR, "unexpected result type of simdcopy_sniff()");
	if (!PG_ARGISNULL(2))
		table = NameListToQuotedString(
			textToQualifiedNameList(PG_GETARG_TEXT_PP(2)));

	if (sc_sniff_is_jsonl(&request))
		request.options = sc_options_from_text(written, "simd_jsonl");
	result = sc_sniff(&request);
	sc_report_doubts(&result);

	options = sc_options_written(
		sc_options_with(request.options, result.choices));
	options = list_delete_ptr(options,
							  sc_find_choice(options, "create_table"));
	values[0] = CStringGetTextDatum(sc_create_statement(&result, table));
	values[1] = CStringGetTextDatum(
		psprintf("COPY %s FROM %s (FORMAT %s%s%s)", table, source,
				 request.options->format->name, options != NIL ? ", " : "",
				 sc_show_choices(options)));
	return HeapTupleGetDatum(
		heap_form_tuple(BlessTupleDesc(desc), values, nulls));
}

PGDLLEXPORT Datum simdcopy_sniff_path(PG_FUNCTION_ARGS);
PG_FUNCTION_INFO_V1(simdcopy_sniff_path);

/* simdcopy_sniff(path text, options text, table_name text) */
Datum
simdcopy_sniff_path(PG_FUNCTION_ARGS)
{
	const char *path;
	List *sources;

	sc_require_file_rights();
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	path = text_to_cstring(PG_GETARG_TEXT_PP(0));
	sources = sc_list_files(path);
	if (!sc_can_read_again(sources))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a regular file", path),
				errhint("COPY with the option create_table can read a pipe."));
	return sniff(fcinfo, sources, quote_literal_cstr(path),
				 table_for_path(path));
}

PGDLLEXPORT Datum simdcopy_sniff_bytes(PG_FUNCTION_ARGS);
PG_FUNCTION_INFO_V1(simdcopy_sniff_bytes);

/* simdcopy_sniff(data bytea, options text, table_name text) */
Datum
simdcopy_sniff_bytes(PG_FUNCTION_ARGS)
{
	ScSourceSpec source = {.kind = SC_SOURCE_MEMORY};
	bytea *data;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	data = PG_GETARG_BYTEA_PP(0);
	source.data = VARDATA_ANY(data);
	source.size = VARSIZE_ANY_EXHDR(data);
	return sniff(fcinfo, list_make1(&source), "STDIN", DEFAULT_TABLE);
}

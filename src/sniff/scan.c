/*-------------------------------------------------------------------------
 *
 * scan.c
 *	  Reading the input that is being sniffed.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/executor.h"
#include "miscadmin.h"

#include "compat/input.h"
#include "io/input.h"
#include "read/reader.h"
#include "sniff/sniff.h"

/* The dialect and the header are judged by this much of the input. */
#define HEAD_SIZE ((size_t) 256 * 1024)

static size_t
fill(ScInput *input, char *buffer, bool *at_end)
{
	ScValidation validation;
	ScStream *stream = sc_input_start(input, &validation);
	ScReadStatus status = SC_READ_DATA;
	size_t len = 0;

	while (len < HEAD_SIZE && status != SC_READ_END)
	{
		size_t got;

		CHECK_FOR_INTERRUPTS();
		status = stream->read(stream, buffer + len, HEAD_SIZE - len, &got);
		len += got;
		if (status == SC_READ_FAILED)
			sc_input_raise_failure(input);
		if (status == SC_READ_LATER)
			sc_input_wait(input);
	}
	*at_end = status == SC_READ_END;
	return len;
}

static ScText
read_head(const ScFileSpec *file, const ScSourceSpec *source, bool *at_end)
{
	ScInputSpec spec = {.compression = file->compression,
						.encoding = file->encoding,
						.forgiving = !file->strict,
						.replace_invalid = file->replace_invalid};
	char *buffer = palloc(HEAD_SIZE + SC_PADDING);
	ScInput *input = sc_input_open(source, &spec);
	volatile size_t len = 0;

	PG_TRY();
	{
		len = fill(input, buffer, at_end);
	}
	PG_FINALLY();
	{
		sc_input_close(input);
	}
	PG_END_TRY();

	/* There may be thousands of empty files before one that has text. */
	memset(buffer + len, 0, SC_PADDING);
	return (ScText){repalloc(buffer, len + SC_PADDING), len};
}

ScSample
sc_sniff_head(const ScOptions *options, List *sources)
{
	ScText head = {"", 0};
	bool at_end = true;
	ScSample sample;

	for (int i = 0; head.len == 0 && i < list_length(sources); i++)
		head = read_head(&options->file, list_nth(sources, i), &at_end);

	sample = sc_whole_lines(head, at_end, options->file.newline);
	sample.trusts_quotes = true;
	return sample;
}

static void
ignore_bad_row(ScBadRowSink *sink, const ScBadRow *row)
{
}

/* The rows go into no table. */
static void
authorize_all(void *arg, List *attnums)
{
}

static ScReadTarget
make_target(const char *name, List *names, Oid type)
{
	ScReadTarget target = {.name = name,
						   .desc = CreateTemplateTupleDesc(list_length(names)),
						   .listed = true,
						   .authorize = authorize_all};

	for (int i = 0; i < list_length(names); i++)
	{
		TupleDescInitEntry(target.desc, (AttrNumber) (i + 1),
						   list_nth(names, i), type, -1, 0);
		target.attnums = lappend_int(target.attnums, i + 1);
	}
	sc_finish_tuple_desc(target.desc);
	return target;
}

/* What the slow path has made is not padded, so every value is copied. */
static ScText
padded_copy(MemoryContext context, Datum datum)
{
	const char *value = DatumGetPointer(datum);
	size_t len = VARSIZE_ANY_EXHDR(value);
	char *copy = MemoryContextAllocHuge(context, len + SC_PADDING);

	return (ScText){memcpy(copy, VARDATA_ANY(value), len), len};
}

static void
visit_rows(ScReader *reader, int natts, ScRowVisitor visit, void *arg)
{
	ErrorContextCallback errors = {error_context_stack,
								   sc_reader_error_context, reader};
	ExprContext *econtext = CreateStandaloneExprContext();
	Datum *values = palloc(natts * sizeof(Datum));
	bool *nulls = palloc(natts * sizeof(bool));
	ScText *texts = palloc(natts * sizeof(ScText));

	sc_reader_start(reader);
	error_context_stack = &errors;
	while (sc_reader_next_values(reader, econtext, values, nulls))
	{
		for (int i = 0; i < natts; i++)
			texts[i] = nulls[i] ? (ScText){NULL, 0}
								: padded_copy(econtext->ecxt_per_tuple_memory,
											  values[i]);
		visit(arg, texts);
	}
	error_context_stack = errors.previous;
	FreeExprContext(econtext, true);
}

/* Bad rows are passed over, but a header in another encoding is an error. */
static void
visit_with_hints(ScReader *reader, int natts, ScRowVisitor visit, void *arg)
{
	PG_TRY();
	{
		visit_rows(reader, natts, visit, arg);
	}
	PG_CATCH();
	{
		sc_reader_rethrow(reader);
	}
	PG_END_TRY();
}

void
sc_sniff_scan(const ScSniffRequest *request, const ScOptions *options,
			  List *names, Oid type, ScRowVisitor visit, void *arg)
{
	ScReadTarget target = make_target(request->name, names, type);
	ScBadRowSink sink = {.name = "", .add = ignore_bad_row};
	ScReadSpec spec = options->read;
	ScReader *reader;

	spec.on_error = SC_ON_ERROR_STOP;
	spec.reject_limit = 0;
	spec.quiet = true;
	spec.verbosity = SC_VERBOSITY_SILENT;

	target.progress = request->progress;
	reader = sc_reader_create(&spec, &target, request->sources, &sink);
	PG_TRY();
	{
		visit_with_hints(reader, list_length(names), visit, arg);
	}
	PG_FINALLY();
	{
		sc_reader_free(reader);
	}
	PG_END_TRY();
}

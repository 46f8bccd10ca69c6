/*-------------------------------------------------------------------------
 *
 * trial.c
 *	  Reading a sample with some options, to see whether they work.
 *
 * A trial runs between the catching of an error and its rethrow, when nothing
 * has been cleaned up.  So it must neither use the catalogs nor run the user's
 * code, and cannot be a reader.  The syntax splits and decodes as it would for
 * one, and values go to those input functions that need nothing but memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "sniff/trial.h"
#include "syntax/names.h"
#include "util/catch.h"

/* A trial ends after this many bad rows, which is enough to judge it by. */
#define MOST_BAD_ROWS 300

static const struct
{
	Oid type;
	PGFunction input;
} plain_types[] = {
	{BOOLOID, boolin},
	{BPCHAROID, bpcharin},
	{BYTEAOID, byteain},
	{CIDROID, cidr_in},
	{DATEOID, date_in},
	{FLOAT4OID, float4in},
	{FLOAT8OID, float8in},
	{INETOID, inet_in},
	{INT2OID, int2in},
	{INT4OID, int4in},
	{INT8OID, int8in},
	{INTERVALOID, interval_in},
	{JSONBOID, jsonb_in},
	{JSONOID, json_in},
	{NUMERICOID, numeric_in},
	{TIMEOID, time_in},
	{TIMESTAMPOID, timestamp_in},
	{TIMESTAMPTZOID, timestamptz_in},
	{TIMETZOID, timetz_in},
	{UUIDOID, uuid_in},
	{VARCHAROID, varcharin},
};

typedef struct TrialRun
{
	const ScTrialTable *table;
	const ScValueSettings *settings;
	List *rewrites;
	ScText text;

	ScDelimited *parser;
	ScPlace place;
	ScLayout layout;
	ScWantedFields wanted; /* all of them */
	ScFieldValue *fields;
	int header_lines; /* how many are yet to come */

	/* The line that is being read */
	MemoryContext line_context;
	const ScLineRef *line;
	ScLineKind kind;
	uint32 fields_begun;
	int attnum; /* if a value is being converted, its column; or zero */
	const char *value;

	MemoryContext result_context;
	int bad_rows;
	ScTrial result;
} TrialRun;

static void
refuse(void)
{
	ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg_internal("row fails its trial"));
}

/* Raise an error if run->value would be refused for run->attnum. */
static void
convert_value(void *arg)
{
	const TrialRun *run = arg;
	const ScTrialTable *table = run->table;
	const ScBaseType *base = &table->types[run->attnum - 1];
	FormData_pg_attribute attr = {.atttypid = base->type,
								  .atttypmod = base->typmod};

	for (size_t i = 0; i < lengthof(plain_types); i++)
	{
		if (plain_types[i].type != base->type)
			continue;
		(void) DirectFunctionCall3(plain_types[i].input,
								   CStringGetDatum(
									   sc_value_respell(run->settings, &attr,
														pstrdup(run->value))),
								   ObjectIdGetDatum(base->type),
								   Int32GetDatum(base->typmod));
		return;
	}

	if ((run->attnum == table->refused_attnum &&
		 strcmp(run->value, table->refused) == 0) ||
		(base->category == TYPCATEGORY_ARRAY &&
		 strchr(run->value, '{') == NULL))
		refuse();
}

static void
read_field(TrialRun *run, int attnum, const char *value)
{
	for (int i = 0; i < list_length(run->rewrites); i++)
	{
		const ScRewrite *rewrite = list_nth(run->rewrites, i);

		if (rewrite->attnum == attnum)
			value = rewrite->apply(value, rewrite->arg);
	}
	if (value == NULL)
		return;

	run->attnum = attnum;
	run->value = value;
	convert_value(run);
	run->attnum = 0;
}

static void
read_row(void *arg)
{
	TrialRun *run = arg;
	ScParser *parser = &run->parser->base;
	uint32 present;

	if (sc_line_record(run->line).flags & SC_RECORD_BAD_CHAR)
		refuse();
	run->kind = sc_delimited_examine(parser, run->line, false);
	if (!run->kind.is_row)
		return;

	present = sc_delimited_decode(parser, run->line, run->wanted, run->fields);
	for (uint32 i = 0; i < present; i++)
	{
		int attnum = parser->column_of_field[i] + 1;

		/* The user's expressions may have side effects, so they are not run.
		 */
		run->fields_begun++;
		if (attnum > 0 && run->fields[i].kind == SC_FIELD_VALUE &&
			!list_member_int(parser->computed, attnum))
			read_field(run, attnum, run->fields[i].text);
	}
	if (present < run->layout.nfields)
		refuse();
	run->result.good_rows++;
}

static void
note_bad_row(TrialRun *run)
{
	ScTrial *result = &run->result;
	MemoryContext old = MemoryContextSwitchTo(run->result_context);
	int lineno = (int) run->line->first_lineno;

	if (run->bad_rows++ == 0)
	{
		result->lineno = lineno;
		result->attnum = run->attnum;
		result->value = run->attnum > 0 ? pstrdup(run->value) : NULL;
	}
	result->bad_lines = bms_add_member(result->bad_lines, lineno);

	/* The scale must not depend on the options, to compare their trials. */
	result->shortfall += run->layout.ncolumns + 1;
	for (uint32 i = 0; run->attnum > 0 && i < run->fields_begun; i++)
		result->shortfall -= run->parser->base.column_of_field[i] >= 0;
	MemoryContextSwitchTo(old);
}

static bool
is_named(const ScColumnNames *columns, const char *name)
{
	for (int i = 0; i < list_length(columns->names); i++)
	{
		if (strcmp(strVal(list_nth(columns->names, i)), name) == 0)
			return true;
	}
	return columns->all;
}

/* Make as much of a layout as decoding needs. */
static void
bind_fields(TrialRun *run, const ScLineRef *header)
{
	ScParser *parser = &run->parser->base;
	List *mapping = sc_delimited_bind(parser, header);
	uint32 count = list_length(mapping);
	int *column_of_field = palloc(count * sizeof(int));

	run->layout.nfields = count;
	run->layout.ncolumns = parser->desc->natts;
	run->layout.columns = palloc0(parser->desc->natts * sizeof(ScColumn));
	run->wanted = (ScWantedFields){palloc(count * sizeof(uint32)), count};
	run->fields = palloc0(count * sizeof(ScFieldValue));
	parser->column_of_field = column_of_field;

	for (uint32 i = 0; i < count; i++)
	{
		int attnum = list_nth_int(mapping, (int) i);
		const char *name;

		run->wanted.indexes[i] = i;
		column_of_field[i] = attnum - 1;
		if (attnum == InvalidAttrNumber)
			continue;

		name = sc_parser_column_name(parser, attnum);
		run->layout.columns[attnum - 1] = (ScColumn){
			.field = i,
			.force_null = is_named(&parser->spec->force_null, name),
			.force_not_null = is_named(&parser->spec->force_not_null, name),
			.has_default = true};
	}
}

static bool
read_line(void *arg, const ScLineRef *line)
{
	TrialRun *run = arg;
	ScParser *parser = &run->parser->base;
	MemoryContext old;

	if (run->header_lines > 0)
	{
		if (sc_line_record(line).flags & SC_RECORD_BAD_CHAR)
			refuse();
		run->kind = sc_delimited_examine(parser, line, true);
		if (run->kind.is_row && --run->header_lines == 0)
		{
			sc_delimited_header(parser, line);
			bind_fields(run, line);
		}
		return !run->kind.ends_data;
	}

	MemoryContextReset(run->line_context);
	old = MemoryContextSwitchTo(run->line_context);
	run->line = line;
	run->fields_begun = 0;
	run->attnum = 0;
	if (sc_catch(SC_CATCH_MEMORY, read_row, run) != NULL)
		note_bad_row(run);
	MemoryContextSwitchTo(old);
	return !run->kind.ends_data && run->bad_rows < MOST_BAD_ROWS;
}

static void
read_sample(void *arg)
{
	TrialRun *run = arg;
	ScParser *parser = &run->parser->base;
	size_t skip = 0;

	run->settings = sc_value_settings(&parser->spec->spelling, true);
	run->header_lines = parser->spec->header_lines;
	if (parser->spec->detect_delimiter)
		(void) sc_delimited_inspect(parser, run->text, true, &skip);
	if (run->header_lines == 0)
		bind_fields(run, NULL);
	sc_visit_records(run->parser,
					 (ScText){run->text.data + skip, run->text.len - skip},
					 skip > 0 ? 2 : 1, read_line, run);
}

ScTrial
sc_try_options(const ScOptions *options, List *rewrites,
			   const ScTrialTable *table, ScSample sample)
{
	TrialRun run = {.table = table,
					.rewrites = rewrites,
					.text = sample.text,
					.result_context = CurrentMemoryContext};
	ScNoticesSent silence = {.quiet = true};
	ScParser base = {.kernel = table->like->kernel,
					 .name = table->like->name,
					 .of_file = "",
					 .desc = table->like->desc,
					 .attnums = table->like->attnums,
					 .tolerant = true,
					 .place = &run.place,
					 .sent = &silence,
					 .computed = table->like->computed,
					 .names_read = table->like->names_read,
					 .layout = &run.layout};
	MemoryContext work;

	if (options == NULL)
		return (ScTrial){.failed = true};

	work = AllocSetContextCreate(CurrentMemoryContext, "simdcopy trial",
								 ALLOCSET_DEFAULT_SIZES);
	run.line_context = AllocSetContextCreate(work, "simdcopy trial line",
											 ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(work);
	base.spec = &options->file;
	run.parser = sc_delimited_create(&base, table->types);
	run.result.failed = sc_catch(SC_CATCH_MEMORY, read_sample, &run) != NULL;
	MemoryContextSwitchTo(run.result_context);
	MemoryContextDelete(work);
	return run.result;
}

bool
sc_try_value(const ScOptions *options, const ScTrialTable *table, int attnum,
			 const char *value)
{
	TrialRun run = {.table = table, .attnum = attnum, .value = value};

	if (options == NULL)
		return false;
	if (list_member(options->file.null_values, makeString(pstrdup(value))))
		return true;

	run.settings = sc_value_settings(&options->file.spelling, true);
	return sc_catch(SC_CATCH_MEMORY, convert_value, &run) == NULL;
}

/*-------------------------------------------------------------------------
 *
 * rejects.c
 *	  The table in which bad rows are recorded.
 *
 * Rows are sent many at a time.  Each release has added columns, and a table
 * gets those of the release that made it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "load/log_table.h"
#include "load/rejects.h"

#define FLUSH_ROWS 1000
#define FLUSH_BYTES ((size_t) 1024 * 1024)

/* The columns that we supply.  Those from TARGET on are the same for all rows
 * of an INSERT. */
typedef enum Column
{
	LINE,
	COLUMN_NAME,
	SQLSTATE,
	MESSAGE,
	RAW,
	FILE_NAME,
	TARGET,
	HEADER,
	DELIMITER,
	COLUMN_LIST,
	NCOLUMNS
} Column;

#define NROW_COLUMNS TARGET

static const struct
{
	const char *name;
	Oid type;
} definitions[NCOLUMNS] = {
	[LINE] = {"line", INT8OID},
	[COLUMN_NAME] = {"column_name", TEXTOID},
	[SQLSTATE] = {"sqlstate", TEXTOID},
	[MESSAGE] = {"message", TEXTOID},
	[RAW] = {"raw", BYTEAOID},
	[FILE_NAME] = {"file", TEXTOID},
	[TARGET] = {"target", REGCLASSOID},
	[HEADER] = {"header", BYTEAOID},
	[DELIMITER] = {"delimiter", TEXTOID},
	[COLUMN_LIST] = {"column_list", TEXTARRAYOID},
};

static const int columns_of_layout[] = {
	[SC_REJECTS_1_0] = FILE_NAME,
	[SC_REJECTS_1_1] = TARGET,
	[SC_REJECTS_1_2] = NCOLUMNS,
};

#define DEFINITION                                                            \
	"line bigint, column_name pg_catalog.text, sqlstate pg_catalog.text,"     \
	" message pg_catalog.text, raw pg_catalog.bytea, file pg_catalog.text,"   \
	" rejected_at pg_catalog.timestamptz"                                     \
	" DEFAULT pg_catalog.statement_timestamp(), target pg_catalog.regclass,"  \
	" header pg_catalog.bytea, delimiter pg_catalog.text,"                    \
	" column_list pg_catalog.text[]"

typedef struct Rejects
{
	ScBadRowSink sink;
	char *insert_one;  /* takes a value for each column */
	char *insert_many; /* takes arrays for those that rows differ in */
	Oid target;
	ScRowForm form;		   /* of the rows not yet written */
	MemoryContext context; /* for the rows not yet written */
	ArrayBuildState *columns[NROW_COLUMNS];
	size_t bytes;
} Rejects;

static void
forget_rows(Rejects *rejects)
{
	MemoryContextReset(rejects->context);
	for (int i = 0; i < NROW_COLUMNS; i++)
		rejects->columns[i] = initArrayResult(definitions[i].type,
											  rejects->context, false);
	rejects->bytes = 0;
}

static Datum
make_name_array(List *names)
{
	ArrayBuildState *array = NULL;

	for (int i = 0; i < list_length(names); i++)
		array = accumArrayResult(array,
								 CStringGetTextDatum(
									 strVal(list_nth(names, i))),
								 false, TEXTOID, CurrentMemoryContext);
	return array != NULL ? makeArrayResult(array, CurrentMemoryContext)
						 : (Datum) 0;
}

/* Insert a row's values, or arrays of them, and add the columns they share. */
static void
insert(Rejects *rejects, Datum *values, bool from_arrays)
{
	MemoryContext old = MemoryContextSwitchTo(rejects->context);
	const ScRowForm *form = &rejects->form;
	char delimiter[] = {form->delimiter, '\0'};
	Oid types[NCOLUMNS];

	for (int i = 0; i < NCOLUMNS; i++)
		types[i] = from_arrays && i < NROW_COLUMNS
					   ? get_array_type(definitions[i].type)
					   : definitions[i].type;
	values[TARGET] = ObjectIdGetDatum(rejects->target);
	values[HEADER] = PointerGetDatum(form->header);
	values[DELIMITER] = sc_text_parameter(form->delimiter ? delimiter : NULL);
	values[COLUMN_LIST] = make_name_array(form->column_list);

	/* A custom plan would hold another copy of a huge row. */
	(void) sc_execute_command(
		&(ScCommand){.sql = from_arrays ? rejects->insert_many
										: rejects->insert_one,
					 .nargs = NCOLUMNS,
					 .types = types,
					 .values = values,
					 .plan_options = from_arrays ? CURSOR_OPT_CUSTOM_PLAN
												 : CURSOR_OPT_GENERIC_PLAN});
	MemoryContextSwitchTo(old);
	forget_rows(rejects);
}

static void
flush(Rejects *rejects)
{
	Datum arrays[NCOLUMNS];

	for (int i = 0; i < NROW_COLUMNS; i++)
		arrays[i] = makeArrayResult(rejects->columns[i], rejects->context);
	insert(rejects, arrays, true);
}

/* Write one row without the copies that putting it into arrays would take. */
static void
write_huge_row(Rejects *rejects, Datum *values)
{
	struct varatt_indirect raw = {
		(struct varlena *) DatumGetPointer(values[RAW])};
	char *pointer = MemoryContextAlloc(rejects->context,
									   INDIRECT_POINTER_SIZE);

	/* The executor then copies a pointer, and only the toaster the line. */
	SET_VARTAG_EXTERNAL(pointer, VARTAG_INDIRECT);
	memcpy(VARDATA_EXTERNAL(pointer), &raw, sizeof(raw));
	values[RAW] = PointerGetDatum(pointer);

	insert(rejects, values, false);
}

static void
add_row(ScBadRowSink *sink, const ScBadRow *row)
{
	Rejects *rejects = (Rejects *) sink;
	bool huge = VARSIZE(row->raw) > FLUSH_BYTES;
	Datum values[NCOLUMNS];
	MemoryContext old;

	if (rejects->columns[LINE]->nelems > 0 &&
		(huge || row->form.header != rejects->form.header ||
		 row->form.delimiter != rejects->form.delimiter ||
		 row->form.column_list != rejects->form.column_list))
		flush(rejects);
	rejects->form = row->form;

	/* No line has the number zero, so that means NULL throughout. */
	old = MemoryContextSwitchTo(rejects->context);
	values[LINE] = Int64GetDatum((int64) row->lineno);
	values[COLUMN_NAME] = sc_text_parameter(row->column);
	values[SQLSTATE] = sc_text_parameter(
		unpack_sql_state(row->error->sqlerrcode));
	values[MESSAGE] = sc_text_parameter(sc_valid_text(row->error->message));
	values[RAW] = PointerGetDatum(row->raw);
	values[FILE_NAME] = sc_text_parameter(
		row->file != NULL ? sc_valid_text(row->file) : NULL);
	MemoryContextSwitchTo(old);

	if (huge)
	{
		write_huge_row(rejects, values);
		return;
	}

	for (int i = 0; i < NROW_COLUMNS; i++)
		accumArrayResult(rejects->columns[i], values[i],
						 values[i] == (Datum) 0, definitions[i].type,
						 rejects->context);
	rejects->bytes += VARSIZE(row->raw);
	if (rejects->columns[LINE]->nelems >= FLUSH_ROWS ||
		rejects->bytes >= FLUSH_BYTES)
		flush(rejects);
}

/* A user's own column of one of these names is not ours to fill. */
ScRejectsLayout
sc_rejects_layout(Oid relid)
{
	if (!sc_has_column(relid, "file", TEXTOID) ||
		!sc_has_column(relid, "rejected_at", TIMESTAMPTZOID))
		return SC_REJECTS_1_0;
	for (int i = TARGET; i < NCOLUMNS; i++)
	{
		if (!sc_has_column(relid, definitions[i].name, definitions[i].type))
			return SC_REJECTS_1_1;
	}
	return SC_REJECTS_1_2;
}

static char *
make_insert(const char *table, int ncolumns, bool from_arrays)
{
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfo(&sql, "INSERT INTO %s ", table);
	for (int i = 0; i < ncolumns; i++)
		appendStringInfo(&sql, "%s%s", i > 0 ? ", " : "(",
						 definitions[i].name);
	for (int i = 0; i < ncolumns; i++)
	{
		appendStringInfoString(&sql, i > 0 ? ", " : ") SELECT ");
		if (from_arrays && i < NROW_COLUMNS)
			appendStringInfo(&sql, "pg_catalog.unnest($%d)", i + 1);
		else
			appendStringInfo(&sql, "$%d", i + 1);
	}
	return sql.data;
}

ScBadRowSink *
sc_rejects_open(const char *name, Oid target)
{
	Rejects *rejects = palloc0(sizeof(Rejects));
	Oid relid = sc_log_table("rejects_table", name, target, DEFINITION);
	char *table = sc_qualified_name(relid);
	int ncolumns = columns_of_layout[sc_rejects_layout(relid)];

	rejects->sink = (ScBadRowSink){.name = table, .add = add_row};
	rejects->insert_one = make_insert(table, ncolumns, false);
	rejects->insert_many = make_insert(table, ncolumns, true);
	rejects->target = target;
	rejects->context = AllocSetContextCreate(CurrentMemoryContext,
											 "simdcopy rejects",
											 ALLOCSET_DEFAULT_SIZES);

	/* Writing no rows shows now, not after an hour, that it can be done. */
	forget_rows(rejects);
	flush(rejects);
	return &rejects->sink;
}

void
sc_rejects_close(ScBadRowSink *sink)
{
	Rejects *rejects = (Rejects *) sink;

	if (rejects->columns[LINE]->nelems > 0)
		flush(rejects);
	MemoryContextDelete(rejects->context);
}

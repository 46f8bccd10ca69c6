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

/* The columns that we supply.  The last two are the same for all rows. */
typedef enum Column
{
	LINE,
	COLUMN_NAME,
	SQLSTATE,
	MESSAGE,
	RAW,
	FILE_NAME,
	HEADER,
	TARGET,
	COLUMN_LIST,
	NCOLUMNS
} Column;

#define NROW_COLUMNS TARGET

static const char *const column_names[NCOLUMNS] = {"line",		 "column_name",
												   "sqlstate",	 "message",
												   "raw",		 "file",
												   "header",	 "target",
												   "column_list"};

static const Oid column_types[NCOLUMNS] = {INT8OID,		TEXTOID,
										   TEXTOID,		TEXTOID,
										   BYTEAOID,	TEXTOID,
										   BYTEAOID,	REGCLASSOID,
										   TEXTARRAYOID};

static const int columns_of_layout[] = {
	[SC_REJECTS_1_0] = FILE_NAME,
	[SC_REJECTS_1_1] = HEADER,
	[SC_REJECTS_1_2] = NCOLUMNS,
};

#define DEFINITION                                                            \
	"line bigint, column_name pg_catalog.text, sqlstate pg_catalog.text,"     \
	" message pg_catalog.text, raw pg_catalog.bytea, file pg_catalog.text,"   \
	" rejected_at pg_catalog.timestamptz"                                     \
	" DEFAULT pg_catalog.statement_timestamp(), target pg_catalog.regclass,"  \
	" header pg_catalog.bytea, column_list pg_catalog.text[]"

typedef struct Rejects
{
	ScBadRowSink sink;
	char *insert_one;  /* takes a value for each column */
	char *insert_many; /* takes arrays for those that rows differ in */
	Datum target;
	Datum column_list;
	MemoryContext context; /* for the rows not yet written */
	ArrayBuildState *columns[NROW_COLUMNS];
	size_t bytes;
} Rejects;

static void
forget_rows(Rejects *rejects)
{
	MemoryContextReset(rejects->context);
	for (int i = 0; i < NROW_COLUMNS; i++)
		rejects->columns[i] = initArrayResult(column_types[i],
											  rejects->context, false);
	rejects->bytes = 0;
}

/* Insert values or arrays, to which the columns of the load are added. */
static void
insert(Rejects *rejects, const char *sql, const Oid *types, Datum *values,
	   int plan_options)
{
	values[TARGET] = rejects->target;
	values[COLUMN_LIST] = rejects->column_list;
	(void) sc_execute_command(&(ScCommand){.sql = sql,
										   .nargs = NCOLUMNS,
										   .types = types,
										   .values = values,
										   .plan_options = plan_options});
	forget_rows(rejects);
}

static void
flush(Rejects *rejects)
{
	Oid types[NCOLUMNS];
	Datum arrays[NCOLUMNS];

	memcpy(types, column_types, sizeof(types));
	for (int i = 0; i < NROW_COLUMNS; i++)
	{
		types[i] = get_array_type(column_types[i]);
		arrays[i] = makeArrayResult(rejects->columns[i], rejects->context);
	}
	insert(rejects, rejects->insert_many, types, arrays,
		   CURSOR_OPT_CUSTOM_PLAN);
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

	/* A custom plan would hold another copy of each value. */
	insert(rejects, rejects->insert_one, column_types, values,
		   CURSOR_OPT_GENERIC_PLAN);
}

static void
add_row(ScBadRowSink *sink, const ScBadRow *row)
{
	Rejects *rejects = (Rejects *) sink;
	bool huge = VARSIZE(row->raw) > FLUSH_BYTES;
	Datum values[NCOLUMNS];
	MemoryContext old;

	if (huge && rejects->columns[LINE]->nelems > 0)
		flush(rejects);

	/* No line has the number zero, so that means NULL throughout. */
	old = MemoryContextSwitchTo(rejects->context);
	values[LINE] = Int64GetDatum((int64) row->lineno);
	values[COLUMN_NAME] = sc_text_parameter(row->column);
	values[SQLSTATE] = sc_text_parameter(
		unpack_sql_state(row->error->sqlerrcode));
	values[MESSAGE] = sc_text_parameter(sc_valid_text(row->error->message));
	values[RAW] = PointerGetDatum(row->raw);
	values[HEADER] = PointerGetDatum(row->header);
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
						 values[i] == (Datum) 0, column_types[i],
						 rejects->context);
	rejects->bytes += VARSIZE(row->raw);
	if (row->header != NULL)
		rejects->bytes += VARSIZE(row->header);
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
	for (int i = HEADER; i < NCOLUMNS; i++)
	{
		if (!sc_has_column(relid, column_names[i], column_types[i]))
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
		appendStringInfo(&sql, "%s%s", i > 0 ? ", " : "(", column_names[i]);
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

ScBadRowSink *
sc_rejects_open(const char *name, Oid target, List *column_list)
{
	Rejects *rejects = palloc0(sizeof(Rejects));
	Oid relid = sc_log_table("rejects_table", name, target, DEFINITION);
	char *table = sc_qualified_name(relid);
	int ncolumns = columns_of_layout[sc_rejects_layout(relid)];

	rejects->sink = (ScBadRowSink){.name = table, .add = add_row};
	rejects->insert_one = make_insert(table, ncolumns, false);
	rejects->insert_many = make_insert(table, ncolumns, true);
	rejects->target = ObjectIdGetDatum(target);
	rejects->column_list = make_name_array(column_list);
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

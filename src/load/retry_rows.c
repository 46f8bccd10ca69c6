/*-------------------------------------------------------------------------
 *
 * retry_rows.c
 *	  The rows of a rejects table, taken out to be loaded again.
 *
 * A row that is bad again is updated in place, so that it keeps its time and
 * any columns that the user has added.  The table's content is only ever data:
 * it goes into statements as parameters, and column names stay names.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "io/file_list.h"
#include "load/log_table.h"
#include "load/retry_rows.h"

/* The casts keep a table of the user's own making from giving other types. */
#define SELECT_ROWS                                                           \
	"SELECT tableoid, ctid, line::bigint, sqlstate::pg_catalog.text,"         \
	" raw::pg_catalog.bytea%s FROM %s WHERE raw IS NOT NULL%s FOR UPDATE"

/* The columns of that query, as far as the table has them. */
typedef enum ResultColumn
{
	TABLE_OID = 1,
	TID,
	LINE,
	SQLSTATE,
	RAW,
	FILE_NAME,
	REJECTED_AT,
	HEADER,
	DELIMITER,
	COLUMN_LIST
} ResultColumn;

static const char *const later_columns[] = {
	[SC_REJECTS_1_0] = "",
	[SC_REJECTS_1_1] = ", file, rejected_at",
	[SC_REJECTS_1_2] = ", file, rejected_at, header, delimiter, column_list",
};

/* The search for $2 lets the planner fetch the rows by their TIDs. */
#define CHANGED_ROWS                                                          \
	" ROWS FROM (pg_catalog.unnest($1), pg_catalog.unnest($2),"               \
	" pg_catalog.unnest($3), pg_catalog.unnest($4), pg_catalog.unnest($5))"   \
	" AS c (relid, tid, column_name, sqlstate, message)"                      \
	" WHERE r.tableoid OPERATOR(pg_catalog.=) c.relid"                        \
	" AND r.ctid OPERATOR(pg_catalog.=) c.tid"                                \
	" AND r.ctid OPERATOR(pg_catalog.=) ANY ($2)"

#define DELETE_ROWS "DELETE FROM %s AS r USING" CHANGED_ROWS
#define UPDATE_ROWS                                                           \
	"UPDATE %s AS r SET column_name = c.column_name, sqlstate = c.sqlstate,"  \
	" message = c.message FROM" CHANGED_ROWS

#define ROWS_PER_CHANGE 1000

static const Oid change_types[] = {OIDOID, TIDOID, TEXTOID, TEXTOID, TEXTOID};

/* A value of SPI's result, or zero if it is NULL or not there. */
static Datum
get(HeapTuple tuple, ResultColumn column)
{
	bool isnull;

	if ((int) column > SPI_tuptable->tupdesc->natts)
		return (Datum) 0;
	return SPI_getbinval(tuple, SPI_tuptable->tupdesc, column, &isnull);
}

static char *
get_text(HeapTuple tuple, ResultColumn column)
{
	Datum value = get(tuple, column);

	return value != (Datum) 0 ? TextDatumGetCString(value) : NULL;
}

static bytea *
get_bytes(HeapTuple tuple, ResultColumn column)
{
	Datum value = get(tuple, column);

	return value != (Datum) 0 ? DatumGetByteaPCopy(value) : NULL;
}

static List *
get_names(HeapTuple tuple, ResultColumn column)
{
	Datum value = get(tuple, column);
	List *names = NIL;
	Datum *elements;
	int count = 0;

	if (value != (Datum) 0)
		deconstruct_array(DatumGetArrayTypeP(value), TEXTOID, -1, false,
						  TYPALIGN_INT, &elements, NULL, &count);
	for (int i = 0; i < count; i++)
		names = lappend(names, makeString(TextDatumGetCString(elements[i])));
	return names;
}

static ScRetryRow *
make_row(HeapTuple tuple)
{
	ScRetryRow *row = palloc(sizeof(ScRetryRow));
	const char *delimiter = get_text(tuple, DELIMITER);

	*row = (ScRetryRow){
		.table = DatumGetObjectId(get(tuple, TABLE_OID)),
		.tid = *(ItemPointer) DatumGetPointer(get(tuple, TID)),
		.rejected_at = DatumGetTimestampTz(get(tuple, REJECTED_AT)),
		.file = get_text(tuple, FILE_NAME),
		.line = DatumGetInt64(get(tuple, LINE)),
		.sqlstate = get_text(tuple, SQLSTATE),
		.raw = get_bytes(tuple, RAW),
		.form = {.header = get_bytes(tuple, HEADER),
				 .delimiter = delimiter != NULL ? delimiter[0] : '\0',
				 .column_list = get_names(tuple, COLUMN_LIST)},
	};
	return row;
}

/*
 * Of two rows with one key, the later must win as it would have in its load.
 * Where the table has no times, its own order is all there is to go by.
 */
static int
in_input_order(const ListCell *a, const ListCell *b)
{
	ScRetryRow *first = lfirst(a);
	ScRetryRow *second = lfirst(b);
	int order;

	if (first->rejected_at != second->rejected_at)
		return first->rejected_at < second->rejected_at ? -1 : 1;

	order = sc_compare_file_names(first->file != NULL ? first->file : "",
								  second->file != NULL ? second->file : "");
	if (order == 0 && first->rejected_at != 0)
		order = (first->line > second->line) - (first->line < second->line);
	return order != 0 ? order : ItemPointerCompare(&first->tid, &second->tid);
}

List *
sc_take_rejects(Oid rejects, Oid target)
{
	MemoryContext caller = CurrentMemoryContext;
	ScRejectsLayout layout = sc_rejects_layout(rejects);
	Datum parameter = ObjectIdGetDatum(target);
	List *rows = NIL;

	SPI_connect();
	sc_run_command(&(ScCommand){
		.sql = psprintf(SELECT_ROWS, later_columns[layout],
						sc_qualified_name(rejects),
						layout == SC_REJECTS_1_2
							? " AND target OPERATOR(pg_catalog.=) $1"
							: ""),
		.nargs = 1,
		.types = &(Oid){REGCLASSOID},
		.values = &parameter});

	MemoryContextSwitchTo(caller);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		CHECK_FOR_INTERRUPTS();
		rows = lappend(rows, make_row(SPI_tuptable->vals[i]));
	}
	SPI_finish();

	list_sort(rows, in_input_order);
	return rows;
}

void
sc_set_reason(ScRetryRow *row, const ScBadRow *reason)
{
	MemoryContext old = MemoryContextSwitchTo(GetMemoryChunkContext(row));

	row->message = sc_valid_text(reason->error->message);
	row->column = reason->column != NULL ? pstrdup(reason->column) : NULL;
	row->sqlerrcode = reason->error->sqlerrcode;
	MemoryContextSwitchTo(old);
}

static void
change_some(Oid rejects, const char *sql, List *rows, int first, int end)
{
	ArrayBuildState *arrays[lengthof(change_types)] = {0};
	Oid types[lengthof(change_types)];
	Datum values[lengthof(change_types)];

	SPI_connect();
	for (int number = first; number < end; number++)
	{
		ScRetryRow *row = list_nth(rows, number);
		Datum change[] = {ObjectIdGetDatum(row->table),
						  PointerGetDatum(&row->tid),
						  sc_text_parameter(row->column),
						  sc_text_parameter(unpack_sql_state(row->sqlerrcode)),
						  sc_text_parameter(row->message)};

		for (size_t i = 0; i < lengthof(change_types); i++)
			arrays[i] = accumArrayResult(arrays[i], change[i],
										 change[i] == (Datum) 0,
										 change_types[i],
										 CurrentMemoryContext);
	}
	for (size_t i = 0; i < lengthof(change_types); i++)
	{
		types[i] = get_array_type(change_types[i]);
		values[i] = makeArrayResult(arrays[i], CurrentMemoryContext);
	}

	sc_run_command(&(ScCommand){.sql = sql,
								.nargs = lengthof(change_types),
								.types = types,
								.values = values});

	/* A row that stayed after it was loaded would be loaded a second time. */
	if (SPI_processed != (uint64) (end - first))
		ereport(ERROR, errcode(ERRCODE_TRIGGERED_ACTION_EXCEPTION),
				errmsg("could not change every retried row of table %s",
					   sc_qualified_name(rejects)),
				errhint("Check the table's policies and triggers."));
	SPI_finish();
}

static void
change_all(Oid rejects, const char *sql, List *rows)
{
	for (int i = 0; i < list_length(rows); i += ROWS_PER_CHANGE)
		change_some(rejects, sql, rows, i,
					Min(i + ROWS_PER_CHANGE, list_length(rows)));
}

void
sc_return_rejects(Oid rejects, List *rows)
{
	const char *table = sc_qualified_name(rejects);
	List *leaving = NIL;
	List *staying = NIL;

	for (int i = 0; i < list_length(rows); i++)
	{
		ScRetryRow *row = list_nth(rows, i);

		if (row->message != NULL)
			staying = lappend(staying, row);
		else if (row->was_read)
			leaving = lappend(leaving, row);
	}
	change_all(rejects, psprintf(DELETE_ROWS, table), leaving);
	change_all(rejects, psprintf(UPDATE_ROWS, table), staying);
}

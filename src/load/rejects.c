/*-------------------------------------------------------------------------
 *
 * rejects.c
 *	  The table in which bad rows are recorded.
 *
 * It is created and written by plain SQL, so the user's own privileges apply,
 * as do the table's policies and triggers.  Rows are sent many at a time.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/detoast.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "executor/spi.h"
#include "storage/lmgr.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/varlena.h"

#include "load/rejects.h"

#define FLUSH_ROWS 1000
#define FLUSH_BYTES ((size_t) 1024 * 1024)

/* The columns that we supply.  The first release's tables end before FILE. */
typedef enum Column
{
	LINE,
	COLUMN_NAME,
	SQLSTATE,
	MESSAGE,
	RAW,
	FILE_NAME,
	NCOLUMNS
} Column;

static Oid column_types[NCOLUMNS] = {INT8OID, TEXTOID,	TEXTOID,
									 TEXTOID, BYTEAOID, TEXTOID};

#define DEFINITION                                                            \
	"line bigint, column_name pg_catalog.text, sqlstate pg_catalog.text,"     \
	" message pg_catalog.text, raw pg_catalog.bytea, file pg_catalog.text,"   \
	" rejected_at pg_catalog.timestamptz"                                     \
	" DEFAULT pg_catalog.statement_timestamp()"

typedef struct Rejects
{
	ScBadRowSink sink;
	char *insert_one;	   /* takes a value for each column */
	char *insert_many;	   /* takes an array for each column */
	MemoryContext context; /* for the rows not yet written */
	ArrayBuildState *columns[NCOLUMNS];
	size_t bytes;
} Rejects;

static void
execute(const char *command, int nargs, Oid *types, Datum *values,
		const char *nulls, int plan_options)
{
	SPIPlanPtr plan;
	int result;

	SPI_connect();
	plan = SPI_prepare_cursor(command, nargs, types, plan_options);
	result = plan == NULL ? SPI_result
						  : SPI_execute_plan(plan, values, nulls, false, 0);
	if (result < 0)
		elog(ERROR, "could not execute \"%s\": %s", command,
			 SPI_result_code_string(result));
	SPI_finish();
}

static void
forget_rows(Rejects *rejects)
{
	MemoryContextReset(rejects->context);
	for (int i = 0; i < NCOLUMNS; i++)
		rejects->columns[i] = initArrayResult(column_types[i],
											  rejects->context, false);
	rejects->bytes = 0;
}

static void
flush(Rejects *rejects)
{
	Oid types[NCOLUMNS];
	Datum arrays[NCOLUMNS];

	for (int i = 0; i < NCOLUMNS; i++)
	{
		types[i] = get_array_type(column_types[i]);
		arrays[i] = makeArrayResult(rejects->columns[i], rejects->context);
	}
	execute(rejects->insert_many, NCOLUMNS, types, arrays, NULL,
			CURSOR_OPT_CUSTOM_PLAN);
	forget_rows(rejects);
}

static char *
qualified_name(Oid namespace, const char *name)
{
	return quote_qualified_identifier(get_namespace_name_or_temp(namespace),
									  name);
}

static Oid
find_or_create(const char *name, Oid loaded)
{
	RangeVar *table = makeRangeVarFromNameList(
		textToQualifiedNameList(cstring_to_text(name)));
	Oid relid = RangeVarGetRelid(table, RowExclusiveLock, true);
	Oid namespace;
	char *qualified;

	if (OidIsValid(relid) && relid == loaded)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg(
					"rejects_table cannot be the table that is being loaded"));
	if (OidIsValid(relid))
		return relid;

	/* Concurrent loads take turns, so that only the first creates it. */
	namespace = RangeVarGetCreationNamespace(table);
	qualified = qualified_name(namespace, table->relname);
	LockDatabaseObject(RelationRelationId,
					   hash_bytes((unsigned char *) qualified,
								  (int) strlen(qualified)),
					   1, ExclusiveLock);

	if (!OidIsValid(get_relname_relid(table->relname, namespace)))
		execute(psprintf("CREATE TABLE %s (" DEFINITION ")", qualified), 0,
				NULL, NULL, NULL, 0);
	return get_relname_relid(table->relname, namespace);
}

static Datum
text_datum(const char *text)
{
	return text != NULL ? CStringGetTextDatum(text) : (Datum) 0;
}

/* Write one row without the copies that putting it into arrays would take. */
static void
write_huge_row(Rejects *rejects, Datum *values)
{
	struct varatt_indirect raw = {
		(struct varlena *) DatumGetPointer(values[RAW])};
	char *pointer = MemoryContextAlloc(rejects->context,
									   INDIRECT_POINTER_SIZE);
	char nulls[NCOLUMNS];

	/* The executor then copies a pointer, and only the toaster the line. */
	SET_VARTAG_EXTERNAL(pointer, VARTAG_INDIRECT);
	memcpy(VARDATA_EXTERNAL(pointer), &raw, sizeof(raw));
	values[RAW] = PointerGetDatum(pointer);

	for (int i = 0; i < NCOLUMNS; i++)
		nulls[i] = values[i] == (Datum) 0 ? 'n' : ' ';

	/* A custom plan would hold another copy of each value. */
	execute(rejects->insert_one, NCOLUMNS, column_types, values, nulls,
			CURSOR_OPT_GENERIC_PLAN);
	forget_rows(rejects);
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
	values[COLUMN_NAME] = text_datum(row->column);
	values[SQLSTATE] = text_datum(unpack_sql_state(row->error->sqlerrcode));
	values[MESSAGE] = text_datum(sc_valid_text(row->error->message));
	values[RAW] = PointerGetDatum(row->raw);
	values[FILE_NAME] = text_datum(row->file != NULL ? sc_valid_text(row->file)
													 : NULL);
	MemoryContextSwitchTo(old);

	if (huge)
	{
		write_huge_row(rejects, values);
		return;
	}

	for (int i = 0; i < NCOLUMNS; i++)
		accumArrayResult(rejects->columns[i], values[i],
						 values[i] == (Datum) 0, column_types[i],
						 rejects->context);
	rejects->bytes += VARSIZE(row->raw);
	if (rejects->columns[LINE]->nelems >= FLUSH_ROWS ||
		rejects->bytes >= FLUSH_BYTES)
		flush(rejects);
}

static bool
has_column(Oid relid, const char *name, Oid type)
{
	AttrNumber attnum = get_attnum(relid, name);

	return attnum != InvalidAttrNumber && get_atttype(relid, attnum) == type;
}

/* An INSERT of the parameters, each of which is put between two strings. */
static char *
make_insert(const char *table, bool with_file, const char *before,
			const char *after)
{
	StringInfoData command;

	initStringInfo(&command);
	appendStringInfo(
		&command,
		"INSERT INTO %s (line, column_name, sqlstate, message, raw%s) SELECT",
		table, with_file ? ", file" : "");
	for (int i = 0; i < (with_file ? NCOLUMNS : FILE_NAME); i++)
		appendStringInfo(&command, "%s %s$%d%s", i > 0 ? "," : "", before,
						 i + 1, after);
	return command.data;
}

ScBadRowSink *
sc_rejects_open(const char *name, Oid loaded)
{
	Rejects *rejects = palloc0(sizeof(Rejects));
	Oid relid = find_or_create(name, loaded);
	char *table = qualified_name(get_rel_namespace(relid),
								 get_rel_name(relid));

	/* A user's own column "file", in an older table, is not ours to fill. */
	bool with_file = has_column(relid, "file", TEXTOID) &&
					 has_column(relid, "rejected_at", TIMESTAMPTZOID);

	rejects->sink = (ScBadRowSink){.name = table, .add = add_row};
	rejects->insert_one = make_insert(table, with_file, "", "");
	rejects->insert_many = make_insert(table, with_file, "pg_catalog.unnest(",
									   ")");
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

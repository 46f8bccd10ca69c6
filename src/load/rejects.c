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

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "storage/lmgr.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/varlena.h"

#include "load/rejects.h"

#define FLUSH_ROWS 1000
#define FLUSH_BYTES ((size_t) 1024 * 1024)

#define NCOLUMNS 5

static Oid column_types[NCOLUMNS] = {INT8OID, TEXTOID, TEXTOID, TEXTOID,
									 BYTEAOID};

struct ScRejects
{
	char *name;
	char *insert;
	MemoryContext context; /* for the rows not yet written */
	ArrayBuildState *columns[NCOLUMNS];
	size_t bytes;
};

static void
execute(const char *command, int nargs, Oid *types, Datum *values)
{
	int result;

	SPI_connect();
	result = SPI_execute_with_args(command, nargs, types, values, NULL, false,
								   0);
	if (result < 0)
		elog(ERROR, "could not execute \"%s\": %s", command,
			 SPI_result_code_string(result));
	SPI_finish();
}

static void
forget_rows(ScRejects *rejects)
{
	MemoryContextReset(rejects->context);
	for (int i = 0; i < NCOLUMNS; i++)
		rejects->columns[i] = initArrayResult(column_types[i],
											  rejects->context, false);
	rejects->bytes = 0;
}

static void
flush(ScRejects *rejects)
{
	Oid types[NCOLUMNS];
	Datum arrays[NCOLUMNS];

	for (int i = 0; i < NCOLUMNS; i++)
	{
		types[i] = get_array_type(column_types[i]);
		arrays[i] = makeArrayResult(rejects->columns[i], rejects->context);
	}
	execute(rejects->insert, NCOLUMNS, types, arrays);
	forget_rows(rejects);
}

static char *
qualified_name(Oid namespace, const char *name)
{
	return quote_qualified_identifier(get_namespace_name_or_temp(namespace),
									  name);
}

static char *
find_or_create(const char *name, Relation loaded)
{
	RangeVar *table = makeRangeVarFromNameList(
		textToQualifiedNameList(cstring_to_text(name)));
	Oid relid = RangeVarGetRelid(table, RowExclusiveLock, true);
	Oid namespace;
	char *qualified;

	if (relid == RelationGetRelid(loaded))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg(
					"rejects_table cannot be the table that is being loaded"));
	if (OidIsValid(relid))
		return qualified_name(get_rel_namespace(relid), get_rel_name(relid));

	/* Concurrent loads take turns, so that only the first creates it. */
	namespace = RangeVarGetCreationNamespace(table);
	qualified = qualified_name(namespace, table->relname);
	LockDatabaseObject(RelationRelationId,
					   hash_bytes((unsigned char *) qualified,
								  (int) strlen(qualified)),
					   1, ExclusiveLock);

	if (!OidIsValid(get_relname_relid(table->relname, namespace)))
		execute(
			psprintf(
				"CREATE TABLE %s (line bigint, column_name pg_catalog.text,"
				" sqlstate pg_catalog.text, message pg_catalog.text, raw pg_catalog.bytea)",
				qualified),
			0, NULL, NULL);
	return qualified;
}

ScRejects *
sc_rejects_open(const char *name, Relation loaded)
{
	ScRejects *rejects = palloc0(sizeof(ScRejects));

	rejects->name = find_or_create(name, loaded);
	rejects->insert = psprintf(
		"INSERT INTO %s (line, column_name, sqlstate, message, raw)"
		" SELECT pg_catalog.unnest($1), pg_catalog.unnest($2), pg_catalog.unnest($3),"
		" pg_catalog.unnest($4), pg_catalog.unnest($5)",
		rejects->name);
	rejects->context = AllocSetContextCreate(CurrentMemoryContext,
											 "simdcopy rejects",
											 ALLOCSET_DEFAULT_SIZES);

	/* Writing no rows shows now, not after an hour, that it can be done. */
	forget_rows(rejects);
	flush(rejects);
	return rejects;
}

const char *
sc_rejects_name(const ScRejects *rejects)
{
	return rejects->name;
}

static Datum
text_datum(const char *text)
{
	return text != NULL ? CStringGetTextDatum(text) : (Datum) 0;
}

/* A message may quote input that was let in unchecked, as SQL_ASCII. */
static char *
escape_invalid_bytes(const char *text)
{
	int len = (int) strlen(text);
	StringInfoData result;

	initStringInfo(&result);
	for (int i = 0; i < len; i++)
	{
		int valid = pg_encoding_verifymbstr(GetDatabaseEncoding(), text + i,
											len - i);

		appendBinaryStringInfo(&result, text + i, valid);
		i += valid;
		if (i < len)
			appendStringInfo(&result, "\\x%02x", (unsigned char) text[i]);
	}
	return result.data;
}

void
sc_rejects_add(ScRejects *rejects, uint64 lineno, const char *column,
			   const ErrorData *error, const bytea *raw)
{
	MemoryContext old = MemoryContextSwitchTo(rejects->context);
	Datum values[NCOLUMNS] = {Int64GetDatum((int64) lineno),
							  text_datum(column),
							  text_datum(unpack_sql_state(error->sqlerrcode)),
							  text_datum(escape_invalid_bytes(error->message)),
							  PointerGetDatum(raw)};

	/* No line has the number zero, so that means NULL throughout. */
	for (int i = 0; i < NCOLUMNS; i++)
		accumArrayResult(rejects->columns[i], values[i],
						 values[i] == (Datum) 0, column_types[i],
						 rejects->context);
	MemoryContextSwitchTo(old);

	rejects->bytes += VARSIZE(raw);
	if (rejects->columns[0]->nelems >= FLUSH_ROWS ||
		rejects->bytes >= FLUSH_BYTES)
		flush(rejects);
}

void
sc_rejects_close(ScRejects *rejects)
{
	if (rejects->columns[0]->nelems > 0)
		flush(rejects);
	MemoryContextDelete(rejects->context);
}

/*-------------------------------------------------------------------------
 *
 * log_table.c
 *	  The tables in which loads keep their records.
 *
 * They are created, read and written by plain SQL, so the user's own
 * privileges apply, as do the tables' policies and triggers.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"
#include "utils/varlena.h"

#include "load/log_table.h"

void
sc_run_command(const ScCommand *command)
{
	SPIPlanPtr plan = SPI_prepare_cursor(command->sql, command->nargs,
										 (Oid *) command->types,
										 command->plan_options);
	char *nulls = palloc(command->nargs);
	int result = SPI_result;

	for (int i = 0; i < command->nargs; i++)
		nulls[i] = command->values[i] == (Datum) 0 ? 'n' : ' ';
	if (plan != NULL)
		result = SPI_execute_snapshot(plan, command->values, nulls,
									  command->reads_latest
										  ? GetLatestSnapshot()
										  : InvalidSnapshot,
									  InvalidSnapshot, false, true, 0);
	if (result < 0)
		elog(ERROR, "could not execute \"%s\": %s", command->sql,
			 SPI_result_code_string(result));
}

uint64
sc_execute_command(const ScCommand *command)
{
	uint64 count;

	SPI_connect();
	sc_run_command(command);
	count = SPI_processed;
	SPI_finish();
	return count;
}

Datum
sc_text_parameter(const char *text)
{
	return text != NULL ? CStringGetTextDatum(text) : (Datum) 0;
}

static char *
qualify(Oid namespace, const char *name)
{
	return quote_qualified_identifier(get_namespace_name_or_temp(namespace),
									  name);
}

char *
sc_qualified_name(Oid relid)
{
	return qualify(get_rel_namespace(relid), get_rel_name(relid));
}

bool
sc_has_column(Oid relid, const char *name, Oid type)
{
	AttrNumber attnum = get_attnum(relid, name);

	return attnum != InvalidAttrNumber && get_atttype(relid, attnum) == type;
}

/*
 * Default privileges were meant for tables whose content their owner chooses.
 * Ours shows paths, and the columns of tables that a grantee may not read.
 */
static void
revoke_from_others(Oid relid)
{
	HeapTuple tuple = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(relid));
	bool isnull;
	Datum rights;
	Acl *acl;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for relation %u", relid);
	rights = SysCacheGetAttr(RELOID, tuple, Anum_pg_class_relacl, &isnull);
	if (isnull)
		return;

	acl = DatumGetAclP(rights);
	for (int i = 0; i < ACL_NUM(acl); i++)
	{
		Oid grantee = ACL_DAT(acl)[i].ai_grantee;

		if (grantee != GetUserId())
			(void) sc_execute_command(&(ScCommand){
				.sql = psprintf("REVOKE ALL ON %s FROM %s",
								sc_qualified_name(relid),
								grantee == ACL_ID_PUBLIC
									? "PUBLIC"
									: quote_identifier(GetUserNameFromId(
										  grantee, false)))});
	}
}

Oid
sc_log_table(const char *option, const char *name, Oid loaded,
			 const char *definition)
{
	RangeVar *table = makeRangeVarFromNameList(
		textToQualifiedNameList(cstring_to_text(name)));
	Oid relid = RangeVarGetRelid(table, RowExclusiveLock, true);
	Oid namespace;
	char *qualified;

	if (OidIsValid(relid) && relid == loaded)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s cannot be the table that is being loaded", option));
	if (OidIsValid(relid))
		return relid;

	/* Concurrent loads take turns, so that only the first creates it. */
	namespace = RangeVarGetCreationNamespace(table);
	qualified = qualify(namespace, table->relname);
	LockDatabaseObject(RelationRelationId,
					   hash_bytes((unsigned char *) qualified,
								  (int) strlen(qualified)),
					   1, ExclusiveLock);

	relid = get_relname_relid(table->relname, namespace);
	if (OidIsValid(relid))
		return relid;

	(void) sc_execute_command(&(ScCommand){
		.sql = psprintf("CREATE TABLE %s (%s)", qualified, definition)});
	relid = get_relname_relid(table->relname, namespace);
	revoke_from_others(relid);
	return relid;
}

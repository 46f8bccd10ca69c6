/*-------------------------------------------------------------------------
 *
 * neighbour.c
 *	  The other extensions that simdcopy knows by name.
 *
 * Citus and TimescaleDB keep the rows of some tables elsewhere, and leave an
 * empty shell under the table's name.  A row that is written to the shell is
 * never seen again, so we have to know which tables those are.  Neither
 * extension offers a C interface to other modules, so we recognise their code
 * by the name of its library, and their tables by reading their catalogs.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <link.h>

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "routed/neighbour.h"

/* The value of pg_dist_partition.partmethod for append distribution. */
#define CITUS_METHOD_APPEND 'a'

/* TimescaleDB's working library has its version after this. */
#define TIMESCALEDB_PREFIX "timescaledb-"

typedef struct ObjectSearch
{
	uintptr_t address;
	const char *path; /* of the object that holds it; NULL if none does */
} ObjectSearch;

/* A callback for dl_iterate_phdr(), which stops at a result other than 0. */
static int
search_object(struct dl_phdr_info *object, size_t size, void *arg)
{
	ObjectSearch *search = arg;

	for (int i = 0; i < object->dlpi_phnum; i++)
	{
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && search->address >= start &&
			search->address - start < segment->p_memsz)
		{
			search->path = object->dlpi_name;
			return 1;
		}
	}
	return 0;
}

/*
 * dladdr() would be shorter, but it also searches the object's symbols one by
 * one, which for the server takes longer than a small COPY does.
 */
ScCodeOwner
sc_code_owner(uintptr_t address)
{
	ObjectSearch search = {.address = address};
	const char *slash;
	const char *name;

	dl_iterate_phdr(search_object, &search);
	if (search.path == NULL)
		return SC_OWNER_OTHER;
	if (search.path[0] == '\0')
		return SC_OWNER_CORE;

	slash = last_dir_separator(search.path);
	name = slash != NULL ? slash + 1 : search.path;
	if (strcmp(name, "citus" DLSUFFIX) == 0)
		return SC_OWNER_CITUS;
	if (strncmp(name, TIMESCALEDB_PREFIX, strlen(TIMESCALEDB_PREFIX)) == 0)
		return SC_OWNER_TIMESCALEDB;
	return SC_OWNER_OTHER;
}

/* Columns are found by name, because these catalogs change over time. */
static AttrNumber
catalog_column(Oid catalog, const char *name)
{
	AttrNumber attnum = get_attnum(catalog, name);

	if (attnum == InvalidAttrNumber)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("simdcopy does not know this version of catalog \"%s\"",
					   get_rel_name(catalog)),
				errdetail("It has no column \"%s\".", name),
				errhint(
					"Use a built-in format, with simdcopy.accelerate off."));
	return attnum;
}

/*
 * A copy of the one row that matches the keys, or NULL.  The index is used if
 * it exists.  The scan sees the latest committed state, as for core's
 * catalogs.
 */
static HeapTuple
find_row(Relation catalog, const char *index_name, int nkeys, ScanKey keys)
{
	Oid index = get_relname_relid(index_name, RelationGetNamespace(catalog));
	SysScanDesc scan = systable_beginscan(catalog, index, OidIsValid(index),
										  NULL, nkeys, keys);
	HeapTuple row = heap_copytuple(systable_getnext(scan));

	systable_endscan(scan);
	return row;
}

static ScRouting
citus_routing(Oid relid)
{
	Oid oid = get_relname_relid("pg_dist_partition", PG_CATALOG_NAMESPACE);
	ScRouting routing = SC_ROUTING_NONE;
	Relation catalog;
	ScanKeyData key;
	HeapTuple row;

	if (!OidIsValid(oid))
		return SC_ROUTING_NONE;

	catalog = table_open(oid, AccessShareLock);
	ScanKeyInit(&key, catalog_column(oid, "logicalrelid"),
				BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(relid));
	row = find_row(catalog, "pg_dist_partition_logical_relid_index", 1, &key);
	if (row != NULL)
	{
		bool isnull;
		Datum method = heap_getattr(row, catalog_column(oid, "partmethod"),
									RelationGetDescr(catalog), &isnull);

		routing = DatumGetChar(method) == CITUS_METHOD_APPEND
					  ? SC_ROUTING_CITUS_APPEND
					  : SC_ROUTING_CITUS;
	}
	table_close(catalog, AccessShareLock);
	return routing;
}

static bool
is_hypertable(Oid relid)
{
	Oid schema = get_namespace_oid("_timescaledb_catalog", true);
	Oid oid = get_relname_relid("hypertable", schema);
	const char *table = get_rel_name(relid);
	const char *table_schema = get_namespace_name(get_rel_namespace(relid));
	NameData table_name;
	NameData schema_name;
	Relation catalog;
	ScanKeyData keys[2];
	bool found;

	if (!OidIsValid(oid) || table == NULL || table_schema == NULL)
		return false;
	namestrcpy(&table_name, table);
	namestrcpy(&schema_name, table_schema);

	catalog = table_open(oid, AccessShareLock);
	ScanKeyInit(&keys[0], catalog_column(oid, "table_name"),
				BTEqualStrategyNumber, F_NAMEEQ, NameGetDatum(&table_name));
	ScanKeyInit(&keys[1], catalog_column(oid, "schema_name"),
				BTEqualStrategyNumber, F_NAMEEQ, NameGetDatum(&schema_name));
	found = find_row(catalog, "hypertable_table_name_schema_name_key",
					 lengthof(keys), keys) != NULL;
	table_close(catalog, AccessShareLock);
	return found;
}

ScRouting
sc_table_routing(ScCodeOwner router, Oid relid)
{
	if (router == SC_OWNER_CITUS)
		return citus_routing(relid);
	if (router == SC_OWNER_TIMESCALEDB && is_hypertable(relid))
		return SC_ROUTING_TIMESCALEDB;
	return SC_ROUTING_NONE;
}

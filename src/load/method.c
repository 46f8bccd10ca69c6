/*-------------------------------------------------------------------------
 *
 * method.c
 *	  Choosing between our insert loop and core's.
 *
 * Ours is for heap tables whose rows core would buffer too.  All else goes to
 * core's, which also raises every error about the kind of table and FREEZE.
 * The exceptions are a statement with rejects_table or on_conflict, for which
 * core's loop has no place, and a table with a foreign key.  Ours then inserts
 * a row at a time.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_am.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/portal.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "load/load.h"
#include "load/stage/stage.h"

bool
sc_table_takes_batches(Relation rel)
{
	return rel->rd_rel->relkind == RELKIND_RELATION &&
		   rel->rd_tableam == GetHeapamTableAmRoutine() &&
		   (rel->trigdesc == NULL || !rel->trigdesc->trig_insert_before_row);
}

static bool
has_before_row_trigger(Oid relid)
{
	Relation catalog = table_open(TriggerRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;
	bool found = false;

	ScanKeyInit(&key, Anum_pg_trigger_tgrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(relid));
	scan = systable_beginscan(catalog, TriggerRelidNameIndexId, true, NULL, 1,
							  &key);
	while (!found && HeapTupleIsValid(tuple = systable_getnext(scan)))
		found =
			TRIGGER_TYPE_MATCHES(((Form_pg_trigger) GETSTRUCT(tuple))->tgtype,
								 TRIGGER_TYPE_ROW, TRIGGER_TYPE_BEFORE,
								 TRIGGER_TYPE_INSERT);
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

/*
 * Like core we lock only the partitions that get rows, so this is a forecast.
 * The insert loop looks at each partition again when it opens it.
 */
static bool
partition_takes_batches(Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	FormData_pg_class class;

	if (!HeapTupleIsValid(tuple))
		return true;
	memcpy(&class, GETSTRUCT(tuple), CLASS_TUPLE_SIZE);
	ReleaseSysCache(tuple);

	if (class.relkind == RELKIND_PARTITIONED_TABLE)
		return true;
	return class.relkind == RELKIND_RELATION &&
		   class.relam == HEAP_TABLE_AM_OID &&
		   !(class.relhastriggers && has_before_row_trigger(relid));
}

static bool
partitions_take_batches(Relation rel)
{
	List *relids;

	if (rel->trigdesc != NULL && rel->trigdesc->trig_insert_new_table)
		return false;

	relids = find_all_inheritors(RelationGetRelid(rel), NoLock, NULL);
	for (int i = 0; i < list_length(relids); i++)
	{
		if (!partition_takes_batches(list_nth_oid(relids, i)))
			return false;
	}
	return true;
}

static bool
may_freeze(Relation rel)
{
	SubTransactionId current = GetCurrentSubTransactionId();

	InvalidateCatalogSnapshot();
	return rel->rd_rel->relkind == RELKIND_RELATION &&
		   ThereAreNoPriorRegisteredSnapshots() && ThereAreNoReadyPortals() &&
		   (rel->rd_createSubid == current ||
			sc_newest_storage(rel) == current);
}

ScInsertMethod
sc_choose_insert_method(const ScLoadRequest *request)
{
	const ScLoadSpec *spec = request->spec;
	Relation rel = request->rel;
	bool partitioned = rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE;

	if (!partitioned && rel->rd_rel->relkind != RELKIND_RELATION)
	{
		if (spec->on_conflict != SC_ON_CONFLICT_ERROR)
			sc_refuse_conflicts(rel);
		return SC_INSERT_CORE;
	}
	if (spec->freeze && !may_freeze(rel))
		return SC_INSERT_CORE;

	if (!sc_reader_is_volatile(request->reader) &&
		!contain_volatile_functions(request->where) &&
		(partitioned ? partitions_take_batches(rel)
					 : sc_table_takes_batches(rel)))
		return SC_INSERT_BATCH;
	if (spec->rejects_table != NULL || spec->files_table != NULL ||
		spec->on_conflict != SC_ON_CONFLICT_ERROR)
		return SC_INSERT_ROW;

	/* Core's loop would queue a trigger for each row and foreign key. */
	return RelationGetFKeyList(rel) != NIL ? SC_INSERT_ROW : SC_INSERT_CORE;
}

/*-------------------------------------------------------------------------
 *
 * method.c
 *	  Choosing between our insert loop and core's.
 *
 * Ours is for heap tables whose rows core would buffer too, or whose code is
 * blind to our doing so.  All else goes to core's, which also raises every
 * error about the kind of table and FREEZE.  The exceptions are a statement
 * with rejects_table or on_conflict, for which core's loop has no place, and a
 * table with a foreign key.  Ours then inserts a row at a time.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/catalog.h"
#include "catalog/pg_am.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/portal.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "load/blind/blind.h"
#include "load/blind/watch.h"
#include "load/load.h"
#include "load/stage/stage.h"

static ScBatching
worse(ScBatching a, ScBatching b)
{
	return Min(a, b);
}

ScBatching
sc_table_batching(Relation rel)
{
	if (rel->rd_rel->relkind != RELKIND_RELATION ||
		rel->rd_tableam != GetHeapamTableAmRoutine())
		return SC_BATCH_NEVER;
	if (rel->trigdesc == NULL || !rel->trigdesc->trig_insert_before_row)
		return SC_BATCH_LIKE_CORE;
	return sc_can_watch_triggers(rel, TRIGGER_TYPE_INSERT) ? SC_BATCH_UNSEEN
														   : SC_BATCH_NEVER;
}

static ScBatching
batching_for_triggers(Oid relid)
{
	Relation catalog = table_open(TriggerRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;
	ScBatching batching = SC_BATCH_LIKE_CORE;

	ScanKeyInit(&key, Anum_pg_trigger_tgrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(relid));
	scan = systable_beginscan(catalog, TriggerRelidNameIndexId, true, NULL, 1,
							  &key);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_trigger trigger = (Form_pg_trigger) GETSTRUCT(tuple);

		if (TRIGGER_TYPE_MATCHES(trigger->tgtype, TRIGGER_TYPE_ROW,
								 TRIGGER_TYPE_BEFORE, TRIGGER_TYPE_INSERT))
			batching = worse(batching,
							 trigger->tgenabled == TRIGGER_DISABLED ||
									 sc_can_watch_function(trigger->tgfoid)
								 ? SC_BATCH_UNSEEN
								 : SC_BATCH_NEVER);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return batching;
}

/*
 * Like core we lock only the partitions that get rows, so this is a forecast.
 * The insert loop looks at each partition again when it opens it.
 */
static ScBatching
partition_batching(Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	FormData_pg_class class;

	if (!HeapTupleIsValid(tuple))
		return SC_BATCH_LIKE_CORE;
	memcpy(&class, GETSTRUCT(tuple), CLASS_TUPLE_SIZE);
	ReleaseSysCache(tuple);

	if (class.relkind == RELKIND_PARTITIONED_TABLE)
		return SC_BATCH_LIKE_CORE;
	if (class.relkind != RELKIND_RELATION || class.relam != HEAP_TABLE_AM_OID)
		return SC_BATCH_NEVER;
	return class.relhastriggers ? batching_for_triggers(relid)
								: SC_BATCH_LIKE_CORE;
}

static ScBatching
partitions_batching(const ScLoadRequest *request)
{
	Relation rel = request->rel;
	List *relids = find_all_inheritors(RelationGetRelid(rel), NoLock, NULL);
	ScBatching batching = SC_BATCH_LIKE_CORE;

	/* The stage for conflicts takes one partition's rows after another's. */
	if (rel->trigdesc != NULL && rel->trigdesc->trig_insert_new_table)
		batching = request->spec->on_conflict == SC_ON_CONFLICT_ERROR
					   ? SC_BATCH_UNSEEN
					   : SC_BATCH_NEVER;

	for (int i = 0; batching != SC_BATCH_NEVER && i < list_length(relids); i++)
		batching = worse(batching,
						 partition_batching(list_nth_oid(relids, i)));
	return batching;
}

ScBatching
sc_load_batching(const ScLoadRequest *request)
{
	Relation rel = request->rel;
	ScBatching batching = rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE
							  ? partitions_batching(request)
							  : sc_table_batching(rel);

	if (sc_reader_is_volatile(request->reader) ||
		contain_volatile_functions(request->where))
		batching = worse(batching, SC_BATCH_UNSEEN);

	/* Many functions of the server read the catalogs. */
	if (batching == SC_BATCH_UNSEEN &&
		(IsCatalogRelation(rel) ||
		 !sc_expression_is_blind((Node *) sc_reader_expressions(
									 request->reader),
								 SC_IN_STATEMENT) ||
		 !sc_expression_is_blind(request->where, SC_IN_STATEMENT) ||
		 !sc_checks_are_blind(rel, request->spec->on_conflict ==
									   SC_ON_CONFLICT_UPDATE)))
		return SC_BATCH_NEVER;
	return batching;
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

	if (sc_load_batching(request) != SC_BATCH_NEVER)
		return SC_INSERT_BATCH;
	if (spec->rejects_table != NULL || spec->files_table != NULL ||
		spec->on_conflict != SC_ON_CONFLICT_ERROR)
		return SC_INSERT_ROW;

	/* Core's loop would queue a trigger for each row and foreign key. */
	return RelationGetFKeyList(rel) != NIL ? SC_INSERT_ROW : SC_INSERT_CORE;
}

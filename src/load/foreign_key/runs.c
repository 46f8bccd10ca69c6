/*-------------------------------------------------------------------------
 *
 * runs.c
 *	  Remembering where a load's rows lie, and reading them back.
 *
 * A round knows only the first row with each key.  If that key's parent cannot
 * be locked, the other rows have to be found again.  That is rare, so we spend
 * a few bytes on each page, and not on each row.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tableam.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "load/foreign_key/child.h"
#include "load/stage/writers.h"

static inline bool
continues_run(const ScRowRun *run, ItemPointer tid, bool as_replica)
{
	return ItemPointerGetOffsetNumber(tid) ==
			   ItemPointerGetOffsetNumber(&run->first) + run->count &&
		   ItemPointerGetBlockNumber(tid) ==
			   ItemPointerGetBlockNumber(&run->first) &&
		   run->as_replica == as_replica && run->count < MaxOffsetNumber;
}

void
sc_record_rows(ScChildTable *table, const ScRowSet *set)
{
	ScKeyChecks *checks = table->checks;
	bool as_replica = SessionReplicationRole ==
					  SESSION_REPLICATION_ROLE_REPLICA;

	for (int i = 0; i < set->count; i++)
	{
		ItemPointer tid = &sc_row_tuple(set->rows[i])->t_self;

		Assert(ItemPointerIsValid(tid));
		if (table->last_run < checks->first_open_run ||
			!continues_run(&checks->runs[table->last_run], tid, as_replica))
		{
			checks->runs = sc_make_room(checks, checks->runs, checks->nruns,
										sizeof(ScRowRun));
			table->last_run = checks->nruns++;
			checks->runs[table->last_run] = (ScRowRun){table, *tid, 0,
													   as_replica};
		}
		checks->runs[table->last_run].count++;
	}
}

/* Nobody can remove a row while the transaction that inserted it runs. */
HeapTuple
sc_fetch_loaded_row(ScChildTable *table, ItemPointer tid)
{
	if (!table_tuple_fetch_row_version(table->target->rel, tid, SnapshotAny,
									   table->slot))
		elog(ERROR, "failed to fetch a loaded row for its foreign key check");
	return ExecFetchSlotHeapTuple(table->slot, false, NULL);
}

bool
sc_fetched_row_is_live(const ScChildTable *table)
{
	return table_tuple_satisfies_snapshot(table->target->rel, table->slot,
										  SnapshotSelf);
}

static void
visit_run(const ScRowRun *run, const ScSharedKey *only, ScVisitRow visit)
{
	ScChildTable *table = run->table;
	ItemPointerData tid = run->first;

	for (int i = 0; i < run->count; i++, tid.ip_posid++)
	{
		HeapTuple tuple = sc_fetch_loaded_row(table, &tid);

		for (int k = 0; k < table->nkeys; k++)
		{
			ScChildKey *key = &table->keys[k];

			if ((only == NULL || key->shared == only) &&
				sc_trigger_fires(key->trigger->tgenabled, run->as_replica) &&
				sc_row_is_doubtful(key, tuple))
				visit(key, tuple);
		}
	}
	ExecClearTuple(table->slot);
}

void
sc_visit_doubtful_rows(ScKeyChecks *checks, int64 first_run,
					   const ScSharedKey *only, ScVisitRow visit)
{
	MemoryContext context = AllocSetContextCreate(CurrentMemoryContext,
												  "simdcopy doubtful rows",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(context);

	for (int64 i = first_run; i < checks->nruns; i++)
	{
		CHECK_FOR_INTERRUPTS();
		visit_run(&checks->runs[i], only, visit);
		MemoryContextReset(context);
	}
	MemoryContextSwitchTo(old);
	MemoryContextDelete(context);
}

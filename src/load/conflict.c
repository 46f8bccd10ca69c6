/*-------------------------------------------------------------------------
 *
 * conflict.c
 *	  on_conflict nothing: the protocol of INSERT ... ON CONFLICT DO NOTHING.
 *
 * Look for a conflicting row, waiting for any transaction that is writing one.
 * If there is none, insert speculatively; should an index then find that a
 * concurrent insertion got there first, take the row back and look again.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/snapmgr.h"

#include "load/insert.h"

void
sc_refuse_conflicts(Relation rel)
{
	ereport(
		ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
		errmsg("COPY option \"on_conflict\" cannot be used with \"%s\"",
			   RelationGetRelationName(rel)),
		errdetail_relkind_not_supported(rel->rd_rel->relkind),
		errhint(
			"Load a staging table, and use INSERT ... ON CONFLICT from there."));
}

static bool
can_conflict(const IndexInfo *index)
{
	return index->ii_Unique || index->ii_ExclusionOps != NULL;
}

void
sc_prepare_for_conflicts(ScTarget *target)
{
	ResultRelInfo *info = target->info;

	if (info->ri_FdwRoutine != NULL)
		sc_refuse_conflicts(info->ri_RelationDesc);
	if (info->ri_RelationDesc->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
		return;

	for (int i = 0; i < info->ri_NumIndices; i++)
	{
		IndexInfo *index = info->ri_IndexRelationInfo[i];

		target->resolves_conflicts |= can_conflict(index);
		if (index->ii_Unique && index->ii_ExclusionOps == NULL)
			BuildSpeculativeIndexInfo(info->ri_IndexRelationDescs[i], index);
	}
}

/* Above READ COMMITTED, we may not act on a row that we cannot see. */
static void
require_visible(ScInserter *inserter, ResultRelInfo *info, ItemPointer tid)
{
	Relation rel = info->ri_RelationDesc;
	TupleTableSlot *slot = ExecGetReturningSlot(inserter->estate, info);
	bool isnull;

	if (!table_tuple_fetch_row_version(rel, tid, SnapshotAny, slot))
		elog(ERROR, "failed to fetch conflicting tuple");

	if (!table_tuple_satisfies_snapshot(rel, slot, GetActiveSnapshot()) &&
		!TransactionIdIsCurrentTransactionId(DatumGetTransactionId(
			slot_getsysattr(slot, MinTransactionIdAttributeNumber, &isnull))))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to concurrent update"));
	ExecClearTuple(slot);
}

/* The first index in which the row has a conflict, or -1. */
static int
find_conflict(ScInserter *inserter, ResultRelInfo *info, TupleTableSlot *slot)
{
	for (int i = 0; i < info->ri_NumIndices; i++)
	{
		const IndexInfo *index = info->ri_IndexRelationInfo[i];
		ItemPointerData tid;

		if (!can_conflict(index) || !index->ii_ReadyForInserts ||
			!sc_find_conflict(info, slot, inserter->estate,
							  list_make1_oid(RelationGetRelid(
								  info->ri_IndexRelationDescs[i])),
							  &tid))
			continue;

		if (IsolationUsesXactSnapshot())
			require_visible(inserter, info, &tid);
		return i;
	}
	return -1;
}

static void
record_conflict(ScInserter *inserter, ResultRelInfo *info, int index)
{
	const char *name = RelationGetRelationName(
		info->ri_IndexRelationDescs[index]);
	ErrorData error = {0};

	if (info->ri_IndexRelationInfo[index]->ii_ExclusionOps != NULL)
	{
		error.sqlerrcode = ERRCODE_EXCLUSION_VIOLATION;
		error.message = psprintf(
			"conflicting key value violates exclusion constraint \"%s\"",
			name);
	}
	else
	{
		error.sqlerrcode = ERRCODE_UNIQUE_VIOLATION;
		error.message =
			psprintf("duplicate key value violates unique constraint \"%s\"",
					 name);
	}
	sc_reject_row(inserter->reader, &error);
}

static bool
insert_speculatively(ScInserter *inserter, ResultRelInfo *info,
					 TupleTableSlot *slot, List **recheck)
{
	TransactionId xid = GetCurrentTransactionId();
	uint32 token = SpeculativeInsertionLockAcquire(xid);
	bool conflict = false;

	table_tuple_insert_speculative(info->ri_RelationDesc, slot,
								   inserter->command, 0,
								   inserter->single_bistate, token);
	*recheck = sc_insert_index_tuples(info, slot, inserter->estate, &conflict);
	table_tuple_complete_speculative(info->ri_RelationDesc, slot, token,
									 !conflict);
	SpeculativeInsertionLockRelease(xid);
	return !conflict;
}

bool
sc_insert_unless_conflict(ScInserter *inserter, ScTarget *target,
						  TupleTableSlot *slot, List **recheck)
{
	for (;;)
	{
		MemoryContext old = MemoryContextSwitchTo(
			GetPerTupleMemoryContext(inserter->estate));
		int index = find_conflict(inserter, target->info, slot);

		if (index >= 0 && inserter->reader->rejects != NULL)
			record_conflict(inserter, target->info, index);
		MemoryContextSwitchTo(old);
		if (index >= 0)
			return false;

		/* FREEZE has the table to itself, so nobody can get there first. */
		if (inserter->table_options & TABLE_INSERT_FROZEN)
		{
			table_tuple_insert(target->info->ri_RelationDesc, slot,
							   inserter->command, inserter->table_options,
							   inserter->single_bistate);
			*recheck = sc_insert_index_tuples(target->info, slot,
											  inserter->estate, NULL);
			return true;
		}
		if (insert_speculatively(inserter, target->info, slot, recheck))
			return true;
		list_free(*recheck);
		CHECK_FOR_INTERRUPTS();
	}
}

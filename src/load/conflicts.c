/*-------------------------------------------------------------------------
 *
 * conflicts.c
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

#include "load/stage.h"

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

static void *
open_conflicts(ScTarget *target, void **shared)
{
	ResultRelInfo *info = target->info;
	bool resolves = false;

	if (target->load->spec->on_conflict == SC_ON_CONFLICT_ERROR)
		return NULL;

	for (int i = 0; i < info->ri_NumIndices; i++)
	{
		IndexInfo *index = info->ri_IndexRelationInfo[i];

		resolves |= can_conflict(index);
		if (index->ii_Unique && index->ii_ExclusionOps == NULL)
			BuildSpeculativeIndexInfo(info->ri_IndexRelationDescs[i], index);
	}
	if (!resolves)
		return NULL;
	target->load->result->method = SC_INSERT_ROW;
	return target;
}

/* Above READ COMMITTED, we may not act on a row that we cannot see. */
static void
require_visible(ScLoad *load, ResultRelInfo *info, ItemPointer tid)
{
	Relation rel = info->ri_RelationDesc;
	TupleTableSlot *slot = ExecGetReturningSlot(load->estate, info);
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
find_conflict(ScLoad *load, ResultRelInfo *info, TupleTableSlot *slot)
{
	for (int i = 0; i < info->ri_NumIndices; i++)
	{
		const IndexInfo *index = info->ri_IndexRelationInfo[i];
		ItemPointerData tid;

		if (!can_conflict(index) || !index->ii_ReadyForInserts ||
			!sc_find_conflict(info, slot, load->estate,
							  list_make1_oid(RelationGetRelid(
								  info->ri_IndexRelationDescs[i])),
							  &tid))
			continue;

		if (IsolationUsesXactSnapshot())
			require_visible(load, info, &tid);
		return i;
	}
	return -1;
}

static void
record_conflict(ScLoad *load, ResultRelInfo *info, int index,
				ScRowOrigin origin)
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
	sc_reader_reject(load->reader, origin, &error);
}

static bool
insert_speculatively(ScLoad *load, ResultRelInfo *info, TupleTableSlot *slot,
					 List **recheck)
{
	TransactionId xid = GetCurrentTransactionId();
	uint32 token = SpeculativeInsertionLockAcquire(xid);
	bool conflict = false;

	table_tuple_insert_speculative(info->ri_RelationDesc, slot, load->command,
								   0, NULL, token);
	*recheck = sc_insert_index_tuples(info, slot, load->estate, &conflict);
	table_tuple_complete_speculative(info->ri_RelationDesc, slot, token,
									 !conflict);
	SpeculativeInsertionLockRelease(xid);
	return !conflict;
}

static bool
insert_unless_conflict(ScLoad *load, ScTarget *target, ScRowOrigin origin,
					   TupleTableSlot *slot, List **recheck)
{
	for (;;)
	{
		MemoryContext old = MemoryContextSwitchTo(
			GetPerTupleMemoryContext(load->estate));
		int index = find_conflict(load, target->info, slot);

		if (index >= 0 && sc_reader_can_reject(load->reader) &&
			load->spec->record_conflicts)
			record_conflict(load, target->info, index, origin);
		MemoryContextSwitchTo(old);
		if (index >= 0)
			return false;

		/* FREEZE has the table to itself, so nobody can get there first. */
		if (load->table_options & TABLE_INSERT_FROZEN)
		{
			table_tuple_insert(target->info->ri_RelationDesc, slot,
							   load->command, load->table_options, NULL);
			*recheck = sc_insert_index_tuples(target->info, slot, load->estate,
											  NULL);
			return true;
		}
		if (insert_speculatively(load, target->info, slot, recheck))
			return true;
		list_free(*recheck);
		CHECK_FOR_INTERRUPTS();
	}
}

static void
resolve_conflicts(void *state, ScRowSet *set)
{
	ScTarget *target = state;
	ScLoad *load = target->load;

	for (int i = 0; i < set->count; i++)
	{
		ScLoadRow *row = set->rows[i];
		TupleTableSlot *slot = sc_row_slot(target, row);
		ScRowSet one = {&row, 1};

		sc_reader_point_at(load->reader, row->origin.position);
		if (!insert_unless_conflict(load, target, row->origin, slot,
									&row->recheck))
			continue;
		sc_row_tuple(row)->t_self = slot->tts_tid;
		sc_run_stages(target, &one, SC_STAGE_TRIGGERS, SC_STAGE_TRIGGERS);
		sc_count_rows(load, 1, 0);
	}
	set->count = 0;
}

const ScLoadStage sc_conflict_stage = {
	.open = open_conflicts,
	.process = resolve_conflicts,
};

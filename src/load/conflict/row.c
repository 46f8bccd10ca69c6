/*-------------------------------------------------------------------------
 *
 * row.c
 *	  Resolving one row, by the protocol of INSERT ... ON CONFLICT.
 *
 * Look for a conflicting row, waiting for any transaction that is writing one.
 * If there is none, insert speculatively.  Should an index then find that a
 * concurrent insertion got there first, take the row back and look again.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/snapmgr.h"

#include "compat/upsert.h"
#include "load/conflict/conflicts.h"

#define NO_INDEX (-1)

void
sc_require_visible(ScConflictTable *table, ItemPointer tid)
{
	Relation rel = table->target->rel;
	TupleTableSlot *slot = table->slot;
	bool isnull;

	/* At READ COMMITTED, the next statement would see the row anyway. */
	if (!IsolationUsesXactSnapshot())
		return;

	if (!table_tuple_fetch_row_version(rel, tid, SnapshotAny, slot))
		elog(ERROR, "failed to fetch conflicting tuple");

	/* The snapshot does not see this statement's own rows, which are fine. */
	if (!table_tuple_satisfies_snapshot(rel, slot, GetActiveSnapshot()) &&
		!TransactionIdIsCurrentTransactionId(DatumGetTransactionId(
			slot_getsysattr(slot, MinTransactionIdAttributeNumber, &isnull))))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to concurrent update"));
	ExecClearTuple(slot);
}

/* Look in one index.  A row that is found has its place put into *tid. */
static bool
conflicts_in(ScTarget *target, int index, TupleTableSlot *slot,
			 ItemPointer tid)
{
	ResultRelInfo *info = target->info;
	const IndexInfo *index_info = info->ri_IndexRelationInfo[index];
	Oid oid = RelationGetRelid(info->ri_IndexRelationDescs[index]);

	return sc_index_can_conflict(index_info) &&
		   index_info->ii_ReadyForInserts &&
		   sc_find_conflict(info, slot, target->load->estate,
							list_make1_oid(oid), tid);
}

/* Reject a row with the error that its entry in this index would cause. */
static void
reject_duplicate(ScTarget *target, int index, const ScLoadRow *row)
{
	const char *name = RelationGetRelationName(
		target->info->ri_IndexRelationDescs[index]);
	ErrorData error = {0};

	if (target->info->ri_IndexRelationInfo[index]->ii_ExclusionOps != NULL)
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
	sc_reject_row(target->load, row, &error);
}

/*
 * This only spares the load an error that it can see coming.  If another
 * session takes the value in the meantime, the index still raises it.
 */
bool
sc_reject_if_duplicate(ScConflictTable *table, const ScLoadRow *row,
					   TupleTableSlot *slot, ItemPointer old)
{
	ScTarget *target = table->target;

	if (table->all->key == NULL || !sc_reader_can_reject(target->load->reader))
		return false;

	for (int i = 0; i < target->info->ri_NumIndices; i++)
	{
		Relation index = target->info->ri_IndexRelationDescs[i];
		ItemPointerData tid;

		if (index->rd_index->indimmediate &&
			!list_member_oid(table->arbiters, RelationGetRelid(index)) &&
			conflicts_in(target, i, slot, &tid) &&
			(old == NULL || !ItemPointerEquals(&tid, old)))
		{
			reject_duplicate(target, i, row);
			return true;
		}
	}
	return false;
}

/* Return the first arbiter in which the row has a conflict, or NO_INDEX. */
static int
find_conflict(ScConflictTable *table, TupleTableSlot *slot, ItemPointer tid)
{
	const ResultRelInfo *info = table->target->info;

	for (int i = 0; i < info->ri_NumIndices; i++)
	{
		Oid oid = RelationGetRelid(info->ri_IndexRelationDescs[i]);

		if ((table->all->key == NULL ||
			 list_member_oid(table->arbiters, oid)) &&
			conflicts_in(table->target, i, slot, tid))
			return i;
	}
	return NO_INDEX;
}

/* Store the row and its index entries.  Returns false if it was taken back. */
static bool
store_speculatively(ScConflictTable *table, ScLoadRow *row)
{
	ScTarget *target = table->target;
	ScLoad *load = target->load;
	TupleTableSlot *slot = ExecCopySlot(table->slot, sc_row_slot(target, row));
	bool conflict = false;

	/* FREEZE has the table to itself, so nobody can get there first. */
	if (load->table_options & TABLE_INSERT_FROZEN)
	{
		table_tuple_insert(target->rel, slot, load->command,
						   load->table_options, NULL);
		row->recheck = sc_insert_index_tuples(target->info, slot, load->estate,
											  NULL);
	}
	else
	{
		TransactionId xid = GetCurrentTransactionId();
		uint32 token = SpeculativeInsertionLockAcquire(xid);

		table_tuple_insert_speculative(target->rel, slot, load->command, 0,
									   NULL, token);
		row->recheck = sc_insert_speculative_entries(load->estate,
													 target->info, slot,
													 table->arbiters,
													 &conflict);
		table_tuple_complete_speculative(target->rel, slot, token, !conflict);
		SpeculativeInsertionLockRelease(xid);
	}

	sc_row_tuple(row)->t_self = slot->tts_tid;
	ExecClearTuple(slot);
	return !conflict;
}

static ScResolution
insert_row(ScConflictTable *table, ScLoadRow *row)
{
	ScTarget *target = table->target;
	ScRowSet one = {&row, 1};

	if (sc_reject_if_duplicate(table, row, sc_row_slot(target, row), NULL))
		return SC_REJECTED;
	sc_run_stages(target, &one, SC_STAGE_FOREIGN_KEYS, SC_STAGE_FOREIGN_KEYS);
	if (one.count == 0)
		return SC_REJECTED;

	sc_reader_point_at(target->load->reader, row->origin.position);
	if (!store_speculatively(table, row))
		return SC_OUTDATED;
	sc_run_stages(target, &one, SC_STAGE_TRIGGERS, SC_STAGE_TRIGGERS);
	sc_count_rows(target->load, 1, 0);
	return SC_RESOLVED;
}

static ScResolution
try_to_resolve(ScConflictTable *table, ScLoadRow *row)
{
	ItemPointerData tid;
	int index = find_conflict(table, sc_row_slot(table->target, row), &tid);

	if (index == NO_INDEX)
		return insert_row(table, row);
	if (table->all->key != NULL)
		return sc_update_row(table, row, &tid, true);

	sc_require_visible(table, &tid);
	if (!sc_records_conflicts(table->all))
		return SC_RESOLVED;
	reject_duplicate(table->target, index, row);
	return SC_REJECTED;
}

ScResolution
sc_resolve_row(ScConflictTable *table, ScLoadRow *row)
{
	ScConflicts *all = table->all;
	MemoryContext old = MemoryContextSwitchTo(all->row_memory);
	ScResolution result;

	all->counts.singly++;
	do
	{
		CHECK_FOR_INTERRUPTS();
		sc_reader_point_at(all->load->reader, row->origin.position);
		result = try_to_resolve(table, row);
		sc_forget_row(all);
	} while (result == SC_OUTDATED);

	MemoryContextSwitchTo(old);
	return result;
}

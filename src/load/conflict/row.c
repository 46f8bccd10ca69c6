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

#include "access/genam.h"
#include "access/xact.h"
#include "catalog/index.h"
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

	/*
	 * The row decides what becomes of ours, so under SERIALIZABLE it counts as
	 * read.  Fetching it with the snapshot takes the predicate lock for that.
	 */
	if (!table_tuple_fetch_row_version(rel, tid, GetActiveSnapshot(), slot))
	{
		Datum xmin;

		if (!table_tuple_fetch_row_version(rel, tid, SnapshotAny, slot))
			elog(ERROR, "failed to fetch conflicting tuple");

		/* The snapshot misses this statement's own rows, which are fine. */
		xmin = slot_getsysattr(slot, MinTransactionIdAttributeNumber, &isnull);
		if (!TransactionIdIsCurrentTransactionId(DatumGetTransactionId(xmin)))
			ereport(
				ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to concurrent update"));
	}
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

/* A new version of a row, to be checked against an exclusion constraint. */
typedef struct Overlap
{
	ScTarget *target;
	int index;
	TupleTableSlot *slot;
	ItemPointer old;
} Overlap;

static void
check_overlap(void *arg)
{
	const Overlap *overlap = arg;
	ScTarget *target = overlap->target;
	EState *estate = target->load->estate;
	IndexInfo *info = target->info->ri_IndexRelationInfo[overlap->index];
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];

	GetPerTupleExprContext(estate)->ecxt_scantuple = overlap->slot;
	FormIndexDatum(info, overlap->slot, estate, values, nulls);
	check_exclusion_constraint(
		target->rel, target->info->ri_IndexRelationDescs[overlap->index], info,
		overlap->old, values, nulls, estate, false);
}

/* Would the row violate this constraint, other than with its old version? */
static bool
is_duplicate(ScTarget *target, int index, TupleTableSlot *slot,
			 ItemPointer old)
{
	Overlap overlap = {target, index, slot, old};
	ItemPointerData tid;

	if (!conflicts_in(target, index, slot, &tid))
		return false;
	if (old == NULL || !ItemPointerEquals(&tid, old))
		return true;

	/*
	 * A row can overlap several.  The one call that looks past a given row on
	 * every version answers with an error.  Its subtransaction writes nothing.
	 */
	return target->info->ri_IndexRelationInfo[index]->ii_ExclusionOps !=
			   NULL &&
		   sc_catch(SC_CATCH_SUBTRANSACTION, check_overlap, &overlap) != NULL;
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
	const TriggerDesc *triggers = target->rel->trigdesc;
	bool key_may_change = old != NULL && triggers != NULL &&
						  triggers->trig_update_before_row;

	if (!sc_reader_can_reject(target->load->reader))
		return false;

	for (int i = 0; i < target->info->ri_NumIndices; i++)
	{
		Relation index = target->info->ri_IndexRelationDescs[i];

		if (index->rd_index->indimmediate &&
			(key_may_change || !sc_is_arbiter(table, index)) &&
			is_duplicate(target, i, slot, old))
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
		if (sc_is_arbiter(table, info->ri_IndexRelationDescs[i]) &&
			conflicts_in(table->target, i, slot, tid))
			return i;
	}
	return NO_INDEX;
}

/*
 * Make a stored row's entries in the unique indexes alone.  Returns false at
 * what may be a duplicate in an arbiter.
 */
static bool
insert_unique_entries(ScConflictTable *table, TupleTableSlot *slot)
{
	const ScTarget *target = table->target;
	EState *estate = target->load->estate;
	ExprContext *econtext = GetPerTupleExprContext(estate);
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];

	econtext->ecxt_scantuple = slot;
	for (int i = 0; i < target->info->ri_NumIndices; i++)
	{
		Relation index = target->info->ri_IndexRelationDescs[i];
		IndexInfo *info = target->info->ri_IndexRelationInfo[i];
		bool arbitrates;

		if (!sc_index_can_conflict(info) || !info->ii_ReadyForInserts)
			continue;
		Assert(info->ii_ExclusionOps == NULL && index->rd_index->indimmediate);

		if (info->ii_Predicate != NIL && info->ii_PredicateState == NULL)
			info->ii_PredicateState = ExecPrepareQual(info->ii_Predicate,
													  estate);
		if (!ExecQual(info->ii_PredicateState, econtext))
			continue;

		arbitrates = sc_is_arbiter(table, index);
		FormIndexDatum(info, slot, estate, values, nulls);
		if (!index_insert(index, values, nulls, &slot->tts_tid, target->rel,
						  arbitrates ? UNIQUE_CHECK_PARTIAL : UNIQUE_CHECK_YES,
						  false, info) &&
			arbitrates)
			return false;
	}
	return true;
}

bool
sc_claim_key(ScConflictTable *table, ScLoadRow *row)
{
	TupleTableSlot *slot = sc_row_slot(table->target, row);
	ItemPointerData tid;

	return find_conflict(table, slot, &tid) == NO_INDEX &&
		   insert_unique_entries(table, slot);
}

/*
 * Store the row, with all its index entries or only the unique ones.  Returns
 * false if it was taken back.
 */
static bool
store_speculatively(ScConflictTable *table, ScLoadRow *row, bool all_indexes)
{
	ScTarget *target = table->target;
	ScLoad *load = target->load;
	TupleTableSlot *slot = ExecCopySlot(table->slot, sc_row_slot(target, row));
	bool conflict = false;

	/* FREEZE has the table to itself, so nobody can get there first. */
	if (load->table_options & TABLE_INSERT_FROZEN)
	{
		Assert(all_indexes);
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
		if (all_indexes)
			row->recheck = sc_insert_speculative_entries(load->estate,
														 target->info, slot,
														 table->arbiters,
														 &conflict);
		else
			conflict = !insert_unique_entries(table, slot);
		table_tuple_complete_speculative(target->rel, slot, token, !conflict);
		SpeculativeInsertionLockRelease(xid);
	}

	sc_row_tuple(row)->t_self = slot->tts_tid;
	ExecClearTuple(slot);
	return !conflict;
}

static ScResolution
insert_row(ScConflictTable *table, ScProposal *proposal, bool all_indexes)
{
	ScTarget *target = table->target;
	ScLoadRow *row = proposal->row;
	ScRowSet one = {&row, 1};

	if (sc_reject_if_duplicate(table, row, sc_row_slot(target, row), NULL))
		return SC_REFUSED;
	sc_run_stages(target, &one, SC_STAGE_FOREIGN_KEYS, SC_STAGE_FOREIGN_KEYS);
	if (one.count == 0)
		return SC_REFUSED;

	sc_reader_point_at(target->load->reader, row->origin.position);
	if (!store_speculatively(table, row, all_indexes))
		return SC_OUTDATED;
	proposal->tid = sc_row_tuple(row)->t_self;
	if (all_indexes)
		sc_run_stages(target, &one, SC_STAGE_TRIGGERS, SC_STAGE_TRIGGERS);
	sc_count_rows(target->load, 1, 0);
	return SC_RESOLVED;
}

ScResolution
sc_insert_if_new(ScConflictTable *table, ScProposal *proposal)
{
	ScResolution result;

	/* A frozen row cannot be taken back, so it needs a search first. */
	if (table->target->load->table_options & TABLE_INSERT_FROZEN)
		return SC_OUTDATED;

	result = insert_row(table, proposal, false);
	table->all->counts.speculative += result == SC_RESOLVED;
	return result;
}

static ScResolution
try_to_resolve(ScConflictTable *table, ScProposal *proposal)
{
	int index = find_conflict(table, sc_row_slot(table->target, proposal->row),
							  &proposal->tid);

	if (index == NO_INDEX)
		return insert_row(table, proposal, true);
	if (sc_conflicts_update(table->all))
		return sc_update_row(table, proposal, true);

	sc_require_visible(table, &proposal->tid);
	if (sc_records_conflicts(table->all))
	{
		reject_duplicate(table->target, index, proposal->row);
		return SC_REFUSED;
	}
	sc_count_excluded(table->all->load, 1);
	return SC_RESOLVED;
}

ScResolution
sc_resolve_row(ScConflictTable *table, ScProposal *proposal)
{
	ScConflicts *all = table->all;
	MemoryContext old = MemoryContextSwitchTo(all->row_memory);
	ScResolution result;

	all->counts.singly++;
	do
	{
		CHECK_FOR_INTERRUPTS();
		sc_reader_point_at(all->load->reader, proposal->row->origin.position);
		result = try_to_resolve(table, proposal);
		sc_forget_row(all);
	} while (result == SC_OUTDATED);

	MemoryContextSwitchTo(old);
	return result;
}

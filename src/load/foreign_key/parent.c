/*-------------------------------------------------------------------------
 *
 * parent.c
 *	  Finding the parent's rows for many keys at once, and locking them.
 *
 * Core runs SELECT ... FOR KEY SHARE for each row of the child.  We do what
 * that query would do, as the same role and with the same snapshot, but
 * without the executor.  Rows are found in the order of the index and then of
 * the heap.  Locking them is a step of its own, since its order is not ours to
 * choose.
 *
 * Nothing stays open once a search has ended, so triggers are free to alter
 * the parent.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/xact.h"
#include "catalog/partition.h"
#include "miscadmin.h"
#include "partitioning/partdesc.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "compat/foreign_key.h"
#include "load/foreign_key/parent.h"

struct ScParentSearch
{
	ScForeignKey *fkey;
	MemoryContext context; /* holds this struct too */

	/* While this is registered, no row that it sees can be removed. */
	Snapshot snapshot;
	List *tables; /* of ScParentTable */

	/* Is each row to be locked as it is found, waiting if need be? */
	bool waits;
};

/* A parent or partition that holds rows. */
typedef struct ScParentTable
{
	const ScParentSearch *search;
	Relation table;
	Relation index; /* open only while rows are being found */
	TupleTableSlot *slot;
} ScParentTable;

static inline int
compare_ranks(const ScKeyLookup *a, const ScKeyLookup *b)
{
	return a->rank < b->rank ? -1 : a->rank > b->rank;
}

#define ST_SORT sort_by_rank
#define ST_ELEMENT_TYPE ScKeyLookup
#define ST_COMPARE(a, b) compare_ranks(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static int
compare_packed(const void *a, const void *b, void *fkey)
{
	return sc_compare_packed_keys(fkey, ((const ScKeyLookup *) a)->key,
								  ((const ScKeyLookup *) b)->key);
}

/* How many lookups have the same rank as the first? */
static int
run_length(const ScKeyLookup *lookups, int count)
{
	int length = 1;

	while (length < count && lookups[length].rank == lookups[0].rank)
		length++;
	return length;
}

static void
sort_by_key(ScForeignKey *fkey, ScKeyLookup *lookups, int count)
{
	for (int i = 0; i < count; i++)
		lookups[i].rank = sc_key_rank(fkey, lookups[i].key);
	sort_by_rank(lookups, count);

	for (int i = 0, run; !fkey->by_value && i < count; i += run)
	{
		run = run_length(&lookups[i], count - i);
		if (run > 1)
			qsort_interruptible(&lookups[i], run, sizeof(ScKeyLookup),
								compare_packed, fkey);
	}
}

/* Does the row in the slot still have these values in its key? */
static bool
has_key(const ScParentSearch *search, ScParentTable *parent,
		const Datum *arguments)
{
	for (int i = 0; i < search->fkey->ncolumns; i++)
	{
		bool isnull;
		Datum value = slot_getattr(parent->slot,
								   parent->index->rd_index->indkey.values[i],
								   &isnull);

		if (isnull ||
			!DatumGetBool(FunctionCall2Coll(&search->fkey->columns[i].equal,
											parent->index->rd_indcollation[i],
											value, arguments[i])))
			return false;
	}
	return true;
}

bool
sc_lock_parent_at_once(const ScParentRow *row)
{
	const ScParentTable *parent = row->table;
	Snapshot snapshot = parent->search->snapshot;
	ItemPointerData tid = row->tid;
	TM_FailureData failure;
	TM_Result result =
		table_tuple_lock(parent->table, &tid, snapshot, parent->slot,
						 snapshot->curcid, LockTupleKeyShare, LockWaitSkip,
						 TUPLE_LOCK_FLAG_LOCK_UPDATE_IN_PROGRESS, &failure);

	/* There may be more partitions than we could keep pages pinned for. */
	ExecClearTuple(parent->slot);
	return result == TM_Ok;
}

/* Lock a row that the snapshot sees, as the executor would. */
static bool
lock_or_wait(const ScParentSearch *search, ScParentTable *parent,
			 ItemPointerData tid, const Datum *arguments)
{
	uint8 flags = TUPLE_LOCK_FLAG_LOCK_UPDATE_IN_PROGRESS;
	TM_FailureData failure;
	TM_Result result;

	if (!IsolationUsesXactSnapshot())
		flags |= TUPLE_LOCK_FLAG_FIND_LAST_VERSION;
	result = table_tuple_lock(parent->table, &tid, search->snapshot,
							  parent->slot, search->snapshot->curcid,
							  LockTupleKeyShare, LockWaitBlock, flags,
							  &failure);

	if (result == TM_Ok)
		return !failure.traversed || has_key(search, parent, arguments);
	if ((result == TM_Updated || result == TM_Deleted) &&
		IsolationUsesXactSnapshot())
		ereport(
			ERROR,
			(errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			 result == TM_Deleted && SC_CORE_NAMES_CONCURRENT_DELETE
				 ? errmsg(
					   "could not serialize access due to concurrent delete")
				 : errmsg(
					   "could not serialize access due to concurrent update")));
	if (result != TM_Deleted && result != TM_SelfModified)
		elog(ERROR, "unexpected table_tuple_lock status: %u", result);
	return false;
}

/*
 * Replace the tids of lookups that lead to one page with those of the row
 * versions that the snapshot sees.
 *
 * The index page is no longer pinned, so VACUUM may have given a tid to some
 * other row meanwhile.  Such a row is too new for the snapshot.
 */
static void
find_on_page(const ScParentSearch *search, ScParentTable *parent,
			 ScKeyLookup *lookups, int count)
{
	Buffer buffer = ReadBuffer(parent->table, ItemPointerGetBlockNumber(
												  &lookups[0].found->tid));

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	for (int i = 0; i < count; i++)
	{
		HeapTupleData tuple;

		if (heap_hot_search_buffer(&lookups[i].found->tid, parent->table,
								   buffer, search->snapshot, &tuple, NULL,
								   true))
		{
			lookups[i].found->table = parent;
			pgstat_count_heap_fetch(parent->index);
		}
	}
	UnlockReleaseBuffer(buffer);
}

/* Find the rows that are easy to find: usually all of them. */
static void
find_by_shortcut(const ScParentSearch *search, ScParentTable *parent,
				 ScKeyLookup *lookups, int count)
{
	sort_by_key(search->fkey, lookups, count);
	sc_find_index_entries(search->fkey, parent->index, search->snapshot,
						  lookups, count);

	for (int i = 0; i < count; i++)
		lookups[i].rank = ItemPointerGetBlockNumberNoCheck(
			&lookups[i].found->tid);
	sort_by_rank(lookups, count);

	for (int i = 0, run; i < count && lookups[i].rank != InvalidBlockNumber;
		 i += run)
	{
		CHECK_FOR_INTERRUPTS();
		run = run_length(&lookups[i], count - i);
		find_on_page(search, parent, &lookups[i], run);
	}
}

/* Give the keys that still have no row to an ordinary index scan. */
static void
find_by_scan(const ScParentSearch *search, ScParentTable *parent,
			 ScKeyLookup *lookups, int count)
{
	ScForeignKey *fkey = search->fkey;
	IndexScanDesc scan = NULL;

	for (int i = 0; i < count; i++)
	{
		Datum arguments[INDEX_MAX_KEYS];
		ScanKeyData keys[INDEX_MAX_KEYS];
		ScParentRow *found = lookups[i].found;

		if (found->table != NULL)
			continue;
		CHECK_FOR_INTERRUPTS();
		sc_key_arguments(fkey, lookups[i].key, arguments);
		for (int j = 0; j < fkey->ncolumns; j++)
			ScanKeyEntryInitializeWithInfo(&keys[j], 0, (AttrNumber) (j + 1),
										   BTEqualStrategyNumber,
										   fkey->columns[j].right_type,
										   parent->index->rd_indcollation[j],
										   &fkey->columns[j].equal,
										   arguments[j]);
		if (scan == NULL)
			scan = sc_index_beginscan(parent->table, parent->index,
									  search->snapshot, fkey->ncolumns);
		index_rescan(scan, keys, fkey->ncolumns, NULL, 0);

		while (found->table == NULL &&
			   index_getnext_slot(scan, ForwardScanDirection, parent->slot))
		{
			found->tid = parent->slot->tts_tid;
			if (!search->waits ||
				lock_or_wait(search, parent, found->tid, arguments))
				found->table = parent;
		}
	}
	if (scan != NULL)
		index_endscan(scan);
}

/*
 * An index that was built over broken HOT chains may lead an older snapshot
 * to a row version with other values.  The planner would pass it over too.
 */
static bool
is_usable(Relation index)
{
	return index->rd_index->indisvalid &&
		   (!index->rd_index->indcheckxmin ||
			TransactionIdPrecedes(HeapTupleHeaderGetXmin(
									  index->rd_indextuple->t_data),
								  TransactionXmin));
}

static bool
find_in_table(ScParentSearch *search, Relation table, Relation index,
			  ScKeyLookup *lookups, int count)
{
	ScParentTable *parent = palloc(sizeof(ScParentTable));

	if (!is_usable(index))
		return false;

	*parent = (ScParentTable){search,
							  table_open(RelationGetRelid(table), NoLock),
							  index, table_slot_create(table, NULL)};
	search->tables = lappend(search->tables, parent);
	if (count > 1 && table->rd_tableam == GetHeapamTableAmRoutine())
		find_by_shortcut(search, parent, lookups, count);
	find_by_scan(search, parent, lookups, count);
	ExecClearTuple(parent->slot);
	parent->index = NULL;
	return true;
}

static bool find_in(ScParentSearch *search, Relation table, Oid index_oid,
					ScKeyLookup *lookups, int count);

static bool
find_in_partitions(ScParentSearch *search, Relation table, Relation index,
				   ScKeyLookup *lookups, int count)
{
	/*
	 * The directory keeps the list of partitions from changing under us.  It
	 * leaves out one that is being detached, as the planner's does.
	 */
	PartitionDirectory directory =
		CreatePartitionDirectory(CurrentMemoryContext, true);
	PartitionDesc partitions = PartitionDirectoryLookup(directory, table);
	bool decided = sc_route_keys(search->fkey, table, index, partitions,
								 lookups, count);

	if (decided)
		sort_by_rank(lookups, count);
	for (int i = 0, run;
		 decided && i < count && lookups[i].rank != SC_NO_PARTITION; i += run)
	{
		Relation partition = try_table_open(partitions->oids[lookups[i].rank],
											RowShareLock);

		run = run_length(&lookups[i], count - i);
		decided = partition != NULL &&
				  find_in(search, partition,
						  index_get_partition(partition,
											  RelationGetRelid(index)),
						  &lookups[i], run);
		if (partition != NULL)
			table_close(partition, NoLock);
	}
	DestroyPartitionDirectory(directory);
	return decided;
}

static bool
find_in(ScParentSearch *search, Relation table, Oid index_oid,
		ScKeyLookup *lookups, int count)
{
	Relation index;
	bool decided;

	if (!OidIsValid(index_oid))
		return false;

	check_stack_depth();
	index = index_open(index_oid, AccessShareLock);
	if (!sc_index_fits_key(search->fkey, table, index))
		decided = false;
	else if (table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
		decided = find_in_partitions(search, table, index, lookups, count);
	else
		decided = find_in_table(search, table, index, lookups, count);
	index_close(index, NoLock);
	return decided;
}

/*
 * Even an owner can lack the privileges that core's query needs.  Row-level
 * security needs no such test, since that query is exempt from it.
 */
static bool
owner_may_check(const ScForeignKey *fkey, Relation table)
{
	const AclMode needed = ACL_SELECT | ACL_UPDATE;
	Oid owner = table->rd_rel->relowner;

	for (int i = 0; i < fkey->ncolumns; i++)
	{
		const ScForeignKeyColumn *column = &fkey->columns[i];

		if (!sc_may_execute(column->equal.fn_oid, owner) ||
			(OidIsValid(column->cast.fn_oid) &&
			 !sc_may_execute(column->cast.fn_oid, owner)))
			return false;
	}
	return sc_may_use_schema(RelationGetNamespace(table), owner) &&
		   pg_class_aclmask(RelationGetRelid(table), owner, needed,
							ACLMASK_ALL) == needed;
}

/*
 * Activate the snapshot that core's query would get.  For a partitioned
 * parent that is the latest one, whatever the isolation level.
 *
 * Core starts a new command first, to see all of the transaction's own work.
 * We are in the middle of one, and only pretend to.
 */
static Snapshot
push_snapshot(Relation table)
{
	bool latest = IsolationUsesXactSnapshot() &&
				  table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE;

	PushCopiedSnapshot(latest ? GetLatestSnapshot()
							  : GetTransactionSnapshot());
	GetActiveSnapshot()->curcid = GetCurrentCommandId(false) + 1;
	return GetActiveSnapshot();
}

static ScParentSearch *
run_search(ScForeignKey *fkey, ScKeyLookup *lookups, int count, bool waits,
		   bool *decided)
{
	MemoryContext context = AllocSetContextCreate(CurrentMemoryContext,
												  "simdcopy parent lookup",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(context);
	ScParentSearch *search = palloc(sizeof(ScParentSearch));
	Relation table;

	/* We hold the parent's lock already, so opening it would bring no news. */
	AcceptInvalidationMessages();
	table = table_open(fkey->parent, RowShareLock);
	*search = (ScParentSearch){fkey, context,
							   RegisterSnapshot(push_snapshot(table)), NIL,
							   waits};
	for (int i = 0; i < count; i++)
		lookups[i].found->table = NULL;

	*decided = !sc_parent_has_heirs(table) && owner_may_check(fkey, table);
	if (*decided)
	{
		Oid user;
		int restrictions;

		/* The operators may be anyone's code.  An abort restores the role. */
		GetUserIdAndSecContext(&user, &restrictions);
		SetUserIdAndSecContext(table->rd_rel->relowner,
							   restrictions | SECURITY_LOCAL_USERID_CHANGE |
								   SECURITY_NOFORCE_RLS);
		*decided = find_in(search, table,
						   sc_referenced_index(fkey->constraint), lookups,
						   count);
		SetUserIdAndSecContext(user, restrictions);
	}

	PopActiveSnapshot();
	table_close(table, NoLock);
	MemoryContextSwitchTo(old);
	return search;
}

ScParentSearch *
sc_find_parents(ScForeignKey *fkey, ScKeyLookup *lookups, int count,
				bool *decided)
{
	return run_search(fkey, lookups, count, false, decided);
}

void
sc_end_parent_search(ScParentSearch *search)
{
	for (int i = 0; i < list_length(search->tables); i++)
	{
		ScParentTable *parent = list_nth(search->tables, i);

		ExecDropSingleTupleTableSlot(parent->slot);
		table_close(parent->table, NoLock);
	}
	UnregisterSnapshot(search->snapshot);
	MemoryContextDelete(search->context);
}

ScKeyVerdict
sc_wait_for_parent(ScForeignKey *fkey, Datum key)
{
	ScParentRow found;
	bool decided;
	ScParentSearch *search = run_search(fkey, &(ScKeyLookup){key, &found, 0},
										1, true, &decided);
	bool locked = found.table != NULL;

	sc_end_parent_search(search);
	return locked	 ? SC_KEY_LOCKED
		   : decided ? SC_KEY_MISSING
					 : SC_KEY_UNDECIDED;
}

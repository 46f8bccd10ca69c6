/*-------------------------------------------------------------------------
 *
 * recheck.c
 *	  Having the server check DEFERRABLE keys that may be duplicates.
 *
 * Such a key's entry goes in regardless.  If it meets an equal key, the server
 * queues the constraint's trigger for the row, which looks again when the
 * statement or the transaction ends.  We queue the same trigger for the same
 * rows, but only when their batch is inserted.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tableam.h"
#include "catalog/pg_trigger.h"
#include "utils/fmgroids.h"
#include "utils/snapmgr.h"

#include "load/index/recheck.h"

/* So many wait to be queued in the order of the input, and no more. */
#define MOST_SUSPECTS 16384

typedef struct ScSuspect
{
	uint64 position;
	Relation heap;
	Oid index;
	ItemPointerData tid;
} ScSuspect;

/* A user's trigger could remove a duplicate, or tell how far the checks got.
 */
bool
sc_rechecks_need_order(const ResultRelInfo *table)
{
	const TriggerDesc *triggers = table->ri_TrigDesc;

	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];

		if (!OidIsValid(trigger->tgconstrindid) &&
			TRIGGER_TYPE_MATCHES(trigger->tgtype, TRIGGER_TYPE_ROW,
								 TRIGGER_TYPE_AFTER, TRIGGER_TYPE_INSERT))
			return true;
	}
	return false;
}

static int
compare_with_row(const void *position, const void *row)
{
	uint64 a = *(const uint64 *) position;
	uint64 b = (*(ScLoadRow *const *) row)->origin.position;

	return (a > b) - (a < b);
}

static void
add_to_row(const ScRechecks *rechecks, Oid index, uint64 position)
{
	ScLoadRow **row = bsearch(&position, rechecks->set->rows,
							  (size_t) rechecks->set->count,
							  sizeof(ScLoadRow *), compare_with_row);
	MemoryContext old = MemoryContextSwitchTo(rechecks->set_memory);

	if (row == NULL)
		elog(ERROR, "an index entry has outlived its set of rows");
	(*row)->recheck = lappend_oid((*row)->recheck, index);
	MemoryContextSwitchTo(old);
}

void
sc_rechecks_add(ScRechecks *rechecks, EState *estate, Relation heap,
				Relation index, ItemPointer tid, uint64 position)
{
	if (rechecks->set != NULL)
	{
		add_to_row(rechecks, RelationGetRelid(index), position);
		return;
	}

	if (rechecks->suspects == NULL)
		rechecks->suspects = MemoryContextAlloc(estate->es_query_cxt,
												MOST_SUSPECTS *
													sizeof(ScSuspect));
	rechecks->suspects[rechecks->count++] =
		(ScSuspect){position, heap, RelationGetRelid(index), *tid};
	if (rechecks->count == MOST_SUSPECTS)
		sc_rechecks_queue(rechecks, estate);
}

static int
compare_suspects(const void *first, const void *second)
{
	const ScSuspect *a = first;
	const ScSuspect *b = second;

	if (a->heap != b->heap)
		return RelationGetRelid(a->heap) < RelationGetRelid(b->heap) ? -1 : 1;
	return (a->position > b->position) - (a->position < b->position);
}

/* Describe a table as if it had no triggers but those of DEFERRABLE keys. */
static ResultRelInfo *
open_for_rechecks(Relation heap)
{
	ResultRelInfo *table = makeNode(ResultRelInfo);
	TriggerDesc *triggers;

	InitResultRelInfo(table, heap, 0, NULL, 0);
	triggers = table->ri_TrigDesc;
	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
	{
		if (triggers->triggers[i].tgfoid != F_UNIQUE_KEY_RECHECK)
			triggers->triggers[i].tgenabled = TRIGGER_DISABLED;
	}
	return table;
}

/* Queue those suspects that are in the first one's table.  Return the rest. */
static ScSuspect *
queue_table(ScSuspect *suspect, const ScSuspect *end, EState *estate)
{
	Relation heap = suspect->heap;
	ResultRelInfo *table = open_for_rechecks(heap);
	TupleTableSlot *slot = table_slot_create(heap, NULL);

	while (suspect < end && suspect->heap == heap)
	{
		ItemPointerData tid = suspect->tid;
		List *indexes = NIL;

		for (; suspect < end && suspect->heap == heap &&
			   ItemPointerEquals(&suspect->tid, &tid);
			 suspect++)
			indexes = lappend_oid(indexes, suspect->index);
		if (!table_tuple_fetch_row_version(heap, &tid, SnapshotAny, slot))
			elog(ERROR, "failed to fetch a row whose key is to be checked");
		ExecARInsertTriggers(estate, table, slot, indexes, NULL);
		list_free(indexes);
	}
	ExecDropSingleTupleTableSlot(slot);
	return suspect;
}

void
sc_rechecks_queue(ScRechecks *rechecks, EState *estate)
{
	const ScSuspect *end;

	if (rechecks->count == 0)
		return;
	end = rechecks->suspects + rechecks->count;
	qsort(rechecks->suspects, (size_t) rechecks->count, sizeof(ScSuspect),
		  compare_suspects);
	for (ScSuspect *next = rechecks->suspects; next < end;)
		next = queue_table(next, end, estate);
	rechecks->count = 0;
}

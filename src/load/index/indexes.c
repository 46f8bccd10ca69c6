/*-------------------------------------------------------------------------
 *
 * indexes.c
 *	  The stage that makes the index entries of new rows.
 *
 * Entries wait in batches, so for a while there are rows in the heap that an
 * index lacks.  The same is true under built-in COPY, if for less long, and it
 * harms nobody else:
 *
 * - Other transactions cannot see the rows, nor can VACUUM remove them.
 * - A concurrent index build waits for our transaction to end.
 * - Of two who insert one key, the first to reach the index wins, as ever.
 * - Under SERIALIZABLE, a scan that misses a row is noticed with its entry.
 *
 * Logical decoding does see the rows, and may stream them to a subscriber who
 * applies them at once.  So an entry that may be refused is inserted with its
 * set of rows: one that is very long, or that of a unique key on a table that
 * can be decoded.
 *
 * That leaves our own transaction.  The stage is settled before triggers run,
 * and after every set if a function that the load calls could query the table.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "catalog/catalog.h"
#include "catalog/namespace.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/varlena.h"

#include "load/index/indexes.h"
#include "load/index/kind/entries.h"
#include "load/index/recheck.h"
#include "load/index/set.h"
#include "load/stage/stage.h"
#include "load/stage/writers.h"
#include "simdcopy.h"

/* Batches do not repay their setup until a table has had this many rows. */
#define FEWEST_ROWS 64

/* What the targets of a load have in common. */
typedef struct Shared
{
	ScLoad *load;
	ScBatchPool pool;
	ScRechecks rechecks;
	uint64 rows;	 /* that have come to this stage */
	uint64 inserted; /* as pool.added, but of entries that are in */
	SubTransactionId subtransaction; /* the load's own */
	bool begun;						 /* some target has batches */
	bool watched; /* user code may query the table between two sets */
} Shared;

typedef struct Indexes
{
	Shared *shared;
	ScTarget *target;
	ScIndexSet *set;
	bool orders_rechecks;	/* see sc_rechecks_need_order() */
	int rows_until_batches; /* zero if they have begun, or never will */
} Indexes;

static void
point_at_row(void *arg, uint64 position)
{
	sc_reader_point_at(((Shared *) arg)->load->reader, position);
}

static void
note_suspect(void *arg, Relation heap, Relation index, IndexTuple entry)
{
	Shared *shared = arg;

	sc_rechecks_add(&shared->rechecks, shared->load->estate, heap, index,
					&entry->t_tid, *sc_entry_position(entry));
}

/*
 * Keep the progress view from counting input as processed while its entries
 * wait.  A row's entries for one index are taken to be as much work as the
 * rest of its loading.
 */
static void
report_progress(void *arg, size_t rows)
{
	Shared *shared = arg;

	shared->inserted += rows;
	Assert(shared->inserted <= shared->pool.added);
	sc_reader_hold_progress(shared->load->reader,
							(double) (shared->pool.added - shared->inserted) /
								(double) (shared->pool.added + shared->rows));
}

static Shared *
get_shared(ScLoad *load)
{
	Shared *shared = load->shared[SC_STAGE_INDEXES];

	if (shared != NULL)
		return shared;

	shared = load->shared[SC_STAGE_INDEXES] = palloc0(sizeof(Shared));
	shared->load = load;
	sc_batch_pool_init(&shared->pool, (Size) maintenance_work_mem * 1024,
					   &(ScBatchCallbacks){.at_row = point_at_row,
										   .recheck = note_suspect,
										   .advance = report_progress,
										   .arg = shared});
	shared->pool.threads = load->spec->threads;
	shared->subtransaction = GetCurrentSubTransactionId();
	return shared;
}

/*
 * Only a volatile function gets a snapshot in which the load's rows show.  A
 * default or WHERE condition that could see them has ruled out batches.
 */
void
sc_indexes_meet_target(ScTarget *target)
{
	Shared *shared = get_shared(target->load);

	if (!target->batches || shared->watched ||
		!OidIsValid(sc_writer_in_checks(target->rel)))
		return;

	shared->watched = true;
	if (!dlist_is_empty(&shared->pool.filled))
	{
		sc_batch_pool_flush(&shared->pool);
		sc_reader_point_at_row(target->load->reader);
	}
}

bool
sc_indexes_refuse_decoded_rows(const ScTarget *target)
{
	const ResultRelInfo *table = target->info;

	for (int i = 0; i < table->ri_NumIndices; i++)
	{
		Form_pg_index index = table->ri_IndexRelationDescs[i]->rd_index;

		if (index->indimmediate &&
			(index->indisunique || index->indisexclusion))
			return RelationIsLogicallyLogged(target->rel);
	}
	return false;
}

/* Bad rows are written in mid-load.  Could that run a user's function? */
static bool
rejects_table_watches(const char *name)
{
	RangeVar *table = makeRangeVarFromNameList(
		textToQualifiedNameList(cstring_to_text(name)));
	Relation rel = relation_openrv_extended(table, AccessShareLock, true);
	bool watches;

	if (rel == NULL)
		return true;
	watches = rel->rd_rel->relkind != RELKIND_RELATION ||
			  rel->trigdesc != NULL || rel->rd_rules != NULL ||
			  rel->rd_rel->relrowsecurity ||
			  OidIsValid(sc_writer_in_table(rel, false));
	relation_close(rel, AccessShareLock);
	return watches;
}

static void *
open_indexes(ScTarget *target, void **shared)
{
	ScLoad *load = target->load;
	Indexes *indexes;

	/* Under on_conflict, the stage for conflicts makes the unique entries. */
	bool skip_unique = load->spec->on_conflict != SC_ON_CONFLICT_ERROR &&
					   target->batches;

	if (target->info->ri_NumIndices == 0)
		return NULL;

	indexes = palloc0(sizeof(Indexes));
	indexes->shared = get_shared(load);
	indexes->target = target;
	indexes->set = sc_index_set_open(target->info, skip_unique);
	indexes->orders_rechecks = sc_rechecks_need_order(target->info);
	if (sc_batch_indexes && target->batches)
		indexes->rows_until_batches = FEWEST_ROWS;
	return indexes;
}

static void
begin_batches(Indexes *indexes)
{
	Shared *shared = indexes->shared;
	ScLoad *load = indexes->target->load;

	if (!shared->begun && load->spec->rejects_table != NULL)
		shared->watched |= rejects_table_watches(load->spec->rejects_table);
	shared->begun = true;
	sc_index_set_begin_batches(indexes->set, &shared->pool, load->estate);
}

static void
index_row(Indexes *indexes, ScLoadRow *row)
{
	ScIndexSet *set = indexes->set;
	ScLoad *load = indexes->target->load;
	TupleTableSlot *slot = sc_row_slot(indexes->target, row);

	sc_reader_point_at(load->reader, row->origin.position);
	if (set->nbatched > 0)
		sc_index_set_gather(set, slot, load->estate, row->origin.position);
	if (set->others.ri_NumIndices > 0)
		row->recheck = sc_insert_index_tuples(&set->others, slot, load->estate,
											  NULL);
}

static void
settle_indexes(void *state)
{
	Indexes *indexes = state;
	Shared *shared = indexes->shared;

	sc_batch_pool_flush(&shared->pool);
	sc_rechecks_queue(&shared->rechecks, shared->load->estate);
}

/* Insert the entries of a set for those keys whose checks cannot wait. */
static void
check_keys_now(Indexes *indexes, const ScRowSet *rows)
{
	ScRechecks *rechecks = &indexes->shared->rechecks;
	bool is_decoded = RelationIsLogicallyLogged(indexes->target->rel);

	rechecks->set = rows;
	rechecks->set_memory = CurrentMemoryContext;
	for (int i = 0; i < indexes->set->nbatched; i++)
	{
		ScIndexBatch *batch = indexes->set->batches[i];

		if (batch->info->ii_Unique &&
			(batch->index->rd_index->indimmediate ? is_decoded
												  : indexes->orders_rechecks))
			sc_batch_flush(batch);
	}
	rechecks->set = NULL;
}

static void
index_rows(void *state, ScRowSet *rows)
{
	Indexes *indexes = state;
	Shared *shared = indexes->shared;

	/* If a subtransaction aborts, VACUUM may give its TIDs to other rows. */
	Assert(GetCurrentSubTransactionId() == shared->subtransaction);

	shared->rows += rows->count;
	if (indexes->rows_until_batches > 0)
	{
		indexes->rows_until_batches -= Min(rows->count,
										   indexes->rows_until_batches);
		if (indexes->rows_until_batches == 0)
			begin_batches(indexes);
	}

	for (int i = 0; i < rows->count; i++)
		index_row(indexes, rows->rows[i]);
	check_keys_now(indexes, rows);

	if (shared->watched)
		settle_indexes(indexes);
	for (int i = 0; i < indexes->set->nbatched; i++)
		sc_batch_relieve(indexes->set->batches[i]);
	report_progress(shared, 0);
}

static void
close_indexes(void *state)
{
	Indexes *indexes = state;

	/* This is the last chance to refuse to commit an index that lacks rows. */
	if (!dlist_is_empty(&indexes->shared->pool.filled) ||
		indexes->shared->rechecks.count > 0)
		elog(ERROR, "index entries are still waiting at the end of a load");
	sc_index_set_report(indexes->set);
}

const ScLoadStage sc_index_stage = {
	.open = open_indexes,
	.process = index_rows,
	.settle = settle_indexes,
	.close = close_indexes,
};

/*-------------------------------------------------------------------------
 *
 * set.c
 *	  Making a row's entries for those of a table's indexes that take batches.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/index.h"
#include "executor/executor.h"
#include "utils/rel.h"

#include "load/index/set.h"

static void
add_batched(ScIndexSet *set, ScBtree *tree, IndexInfo *info, EState *estate)
{
	set->batched[set->nbatched++] =
		(ScBatchedIndex){info, tree, sc_batch_create(set->pool, tree)};

	if (info->ii_Predicate != NIL && info->ii_PredicateState == NULL)
		info->ii_PredicateState = ExecPrepareQual(info->ii_Predicate, estate);
	for (int i = 0; i < info->ii_NumIndexAttrs; i++)
		set->last_column = Max(set->last_column, info->ii_IndexAttrNumbers[i]);
}

static void
add_other(ScIndexSet *set, Relation index, IndexInfo *info)
{
	ResultRelInfo *others = &set->others;

	others->ri_IndexRelationDescs[others->ri_NumIndices] = index;
	others->ri_IndexRelationInfo[others->ri_NumIndices++] = info;
}

ScIndexSet *
sc_index_set_open(ResultRelInfo *table, bool skip_unique)
{
	ScIndexSet *set = palloc0(sizeof(ScIndexSet));
	int count = table->ri_NumIndices;

	set->others = *table;
	set->others.ri_NumIndices = 0;
	set->others.ri_IndexRelationDescs = palloc(count * sizeof(Relation));
	set->others.ri_IndexRelationInfo = palloc(count * sizeof(IndexInfo *));

	for (int i = 0; i < count; i++)
	{
		Relation index = table->ri_IndexRelationDescs[i];
		IndexInfo *info = table->ri_IndexRelationInfo[i];

		if (index != NULL && info->ii_ReadyForInserts &&
			!(skip_unique && info->ii_Unique))
			add_other(set, index, info);
	}
	return set;
}

void
sc_index_set_begin_batches(ScIndexSet *set, ScBatchPool *pool, EState *estate)
{
	MemoryContext old = MemoryContextSwitchTo(pool->context);
	int count = set->others.ri_NumIndices;

	Assert(set->pool == NULL);
	set->pool = pool;
	set->batched = palloc(count * sizeof(ScBatchedIndex));
	set->others.ri_NumIndices = 0;

	for (int i = 0; i < count; i++)
	{
		Relation index = set->others.ri_IndexRelationDescs[i];
		IndexInfo *info = set->others.ri_IndexRelationInfo[i];
		ScBtree *tree = sc_btree_open(index, set->others.ri_RelationDesc);

		if (tree != NULL)
			add_batched(set, tree, info, estate);
		else
			add_other(set, index, info);
	}
	MemoryContextSwitchTo(old);
}

void
sc_index_set_gather(ScIndexSet *set, TupleTableSlot *slot, EState *estate,
					uint64 position)
{
	ExprContext *econtext = GetPerTupleExprContext(estate);
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];

	Assert(ItemPointerIsValid(&slot->tts_tid));
	econtext->ecxt_scantuple = slot;
	slot_getsomeattrs(slot, set->last_column);

	for (int i = 0; i < set->nbatched; i++)
	{
		IndexInfo *info = set->batched[i].info;

		if (!ExecQual(info->ii_PredicateState, econtext))
			continue;

		if (info->ii_Expressions != NIL)
			FormIndexDatum(info, slot, estate, values, nulls);
		else
		{
			for (int j = 0; j < info->ii_NumIndexAttrs; j++)
			{
				int column = info->ii_IndexAttrNumbers[j] - 1;

				Assert(column >= 0);
				values[j] = slot->tts_values[column];
				nulls[j] = slot->tts_isnull[column];
			}
		}
		sc_batch_add(set->batched[i].batch, values, nulls, &slot->tts_tid,
					 position);
	}
}

void
sc_index_set_relieve(ScIndexSet *set)
{
	for (int i = 0; i < set->nbatched; i++)
		sc_batch_pool_relieve(set->pool, set->batched[i].batch);
}

void
sc_index_set_report(const ScIndexSet *set)
{
	for (int i = 0; i < set->nbatched; i++)
	{
		const ScBtree *tree = set->batched[i].tree;
		const ScBtreeCounts *counts = &tree->counts;

		ereport(
			DEBUG1,
			(errmsg_internal("simdcopy batched the entries of index \"%s\"",
							 RelationGetRelationName(tree->index)),
			 errdetail_internal(
				 "batches: " UINT64_FORMAT ", visits: " UINT64_FORMAT
				 ", splits: " UINT64_FORMAT ", merged: " UINT64_FORMAT
				 ", in_place: " UINT64_FORMAT ", by_core: " UINT64_FORMAT
				 ", helpers: %d",
				 counts->batches, counts->visits, counts->splits,
				 counts->merged, counts->in_place, counts->by_core,
				 counts->helpers)));
	}
}

/*-------------------------------------------------------------------------
 *
 * set.c
 *	  Making a row's entries for those of a table's indexes that take batches.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tableam.h"
#include "catalog/catalog.h"
#include "catalog/index.h"
#include "executor/executor.h"
#include "utils/rel.h"

#include "load/index/btree/batch.h"
#include "load/index/gin/gin.h"
#include "load/index/gist/gist.h"
#include "load/index/hash/hash.h"
#include "load/index/set.h"

static const ScIndexKind *const kinds[] = {
	&sc_btree_kind,
	&sc_gin_kind,
	&sc_gist_kind,
	&sc_hash_kind,
};

static void
add_other(ScIndexSet *set, Relation index, IndexInfo *info)
{
	ResultRelInfo *others = &set->others;

	others->ri_IndexRelationDescs[others->ri_NumIndices] = index;
	others->ri_IndexRelationInfo[others->ri_NumIndices++] = info;
}

static bool
is_any(const IndexInfo *info)
{
	return true;
}

static bool
is_not_unique(const IndexInfo *info)
{
	return !info->ii_Unique;
}

static bool
is_key(const IndexInfo *info)
{
	return info->ii_Unique || info->ii_ExclusionOps != NULL;
}

static ScIndexSet *
open_set(ResultRelInfo *table, bool (*belongs)(const IndexInfo *info))
{
	ScIndexSet *set = palloc0(sizeof(ScIndexSet));
	int count = table->ri_NumIndices;

	/* CatalogOpenIndexes() makes its ResultRelInfo with as little. */
	set->others.type = T_ResultRelInfo;
	set->others.ri_RelationDesc = table->ri_RelationDesc;
	set->others.ri_IndexRelationDescs = palloc(count * sizeof(Relation));
	set->others.ri_IndexRelationInfo = palloc(count * sizeof(IndexInfo *));

	for (int i = 0; i < count; i++)
	{
		Relation index = table->ri_IndexRelationDescs[i];
		IndexInfo *info = table->ri_IndexRelationInfo[i];

		if (index != NULL && info->ii_ReadyForInserts && belongs(info))
			add_other(set, index, info);
	}
	return set;
}

ScIndexSet *
sc_index_set_open(ResultRelInfo *table, bool skip_unique)
{
	return open_set(table, skip_unique ? is_not_unique : is_any);
}

ScIndexSet *
sc_index_set_open_keys(ResultRelInfo *table, ScBatchPool *pool, EState *estate)
{
	ScIndexSet *set = open_set(table, is_key);

	sc_index_set_begin_batches(set, pool, estate);
	return set;
}

/* Return a batch of the kind that accepts the index, or NULL if none does. */
static ScIndexBatch *
open_batch(ScIndexBatch base)
{
	ScIndexBatch *batch = NULL;

	/*
	 * An exclusion constraint is checked by a search for each row, and the
	 * server itself reads catalogs through their indexes at any time.
	 */
	if (base.index->rd_index->indisexclusion || IsCatalogRelation(base.heap) ||
		base.heap->rd_tableam != GetHeapamTableAmRoutine() ||
		ReindexIsProcessingIndex(RelationGetRelid(base.index)))
		return NULL;

	for (size_t i = 0; batch == NULL && i < lengthof(kinds); i++)
	{
		base.kind = kinds[i];
		batch = base.kind->open(&base);
	}
	return batch;
}

static void
add_batched(ScIndexSet *set, ScIndexBatch *batch, EState *estate)
{
	IndexInfo *info = batch->info;

	set->batches[set->nbatched++] = batch;
	if (info->ii_Predicate != NIL && info->ii_PredicateState == NULL)
		info->ii_PredicateState = ExecPrepareQual(info->ii_Predicate, estate);
	for (int i = 0; i < info->ii_NumIndexAttrs; i++)
		set->last_column = Max(set->last_column, info->ii_IndexAttrNumbers[i]);
}

void
sc_index_set_begin_batches(ScIndexSet *set, ScBatchPool *pool, EState *estate)
{
	MemoryContext old = MemoryContextSwitchTo(pool->context);
	ResultRelInfo *others = &set->others;
	int count = others->ri_NumIndices;

	Assert(set->batches == NULL);
	set->batches = palloc(count * sizeof(ScIndexBatch *));
	others->ri_NumIndices = 0;

	for (int i = 0; i < count; i++)
	{
		ScIndexBatch base = {.pool = pool,
							 .heap = others->ri_RelationDesc,
							 .index = others->ri_IndexRelationDescs[i],
							 .info = others->ri_IndexRelationInfo[i]};
		ScIndexBatch *batch = open_batch(base);

		if (batch != NULL)
			add_batched(set, batch, estate);
		else
			add_other(set, base.index, base.info);
	}
	MemoryContextSwitchTo(old);
}

/* The slot is the scan tuple, and has the columns that the index holds. */
static inline void
gather(ScIndexBatch *batch, TupleTableSlot *slot, EState *estate,
	   uint64 position)
{
	IndexInfo *info = batch->info;
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];

	Assert(ItemPointerIsValid(&slot->tts_tid));
	if (!ExecQual(info->ii_PredicateState, GetPerTupleExprContext(estate)))
		return;

	if (info->ii_Expressions != NIL)
		FormIndexDatum(info, slot, estate, values, nulls);
	else
	{
		for (int i = 0; i < info->ii_NumIndexAttrs; i++)
		{
			int column = info->ii_IndexAttrNumbers[i] - 1;

			Assert(column >= 0 && column < slot->tts_nvalid);
			values[i] = slot->tts_values[column];
			nulls[i] = slot->tts_isnull[column];
		}
	}
	batch->pool->added++;
	batch->kind->add(batch, values, nulls, &slot->tts_tid, position);
}

void
sc_index_set_gather(ScIndexSet *set, TupleTableSlot *slot, EState *estate,
					uint64 position)
{
	GetPerTupleExprContext(estate)->ecxt_scantuple = slot;
	slot_getsomeattrs(slot, set->last_column);
	for (int i = 0; i < set->nbatched; i++)
		gather(set->batches[i], slot, estate, position);
}

void
sc_index_batch_gather(ScIndexBatch *batch, TupleTableSlot *slot,
					  EState *estate, uint64 position)
{
	GetPerTupleExprContext(estate)->ecxt_scantuple = slot;
	for (int i = 0; i < batch->info->ii_NumIndexAttrs; i++)
		slot_getsomeattrs(slot, batch->info->ii_IndexAttrNumbers[i]);
	gather(batch, slot, estate, position);
}

void
sc_index_set_report(const ScIndexSet *set)
{
	for (int i = 0; i < set->nbatched; i++)
	{
		const ScIndexBatch *batch = set->batches[i];

		ereport(DEBUG1, (errmsg_internal(
							 "simdcopy batched the entries of index \"%s\"",
							 RelationGetRelationName(batch->index)),
						 errdetail_internal("batches: " UINT64_FORMAT ", %s",
											batch->flushes,
											batch->kind->describe(batch))));
	}
}

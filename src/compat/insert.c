/*-------------------------------------------------------------------------
 *
 * insert.c
 *	  How the insertion of rows differs between versions.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/progress.h"
#include "executor/execPartition.h"
#include "pgstat.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"

#include "compat/insert.h"

bool
sc_check_is_enforced(const ConstrCheck *check)
{
#if PG_VERSION_NUM >= 180000
	return check->ccenforced;
#else
	return true;
#endif
}

void
sc_progress_skipped(uint64 rows)
{
#if PG_VERSION_NUM >= 170000
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_SKIPPED, (int64) rows);
#endif
}

void
sc_init_result_relation(EState *estate, ResultRelInfo *target,
						ParseState *pstate)
{
#if PG_VERSION_NUM >= 180000
	ExecInitRangeTable(estate, pstate->p_rtable, pstate->p_rteperminfos,
					   bms_make_singleton(1));
#elif PG_VERSION_NUM >= 160000
	ExecInitRangeTable(estate, pstate->p_rtable, pstate->p_rteperminfos);
#else
	ExecInitRangeTable(estate, pstate->p_rtable);
#endif
	ExecInitResultRelation(estate, target, 1);
}

TupleConversionMap *
sc_root_to_partition_map(ResultRelInfo *partition, EState *estate)
{
#if PG_VERSION_NUM >= 160000
	return ExecGetRootToChildMap(partition, estate);
#else
	return partition->ri_RootToPartitionMap;
#endif
}

List *
sc_insert_index_tuples(ResultRelInfo *target, TupleTableSlot *slot,
					   EState *estate, bool *conflict)
{
	if (target->ri_NumIndices == 0)
		return NIL;
#if PG_VERSION_NUM >= 190000
	return ExecInsertIndexTuples(target, estate,
								 conflict != NULL ? EIIT_NO_DUPE_ERROR : 0,
								 slot, NIL, conflict);
#elif PG_VERSION_NUM >= 160000
	return ExecInsertIndexTuples(target, slot, estate, false, conflict != NULL,
								 conflict, NIL, false);
#else
	return ExecInsertIndexTuples(target, slot, estate, false, conflict != NULL,
								 conflict, NIL);
#endif
}

bool
sc_find_conflict(ResultRelInfo *target, TupleTableSlot *slot, EState *estate,
				 List *indexes, ItemPointer tid)
{
#if PG_VERSION_NUM >= 180000
	ItemPointerData none;

	ItemPointerSetInvalid(&none);
	return !ExecCheckIndexConstraints(target, slot, estate, tid, &none,
									  indexes);
#else
	return !ExecCheckIndexConstraints(target, slot, estate, tid, indexes);
#endif
}

Node *
sc_expand_virtual_columns(Node *expr, Relation rel)
{
#if PG_VERSION_NUM >= 180000
	return expand_generated_columns_in_expr(expr, rel, 1);
#else
	return expr;
#endif
}

SubTransactionId
sc_newest_storage(Relation rel)
{
#if PG_VERSION_NUM >= 160000
	return rel->rd_newRelfilelocatorSubid;
#else
	return rel->rd_newRelfilenodeSubid;
#endif
}

bool
sc_storage_is_new(Relation rel)
{
#if PG_VERSION_NUM >= 160000
	SubTransactionId first = rel->rd_firstRelfilelocatorSubid;
#else
	SubTransactionId first = rel->rd_firstRelfilenodeSubid;
#endif

	return RELKIND_HAS_STORAGE(rel->rd_rel->relkind) &&
		   (rel->rd_createSubid != InvalidSubTransactionId ||
			first != InvalidSubTransactionId);
}

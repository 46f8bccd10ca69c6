/*-------------------------------------------------------------------------
 *
 * upsert.h
 *	  What differs between major versions in updating a row.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPAT_UPSERT_H
#define SC_COMPAT_UPSERT_H

#include "access/tableam.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "parser/parse_node.h"
#include "rewrite/rewriteHandler.h"

/*
 * Require UPDATE or SELECT on columns of the statement's one table, through
 * the call that permission hooks see.
 */
static inline void
sc_check_conflict_permissions(const ParseState *pstate, AclMode required,
							  Bitmapset *updated, Bitmapset *selected)
{
#if PG_VERSION_NUM >= 160000
	RTEPermissionInfo *entry = copyObjectImpl(
		linitial(pstate->p_rteperminfos));
#else
	RangeTblEntry *entry = copyObjectImpl(linitial(pstate->p_rtable));
#endif

	entry->requiredPerms = required;
	entry->insertedCols = NULL;
	entry->updatedCols = updated;
	entry->selectedCols = selected;

#if PG_VERSION_NUM >= 160000
	ExecCheckPermissions(pstate->p_rtable, list_make1(entry), true);
#else
	ExecCheckRTPerms(list_make1(entry), true);
#endif
}

/* What a callback of replace_rte_variables() points to. */
#if PG_VERSION_NUM >= 190000
typedef const Var ScReplacedVar;
#else
typedef Var ScReplacedVar;
#endif

/* The columns that have been read of any table in a parser's own query. */
static inline Bitmapset *
sc_selected_columns(const ParseState *pstate)
{
	Bitmapset *columns = NULL;
	ListCell *cell;

#if PG_VERSION_NUM >= 160000
	foreach (cell, pstate->p_rteperminfos)
		columns = bms_add_members(
			columns, lfirst_node(RTEPermissionInfo, cell)->selectedCols);
#else
	foreach (cell, pstate->p_rtable)
		columns =
			bms_add_members(columns,
							lfirst_node(RangeTblEntry, cell)->selectedCols);
#endif
	return columns;
}

/* Put its expression in place of each virtual generated column of a row. */
static inline Node *
sc_expand_virtual_columns_of(Node *expr, Relation rel, int varno)
{
#if PG_VERSION_NUM >= 180000
	return expand_generated_columns_in_expr(expr, rel, varno);
#else
	return expr;
#endif
}

/*
 * Make a second ResultRelInfo for the table of "original", with no indexes
 * open and nothing cached.
 */
static inline ResultRelInfo *
sc_duplicate_result_relation(const ResultRelInfo *original)
{
	ResultRelInfo *info = makeNode(ResultRelInfo);

	InitResultRelInfo(info, original->ri_RelationDesc,
					  original->ri_RangeTableIndex,
					  original->ri_RootResultRelInfo, 0);
#if PG_VERSION_NUM < 160000
	info->ri_RootToPartitionMap = original->ri_RootToPartitionMap;
#endif
	return info;
}

/* Tell the executor which columns of the statement's table are being set. */
static inline void
sc_set_updated_columns(EState *estate, Bitmapset *columns)
{
#if PG_VERSION_NUM >= 160000
	RTEPermissionInfo *entry = linitial(estate->es_rteperminfos);
#else
	RangeTblEntry *entry = linitial(estate->es_range_table);
#endif

	entry->updatedCols = columns;
}

/*
 * Fire the BEFORE ROW UPDATE triggers, and return false if one cancels the
 * update.  The row must be locked, so that EvalPlanQual never runs.
 */
static inline bool
sc_fire_before_update(EState *estate, ResultRelInfo *info, ItemPointer tid,
					  TupleTableSlot *slot)
{
	EPQState unused = {0};

#if PG_VERSION_NUM >= 180000
	return ExecBRUpdateTriggers(estate, &unused, info, tid, NULL, slot, NULL,
								NULL, false);
#elif PG_VERSION_NUM >= 160000
	return ExecBRUpdateTriggers(estate, &unused, info, tid, NULL, slot, NULL,
								NULL);
#else
	return ExecBRUpdateTriggers(estate, &unused, info, tid, NULL, slot, NULL);
#endif
}

/*
 * Replace the row at "tid", and make the index entries that the new version
 * needs.  *recheck gets the indexes whose constraints are to be checked later.
 */
static inline TM_Result
sc_update_with_indexes(EState *estate, ResultRelInfo *info, ItemPointer tid,
					   TupleTableSlot *slot, TM_FailureData *failure,
					   List **recheck)
{
	Relation rel = info->ri_RelationDesc;
	LockTupleMode mode;
	TM_Result result;
#if PG_VERSION_NUM >= 160000
	TU_UpdateIndexes indexes;
#else
	bool indexes;
#endif

#if PG_VERSION_NUM >= 190000
	result = table_tuple_update(rel, tid, slot, estate->es_output_cid, 0,
								estate->es_snapshot, InvalidSnapshot, true,
								failure, &mode, &indexes);
#else
	result = table_tuple_update(rel, tid, slot, estate->es_output_cid,
								estate->es_snapshot, InvalidSnapshot, true,
								failure, &mode, &indexes);
#endif

	*recheck = NIL;
	if (result != TM_Ok || !indexes)
		return result;

#if PG_VERSION_NUM >= 190000
	*recheck = ExecInsertIndexTuples(info, estate,
									 EIIT_IS_UPDATE |
										 (indexes == TU_Summarizing
											  ? EIIT_ONLY_SUMMARIZING
											  : 0),
									 slot, NIL, NULL);
#elif PG_VERSION_NUM >= 160000
	*recheck = ExecInsertIndexTuples(info, slot, estate, true, false, NULL,
									 NIL, indexes == TU_Summarizing);
#else
	*recheck = ExecInsertIndexTuples(info, slot, estate, true, false, NULL,
									 NIL);
#endif
	return result;
}

/* Insert a row's index entries.  A duplicate in an arbiter sets *conflict. */
static inline List *
sc_insert_speculative_entries(EState *estate, ResultRelInfo *info,
							  TupleTableSlot *slot, List *arbiters,
							  bool *conflict)
{
#if PG_VERSION_NUM >= 190000
	return ExecInsertIndexTuples(info, estate, EIIT_NO_DUPE_ERROR, slot,
								 arbiters, conflict);
#elif PG_VERSION_NUM >= 160000
	return ExecInsertIndexTuples(info, slot, estate, false, true, conflict,
								 arbiters, false);
#else
	return ExecInsertIndexTuples(info, slot, estate, false, true, conflict,
								 arbiters);
#endif
}

#if PG_VERSION_NUM >= 190000
#define sc_begin_index_fetch(rel) table_index_fetch_begin(rel, 0)
#else
#define sc_begin_index_fetch(rel) table_index_fetch_begin(rel)
#endif

#endif /* SC_COMPAT_UPSERT_H */

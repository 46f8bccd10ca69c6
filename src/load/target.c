/*-------------------------------------------------------------------------
 *
 * target.c
 *	  What has to be done for the rows of one table or partition.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "optimizer/optimizer.h"
#include "utils/partcache.h"

#include "load/blind/blind.h"
#include "load/index/indexes.h"
#include "load/stage/stage.h"
#include "load/stage/writers.h"

/* What it takes to survive an error in constraints and generated columns. */
static ScCatchLevel
catch_level_for_checks(Relation rel)
{
	TupleDesc desc = RelationGetDescr(rel);
	const TupleConstr *constraints = desc->constr;
	List *exprs = RelationGetPartitionQual(rel);

	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
	{
		if (sc_check_is_enforced(&constraints->check[i]))
			exprs = lappend(exprs, stringToNode(constraints->check[i].ccbin));
	}
	for (int i = 0; constraints != NULL && i < constraints->num_defval; i++)
	{
		const AttrDefault *value = &constraints->defval[i];

		if (TupleDescAttr(desc, value->adnum - 1)->attgenerated)
			exprs = lappend(exprs, stringToNode(value->adbin));
	}

	/*
	 * The executor plans these at the first row, and an error in folding a
	 * constant would leave it with half of them.  That is no row's fault, so
	 * meet it here, where nothing catches it.
	 */
	return sc_catch_level_for_expr((Node *) expression_planner(
		(Expr *) sc_expand_virtual_columns((Node *) exprs, rel)));
}

static bool
takes_batches(const ScTarget *target)
{
	const ScLoad *load = target->load;
	const TupleConstr *constraints = RelationGetDescr(target->rel)->constr;

	/* A partition may have got a trigger since the load's method was chosen.
	 */
	if (load->batching == SC_BATCH_NEVER ||
		sc_table_batching(target->rel) < load->batching)
		return false;

	/* Under INSERT ... ON CONFLICT, a row's checks see all the earlier ones.
	 */
	if (load->spec->on_conflict != SC_ON_CONFLICT_ERROR &&
		OidIsValid(sc_writer_in_checks(target->rel)))
		return false;
	if (load->batching == SC_BATCH_LIKE_CORE ||
		target->info->ri_RootResultRelInfo == NULL)
		return true;

	/*
	 * A transition table gets such a row from core as it was before routing,
	 * without its generated values, and we do not keep that.
	 */
	if (load->transitions != NULL && target->map != NULL &&
		constraints != NULL && constraints->has_generated_stored)
		return false;
	return sc_checks_are_blind(target->rel, load->spec->on_conflict ==
												SC_ON_CONFLICT_UPDATE);
}

static ScTarget *
make_target(ScLoad *load, ResultRelInfo *info)
{
	Relation rel = info->ri_RelationDesc;
	const TupleConstr *constraints = RelationGetDescr(rel)->constr;
	bool is_partitioned = rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE;
	bool is_routed_to = info->ri_RootResultRelInfo != NULL;
	ScTarget *target = palloc0(sizeof(ScTarget));

	if (info->ri_FdwRoutine != NULL &&
		load->spec->on_conflict != SC_ON_CONFLICT_ERROR)
		sc_refuse_conflicts(rel);

	target->load = load;
	target->info = info;
	target->rel = rel;
	if (is_routed_to)
		target->map = sc_root_to_partition_map(info, load->estate);

	/* The executor would make this map in a stage's short-lived context. */
	if (is_routed_to)
		(void) ExecGetChildToRootMap(info);
	if (sc_reader_can_reject(load->reader))
		target->catch_level = catch_level_for_checks(rel);

	target->batches = takes_batches(target);
	target->keeps_cores_pace = load->spec->on_conflict ==
								   SC_ON_CONFLICT_ERROR &&
							   sc_indexes_refuse_decoded_rows(target);
	if (!target->batches && !is_partitioned)
		load->result->method = SC_INSERT_ROW;

	load->updates_run_code |= load->spec->on_conflict ==
								  SC_ON_CONFLICT_UPDATE &&
							  (load->spec->update_where != NULL ||
							   (info->ri_TrigDesc != NULL &&
								info->ri_TrigDesc->trig_update_before_row));

	/* Routing has checked the partition, unless a trigger changes the row. */
	target->has_before_trigger = info->ri_TrigDesc != NULL &&
								 info->ri_TrigDesc->trig_insert_before_row;
	target->checks_partition = rel->rd_rel->relispartition &&
							   (!is_routed_to || target->has_before_trigger);
	target->checks_tuples = target->checks_partition;
	if (constraints != NULL)
	{
		target->checks_nulls = constraints->has_not_null;
		target->checks_tuples |= constraints->num_check > 0 ||
								 constraints->has_generated_stored;
	}
	sc_indexes_meet_target(target);
	return target;
}

ScTarget *
sc_target_for(ScLoad *load, ResultRelInfo *info)
{
	/* This member is for the use of whoever runs the COPY. */
	if (unlikely(info->ri_CopyMultiInsertBuffer == NULL))
	{
		MemoryContext old = MemoryContextSwitchTo(load->estate->es_query_cxt);

		info->ri_CopyMultiInsertBuffer =
			(struct CopyMultiInsertBuffer *) make_target(load, info);
		MemoryContextSwitchTo(old);
	}
	return (ScTarget *) info->ri_CopyMultiInsertBuffer;
}

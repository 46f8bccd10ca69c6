/*-------------------------------------------------------------------------
 *
 * partition.c
 *	  Finding the partition for a row.
 *
 * ExecFindPartition() does the work.  The difficulty is to survive its errors.
 * It opens each partition at first use and keeps it open, so it cannot run in
 * a subtransaction.  That is no matter if it finds no partition, or if a key
 * of built-in operators fails, since it then holds nothing but memory.  But a
 * user's function in a key can hold anything.  So we compute such keys first,
 * in a subtransaction.  They are immutable, and so will not fail the next
 * time.  If a user's function compares the keys, we rehearse all of
 * the routing.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_partitioned_table.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_relation.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/syscache.h"

#include "load/partition.h"

struct ScRouter
{
	ScLoad *load;
	PartitionTupleRouting *routing;

	/* The ExprStates of the keys that only a subtransaction can survive */
	List *risky_keys;
	bool rehearses_all; /* is there a risk that those do not cover? */

	/* The row in hand, and its partition */
	TupleTableSlot *slot;
	ResultRelInfo *found;
};

/*
 * The expressions in a table's partition key, in terms of the root's columns.
 */
static List *
key_expressions(ScRouter *router, Oid relid)
{
	Relation root = router->load->root->rel;
	HeapTuple tuple = SearchSysCache1(PARTRELID, ObjectIdGetDatum(relid));
	List *exprs = NIL;
	List *vars;
	Datum stored;
	bool isnull;

	if (!HeapTupleIsValid(tuple))
		return NIL;
	stored = SysCacheGetAttr(PARTRELID, tuple,
							 Anum_pg_partitioned_table_partexprs, &isnull);
	if (!isnull)
		exprs = stringToNode(TextDatumGetCString(stored));
	ReleaseSysCache(tuple);

	/* A partition has the root's columns, but perhaps in another order. */
	vars = pull_vars_of_level((Node *) exprs, 0);
	for (int i = 0; i < list_length(vars); i++)
	{
		Var *var = list_nth_node(Var, vars, i);

		/* The whole row of a partition has another type than the root's. */
		if (var->varattno == InvalidAttrNumber &&
			relid != RelationGetRelid(root))
		{
			router->rehearses_all = true;
			return NIL;
		}
		if (var->varattno != InvalidAttrNumber)
			var->varattno = (AttrNumber) attnameAttNum(
				root, get_attname(relid, var->varattno, false), false);
	}
	return exprs;
}

static void
find_risks(ScRouter *router)
{
	Relation root = router->load->root->rel;
	List *relids = find_all_inheritors(RelationGetRelid(root), NoLock, NULL);
	Expr *bounds = expression_planner(
		make_ands_explicit(RelationGetPartitionQual(root)));
	List *risky = NIL;

	/* If the root is itself a partition, routing begins by checking that. */
	if (sc_catch_level_for_expr((Node *) bounds) == SC_CATCH_SUBTRANSACTION)
		risky = list_make1(bounds);

	for (int i = 0; i < list_length(relids); i++)
	{
		List *exprs = key_expressions(router, list_nth_oid(relids, i));

		router->rehearses_all |= sc_partitions_by_user_code(
			list_nth_oid(relids, i));
		for (int k = 0; k < list_length(exprs); k++)
		{
			Expr *expr = expression_planner(list_nth(exprs, k));

			if (sc_catch_level_for_expr((Node *) expr) ==
				SC_CATCH_SUBTRANSACTION)
				risky = list_append_unique(risky, expr);
		}
	}
	router->risky_keys = ExecInitExprList(risky, NULL);
}

ScRouter *
sc_router_create(ScLoad *load)
{
	ScRouter *router = palloc0(sizeof(ScRouter));

	router->load = load;
	router->routing = ExecSetupPartitionTupleRouting(load->estate,
													 load->root->rel);
	if (sc_reader_can_reject(load->reader))
		find_risks(router);
	return router;
}

static void
find_partition(void *arg)
{
	ScRouter *router = arg;
	ScLoad *load = router->load;

	router->found = ExecFindPartition(load->mtstate, load->root->info,
									  router->routing, router->slot,
									  load->estate);
}

static void
compute_risky_keys(void *arg)
{
	ScRouter *router = arg;
	ExprContext *econtext = GetPerTupleExprContext(router->load->estate);
	bool isnull;

	econtext->ecxt_scantuple = router->slot;
	for (int i = 0; i < list_length(router->risky_keys); i++)
		(void) ExecEvalExpr(list_nth(router->risky_keys, i), econtext,
							&isnull);
}

/* Route the row with a state of its own, all of which ends with the call. */
static void
rehearse(void *arg)
{
	ScRouter *router = arg;
	Relation rel = router->load->root->rel;
	EState *estate = CreateExecutorState();
	ModifyTableState *mtstate = makeNode(ModifyTableState);
	ResultRelInfo *root = makeNode(ResultRelInfo);
	PartitionTupleRouting *routing;

	sc_init_result_relation(estate, root, router->load->pstate);
	mtstate->ps.state = estate;
	mtstate->operation = CMD_INSERT;
	mtstate->mt_nrels = 1;
	mtstate->resultRelInfo = mtstate->rootResultRelInfo = root;

	routing = ExecSetupPartitionTupleRouting(estate, rel);
	(void) ExecFindPartition(mtstate, root, routing, router->slot, estate);

	ExecResetTupleTable(estate->es_tupleTable, false);
	ExecCleanupTupleRouting(mtstate, routing);
	ExecCloseResultRelations(estate);
	ExecCloseRangeTableRelations(estate);
	FreeExecutorState(estate);
}

ResultRelInfo *
sc_route(ScRouter *router, TupleTableSlot *slot, ErrorData **error)
{
	router->slot = slot;
	*error = NULL;
	if (!sc_reader_can_reject(router->load->reader))
	{
		find_partition(router);
		return router->found;
	}

	/*
	 * The key that fails may be that of a level which the row never reaches.
	 */
	if (router->rehearses_all ||
		(router->risky_keys != NIL &&
		 sc_catch(SC_CATCH_SUBTRANSACTION, compute_risky_keys, router) !=
			 NULL))
		*error = sc_catch(SC_CATCH_SUBTRANSACTION, rehearse, router);
	if (*error != NULL)
		return NULL;

	*error = sc_catch(SC_CATCH_MEMORY, find_partition, router);
	if (*error == NULL)
		return router->found;

	/*
	 * Any other error is about opening the partition, and has cut that short.
	 */
	if (ERRCODE_TO_CATEGORY((*error)->sqlerrcode) != ERRCODE_DATA_EXCEPTION &&
		(*error)->sqlerrcode != ERRCODE_CHECK_VIOLATION)
		ReThrowError(*error);
	return NULL;
}

void
sc_router_free(ScRouter *router)
{
	ExecCleanupTupleRouting(router->load->mtstate, router->routing);
}

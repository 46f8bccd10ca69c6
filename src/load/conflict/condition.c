/*-------------------------------------------------------------------------
 *
 * condition.c
 *	  The option update_where, which is the WHERE of ON CONFLICT DO UPDATE.
 *
 * As in the executor, the table's row is the scan tuple, and "excluded" the
 * inner one.  A condition that could read a table, by a subquery or through a
 * function, becomes a query of its own.  That is run for each row with a new
 * command's snapshot, and with the columns as its parameters.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/attmap.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_clause.h"
#include "parser/parse_collate.h"
#include "parser/parse_relation.h"
#include "rewrite/rewriteHandler.h"
#include "rewrite/rewriteManip.h"
#include "tcop/tcopprot.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "compat/compat.h"
#include "compat/upsert.h"
#include "load/blind/blind.h"
#include "load/conflict/condition.h"
#include "read/fragment.h"

/* The two rows' places in the range table. */
#define TABLE_VARNO 1
#define EXCLUDED_VARNO 2

#define QUERY_TEXT "update_where"

struct ScUpdateTest
{
	PlannedStmt *plan; /* NULL unless it could read a table */
	List *inputs;	   /* the ExprStates of its parameters */
	ParamListInfo params;
	ExprState *qual; /* if it could not */
};

typedef struct RowFinder
{
	DestReceiver dest;
	bool found;
} RowFinder;

static Node *
parse_condition(const ScFragment *fragment)
{
	SelectStmt *stmt = (SelectStmt *) sc_fragment_parse(fragment);
	SelectStmt *bare = makeNode(SelectStmt);

	/* Comparing whole nodes finds any clause, even one of a later version. */
	if (stmt != NULL)
		bare->whereClause = stmt->whereClause;
	if (!equal(stmt, bare))
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("COPY update_where is not a single condition"),
				errhint("Write what would follow WHERE in INSERT ... ON "
						"CONFLICT DO UPDATE."));
	return bare->whereClause;
}

static ParseNamespaceItem *
add_row(ParseState *pstate, Relation rel, Alias *alias)
{
	ParseNamespaceItem *item = addRangeTableEntryForRelation(pstate, rel,
															 RowExclusiveLock,
															 alias, false,
															 false);

	addNSItemToQuery(pstate, item, false, true, true);
	return item;
}

/* Put a parameter in place of a column, and add the column to a list. */
static Node *
make_parameter(ScReplacedVar *var, replace_rte_variables_context *context)
{
	List **inputs = context->callback_arg;
	Var *input = copyObjectImpl(var);
	Param *param = makeNode(Param);

	input->varlevelsup = 0;
	*inputs = lappend(*inputs, input);
	param->paramkind = PARAM_EXTERN;
	param->paramid = list_length(*inputs);
	param->paramtype = var->vartype;
	param->paramtypmod = var->vartypmod;
	param->paramcollid = var->varcollid;
	param->location = -1;
	return (Node *) param;
}

/* Plan SELECT WHERE condition, and leave its parameters as the expression. */
static void
plan_as_query(ScUpdateCondition *condition)
{
	Query *query = makeNode(Query);
	List *inputs = NIL;

	query->commandType = CMD_SELECT;
	query->canSetTag = true;
	query->hasSubLinks = true;
	for (int varno = TABLE_VARNO; varno <= EXCLUDED_VARNO; varno++)
		condition->expr = replace_rte_variables(condition->expr, varno, 0,
												make_parameter, &inputs,
												&query->hasSubLinks);
	query->jointree = makeFromExpr(NIL, condition->expr);
	condition->plan = sc_plan_query(linitial_node(Query, QueryRewrite(query)),
									QUERY_TEXT, 0);
	condition->expr = (Node *) inputs;

	/* INSERT makes this check even if no row has a conflict. */
	sc_check_plan_permissions(condition->plan);
}

ScUpdateCondition *
sc_analyse_update_condition(const char *text, Relation rel)
{
	ScUpdateCondition *condition = palloc0(sizeof(ScUpdateCondition));
	ScFragment fragment;
	bool has_subquery;
	Node *expr;

	sc_fragment_begin(&fragment, "SELECT WHERE ", text, "");
	condition->rel = rel;
	condition->raw = parse_condition(&fragment);

	/* A proposed row has no system columns, which this kind rules out. */
	(void) add_row(fragment.pstate, rel, NULL);
	add_row(fragment.pstate, rel, makeAlias("excluded", NIL))->p_rte->relkind =
		RELKIND_COMPOSITE_TYPE;
	expr = transformWhereClause(fragment.pstate,
								copyObjectImpl(condition->raw),
								EXPR_KIND_WHERE, "update_where");
	assign_expr_collations(fragment.pstate, expr);
	has_subquery = fragment.pstate->p_hasSubLinks;
	condition->columns = sc_selected_columns(fragment.pstate);
	sc_fragment_end(&fragment);

	for (int varno = TABLE_VARNO; varno <= EXCLUDED_VARNO; varno++)
		expr = sc_expand_virtual_columns_of(expr, rel, varno);
	condition->expr = expr;

	condition->is_volatile = has_subquery ||
							 !sc_expression_is_blind(expr, SC_IN_STAGE);
	if (has_subquery || !sc_expression_is_blind(expr, SC_IN_STATEMENT))
		plan_as_query(condition);
	return condition;
}

/* A copy of the expression, in the executor's terms for this table's rows. */
static Expr *
adapt_expression(const ScUpdateCondition *condition, Relation table)
{
	AttrMap *map = sc_attrmap_by_name(RelationGetDescr(table),
									  RelationGetDescr(condition->rel));
	Node *expr = condition->expr;
	bool whole_row;
	ListCell *cell;

	for (int varno = TABLE_VARNO; varno <= EXCLUDED_VARNO; varno++)
		expr = map_variable_attnos(expr, varno, 0, map,
								   RelationGetForm(table)->reltype,
								   &whole_row);
	expr = (Node *) expression_planner((Expr *) expr);

	foreach (cell, pull_var_clause(expr, 0))
	{
		Var *var = lfirst_node(Var, cell);

		if (var->varno == EXCLUDED_VARNO)
			var->varno = INNER_VAR;
	}
	return (Expr *) expr;
}

ScUpdateTest *
sc_prepare_update_test(const ScUpdateCondition *condition, Relation table)
{
	ScUpdateTest *test = palloc0(sizeof(ScUpdateTest));
	Expr *expr = adapt_expression(condition, table);

	test->plan = condition->plan;
	if (test->plan == NULL)
	{
		test->qual = ExecInitQual(make_ands_implicit(expr), NULL);
		return test;
	}

	test->inputs = ExecInitExprList((List *) expr, NULL);
	test->params = makeParamList(list_length(test->inputs));
	for (int i = 0; i < list_length(test->inputs); i++)
		test->params->params[i] = (ParamExternData){
			.ptype = exprType(list_nth((List *) condition->expr, i))};
	return test;
}

static bool
note_row(TupleTableSlot *slot, DestReceiver *self)
{
	((RowFinder *) self)->found = true;
	return true;
}

static bool
query_finds_row(ScUpdateTest *test, ExprContext *econtext)
{
	RowFinder finder = {.dest = *None_Receiver};
	MemoryContext old = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	QueryDesc *query;

	for (int i = 0; i < list_length(test->inputs); i++)
	{
		ParamExternData *param = &test->params->params[i];

		param->value = ExecEvalExpr(list_nth(test->inputs, i), econtext,
									&param->isnull);
	}

	/* The query sees the earlier rows, as it would in an INSERT of its own. */
	CommandCounterIncrement();
	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();

	finder.dest.receiveSlot = note_row;
	query = CreateQueryDesc(test->plan, QUERY_TEXT, GetActiveSnapshot(),
							InvalidSnapshot, &finder.dest, test->params, NULL,
							0);
	ExecutorStart(query, 0);
	sc_executor_run(query);
	ExecutorFinish(query);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	PopActiveSnapshot();
	MemoryContextSwitchTo(old);
	return finder.found;
}

bool
sc_update_is_wanted(ScUpdateTest *test, ExprContext *econtext,
					TupleTableSlot *old_row, TupleTableSlot *proposed)
{
	econtext->ecxt_scantuple = old_row;
	econtext->ecxt_innertuple = proposed;
	return test->plan != NULL ? query_finds_row(test, econtext)
							  : ExecQual(test->qual, econtext);
}

static bool
refuse_qualified_names(Node *node, void *pstate)
{
	/* Analysis will refuse a subquery, whose nodes we need not know. */
	if (node == NULL || IsA(node, SubLink))
		return false;
	if (IsA(node, ColumnRef) && list_length(((ColumnRef *) node)->fields) > 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
				errmsg("COPY WHERE cannot use the qualified name \"%s\" with "
					   "on_conflict update",
					   NameListToString(((ColumnRef *) node)->fields)),
				errdetail("It sees only the row of the input, and never the "
						  "one in the table."),
				errhint("To compare the two, use the option update_where. To "
						"filter the input, write the column's name alone."),
				parser_errposition(pstate, exprLocation(node)));
	return raw_expression_tree_walker(node, refuse_qualified_names, pstate);
}

void
sc_check_upsert_where(ParseState *pstate, const ScLoadSpec *spec, Node *where)
{
	if (spec->on_conflict == SC_ON_CONFLICT_UPDATE)
		(void) refuse_qualified_names(where, pstate);
}

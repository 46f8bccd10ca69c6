/*-------------------------------------------------------------------------
 *
 * statement.c
 *	  Proofs that statements of a PL/pgSQL trigger are blind.
 *
 * A statement is blind if it runs no query, opens no subtransaction, and
 * evaluates only blind expressions and casts.  We judge an expression by the
 * plan that is about to be used.  PL/pgSQL plans each one when it is first
 * reached, which for a condition may be never, so we parse the others
 * ourselves.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/analyze.h"
#include "parser/parse_coerce.h"
#include "parser/parser.h"
#include "utils/lsyscache.h"
#include "utils/plancache.h"

#include "load/blind/blind.h"
#include "load/blind/statement.h"
#include "util/catch.h"

/* For an expression whose value is not cast */
#define ANY_TYPE InvalidOid

typedef struct Parsing
{
	PLpgSQL_execstate *estate;
	PLpgSQL_expr *expr;
	Node *result; /* NULL unless it is a mere expression */
} Parsing;

static void
parse_expression(void *arg)
{
	Parsing *parsing = arg;
	PLpgSQL_expr *expr = parsing->expr;
	List *raw = raw_parser(expr->query, expr->parseMode);
	ParseState *pstate = make_parsestate(NULL);
	Query *query;

	/* These two are how PL/pgSQL itself has its variables resolved. */
	expr->func = parsing->estate->func;
	parsing->estate->paramLI->parserSetup(pstate, expr);
	pstate->p_sourcetext = expr->query;
	query = transformTopLevelStmt(pstate, linitial_node(RawStmt, raw));

	if (query->commandType == CMD_SELECT && query->rtable == NIL &&
		query->cteList == NIL && !query->hasSubLinks && !query->hasAggs &&
		!query->hasWindowFuncs && query->jointree->quals == NULL &&
		query->havingQual == NULL && query->limitOffset == NULL &&
		query->limitCount == NULL && list_length(query->targetList) == 1)
		parsing->result =
			(Node *) linitial_node(TargetEntry, query->targetList)->expr;
}

/* What the expression would evaluate, or NULL if it would run a query. */
static Node *
tree_of(PLpgSQL_execstate *estate, PLpgSQL_expr *expr)
{
	Parsing parsing = {estate, expr, NULL};

	if (expr->plan != NULL && expr->expr_simple_expr == NULL)
		return NULL;
	if (expr->plan != NULL &&
		CachedPlanIsSimplyValid(expr->expr_simple_plansource,
								expr->expr_simple_plan, NULL))
		return (Node *) expr->expr_simple_expr;

	/* Code that is never reached need not make sense for this table. */
	return sc_rehearse(parse_expression, &parsing) ? parsing.result : NULL;
}

/* Where there is no cast, PL/pgSQL goes through the types' text forms. */
static bool
cast_is_blind(Oid from, Oid to)
{
	Oid function;

	return to == ANY_TYPE || to == from ||
		   (sc_type_is_blind(to, SC_IN_TRIGGER) && !type_is_rowtype(to) &&
			!type_is_array(getBaseType(from)) &&
			(find_coercion_pathway(to, from, COERCION_PLPGSQL, &function) !=
				 COERCION_PATH_FUNC ||
			 sc_function_is_blind(function, SC_IN_TRIGGER)));
}

/* There may be no expression. */
static bool
is_blind_as(PLpgSQL_execstate *estate, PLpgSQL_expr *expr, Oid type)
{
	Node *tree;

	if (expr == NULL)
		return true;
	tree = tree_of(estate, expr);
	return tree != NULL && sc_expression_is_blind(tree, SC_IN_TRIGGER) &&
		   cast_is_blind(exprType(tree), type);
}

/*
 * The type of a scalar variable, or of a field of NEW or OLD; else InvalidOid.
 * Any other record may have other fields from one call to the next.
 */
static Oid
type_of_target(PLpgSQL_execstate *estate, int number)
{
	const PLpgSQL_datum *target = estate->datums[number];
	const PLpgSQL_recfield *field = (const PLpgSQL_recfield *) target;
	ExpandedRecordFieldInfo info;

	if (target->dtype == PLPGSQL_DTYPE_VAR)
		return ((const PLpgSQL_var *) target)->datatype->typoid;
	if (target->dtype == PLPGSQL_DTYPE_RECFIELD &&
		(field->recparentno == estate->func->new_varno ||
		 field->recparentno == estate->func->old_varno) &&
		expanded_record_lookup_field(
			((PLpgSQL_rec *) estate->datums[field->recparentno])->erh,
			field->fieldname, &info))
		return info.ftypeid;
	return InvalidOid;
}

static bool
assignment_is_blind(PLpgSQL_execstate *estate, int target, PLpgSQL_expr *expr)
{
	Oid type = type_of_target(estate, target);

	return OidIsValid(type) && sc_type_is_blind(type, SC_IN_TRIGGER) &&
		   is_blind_as(estate, expr, type);
}

static bool
block_is_blind(PLpgSQL_execstate *estate, const PLpgSQL_stmt_block *block)
{
	if (block->exceptions != NULL)
		return false;

	for (int i = 0; i < block->n_initvars; i++)
	{
		const PLpgSQL_variable *variable =
			(PLpgSQL_variable *) estate->datums[block->initvarnos[i]];

		if (variable->dtype == PLPGSQL_DTYPE_REC
				? variable->default_val != NULL ||
					  !sc_type_is_blind(
						  ((const PLpgSQL_rec *) variable)->rectypeid,
						  SC_IN_TRIGGER)
				: !assignment_is_blind(estate, variable->dno,
									   variable->default_val))
			return false;
	}
	return true;
}

static bool
if_is_blind(PLpgSQL_execstate *estate, const PLpgSQL_stmt_if *stmt)
{
	for (int i = 0; i < list_length(stmt->elsif_list); i++)
	{
		const PLpgSQL_if_elsif *branch = list_nth(stmt->elsif_list, i);

		if (!is_blind_as(estate, branch->cond, BOOLOID))
			return false;
	}
	return is_blind_as(estate, stmt->cond, BOOLOID);
}

/* The arms of CASE x compare a variable that takes on the type of x. */
static bool
case_is_blind(PLpgSQL_execstate *estate, const PLpgSQL_stmt_case *stmt)
{
	PLpgSQL_var *subject = NULL;
	PLpgSQL_type *declared = NULL;
	PLpgSQL_type actual;
	bool blind = is_blind_as(estate, stmt->t_expr, ANY_TYPE);

	if (blind && stmt->t_expr != NULL)
	{
		Node *tree = tree_of(estate, stmt->t_expr);

		subject = (PLpgSQL_var *) estate->datums[stmt->t_varno];
		declared = subject->datatype;
		actual = *declared;
		actual.typoid = exprType(tree);
		actual.atttypmod = exprTypmod(tree);
		actual.collation = get_typcollation(actual.typoid);
		subject->datatype = &actual;
	}
	for (int i = 0; blind && i < list_length(stmt->case_when_list); i++)
		blind = is_blind_as(
			estate,
			((PLpgSQL_case_when *) list_nth(stmt->case_when_list, i))->expr,
			BOOLOID);
	if (subject != NULL)
		subject->datatype = declared;
	return blind;
}

bool
sc_statement_is_blind(PLpgSQL_execstate *estate, PLpgSQL_stmt *stmt)
{
	switch (stmt->cmd_type)
	{
		case PLPGSQL_STMT_BLOCK:
			return block_is_blind(estate, (PLpgSQL_stmt_block *) stmt);
		case PLPGSQL_STMT_ASSIGN:
			return assignment_is_blind(estate,
									   ((PLpgSQL_stmt_assign *) stmt)->varno,
									   ((PLpgSQL_stmt_assign *) stmt)->expr);
		case PLPGSQL_STMT_IF:
			return if_is_blind(estate, (PLpgSQL_stmt_if *) stmt);
		case PLPGSQL_STMT_CASE:
			return case_is_blind(estate, (PLpgSQL_stmt_case *) stmt);
		case PLPGSQL_STMT_RETURN:
			return is_blind_as(estate, ((PLpgSQL_stmt_return *) stmt)->expr,
							   ANY_TYPE);

		/* So an earlier row's error comes before whatever RAISE has to say. */
		default:
			return false;
	}
}

static bool all_are_blind(PLpgSQL_execstate *estate, List *stmts);

static bool
nested_are_blind(PLpgSQL_execstate *estate, PLpgSQL_stmt *stmt)
{
	const PLpgSQL_stmt_if *choice = (PLpgSQL_stmt_if *) stmt;
	const PLpgSQL_stmt_case *arms = (PLpgSQL_stmt_case *) stmt;
	List *nested = NIL;

	if (stmt->cmd_type == PLPGSQL_STMT_BLOCK)
		nested = ((PLpgSQL_stmt_block *) stmt)->body;
	else if (stmt->cmd_type == PLPGSQL_STMT_IF)
	{
		nested = list_concat_copy(choice->then_body, choice->else_body);
		for (int i = 0; i < list_length(choice->elsif_list); i++)
			nested = list_concat(
				nested,
				((PLpgSQL_if_elsif *) list_nth(choice->elsif_list, i))->stmts);
	}
	else if (stmt->cmd_type == PLPGSQL_STMT_CASE)
	{
		nested = list_copy(arms->else_stmts);
		for (int i = 0; i < list_length(arms->case_when_list); i++)
			nested = list_concat(nested, ((PLpgSQL_case_when *) list_nth(
											  arms->case_when_list, i))
											 ->stmts);
	}
	return all_are_blind(estate, nested);
}

static bool
all_are_blind(PLpgSQL_execstate *estate, List *stmts)
{
	check_stack_depth();
	for (int i = 0; i < list_length(stmts); i++)
	{
		PLpgSQL_stmt *stmt = list_nth(stmts, i);

		if (stmt->cmd_type == PLPGSQL_STMT_RAISE &&
			((PLpgSQL_stmt_raise *) stmt)->elog_level >= ERROR)
			continue;
		if (!sc_statement_is_blind(estate, stmt) ||
			!nested_are_blind(estate, stmt))
			return false;
	}
	return true;
}

bool
sc_whole_function_is_blind(PLpgSQL_execstate *estate)
{
	return all_are_blind(estate, list_make1(estate->func->action));
}

/*-------------------------------------------------------------------------
 *
 * transform.c
 *	  From the text of the transform option to expressions that can be run.
 *
 * The option is parsed as the SET list of an UPDATE that has no other clause.
 * Its expressions are analysed as COPY's WHERE condition is, so they can have
 * no subquery, aggregate or set-returning function, and they run with the
 * rights of the user.  A name in them is never a table's column: it is the
 * text of a field.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "parser/parse_expr.h"
#include "utils/builtins.h"

#include "compat/input.h"
#include "read/fragment.h"
#include "read/transform.h"

#define PREFIX "UPDATE t SET "

/* No field has this name. */
#define NO_INPUT (-3)

static void
refuse_syntax(void)
{
	ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
			errmsg("COPY transform is not a list of assignments"),
			errhint("Write column = expression, with commas between them."));
}

static int
find_target(ParseState *pstate, TupleDesc desc, const ResTarget *target)
{
	if (target->indirection != NIL || IsA(target->val, MultiAssignRef))
		refuse_syntax();

	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute attr = TupleDescAttr(desc, i);

		if (attr->attisdropped ||
			namestrcmp(&attr->attname, target->name) != 0)
			continue;
		if (attr->attgenerated)
			ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
					errmsg("column \"%s\" is a generated column",
						   target->name),
					errdetail("Generated columns cannot be used in COPY."),
					parser_errposition(pstate, target->location));
		return i + 1;
	}
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("column \"%s\" does not exist", target->name),
			errhint("A transform assigns to the columns of the table."),
			parser_errposition(pstate, target->location));
	pg_unreachable();
}

/* The name in a column reference, or NULL if it is qualified or a star. */
static char *
plain_name(const ColumnRef *ref)
{
	if (list_length(ref->fields) != 1 || !IsA(linitial(ref->fields), String))
		return NULL;
	return strVal(linitial(ref->fields));
}

static bool
collect_names(Node *node, void *context)
{
	List **names = context;

	/* Analysis will refuse a subquery, whose nodes we need not know. */
	if (node == NULL || IsA(node, SubLink))
		return false;
	if (IsA(node, ColumnRef) && plain_name((ColumnRef *) node) != NULL)
		*names = lappend(*names, plain_name((ColumnRef *) node));
	return raw_expression_tree_walker(node, collect_names, names);
}

ScAssignments *
sc_parse_assignments(const char *text, TupleDesc desc)
{
	ScAssignments *result = palloc0(sizeof(ScAssignments));
	UpdateStmt *bare = makeNode(UpdateStmt);
	ScFragment fragment;
	UpdateStmt *stmt;

	sc_fragment_begin(&fragment, PREFIX, text, "");
	stmt = (UpdateStmt *) sc_fragment_parse(&fragment);
	if (stmt == NULL)
		refuse_syntax();

	/* Comparing whole nodes finds any clause, even one of a later version. */
	bare->relation = stmt->relation;
	bare->targetList = stmt->targetList;
	if (!equal(stmt, bare))
		refuse_syntax();

	result->text = text;
	for (int i = 0; i < list_length(stmt->targetList); i++)
	{
		ResTarget *target = list_nth_node(ResTarget, stmt->targetList, i);
		int attnum = find_target(fragment.pstate, desc, target);

		if (list_member_int(result->targets, attnum))
			ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
					errmsg("multiple assignments to same column \"%s\"",
						   target->name),
					parser_errposition(fragment.pstate, target->location));
		result->targets = lappend_int(result->targets, attnum);
		result->exprs = lappend(result->exprs, target->val);
		(void) collect_names(target->val, &result->names_read);
	}
	sc_fragment_end(&fragment);
	return result;
}

/* What the names in an expression are looked up in. */
typedef struct Scope
{
	TupleDesc desc;
	List *mapping;
	List *field_names;
	List *inputs;
	Bitmapset *fields_read; /* by the expression being analysed */
} Scope;

/* The ways in which a name can be a field's, in order of preference. */
typedef enum Likeness
{
	AS_HEADER,
	AS_COLUMN,
	AS_HEADER_BUT_CASE
} Likeness;

static bool
has_name(const Scope *scope, int field, const char *name, Likeness likeness)
{
	int attnum = list_nth_int(scope->mapping, field);

	if (likeness == AS_COLUMN)
		return attnum != InvalidAttrNumber &&
			   namestrcmp(&TupleDescAttr(scope->desc, attnum - 1)->attname,
						  name) == 0;
	if (scope->field_names == NIL)
		return false;
	if (likeness == AS_HEADER)
		return strcmp(list_nth(scope->field_names, field), name) == 0;
	return pg_strcasecmp(list_nth(scope->field_names, field), name) == 0;
}

static int
find_input(const Scope *scope, const char *name)
{
	for (int likeness = AS_HEADER; likeness <= AS_HEADER_BUT_CASE; likeness++)
	{
		int found = NO_INPUT;

		for (int field = 0; field < list_length(scope->mapping); field++)
		{
			if (!has_name(scope, field, name, (Likeness) likeness))
				continue;
			if (found != NO_INPUT)
				ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
						errmsg("header name \"%s\" is ambiguous", name));
			found = field;
		}
		if (found != NO_INPUT)
			return found;
	}

	if (strcmp(name, "_file") == 0)
		return SC_INPUT_FILE;
	return strcmp(name, "_line") == 0 ? SC_INPUT_LINE : NO_INPUT;
}

/* This takes every column reference, so none can reach a table. */
static Node *
resolve_name(ParseState *pstate, ColumnRef *ref)
{
	Scope *scope = pstate->p_ref_hook_state;
	const char *name = plain_name(ref);
	int input = name == NULL ? NO_INPUT : find_input(scope, name);
	AttrNumber place = 1;
	Var *var;

	if (input == NO_INPUT)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("the input has no field \"%s\"",
				   NameListToString(ref->fields)),
			errhint(
				"A transform reads the fields of the input, _file and _line."),
			parser_errposition(pstate, ref->location));

	if (input >= 0)
		scope->fields_read = bms_add_member(scope->fields_read, input);
	scope->inputs = list_append_unique_int(scope->inputs, input);
	while (list_nth_int(scope->inputs, place - 1) != input)
		place++;

	var = input == SC_INPUT_LINE
			  ? makeVar(1, place, INT8OID, -1, InvalidOid, 0)
			  : makeVar(1, place, TEXTOID, -1, DEFAULT_COLLATION_OID, 0);
	var->location = ref->location;
	return (Node *) var;
}

static bool
is_text(Oid type)
{
	return type == TEXTOID || type == VARCHAROID || type == BPCHAROID ||
		   type == UNKNOWNOID;
}

/* Analyse an expression, and cast it to text or to the column's type. */
static Expr *
analyse(ParseState *pstate, Node *raw, Form_pg_attribute attr,
		bool *gives_text)
{
	Node *expr = transformExpr(pstate, copyObjectImpl(raw),
							   EXPR_KIND_COPY_WHERE);
	Oid type = exprType(expr);
	Node *cast;

	*gives_text = is_text(type);
	cast = coerce_to_target_type(pstate, expr, type,
								 *gives_text ? TEXTOID : attr->atttypid,
								 *gives_text ? -1 : attr->atttypmod,
								 COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST,
								 -1);
	if (cast == NULL)
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("column \"%s\" is of type %s but expression is of type %s",
				   NameStr(attr->attname), format_type_be(attr->atttypid),
				   format_type_be(type)),
			errhint("Cast the expression to that type, or to text."),
			parser_errposition(pstate, exprLocation(expr)));

	assign_expr_collations(pstate, cast);
	return expression_planner((Expr *) cast);
}

static TupleTableSlot *
make_input_slot(List *inputs)
{
	TupleDesc desc = CreateTemplateTupleDesc(list_length(inputs));

	for (int i = 0; i < list_length(inputs); i++)
		TupleDescInitEntry(desc, (AttrNumber) (i + 1), NULL,
						   list_nth_int(inputs, i) == SC_INPUT_LINE ? INT8OID
																	: TEXTOID,
						   -1, 0);
	sc_finish_tuple_desc(desc);
	return ExecStoreVirtualTuple(
		MakeSingleTupleTableSlot(desc, &TTSOpsVirtual));
}

ScTransforms *
sc_plan_transforms(const ScAssignments *assignments, TupleDesc desc,
				   List *mapping, List *field_names)
{
	ScTransforms *result = palloc0(sizeof(ScTransforms));
	Scope scope = {desc, mapping, field_names, NIL, NULL};
	ScFragment fragment;

	sc_fragment_begin(&fragment, PREFIX, assignments->text, "");
	fragment.pstate->p_pre_columnref_hook = resolve_name;
	fragment.pstate->p_ref_hook_state = &scope;

	result->count = list_length(assignments->targets);
	result->items = palloc0(result->count * sizeof(ScTransform));
	for (int i = 0; i < result->count; i++)
	{
		ScTransform *item = &result->items[i];
		int attnum = list_nth_int(assignments->targets, i);
		Expr *expr;

		scope.fields_read = NULL;
		item->column = attnum - 1;
		expr = analyse(fragment.pstate, list_nth(assignments->exprs, i),
					   TupleDescAttr(desc, item->column), &item->gives_text);
		item->expr = ExecInitExpr(expr, NULL);
		item->catch_level = sc_catch_level_for_expr((Node *) expr);
		result->is_volatile |= contain_volatile_functions_not_nextval(
			(Node *) expr);

		item->fields_read = scope.fields_read;
		for (int field = -1;
			 (field = bms_next_member(scope.fields_read, field)) >= 0;)
			item->reads_own_field |= list_nth_int(mapping, field) == attnum;
	}
	sc_fragment_end(&fragment);

	result->inputs = scope.inputs;
	result->slot = make_input_slot(scope.inputs);
	return result;
}

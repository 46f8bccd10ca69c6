/*-------------------------------------------------------------------------
 *
 * columns.c
 *	  Planning how fields become columns: fast paths, input functions and
 *	  defaults.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "commands/copy.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "read/columns.h"
#include "simdcopy.h"
#include "value/base/store.h"
#include "value/binary/bind.h"

/* The attribute numbers that an option such as FORCE_NULL applies to. */
static List *
resolve_names(const ScReadTarget *target, const ScColumnNames *columns)
{
	if (columns->all)
		return target->attnums;
	if (columns->names == NIL)
		return NIL;
	return CopyGetAttnums(target->desc, NULL, columns->names);
}

/* Have the format choose the column's function, and find its fast path. */
static void
plan_function(ScColumns *columns, ScColumnInput *input, ScValueType *type)
{
	Oid typid = input->attr->atttypid;
	Oid function;
	Oid ioparam;
	Oid *arguments;
	int count;
	int16 len;
	bool by_value;
	char align;
	char delimiter;

	columns->routine->CopyFromInFunc(columns->cstate, typid, &input->function,
									 &input->ioparam);
	type->verbatim = -1;
	if (!OidIsValid(input->function.fn_oid))
		return;

	(void) get_func_signature(input->function.fn_oid, &arguments, &count);
	input->receives = count > 0 && arguments[0] == INTERNALOID;

	/* A fast path stands in only for the type's own function. */
	get_type_io_data(typid, input->receives ? IOFunc_receive : IOFunc_input,
					 &len, &by_value, &align, &delimiter, &ioparam, &function);
	if (function != input->function.fn_oid)
		return;
	if (input->receives)
		sc_value_bind_receive(type, input->attr, columns->settings);
	else
		sc_value_bind_input(type, input->attr, columns->settings);
}

static void
plan_input(ScColumns *columns, int index, bool tolerant)
{
	ScLayout *layout = &columns->layout;
	ScColumn *column = &layout->columns[index];
	ScColumnInput *input = &columns->inputs[index];
	Oid type = input->attr->atttypid;
	bool preferred;
	bool has_fast_path;

	plan_function(columns, input, &column->type);
	get_type_category_preferred(type, &input->category, &preferred);
	if (tolerant)
		input->catch_level = sc_catch_level_for_type(type);
	columns->needs_subtransactions |= input->catch_level ==
									  SC_CATCH_SUBTRANSACTION;

	has_fast_path = column->type.parse != NULL ||
					column->type.parse_growing != NULL;

	/* A domain's input function is not strict, so that it can refuse NULL. */
	column->null_is_plain = input->function.fn_strict ||
							(has_fast_path && !column->type.domain_checks);
	column->varwidth = input->attr->attlen < 0;

	layout->varwidth_columns += column->varwidth;
	layout->slack += column->type.slack + SC_VARLENA_OVERHEAD;
	layout->grows |= column->type.parse_growing != NULL;
	layout->always_incomplete |= column->type.domain_checks;
	columns->checks_domains |= column->type.domain_checks;
}

/* A column's default, ready for execution, or NULL. */
static Expr *
planned_default(const ScReadTarget *target, int index)
{
	Form_pg_attribute attr = TupleDescAttr(target->desc, index);
	Expr *expr;

	if (target->column_default == NULL || attr->attisdropped ||
		attr->attgenerated)
		return NULL;
	expr = target->column_default(target->arg, index + 1);
	return expr == NULL ? NULL : expression_planner(expr);
}

bool
sc_has_volatile_default(const ScReadTarget *target)
{
	for (int i = 0; i < list_length(target->attnums); i++)
	{
		Expr *expr = planned_default(target,
									 list_nth_int(target->attnums, i) - 1);

		if (contain_volatile_functions_not_nextval((Node *) expr))
			return true;
	}
	return false;
}

static void
plan_default(ScColumns *columns, const ScReadTarget *target, int index)
{
	ScColumn *column = &columns->layout.columns[index];
	Expr *expr = planned_default(target, index);

	if (expr == NULL)
		return;

	column->has_default = true;
	columns->inputs[index].default_value = ExecInitExpr(expr, NULL);
	columns->inputs[index].uuids = sc_uuids_for(expr);
	columns->is_volatile |= contain_volatile_functions_not_nextval(
		(Node *) expr);
	if (column->field == SC_NO_FIELD)
	{
		columns->defaulted = lappend_int(columns->defaulted, index);
		columns->layout.always_incomplete = true;
	}
}

static void
plan_fields(ScColumns *columns, const ScReadSpec *spec,
			const ScReadTarget *target, bool tolerant)
{
	ScLayout *layout = &columns->layout;
	List *force_null = resolve_names(target, &spec->file->force_null);
	List *force_not_null = resolve_names(target, &spec->file->force_not_null);

	layout->in_order = (int) layout->nfields == layout->ncolumns;
	for (int field = 0; field < (int) layout->nfields; field++)
	{
		int attnum = list_nth_int(columns->mapping, field);
		ScColumn *column;

		columns->column_of_field[field] = attnum - 1;
		layout->in_order &= attnum - 1 == field;
		if (attnum == InvalidAttrNumber)
			continue;

		column = &layout->columns[attnum - 1];
		Assert(column->field == SC_NO_FIELD);
		column->field = field;
		column->force_null = list_member_int(force_null, attnum);
		column->force_not_null = list_member_int(force_not_null, attnum);
		plan_input(columns, attnum - 1, tolerant);
		columns->always_wanted[field] = column->type.domain_checks;
	}
}

/* Make a plan in which no column has a field yet. */
static ScColumns *
make_columns(const ScReadSpec *spec, TupleDesc desc, List *mapping)
{
	ScColumns *columns = palloc0(sizeof(ScColumns));
	ScLayout *layout = &columns->layout;
	int encoding = spec->file->encoding >= 0 ? spec->file->encoding
											 : pg_get_client_encoding();

	columns->context = CurrentMemoryContext;
	columns->mapping = list_copy(mapping);
	columns->supplied = list_difference_int(mapping,
											list_make1_int(InvalidAttrNumber));

	/* Bytes declared to be SQL_ASCII get into any database unchecked. */
	columns->settings = sc_value_settings(&spec->file->spelling,
										  encoding != PG_SQL_ASCII ||
											  spec->file->binary);

	layout->build = spec->syntax->build;
	layout->max_line_size = sc_max_line_size;
	layout->ncolumns = desc->natts;
	layout->nfields = list_length(mapping);
	layout->columns = palloc0(desc->natts * sizeof(ScColumn));
	columns->inputs = palloc0(desc->natts * sizeof(ScColumnInput));
	columns->always_wanted = palloc0(layout->nfields * sizeof(bool));
	columns->values = palloc0(desc->natts * sizeof(Datum));
	columns->lacking = palloc0(desc->natts * sizeof(bool) + SC_PADDING);
	columns->nulls = palloc0(desc->natts * sizeof(bool));
	columns->transformed = palloc0(desc->natts * sizeof(bool));
	columns->column_of_field = palloc(layout->nfields * sizeof(int));
	columns->wanted.indexes = palloc(layout->nfields * sizeof(uint32));
	columns->fields = palloc0(layout->nfields * sizeof(ScFieldValue));

	for (int i = 0; i < desc->natts; i++)
	{
		layout->columns[i].field = SC_NO_FIELD;
		layout->columns[i].null_is_plain = true;
		columns->inputs[i].attr = TupleDescAttr(desc, i);
	}
	return columns;
}

/* The tuple builder is to leave each target to the backend. */
static void
plan_transforms(ScColumns *columns, const ScColumnRequest *request)
{
	ScTransforms *transforms = sc_plan_transforms(request->assignments,
												  request->target->desc,
												  request->mapping,
												  request->field_names);

	for (int i = 0; i < transforms->count; i++)
	{
		ScTransform *item = &transforms->items[i];
		ScColumn *column = &columns->layout.columns[item->column];

		if (column->field == SC_NO_FIELD)
			plan_input(columns, item->column, request->tolerant);
		item->type = column->type;
		column->type = (ScValueType){.verbatim = -1};
		columns->transformed[item->column] = true;
		columns->needs_subtransactions |= request->tolerant &&
										  item->catch_level ==
											  SC_CATCH_SUBTRANSACTION;
	}

	for (int i = 0; i < list_length(transforms->inputs); i++)
	{
		int input = list_nth_int(transforms->inputs, i);

		if (input >= 0)
			columns->always_wanted[input] = true;
	}

	for (int i = 0; i < list_length(request->field_names); i++)
		columns->field_names = lappend(columns->field_names,
									   pstrdup(
										   list_nth(request->field_names, i)));
	columns->transforms = transforms;
	columns->is_volatile |= transforms->is_volatile;
	columns->layout.always_incomplete = true;
}

ScColumns *
sc_columns_plan(const ScColumnRequest *request)
{
	const ScReadSpec *spec = request->spec;
	const ScReadTarget *target = request->target;
	MemoryContext old = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simdcopy columns",
							  ALLOCSET_DEFAULT_SIZES));
	ScColumns *columns = make_columns(spec, target->desc, request->mapping);
	bool any_default = spec->syntax->sparse ||
					   spec->file->default_string != NULL;

	/* An empty source has no header, and so no field for a transform. */
	bool has_transforms = request->assignments != NULL &&
						  !(spec->file->match_by_name &&
							request->mapping == NIL);

	columns->routine = spec->format->from;
	columns->cstate = request->cstate;
	Assert(list_difference_int(columns->supplied, target->attnums) == NIL);
	if (has_transforms)
		columns->supplied =
			list_concat_unique_int(columns->supplied,
								   request->assignments->targets);

	/*
	 * No row can be built without a plan, and this is the only way to get
	 * one.  So no option can take a column past the privilege check.
	 */
	target->authorize(target->arg, columns->supplied);

	columns->needs_subtransactions = request->tolerant &&
									 spec->syntax->convert != NULL;
	plan_fields(columns, spec, target, request->tolerant);
	if (has_transforms)
		plan_transforms(columns, request);

	for (int i = 0; i < target->desc->natts; i++)
	{
		if (columns->layout.columns[i].field == SC_NO_FIELD
				? !columns->transformed[i]
				: any_default)
			plan_default(columns, target, i);
	}

	MemoryContextSwitchTo(old);
	return columns;
}

bool
sc_columns_fit(const ScColumns *columns, const ScColumnRequest *request)
{
	if (!equal(columns->mapping, request->mapping))
		return false;

	for (int i = 0; i < list_length(columns->field_names); i++)
	{
		if (strcmp(list_nth(columns->field_names, i),
				   list_nth(request->field_names, i)) != 0)
			return false;
	}
	return true;
}

/*-------------------------------------------------------------------------
 *
 * columns.c
 *	  Planning how fields become columns: fast paths, input functions,
 *	  defaults.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "read/reader.h"
#include "value/store.h"

static ScMarker
make_marker(ScLayout *layout, const char *text)
{
	ScMarker marker = {text, strlen(text)};

	for (size_t byte = 0; byte < lengthof(layout->marker_lengths); byte++)
	{
		if (marker.len == 0 || byte == (uint8) text[0])
			layout->marker_lengths[byte] |= sc_length_bit(marker.len);
	}
	return marker;
}

/* The part of the layout that does not depend on the columns. */
void
sc_plan_markers(ScReader *reader)
{
	const ScOptions *options = reader->options;
	ScLayout *layout = &reader->layout;

	layout->kernel = reader->copy->report.kernel;
	layout->dialect = &options->dialect;
	layout->max_line_size = reader->pipeline.chunker.max_line_size;
	layout->skip_empty_rows = options->skip_empty_rows;
	layout->mixed_endings = reader->pipeline.chunker.rules.mixed_endings;
	layout->csv_marker = options->csv && SC_OLD_END_MARKER;

	layout->nnulls = 1 + list_length(options->null_values);
	layout->nulls = palloc(layout->nnulls * sizeof(ScMarker));
	layout->nulls[0] = make_marker(layout, options->core.null_print);
	for (int i = 1; i < layout->nnulls; i++)
		layout->nulls[i] = make_marker(layout,
									   list_nth(options->null_values, i - 1));
	if (options->default_print != NULL)
		layout->default_marker = make_marker(layout, options->default_print);
}

static void
plan_input(ScReader *reader, int index)
{
	const ScOptions *options = reader->options;
	const CopyFormatOptions *core = &reader->cstate->opts;
	ScColumn *column = &reader->layout.columns[index];
	ScColumnInput *input = &reader->inputs[index];
	Oid type = input->attr->atttypid;
	bool preferred;

	reader->copy->format->from->CopyFromInFunc(reader->cstate, type,
											   &input->function,
											   &input->ioparam);
	sc_value_bind_input(&column->type, input->attr, reader->settings);
	get_type_category_preferred(type, &input->category, &preferred);
	if (options->rejects_table != NULL ||
		options->on_error != SC_ON_ERROR_STOP)
		input->guard = sc_guard_for_type(type);

	column->force_null = options->force_null_all ||
						 core->force_null_flags[index];
	column->force_not_null = options->force_notnull_all ||
							 core->force_notnull_flags[index];
	column->varwidth = input->attr->attlen < 0;
	reader->layout.varwidth_columns += column->varwidth;

	/* A domain's input function is not strict, so that it can refuse NULL. */
	column->null_is_plain = input->function.fn_strict ||
							column->type.parse != NULL ||
							column->type.parse_growing != NULL;
	reader->layout.grows |= column->type.parse_growing != NULL;
	reader->layout.slack += column->type.slack + SC_VARLENA_OVERHEAD;
}

static void
plan_default(ScReader *reader, int index)
{
	ScColumnInput *input = &reader->inputs[index];
	Expr *expr = (Expr *) build_column_default(reader->copy->rel, index + 1);

	if (expr == NULL)
		return;

	expr = expression_planner(expr);
	input->default_value = ExecInitExpr(expr, NULL);
	if (contain_volatile_functions_not_nextval((Node *) expr))
		reader->volatile_defaults = true;
	if (reader->layout.columns[index].field == SC_NO_FIELD)
		reader->defaulted = lappend_int(reader->defaulted, index);
}

void
sc_plan_columns(ScReader *reader, List *attnums)
{
	MemoryContext old = MemoryContextSwitchTo(reader->context);
	TupleDesc desc = RelationGetDescr(reader->copy->rel);
	ScLayout *layout = &reader->layout;

	/* No row can be read without a layout, so this guards every load. */
	if (!reader->copy->columns_checked)
		elog(ERROR, "privileges on the columns have not been checked");

	/* Bytes declared to be SQL_ASCII get into any database unchecked. */
	reader->settings = sc_value_settings(&reader->options->spelling,
										 reader->cstate->file_encoding !=
											 PG_SQL_ASCII);

	layout->ncolumns = desc->natts;
	layout->nfields = list_length(attnums);
	layout->in_order = list_length(attnums) == desc->natts;
	layout->columns = palloc0(desc->natts * sizeof(ScColumn));
	reader->inputs = palloc0(desc->natts * sizeof(ScColumnInput));
	reader->column_of_field = palloc(layout->nfields * sizeof(int));

	for (int i = 0; i < desc->natts; i++)
	{
		layout->columns[i].field = SC_NO_FIELD;
		layout->columns[i].null_is_plain = true;
		reader->inputs[i].attr = TupleDescAttr(desc, i);
	}

	for (int field = 0; field < list_length(attnums); field++)
	{
		int index = list_nth_int(attnums, field) - 1;

		reader->column_of_field[field] = index;
		layout->in_order &= index == field;
		if (index < 0)
			continue;
		layout->columns[index].field = field;
		plan_input(reader, index);
	}

	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute attr = reader->inputs[i].attr;

		if (!attr->attisdropped && !attr->attgenerated &&
			(layout->columns[i].field == SC_NO_FIELD ||
			 reader->options->default_print != NULL))
			plan_default(reader, i);
	}
	layout->has_defaults = reader->defaulted != NIL;

	MemoryContextSwitchTo(old);
}

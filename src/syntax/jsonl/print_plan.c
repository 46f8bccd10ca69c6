/*-------------------------------------------------------------------------
 *
 * print_plan.c
 *	  The backend's side of writing JSON lines.
 *
 * row_to_json() sorts types into a few categories.  We do the same, and use
 * the fast path of each type that has one.  Any other value goes to to_json(),
 * which writes it just as row_to_json() would.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/tupmacs.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/json.h"
#include "utils/lsyscache.h"

#include "syntax/jsonl/jsonl.h"
#include "syntax/jsonl/printing.h"
#include "value/bind.h"
#include "value/datetime/datetime.h"

static bool
has_cast_to_json(Oid type)
{
	Oid function;

	return type >= FirstNormalObjectId &&
		   find_coercion_pathway(JSONOID, type, COERCION_EXPLICIT,
								 &function) == COERCION_PATH_FUNC;
}

/* JSON has dates in one style, whatever DateStyle says. */
static void
use_iso_dates(ScValueType *type)
{
	ScValueSettings *settings = palloc(sizeof(ScValueSettings));

	*settings = *type->settings;
	settings->dates = palloc(sizeof(ScDateSettings));
	*settings->dates = *type->settings->dates;
	settings->dates->style = SC_STYLE_ISO;
	type->settings = settings;
}

static bool
never_needs_escapes(const ScValueType *type)
{
	if (type->print == NULL || type->alphabet == NULL)
		return false;
	for (const char *c = type->alphabet; *c != '\0'; c++)
	{
		if (*c == '"' || *c == '\\' || (unsigned char) *c < ' ')
			return false;
	}
	return true;
}

/* The form of a type that has a fast path and is not an array. */
static ScJsonForm
scalar_form(Oid basetype, ScValueType *type)
{
	switch (basetype)
	{
		case BOOLOID:
			return SC_FORM_BOOLEAN;
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case FLOAT4OID:
		case FLOAT8OID:
		case NUMERICOID:
			return SC_FORM_NUMBER;
		case DATEOID:
			use_iso_dates(type);
			return SC_FORM_SAFE_STRING;
		case TIMESTAMPOID:
			use_iso_dates(type);
			return SC_FORM_TIMESTAMP;
		case TIMESTAMPTZOID:
			use_iso_dates(type);
			return SC_FORM_TIMESTAMPTZ;
		case JSONOID:
			return SC_FORM_JSON;
		case JSONBOID:
			return SC_FORM_JSONB;
		default:
			if (has_cast_to_json(basetype))
				return SC_FORM_SERVER;
			return never_needs_escapes(type) ? SC_FORM_SAFE_STRING
											 : SC_FORM_STRING;
	}
}

static void
bind_scalar(ScJsonWriter *writer, Oid basetype, ScValueSettings *settings)
{
	FormData_pg_attribute attr = {.atttypid = basetype, .atttypmod = -1};

	get_typlenbyvalalign(basetype, &attr.attlen, &attr.attbyval,
						 &attr.attalign);
	writer->len = attr.attlen;
	writer->alignment = att_align_nominal(1, attr.attalign);
	sc_value_bind_output(&writer->type, &attr, settings);
	if (sc_has_printer(&writer->type))
		writer->form = scalar_form(basetype, &writer->type);
}

/* This leaves the form at SC_FORM_SERVER unless there is a fast path. */
static void
bind_writer(ScJsonWriter *writer, Oid type, ScValueSettings *settings)
{
	Oid basetype = getBaseType(type);
	Oid element_type = get_element_type(basetype);
	ScJsonWriter *element;

	if (!OidIsValid(element_type))
	{
		bind_scalar(writer, basetype, settings);
		return;
	}

	element = palloc0(sizeof(ScJsonWriter));
	bind_writer(element, element_type, settings);
	writer->element = element;
	if (element->form != SC_FORM_SERVER && element->form != SC_FORM_ARRAY)
		writer->form = SC_FORM_ARRAY;
}

/* A polymorphic function learns its argument's type from its expression. */
static FmgrInfo *
prepare_to_json(Oid type)
{
	FmgrInfo *function = palloc(sizeof(FmgrInfo));
	Const *argument = makeNullConst(type, -1, InvalidOid);

	fmgr_info(F_TO_JSON, function);
	fmgr_info_set_expr((Node *) makeFuncExpr(F_TO_JSON, JSONOID,
											 list_make1(argument), InvalidOid,
											 InvalidOid, COERCE_EXPLICIT_CALL),
					   function);
	return function;
}

static void
make_prefix(ScJsonField *field, const ScPrintPlan *plan,
			const ScPrintColumn *column)
{
	StringInfoData prefix;

	initStringInfo(&prefix);
	if (!plan->options.lone_document)
	{
		appendStringInfoString(&prefix, column->position > 0 ? "," : "");
		escape_json(&prefix, NameStr(column->attr->attname));
		appendStringInfoChar(&prefix, ':');
	}
	field->prefix_len = prefix.len;
	appendStringInfoSpaces(&prefix, SC_PADDING);
	field->prefix = prefix.data;
}

static void
prepare(ScPrintPlan *plan)
{
	plan->row_room = strlen("{}");
	plan->needs_server = false;

	for (int i = 0; i < plan->nfields; i++)
	{
		ScPrintColumn *column = &plan->columns[plan->order[i]];
		ScJsonField *field = palloc0(sizeof(ScJsonField));

		if (plan->options.lone_document)
			sc_jsonl_check_document_column(column->attr);
		make_prefix(field, plan, column);
		field->to_json = prepare_to_json(column->attr->atttypid);
		if (plan->settings != NULL)
			bind_writer(&field->writer, column->attr->atttypid,
						plan->settings);

		column->state = field;
		plan->needs_server |= field->writer.form == SC_FORM_SERVER;
		plan->row_room += field->prefix_len + SC_JSON_VALUE_OVERHEAD;
		if (column->len > 0)
			plan->row_room += 2 * (size_t) column->len +
							  field->writer.type.slack;
	}
}

static char *
output(const ScPrintColumn *column, uint64 datum)
{
	const ScJsonField *field = column->state;

	return TextDatumGetCString(FunctionCall1(field->to_json, (Datum) datum));
}

const ScPrintSyntax sc_jsonl_printing = {
	.prepare = prepare,
	.print_row = sc_jsonl_print_row,
	.output = output,
};

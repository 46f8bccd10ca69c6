/*-------------------------------------------------------------------------
 *
 * populate.c
 *	  Converting a JSON value with jsonb_populate_record().
 *
 * That function knows how to fill arrays of several dimensions, composite
 * types and domains over them.  It works on whole rows, so we give it a row
 * type that has just the one column.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "nodes/makefuncs.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/json.h"

#include "compat/input.h"
#include "syntax/jsonl/lexical.h"
#include "syntax/jsonl/parser.h"

typedef struct ScPopulator
{
	FmgrInfo function;
	Datum empty_row; /* it tells the function the row type */
	const char *key; /* the column's name, as a JSON string */
} ScPopulator;

static ScPopulator *
make_populator(Form_pg_attribute attr)
{
	ScPopulator *populator = palloc(sizeof(ScPopulator));
	TupleDesc desc = CreateTemplateTupleDesc(1);
	List *arguments = list_make2(makeNullConst(RECORDOID, -1, InvalidOid),
								 makeNullConst(JSONBOID, -1, InvalidOid));
	Datum value = 0;
	bool isnull = true;
	StringInfoData key;

	TupleDescInitEntry(desc, 1, NameStr(attr->attname), attr->atttypid,
					   attr->atttypmod, 0);
	sc_finish_tuple_desc(desc);
	populator->empty_row = HeapTupleGetDatum(
		heap_form_tuple(BlessTupleDesc(desc), &value, &isnull));

	fmgr_info(F_JSONB_POPULATE_RECORD, &populator->function);
	fmgr_info_set_expr((Node *) makeFuncExpr(F_JSONB_POPULATE_RECORD,
											 RECORDOID, arguments, InvalidOid,
											 InvalidOid, COERCE_EXPLICIT_CALL),
					   &populator->function);

	initStringInfo(&key);
	escape_json(&key, NameStr(attr->attname));
	populator->key = key.data;
	return populator;
}

/* A jsonb cannot hold NaN, but these columns read it from a string. */
static bool
takes_nonfinite(const ScJsonlField *field)
{
	return field->target == SC_TARGET_DECIMAL ||
		   field->target == SC_TARGET_COMPOSITE ||
		   (field->target == SC_TARGET_ARRAY &&
			(field->element == SC_TARGET_DECIMAL ||
			 field->element == SC_TARGET_COMPOSITE));
}

Datum
sc_jsonl_populate(ScParser *parser, uint32 field, const char *json)
{
	ScJsonlParser *self = (ScJsonlParser *) parser;
	ScPopulator *populator;
	Datum object;
	Datum row;
	Datum value;
	bool isnull;

	/* For a field without a column, this is all that we are called to do. */
	if (json[0] == '"')
		sc_jsonl_check_string(json);
	Assert(parser->column_of_field[field] >= 0);

	if (takes_nonfinite(&self->rules.fields[field]))
	{
		ScText text = {json, strlen(json)};

		text.data = sc_jsonl_padded_copy(text);
		json = sc_jsonl_quote_nonfinite(self->rules.json.kernel, text);
	}

	populator = self->populators[field];
	if (populator == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(self->context);

		populator = make_populator(sc_jsonl_field_attr(parser, field));
		self->populators[field] = populator;
		MemoryContextSwitchTo(caller);
	}

	object = DirectFunctionCall1(
		jsonb_in, CStringGetDatum(psprintf("{%s:%s}", populator->key, json)));
	row = FunctionCall2(&populator->function, populator->empty_row, object);
	value = GetAttributeByNum(DatumGetHeapTupleHeader(row), 1, &isnull);

	/* Only null gives NULL, and the reader deals with that itself. */
	Assert(!isnull);
	return value;
}

/*-------------------------------------------------------------------------
 *
 * parser.c
 *	  The callbacks for reading JSON lines, and the plan for a source's fields.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "syntax/jsonl/jsonl.h"
#include "syntax/jsonl/parser.h"
#include "syntax/jsonl/walk.h"
#include "syntax/names.h"
#include "value/json/bind.h"

/*
 * So many keys that are no column's name are remembered.  A line with any
 * other takes longer, since the backend has to look at it.
 */
#define MOST_OTHER_KEYS 4000

void
sc_jsonl_check_document_column(Form_pg_attribute attr)
{
	Oid type = getBaseType(attr->atttypid);

	if (type != JSONOID && type != JSONBOID)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("COPY document_column \"%s\" is of type %s",
					   NameStr(attr->attname), format_type_be(attr->atttypid)),
				errhint("Name a column of type json or jsonb."));
}

static ScJsonTarget
target_of(Oid type)
{
	type = getBaseType(type);
	if (type == NUMERICOID || type == FLOAT4OID || type == FLOAT8OID)
		return SC_TARGET_DECIMAL;
	if (type == JSONOID)
		return SC_TARGET_JSON;
	if (type == JSONBOID)
		return SC_TARGET_JSONB;
	if (type_is_array(type))
		return SC_TARGET_ARRAY;
	return type_is_rowtype(type) ? SC_TARGET_COMPOSITE : SC_TARGET_OTHER;
}

static ScText
text_of(const char *string)
{
	return (ScText){string, strlen(string)};
}

static ScParser *
create(const ScParser *base)
{
	ScJsonlParser *self = palloc0(sizeof(ScJsonlParser));
	ScJsonlRules *rules = &self->rules;
	const ScFileSpec *spec = base->spec;

	self->base = *base;
	self->base.splitter = &self->splitter.base;
	self->base.rules = rules;
	self->context = CurrentMemoryContext;
	sc_jsonl_splitter_init(&self->splitter, spec->document_column != NULL);
	if (base->one_record)
		sc_jsonl_split_nothing(&self->splitter);

	rules->json = *sc_json_settings();
	rules->whole_lines = spec->document_column != NULL;
	rules->requires_keys = spec->require_columns;
	rules->is_spelled = spec->null_values != NIL ||
						spec->spelling.decimal_separator != NULL;
	rules->point = text_of(sc_decimal_separator(&spec->spelling));
	rules->nnull_words = list_length(spec->null_values);
	rules->null_words = palloc(rules->nnull_words * sizeof(ScText));
	for (int i = 0; i < rules->nnull_words; i++)
		rules->null_words[i] = text_of(strVal(list_nth(spec->null_values, i)));
	return &self->base;
}

static ScJsonlField
plan_field(const ScParser *parser, Oid column_type)
{
	ScJsonlField field = {.target = target_of(column_type)};
	Oid type = getBaseType(column_type);

	if (field.target == SC_TARGET_ARRAY)
		field.element = target_of(get_base_element_type(type));
	field.has_other_point =
		(field.target == SC_TARGET_DECIMAL || type == INT2OID ||
		 type == INT4OID || type == INT8OID) &&
		strcmp(sc_decimal_separator(&parser->spec->spelling), ".") != 0;
	return field;
}

static bool
has_name(List *names, const char *name)
{
	for (int i = 0; i < list_length(names); i++)
	{
		if (strcmp(list_nth(names, i), name) == 0)
			return true;
	}
	return false;
}

/* A transform can read any key, so each name that it reads needs a field. */
static void
find_inputs(ScJsonlParser *self)
{
	for (int i = 0; i < list_length(self->base.names_read); i++)
	{
		char *name = list_nth(self->base.names_read, i);

		if (strcmp(name, "_file") != 0 && strcmp(name, "_line") != 0 &&
			!has_name(self->column_names, name) &&
			!has_name(self->input_names, name))
			self->input_names = lappend(self->input_names, name);
	}
	if (self->input_names != NIL)
		self->base.field_names = list_concat_copy(self->column_names,
												  self->input_names);
}

static List *
bind_fields(ScParser *parser, const ScLineRef *header)
{
	ScJsonlParser *self = (ScJsonlParser *) parser;
	ScJsonlRules *rules = &self->rules;
	List *mapping = list_copy(parser->attnums);
	int ncolumns = list_length(mapping);

	/* The options have made a document_column the only column. */
	Assert(!rules->whole_lines || ncolumns == 1);

	for (int i = 0; i < ncolumns; i++)
		self->column_names = lappend(
			self->column_names,
			pstrdup(sc_parser_column_name(parser, list_nth_int(mapping, i))));
	if (!rules->whole_lines)
		find_inputs(self);
	for (int i = 0; i < list_length(self->input_names); i++)
		mapping = lappend_int(mapping, InvalidAttrNumber);

	rules->keys = sc_key_table(ncolumns, MOST_OTHER_KEYS);
	rules->fields = palloc0(list_length(mapping) * sizeof(ScJsonlField));
	self->populators = palloc0(ncolumns * sizeof(struct ScPopulator *));
	for (int i = 0; i < ncolumns; i++)
	{
		Form_pg_attribute attr = TupleDescAttr(parser->desc,
											   list_nth_int(mapping, i) - 1);

		if (parser->spec->document_column != NULL)
			sc_jsonl_check_document_column(attr);
		rules->fields[i] = plan_field(parser, attr->atttypid);
		(void) sc_key_add(rules->keys, text_of(NameStr(attr->attname)),
						  (ScKeyMatch){i, SC_RANK_EXACT});
	}
	return mapping;
}

/*
 * A line that is not blank is a row, and decode() finds any fault in it.
 *
 * Before 18, psql also sends the \. that ends the data in a script.  That is
 * never JSON.  It counts as a blank line, so that nothing after it is lost.
 */
static ScLineKind
examine(ScParser *parser, const ScLineRef *line, bool is_header)
{
	ScText text = sc_jsonl_text_of(line);

	if (parser->from_client && text.len == 2 &&
		memcmp(text.data, "\\.", 2) == 0)
		return (ScLineKind){.is_row = false};
	return (ScLineKind){.is_row = !sc_jsonl_is_blank(text.data, text.len)};
}

const ScSyntax sc_jsonl_syntax = {
	.create = create,
	.bind = bind_fields,
	.build = sc_jsonl_build,
	.survey = sc_jsonl_learn_keys,
	.sparse = true,
	.find_absent = sc_jsonl_find_absent,
	.examine = examine,
	.decode = sc_jsonl_decode,
	.convert = sc_jsonl_populate,
	.explain = sc_jsonl_explain,
	.hint = sc_jsonl_hint,
	.finish = sc_jsonl_send_notices,
};

static ScParser *
create_for_records(const ScParser *base)
{
	ScParser *parser = create(base);

	((ScJsonlParser *) parser)->rules.whole_lines = true;
	return parser;
}

const ScSyntax sc_jsonl_record_syntax = {
	.create = create_for_records,
	.bind = bind_fields,
	.build = sc_jsonl_build,
	.examine = examine,
	.decode = sc_jsonl_decode,
	.explain = sc_jsonl_explain,
	.hint = sc_jsonl_hint,
};

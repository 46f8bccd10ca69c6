/*-------------------------------------------------------------------------
 *
 * parser.c
 *	  The backend's side of reading JSON lines.
 *
 * The fields of a line are the statement's columns, in their order.  So a key
 * can reach no column on which the privilege to insert was not checked.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"

#include "syntax/jsonl/jsonl.h"
#include "syntax/jsonl/parser.h"
#include "syntax/jsonl/walk.h"
#include "value/json/bind.h"

/* What is found out in the walk over one line. */
typedef struct Walk
{
	ScJsonlParser *self;
	ScJsonValue *values; /* for each field; SC_JSON_INVALID if it has none */
} Walk;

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

static ScParser *
create(const ScParser *base)
{
	ScJsonlParser *self = palloc0(sizeof(ScJsonlParser));

	self->base = *base;
	self->base.splitter = &self->splitter;
	self->base.rules = &self->rules;
	self->context = CurrentMemoryContext;
	self->splitter = sc_jsonl_splitter;
	self->rules.json = *sc_json_settings();
	self->rules.whole_lines = base->spec->document_column != NULL;
	return &self->base;
}

static List *
bind_fields(ScParser *parser, const ScLineRef *header)
{
	ScJsonlParser *self = (ScJsonlParser *) parser;
	int nfields = list_length(parser->attnums);

	/* The options have made a document_column the only column. */
	Assert(!self->rules.whole_lines || nfields == 1);

	self->rules.keys = sc_key_table(nfields + SC_MOST_UNKNOWN_KEYS);
	self->rules.fields = palloc0(nfields * sizeof(ScJsonlField));
	self->populators = palloc0(nfields * sizeof(struct ScPopulator *));
	for (int i = 0; i < nfields; i++)
	{
		Form_pg_attribute attr =
			TupleDescAttr(parser->desc, list_nth_int(parser->attnums, i) - 1);
		const char *name = NameStr(attr->attname);
		ScJsonlField *field = &self->rules.fields[i];

		if (self->rules.whole_lines)
			sc_jsonl_check_document_column(attr);
		sc_key_add(self->rules.keys, (ScText){name, strlen(name)}, i);
		field->target = target_of(attr->atttypid);
		if (field->target == SC_TARGET_ARRAY)
			field->element = target_of(get_base_element_type(attr->atttypid));
	}
	return parser->attnums;
}

static ScText
text_of_line(const ScLineRef *line)
{
	ScRecordView record = sc_line_record(line);

	return sc_jsonl_line(&record);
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
	ScText text = text_of_line(line);

	if (parser->from_client && text.len == 2 &&
		memcmp(text.data, "\\.", 2) == 0)
		return (ScLineKind){.is_row = false};
	return (ScLineKind){.is_row = !sc_jsonl_is_blank(text.data, text.len)};
}

static char *
allocate_padded(size_t len)
{
	return palloc_extended(len + SC_PADDING, MCXT_ALLOC_HUGE);
}

static char *
copy_as_written(ScJsonValue value)
{
	value = sc_json_with_quotes(value);
	return pnstrdup(value.text, value.len);
}

/* A key's name, padded.  The server decodes or refuses the hard escapes. */
static ScText
decode_key(const ScJsonSettings *settings, ScJsonValue key)
{
	ScText name;
	JsonbValue string;
	Datum jsonb;

	if (key.kind == SC_JSON_STRING)
		return (ScText){key.text, key.len};
	name = sc_jsonl_string_text(settings, key, allocate_padded(key.len));
	if (name.data != NULL)
		return name;

	jsonb = DirectFunctionCall1(jsonb_in,
								CStringGetDatum(copy_as_written(key)));
	JsonbExtractScalar(&DatumGetJsonbP(jsonb)->root, &string);
	name.len = string.val.string.len;
	name.data = memcpy(allocate_padded(name.len), string.val.string.val,
					   name.len);
	return name;
}

static void
assign_value(void *arg, ScJsonValue key, ScJsonValue value)
{
	Walk *walk = arg;
	const ScJsonlRules *rules = &walk->self->rules;
	ScText name = decode_key(&rules->json, key);
	size_t slot;
	const ScKey *found = sc_key_find(rules->keys, name.data, name.len, &slot);

	if (found == NULL)
		sc_jsonl_note_unknown_key(walk->self, name);
	else if (found->field != SC_NO_FIELD)
		walk->values[found->field] = value;
}

/* Find the value of each field, or raise the error for the line. */
static ScJsonValue *
find_values(ScJsonlParser *self, ScText line)
{
	const ScKernel *kernel = self->rules.json.kernel;
	Walk walk = {self,
				 palloc0(self->base.layout->nfields * sizeof(ScJsonValue))};

	if (sc_jsonl_walk(kernel, line.data, line.len, false, assign_value, &walk))
		return walk.values;

	/* The server says what is wrong, unless the line was just too deep. */
	DirectFunctionCall1(json_in,
						CStringGetDatum(pnstrdup(line.data, line.len)));
	if (!sc_jsonl_walk(kernel, line.data, line.len, true, assign_value, &walk))
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("line is not a JSON object"));
	return walk.values;
}

/*
 * Is each wanted field known to have no value?  The reader also wants fields
 * that the tuple has, if it must check a domain or has dropped the tuple.
 */
static bool
wants_only_missing(const ScParser *parser, const ScLineRef *line,
				   ScWantedFields wanted)
{
	HeapTupleHeader tuple = (HeapTupleHeader) sc_line_row(line)->tuple;

	if (!(sc_line_record(line).flags & SC_RECORD_ONLY_DEFAULTS) ||
		tuple == NULL || !(tuple->t_infomask & HEAP_HASNULL))
		return false;
	for (uint32 i = 0; i < wanted.count; i++)
	{
		int column = parser->column_of_field[wanted.indexes[i]];

		if (!att_isnull(column, tuple->t_bits))
			return false;
	}
	return true;
}

static void
decode_value(const ScJsonlParser *self, uint32 field, ScJsonValue value,
			 ScFieldValue *result)
{
	const ScParser *parser = &self->base;
	char *copy;
	ScText text;

	*result = (ScFieldValue){.kind = SC_FIELD_NULL};
	if (value.kind == SC_JSON_INVALID &&
		parser->layout->columns[parser->column_of_field[field]].has_default)
		result->kind = SC_FIELD_DEFAULT;
	if (value.kind == SC_JSON_INVALID || value.kind == SC_JSON_NULL)
		return;

	copy = allocate_padded(value.len);
	text = sc_jsonl_input_text(&self->rules.json,
							   self->rules.fields[field].target, value, copy);
	result->kind = SC_FIELD_VALUE;
	result->converts = text.data == NULL;
	result->text = result->converts ? copy_as_written(value)
									: pnstrdup(text.data, text.len);
	pfree(copy);
}

static uint32
decode(ScParser *parser, const ScLineRef *line, ScWantedFields wanted,
	   ScFieldValue *fields)
{
	ScJsonlParser *self = (ScJsonlParser *) parser;
	ScText text = text_of_line(line);
	const ScJsonValue missing = {.kind = SC_JSON_INVALID};
	const ScJsonValue *values = NULL;

	if (self->rules.whole_lines)
	{
		if (wanted.count > 0)
			fields[0] = (ScFieldValue){.kind = SC_FIELD_VALUE,
									   .text = pnstrdup(text.data, text.len)};
		return 1;
	}

	if (!wants_only_missing(parser, line, wanted))
		values = find_values(self, text);
	for (uint32 i = 0; i < wanted.count; i++)
	{
		uint32 field = wanted.indexes[i];

		decode_value(self, field, values != NULL ? values[field] : missing,
					 &fields[field]);
	}
	return parser->layout->nfields;
}

static bool
find_absent(ScParser *parser, const ScLineRef *line, bool *absent)
{
	const ScJsonValue *values = find_values((ScJsonlParser *) parser,
											text_of_line(line));
	bool any = false;

	for (uint32 i = 0; i < parser->layout->nfields; i++)
	{
		absent[i] = values[i].kind == SC_JSON_INVALID;
		any |= absent[i];
	}
	return any;
}

const ScSyntax sc_jsonl_syntax = {
	.create = create,
	.bind = bind_fields,
	.build = sc_jsonl_build,
	.sparse = true,
	.find_absent = find_absent,
	.examine = examine,
	.decode = decode,
	.convert = sc_jsonl_populate,
	.hint = sc_jsonl_hint,
	.finish = sc_jsonl_report_unknown_keys,
};

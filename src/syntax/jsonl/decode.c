/*-------------------------------------------------------------------------
 *
 * decode.c
 *	  The values of a row that the backend has to finish.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"

#include "syntax/jsonl/lexical.h"
#include "syntax/jsonl/parser.h"
#include "syntax/jsonl/walk.h"

/* Has the builder's tuple, which the row must have, no value for a field? */
static bool
is_null_in_tuple(const ScParser *parser, const ScLineRef *line, uint32 field)
{
	HeapTupleHeader tuple = (HeapTupleHeader) sc_line_row(line)->tuple;

	return (tuple->t_infomask & HEAP_HASNULL) &&
		   att_isnull(parser->column_of_field[field], tuple->t_bits);
}

/* Has the builder set this flag, and does that cover every field? */
static bool
builder_says(const ScJsonlParser *self, const ScLineRef *line, uint32 flag)
{
	return (sc_line_record(line).flags & flag) && self->input_names == NIL &&
		   sc_line_row(line)->tuple != NULL;
}

/*
 * Is each wanted field known to have no value?  The reader also wants fields
 * that the tuple has, if it must check a domain or has dropped the tuple.
 */
static bool
wants_only_missing(const ScJsonlParser *self, const ScLineRef *line,
				   ScWantedFields wanted)
{
	if (!builder_says(self, line, SC_RECORD_ONLY_DEFAULTS))
		return false;
	for (uint32 i = 0; i < wanted.count; i++)
	{
		if (!is_null_in_tuple(&self->base, line, wanted.indexes[i]))
			return false;
	}
	return true;
}

static ScFieldValue
missing_value(const ScParser *parser, uint32 field)
{
	int column = parser->column_of_field[field];
	bool has_default = column >= 0 &&
					   parser->layout->columns[column].has_default;

	return (ScFieldValue){.kind = has_default ? SC_FIELD_DEFAULT
											  : SC_FIELD_NULL};
}

/* A value that is left for sc_jsonl_populate(). */
static ScFieldValue
as_written(ScJsonValue value, ScFieldKind kind)
{
	value = sc_json_with_quotes(value);
	return (ScFieldValue){.kind = kind,
						  .text = pnstrdup(value.text, value.len),
						  .converts = true};
}

static ScFieldValue
as_text(ScText text)
{
	return (ScFieldValue){.kind = SC_FIELD_VALUE,
						  .text = pnstrdup(text.data, text.len)};
}

static ScFieldValue
decode_value(ScJsonlParser *self, uint32 field, ScJsonValue value)
{
	const ScJsonlRules *rules = &self->rules;
	const ScJsonTarget target = rules->fields[field].target;
	const ScFieldValue null = {.kind = SC_FIELD_NULL};
	ScText text;

	if (value.kind == SC_JSON_NULL ||
		(value.kind == SC_JSON_SCIENTIFIC && sc_jsonl_is_nonfinite(value) &&
		 sc_jsonl_is_null_word(rules, (ScText){value.text, value.len})))
		return null;
	if (self->base.spec->replace_invalid)
		value = sc_jsonl_mend_escapes(value, &self->escapes_mended);

	if (sc_json_is_string(value.kind))
	{
		text = sc_jsonl_decode_string(value);
		if (sc_jsonl_is_null_word(rules, text))
			return null;
		if (target != SC_TARGET_JSON && target != SC_TARGET_JSONB)
			return text.data != NULL ? as_text(text)
									 : as_written(value, SC_FIELD_SUSPECT);
	}

	/* The spelling options do not reach what is converted as JSON. */
	if (rules->fields[field].has_other_point && sc_jsonl_is_number(value.kind))
		return as_written(value, SC_FIELD_VALUE);

	/* Only a string for another kind of column would need scratch space. */
	text = sc_jsonl_input_text(&rules->json, target, value, NULL);
	return text.data != NULL ? as_text(text)
							 : as_written(value, SC_FIELD_VALUE);
}

static ScFieldValue
decode_whole_line(ScJsonlParser *self, const ScLineRef *line)
{
	ScText text = sc_jsonl_text_of(line);
	ScJsonValue value = {text.data, (uint32) text.len, SC_JSON_INVALID};

	/* The type json keeps its escapes as they are. */
	if (self->base.spec->replace_invalid &&
		self->rules.fields[0].target == SC_TARGET_JSONB)
		value = sc_jsonl_mend_escapes(value, &self->escapes_mended);
	return as_text((ScText){value.text, value.len});
}

static void
note_inputs(ScJsonlParser *self, const ScJsonValue *values)
{
	const ScJsonValue *inputs = values + list_length(self->column_names);
	MemoryContext caller = MemoryContextSwitchTo(self->context);

	self->has_rows = true;
	for (int i = 0; i < list_length(self->input_names); i++)
	{
		if (inputs[i].kind != SC_JSON_INVALID)
			self->inputs_met = bms_add_member(self->inputs_met, i);
	}
	MemoryContextSwitchTo(caller);
}

uint32
sc_jsonl_decode(ScParser *parser, const ScLineRef *line, ScWantedFields wanted,
				ScFieldValue *fields)
{
	ScJsonlParser *self = (ScJsonlParser *) parser;
	const ScJsonValue *values = NULL;

	if (self->rules.whole_lines)
	{
		if (wanted.count > 0)
			fields[0] = decode_whole_line(self, line);
		return 1;
	}

	if (!wants_only_missing(self, line, wanted))
	{
		values = sc_jsonl_find_values(self, line);
		note_inputs(self, values);
	}
	for (uint32 i = 0; i < wanted.count; i++)
	{
		uint32 field = wanted.indexes[i];

		fields[field] = values == NULL || values[field].kind == SC_JSON_INVALID
							? missing_value(parser, field)
							: decode_value(self, field, values[field]);
	}
	return parser->layout->nfields;
}

bool
sc_jsonl_find_absent(ScParser *parser, const ScLineRef *line, bool *absent)
{
	ScJsonlParser *self = (ScJsonlParser *) parser;
	const ScJsonValue *values = NULL;
	bool any = false;

	if (builder_says(self, line, SC_RECORD_ALL_KEYS))
		return false;
	if (!builder_says(self, line, SC_RECORD_NULLS_ABSENT))
		values = sc_jsonl_find_values(self, line);

	for (uint32 i = 0; i < parser->layout->nfields; i++)
	{
		absent[i] = values != NULL ? values[i].kind == SC_JSON_INVALID
								   : is_null_in_tuple(parser, line, i);
		any |= absent[i];
	}
	return any;
}

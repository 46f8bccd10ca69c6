/*-------------------------------------------------------------------------
 *
 * decode.c
 *	  The fields of a row as C strings, for the input functions.
 *
 * Core decodes every field of a row, and counts them, before it converts any.
 * We raise our errors in that order too.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "syntax/delimited/parser.h"

ScFieldKind
sc_delimited_field(const ScDelimited *self, const ScRecordView *record,
				   uint32 index, const ScColumn *column, char **value)
{
	ScText text = sc_field_raw(&self->dialect, record, index);
	char *copy = palloc_extended(text.len + SC_PADDING, MCXT_ALLOC_HUGE);
	ScFieldKind kind = sc_field_decode(&self->rules, column,
									   record->fields[index], &text, copy);

	if (text.data != copy)
		memcpy(copy, text.data, text.len);
	copy[text.len] = '\0';
	*value = copy;

	if (kind != SC_FIELD_SUSPECT)
		return kind;
	pg_verifymbstr(copy, (int) text.len, false);
	return SC_FIELD_VALUE;
}

static void
decode_field(const ScDelimited *self, const ScRecordView *record, uint32 index,
			 ScFieldValue *field)
{
	const ScParser *parser = &self->base;
	int attindex = parser->column_of_field[index];
	const ScColumn *column = attindex < 0 ? NULL
										  : &parser->layout->columns[attindex];

	field->kind = sc_delimited_field(self, record, index, column,
									 &field->text);
	if (field->kind == SC_FIELD_DEFAULT && column != NULL &&
		!column->has_default)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("unexpected default marker in COPY data"),
				errdetail(
					"Column \"%s\" has no default value.",
					NameStr(TupleDescAttr(parser->desc, attindex)->attname)));
}

/* A bad escape in a field too many is reported before the field count is. */
static void
verify_surplus_fields(const ScDelimited *self, const ScRecordView *record)
{
	for (uint32 i = self->base.layout->nfields; i < record->nfields; i++)
	{
		char *value;

		(void) sc_delimited_field(self, record, i, NULL, &value);
		pfree(value);
	}
}

uint32
sc_delimited_decode(ScParser *parser, const ScLineRef *line,
					ScWantedFields wanted, ScFieldValue *fields)
{
	const ScDelimited *self = sc_delimited(parser);
	ScRecordView record = sc_line_record(line);
	uint32 expected = parser->layout->nfields;
	uint32 present = Min(record.nfields, expected);
	bool extra = record.nfields > expected && !parser->spec->ignore_extra;

	/* Where no field is expected, an empty line has none. */
	if (expected == 0 && sc_line_row(line)->line_len == 0)
		return 0;

	/* Such a row can be all the rest of the file, so don't copy it first. */
	if (expected > 0 && parser->spec->default_string == NULL)
		sc_delimited_check_quotes(self, line);

	for (uint32 i = 0; i < wanted.count; i++)
	{
		uint32 field = wanted.indexes[i];

		fields[field] = (ScFieldValue){.kind = SC_FIELD_NULL};
		if (field < present)
			decode_field(self, &record, field, &fields[field]);
	}

	if (extra && expected > 0 && !sc_is_csv(self))
		verify_surplus_fields(self, &record);
	if (expected > 0 && parser->spec->default_string != NULL)
		sc_delimited_check_quotes(self, line);
	if (extra)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("extra data after last expected column"));

	return parser->spec->null_padding ? expected : present;
}

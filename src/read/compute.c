/*-------------------------------------------------------------------------
 *
 * compute.c
 *	  Computing a column of a row by its transform.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "executor/executor.h"
#include "utils/builtins.h"

#include "read/row.h"
#include "value/base/store.h"

/* A longer result is left to the input function, which needs no copy. */
#define LONGEST_PARSED_RESULT ((size_t) 1024 * 1024)

typedef struct Evaluation
{
	ScOpenRow *row;
	const ScTransform *transform;
} Evaluation;

void
sc_set_transform_inputs(ScOpenRow *row)
{
	const ScReader *reader = row->reader;
	const ScTransforms *transforms = row->columns->transforms;
	TupleTableSlot *slot = transforms->slot;

	for (int i = 0; i < list_length(transforms->inputs); i++)
	{
		int input = list_nth_int(transforms->inputs, i);
		Datum value = (Datum) 0;

		if (input == SC_INPUT_LINE)
			value = UInt64GetDatum(reader->errors.place.lineno);
		else if (input == SC_INPUT_FILE)
			value = PointerGetDatum(reader->source.file_name);
		else if (row->columns->fields[input].kind == SC_FIELD_VALUE)
			value = CStringGetTextDatum(row->columns->fields[input].text);
		else if (row->columns->fields[input].kind == SC_FIELD_SUSPECT)
			row->has_bad_input = true;

		/* No line has the number zero. */
		slot->tts_values[i] = value;
		slot->tts_isnull[i] = value == (Datum) 0;
	}
}

/* A field that has no text is a bad value for each transform that reads it. */
static void
refuse_bad_inputs(const ScOpenRow *row, const ScTransform *transform)
{
	const ScReader *reader = row->reader;
	int field = -1;

	while ((field = bms_next_member(transform->fields_read, field)) >= 0)
	{
		const ScFieldValue *value = &row->columns->fields[field];

		if (value->kind != SC_FIELD_SUSPECT)
			continue;
		(void) reader->spec->syntax->convert(reader->source.parser,
											 (uint32) field, value->text);
		elog(ERROR, "a field that seemed to be invalid has been converted");
	}
}

static void
evaluate(void *arg)
{
	const Evaluation *evaluation = arg;
	ScOpenRow *row = evaluation->row;

	if (unlikely(row->has_bad_input))
		refuse_bad_inputs(row, evaluation->transform);
	row->econtext->ecxt_scantuple = row->columns->transforms->slot;
	row->values[row->column] = ExecEvalExpr(evaluation->transform->expr,
											row->econtext,
											&row->nulls[row->column]);
}

/* Try the column's fast path on a padded text. */
static bool
parse_quickly(ScOpenRow *row, const ScValueType *type, const char *text,
			  size_t len)
{
	Form_pg_attribute attr = row->columns->inputs[row->column].attr;
	size_t size = len + type->slack + SC_VARLENA_OVERHEAD;
	char *stored;
	char *end = NULL;

	if (row->reader->settings_changed || type->domain_checks ||
		len > LONGEST_PARSED_RESULT)
		return false;
	if (type->parse_growing != NULL)
		size += 8 * len;

	/* The start of the chunk is aligned, so the value has no padding. */
	stored = palloc(size + SC_PADDING);
	if ((int64) len <= type->verbatim)
		end = sc_store_varlena(stored, text, len, type->packable);
	else if (type->parse != NULL)
		end = type->parse(type, text, len, stored);
	else if (type->parse_growing != NULL)
		end = type->parse_growing(type, text, len, stored,
								  &(ScValueRoom){stored + size, 0});

	if (end != NULL)
		row->values[row->column] = fetch_att(stored, attr->attbyval,
											 attr->attlen);
	return end != NULL;
}

/* The expression has given text, which the column's type now reads. */
static ScOutcome
read_result(ScOpenRow *row, const ScTransform *transform)
{
	ScFieldValue field = {.kind = SC_FIELD_NULL};
	ScOutcome outcome;

	if (!row->nulls[row->column])
	{
		const text *result = DatumGetTextPP(row->values[row->column]);
		size_t len = VARSIZE_ANY_EXHDR(result);

		field.kind = SC_FIELD_VALUE;
		field.text = palloc_extended(len + SC_PADDING, MCXT_ALLOC_HUGE);
		memcpy(field.text, VARDATA_ANY(result), len);
		field.text[len] = '\0';
		if (parse_quickly(row, &transform->type, field.text, len))
			return SC_CONVERTED;
	}

	row->reader->errors.place.value = field.text;
	row->nulls[row->column] = true;
	row->field = &field;
	outcome = sc_convert_value(row);
	row->field = NULL;
	return outcome;
}

ScOutcome
sc_compute_value(ScOpenRow *row, const ScTransform *transform)
{
	const ScColumns *columns = row->columns;
	const ScColumnInput *input = &columns->inputs[transform->column];
	uint32 own_field = columns->layout.columns[transform->column].field;
	ScPlace *place = &row->reader->errors.place;
	Evaluation evaluation = {row, transform};
	ErrorData *error = NULL;

	/* A field that asks for the default has no text to be transformed. */
	row->column = transform->column;
	if (transform->reads_own_field &&
		columns->fields[own_field].kind == SC_FIELD_DEFAULT)
	{
		row->values[row->column] = ExecEvalExpr(input->default_value,
												row->econtext,
												&row->nulls[row->column]);
		return SC_CONVERTED;
	}

	place->column = NameStr(input->attr->attname);
	if (transform->reads_own_field &&
		columns->fields[own_field].kind == SC_FIELD_VALUE)
		place->value = columns->fields[own_field].text;

	place->transforming = true;
	if (sc_tolerates_bad_values(row->reader))
		error = sc_catch(transform->catch_level, evaluate, &evaluation);
	else
		evaluate(&evaluation);
	if (error != NULL)
		return sc_meet_bad_value(row, error);
	place->transforming = false;

	/* The expression may have changed how text is to be read. */
	if (transform->catch_level == SC_CATCH_SUBTRANSACTION)
		sc_reader_check_settings(row->reader);
	return transform->gives_text ? read_result(row, transform) : SC_CONVERTED;
}

/*-------------------------------------------------------------------------
 *
 * row.c
 *	  Finishing a row whose tuple is incomplete.
 *
 * The fast paths raise no error, so what they took is known to be good, and
 * the first error among the rest is the row's first error.  We take the rest
 * in core's order: decode every field, count the fields, convert them from
 * left to right, and then evaluate the defaults of the other columns.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "mb/pg_wchar.h"
#include "utils/rel.h"

#include "read/reader.h"

typedef struct Row
{
	ScReader *reader;
	ScRecordView record;
	ExprContext *econtext;
	Datum *values;
	bool *nulls;

	int column; /* the one being converted */
} Row;

ScFieldKind
sc_row_field(const ScReader *reader, const ScRecordView *record, uint32 index,
			 const ScColumn *column, char **value)
{
	ScText text = sc_field_raw(reader->layout.dialect, record, index);
	char *copy = palloc_extended(text.len + SC_PADDING, MCXT_ALLOC_HUGE);
	ScFieldKind kind = sc_field_decode(&reader->layout, column,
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

void
sc_check_quotes_closed(const ScReader *reader)
{
	if (reader->open_quote_lineno > 0)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("unterminated CSV quoted field"));
}

static void
decode_field(Row *row, uint32 field)
{
	ScReader *reader = row->reader;
	int index = reader->column_of_field[field];
	ScColumnInput *input;

	if (index < 0)
		return;

	input = &reader->inputs[index];
	input->pending = row->nulls[index];
	input->kind = SC_FIELD_NULL;
	if (!input->pending || field >= row->record.nfields)
		return;

	input->kind = sc_row_field(reader, &row->record, field,
							   &reader->layout.columns[index], &input->text);
	if (input->kind == SC_FIELD_DEFAULT && input->default_value == NULL)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("unexpected default marker in COPY data"),
				errdetail("Column \"%s\" has no default value.",
						  NameStr(input->attr->attname)));
}

/* A bad escape in a field too many is reported before the field count is. */
static void
verify_surplus_fields(const Row *row)
{
	for (uint32 field = row->reader->layout.nfields;
		 field < row->record.nfields; field++)
	{
		char *value;

		sc_row_field(row->reader, &row->record, field, NULL, &value);
		pfree(value);
	}
}

static void
decode_fields(void *arg)
{
	Row *row = arg;
	ScReader *reader = row->reader;
	uint32 expected = reader->layout.nfields;
	bool extra = row->record.nfields > expected &&
				 !reader->options->ignore_extra;

	/* Where no field is expected, an empty line has none. */
	if (expected == 0 && reader->line_len == 0)
		return;

	for (uint32 field = 0; field < expected; field++)
		decode_field(row, field);

	if (extra && expected > 0 && !reader->options->csv)
		verify_surplus_fields(row);
	if (expected > 0)
		sc_check_quotes_closed(reader);
	if (extra)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("extra data after last expected column"));
}

static void
raise_missing(void *arg)
{
	Row *row = arg;
	ScReader *reader = row->reader;

	if (row->column < 0)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("missing data for a column of the header line"));
	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("missing data for column \"%s\"",
				   NameStr(reader->inputs[row->column].attr->attname)));
}

static void
call_input_function(void *arg)
{
	Row *row = arg;
	ScColumnInput *input = &row->reader->inputs[row->column];
	char *text = input->kind == SC_FIELD_NULL
					 ? NULL
					 : sc_value_respell(row->reader->settings, input->attr,
										input->text);

	row->values[row->column] = InputFunctionCall(&input->function, text,
												 input->ioparam,
												 input->attr->atttypmod);
}

/* Under ON_ERROR: is the value good? */
static bool
try_input_function(Row *row)
{
	ScColumnInput *input = &row->reader->inputs[row->column];

	/* Like core, forgive only soft errors, where the server has them. */
	if (SC_HAVE_SOFT_ERRORS &&
		!sc_spelling_is_given(&row->reader->options->spelling))
		return sc_input_softly(&input->function,
							   input->kind == SC_FIELD_NULL ? NULL
															: input->text,
							   input->ioparam, input->attr->atttypmod,
							   &row->values[row->column]);
	return sc_guard(input->guard, call_input_function, row) == NULL;
}

typedef enum Outcome
{
	CONVERTED,
	SET_NULL,
	SKIPPED,
	REJECTED
} Outcome;

static Outcome
convert_value(Row *row)
{
	ScReader *reader = row->reader;
	ScColumnInput *input = &reader->inputs[row->column];
	ScOnError on_error = reader->options->on_error;

	if (input->kind != SC_FIELD_NULL)
		reader->copy->report.slow_values++;
	row->nulls[row->column] = input->kind == SC_FIELD_NULL;

	if (on_error == SC_ON_ERROR_STOP ||
		(on_error == SC_ON_ERROR_IGNORE && reader->rejects != NULL))
		return sc_attempt(reader, input->guard, call_input_function, row)
				   ? CONVERTED
				   : REJECTED;
	if (try_input_function(row))
		return CONVERTED;
	if (on_error == SC_ON_ERROR_IGNORE)
		return SKIPPED;

	/* A domain may refuse the NULL as well. */
	input->kind = SC_FIELD_NULL;
	row->nulls[row->column] = true;
	if (!sc_attempt(reader, input->guard, call_input_function, row))
		return REJECTED;
	sc_note_null_set(reader);
	return SET_NULL;
}

static void
evaluate_default(Row *row, int column)
{
	row->values[column] =
		ExecEvalExpr(row->reader->inputs[column].default_value, row->econtext,
					 &row->nulls[column]);
}

static void
evaluate_defaults(Row *row)
{
	List *columns = row->reader->defaulted;

	row->reader->interpreting = false;
	for (int i = 0; i < list_length(columns); i++)
		evaluate_default(row, list_nth_int(columns, i));
}

static Outcome
convert_field(Row *row, uint32 field)
{
	ScReader *reader = row->reader;
	CopyFromState cstate = reader->cstate;
	ScColumnInput *input;
	Outcome outcome = CONVERTED;

	row->column = reader->column_of_field[field];
	if (field >= row->record.nfields && !reader->options->null_padding)
	{
		sc_attempt(reader, SC_GUARD_BARE, raise_missing, row);
		return REJECTED;
	}
	if (row->column < 0)
		return CONVERTED;

	input = &reader->inputs[row->column];
	if (!input->pending || (input->kind == SC_FIELD_NULL &&
							reader->layout.columns[row->column].null_is_plain))
		return CONVERTED;

	cstate->cur_attname = NameStr(input->attr->attname);
	cstate->cur_attval = input->kind == SC_FIELD_NULL ? NULL : input->text;
	reader->converting = input;
	if (input->kind == SC_FIELD_DEFAULT)
		evaluate_default(row, row->column);
	else
		outcome = convert_value(row);

	if (outcome == SKIPPED)
	{
		sc_note_skip(reader);
		if (SC_SKIPPED_ROW_TAKES_DEFAULTS)
			evaluate_defaults(row);
		sc_count_bad_row(reader);
	}
	cstate->cur_attname = cstate->cur_attval = NULL;
	reader->converting = NULL;
	return outcome;
}

static bool
finish_row(Row *row)
{
	ScReader *reader = row->reader;
	bool nulls_set = false;

	if (!sc_attempt(reader, SC_GUARD_BARE, decode_fields, row))
		return false;

	for (uint32 field = 0; field < reader->layout.nfields; field++)
	{
		Outcome outcome = convert_field(row, field);

		if (outcome == SKIPPED || outcome == REJECTED)
			return false;
		nulls_set |= outcome == SET_NULL;
	}
	reader->rows_with_nulls_set += nulls_set;

	evaluate_defaults(row);
	return true;
}

bool
sc_row_values(ScReader *reader, ExprContext *econtext, Datum *values,
			  bool *nulls)
{
	Row row = {.reader = reader,
			   .econtext = econtext,
			   .values = values,
			   .nulls = nulls};
	bool good;

	/* Values were parsed ahead, so a trigger's SET must make us start over. */
	if (reader->tuple.t_data != NULL &&
		!sc_value_settings_stale(reader->settings))
	{
		heap_deform_tuple(&reader->tuple, RelationGetDescr(reader->copy->rel),
						  values, nulls);
		if (reader->complete)
			return true;
	}
	else
		memset(nulls, true, reader->layout.ncolumns * sizeof(bool));

	row.record = sc_reader_record(reader);
	reader->interpreting = true;
	good = finish_row(&row);
	reader->interpreting = false;
	return good;
}

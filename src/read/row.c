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
#include "executor/executor.h"
#include "utils/builtins.h"

#include "compat/input.h"
#include "read/internal.h"

typedef struct Row
{
	ScReader *reader;
	ScColumns *columns;
	ExprContext *econtext;
	Datum *values;
	bool *nulls;
	uint32 nfields; /* how many of the expected ones the line has */

	/* The field being converted, and its column */
	ScFieldValue *field;
	int column;
	ErrorData *soft_error;
} Row;

typedef enum Outcome
{
	CONVERTED,
	SET_NULL,
	SKIPPED,
	REJECTED
} Outcome;

/* Get the text of each field that has no value yet, or one to be checked. */
static void
decode_fields(void *arg)
{
	Row *row = arg;
	const ScColumns *columns = row->columns;
	const ScOpenSource *source = &row->reader->source;
	ScLineRef line = sc_cursor_line(&source->cursor);

	for (uint32 i = 0; i < columns->layout.nfields; i++)
	{
		int column = columns->column_of_field[i];

		columns->fields[i].converts = false;
		columns->fields[i].wanted =
			column >= 0 &&
			(row->nulls[column] ||
			 columns->layout.columns[column].type.domain_checks);
	}
	row->nfields = row->reader->spec->syntax->decode(source->parser, &line,
													 columns->fields);
}

static void
raise_missing(void *arg)
{
	Row *row = arg;

	if (row->column < 0)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("missing data for a column of the header line"));
	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("missing data for column \"%s\"",
				   NameStr(row->columns->inputs[row->column].attr->attname)));
}

/* What the input function is to be given. */
static char *
input_text(const Row *row)
{
	if (row->field->kind == SC_FIELD_NULL)
		return NULL;
	return sc_value_respell(row->columns->settings,
							row->columns->inputs[row->column].attr,
							row->field->text);
}

static void
call_input_function(void *arg)
{
	Row *row = arg;
	ScColumnInput *input = &row->columns->inputs[row->column];

	if (row->field->converts)
		row->values[row->column] = row->reader->spec->syntax->convert(
			row->reader->source.parser,
			(uint32) (row->field - row->columns->fields), row->field->text);
	else
		row->values[row->column] = InputFunctionCall(&input->function,
													 input_text(row),
													 input->ioparam,
													 input->attr->atttypmod);
}

/* The same, but a type that has soft errors leaves one in row->soft_error. */
static void
call_input_function_softly(void *arg)
{
	Row *row = arg;
	ScColumnInput *input = &row->columns->inputs[row->column];

	row->soft_error = sc_input_softly(&input->function, input_text(row),
									  input->ioparam, input->attr->atttypmod,
									  row->reader->sink != NULL,
									  &row->values[row->column]);
}

static void
check_domain(Row *row)
{
	ScColumnInput *input = &row->columns->inputs[row->column];

	domain_check(row->values[row->column], false, input->attr->atttypid,
				 &input->domain_state, row->columns->context);
}

/* Convert a value that may be bad.  Returns its error, if it is. */
static ErrorData *
try_input_function(Row *row)
{
	const ScReader *reader = row->reader;
	ErrorData *error = NULL;

	if (row->field->converts)
		return sc_catch(SC_CATCH_SUBTRANSACTION, call_input_function, row);

	/*
	 * Under ON_ERROR alone, core forgives only soft errors, and so do we.  But
	 * an older server has none, and our spelling options raise hard ones.
	 */
	row->soft_error = NULL;
	if (SC_HAVE_SOFT_ERRORS &&
		!sc_spelling_is_given(&reader->spec->file->spelling) &&
		(reader->sink == NULL ||
		 reader->spec->on_error == SC_ON_ERROR_SET_NULL))
		call_input_function_softly(row);
	else
		error = sc_catch(row->columns->inputs[row->column].catch_level,
						 call_input_function_softly, row);
	if (row->soft_error != NULL && row->soft_error->message != NULL)
		sc_clip_message(row->soft_error->message);
	return error != NULL ? error : row->soft_error;
}

/* Under ON_ERROR set_null, the value was bad, and a domain may refuse NULL. */
static void
store_null_instead(void *arg)
{
	Row *row = arg;
	ScColumnInput *input = &row->columns->inputs[row->column];

	row->nulls[row->column] = true;
	sc_input_null_instead(&input->function, input->ioparam, input->attr);
}

static Outcome
convert_value(Row *row)
{
	ScReader *reader = row->reader;
	ScOnError on_error = reader->spec->on_error;
	bool may_be_bad = on_error != SC_ON_ERROR_STOP || reader->sink != NULL;
	ErrorData *error;

	/* A fast path has parsed it, and only a domain's constraints are left. */
	if (!row->nulls[row->column] && !may_be_bad)
	{
		check_domain(row);
		return CONVERTED;
	}

	row->nulls[row->column] = row->field->kind == SC_FIELD_NULL;
	reader->stats.slow_values += row->field->kind != SC_FIELD_NULL;
	if (!may_be_bad)
	{
		call_input_function(row);
		return CONVERTED;
	}

	error = try_input_function(row);
	if (error == NULL)
		return CONVERTED;

	if (on_error == SC_ON_ERROR_SET_NULL)
	{
		if (!sc_attempt(reader, row->columns->inputs[row->column].catch_level,
						store_null_instead, row))
			return REJECTED;
		sc_note_bad_value(reader);
		return SET_NULL;
	}
	if (reader->sink == NULL)
		return SKIPPED;
	sc_reader_reject(reader, reader->row.origin, error);
	return REJECTED;
}

static void
evaluate_default(Row *row, int column)
{
	row->values[column] =
		ExecEvalExpr(row->columns->inputs[column].default_value, row->econtext,
					 &row->nulls[column]);
}

static void
evaluate_defaults(Row *row)
{
	List *columns = row->columns->defaulted;

	row->reader->errors.about_text = false;
	for (int i = 0; i < list_length(columns); i++)
		evaluate_default(row, list_nth_int(columns, i));
}

static Outcome
convert_field(Row *row, uint32 index)
{
	ScReader *reader = row->reader;
	const ScColumns *columns = row->columns;
	ScErrorState *errors = &reader->errors;
	ScFieldValue *field = &columns->fields[index];
	Outcome outcome = CONVERTED;

	row->field = field;
	row->column = columns->column_of_field[index];
	if (index >= row->nfields)
	{
		(void) sc_attempt(reader, SC_CATCH_MEMORY, raise_missing, row);
		return REJECTED;
	}
	if (!field->wanted || (field->kind == SC_FIELD_NULL &&
						   columns->layout.columns[row->column].null_is_plain))
		return CONVERTED;

	errors->field = (int) index;
	errors->place.column = NameStr(columns->inputs[row->column].attr->attname);
	errors->place.value = field->kind == SC_FIELD_NULL ? NULL : field->text;
	if (field->kind == SC_FIELD_DEFAULT)
		evaluate_default(row, row->column);
	else
		outcome = convert_value(row);

	if (outcome == SKIPPED)
	{
		sc_note_bad_value(reader);
		if (SC_SKIPPED_ROW_TAKES_DEFAULTS)
			evaluate_defaults(row);
		sc_count_skipped_row(reader);
	}
	errors->field = -1;
	errors->place.column = errors->place.value = NULL;
	return outcome;
}

static bool
finish_row(Row *row)
{
	ScReader *reader = row->reader;
	bool nulls_set = false;

	if (!sc_attempt(reader, SC_CATCH_MEMORY, decode_fields, row))
		return false;

	for (uint32 field = 0; field < row->columns->layout.nfields; field++)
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
sc_reader_values(ScReader *reader, ExprContext *econtext, Datum *values,
				 bool *nulls)
{
	Row row = {.reader = reader,
			   .columns = reader->columns,
			   .econtext = econtext,
			   .values = values,
			   .nulls = nulls};
	bool good;

	Assert(CurrentMemoryContext == econtext->ecxt_per_tuple_memory);

	/* Values were parsed ahead, so a trigger's SET must make us start over. */
	sc_reader_check_settings(reader);
	if (reader->row.tuple.t_data != NULL && !reader->settings_changed)
	{
		heap_deform_tuple(&reader->row.tuple, reader->target->desc, values,
						  nulls);
		if (reader->row.complete)
			return true;
	}
	else
		memset(nulls, true, reader->columns->layout.ncolumns * sizeof(bool));

	reader->errors.about_text = true;
	good = finish_row(&row);
	reader->errors.about_text = false;
	return good;
}

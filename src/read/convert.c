/*-------------------------------------------------------------------------
 *
 * convert.c
 *	  Converting a value that no fast path has taken, by its type's own
 *	  function.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "compat/input.h"
#include "read/row.h"

/* What the input function is to be given. */
static char *
input_text(const ScOpenRow *row)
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
	ScOpenRow *row = arg;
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
	ScOpenRow *row = arg;
	ScColumnInput *input = &row->columns->inputs[row->column];

	row->soft_error = sc_input_softly(&input->function, input_text(row),
									  input->ioparam, input->attr->atttypmod,
									  row->reader->sink != NULL,
									  &row->values[row->column]);
}

static void
check_domain(ScOpenRow *row)
{
	ScColumnInput *input = &row->columns->inputs[row->column];

	domain_check(row->values[row->column], false, input->attr->atttypid,
				 &input->domain_state, row->columns->context);
}

/* Convert a value that may be bad.  Returns its error, if it is. */
static ErrorData *
try_input_function(ScOpenRow *row)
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
	if (row->soft_error != NULL)
		sc_clip_error(row->soft_error);
	return error != NULL ? error : row->soft_error;
}

/* Under ON_ERROR set_null, the value was bad, and a domain may refuse NULL. */
static void
store_null_instead(void *arg)
{
	ScOpenRow *row = arg;
	ScColumnInput *input = &row->columns->inputs[row->column];

	row->nulls[row->column] = true;
	sc_input_null_instead(&input->function, input->ioparam, input->attr);
}

ScOutcome
sc_meet_bad_value(ScOpenRow *row, const ErrorData *error)
{
	ScReader *reader = row->reader;

	if (reader->spec->on_error == SC_ON_ERROR_SET_NULL)
	{
		if (!sc_attempt(reader, row->columns->inputs[row->column].catch_level,
						store_null_instead, row))
			return SC_REJECTED;
		sc_note_bad_value(reader);
		return SC_SET_NULL;
	}
	if (reader->sink == NULL)
		return SC_SKIPPED;

	/* The value may be huge, and recording its line takes two more copies. */
	if (row->field != NULL && reader->errors.place.value == row->field->text &&
		row->field->text != NULL)
	{
		reader->errors.place.value = sc_shown_text(row->field->text,
												   strlen(row->field->text));
		pfree(row->field->text);
		row->field->text = NULL;
	}
	sc_reject_current_row(reader, error);
	return SC_REJECTED;
}

ScOutcome
sc_convert_value(ScOpenRow *row)
{
	ScReader *reader = row->reader;
	bool may_be_bad = sc_tolerates_bad_values(reader);
	ErrorData *error;

	/* A fast path has parsed it, and only a domain's constraints are left. */
	if (!row->nulls[row->column] && !may_be_bad)
	{
		check_domain(row);
		return SC_CONVERTED;
	}

	row->nulls[row->column] = row->field->kind == SC_FIELD_NULL;
	reader->stats.slow_values += row->field->kind != SC_FIELD_NULL;
	if (!may_be_bad)
	{
		call_input_function(row);
		return SC_CONVERTED;
	}

	error = try_input_function(row);
	return error == NULL ? SC_CONVERTED : sc_meet_bad_value(row, error);
}

/*-------------------------------------------------------------------------
 *
 * row.c
 *	  Finishing a row whose tuple is incomplete.
 *
 * The fast paths raise no error, so what they took is known to be good, and
 * the first error among the rest is the row's first error.  We take the rest
 * in core's order: decode every field, count the fields, convert them from
 * left to right, and then evaluate the defaults of the other columns.
 * Transforms come just before those defaults.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/executor.h"

#include "compat/input.h"
#include "read/merge.h"
#include "read/routine.h"
#include "read/row.h"

/* Get the text of each field that has no value yet, or one to be checked. */
static void
decode_fields(void *arg)
{
	ScOpenRow *row = arg;
	ScColumns *columns = row->columns;
	const ScOpenSource *source = &row->reader->source;
	ScLineRef line = sc_cursor_line(&source->cursor);
	const uint32 nfields = columns->layout.nfields;
	const int *column_of_field = columns->column_of_field;
	const bool *always_wanted = columns->always_wanted;
	const bool *nulls = row->nulls;
	ScWantedFields wanted = {columns->wanted.indexes, 0};

	for (uint32 i = 0; i < nfields; i++)
	{
		int column = column_of_field[i];

		if (always_wanted[i] || (column >= 0 && nulls[column]))
			wanted.indexes[wanted.count++] = i;
	}
	columns->wanted = wanted;
	row->nfields = row->reader->spec->syntax->decode(source->parser, &line,
													 wanted, columns->fields);
}

static void
raise_missing(void *arg)
{
	ScOpenRow *row = arg;

	if (row->column < 0)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("missing data for a column of the header line"));
	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("missing data for column \"%s\"",
				   NameStr(row->columns->inputs[row->column].attr->attname)));
}

static void
evaluate_default(ScOpenRow *row, int column)
{
	const ScColumnInput *input = &row->columns->inputs[column];

	row->nulls[column] = false;
	row->values[column] = input->uuids != NULL
							  ? sc_next_uuid(input->uuids)
							  : ExecEvalExpr(input->default_value,
											 row->econtext,
											 &row->nulls[column]);
}

static void
evaluate_defaults(ScOpenRow *row)
{
	List *columns = row->columns->defaulted;

	row->reader->errors.about_text = false;
	for (int i = 0; i < list_length(columns); i++)
		evaluate_default(row, list_nth_int(columns, i));
}

/* Do what follows a value, and say whether the row goes on. */
static bool
conclude(ScOpenRow *row, ScOutcome outcome, bool *nulls_set)
{
	ScReader *reader = row->reader;

	if (outcome == SC_SKIPPED)
	{
		sc_note_bad_value(reader);
		if (SC_SKIPPED_ROW_TAKES_DEFAULTS)
			evaluate_defaults(row);
		sc_count_skipped_row(reader);
	}
	reader->errors.field = -1;
	reader->errors.place.column = reader->errors.place.value = NULL;
	reader->errors.place.transforming = false;

	*nulls_set |= outcome == SC_SET_NULL;
	return outcome == SC_CONVERTED || outcome == SC_SET_NULL;
}

/* Has a field that was decoded been left for its type's function? */
static inline bool
needs_converting(const ScOpenRow *row, uint32 index)
{
	const ScColumns *columns = row->columns;
	int column = columns->column_of_field[index];
	const ScColumn *layout;

	if (column < 0 || columns->transformed[column])
		return false;

	layout = &columns->layout.columns[column];
	if (!row->nulls[column])
		return layout->type.domain_checks;
	return columns->fields[index].kind != SC_FIELD_NULL ||
		   !layout->null_is_plain;
}

static ScOutcome
convert_field(ScOpenRow *row, uint32 index)
{
	ScErrorState *errors = &row->reader->errors;
	ScFieldValue *field = &row->columns->fields[index];

	row->field = field;
	row->column = row->columns->column_of_field[index];
	errors->field = (int) index;
	errors->place.column = NameStr(
		row->columns->inputs[row->column].attr->attname);
	errors->place.value = field->kind == SC_FIELD_NULL ? NULL : field->text;

	if (field->kind != SC_FIELD_DEFAULT)
		return sc_convert_value(row);
	evaluate_default(row, row->column);
	return SC_CONVERTED;
}

static bool
finish_row(ScOpenRow *row)
{
	ScReader *reader = row->reader;
	const ScColumns *columns = row->columns;
	const ScTransforms *transforms = columns->transforms;
	bool nulls_set = false;

	if (reader->routine != NULL)
	{
		if (!sc_routine_values(reader->routine, row->values, row->nulls))
			return false;
		evaluate_defaults(row);
		return true;
	}

	if (!sc_attempt(reader, SC_CATCH_MEMORY, decode_fields, row))
		return false;

	for (uint32 i = 0; i < columns->wanted.count; i++)
	{
		uint32 field = columns->wanted.indexes[i];

		if (field < row->nfields && needs_converting(row, field) &&
			!conclude(row, convert_field(row, field), &nulls_set))
			return false;
	}
	if (row->nfields < columns->layout.nfields)
	{
		row->column = columns->column_of_field[row->nfields];
		return sc_attempt(reader, SC_CATCH_MEMORY, raise_missing, row);
	}

	reader->errors.about_text = false;
	if (transforms != NULL)
		sc_set_transform_inputs(row);
	for (int i = 0; transforms != NULL && i < transforms->count; i++)
	{
		if (!conclude(row, sc_compute_value(row, &transforms->items[i]),
					  &nulls_set))
			return false;
	}

	reader->rows_with_nulls_set += nulls_set;
	evaluate_defaults(row);
	return true;
}

bool
sc_reader_values(ScReader *reader, ExprContext *econtext, Datum *values,
				 bool *nulls)
{
	ScOpenRow row = {.reader = reader,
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

/* Form the tuple anew, taking from the built one what values[] still lacks. */
static void
form_tuple(const ScOpenRow *row, bool needs_built)
{
	HeapTuple tuple = &row->reader->row.tuple;
	TupleDesc desc = row->reader->target->desc;
	HeapTuple formed;

	if (needs_built)
	{
		Datum *built = MemoryContextAlloc(row->econtext->ecxt_per_tuple_memory,
										  desc->natts *
											  (sizeof(Datum) + sizeof(bool)));
		bool *lacking = (bool *) (built + desc->natts);

		heap_deform_tuple(tuple, desc, built, lacking);
		for (int i = 0; i < desc->natts; i++)
		{
			if (!lacking[i])
				row->values[i] = built[i];
		}
	}

	formed = heap_form_tuple(desc, row->values, row->nulls);
	tuple->t_data = formed->t_data;
	tuple->t_len = formed->t_len;
}

bool
sc_reader_complete_row(ScReader *reader, ExprContext *econtext,
					   MemoryContext memory)
{
	ScColumns *columns = reader->columns;
	TupleDesc desc = reader->target->desc;
	HeapTuple tuple = &reader->row.tuple;
	ScOpenRow row = {.reader = reader,
					 .columns = columns,
					 .econtext = econtext,
					 .values = columns->values,
					 .nulls = columns->nulls};
	bool merges = tuple->t_data != NULL && !reader->settings_changed &&
				  !columns->checks_domains;
	MemoryContext old = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	bool good;

	Assert(!reader->row.complete);
	if (merges)
	{
		sc_tuple_nulls(tuple, desc->natts, columns->lacking);
		memcpy(row.nulls, columns->lacking, desc->natts * sizeof(bool));
		reader->errors.about_text = true;
		good = finish_row(&row);
		reader->errors.about_text = false;
	}
	else
		good = sc_reader_values(reader, econtext, row.values, row.nulls);

	MemoryContextSwitchTo(memory);
	if (good && !(merges && sc_merge_values(tuple, desc, columns->lacking,
											row.values, row.nulls)))
		form_tuple(&row, merges);
	MemoryContextSwitchTo(old);

	reader->row.complete = good;
	sc_reader_check_settings(reader);
	return good;
}

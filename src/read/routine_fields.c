/*-------------------------------------------------------------------------
 *
 * routine_fields.c
 *	  The calls by which a format converts its fields, and gives up on a row.
 *
 * Their contracts are in format_api.h.  We never catch an error that has gone
 * through the format's own code, which could not know how far it had got.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "read/routine.h"
#include "syntax/tuple.h"

/* For a longer value, the call of the type's function costs nothing more. */
#define LONGEST_FAST_VALUE (1024 * 1024)

/* A field on its way to its type's function. */
typedef struct FieldConversion
{
	ScColumnInput *column;
	StringInfo bytes; /* NULL for a null */
	Datum value;
} FieldConversion;

SimdcopyRun *
sc_routine_run(CopyFromState cstate)
{
	return &((ScRoutineInput *) cstate)->run;
}

/*
 * Before the row is set aside, earlier ones may be flushed, and other errors
 * caught.  So keep what a rejects table needs of this one.
 */
static const ErrorData *
keep_error(const ErrorData *error)
{
	ErrorData *kept;

	if (error == NULL)
		return NULL;
	kept = palloc0(sizeof(ErrorData));
	kept->sqlerrcode = error->sqlerrcode;
	kept->message = pstrdup(error->message);
	if (error->column_name != NULL)
		kept->column_name = pstrdup(error->column_name);
	return kept;
}

void
sc_routine_attempt(ScRoutineInput *input, ScCatchLevel level, ScStep step,
				   void *arg)
{
	if (input->error != NULL)
		return;

	/* What precedes the rows cannot be set aside. */
	if (input->reader->sink == NULL || input->phase == SC_ROUTINE_STARTING ||
		input->phase == SC_ROUTINE_IDLE)
		step(arg);
	else
	{
		input->error = keep_error(sc_catch(level, step, arg));
		input->error_place = input->reader->errors.place;
	}
}

static void
raise_bad_row(void *arg)
{
	const ErrorData *error = arg;

	ereport(ERROR, errcode(error->sqlerrcode), errmsg("%s", error->message));
}

void
sc_routine_bad_row(CopyFromState cstate, int sqlerrcode, const char *message)
{
	ErrorData error = {.sqlerrcode = sqlerrcode,
					   .message = unconstify(char *, message)};

	sc_routine_attempt((ScRoutineInput *) cstate, SC_CATCH_MEMORY,
					   raise_bad_row, &error);
}

static int
column_of(const ScRoutineInput *input, int field)
{
	if (field < 0 || field >= list_length(input->run.attnums))
		elog(ERROR, "format \"%s\" named field %d of %d", input->format->name,
			 field, list_length(input->run.attnums));
	return list_nth_int(input->run.attnums, field) - 1;
}

void
sc_routine_point_at_field(CopyFromState cstate, int field)
{
	const ScRoutineInput *input = (ScRoutineInput *) cstate;
	ScPlace *place = &input->reader->errors.place;
	TupleDesc desc = input->reader->target->desc;

	place->column =
		field == -1
			? NULL
			: NameStr(TupleDescAttr(desc, column_of(input, field))->attname);
	place->value = NULL;
}

static void
call_receive_function(void *arg)
{
	FieldConversion *conversion = arg;
	ScColumnInput *column = conversion->column;
	StringInfo bytes = conversion->bytes;

	conversion->value = ReceiveFunctionCall(&column->function, bytes,
											column->ioparam,
											column->attr->atttypmod);
	if (bytes != NULL && bytes->cursor != bytes->len)
		ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
				errmsg("incorrect binary data format"));
}

/*
 * To a receive function, a value that is too short is a broken message.  That
 * code would not count as the row's fault.
 */
static void
blame_the_value(void *arg)
{
	if (geterrcode() == ERRCODE_PROTOCOL_VIOLATION)
		(void) errcode(ERRCODE_INVALID_BINARY_REPRESENTATION);
}

static void
try_receive_function(void *arg)
{
	ErrorContextCallback blame = {error_context_stack, blame_the_value, NULL};

	error_context_stack = &blame;
	call_receive_function(arg);
	error_context_stack = blame.previous;
}

static void
call_input_function(void *arg)
{
	FieldConversion *conversion = arg;
	ScColumnInput *column = conversion->column;
	StringInfo bytes = conversion->bytes;

	conversion->value = InputFunctionCall(&column->function,
										  bytes != NULL ? bytes->data : NULL,
										  column->ioparam,
										  column->attr->atttypmod);
}

static void
verify_text(void *arg)
{
	StringInfo bytes = arg;

	(void) pg_verifymbstr(bytes->data, bytes->len, false);
}

/* Returns false if the type has no fast path, or that declines. */
static bool
convert_fast(const ScValueType *type, FieldConversion *conversion)
{
	Form_pg_attribute attr = conversion->column->attr;
	ScText text = {conversion->bytes->data, (size_t) conversion->bytes->len};
	ScTuple room = {0};
	char *stored;

	if (type->domain_checks || text.len > LONGEST_FAST_VALUE ||
		(type->parse == NULL && type->parse_growing == NULL))
		return false;

	if (type->parse_growing != NULL)
		room.spare = 3 * text.len + SC_PADDING;
	stored = palloc(text.len + type->slack + room.spare + SC_VARLENA_OVERHEAD +
					SC_PADDING);
	if (sc_tuple_store(type, text, stored, &room) == NULL)
		return false;
	conversion->value = fetch_att(stored, attr->attbyval, attr->attlen);
	return true;
}

/* A copy that is padded, and that the type's function may write to. */
static StringInfo
copy_bytes(StringInfo copy, const char *data, int len)
{
	copy->maxlen = len + 1 + (len <= LONGEST_FAST_VALUE ? SC_PADDING : 0);
	copy->data = memcpy(palloc(copy->maxlen), data, len);
	copy->data[len] = '\0';
	copy->len = len;
	copy->cursor = 0;
	return copy;
}

void
sc_routine_convert_field(CopyFromState cstate, int field, const char *data,
						 int len, Datum *values, bool *nulls)
{
	ScRoutineInput *input = (ScRoutineInput *) cstate;
	ScReader *reader = input->reader;
	int index = column_of(input, field);
	FieldConversion conversion = {.column = &reader->columns->inputs[index]};
	const ScColumnInput *column = conversion.column;
	StringInfoData bytes;

	if (!OidIsValid(column->function.fn_oid) || (data != NULL && len < 0))
		elog(ERROR, "format \"%s\" cannot convert field %d",
			 input->format->name, field);
	if (data != NULL)
		conversion.bytes = copy_bytes(&bytes, data, len);

	/* The format may have cut its text in the middle of a character. */
	if (data != NULL && !column->receives &&
		pg_encoding_verifymbstr(GetDatabaseEncoding(), data, len) != len)
		sc_routine_attempt(input, SC_CATCH_MEMORY, verify_text, &bytes);
	if (input->error != NULL)
		return;

	if (data == NULL || reader->settings_changed ||
		!convert_fast(&reader->columns->layout.columns[index].type,
					  &conversion))
	{
		reader->errors.place.column = NameStr(column->attr->attname);
		if (data != NULL && !column->receives)
			reader->errors.place.value = sc_shown_text(data, len);
		reader->stats.slow_values += data != NULL;
		sc_routine_attempt(input, column->catch_level,
						   !column->receives	  ? call_input_function
						   : reader->sink != NULL ? try_receive_function
												  : call_receive_function,
						   &conversion);
	}
	sc_routine_point_at_field(cstate, -1);

	values[index] = conversion.value;
	nulls[index] = data == NULL || input->error != NULL;
}

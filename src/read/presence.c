/*-------------------------------------------------------------------------
 *
 * presence.c
 *	  Which columns a row's line has left out.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "read/internal.h"
#include "read/presence.h"

/* The room to work in, which belongs to a plan of columns. */
typedef struct ScPresenceState
{
	MemoryContext line_memory;
	bool *absent;		  /* by field */
	ScPresence *fields;	  /* likewise */
	ScFieldValue *values; /* likewise */
	uint32 *wanted;
	ScPresence *columns;
} ScPresenceState;

bool
sc_reader_may_omit(const ScReader *reader)
{
	const ScFileSpec *file = reader->spec->file;

	return (reader->spec->syntax->sparse && file->document_column == NULL) ||
		   file->null_padding || file->default_string != NULL;
}

static ScPresenceState *
make_state(const ScColumns *columns)
{
	MemoryContext old = MemoryContextSwitchTo(columns->context);
	ScPresenceState *state = palloc(sizeof(ScPresenceState));
	uint32 nfields = columns->layout.nfields;

	state->line_memory = AllocSetContextCreate(columns->context,
											   "simdcopy presence",
											   ALLOCSET_DEFAULT_SIZES);
	state->absent = palloc(nfields * sizeof(bool));
	state->fields = palloc(nfields * sizeof(ScPresence));
	state->values = palloc0(nfields * sizeof(ScFieldValue));
	state->wanted = palloc(nfields * sizeof(uint32));
	state->columns = palloc(columns->layout.ncolumns * sizeof(ScPresence));
	MemoryContextSwitchTo(old);
	return state;
}

/* Fill in absent[] for each field, unless none is, and say whether any is. */
static bool
find_absent(const ScReader *reader, const ScLineRef *line, bool *absent)
{
	const ScSyntax *syntax = reader->spec->syntax;
	uint32 expected = reader->columns->layout.nfields;
	uint32 found;

	if (syntax->find_absent != NULL)
		return syntax->find_absent(reader->source.parser, line, absent);

	found = sc_line_record(line).nfields;
	if (found >= expected)
		return false;
	for (uint32 i = 0; i < expected; i++)
		absent[i] = i >= found;
	return true;
}

/*
 * List the fields that may be the DEFAULT marker.  The tuple builder leaves
 * such a column NULL, and its row incomplete.
 */
static ScWantedFields
possible_markers(const ScReader *reader, const ScLineRef *line,
				 uint32 *indexes)
{
	const ScColumns *columns = reader->columns;
	const ScRow *row = sc_line_row(line);
	HeapTupleHeader tuple = (HeapTupleHeader) row->tuple;
	ScWantedFields wanted = {indexes, 0};

	if (reader->spec->file->default_string == NULL ||
		!(row->flags & SC_ROW_INCOMPLETE) ||
		(tuple != NULL && !(tuple->t_infomask & HEAP_HASNULL)))
		return wanted;

	for (uint32 i = 0; i < columns->layout.nfields; i++)
	{
		int column = columns->column_of_field[i];

		if (column >= 0 && columns->layout.columns[column].has_default &&
			(tuple == NULL || att_isnull(column, tuple->t_bits)))
			indexes[wanted.count++] = i;
	}
	return wanted;
}

/* Fill in state->fields, unless all are present, and say whether any is not.
 */
static bool
judge_fields(const ScReader *reader, const ScLineRef *line,
			 ScPresenceState *state)
{
	ScWantedFields markers = possible_markers(reader, line, state->wanted);
	bool any = find_absent(reader, line, state->absent);

	if (!any && markers.count == 0)
		return false;
	for (uint32 i = 0; i < reader->columns->layout.nfields; i++)
		state->fields[i] = any && state->absent[i] ? SC_ABSENT : SC_PRESENT;

	if (markers.count > 0)
		(void) reader->spec->syntax->decode(reader->source.parser, line,
											markers, state->values);
	for (uint32 i = 0; i < markers.count; i++)
	{
		if (state->values[markers.indexes[i]].kind == SC_FIELD_DEFAULT)
			state->fields[markers.indexes[i]] = SC_ASKS_DEFAULT;
	}
	return true;
}

static ScPresence
judge_transform(const ScColumns *columns, const ScTransform *transform,
				const ScPresence *fields)
{
	uint32 own_field = columns->layout.columns[transform->column].field;
	int field = -1;

	if (transform->reads_own_field && fields[own_field] == SC_ASKS_DEFAULT)
		return SC_ASKS_DEFAULT;
	while ((field = bms_next_member(transform->fields_read, field)) >= 0)
	{
		if (fields[field] != SC_ABSENT)
			return SC_PRESENT;
	}
	return bms_is_empty(transform->fields_read) ? SC_PRESENT : SC_ABSENT;
}

/* Fill in state->columns, and say whether any supplied one is not present. */
static bool
judge_columns(const ScColumns *columns, ScPresenceState *state)
{
	const ScTransforms *transforms = columns->transforms;

	for (int i = 0; i < columns->layout.ncolumns; i++)
	{
		uint32 field = columns->layout.columns[i].field;

		state->columns[i] = field == SC_NO_FIELD ? SC_ABSENT
												 : state->fields[field];
	}
	for (int i = 0; transforms != NULL && i < transforms->count; i++)
		state->columns[transforms->items[i].column] =
			judge_transform(columns, &transforms->items[i], state->fields);

	for (int i = 0; i < list_length(columns->supplied); i++)
	{
		if (state->columns[list_nth_int(columns->supplied, i) - 1] !=
			SC_PRESENT)
			return true;
	}
	return false;
}

const ScPresence *
sc_reader_presence(ScReader *reader, ScRowOrigin origin)
{
	ScColumns *columns = reader->columns;
	ScLineRef line = {.batch = reader->source.cursor.batch,
					  .index = origin.record};
	MemoryContext old;
	bool any;

	Assert(origin.record < reader->source.cursor.next);
	if (!sc_reader_may_omit(reader))
		return NULL;
	if (columns->presence == NULL)
		columns->presence = make_state(columns);

	old = MemoryContextSwitchTo(columns->presence->line_memory);
	any = judge_fields(reader, &line, columns->presence) &&
		  judge_columns(columns, columns->presence);
	MemoryContextSwitchTo(old);
	MemoryContextReset(columns->presence->line_memory);
	return any ? columns->presence->columns : NULL;
}

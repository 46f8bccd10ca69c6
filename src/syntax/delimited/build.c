/*-------------------------------------------------------------------------
 *
 * build.c
 *	  Building heap tuples from the fields of a delimited file.
 *
 * This uses the server's declarations but none of its code, and runs on helper
 * threads.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "syntax/delimited/field.h"
#include "syntax/tuple.h"

/*
 * Store a column from its field, and return the end of the tuple so far.
 * A field with any of the flags in "unusual" needs sc_field_decode().
 */
static SC_ALWAYS_INLINE char *
store_field(const ScLayout *layout, const ScFieldRules *rules, ScField unusual,
			const ScColumn *column, ScField field, ScText text, ScTuple *tuple,
			char *end)
{
	ScFieldKind kind = SC_FIELD_VALUE;
	char *stored = NULL;

	if (unlikely((field & unusual) || sc_may_be_marker(rules, text)))
		kind = sc_field_decode(rules, column, field, &text, tuple->scratch);
	if (likely(kind == SC_FIELD_VALUE))
		stored = sc_tuple_store(&column->type, text, end, tuple);
	if (likely(stored != NULL))
		return stored;

	sc_tuple_leave_null(layout, column, kind, tuple);
	return end;
}

static SC_ALWAYS_INLINE ScField
unusual_flags(const ScFieldRules *rules)
{
	return rules->dialect->trim || rules->backslash_escapes ? ~(ScField) 0
															: SC_FIELD_ENCODED;
}

/* This is the usual case: a field for each column, in the same order. */
static SC_ALWAYS_INLINE char *
store_in_order(const ScLayout *layout, const ScRecordView *record,
			   ScTuple *tuple)
{
	const ScFieldRules *rules = layout->rules;
	const ScField unusual = unusual_flags(rules);
	const ScColumn *column = layout->columns;
	const ScField *field = record->fields;
	const ScField *last = field + record->nfields;
	const char *text = record->text;
	size_t delimiter_len = rules->dialect->delimiter_len;
	size_t start = record->start;
	char *end = tuple->data;

	for (; field < last; field++, column++)
	{
		size_t stop = *field & SC_FIELD_OFFSET;

		end = store_field(layout, rules, unusual, column, *field,
						  (ScText){text + start, stop - start}, tuple, end);
		start = stop + delimiter_len;
	}
	return end;
}

static SC_ALWAYS_INLINE char *
store_by_layout(const ScLayout *layout, ScRecordView record, ScTuple *tuple)
{
	const ScFieldRules *rules = layout->rules;
	const ScField unusual = unusual_flags(rules);
	char *end = tuple->data;

	for (int i = 0; i < layout->ncolumns; i++)
	{
		const ScColumn *column = &layout->columns[i];

		if (column->field >= record.nfields)
			sc_tuple_leave_null(layout, column, SC_FIELD_NULL, tuple);
		else
			end = store_field(layout, rules, unusual, column,
							  record.fields[column->field],
							  sc_field_raw(rules->dialect, &record,
										   column->field),
							  tuple, end);
	}
	return end;
}

/* Might the record be anything but a row with the right number of fields? */
static SC_ALWAYS_INLINE bool
is_doubtful(const ScLayout *layout, const ScBatch *batch,
			const ScRecordView *record)
{
	const ScFieldRules *rules = layout->rules;
	uint8 first = (uint8) record->text[record->start];

	return sc_unexpected_flags(rules, batch, record) != 0 ||
		   record->nfields != layout->nfields ||
		   record->end - record->start == rules->bare_len ||
		   (rules->notable_start[first] &&
			((rules->csv_marker && first == '\\') ||
			 (rules->watches_json && (record->fields[0] & SC_FIELD_ENCODED)) ||
			 sc_repeats_header(rules, record))) ||
		   (rules->skip_empty_rows &&
			sc_record_is_empty(rules->dialect, record, rules->dialect->trim));
}

static SC_ALWAYS_INLINE char *
store_record(const ScLayout *layout, const ScBatch *batch,
			 const ScRecordView *record, ScTuple *tuple)
{
	if (is_doubtful(layout, batch, record))
		tuple->flags |= SC_ROW_DOUBTFUL;
	return layout->in_order && record->nfields == layout->nfields
			   ? store_in_order(layout, record, tuple)
			   : store_by_layout(layout, *record, tuple);
}

void
sc_delimited_build(const ScLayout *layout, ScBatch *batch, size_t budget)
{
	sc_build_tuples(layout, batch, budget, store_record);
}

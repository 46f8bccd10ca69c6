/*-------------------------------------------------------------------------
 *
 * row.h
 *	  A row that the backend is finishing.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_ROW_H
#define SC_READ_ROW_H

#include "read/internal.h"

typedef struct ScOpenRow
{
	ScReader *reader;
	ScColumns *columns;
	ExprContext *econtext;
	Datum *values;
	bool *nulls;
	uint32 nfields;		/* how many of the expected ones the line has */
	bool has_bad_input; /* does a transform read an SC_FIELD_SUSPECT? */

	/* The text being converted, and its column */
	ScFieldValue *field;
	int column;
	ErrorData *soft_error;
} ScOpenRow;

/* What has become of a value, and with it of its row. */
typedef enum ScOutcome
{
	SC_CONVERTED,
	SC_SET_NULL, /* by ON_ERROR set_null */
	SC_SKIPPED,	 /* by ON_ERROR ignore; the caller counts the row */
	SC_REJECTED	 /* the row has been set aside */
} ScOutcome;

/* Does a bad value do anything but stop the reading? */
static inline bool
sc_tolerates_bad_values(const ScReader *reader)
{
	return reader->sink != NULL || reader->spec->on_error != SC_ON_ERROR_STOP;
}

/* convert.c: give row->column its value from row->field. */
extern ScOutcome sc_convert_value(ScOpenRow *row);

/* convert.c: deal with a tolerated error in the value of row->column. */
extern ScOutcome sc_meet_bad_value(ScOpenRow *row, const ErrorData *error);

/* compute.c: hand the decoded fields to the transforms. */
extern void sc_set_transform_inputs(ScOpenRow *row);

/* compute.c: give a transform's target its value. */
extern ScOutcome sc_compute_value(ScOpenRow *row,
								  const ScTransform *transform);

#endif /* SC_READ_ROW_H */

/*-------------------------------------------------------------------------
 *
 * output.h
 *	  Exports under decimal_separator, thousands_separator, date_format and
 *	  timestamp_format.
 *
 * The options cover the same types as on input, and domains over them, so that
 * a file can be read back with the options that it was written with.  A
 * pattern means what it means to to_char().
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_SPELLING_OUTPUT_H
#define SC_VALUE_SPELLING_OUTPUT_H

#include "fmgr.h"

#include "value/bind.h"

/* How the values of one column are spelled. */
typedef struct ScSpelledOutput ScSpelledOutput;

/*
 * Returns NULL if no option covers the column.  Otherwise this also changes or
 * removes the fast path that sc_value_bind_output() gave "type", if any.  The
 * attribute and the current memory context must last as long as "type".
 */
extern ScSpelledOutput *sc_spelled_output_bind(const ScSpelling *spelling,
											   Form_pg_attribute attr,
											   ScValueType *type);

/*
 * The text of a value that the fast path declined, in the current memory
 * context.  "plain" is the output function of the column's type.
 */
extern char *sc_spelled_output(const ScSpelledOutput *spelled, FmgrInfo *plain,
							   Datum value);

#endif /* SC_VALUE_SPELLING_OUTPUT_H */

/*-------------------------------------------------------------------------
 *
 * merge.h
 *	  Putting the missing values into a tuple that has been built without them.
 *
 * A default or a transform usually supplies one column of many.  Taking the
 * tuple apart and forming it again would cost more than parsing all the others
 * has.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_READ_MERGE_H
#define SC_READ_MERGE_H

#include "access/htup.h"
#include "access/tupdesc.h"

/*
 * Make a tuple in the current memory context that has the built tuple's
 * values, and values[i] for each column that it is "lacking" and is not NULL.
 * Its bytes are those that heap_form_tuple() would give.  Returns false,
 * having changed nothing, if a value is toasted or very long.
 */
extern bool sc_merge_values(HeapTuple tuple, TupleDesc desc,
							const bool *lacking, const Datum *values,
							const bool *nulls);

/* Say for each column whether a built tuple lacks it.  nulls[] is padded. */
extern void sc_tuple_nulls(const HeapTupleData *tuple, int natts, bool *nulls);

#endif /* SC_READ_MERGE_H */

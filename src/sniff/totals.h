/*-------------------------------------------------------------------------
 *
 * totals.h
 *	  Noticing that the last row of a table is its total.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_TOTALS_H
#define SC_SNIFF_TOTALS_H

#include "syntax/batch.h"

typedef struct ScTotals ScTotals;

extern ScTotals *sc_totals_create(int ncolumns);

/* Take the next row into account.  A NULL has a null pointer. */
extern void sc_totals_add(ScTotals *totals, const ScText *values);

/* Does the latest row that is not empty look like a total or other footer? */
extern bool sc_totals_found(const ScTotals *totals);

#endif /* SC_SNIFF_TOTALS_H */

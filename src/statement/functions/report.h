/*-------------------------------------------------------------------------
 *
 * report.h
 *	  What simdcopy_last_copy() returns.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_STATEMENT_FUNCTIONS_REPORT_H
#define SC_STATEMENT_FUNCTIONS_REPORT_H

#include "simdcopy.h"

/* Keep a report for the connection.  Its strings must be constants. */
extern void sc_report_remember(const ScReport *report);

#endif /* SC_STATEMENT_FUNCTIONS_REPORT_H */

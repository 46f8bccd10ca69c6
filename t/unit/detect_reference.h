/*-------------------------------------------------------------------------
 *
 * detect_reference.h
 *	  A check of delimiter detection against a plain state machine.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_DETECT_REFERENCE_H
#define SC_DETECT_REFERENCE_H

#include "syntax/delimited/detect.h"

/*
 * Returns the delimiter of a whole file, or 0 if unsure.  Aborts unless the
 * reference agrees, and the first "prefix" bytes give the same answer or ask
 * for more.
 */
extern char check_detection(const ScDialect *dialect, const char *data,
							size_t len, int skip_lines, int columns,
							size_t prefix);

#endif /* SC_DETECT_REFERENCE_H */

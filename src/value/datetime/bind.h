/*-------------------------------------------------------------------------
 *
 * bind.h
 *	  The part of bind.h that concerns date, time, timestamp and timestamptz.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_DATETIME_BIND_H
#define SC_VALUE_DATETIME_BIND_H

#include "value/base/spelling.h"
#include "value/datetime/datetime.h"

/* Raise an error unless date_format and timestamp_format are usable. */
extern void sc_date_spelling_check(const ScSpelling *spelling);

/*
 * Capture the session's settings in the current memory context.  The spelling
 * may be NULL.
 */
extern ScDateSettings *sc_date_settings(const ScSpelling *spelling);

/* Has user code changed a setting since?  Cheap enough to ask per row. */
extern bool sc_date_settings_stale(const ScDateSettings *dates);

/*
 * Complete "type", whose typmod and settings are set, or return false if the
 * base type is none of ours.  Patterns apply only if "spelled" is true.
 */
extern bool sc_date_bind_input(ScValueType *type, Oid basetype,
							   ScDateSettings *dates, bool spelled);
extern bool sc_date_bind_output(ScValueType *type, Oid basetype,
								ScDateSettings *dates);

/*
 * Returns "text" itself if no pattern covers the type, else a spelling that
 * its input function reads alike under any DateStyle.  Raises a data
 * exception, holding no resource, if the text does not fit the pattern.
 */
extern char *sc_date_respell(const ScDateSettings *dates, Oid basetype,
							 char *text);

#endif /* SC_VALUE_DATETIME_BIND_H */

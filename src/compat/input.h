/*-------------------------------------------------------------------------
 *
 * input.h
 *	  How the reading of lines and values differs between versions.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPAT_INPUT_H
#define SC_COMPAT_INPUT_H

#include "catalog/pg_attribute.h"
#include "fmgr.h"

/* Before 18, \. also ends CSV data, and may have data before it in text. */
#define SC_OLD_END_MARKER (PG_VERSION_NUM < 180000)

/* Does a row that ON_ERROR skips still use up its defaults? */
#define SC_SKIPPED_ROW_TAKES_DEFAULTS (PG_VERSION_NUM / 10000 != 17)

#define SC_HAVE_SOFT_ERRORS (PG_VERSION_NUM >= 160000)

/* From 19 on, a descriptor that was made by hand must be completed. */
#if PG_VERSION_NUM >= 190000
#define sc_finish_tuple_desc(desc) TupleDescFinalize(desc)
#else
#define sc_finish_tuple_desc(desc) ((void) 0)
#endif

/*
 * Call an input function, and return its soft error if it has one.  That has
 * its SQLSTATE and message only if "details" are asked for.  Before 16, every
 * error is raised.
 */
extern ErrorData *sc_input_softly(FmgrInfo *function, char *text, Oid ioparam,
								  int32 typmod, bool details, Datum *result);

/* Raise the error of ON_ERROR set_null if the column's type refuses NULL. */
extern void sc_input_null_instead(FmgrInfo *function, Oid ioparam,
								  Form_pg_attribute attr);

/*
 * Read an integer as the server does, but return false in place of an error.
 */
extern bool sc_parse_int64(const char *text, int64 *value);

#endif /* SC_COMPAT_INPUT_H */

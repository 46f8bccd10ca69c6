/*-------------------------------------------------------------------------
 *
 * bind.h
 *	  The server's side of the value fast paths: which one serves a column.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_BIND_H
#define SC_VALUE_BIND_H

#include "catalog/pg_attribute.h"

#include "value/base/spelling.h"
#include "value/base/value.h"

/* Raise an error unless the options can be used together. */
extern void sc_spelling_check(const ScSpelling *spelling);

/*
 * Capture the session's settings in the current memory context.  "trusted"
 * says that input is known to be valid in the database encoding.
 */
extern ScValueSettings *sc_value_settings(const ScSpelling *spelling,
										  bool trusted);

/*
 * Has user code changed a setting since, or renamed a label of a bound enum?
 * Values are parsed and printed ahead of their turn, so ask whenever such code
 * has run, and if so drop what the fast paths made.  This is cheap enough to
 * ask for each row, but it may read the catalog, so only the backend may ask.
 */
extern bool sc_value_settings_stale(const ScValueSettings *settings);

/* Find a column's type and typmod, looking through any domains. */
extern Oid sc_column_base_type(Form_pg_attribute attr, int32 *typmod);

/*
 * Fill in "type" with the fast path for reading or writing a column, if it has
 * one.  What that needs is allocated in the current memory context, and may be
 * added to the settings, so no thread may be using them yet.
 */
extern void sc_value_bind_input(ScValueType *type, Form_pg_attribute attr,
								ScValueSettings *settings);
extern void sc_value_bind_output(ScValueType *type, Form_pg_attribute attr,
								 ScValueSettings *settings);

/*
 * Turn a declined value into the spelling that the input function of the
 * column's type reads, which is "text" itself unless an ScSpelling option
 * covers the type.  Raises a data exception if the value does not fit it.
 */
extern char *sc_value_respell(const ScValueSettings *settings,
							  Form_pg_attribute attr, char *text);

#endif /* SC_VALUE_BIND_H */

/*-------------------------------------------------------------------------
 *
 * bind.h
 *	  Which fast path serves a column of a binary COPY.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_BINARY_BIND_H
#define SC_VALUE_BINARY_BIND_H

#include "catalog/pg_attribute.h"

#include "value/base/value.h"

/*
 * These are as sc_value_bind_input() and sc_value_bind_output(), but the fast
 * paths stand in for the type's receive and send functions.
 *
 * A parser gets a field without its length.  That may hold any bytes, and is
 * taken only if the receive function would use all of them.  Text in it is
 * validated before it is used, so the settings may be made as for trusted
 * input.  A printer writes no length either.
 */
extern void sc_value_bind_receive(ScValueType *type, Form_pg_attribute attr,
								  ScValueSettings *settings);
extern void sc_value_bind_send(ScValueType *type, Form_pg_attribute attr,
							   ScValueSettings *settings);

#endif /* SC_VALUE_BINARY_BIND_H */

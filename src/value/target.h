/*-------------------------------------------------------------------------
 *
 * target.h
 *	  What the catalog says of a column's type, for text and binary alike.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_TARGET_H
#define SC_VALUE_TARGET_H

#include "catalog/pg_attribute.h"

#include "value/array.h"

/* This is the column or element whose fast path is being chosen. */
typedef struct ScValueTarget
{
	Oid type;

	/*
	 * This is the type beneath any domains, or TEXTOID for a type such as
	 * citext that is read and written by the functions of text.
	 */
	Oid basetype;
	bool is_element; /* of an array, or a bound of a range */
	ScValueSettings *settings;
} ScValueTarget;

/* Start "type" with no fast path. */
extern ScValueTarget sc_value_target(ScValueType *type, Oid oid, int32 typmod,
									 ScValueSettings *settings);

/*
 * If the target is an ordinary array whose text has commas, describe it, and
 * start on its elements.  Otherwise return NULL.
 */
extern ScArrayType *sc_value_array_target(const ScValueType *type,
										  const ScValueTarget *target,
										  ScValueTarget *element);

/* Is the target a domain with constraints? */
extern bool sc_value_is_constrained(const ScValueTarget *target);

/* Choose the parser of text, varchar or bpchar by the limit on its length. */
extern void sc_value_bind_string(ScValueType *type, Oid basetype);

#endif /* SC_VALUE_TARGET_H */

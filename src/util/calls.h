/*-------------------------------------------------------------------------
 *
 * calls.h
 *	  Which functions the server may call on behalf of a type.
 *
 * An expression names its functions and operators, but not all that it calls.
 * GREATEST and the operators of arrays, rows and ranges compare values by
 * their type's default operator classes, and anyone's code can be in those.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_UTIL_CALLS_H
#define SC_UTIL_CALLS_H

#include "nodes/nodeFuncs.h"

/* Like a tree walker, this returns true to end the search. */
typedef bool (*ScTypeCallback)(Oid type, void *context);

/*
 * Search the types that one is directly made of: its base type, elements,
 * columns or bounds.
 */
extern bool sc_search_type_parts(Oid type, ScTypeCallback callback,
								 void *context);

/* Search the functions by which a type itself is compared and hashed. */
extern bool sc_search_type_comparisons(Oid type,
									   check_function_callback callback,
									   void *context);

/* The type of a node's value, or InvalidOid if it merely holds other nodes. */
extern Oid sc_type_of_node(const Node *node);

#endif /* SC_UTIL_CALLS_H */

/*-------------------------------------------------------------------------
 *
 * blind.h
 *	  Proofs that code cannot tell whether a load is holding rows back.
 *
 * We call such code "blind".  The README in this folder says what rests on it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_BLIND_BLIND_H
#define SC_LOAD_BLIND_BLIND_H

#include "nodes/nodes.h"
#include "utils/relcache.h"

/* Where code runs, which decides what it could see. */
typedef enum ScVantage
{
	SC_IN_STATEMENT, /* with the load's snapshot, which hides its rows */
	SC_IN_TRIGGER,	 /* with a new one, which would show all */
	SC_IN_STAGE		 /* like the first, but later than core would run it */
} ScVantage;

/* ---- functions.c ---- */

extern bool sc_function_is_blind(Oid function, ScVantage vantage);

/* Is a trigger's function blind, or one that a watch can follow? */
extern bool sc_can_watch_function(Oid function);

/* ---- blind.c ---- */

/* This takes a list of expressions too. */
extern bool sc_expression_is_blind(Node *expression, ScVantage vantage);

/* Is it so of all that may be called for a value of this type? */
extern bool sc_type_is_blind(Oid type, ScVantage vantage);

/*
 * Is it so of a table's types and CHECKs, and of the conditions of its row
 * triggers for INSERT, and perhaps for UPDATE?
 */
extern bool sc_checks_are_blind(Relation rel, bool updates);

#endif /* SC_LOAD_BLIND_BLIND_H */

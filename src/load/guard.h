/*-------------------------------------------------------------------------
 *
 * guard.h
 *	  Catching an error that is a row's fault, and going on.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_GUARD_H
#define SC_GUARD_H

#include "utils/relcache.h"

typedef enum ScGuardKind
{
	SC_GUARD_BARE,			/* for code that holds nothing but memory */
	SC_GUARD_ROUTING,		/* catches only that a row has no partition */
	SC_GUARD_LIGHT,			/* for the server's own self-contained code */
	SC_GUARD_SUBTRANSACTION /* for any code, at a few microseconds a call */
} ScGuardKind;

typedef void (*ScGuarded)(void *arg);

/* What it takes to guard a type's input function. */
extern ScGuardKind sc_guard_for_type(Oid type);

/* Likewise for a table's constraints and generated columns. */
extern ScGuardKind sc_guard_for_table(Relation rel);

/*
 * Call a function.  An error that data can cause is returned, and lasts until
 * the next one; any other goes on its way.
 */
extern ErrorData *sc_guard(ScGuardKind kind, ScGuarded function, void *arg);

#endif /* SC_GUARD_H */

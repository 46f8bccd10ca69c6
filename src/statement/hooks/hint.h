/*-------------------------------------------------------------------------
 *
 * hint.h
 *	  Hints for core's errors about formats and options that it does not know.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_STATEMENT_HOOKS_HINT_H
#define SC_STATEMENT_HOOKS_HINT_H

#include "statement/hooks/beneath.h"

/*
 * An error context callback, whose argument is the ScUtilityCall of a COPY.
 * It adds no context.
 */
extern void sc_hint_at_formats(void *arg);

#endif /* SC_STATEMENT_HOOKS_HINT_H */

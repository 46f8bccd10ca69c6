/*-------------------------------------------------------------------------
 *
 * statement.h
 *	  Proofs that statements of a PL/pgSQL trigger are blind.
 *
 * The trigger must be running, and must not yet have done anything that is not
 * blind.  These leave garbage in the current memory context.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_BLIND_STATEMENT_H
#define SC_LOAD_BLIND_STATEMENT_H

#include "plpgsql.h"

/* This is about the statement's own work, and not those nested in it. */
extern bool sc_statement_is_blind(PLpgSQL_execstate *estate,
								  PLpgSQL_stmt *stmt);

/* Is all of the function blind, but for raising errors that end the load? */
extern bool sc_whole_function_is_blind(PLpgSQL_execstate *estate);

#endif /* SC_LOAD_BLIND_STATEMENT_H */

/*-------------------------------------------------------------------------
 *
 * handover.h
 *	  Passing a statement on to built-in COPY.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_STATEMENT_HANDOVER_H
#define SC_STATEMENT_HANDOVER_H

#include "tcop/cmdtag.h"

#include "statement/copy.h"

/* Values of ScReport.reason that have a remedy of their own. */
extern const char sc_reason_hook_beneath[];
extern const char sc_reason_hook_took_over[];

/* The remedy for sc_reason_hook_beneath. */
#define SC_HOOK_REMEDY                                                        \
	"Turn simdcopy.beneath_hooks on, or list simdcopy first in "              \
	"shared_preload_libraries and restart the server."

/* Does the name of the statement's file end as a compressed one's does? */
extern bool sc_names_compressed_file(const CopyStmt *stmt);

/* The name of something in the statement that core lacks, or NULL. */
extern const char *sc_handover_loss(const ScCopy *copy);

/* Would we look for files that match the statement's path? */
extern bool sc_handover_has_pattern(const ScCopy *copy);

/*
 * A new copy of the statement as written, in terms that core knows.  If that
 * loses something, whoever tries to run the result gets an error.
 */
extern CopyStmt *sc_handover_statement(const ScCopy *copy,
									   const CopyStmt *written);

/* The rest need the report to have its reason. */

/* After admission has declined: raise an error, or say what is lost. */
extern void sc_handover_begin(const ScCopy *copy);

/* Say what is lost, unless this connection has been told already. */
extern void sc_handover_mention(const ScCopy *copy);

/* Someone else has run the statement.  qc may be NULL. */
extern void sc_handover_end(ScCopy *copy, const QueryCompletion *qc);

/*
 * Within PG_CATCH, and outside ErrorContext: throw the error again, or one
 * that explains it better.
 */
extern void sc_handover_rethrow(const ScCopy *copy);

#endif /* SC_STATEMENT_HANDOVER_H */

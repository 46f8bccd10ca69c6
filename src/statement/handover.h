/*-------------------------------------------------------------------------
 *
 * handover.h
 *	  Passing a statement on to core's own COPY.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_HANDOVER_H
#define SC_HANDOVER_H

#include "tcop/cmdtag.h"

#include "statement/copy.h"

/* The name of something in the statement that core lacks, or NULL. */
extern const char *sc_handover_loss(const ScCopy *copy);

/* The statement to pass down the hook chain. */
extern PlannedStmt *sc_handover_begin(ScCopy *copy, const PlannedStmt *pstmt);

extern void sc_handover_end(ScCopy *copy, const QueryCompletion *qc);

#endif /* SC_HANDOVER_H */

/*-------------------------------------------------------------------------
 *
 * handover.c
 *	  Passing a statement on to core's own COPY.
 *
 * The format is renamed to text or csv, so the statement runs at built-in
 * speed and without our forgiving defaults.  That cannot be done for one that
 * asks for something core lacks; it gets an error, though core's own comes
 *first if it has one.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "statement/handover.h"

#define HOOK_REMEDY                                                           \
	"List simdcopy first in shared_preload_libraries and restart the server."

const char *
sc_handover_loss(const ScCopy *copy)
{
	const CopyStmt *stmt = copy->stmt;
	const ScOptions *options = copy->options;

	if (options->beyond_core != NULL)
		return options->beyond_core;

	if (!stmt->is_from && stmt->filename != NULL && !stmt->is_program &&
		options->file.compression == SC_COMPRESSION_AUTO &&
		sc_compression_for_name(stmt->filename) != SC_COMPRESSION_NONE)
		return "compression";

	return NULL;
}

static void
refuse_if_lossy(const ScCopy *copy)
{
	const char *loss = sc_handover_loss(copy);

	if (loss == NULL)
		return;

	ereport(
		ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
		errmsg(
			"COPY option \"%s\" needs simdcopy, which cannot run this statement",
			loss),
		errdetail("The statement is left to built-in COPY because %s.",
				  copy->report.reason),
		copy->report.reason == sc_hook_obstacle()
			? errhint(HOOK_REMEDY)
			: errhint("Remove the cause, or do without the option."));
}

static void
mention_obstacle(const ScCopy *copy)
{
	static bool mentioned = false;

	if (mentioned || copy->options->accelerated ||
		copy->report.reason != sc_hook_obstacle())
		return;

	mentioned = true;
	ereport(NOTICE,
			errmsg("format \"%s\" runs as built-in \"%s\" in this connection",
				   copy->format->name, copy->format->core_name),
			errdetail("Statements are left to built-in COPY because %s.",
					  copy->report.reason),
			errhint(HOOK_REMEDY));
}

PlannedStmt *
sc_handover_begin(ScCopy *copy, const PlannedStmt *pstmt)
{
	PlannedStmt *renamed = copyObjectImpl(pstmt);

	if (!copy->core_refuses)
		refuse_if_lossy(copy);
	mention_obstacle(copy);

	castNode(CopyStmt, renamed->utilityStmt)->options =
		copy->options->for_core;
	return renamed;
}

void
sc_handover_end(ScCopy *copy, const QueryCompletion *qc)
{
	/* Should core have accepted what we expected it to refuse, undo that. */
	refuse_if_lossy(copy);

	if (qc != NULL)
		copy->report.rows = qc->nprocessed;
}

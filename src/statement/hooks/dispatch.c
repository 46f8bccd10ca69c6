/*-------------------------------------------------------------------------
 *
 * dispatch.c
 *	  The hooks through which a COPY reaches us.
 *
 * We take the place of standard_ProcessUtility() and of nothing else, so that
 * every other extension's hook sees a COPY as it would a built-in one.  If our
 * hook is the innermost, that place is right here.  Otherwise the statement
 * first goes down the chain, and comes back to us through beneath.c.
 *
 * Citus and TimescaleDB run a COPY into one of their own tables themselves,
 * and never call core.  For those tables we take their place; see routed/.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "miscadmin.h"
#include "parser/analyze.h"

#include "compat/compat.h"
#include "routed/rules.h"
#include "statement/copy.h"
#include "statement/functions/report.h"
#include "statement/handover.h"
#include "statement/hooks/beneath.h"
#include "statement/hooks/dispatch.h"
#include "statement/hooks/hint.h"

/* A statement in one of our formats, and the call that it came with. */
typedef struct Request
{
	ScCopy *copy;
	const ScUtilityCall *call;
} Request;

static post_parse_analyze_hook_type next_analyze_hook;
static ProcessUtility_hook_type next_utility_hook;

/* TimescaleDB's hook, if we have put a second one of ours outside it. */
static ProcessUtility_hook_type next_outer_hook;

static const CopyStmt *
written_statement(const Request *request)
{
	return castNode(CopyStmt, request->call->pstmt->utilityStmt);
}

/*
 * Run the statement in the place of "below" and return NULL, or return what
 * "below" is to run instead.  This is an ScArrival.
 */
static CopyStmt *
run_or_decline(ScCodeOwner below, void *arg)
{
	const Request *request = arg;
	ScCopy *copy = request->copy;

	check_stack_depth();
	copy->below = below;
	copy->report.reason = NULL;
	if (!sc_copy_admit(copy))
	{
		sc_copy_release(copy);
		sc_handover_begin(copy);
		return sc_handover_statement(copy, written_statement(request));
	}

	if (copy->stmt->is_from)
		sc_copy_from(copy);
	else
		sc_copy_to(copy);
	sc_copy_release(copy);

	/* This is what standard_ProcessUtility() does after its own COPY. */
	if (request->call->qc != NULL)
		SetQueryCompletion(request->call->qc, CMDTAG_COPY, copy->report.rows);
	CommandCounterIncrement();
	return NULL;
}

/* Call the next hook with another statement, which it may write to. */
static void
pass_on(const ScUtilityCall *call, CopyStmt *stmt)
{
	PlannedStmt *pstmt = palloc(sizeof(PlannedStmt));

	*pstmt = *call->pstmt;
	pstmt->utilityStmt = (Node *) stmt;
	sc_call_next(call, pstmt, false);
}

/*
 * Is the next hook TimescaleDB's, and the table one of its own?  It would keep
 * a load for itself, and tell the user that an export has no rows.
 */
static bool
copies_hypertable(const Request *request)
{
	const CopyStmt *stmt = request->copy->stmt;
	ScCodeOwner next = sc_code_owner((uintptr_t) request->call->next);
	bool strict = request->copy->options->file.strict;
	Oid relid;

	if (next != SC_OWNER_TIMESCALEDB || stmt->relation == NULL)
		return false;

	/* For other tables, the hooks are to see the wait for the lock too. */
	relid = RangeVarGetRelid(stmt->relation, NoLock, true);
	if (sc_copy_routing(next, relid, stmt->is_from, strict) == SC_ROUTING_NONE)
		return false;
	relid = RangeVarGetRelid(stmt->relation,
							 stmt->is_from ? RowExclusiveLock
										   : AccessShareLock,
							 true);
	return sc_table_routing(next, relid) != SC_ROUTING_NONE;
}

static void
run_here(Request *request, ScCodeOwner below)
{
	CopyStmt *declined = run_or_decline(below, request);

	if (declined != NULL)
		pass_on(request->call, declined);
}

static void
find_way(Request *request)
{
	const ScUtilityCall *call = request->call;
	ScCopy *copy = request->copy;

	if (call->next == standard_ProcessUtility)
		run_here(request, SC_OWNER_CORE);
	else if (!sc_beneath_hooks)
	{
		copy->report.reason = sc_reason_hook_beneath;
		sc_handover_mention(copy);
		pass_on(call, sc_handover_statement(copy, written_statement(request)));
	}
	else if (copies_hypertable(request))
		run_here(request, SC_OWNER_TIMESCALEDB);
	else
	{
		/* This reason stands unless the statement comes back to us. */
		copy->report.reason = sc_reason_hook_took_over;
		sc_descend(call,
				   sc_handover_statement(copy, written_statement(request)),
				   run_or_decline, request);
	}

	if (copy->report.reason != NULL)
		sc_handover_end(copy, call->qc);
}

static void
process(Request *request)
{
	MemoryContext context = CurrentMemoryContext;
	ScCopy *copy = request->copy;

	PG_TRY();
	{
		find_way(request);
	}
	PG_CATCH();
	{
		sc_report_remember(&copy->report);
		if (copy->report.reason == NULL)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		sc_handover_rethrow(copy);
	}
	PG_END_TRY();
	sc_report_remember(&copy->report);
}

static void
utility_hook(PlannedStmt *pstmt, const char *query_string, bool read_only_tree,
			 ProcessUtilityContext context, ParamListInfo params,
			 QueryEnvironment *query_env, DestReceiver *dest,
			 QueryCompletion *qc)
{
	ScUtilityCall call = {next_utility_hook,
						  pstmt,
						  query_string,
						  context,
						  params,
						  query_env,
						  dest,
						  qc};
	Request request = {sc_copy_consider(pstmt, query_string, query_env),
					   &call};
	ErrorContextCallback hints = {error_context_stack, sc_hint_at_formats,
								  &call};

	if (IsA(pstmt->utilityStmt, CopyStmt))
		error_context_stack = &hints;
	if (request.copy != NULL)
		process(&request);
	else
		sc_call_next(&call, pstmt, read_only_tree);
	error_context_stack = hints.previous;
}

/*
 * TimescaleDB installs its hook at a connection's first statement, which may
 * be after we installed ours.  A load into a hypertable would then never reach
 * utility_hook(), so this one catches it on its way in.
 */
static void
outer_hook(PlannedStmt *pstmt, const char *query_string, bool read_only_tree,
		   ProcessUtilityContext context, ParamListInfo params,
		   QueryEnvironment *query_env, DestReceiver *dest,
		   QueryCompletion *qc)
{
	ScUtilityCall call = {next_outer_hook, pstmt,	  query_string, context,
						  params,		   query_env, dest,			qc};
	Request request = {sc_copy_consider(pstmt, query_string, query_env),
					   &call};

	if (request.copy != NULL && sc_beneath_hooks &&
		copies_hypertable(&request))
		process(&request);
	else
		sc_call_next(&call, pstmt, read_only_tree);
}

static void
analyze_hook(ParseState *pstate, Query *query, ScJumbleState *jumble)
{
	CopyStmt *stmt;

	if (next_analyze_hook != NULL)
		next_analyze_hook(pstate, query, jumble);
	if (query->utilityStmt == NULL || !IsA(query->utilityStmt, CopyStmt))
		return;

	/*
	 * A hook outside ours that runs the statement itself fails on an option of
	 * ours.  If only the file's name asks for one, it must fail on the format.
	 */
	stmt = (CopyStmt *) query->utilityStmt;
	if (stmt->is_from || !sc_names_compressed_file(stmt))
		sc_copy_disguise(stmt);

	if (next_outer_hook == NULL &&
		sc_code_owner((uintptr_t) ProcessUtility_hook) == SC_OWNER_TIMESCALEDB)
	{
		next_outer_hook = ProcessUtility_hook;
		ProcessUtility_hook = outer_hook;
	}
}

void
sc_dispatch_init(void)
{
	sc_beneath_init();

	next_analyze_hook = post_parse_analyze_hook;
	post_parse_analyze_hook = analyze_hook;
	next_utility_hook = ProcessUtility_hook != NULL ? ProcessUtility_hook
													: standard_ProcessUtility;
	ProcessUtility_hook = utility_hook;
}

bool
sc_dispatch_is_blocked(void)
{
	return next_utility_hook != standard_ProcessUtility && !sc_beneath_hooks;
}

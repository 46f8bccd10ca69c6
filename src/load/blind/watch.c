/*-------------------------------------------------------------------------
 *
 * watch.c
 *	  Holding rows back for as long as BEFORE ROW triggers cannot tell.
 *
 * PL/pgSQL tells a plugin of each statement that it is about to run.  We are
 * that plugin only during a watch, and only until the rows are revealed.  A
 * call of another PL/pgSQL function is never blind, in a trigger or in its
 * condition, and we do not listen during a proof.  So all that we hear of is
 * in the triggers' own functions, and outside any subtransaction of theirs.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_trigger.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "compat/syscache.h"
#include "load/blind/blind.h"
#include "load/blind/statement.h"
#include "load/blind/watch.h"
#include "load/stage/writers.h"

/*
 * A proof can succeed at a later try, when the statement has been planned, and
 * its SQL functions inlined.  Each verdict counts the failures, or is PROVED.
 */
#define MOST_TRIES 3
#define PROVED PG_UINT8_MAX

/* What is known of one trigger's compiled function. */
typedef struct Proofs
{
	const PLpgSQL_function *function; /* it may be freed after each call */
	Oid oid;

	/* These decide what the names in it mean. */
	char *search_path;
	Oid user;

	uint8 whole;
	uint8 statements[FLEXIBLE_ARRAY_MEMBER]; /* by stmtid */
} Proofs;

struct ScWatch
{
	EState *estate;
	ScReveal reveal;
	void *arg;
	ExprContext *spare_context; /* the per-tuple one while revealing */
	bool wants_whole;

	MemoryContext memory; /* for the proofs */
	uint64 catalog_version;
	List *proofs;
	Proofs *running;

	/* How things were when the watch began */
	Oid user;
	int restrictions;
	const char *search_path;
	ErrorContextCallback *error_context;
	SubTransactionId subtransaction;
};

static PLpgSQL_plugin **plugin_slot = NULL;
static PLpgSQL_plugin our_plugin;
static PLpgSQL_plugin *other_plugin = NULL; /* a debugger or a profiler */
static ScWatch *active = NULL;

/* This advances when anything changes that a proof may have looked at. */
static uint64 catalog_version = 0;

bool
sc_can_watch_triggers(Relation rel, int event)
{
	for (int i = 0; rel->trigdesc != NULL && i < rel->trigdesc->numtriggers;
		 i++)
	{
		const Trigger *trigger = &rel->trigdesc->triggers[i];

		if (trigger->tgenabled != TRIGGER_DISABLED &&
			TRIGGER_TYPE_MATCHES(trigger->tgtype, TRIGGER_TYPE_ROW,
								 TRIGGER_TYPE_BEFORE, event) &&
			(!sc_can_watch_function(trigger->tgfoid) ||
			 (trigger->tgqual != NULL &&
			  !sc_expression_is_blind(stringToNode(trigger->tgqual),
									  SC_IN_TRIGGER))))
			return false;
	}
	return true;
}

static void
note_catalog_change(Datum arg, ScSysCacheId cache, uint32 hash)
{
	catalog_version++;
}

ScWatch *
sc_watch_create(EState *estate, ScReveal reveal, void *arg)
{
	ScWatch *watch = MemoryContextAlloc(estate->es_query_cxt, sizeof(ScWatch));

	if (plugin_slot == NULL)
	{
		const ScSysCacheId caches[] = {PROCOID,			 TYPEOID,
									   CONSTROID,		 OPEROID,
									   CASTSOURCETARGET, NAMESPACEOID};

		for (size_t i = 0; i < lengthof(caches); i++)
			CacheRegisterSyscacheCallback(caches[i], note_catalog_change,
										  (Datum) 0);
		plugin_slot = (PLpgSQL_plugin **) find_rendezvous_variable(
			"PLpgSQL_plugin");
	}

	*watch = (ScWatch){.estate = estate, .reveal = reveal, .arg = arg};
	watch->memory = AllocSetContextCreate(estate->es_query_cxt,
										  "simdcopy proofs",
										  ALLOCSET_SMALL_SIZES);
	return watch;
}

static Proofs *
proofs_for(ScWatch *watch, const PLpgSQL_function *function)
{
	Proofs *proofs;
	MemoryContext old;
	bool stale = watch->catalog_version != catalog_version;

	for (int i = 0; !stale && i < list_length(watch->proofs); i++)
	{
		proofs = list_nth(watch->proofs, i);
		if (proofs->function != function)
			continue;
		if (proofs->user == GetUserId() &&
			strcmp(proofs->search_path, namespace_search_path) == 0)
			return proofs;
		stale = true;
	}
	if (stale)
	{
		MemoryContextReset(watch->memory);
		watch->proofs = NIL;
		watch->catalog_version = catalog_version;
	}

	old = MemoryContextSwitchTo(watch->memory);
	proofs = palloc0(offsetof(Proofs, statements) + function->nstatements + 1);
	proofs->function = function;
	proofs->oid = function->fn_oid;
	proofs->search_path = pstrdup(namespace_search_path);
	proofs->user = GetUserId();
	watch->proofs = lappend(watch->proofs, proofs);
	MemoryContextSwitchTo(old);
	return proofs;
}

static void
stop_watching(void)
{
	if (*plugin_slot == &our_plugin)
		*plugin_slot = other_plugin;
	active = NULL;
}

/* Step out of the trigger, as far as the load's own work could tell. */
static void
reveal_rows(ScWatch *watch)
{
	ExprContext *triggers_context = watch->estate->es_per_tuple_exprcontext;
	ErrorContextCallback *error_context = error_context_stack;
	bool has_own_path = strcmp(namespace_search_path, watch->search_path) != 0;
	int guc_level = has_own_path ? NewGUCNestLevel() : 0;
	Oid user;
	int restrictions;

	/* Rows that were written in the trigger's subtransaction could be lost. */
	if (GetCurrentSubTransactionId() != watch->subtransaction)
		elog(ERROR,
			 "a trigger that was proved blind has begun a subtransaction");

	stop_watching();
	GetUserIdAndSecContext(&user, &restrictions);
	SetUserIdAndSecContext(watch->user, watch->restrictions);
	if (has_own_path)
		(void) set_config_option("search_path", watch->search_path,
								 PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
								 true, 0, false);
	error_context_stack = watch->error_context;
	watch->estate->es_per_tuple_exprcontext = watch->spare_context;

	watch->reveal(watch->arg);

	watch->spare_context = watch->estate->es_per_tuple_exprcontext;
	watch->estate->es_per_tuple_exprcontext = triggers_context;
	error_context_stack = error_context;
	if (has_own_path)
		AtEOXact_GUC(true, guc_level);
	SetUserIdAndSecContext(user, restrictions);
}

/*
 * Try to prove a statement, or with NULL the whole function.  Parsing a
 * literal can run a domain's check, which is none of the watch's business.
 */
static void
try_proof(uint8 *verdict, PLpgSQL_execstate *estate, PLpgSQL_stmt *stmt)
{
	ScWatch *watch = active;
	PLpgSQL_plugin *other = other_plugin;
	bool proved;

	stop_watching();
	proved = stmt != NULL ? sc_statement_is_blind(estate, stmt)
						  : sc_whole_function_is_blind(estate);
	*verdict = proved ? PROVED : *verdict + 1;

	other_plugin = other;
	*plugin_slot = &our_plugin;
	active = watch;
}

/* PL/pgSQL has put the addresses of its own functions into our struct. */
static void
set_up_other_plugin(PLpgSQL_execstate *estate, PLpgSQL_function *function)
{
	PLpgSQL_plugin filled = our_plugin;

	filled.func_setup = other_plugin->func_setup;
	filled.func_beg = other_plugin->func_beg;
	filled.stmt_beg = other_plugin->stmt_beg;
	*other_plugin = filled;
	if (other_plugin->func_setup != NULL)
		other_plugin->func_setup(estate, function);
}

static void
begin_function(PLpgSQL_execstate *estate, PLpgSQL_function *function)
{
	Proofs *proofs;

	if (function->fn_is_trigger != PLPGSQL_DML_TRIGGER)
		elog(ERROR, "a trigger that was proved blind has called a function");

	proofs = active->running = proofs_for(active, function);
	if (active->wants_whole && proofs->whole < MOST_TRIES)
		try_proof(&proofs->whole, estate, NULL);
	if (other_plugin != NULL && other_plugin->func_beg != NULL)
		other_plugin->func_beg(estate, function);
}

static void
begin_statement(PLpgSQL_execstate *estate, PLpgSQL_stmt *stmt)
{
	PLpgSQL_plugin *other = other_plugin;
	uint8 *verdict = &active->running->statements[stmt->stmtid];

	Assert(estate->func == active->running->function);
	if (*verdict < MOST_TRIES)
		try_proof(verdict, estate, stmt);
	if (*verdict != PROVED)
		reveal_rows(active);
	if (other != NULL && other->stmt_beg != NULL)
		other->stmt_beg(estate, stmt);
}

void
sc_watch_begin(ScWatch *watch)
{
	Assert(active == NULL && *plugin_slot != &our_plugin);
	GetUserIdAndSecContext(&watch->user, &watch->restrictions);
	watch->search_path = namespace_search_path;
	watch->error_context = error_context_stack;
	watch->subtransaction = GetCurrentSubTransactionId();

	other_plugin = *plugin_slot;
	our_plugin = other_plugin != NULL ? *other_plugin : (PLpgSQL_plugin){0};
	our_plugin.func_setup = other_plugin != NULL ? set_up_other_plugin : NULL;
	our_plugin.func_beg = begin_function;
	our_plugin.stmt_beg = begin_statement;
	*plugin_slot = &our_plugin;
	active = watch;
}

bool
sc_watch_end(ScWatch *watch)
{
	if (active == NULL)
		return true;
	Assert(active == watch);
	stop_watching();
	return false;
}

void
sc_watch_all_branches(ScWatch *watch)
{
	watch->wants_whole = true;
}

bool
sc_watch_vouches_for(const ScWatch *watch, Oid function)
{
	for (int i = 0; i < list_length(watch->proofs); i++)
	{
		const Proofs *proofs = list_nth(watch->proofs, i);

		if (proofs->oid == function && proofs->whole == PROVED)
			return true;
	}
	return false;
}

bool
sc_watch_is_quiet(ScWatch *watch, const TriggerDesc *triggers)
{
	sc_watch_all_branches(watch);
	for (int i = 0; i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];

		if (TRIGGER_TYPE_MATCHES(trigger->tgtype, TRIGGER_TYPE_ROW,
								 TRIGGER_TYPE_BEFORE, TRIGGER_TYPE_INSERT) &&
			sc_trigger_is_enabled(trigger->tgenabled) &&
			!(watch->catalog_version == catalog_version &&
			  sc_watch_vouches_for(watch, trigger->tgfoid)) &&
			!sc_function_is_blind(trigger->tgfoid, SC_IN_TRIGGER))
			return false;
	}
	return true;
}

void
sc_watch_abort(void)
{
	if (active != NULL)
		stop_watching();
}

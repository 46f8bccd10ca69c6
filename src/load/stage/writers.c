/*-------------------------------------------------------------------------
 *
 * writers.c
 *	  Can any code that a load calls write to tables?
 *
 * Such code could supply a missing parent before core's check would run, or
 * take one away.  We cannot see into a function, and so go by its labels,
 * as the planner does.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "load/stage/code.h"
#include "load/stage/writers.h"

/*
 * The server's own volatile functions, such as nextval() and random(), leave
 * tables alone.  We take the same of one in C that is fit to run in parallel
 * mode, as uuid_generate_v4() is.
 */
static bool
may_write(Oid function)
{
	HeapTuple tuple;
	Form_pg_proc form;
	bool harmless;

	if (function < FirstGenbkiObjectId)
		return false;

	tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	form = (Form_pg_proc) GETSTRUCT(tuple);
	harmless = form->provolatile != PROVOLATILE_VOLATILE ||
			   (form->proparallel != PROPARALLEL_UNSAFE &&
				(form->prolang == ClanguageId ||
				 form->prolang == INTERNALlanguageId));
	ReleaseSysCache(tuple);
	return !harmless;
}

bool
sc_trigger_fires(char tgenabled, bool as_replica)
{
	return tgenabled == TRIGGER_FIRES_ALWAYS ||
		   tgenabled == (as_replica ? TRIGGER_FIRES_ON_REPLICA
									: TRIGGER_FIRES_ON_ORIGIN);
}

bool
sc_trigger_is_enabled(char tgenabled)
{
	return sc_trigger_fires(tgenabled, SessionReplicationRole ==
										   SESSION_REPLICATION_ROLE_REPLICA);
}

/*
 * Search the WHEN conditions of the row triggers for some events, and perhaps
 * their functions.
 */
static bool
search_triggers(const TriggerDesc *triggers, int events, bool functions,
				ScCodeSearch *search)
{
	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];

		if (TRIGGER_FOR_ROW(trigger->tgtype) &&
			(trigger->tgtype & events) != 0 &&
			sc_trigger_is_enabled(trigger->tgenabled) &&
			(sc_search_stored_expression(trigger->tgqual, search) ||
			 (functions && sc_search_function(trigger->tgfoid, search))))
			return true;
	}
	return false;
}

static bool
search_checks(Relation rel, ScCodeSearch *search)
{
	return sc_search_checks(rel, search) ||
		   search_triggers(rel->trigdesc,
						   TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE, false,
						   search);
}

static bool
search_defaults(Relation rel, ScCodeSearch *search)
{
	TupleDesc desc = RelationGetDescr(rel);

	for (int i = 0; i < desc->natts; i++)
	{
		if (!TupleDescAttr(desc, i)->attisdropped &&
			sc_search_expression(build_column_default(rel, i + 1), search))
			return true;
	}
	return false;
}

Oid
sc_writer_in_expression(Node *expression)
{
	ScCodeSearch search = {.is_sought = may_write};

	sc_search_expression(expression, &search);
	return search.found;
}

Oid
sc_writer_in_checks(Relation rel)
{
	ScCodeSearch search = {.is_sought = may_write};

	search_checks(rel, &search);
	return search.found;
}

Oid
sc_writer_in_table(Relation rel, bool updates)
{
	return sc_other_writer_in_table(rel, updates, NIL);
}

Oid
sc_other_writer_in_table(Relation rel, bool updates, List *excused)
{
	int events = TRIGGER_TYPE_INSERT | (updates ? TRIGGER_TYPE_UPDATE : 0);
	List *relids = list_make1_oid(RelationGetRelid(rel));
	ScCodeSearch search = {.is_sought = may_write, .excused = excused};

	if (search_defaults(rel, &search))
		return search.found;
	if (rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
		relids = find_all_inheritors(RelationGetRelid(rel), NoLock, NULL);

	/* The load keeps locks only on the partitions that get rows. */
	for (int i = 0; !OidIsValid(search.found) && i < list_length(relids); i++)
	{
		Relation table = try_table_open(list_nth_oid(relids, i),
										AccessShareLock);

		if (table == NULL)
			continue;
		if (!search_checks(table, &search))
			search_triggers(table->trigdesc, events, true, &search);
		table_close(table, AccessShareLock);
	}
	return search.found;
}

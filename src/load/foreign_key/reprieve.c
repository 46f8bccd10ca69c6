/*-------------------------------------------------------------------------
 *
 * reprieve.c
 *	  What could still give an orphan a parent.
 *
 * Core looks for a parent when the statement ends, if not later.  To reject
 * a row now, we must know that nothing the transaction does until then could
 * save it.  Where we cannot, the row goes in and takes its chance.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/partition.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"

#include "load/blind/blind.h"
#include "load/blind/watch.h"
#include "load/foreign_key/child.h"
#include "load/stage/writers.h"

/* A partition that is being detached has no ancestors. */
static Oid
topmost_table(Oid relid)
{
	List *ancestors = get_rel_relispartition(relid)
						  ? get_partition_ancestors(relid)
						  : NIL;

	return ancestors != NIL ? llast_oid(ancestors) : relid;
}

bool
sc_loads_parent(const ScLoad *load, Oid parent)
{
	return topmost_table(parent) ==
		   topmost_table(RelationGetRelid(load->root->rel));
}

/* A trigger's function is labelled VOLATILE unless its author says otherwise.
 */
static bool
is_proved_harmless(const ScLoad *load, Oid function)
{
	for (int i = 0; i < list_length(load->opened); i++)
	{
		const ScTarget *target = list_nth(load->opened, i);

		if (target->watch != NULL &&
			sc_watch_vouches_for(target->watch, function))
			return true;
	}
	return sc_function_is_blind(function, SC_IN_TRIGGER);
}

static Oid
find_writer(const ScLoad *load)
{
	bool updates = load->spec->on_conflict == SC_ON_CONFLICT_UPDATE;
	List *excused = NIL;

	for (;;)
	{
		Oid writer = sc_other_writer_in_table(load->root->rel, updates,
											  excused);

		if (!OidIsValid(writer) || !is_proved_harmless(load, writer))
			return writer;
		excused = lappend_oid(excused, writer);
	}
}

/* Say, as a hint for the user, what could still save an orphan; or NULL. */
static const char *
find_reprieve(const ScLoad *load, ScChildKey *key)
{
	Oid writer;

	if (sc_loads_parent(load, key->shared->fkey->parent))
		return "The row was not set aside because its key refers to the table being loaded, where a later row might have matched it.";

	writer = sc_writer_in_expression(load->where);
	if (!OidIsValid(writer))
		writer = find_writer(load);
	if (OidIsValid(writer))
		return psprintf(
			"The row was not set aside because function %s might have supplied the missing key. If that function writes to no table, mark it STABLE.",
			format_procedure(writer));

	if (sc_key_is_deferred(key))
		return "The row was not set aside because the constraint is deferred.";
	return NULL;
}

/* This takes some finding out, so it is left until there is a need. */
bool
sc_may_reject_orphans(ScChildKey *key)
{
	const ScLoad *load = key->table->checks->load;

	if (!key->reprieve_is_known)
	{
		const char *reprieve = find_reprieve(load, key);

		if (reprieve != NULL)
			key->reprieve = MemoryContextStrdup(load->estate->es_query_cxt,
												reprieve);
		key->reprieve_is_known = true;
	}
	return key->reprieve == NULL;
}

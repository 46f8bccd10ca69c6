/*-------------------------------------------------------------------------
 *
 * detach.c
 *	  Noticing that a partition of the parent is being detached.
 *
 * A row lock does not keep its partition attached.  DETACH CONCURRENTLY looks
 * for children under a lock on the topmost child.  So it waits for a load into
 * that table, and then sees its rows, but not for a load that goes straight
 * into a partition.
 *
 * Built-in COPY does not touch the parent until its end, so such a detach is
 * over by then, and its checks fail.  We have the parent locked, so the detach
 * waits, half done.  In that state core's check may still find the partition,
 * by the statement's old snapshot, and so we must look for ourselves.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_inherits.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "load/foreign_key/child.h"

static bool
is_exposed(const ScKeyChecks *checks, const ScSharedKey *shared)
{
	return shared->fkey->child != RelationGetRelid(checks->load->root->rel) &&
		   get_rel_relkind(shared->fkey->parent) == RELKIND_PARTITIONED_TABLE;
}

static bool
is_deferred_anywhere(const ScKeyChecks *checks, const ScSharedKey *shared)
{
	for (int i = 0; i < list_length(checks->tables); i++)
	{
		ScChildTable *table = list_nth(checks->tables, i);

		for (int k = 0; k < table->nkeys; k++)
		{
			if (table->keys[k].shared == shared &&
				sc_key_is_deferred(&table->keys[k]))
				return true;
		}
	}
	return false;
}

/* We are gone by the time of the commit, when core takes a new snapshot. */
void
sc_guard_deferred_key(ScKeyChecks *checks, ScSharedKey *shared)
{
	if (is_exposed(checks, shared) && is_deferred_anywhere(checks, shared))
	{
		sc_forget_locks(shared->set);
		sc_visit_doubtful_rows(checks, 0, shared, sc_queue_key_check);
	}
}

static bool
has_pending_detach(Oid parent)
{
	List *tables;
	bool pending = false;

	AcceptInvalidationMessages();
	InvalidateCatalogSnapshot();
	tables = find_all_inheritors(parent, NoLock, NULL);
	for (int i = 0; !pending && i < list_length(tables); i++)
	{
		if (get_rel_relkind(list_nth_oid(tables, i)) ==
			RELKIND_PARTITIONED_TABLE)
			(void) find_inheritance_children_extended(list_nth_oid(tables, i),
													  false, NoLock, &pending,
													  NULL);
	}
	return pending;
}

static void
check_again(ScChildKey *key, HeapTuple tuple)
{
	ScKeyViolation violation;

	if (sc_key_is_deferred(key) || !sc_fetched_row_is_live(key->table) ||
		sc_lock_parent_of(key, tuple) != SC_KEY_MISSING)
		return;
	sc_describe_orphan(key, tuple, &violation);
	sc_raise_key_violation(&violation);
}

void
sc_check_for_detach(ScKeyChecks *checks)
{
	for (int i = 0; i < list_length(checks->shared); i++)
	{
		ScSharedKey *shared = list_nth(checks->shared, i);

		if (is_exposed(checks, shared) &&
			has_pending_detach(shared->fkey->parent))
		{
			sc_forget_locks(shared->set);
			sc_visit_doubtful_rows(checks, 0, shared, check_again);
		}
	}
}

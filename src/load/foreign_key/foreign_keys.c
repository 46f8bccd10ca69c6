/*-------------------------------------------------------------------------
 *
 * foreign_keys.c
 *	  The stage that rejects rows which have no parent.
 *
 * Foreign keys are enforced by the stage in triggers.c, for every row that
 * gets into a table.  This one comes before the heap, and only keeps out the
 * rows that would fail there, if the load has somewhere else to put them.
 *
 * Core looks for a parent when the statement ends, if not later.  To reject
 * a row now, we must know that nothing the transaction does until then could
 * save it.  Where we cannot, the row goes in and takes its chance.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/partition.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"

#include "load/foreign_key/child.h"
#include "load/foreign_key/foreign_keys.h"
#include "load/stage/writers.h"

typedef struct Table
{
	ScTarget *target;
	ScKeyChecks *checks;
	List *keys; /* of ScChildKey */
} Table;

static void
name_row(void *reader, uint64 position)
{
	sc_reader_point_at(reader, position);
	sc_reader_error_context(reader);
}

static void *
open_keys(ScTarget *target, void **shared)
{
	ScLoad *load = target->load;
	Table *table;
	List *keys;

	if (target->info->ri_TrigDesc == NULL)
		return NULL;
	if (*shared == NULL)
		*shared = sc_begin_key_checks(load->estate, name_row, load->reader);
	keys = sc_open_child_keys(*shared, target->info);
	if (keys == NIL)
		return NULL;

	table = palloc(sizeof(Table));
	*table = (Table){target, *shared, keys};
	return table;
}

List *
sc_foreign_keys_of(const ScTarget *target)
{
	const Table *table = target->stages[SC_STAGE_FOREIGN_KEYS];

	return table == NULL ? NIL : table->keys;
}

static Oid
topmost_table(Oid relid)
{
	return get_rel_relispartition(relid)
			   ? llast_oid(get_partition_ancestors(relid))
			   : relid;
}

bool
sc_loads_parent(const ScLoad *load, Oid parent)
{
	return topmost_table(parent) ==
		   topmost_table(RelationGetRelid(load->root->rel));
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
		writer = sc_writer_in_table(load->root->rel,
									load->spec->on_conflict ==
										SC_ON_CONFLICT_UPDATE);
	if (OidIsValid(writer))
		return psprintf(
			"The row was not set aside because function %s might have supplied the missing key. If that function writes to no table, mark it STABLE.",
			format_procedure(writer));

	if (sc_key_is_deferred(key))
		return "The row was not set aside because the constraint is deferred.";
	return NULL;
}

/* This takes some finding out, so it is left until there is a need. */
static bool
may_reject(const ScLoad *load, ScChildKey *key)
{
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

/*
 * Return the error for a doubtful row, or NULL if it has a parent after all.
 * This waits for any transaction that has a say in that.
 */
static ErrorData *
judge_row(ScChildKey *key, HeapTuple row)
{
	ScKeyViolation violation;

	if (sc_check_row(key, row, true) != SC_KEYS_MISSING)
		return NULL;
	sc_describe_orphan(key, row, &violation);
	return sc_catch(SC_CATCH_MEMORY, sc_raise_key_violation, &violation);
}

static void
reject_orphans_of(ScLoad *load, ScChildKey *key, ScRowSet *set)
{
	HeapTuple tuples[SC_FLUSH_ROWS];
	bool doubtful[SC_FLUSH_ROWS];
	int kept = 0;

	for (int i = 0; i < set->count; i++)
		tuples[i] = sc_row_tuple(set->rows[i]);
	if (sc_lock_parents_of(key, tuples, set->count) || !may_reject(load, key))
		return;

	/* Rejecting a row starts a new command, which may make the set forget. */
	for (int i = 0; i < set->count; i++)
		doubtful[i] = sc_row_is_doubtful(key, tuples[i]);

	for (int i = 0; i < set->count; i++)
	{
		ScLoadRow *row = set->rows[i];
		ErrorData *error = NULL;

		if (doubtful[i])
		{
			sc_reader_point_at(load->reader, row->origin.position);
			error = judge_row(key, tuples[i]);
		}
		if (error != NULL)
			sc_reject_row(load, row, error);
		else
			set->rows[kept++] = row;
	}
	set->count = kept;
}

static void
reject_orphans(void *state, ScRowSet *set)
{
	Table *table = state;
	ScLoad *load = table->target->load;

	if (!sc_reader_can_reject(load->reader))
		return;

	for (int i = 0; i < list_length(table->keys); i++)
	{
		ScChildKey *key = list_nth(table->keys, i);

		if (key->reprieve == NULL)
			reject_orphans_of(load, key, set);
	}
}

/* Core lets an update keep a key that it already had, even a bad one. */
static bool
update_needs_check(const ScChildKey *key, HeapTuple old_row, HeapTuple new_row)
{
	const TriggerDesc *triggers = key->info->ri_TrigDesc;
	TupleDesc desc = RelationGetDescr(key->info->ri_RelationDesc);
	bool enabled = false;

	for (int i = 0; i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];

		enabled |= trigger->tgfoid == F_RI_FKEY_CHECK_UPD &&
				   trigger->tgconstraint ==
					   sc_key_trigger(key)->tgconstraint &&
				   sc_trigger_is_enabled(trigger->tgenabled);
	}

	for (int i = 0; enabled && i < key->shared->fkey->ncolumns; i++)
	{
		Form_pg_attribute column = TupleDescAttr(desc, key->attnums[i] - 1);
		bool was_null;
		bool is_null;
		Datum was = heap_getattr(old_row, column->attnum, desc, &was_null);
		Datum is = heap_getattr(new_row, column->attnum, desc, &is_null);

		if (was_null || is_null ||
			!datum_image_eq(was, is, column->attbyval, column->attlen))
			return true;
	}
	return false;
}

ErrorData *
sc_find_orphan(ScTarget *target, HeapTuple old_row, HeapTuple new_row)
{
	List *keys = sc_foreign_keys_of(target);
	ErrorData *error = NULL;

	for (int i = 0; error == NULL && i < list_length(keys); i++)
	{
		ScChildKey *key = list_nth(keys, i);

		if (key->reprieve == NULL &&
			update_needs_check(key, old_row, new_row) &&
			!sc_lock_parents_of(key, &new_row, 1) &&
			may_reject(target->load, key))
			error = judge_row(key, new_row);
	}
	return error;
}

/* The first table to be closed does this for all. */
static void
close_keys(void *state)
{
	sc_finish_key_checks(((Table *) state)->checks);
}

const ScLoadStage sc_foreign_key_stage = {
	.open = open_keys,
	.process = reject_orphans,
	.close = close_keys,
};

/*-------------------------------------------------------------------------
 *
 * child.c
 *	  The keys of new rows, and which parents they want.
 *
 * A row whose key has been seen before costs one probe of a hash table.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/tableam.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "load/foreign_key/child.h"
#include "load/stage/writers.h"

/* Larger rounds gain little, and this keeps their arrays below a gigabyte. */
#define LARGEST_ROUND (4 * 1024 * 1024)

typedef enum KeyState
{
	KEY_COMPLETE, /* it has no NULL, and needs a parent */
	KEY_EXEMPT,	  /* its NULLs satisfy the constraint */
	KEY_MIXED	  /* it has some NULLs, which MATCH FULL forbids */
} KeyState;

/* Half of maintenance_work_mem is for a round, and half for the sets. */
static Size
half_budget(void)
{
	return (Size) maintenance_work_mem * 1024 / 2;
}

ScKeyChecks *
sc_begin_key_checks(ScLoad *load)
{
	ScKeyChecks *checks = palloc0(sizeof(ScKeyChecks));

	checks->load = load;
	checks->round = 1;
	checks->most_wanted = (int64) Min(half_budget() / (sizeof(ScWantedParent) +
													   sizeof(ScKeyLookup)),
									  LARGEST_ROUND);
	return checks;
}

/* Anyone may make a trigger that calls core's function; this tells core's. */
static bool
is_key_check(const Trigger *trigger)
{
	return trigger->tgfoid == F_RI_FKEY_CHECK_INS && trigger->tgisinternal &&
		   sc_trigger_is_enabled(trigger->tgenabled);
}

/* Find or make the state of a constraint.  NULL leaves the key to core. */
static ScSharedKey *
share_key(ScKeyChecks *checks, const ScChildKey *key, Size budget)
{
	Oid topmost = sc_topmost_constraint(key->trigger->tgconstraint);
	ScForeignKey *fkey;
	ScSharedKey *shared;

	for (int i = 0; i < list_length(checks->shared); i++)
	{
		shared = list_nth(checks->shared, i);
		if (shared->fkey->constraint == topmost)
			return shared;
	}

	fkey = sc_describe_foreign_key(topmost, key->table->target->rel,
								   key->attnums);
	if (fkey == NULL)
		return NULL;
	shared = palloc0(sizeof(ScSharedKey));
	shared->fkey = fkey;
	shared->set = sc_create_key_set(fkey, budget);
	initStringInfo(&shared->buffer);
	checks->shared = lappend(checks->shared, shared);
	return shared;
}

ScChildTable *
sc_open_child_table(ScKeyChecks *checks, ScTarget *target)
{
	const TriggerDesc *triggers = target->info->ri_TrigDesc;
	ScChildTable *table;
	int count = 0;

	for (int i = 0; i < triggers->numtriggers; i++)
		count += is_key_check(&triggers->triggers[i]);
	table = palloc0(offsetof(ScChildTable, keys) + count * sizeof(ScChildKey));
	table->checks = checks;
	table->target = target;
	table->last_run = -1;

	for (int i = 0; i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];
		ScChildKey key = {.table = table, .trigger = trigger};

		if (is_key_check(trigger) &&
			sc_referencing_columns(trigger->tgconstraint, target->rel,
								   key.attnums))
			key.shared = share_key(checks, &key, half_budget() / count);

		if (key.shared != NULL)
			table->keys[table->nkeys++] = key;
		else if (trigger->tgenabled != TRIGGER_DISABLED &&
				 TRIGGER_TYPE_MATCHES(trigger->tgtype, TRIGGER_TYPE_ROW,
									  TRIGGER_TYPE_AFTER, TRIGGER_TYPE_INSERT))
		{
			checks->has_other_triggers = true;
			checks->has_other_checks |= trigger->tgfoid == F_RI_FKEY_CHECK_INS;
		}
	}
	if (table->nkeys == 0)
		return NULL;

	checks->tables = lappend(checks->tables, table);
	table->slot = table_slot_create(target->rel,
									&checks->load->estate->es_tupleTable);
	return table;
}

bool
sc_key_is_enabled(const ScChildKey *key)
{
	return sc_trigger_is_enabled(key->trigger->tgenabled);
}

/* A complete key goes to *result, and lasts until the next call. */
static inline KeyState
key_of_row(ScChildKey *key, HeapTuple row, Datum *result)
{
	const ScForeignKey *fkey = key->shared->fkey;
	TupleDesc desc = RelationGetDescr(key->table->target->rel);
	Datum values[INDEX_MAX_KEYS];
	int nulls = 0;
	bool isnull;

	if (fkey->by_value)
	{
		*result = heap_getattr(row, key->attnums[0], desc, &isnull);
		return isnull ? KEY_EXEMPT : KEY_COMPLETE;
	}

	for (int i = 0; i < fkey->ncolumns; i++)
	{
		values[i] = heap_getattr(row, key->attnums[fkey->columns[i].place],
								 desc, &isnull);
		nulls += isnull;
	}
	if (nulls > 0)
		return fkey->match_full && nulls < fkey->ncolumns ? KEY_MIXED
														  : KEY_EXEMPT;
	*result = sc_pack_key(fkey, values, &key->shared->buffer);
	return KEY_COMPLETE;
}

static pg_noinline void
add_wanted(ScKeyChecks *checks, const ScWantedParent *wanted)
{
	checks->wanted = sc_make_room(checks, checks->wanted, checks->nwanted,
								  sizeof(ScWantedParent));
	checks->wanted[checks->nwanted++] = *wanted;
}

static inline void
want_parent(ScChildKey *key, HeapTuple tuple, ScPosition position, bool stored)
{
	Datum value = 0;
	KeyState state = key_of_row(key, tuple, &value);

	if (state == KEY_COMPLETE ? sc_note_key(key->shared->set, &value)
							  : state == KEY_MIXED)
	{
		ScWantedParent wanted = {.check = {key, position, tuple->t_self},
								 .mixes_nulls = state == KEY_MIXED,
								 .value = value};

		if (!stored)
			ItemPointerSetInvalid(&wanted.check.tid);
		add_wanted(key->table->checks, &wanted);
	}
}

/* Get the key's set ready for more values, now that other code has run. */
static void
prepare_set(const ScChildKey *key)
{
	const ScKeyChecks *checks = key->table->checks;

	if (checks->nwanted == 0)
		sc_trim_key_set(key->shared->set);
	sc_refresh_key_set(key->shared->set);
}

void
sc_want_parents(ScChildTable *table, const ScRowSet *set, bool stored)
{
	ScChildKey **keys = palloc(table->nkeys * sizeof(ScChildKey *));
	int nkeys = 0;

	/* An orphan that cannot be rejected is of no interest until it is in. */
	for (int k = 0; k < table->nkeys; k++)
	{
		ScChildKey *key = &table->keys[k];

		if (sc_key_is_enabled(key) && (stored || key->reprieve == NULL))
		{
			prepare_set(key);
			keys[nkeys++] = key;
		}
	}

	for (int i = 0; i < set->count; i++)
	{
		for (int k = 0; k < nkeys; k++)
			want_parent(keys[k], sc_row_tuple(set->rows[i]),
						set->rows[i]->origin.position, stored);
	}
	pfree(keys);
}

void
sc_want_parent(ScChildKey *key, HeapTuple tuple)
{
	prepare_set(key);
	want_parent(key, tuple, 0, false);
}

void
sc_want_parent_for_update(ScChildKey *key, HeapTuple tuple,
						  ScPosition position)
{
	ScKeyChecks *checks = key->table->checks;
	ScWantedParent wanted = {.check = {.key = key, .position = position},
							 .for_update = true};

	if (key_of_row(key, tuple, &wanted.value) != KEY_COMPLETE ||
		sc_key_is_locked(key->shared->set, wanted.value))
		return;

	if (checks->update_keys == NULL)
		checks->update_keys =
			AllocSetContextCreate(checks->load->estate->es_query_cxt,
								  "simdcopy updated keys",
								  ALLOCSET_DEFAULT_SIZES);
	if (!key->shared->fkey->by_value)
	{
		const ScPackedKey *packed = (ScPackedKey *) DatumGetPointer(
			wanted.value);

		wanted.value = PointerGetDatum(
			memcpy(MemoryContextAlloc(checks->update_keys, packed->size),
				   packed, packed->size));
	}
	ItemPointerSetInvalid(&wanted.check.tid);
	add_wanted(checks, &wanted);
}

ScKeyVerdict
sc_lock_parent_of(ScChildKey *key, HeapTuple tuple)
{
	ScKeyVerdict verdict;
	Datum value;

	if (key_of_row(key, tuple, &value) != KEY_COMPLETE)
		return SC_KEY_MISSING;
	prepare_set(key);
	(void) sc_note_key(key->shared->set, &value);
	verdict = sc_wait_for_parent(key->shared->fkey, value);
	sc_resolve_key(key->shared->set, value, verdict == SC_KEY_LOCKED);
	return verdict;
}

bool
sc_row_is_doubtful(ScChildKey *key, HeapTuple tuple)
{
	Datum value;
	KeyState state = key_of_row(key, tuple, &value);

	return state == KEY_MIXED || (state == KEY_COMPLETE &&
								  !sc_key_is_locked(key->shared->set, value));
}

void
sc_describe_orphan(ScChildKey *key, HeapTuple tuple, ScKeyViolation *violation)
{
	const ScForeignKey *fkey = key->shared->fkey;

	sc_describe_key_violation(violation, key->table->target->rel, tuple,
							  key->trigger->tgconstraint, fkey->parent,
							  key->attnums, fkey->ncolumns);
	violation->hint = key->reprieve;
}

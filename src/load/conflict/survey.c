/*-------------------------------------------------------------------------
 *
 * survey.c
 *	  Telling the new rows of a window from the rest.
 *
 * The keys are sorted, which shows the repeated ones, and lets us look them up
 * a leaf at a time.  This writes and locks nothing.  What it finds is only a
 * forecast, which each row confirms in its turn.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"

#include "load/conflict/probe.h"
#include "load/conflict/window.h"
#include "simdcopy.h"

/* Fewer rows than this do not repay a search. */
#define FEWEST_FOR_SEARCH 64

/* After waiting for others this often, we go on with what we have found. */
#define MOST_SEARCHES 4

#define PREFETCH_DISTANCE 8

/* When a row of a table may be dropped for a later one with its key. */
typedef struct Superseding
{
	bool ever;

	/* Both must supply these, or the earlier one could leave a trace. */
	Bitmapset *needed;
} Superseding;

/*
 * A row that is inserted keeps what a trigger or a volatile default gave it.
 * An update that leaves some columns alone makes a mixture that no check has
 * seen, and which may fail one.
 */
static Bitmapset *
columns_that_tell(Relation root, Relation table)
{
	const TupleConstr *constraints = RelationGetDescr(table)->constr;
	bool checks = constraints != NULL && (constraints->num_check > 0 ||
										  constraints->has_generated_stored);
	List *attnums = NIL;

	checks |= table->trigdesc != NULL &&
			  table->trigdesc->trig_insert_before_row;
	for (int i = 0; i < RelationGetNumberOfAttributes(root); i++)
	{
		Form_pg_attribute attr = TupleDescAttr(RelationGetDescr(root), i);

		if (!attr->attisdropped && !attr->attgenerated &&
			(checks ||
			 contain_volatile_functions(build_column_default(root, i + 1))))
			attnums = lappend_int(attnums, i + 1);
	}
	return sc_column_set(attnums);
}

/* Computing an index's expression or predicate for a row could fail. */
static bool
has_computed_index(const ResultRelInfo *info)
{
	for (int i = 0; i < info->ri_NumIndices; i++)
	{
		const IndexInfo *index = info->ri_IndexRelationInfo[i];

		if (index->ii_Expressions != NIL || index->ii_Predicate != NIL)
			return true;
	}
	return false;
}

static Superseding
superseding_rule(const ScWindowTable *table)
{
	const ScConflicts *all = table->conflicts->all;
	Relation rel = table->conflicts->target->rel;
	Superseding rule = {false, NULL};

	/* An orphan is a rejected row, and then replaces nothing. */
	if (!table->forgets_updates ||
		has_computed_index(table->conflicts->target->info) ||
		(sc_reader_can_reject(all->load->reader) &&
		 RelationGetFKeyList(rel) != NIL))
		return rule;

	rule.needed = columns_that_tell(all->key->rel, rel);
	rule.ever = bms_is_subset(rule.needed,
							  sc_column_set(all->supply->supplied)) &&
				!bms_overlap(rule.needed, all->supply->unsettable);
	return rule;
}

static bool
supersedes(const Superseding *rule, const ScHeldRow *later,
		   const ScHeldRow *earlier)
{
	return rule->ever && bms_is_subset(later->omitted, earlier->omitted) &&
		   !bms_overlap(earlier->omitted, rule->needed);
}

static int
compare_arrivals(const void *a, const void *b)
{
	uint32 x = sc_arrival_of(a);
	uint32 y = sc_arrival_of(b);

	return x < y ? -1 : x > y;
}

/* Count the entries that have the first one's key, and put them in order. */
static size_t
measure_group(const ScBtree *tree, ScSortItem *entries, size_t count)
{
	size_t size = 1;

	while (size < count &&
		   sc_btree_compare(tree, entries[0].tuple, entries[size].tuple,
							tree->layout.ncolumns) == 0 &&
		   sc_key_must_be_unique(&tree->layout, entries[0].tuple))
		size++;

	/* Equal keys whose bytes differ need not be in the input's order. */
	if (size > 1)
		qsort(entries, size, sizeof(ScSortItem), compare_arrivals);
	return size;
}

/*
 * Decide about the rows that share a key, and return the index of the first
 * that is left.  The others that are left are chained to it if "leads".
 */
static size_t
settle_group(const ScWindowTable *table, const Superseding *rule, bool leads,
			 const ScSortItem *group, size_t size)
{
	const ScConflicts *all = table->conflicts->all;
	ScHeldRow *previous = NULL;
	size_t first = 0;

	/* Is the first row sure to leave its key in the table? */
	bool first_wins = !sc_conflicts_update(all) && table->has_one_key &&
					  !sc_reader_can_reject(all->load->reader);

	for (size_t i = 0; i < size; i++)
	{
		ScHeldRow *held = sc_held_row_of(&group[i]);

		if ((first_wins && i > 0) ||
			(i + 1 < size &&
			 supersedes(rule, sc_held_row_of(&group[i + 1]), held)))
		{
			held->fate = SC_FATE_DROPPED;
			continue;
		}

		if (previous == NULL)
			first = i;
		else
			held->fate = SC_FATE_SINGLY;
		if (previous != NULL && leads)
			previous->repeat = held;
		previous = held;
	}
	return first;
}

/* Sort a key's entries, and keep one for each value. */
static void
sort_entries(ScWindowTable *table, ScWindowKey *key)
{
	const ScBtree *tree = sc_btree_of(key->batch);
	bool leads = key == table->keys;
	bool needs_rule = sc_conflicts_update(table->conflicts->all);
	Superseding rule = {false, NULL};
	size_t count;
	ScSortItem *entries = sc_btree_batch_sort(key->batch, &count);

	key->entries = entries;
	key->count = key->rises = 0;
	for (size_t i = 0, size; i < count; i += size)
	{
		size_t first = 0;

		if (i + PREFETCH_DISTANCE < count)
			__builtin_prefetch(
				&sc_held_row_of(&entries[i + PREFETCH_DISTANCE])->rank);

		size = measure_group(tree, &entries[i], count - i);
		if (size > 1)
		{
			if (needs_rule)
				rule = superseding_rule(table);
			needs_rule = false;
			first = settle_group(table, &rule, leads, &entries[i], size);
		}

		if (leads)
			sc_held_row_of(&entries[i + first])->rank = (uint32) key->count;
		if (key->count > 0)
			key->rises += sc_arrival_of(&entries[i + first]) >
						  sc_arrival_of(&entries[key->count - 1]);
		entries[key->count++] = entries[i + first];
	}
}

static void
note_entry(void *arg, uint64 position)
{
	ScHeldRow *held = sc_held_row_at(position);

	if (held->fate == SC_FATE_NEW)
		held->fate = SC_FATE_VACATED;
}

static void
note_match(void *arg, uint64 position, const ItemPointerData *tid)
{
	ScHeldRow *held = sc_held_row_at(position);

	if (held->fate != SC_FATE_NEW && held->fate != SC_FATE_VACATED)
		return;
	if (tid == NULL || sc_records_conflicts(arg))
		held->fate = SC_FATE_SINGLY;
	else
	{
		held->fate = SC_FATE_MATCHED;
		held->tid = *tid;
	}
}

/* Look up the keys of all the rows.  Returns whether it had to wait. */
static bool
search_once(ScWindow *window)
{
	ScProbeCallbacks callbacks = {sc_window_point_at, note_entry, note_match,
								  window->all};
	bool waited = false;
	ListCell *cell;

	foreach (cell, window->tables)
	{
		const ScWindowTable *table = lfirst(cell);

		for (int i = 0; i < table->nkeys; i++)
			waited |= sc_probe_keys(sc_btree_of(table->keys[i].batch),
									table->keys[i].entries,
									table->keys[i].count, &callbacks);
	}
	return waited;
}

static void
change_fates(ScWindow *window, ScFate from, ScFate to)
{
	ListCell *cell;

	foreach (cell, window->rows)
	{
		ScHeldRow *held = lfirst(cell);

		if (held->fate == from)
			held->fate = (uint8) to;
	}
}

static int
compare_positions(const ListCell *a, const ListCell *b)
{
	const ScHeldRow *x = lfirst(a);
	const ScHeldRow *y = lfirst(b);

	return x->position < y->position ? -1 : x->position > y->position;
}

void
sc_window_survey(ScWindow *window)
{
	ListCell *cell;

	if (list_length(window->tables) > 1)
		list_sort(window->rows, compare_positions);

	foreach (cell, window->tables)
	{
		ScWindowTable *table = lfirst(cell);

		for (int i = 0; i < table->nkeys; i++)
			sort_entries(table, &table->keys[i]);
	}

	if (list_length(window->rows) < FEWEST_FOR_SEARCH || !sc_batch_indexes)
	{
		change_fates(window, SC_FATE_NEW, SC_FATE_SINGLY);
		return;
	}

	/* Whoever we had to wait for has probably written more of our keys. */
	for (int i = 1; search_once(window) && i < MOST_SEARCHES; i++)
		change_fates(window, SC_FATE_MATCHED, SC_FATE_NEW);
}

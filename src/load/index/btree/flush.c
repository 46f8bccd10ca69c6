/*-------------------------------------------------------------------------
 *
 * flush.c
 *	  Sorting a batch in parts, and inserting each part as soon as it is ready.
 *
 * One pass divides a large batch into ranges of keys.  Helper threads, if
 * there are any, sort the later ranges while the backend inserts the earlier
 * ones.  Without them the division still pays: a range is inserted while its
 * entries are in the CPU's cache, and a cancel request does not wait for a
 * long sort.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "load/index/btree/btree.h"
#include "thread/cleanup.h"
#include "thread/pool.h"

/* This many entries, with their sort items, fit in a second-level cache. */
#define PART_ENTRIES 16384
#define MOST_PARTS 512

/* Inserting takes longer than sorting, so more helpers would only wait. */
#define MOST_THREADS 3

typedef enum PartState
{
	PART_UNSORTED,
	PART_GUESSED, /* the operator class has yet to confirm its order */
	PART_SORTED
} PartState;

typedef struct Flush
{
	ScThreadPool pool; /* its lock covers "claimed" and "states" */
	ScCleanup cleanup;
	int nparts;
	int claimed;
	ScSort parts[MOST_PARTS];
	PartState states[MOST_PARTS];
} Flush;

/* This is an ScPoolWork, so it must not call the server. */
static bool
sort_next_part(void *arg, int member)
{
	Flush *flush = arg;
	int part = flush->claimed;
	bool exact;

	if (part == flush->nparts)
		return false;
	flush->claimed++;

	sc_pool_unlock(&flush->pool);
	exact = sc_sort_by_words(&flush->parts[part]);
	sc_pool_lock(&flush->pool);

	flush->states[part] = exact ? PART_SORTED : PART_GUESSED;
	return true;
}

static void
join_helpers(void *arg)
{
	Flush *flush = arg;

	sc_pool_join(&flush->pool);
	sc_cleanup_cancel(&flush->cleanup);
}

static PartState
await_part(Flush *flush, int part)
{
	PartState state = PART_UNSORTED;

	while (state == PART_UNSORTED)
	{
		CHECK_FOR_INTERRUPTS();
		sc_pool_lock(&flush->pool);
		if (flush->states[part] == PART_UNSORTED)
			sc_pool_work_or_wait(&flush->pool);
		state = flush->states[part];
		sc_pool_unlock(&flush->pool);
	}
	return state;
}

static void
insert_parts(ScBtree *tree, Flush *flush, const ScBatchCallbacks *callbacks)
{
	for (int next = 0; next < flush->nparts;)
	{
		ScSort sort = flush->parts[next];
		bool guessed = await_part(flush, next++) == PART_GUESSED;

		/* If the division itself was a guess, the parts may overlap. */
		for (; !tree->layout.columns[0].exact && next < flush->nparts; next++)
		{
			guessed |= await_part(flush, next) == PART_GUESSED;
			sort.count += flush->parts[next].count;
		}

		if (guessed)
			sc_btree_confirm_order(tree, &sort);
		sc_btree_insert(tree, sort.items, sort.count, callbacks);
	}
}

void
sc_btree_flush(ScBtree *tree, const ScSort *sort, int threads,
			   const ScBatchCallbacks *callbacks)
{
	int most = (int) Min(sort->count / PART_ENTRIES, (size_t) MOST_PARTS);
	Flush *flush;

	if (most < 2)
	{
		sc_btree_sort(tree, sort);
		sc_btree_insert(tree, sort->items, sort->count, callbacks);
		return;
	}

	flush = palloc0(sizeof(Flush));
	flush->nparts = sc_sort_divide(sort, flush->parts, most);
	sc_pool_init(&flush->pool, sort_next_part, flush);
	sc_cleanup_register(&flush->cleanup, join_helpers, flush);

	PG_TRY();
	{
		sc_pool_start(&flush->pool,
					  Min(Min(threads, MOST_THREADS), flush->nparts));
		tree->counts.helpers = Max(tree->counts.helpers, flush->pool.nhelpers);
		insert_parts(tree, flush, callbacks);
	}
	PG_FINALLY();
	{
		join_helpers(flush);
	}
	PG_END_TRY();
	pfree(flush);
}

/*-------------------------------------------------------------------------
 *
 * sort.c
 *	  Sorting the entries of a B-tree by the words of their keys.
 *
 * The order is a matter of speed alone.  Whoever inserts the entries checks
 * each one against its neighbours, so a wrong order could not damage an index.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "load/index/btree/sort.h"

#define PREFETCH_DISTANCE 8

static inline const uint8_t *
find_value(const ScKeyLayout *layout, const void *tuple, int number)
{
	ScKeyCursor cursor = sc_key_cursor(tuple);

	for (int i = 0; i < number; i++)
		sc_key_next(&cursor, layout, i);
	return sc_key_next(&cursor, layout, number);
}

/* Sort items whose keys are equal. */
static void
sort_by_tid(const ScSort *sort, ScSortItem *items, size_t count)
{
	if (sort->tids_rise || sc_key_must_be_unique(sort->layout, items[0].tuple))
		return;

	/* A TID is three 16-bit numbers, the most significant first. */
	for (size_t i = 0; i < count; i++)
	{
		const uint8_t *tid = items[i].tuple;

		items[i].word = (uint64_t) sc_key_load16(tid) << 32 |
						(uint64_t) sc_key_load16(tid + 2) << 16 |
						sc_key_load16(tid + 4);
	}
	sc_radix_sort(items, sort->scratch, count);
}

/*
 * Give each item its word, and move those with a null to their end of the
 * range.  Returns how many those are.
 */
static size_t
load_words(const ScSort *sort, ScSortItem *items, size_t count, int number,
		   size_t depth, bool *exact)
{
	const ScBtreeColumn *column = &sort->layout->columns[number];
	uint64_t flip = column->descending ? UINT64_MAX : 0;
	size_t values = 0;
	size_t nulls = 0;

	for (size_t i = 0; i < count; i++)
	{
		void *tuple = items[i].tuple;
		const uint8_t *value = find_value(sort->layout, tuple, number);

		if (i + PREFETCH_DISTANCE < count)
			__builtin_prefetch(items[i + PREFETCH_DISTANCE].tuple);
		if (value == NULL)
			sort->scratch[nulls++].tuple = tuple;
		else
			items[values++] = (ScSortItem){
				sc_key_word(column->kind, value, depth, exact) ^ flip, tuple};
	}

	if (nulls > 0)
	{
		if (column->nulls_first)
			memmove(items + nulls, items, values * sizeof(items[0]));
		memcpy(column->nulls_first ? items : items + values, sort->scratch,
			   nulls * sizeof(items[0]));
	}
	return nulls;
}

/*
 * Sort items that agree in all before word "depth" of column "number".  The
 * limit on the size of an index tuple keeps the recursion under 500 levels.
 */
static void
sort_from(const ScSort *sort, ScSortItem *items, size_t count, int number,
		  size_t depth, bool *exact)
{
	const ScBtreeColumn *column = &sort->layout->columns[number];
	size_t nulls;

	if (count < 2)
		return;
	if (number == sort->layout->ncolumns)
	{
		sort_by_tid(sort, items, count);
		return;
	}
	*exact &= column->exact;
	if (column->kind == SC_WORD_NONE)
		return;

	nulls = load_words(sort, items, count, number, depth, exact);
	count -= nulls;
	sort_from(sort, column->nulls_first ? items : items + count, nulls,
			  number + 1, 0, exact);
	if (count < 2)
		return;
	items += column->nulls_first ? nulls : 0;
	sc_radix_sort(items, sort->scratch, count);

	/* If ties are already in order, there is no need to look for them. */
	if (sort->tids_rise && number + 1 == sort->layout->ncolumns &&
		column->kind < SC_WORD_UUID)
		return;

	for (size_t start = 0, end; start < count; start = end)
	{
		uint64_t word = items[start].word;

		for (end = start + 1; end < count && items[end].word == word;)
			end++;
		if (end - start == 1)
			continue;
		if (sc_key_word_follows(column, word, depth))
			sort_from(sort, items + start, end - start, number, depth + 1,
					  exact);
		else
			sort_from(sort, items + start, end - start, number + 1, 0, exact);
	}
}

bool
sc_sort_by_words(const ScSort *sort)
{
	bool exact = true;

	sc_assert(sort->count <= UINT32_MAX);
	sort_from(sort, sort->items, sort->count, 0, 0, &exact);
	return exact;
}

/*
 * Load the first word in which the items differ, if the first column has one,
 * and survey the items that are not null.  Returns how many are null.
 */
static size_t
load_dividing_words(const ScSort *sort, ScRadixPass *pass)
{
	const ScBtreeColumn *column = sort->layout->columns;
	bool exact = true;

	for (size_t depth = 0;; depth++)
	{
		size_t nulls = load_words(sort, sort->items, sort->count, 0, depth,
								  &exact);

		if (nulls == sort->count)
			return nulls;
		sc_radix_survey(pass, sort->items + (column->nulls_first ? nulls : 0),
						sort->count - nulls);
		if (pass->least != pass->most ||
			!sc_key_word_follows(column, pass->least, depth))
			return nulls;
	}
}

int
sc_sort_divide(const ScSort *whole, ScSort *parts, int most)
{
	bool nulls_first = whole->layout->columns[0].nulls_first;
	size_t nulls = whole->count;
	size_t first;
	size_t start = 0;
	int nparts = 0;
	ScRadixPass pass;

	if (most > 1 && whole->layout->columns[0].kind != SC_WORD_NONE)
		nulls = load_dividing_words(whole, &pass);
	if (nulls == whole->count)
	{
		parts[0] = *whole;
		return 1;
	}

	/* The nulls go with the part at their end. */
	first = nulls_first ? 0 : whole->count - nulls;
	memcpy(whole->scratch + first, whole->items + first,
		   nulls * sizeof(ScSortItem));
	first = nulls_first ? nulls : 0;
	sc_radix_distribute(&pass, whole->items + first, whole->scratch + first,
						whole->count - nulls);

	for (size_t i = 0; start < whole->count; i++)
	{
		size_t end = i + 1 < pass.buckets ? first + pass.ends[i]
										  : whole->count;

		if (end == whole->count || end - start > whole->count / (size_t) most)
		{
			sc_assert(nparts < most);
			parts[nparts++] = (ScSort){whole->layout, whole->scratch + start,
									   whole->items + start, end - start,
									   whole->tids_rise};
			start = end;
		}
	}
	return nparts;
}

/*-------------------------------------------------------------------------
 *
 * sort.c
 *	  Sorting index entries by radix, and by merging where that is not enough.
 *
 * The order is a matter of speed alone.  Whoever inserts the entries checks
 * each one against its neighbours, so a wrong order could not damage an index.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "load/index/btree/sort.h"

/* Below this many items, insertion beats counting. */
#define FEWEST_FOR_RADIX 32

/* The buckets of one pass should all have a line in the first-level cache. */
#define MOST_DIGIT_BITS 10

#define PREFETCH_DISTANCE 8

static void
insertion_sort(ScSortItem *items, size_t count)
{
	for (size_t i = 1; i < count; i++)
	{
		ScSortItem item = items[i];
		size_t to = i;

		for (; to > 0 && items[to - 1].word > item.word; to--)
			items[to] = items[to - 1];
		items[to] = item;
	}
}

static int
bit_width(uint64_t value)
{
	return 64 - __builtin_clzll(value);
}

/* The range of some words, and one pass of the radix sort over them. */
typedef struct Pass
{
	uint64_t least;
	uint64_t most;
	bool sorted;
	int shift; /* takes a word's distance from the least to its bucket */
	size_t buckets;
	uint32_t ends[(1 << MOST_DIGIT_BITS) + 1];
} Pass;

static inline void
survey(Pass *pass, const ScSortItem *items, size_t count)
{
	uint64_t least = items[0].word;
	uint64_t most = least;
	bool sorted = true;

	for (size_t i = 1; i < count; i++)
	{
		sorted &= items[i].word >= most;
		least = sc_min(least, items[i].word);
		most = sc_max(most, items[i].word);
	}
	pass->least = least;
	pass->most = most;
	pass->sorted = sorted;
}

/*
 * Copy surveyed items into buckets.  The digit is taken from the range that
 * the words really span, so a common prefix costs nothing.
 */
static void
distribute(Pass *pass, const ScSortItem *from, ScSortItem *to, size_t count)
{
	uint64_t least = pass->least;
	uint32_t *ends = pass->ends;
	int shift = bit_width((pass->most - least) | 1) -
				(int) sc_min(MOST_DIGIT_BITS, (size_t) bit_width(count));

	shift = shift < 0 ? 0 : shift;
	pass->shift = shift;
	pass->buckets = ((pass->most - least) >> shift) + 1;

	/* Each element starts as its bucket's start, and finishes as its end. */
	memset(ends, 0, (pass->buckets + 1) * sizeof(ends[0]));
	for (size_t i = 0; i < count; i++)
		ends[((from[i].word - least) >> shift) + 1]++;
	for (size_t i = 1; i < pass->buckets; i++)
		ends[i] += ends[i - 1];
	for (size_t i = 0; i < count; i++)
		to[ends[(from[i].word - least) >> shift]++] = from[i];
}

/*
 * Sort stably by word, from the most significant digit.  If this were inlined,
 * its counters would be in each frame of a far deeper recursion.
 */
static __attribute__((noinline)) void
radix_sort(ScSortItem *items, ScSortItem *scratch, size_t count)
{
	size_t stretch = 0;
	Pass pass;

	if (count < FEWEST_FOR_RADIX)
	{
		insertion_sort(items, count);
		return;
	}
	survey(&pass, items, count);
	if (pass.sorted)
		return;
	distribute(&pass, items, scratch, count);
	memcpy(items, scratch, count * sizeof(items[0]));
	if (pass.shift == 0)
		return;

	/* One insertion sort serves a whole stretch of small buckets. */
	for (size_t i = 0, start = 0; i < pass.buckets; start = pass.ends[i++])
	{
		if (pass.ends[i] - start >= FEWEST_FOR_RADIX)
		{
			insertion_sort(items + stretch, start - stretch);
			radix_sort(items + start, scratch, pass.ends[i] - start);
			stretch = pass.ends[i];
		}
	}
	insertion_sort(items + stretch, count - stretch);
}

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
	radix_sort(items, sort->scratch, count);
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
	radix_sort(items, sort->scratch, count);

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
load_dividing_words(const ScSort *sort, Pass *pass)
{
	const ScBtreeColumn *column = sort->layout->columns;
	bool exact = true;

	for (size_t depth = 0;; depth++)
	{
		size_t nulls = load_words(sort, sort->items, sort->count, 0, depth,
								  &exact);

		if (nulls == sort->count)
			return nulls;
		survey(pass, sort->items + (column->nulls_first ? nulls : 0),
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
	Pass pass;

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
	distribute(&pass, whole->items + first, whole->scratch + first,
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

static void
merge_sort(ScSortItem *items, ScSortItem *scratch, size_t count,
		   ScSortAfter after, void *arg)
{
	size_t half = count / 2;
	size_t start = half - 1;
	size_t right = half;

	if (count < 2)
		return;
	merge_sort(items, scratch, half, after, arg);
	merge_sort(items + half, scratch, count - half, after, arg);
	if (!after(arg, items[start].tuple, items[half].tuple))
		return;

	/* Most of the items that precede the whole right half need not move. */
	for (size_t step = 1; start > 0; step *= 4)
	{
		start -= sc_min(step, start);
		if (!after(arg, items[start].tuple, items[half].tuple))
			break;
	}

	/* Once the left half is used up, the rest of the right is in its place. */
	memcpy(scratch, items + start, (half - start) * sizeof(items[0]));
	for (size_t left = 0, to = start; to < right; to++)
	{
		if (right < count &&
			after(arg, scratch[left].tuple, items[right].tuple))
			items[to] = items[right++];
		else
			items[to] = scratch[left++];
	}
}

void
sc_sort_by_comparing(const ScSort *sort, ScSortAfter after, void *arg)
{
	merge_sort(sort->items, sort->scratch, sort->count, after, arg);
}

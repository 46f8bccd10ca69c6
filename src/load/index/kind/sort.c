/*-------------------------------------------------------------------------
 *
 * sort.c
 *	  Sorting entries by a 64-bit word, or by comparing them.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "load/index/kind/sort.h"

/* Below this many items, insertion beats counting. */
#define FEWEST_FOR_RADIX 32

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

void
sc_radix_survey(ScRadixPass *pass, const ScSortItem *items, size_t count)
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
 * The digit is taken from the range that the words really span, so a common
 * prefix costs nothing.
 */
void
sc_radix_distribute(ScRadixPass *pass, const ScSortItem *from, ScSortItem *to,
					size_t count)
{
	uint64_t least = pass->least;
	uint32_t *ends = pass->ends;
	int shift = bit_width((pass->most - least) | 1) -
				(int) sc_min(SC_RADIX_BITS, (size_t) bit_width(count));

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

/* This starts from the most significant digit. */
void
sc_radix_sort(ScSortItem *items, ScSortItem *scratch, size_t count)
{
	size_t stretch = 0;
	ScRadixPass pass;

	if (count < FEWEST_FOR_RADIX)
	{
		insertion_sort(items, count);
		return;
	}
	sc_radix_survey(&pass, items, count);
	if (pass.sorted)
		return;
	sc_radix_distribute(&pass, items, scratch, count);
	memcpy(items, scratch, count * sizeof(items[0]));
	if (pass.shift == 0)
		return;

	/* One insertion sort serves a whole stretch of small buckets. */
	for (size_t i = 0, start = 0; i < pass.buckets; start = pass.ends[i++])
	{
		if (pass.ends[i] - start >= FEWEST_FOR_RADIX)
		{
			insertion_sort(items + stretch, start - stretch);
			sc_radix_sort(items + start, scratch, pass.ends[i] - start);
			stretch = pass.ends[i];
		}
	}
	insertion_sort(items + stretch, count - stretch);
}

void
sc_merge_sort(ScSortItem *items, ScSortItem *scratch, size_t count,
			  ScSortAfter after, void *arg)
{
	size_t half = count / 2;
	size_t start = half - 1;
	size_t right = half;

	if (count < 2)
		return;
	sc_merge_sort(items, scratch, half, after, arg);
	sc_merge_sort(items + half, scratch, count - half, after, arg);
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

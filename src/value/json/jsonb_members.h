/*-------------------------------------------------------------------------
 *
 * jsonb_members.h
 *	  Putting the members of an object in the order that jsonb keeps.
 *
 * This is a part of jsonb_parse.c, into whose loop it is inlined.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_JSON_JSONB_MEMBERS_H
#define SC_VALUE_JSON_JSONB_MEMBERS_H

#include <stdlib.h>

#include "value/base/digits.h"

/* Objects with more members than this are not sorted by insertion. */
#define FEW_MEMBERS 64

/* An element or a pair, waiting for its container to be written. */
typedef struct Member
{
	uint64_t rank; /* see key_rank() */
	const char *key;
	const char *value;
	uint32_t key_len;
	uint32_t entry; /* the value's kind, and its length without padding */
} Member;

/*
 * A number that orders keys as jsonb does, as far as their length and first
 * seven bytes can tell.  Keys of equal rank need a closer look.
 */
static SC_ALWAYS_INLINE uint64_t
key_rank(const char *key, size_t len)
{
	uint64_t first = sc_load(key, 8) & ~(UINT64_MAX << 8 * sc_min(len, 7));

	if (sc_unlikely(len > UINT8_MAX))
		return UINT64_MAX;
	return (uint64_t) len << 56 | __builtin_bswap64(first) >> 8;
}

static int
compare_keys(const Member *a, const Member *b)
{
	if (a->key_len != b->key_len)
		return a->key_len < b->key_len ? -1 : 1;
	return memcmp(a->key, b->key, a->key_len);
}

/* For qsort(): the greater key first, and then the lower rank. */
static int
compare_members(const void *a, const void *b)
{
	const Member *first = a;
	const Member *second = b;
	int order = compare_keys(second, first);

	return order != 0 ? order : (first->rank < second->rank ? -1 : 1);
}

/*
 * The stack grows downward, so members[count - 1] is the first in the text.
 * Sort them so that it has the least key, and so that of equal keys the last
 * in the text has the lowest address.  Returns whether any may be equal.
 */
static SC_ALWAYS_INLINE bool
sort_members(Member *members, size_t count)
{
	bool has_ties = false;

	if (sc_unlikely(count > FEW_MEMBERS))
	{
		/* qsort() is not stable, so let the rank remember the order. */
		for (size_t i = 0; i < count; i++)
			members[i].rank = i;
		qsort(members, count, sizeof(Member), compare_members);
		return true;
	}

	for (size_t sorted = 1; sorted < count; sorted++)
	{
		Member *place = &members[count - sorted - 1];
		Member moving;

		if (place->rank > place[1].rank)
			continue;
		for (moving = *place;
			 place + 1 < members + count && moving.rank <= place[1].rank;
			 place++)
		{
			if (sc_unlikely(moving.rank == place[1].rank))
			{
				int order = compare_keys(&moving, &place[1]);

				has_ties |= order == 0;
				if (order >= 0)
					break;
			}
			*place = place[1];
		}
		*place = moving;
	}
	return has_ties;
}

/* Of sorted members with one key, keep the last in the text. */
static size_t
drop_duplicates(Member *members, size_t count)
{
	size_t kept = 1;

	for (size_t i = 1; i < count; i++)
	{
		if (compare_keys(&members[i], &members[kept - 1]) != 0)
			members[kept++] = members[i];
	}
	return kept;
}

#endif /* SC_VALUE_JSON_JSONB_MEMBERS_H */

/*-------------------------------------------------------------------------
 *
 * pglz_encode.c
 *	  A faster compressor for PostgreSQL's pglz format.
 *
 * The format is a series of items in groups of eight.  Each group starts with
 * a control byte, whose bits tell, lowest first, which items are matches.  Any
 * other item is one literal byte.  A match repeats 3 to 273 bytes from 1 to
 * 4095 bytes back:
 *
 *	byte 0   the distance's top four bits, then min(length - 3, 15)
 *	byte 1   the distance's low eight bits
 *	byte 2   length - 18, present only from a length of 18
 *
 * A textbook compressor spends most of its time on mispredicted branches,
 * because it decides between a literal and a match every few bytes.  We work
 * in three passes instead, none of which has such a branch:
 *
 * 1. Link each position to the latest earlier one whose three bytes have the
 *    same hash.
 * 2. Choose items greedily, taking the longest of the first few links.  Where
 *    an item starts depends on the length of the one before, which would leave
 *    the CPU waiting for loads.  So several stretches of the input, which we
 *    call lanes, are parsed side by side.
 * 3. Spell the items out, a group at a time.
 *
 *-------------------------------------------------------------------------
 */
#include "toast/pglz_encode.h"

#include "value/base/vector.h"

#define MIN_MATCH 3
#define LONG_MATCH 18
#define MAX_MATCH 273
#define MAX_DISTANCE 4095
#define GROUP_ITEMS 8

/* These two are from PGLZ_strategy_default; see repeats_early(). */
#define MIN_INPUT 32
#define FIRST_MATCH_BEFORE 910

#define HASH_BITS 13
#define VECTOR_BYTES ((int64_t) sizeof(ScBytes))

/*
 * How many links are tried for each item.  Three bring prose and source code
 * within a few percent of the server's size.  Logs and the like need more, but
 * they have few items to pay for, so the number rises after a round whose
 * items had at least this average length.
 */
#define CANDIDATES 3
#define MORE_CANDIDATES 6
#define REPETITIVE_LENGTH 8

/*
 * A round parses this many lanes.  No match crosses the end of a lane, so
 * shorter lanes compress worse, while longer ones overflow the first cache.
 */
#define LANES 4
#define LANE_BYTES 1024
#define ROUND_BYTES (LANES * LANE_BYTES)

/*
 * Positions count from the start of a segment, so that they fit in 16 bits.
 * Each later segment begins with the last round of the one before, which is
 * linked again so that matches can reach into it.
 */
#define SEGMENT_BYTES (8 * ROUND_BYTES)

/*
 * An item holds its length, a distance, and the byte at which it starts.  A
 * length of one makes it a literal.  The distance's low byte is already in the
 * place that it has in the output.
 */
typedef uint32_t Item;

#define ITEM_DISTANCE_SHIFT 8
#define ITEM_LENGTH_SHIFT 20

typedef int32_t SignedQuads __attribute__((vector_size(16)));

typedef struct Encoder
{
	const char *text; /* the start of the segment */
	int64_t linked;	  /* the positions before this one have their links */
	bool repetitive;  /* did the last round have long items? */
	char *out;
	size_t nitems; /* chosen, but not spelled out yet */

	/* Zero stands for "none" too, which is harmless: links are only hints. */
	uint16_t latest[1 << HASH_BITS];
	uint16_t links[SEGMENT_BYTES + VECTOR_BYTES];
	Item items[GROUP_ITEMS + ROUND_BYTES + GROUP_ITEMS];
	char padded[SEGMENT_BYTES + 2 * SC_PADDING];
} Encoder;

static inline int64_t
smaller(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t
larger(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static inline Item
make_item(int64_t len, int64_t distance, char first)
{
	sc_assert(len <= MAX_MATCH && distance >= 0 && distance <= MAX_DISTANCE);
	return (Item) (len << ITEM_LENGTH_SHIFT | distance << ITEM_DISTANCE_SHIFT |
				   (uint8_t) first);
}

/* Hash the three bytes at each of eight positions: 0, 2, 4 and so on. */
static inline ScPairs
hash_alternate(const char *text)
{
	return (sc_pairs_times((ScPairs) sc_bytes_load(text), 0x9E37) ^
			sc_pairs_times((ScPairs) sc_bytes_load(text + 1), 0x6A4D)) >>
		   (16 - HASH_BITS);
}

/*
 * Link all positions before "end".  The padding affects the hashes of the last
 * two positions of the input, but no match can start there.
 */
static void
link_positions(Encoder *e, int64_t end)
{
	int64_t pos = e->linked;

	sc_assert(end <= SEGMENT_BYTES);
	for (; pos < end; pos += VECTOR_BYTES)
	{
		ScWords even = (ScWords) hash_alternate(e->text + pos);
		ScWords odd = (ScWords) hash_alternate(e->text + pos + 1);
		ScPairs links[2] = {0};

		/* Stores limit this loop, so the links are collected in registers. */
#pragma GCC unroll 16
		for (int i = 0; i < VECTOR_BYTES; i++)
		{
			uint64_t four = i % 2 == 0 ? even[i / 8] : odd[i / 8];
			uint16_t hash = (uint16_t) (four >> 16 * (i / 2 % 4));

			links[i / 8][i % 8] = e->latest[hash];
			e->latest[hash] = (uint16_t) (pos + i);
		}
		memcpy(&e->links[pos], links, sizeof(links));
	}
	e->linked = pos;

	/* A finished lane looks at the link just past its end. */
	e->links[pos] = 0;
}

/*
 * Begin a segment at "text", of which len bytes remain.  We read a little past
 * a segment's end, and a value in a tuple that the server made has no padding,
 * so the last segment is copied.
 */
static void
start_segment(Encoder *e, const char *text, size_t len)
{
	e->text = text;
	if (len < SEGMENT_BYTES + SC_PADDING)
	{
		e->text = memcpy(e->padded, text, len);
		memset(e->padded + len, 0, SC_PADDING);
	}
	e->linked = 0;
	memset(e->latest, 0, sizeof(e->latest));
}

/*
 * The server gives up once it has written 1024 bytes without a match, which
 * takes 910 literals and their control bytes.  This is what makes data that is
 * compressed already cheap to store.  The server finds matches by a hash of
 * four bytes, so shorter ones must not count here.
 */
static bool
repeats_early(Encoder *e, size_t len)
{
	int64_t end = smaller(len - 3, FIRST_MATCH_BEFORE);

	link_positions(e, end);
	for (int64_t pos = 1; pos < end; pos++)
	{
		int64_t earlier = pos;

		do
		{
			earlier = e->links[earlier];
			if (memcmp(e->text + earlier, e->text + pos, 4) == 0)
				return true;
		} while (earlier > 0);
	}
	return false;
}

/* How many leading bytes are equal, up to VECTOR_BYTES? */
static SC_ALWAYS_INLINE int64_t
common_prefix(const char *a, const char *b)
{
	ScBytes equal = (ScBytes) (sc_bytes_load(a) == sc_bytes_load(b));

	return __builtin_ctzll(~(uint64_t) sc_bytes_mask(equal));
}

/* The length of a match that fills its first vector, up to "room". */
static SC_ALWAYS_INLINE int64_t
extend_match(const char *here, const char *earlier, int64_t room)
{
	int64_t most = smaller(room, MAX_MATCH);
	int64_t len = VECTOR_BYTES;
	int64_t more;

	do
	{
		more = common_prefix(here + len, earlier + len);
		len += more;
	} while (more == VECTOR_BYTES && len < most);
	return smaller(len, most);
}

/*
 * Follow one more link in each lane, and note the match there if it is the
 * best so far.  With the length above the position, one maximum selects both.
 * The loop over the lanes is the innermost, so that neighbouring instructions
 * do not depend on each other.
 */
static SC_ALWAYS_INLINE void
try_next_links(const Encoder *e, const int64_t *pos, int64_t *earlier,
			   uint64_t *best)
{
#pragma GCC unroll 4
	for (int i = 0; i < LANES; i++)
	{
		int64_t len;

		sc_assert(pos[i] > 0 && pos[i] <= e->linked);

		/* Replacing a link that is out of reach costs less than a branch. */
		earlier[i] = larger(e->links[earlier[i]], pos[i] - MAX_DISTANCE);
		len = common_prefix(e->text + pos[i], e->text + earlier[i]);
		best[i] = sc_max(best[i], len << 16 | earlier[i]);
	}
}

/*
 * Choose the next item in each lane, advance the positions, and store the
 * items LANE_BYTES places apart.  A lane that is finished gets an item of
 * length zero.
 */
static SC_ALWAYS_INLINE void
choose_items(const Encoder *e, int64_t *pos, const int64_t *end, Item *items)
{
	const char *text = e->text;
	int64_t earlier[LANES];
	uint64_t best[LANES] = {0};

#pragma GCC unroll 4
	for (int i = 0; i < LANES; i++)
		earlier[i] = pos[i];
#pragma GCC unroll 8
	for (int tried = 0; tried < MORE_CANDIDATES; tried++)
	{
		if (tried == CANDIDATES && !e->repetitive)
			break;
		try_next_links(e, pos, earlier, best);
	}

#pragma GCC unroll 4
	for (int i = 0; i < LANES; i++)
	{
		int64_t len = smaller(best[i] >> 16, end[i] - pos[i]);
		int64_t from = best[i] & 0xFFFF;

		if (sc_unlikely(len == VECTOR_BYTES))
			len = extend_match(text + pos[i], text + from, end[i] - pos[i]);

		/* A match that is too short becomes a literal, without a branch. */
		len = ((len - 1) & -(int64_t) (len >= MIN_MATCH)) + (pos[i] < end[i]);
		items[i * LANE_BYTES] = make_item(len, pos[i] - from, text[pos[i]]);
		pos[i] += len;
	}
}

static SC_ALWAYS_INLINE bool
any_unfinished(const int64_t *pos, const int64_t *end)
{
	int64_t left = 0;

#pragma GCC unroll 4
	for (int i = 0; i < LANES; i++)
		left |= end[i] - pos[i];
	return left != 0;
}

/* Append the items for the positions from "start" to "end" to e->items. */
static void
parse_round(Encoder *e, int64_t start, int64_t end)
{
	Item *items = e->items + e->nitems;

	/* A short input uses fewer lanes, whose ends would cut up its matches. */
	int64_t lane_bytes = larger((end - start + LANES - 1) / LANES, MAX_MATCH);
	int64_t pos[LANES];
	int64_t stop[LANES];
	size_t steps = 0;

	/* A lane has no more items than bytes, so they cannot reach the next's. */
	sc_assert(lane_bytes <= LANE_BYTES && e->nitems < GROUP_ITEMS);
#pragma GCC unroll 4
	for (int i = 0; i < LANES; i++)
	{
		pos[i] = smaller(start + i * lane_bytes, end);
		stop[i] = smaller(pos[i] + lane_bytes, end);
	}

	/* A step takes hardly longer for four lanes than for one that is left. */
	while (any_unfinished(pos, stop))
		choose_items(e, pos, stop, items + steps++);

	for (int i = 0; i < LANES; i++, items += LANE_BYTES)
	{
		size_t count = steps;

		while (count > 0 && items[count - 1] >> ITEM_LENGTH_SHIFT == 0)
			count--;
		memmove(e->items + e->nitems, items, count * sizeof(Item));
		e->nitems += count;
	}
	e->repetitive = e->nitems * REPETITIVE_LENGTH <= (size_t) (end - start);
}

/*
 * Turn four items into their bytes of output, with the number of those in the
 * top byte.  *control receives their control bits.
 */
static SC_ALWAYS_INLINE ScWords
spell_four(const Item *items, uint32_t *control)
{
	SignedQuads item = (SignedQuads) sc_bytes_load((const char *) items);
	SignedQuads len = item >> ITEM_LENGTH_SHIFT;

	/* A comparison gives all ones, which is -1, where it holds. */
	SignedQuads is_match = len > 1;
	SignedQuads is_long = len >= LONG_MATCH;
	SignedQuads size = 1 - is_match - is_long;
	SignedQuads byte0 = (item >> 12 & 0xF0) |
						(((len - MIN_MATCH) | is_long) & 0x0F);
	SignedQuads byte2 = (len - LONG_MATCH) & 0xFF;

	byte0 = (byte0 & is_match) | (item & 0xFF & ~is_match);
	*control = sc_quads_zero_mask((ScQuads) ~is_match);
	return (ScWords) (byte0 | (item & 0xFF00) | byte2 << 16 | size << 24);
}

/* Write a group.  Each item stores four bytes, and the next overlaps them. */
static SC_ALWAYS_INLINE char *
write_group(const Item *items, char *out)
{
	uint32_t low_bits;
	uint32_t high_bits;
	ScWords low = spell_four(items, &low_bits);
	ScWords high = spell_four(items + 4, &high_bits);

	*out++ = (char) (low_bits | high_bits << 4);
#pragma GCC unroll 8
	for (int i = 0; i < GROUP_ITEMS; i++)
	{
		uint64_t two = i < 4 ? low[i / 2] : high[i / 2 - 2];
		uint32_t spelled = (uint32_t) (two >> 32 * (i % 2));

		memcpy(out, &spelled, sizeof(spelled));
		out += spelled >> 24;
	}
	return out;
}

/*
 * Write all whole groups, and keep the other items for the next round.
 * Returns false if the output has reached "limit", which one group oversteps
 * by less than the padding.
 */
static bool
write_groups(Encoder *e, const char *limit)
{
	const Item *next = e->items;
	size_t left = e->nitems;
	char *out = e->out;

	for (; left >= GROUP_ITEMS; left -= GROUP_ITEMS, next += GROUP_ITEMS)
	{
		out = write_group(next, out);
		if (out >= limit)
			return false;
	}
	memmove(e->items, next, left * sizeof(Item));
	e->nitems = left;
	e->out = out;
	return true;
}

/* Fill up the last group with literals, and take their bytes off again. */
static void
write_last_group(Encoder *e)
{
	size_t missing = GROUP_ITEMS - e->nitems;

	sc_assert(e->nitems < GROUP_ITEMS);
	if (e->nitems == 0)
		return;
	memset(&e->items[e->nitems], 0, missing * sizeof(Item));
	e->out = write_group(e->items, e->out) - missing;
}

size_t
sc_pglz_encode(const char *source, size_t len, char *dest)
{
	const char *limit = dest + sc_pglz_limit(len);
	Encoder e;

	if (len < MIN_INPUT)
		return 0;
	start_segment(&e, source, len);
	if (!repeats_early(&e, len))
		return 0;

	e.out = dest;
	e.repetitive = false;

	/* The first byte is taken here, since its link cannot point backward. */
	e.items[0] = make_item(1, 0, source[0]);
	e.nitems = 1;

	for (int64_t start = 1; start < (int64_t) len;)
	{
		int64_t end;

		if (start == SEGMENT_BYTES)
		{
			source += SEGMENT_BYTES - ROUND_BYTES;
			len -= SEGMENT_BYTES - ROUND_BYTES;
			start_segment(&e, source, len);
			start = ROUND_BYTES;
			link_positions(&e, start);
		}
		end = smaller((int64_t) len,
					  start - start % ROUND_BYTES + ROUND_BYTES);
		link_positions(&e, end);
		parse_round(&e, start, end);
		if (!write_groups(&e, limit))
			return 0;
		start = end;
	}
	write_last_group(&e);
	return e.out < limit ? (size_t) (e.out - dest) : 0;
}

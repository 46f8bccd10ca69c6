/*-------------------------------------------------------------------------
 *
 * pglz_encode.c
 *	  A faster way to the bytes that the server's pglz_compress() makes.
 *
 * The format is a series of items in groups of eight.  Each group starts with
 * a control byte, whose bits tell, lowest first, which items are matches.  Any
 * other item is one literal byte.  A match repeats 3 to 273 bytes from up to
 * 4095 bytes back:
 *
 *	byte 0   the distance's top four bits, then min(length - 3, 15)
 *	byte 1   the distance's low eight bits
 *	byte 2   length - 18, present only from a length of 18
 *
 * Any choice of matches would decompress.  But an index holds a value as the
 * table has compressed it, and limits its size.  With other sizes than the
 * server's, a row could load and then fail a REINDEX, or be indexed and then
 * fail a restore.  So we make the choices of PGLZ_strategy_default.
 *
 * The server sorts all positions into buckets, by a weak hash of four bytes.
 * For each item it tries the positions in its bucket, the nearest first, and
 * takes the first of the longest matches.  It stops early at a match that is
 * good enough, which asks less with each try.  Two facts let us do less:
 *
 * - In one bucket, three equal bytes imply an equal fourth.  So only the
 *   positions with the same four bytes can match, and a strong hash finds them
 *   with few others.  Most literals are known by having none at all.
 * - The rest of a bucket matters only by its number, and only if a match that
 *   might be good enough is followed by a longer one.  It is counted then.
 *
 *-------------------------------------------------------------------------
 */
#include "toast/pglz_encode.h"

#include <limits.h>

#include "value/base/digits.h"
#include "value/base/vector.h"

#define MIN_MATCH 3
#define LONG_MATCH 18
#define MAX_MATCH 273
#define MAX_DISTANCE 4094 /* the server never uses the last one */
#define GROUP_ITEMS 8

/*
 * The server leaves short input alone.  It also gives up once it has written
 * 1024 bytes without a match, which takes 910 literals and their control
 * bytes.  That makes data that is compressed already cheap to store.
 */
#define MIN_INPUT 32
#define FIRST_MATCH_BEFORE 910

/*
 * After it has tried n positions, the server is content with a match of the
 * nth of these lengths.  Each is a tenth less than the last, rounded up.
 */
static const uint8_t good_enough[] = {128, 116, 105, 95, 86, 78, 71, 64,
									  58,  53,	48,	 44, 40, 36, 33, 30,
									  27,  25,	23,	 21, 19, 18, 17, 16,
									  15,  14,	13,	 12, 11, 10, 9};

#define NEVER_ENOUGH 8

#define HASHED_BYTES 4
#define HASH_BITS 14
#define VECTOR_BYTES ((int64_t) sizeof(ScBytes))
#define VECTOR_PAIRS (VECTOR_BYTES / 2)

/*
 * Positions count from the start of a segment, so that they fit in 16 bits.
 * Each later segment begins with the last 4 kB of the one before, which are
 * linked again so that matches can reach into them.  A segment is worked
 * through in rounds, so that each pass finds the last one's results in cache.
 */
#define ROUND_BYTES 1024
#define OVERLAP_BYTES (4 * ROUND_BYTES)
#define SEGMENT_BYTES (24 * ROUND_BYTES)

/* A link with this in both of its bytes is negative, and so out of reach. */
#define NO_LINK 0x80

/*
 * A literal's item is its byte.  A match's has its length above its distance,
 * whose low byte is already in the place that it has in the output.
 */
typedef uint32_t Item;

#define ITEM_DISTANCE_SHIFT 8
#define ITEM_LENGTH_SHIFT 20

typedef int16_t SignedPairs __attribute__((vector_size(16)));
typedef int32_t SignedQuads __attribute__((vector_size(16)));

typedef struct Encoder
{
	int64_t len;		/* of the input, from the start of the segment */
	int64_t last_start; /* no match starts after this position */
	int bucket_mask;
	char *out;
	size_t nitems; /* chosen, but not spelled out yet */

	int16_t latest[1 << HASH_BITS];
	int16_t links[SEGMENT_BYTES];
	uint16_t buckets[SEGMENT_BYTES]; /* by the server's hash */

	/* A bit for each position of the round whose link is within reach */
	uint8_t linked[ROUND_BYTES / 8 + sizeof(uint64_t)];
	Item items[GROUP_ITEMS + ROUND_BYTES + 2 * VECTOR_BYTES];
	char text[SEGMENT_BYTES + MAX_MATCH + SC_PADDING];
} Encoder;

static inline int64_t
smaller(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

/* The server has 512 to 8192 buckets, by the length of the input. */
static int
bucket_mask(size_t len)
{
	int buckets = 512;

	while (buckets < 8192 && len >= (size_t) buckets / 4)
		buckets *= 2;
	return buckets - 1;
}

/* Widen eight bytes as the server does, by the platform's kind of char. */
static inline ScPairs
load_chars(const char *text)
{
	ScBytes bytes = sc_bytes_load(text);
	ScBytes twice = sc_bytes_zip(bytes, bytes, false);

	return CHAR_MIN < 0 ? (ScPairs) ((SignedPairs) twice >> 8)
						: (ScPairs) twice >> 8;
}

static inline ScPairs
servers_hashes(const char *text)
{
	return load_chars(text) << 6 ^ load_chars(text + 1) << 4 ^
		   load_chars(text + 2) << 2 ^ load_chars(text + 3);
}

/* Hash the four bytes at each of eight positions: 0, 2, 4 and so on. */
static inline ScPairs
hash_alternate(const char *text)
{
	ScPairs first = sc_pairs_times((ScPairs) sc_bytes_load(text), 0x9E37);

	return sc_pairs_times(first ^ first >> 7 ^
							  (ScPairs) sc_bytes_load(text + 2),
						  0x6A4D) >>
		   (16 - HASH_BITS);
}

/* Link the positions of a round, and note their buckets. */
static void
link_round(Encoder *e, int64_t start)
{
	static const SignedPairs steps = {0, 1, 2, 3, 4, 5, 6, 7};
	int64_t end = smaller(start + ROUND_BYTES, e->len);

	sc_assert(end <= SEGMENT_BYTES);
	for (int64_t pos = start; pos < end; pos += VECTOR_BYTES)
	{
		ScWords even = (ScWords) hash_alternate(e->text + pos);
		ScWords odd = (ScWords) hash_alternate(e->text + pos + 1);
		SignedPairs reach = steps + (int16_t) (pos - MAX_DISTANCE);
		SignedPairs links[2] = {0};
		ScPairs buckets[2];
		ScBytes linked;

		/* Stores limit this loop, so the links are collected in registers. */
#pragma GCC unroll 16
		for (int i = 0; i < VECTOR_BYTES; i++)
		{
			uint64_t four = i % 2 == 0 ? even[i / 8] : odd[i / 8];
			uint16_t hash = (uint16_t) (four >> 16 * (i / 2 % 4));

			links[i / 8][i % 8] = e->latest[hash];
			e->latest[hash] = (int16_t) (pos + i);
		}
		memcpy(&e->links[pos], links, sizeof(links));

		linked = sc_bytes_narrow((ScPairs) (links[0] >= reach) >> 8,
								 (ScPairs) (links[1] >= reach + 8) >> 8);
		sc_put((char *) &e->linked[(pos - start) / 8], sc_bytes_mask(linked),
			   2);

		buckets[0] = servers_hashes(e->text + pos) & (uint16_t) e->bucket_mask;
		buckets[1] = servers_hashes(e->text + pos + 8) &
					 (uint16_t) e->bucket_mask;
		memcpy(&e->buckets[pos], buckets, sizeof(buckets));
	}
}

/*
 * With three bytes left, the server looks in the bucket that has the number of
 * the first.  At most one fourth byte hashes to that, so we put it after the
 * end, and the position needs no special case.
 */
static void
complete_last_bytes(Encoder *e)
{
	char *last = e->text + e->len - MIN_MATCH;
	int bucket = load_chars(last)[0] & e->bucket_mask;

	last[MIN_MATCH] = (char) (servers_hashes(last)[0] ^ bucket);
	if ((servers_hashes(last)[0] & e->bucket_mask) == bucket)
		e->last_start++;
}

/* Begin a segment at "text", of which len bytes remain. */
static void
start_segment(Encoder *e, const char *text, size_t len)
{
	size_t size = sc_min(len, SEGMENT_BYTES + MAX_MATCH);

	memcpy(e->text, text, size);
	memset(e->text + size, 0, SC_PADDING);
	memset(e->latest, NO_LINK, sizeof(e->latest));
	memset(e->linked, 0, sizeof(e->linked));
	e->len = (int64_t) len;
	e->last_start = e->len - HASHED_BYTES;
	if (size == len)
		complete_last_bytes(e);
}

/* How many leading bytes are equal, up to VECTOR_BYTES? */
static SC_ALWAYS_INLINE int64_t
common_prefix(const char *a, const char *b)
{
	ScBytes equal = (ScBytes) (sc_bytes_load(a) == sc_bytes_load(b));

	return __builtin_ctzll(~(uint64_t) sc_bytes_mask(equal));
}

/* Return the length of a match, up to "most", or zero if it is too short. */
static SC_ALWAYS_INLINE int64_t
match_length(const char *here, const char *earlier, int64_t most)
{
	int64_t more = common_prefix(here, earlier);
	int64_t len = more;

	while (more == VECTOR_BYTES && len < most)
	{
		more = common_prefix(here + len, earlier + len);
		len += more;
	}
	return len < HASHED_BYTES ? 0 : smaller(len, most);
}

/* Count the positions from "start" to before "end" that are in a bucket. */
static size_t
count_in_bucket(const Encoder *e, uint16_t bucket, int64_t start, int64_t end)
{
	ScPairs counts = {0};
	size_t count = 0;

#pragma GCC unroll 4
	for (; start + VECTOR_PAIRS <= end; start += VECTOR_PAIRS)
		counts -= (ScPairs) ((ScPairs) sc_bytes_load(
								 (const char *) &e->buckets[start]) == bucket);
	for (; start < end; start++)
		count += e->buckets[start] == bucket;
	for (int i = 0; i < VECTOR_PAIRS; i++)
		count += counts[i];
	return count;
}

static inline bool
is_good_enough(int64_t len, size_t tried)
{
	sc_assert(tried > 0);
	return len >= good_enough[sc_min(tried, sizeof(good_enough)) - 1];
}

/* A match has its length above its position, so that a maximum selects both.
 */
#define MATCH(len, earlier) ((uint64_t) (len) << 16 | (earlier))
#define MATCH_LENGTH(match) ((int64_t) ((match) >> 16))
#define MATCH_POSITION(match) ((int64_t) ((match) &0xFFFF))

/*
 * Go on from the link "earlier", where the server may stop before the end of
 * its bucket.  What it has tried is counted only if that could matter.
 */
static uint64_t
find_good_match(const Encoder *e, int64_t pos, int64_t earlier, uint64_t best)
{
	int64_t most = smaller(e->len - pos, MAX_MATCH);
	int64_t counted = pos; /* the positions from this one on are in "tried" */
	size_t tried = 0;
	size_t uncounted = 0; /* the server has tried at least this many more */

	for (; earlier >= pos - MAX_DISTANCE; earlier = e->links[earlier])
	{
		int64_t len = match_length(e->text + pos, e->text + earlier, most);

		if (len > MATCH_LENGTH(best))
		{
			if (MATCH_LENGTH(best) > NEVER_ENOUGH)
			{
				tried += count_in_bucket(e, e->buckets[pos], earlier + 1,
										 counted);
				counted = earlier + 1;
				uncounted = 0;
				if (is_good_enough(MATCH_LENGTH(best), tried))
					break;
			}
			best = MATCH(len, earlier);
		}
		uncounted += len > 0;
		if (uncounted > 0 &&
			is_good_enough(MATCH_LENGTH(best), tried + uncounted))
			break;
	}
	return best;
}

/* Return the match that the server takes, or one of length zero. */
static SC_ALWAYS_INLINE uint64_t
find_match(const Encoder *e, int64_t pos)
{
	int64_t earlier = e->links[pos];
	uint64_t best = 0;

	if (sc_unlikely(e->len - pos < VECTOR_BYTES))
		return find_good_match(e, pos, earlier, 0);

	/* While no match is long, the only branch is that of the loop. */
	do
	{
		int64_t len = common_prefix(e->text + pos, e->text + earlier);

		if (sc_unlikely(len > NEVER_ENOUGH))
			return find_good_match(e, pos, earlier, 0);
		best = sc_max(best, MATCH(len, earlier));
		earlier = e->links[earlier];
	} while (earlier >= pos - MAX_DISTANCE);
	return MATCH_LENGTH(best) < HASHED_BYTES ? 0 : best;
}

/* Write sixteen literals, of which the caller keeps as many as it needs. */
static SC_ALWAYS_INLINE void
put_literals(Item *items, const char *text)
{
#pragma GCC unroll 4
	for (int i = 0; i < VECTOR_BYTES; i += 4)
	{
		ScBytes pairs = sc_bytes_zip(sc_bytes_load(text), (ScBytes){0},
									 i >= 8);

		sc_bytes_put((char *) (items + i),
					 sc_bytes_zip(pairs, (ScBytes){0}, i % 8 != 0));
	}
}

/*
 * Append the items that start from "pos" to the end of the round at "start".
 * Returns where the next item starts.
 */
static int64_t
parse_round(Encoder *e, int64_t start, int64_t pos)
{
	int64_t end = smaller(start + ROUND_BYTES, e->len);
	int64_t stop = smaller(end, e->last_start + 1);
	Item *items = e->items + e->nitems;

	sc_assert(e->nitems < GROUP_ITEMS && pos >= start);
	while (pos < stop)
	{
		uint64_t linked =
			sc_load((char *) &e->linked[(size_t) (pos - start) / 8], 8) >>
			(size_t) pos % 8;
		int64_t skip = smaller(__builtin_ctzll(linked | 1 << VECTOR_BYTES),
							   stop - pos);
		uint64_t match;
		bool found;

		put_literals(items, e->text + pos);
		items += skip;
		pos += skip;
		if (skip == VECTOR_BYTES || pos == stop)
			continue;

		match = find_match(e, pos);
		found = match != 0;
		*items = found ? (Item) (MATCH_LENGTH(match) << ITEM_LENGTH_SHIFT |
								 (pos - MATCH_POSITION(match))
									 << ITEM_DISTANCE_SHIFT)
					   : *items;
		items++;
		pos += MATCH_LENGTH(match) + !found;
	}
	for (; pos < end; pos++)
		*items++ = (uint8_t) e->text[pos];
	e->nitems = items - e->items;
	return pos;
}

/* This looks at the items of the first round. */
static bool
matches_early(const Encoder *e)
{
	for (size_t i = 0; i < sc_min(e->nitems, FIRST_MATCH_BEFORE); i++)
	{
		if (e->items[i] >> ITEM_LENGTH_SHIFT != 0)
			return true;
	}
	return false;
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
	SignedQuads is_match = len > 0;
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
	int64_t pos = 0;
	Encoder e;

	if (len < MIN_INPUT)
		return 0;
	e.bucket_mask = bucket_mask(len);
	e.out = dest;
	e.nitems = 0;
	start_segment(&e, source, len);

	for (int64_t start = 0; pos < e.len; start += ROUND_BYTES)
	{
		if (start == SEGMENT_BYTES)
		{
			int64_t shift = SEGMENT_BYTES - OVERLAP_BYTES;

			source += shift;
			pos -= shift;
			start_segment(&e, source, e.len - shift);
			for (start = 0; start < OVERLAP_BYTES; start += ROUND_BYTES)
				link_round(&e, start);
		}
		link_round(&e, start);
		pos = parse_round(&e, start, pos);
		if ((start == 0 && !matches_early(&e)) || !write_groups(&e, limit))
			return 0;
	}
	write_last_group(&e);
	return e.out < limit ? (size_t) (e.out - dest) : 0;
}

/*-------------------------------------------------------------------------
 *
 * pglz_decode.c
 *	  A faster decompressor for PostgreSQL's pglz format.
 *
 * The data is a series of groups.  A group has a control byte and up to eight
 * items, one for each of its bits from the lowest.  A clear bit stands for one
 * literal byte.  A set bit stands for a match, which repeats earlier output:
 *
 *	  byte 0: bits 8 to 11 of the distance, above the length less 3
 *	  byte 1: bits 0 to 7 of the distance
 *	  byte 2: only if that length is 18, a number to add to it
 *
 * Text compresses to short matches and literals in no order that a processor
 * could predict, so a loop that branches on each bit spends most of its time
 * recovering.  Ours treats both kinds alike: it chooses a place and a length
 * by arithmetic, and always copies one vector from there.
 *
 *-------------------------------------------------------------------------
 */
#include "toast/pglz_decode.h"

#define ITEMS_PER_GROUP 8
#define LONGEST_GROUP (1 + 3 * ITEMS_PER_GROUP)
#define SHORTEST_MATCH 3
#define EXTENDED_MATCH 18
#define LONGEST_DISTANCE 4095
#define VECTOR 16

_Static_assert(SC_PGLZ_DECODE_SLACK >= ITEMS_PER_GROUP * VECTOR,
			   "a whole group must be able to run past the end");

typedef struct Decoder
{
	const uint8_t *in;
	const uint8_t *in_end;
	uint8_t *start;
	size_t made; /* bytes of output so far */
	size_t size;
} Decoder;

static SC_ALWAYS_INLINE size_t
match_distance(const uint8_t *item)
{
	return (size_t) (item[0] & 0xF0) << 4 | item[1];
}

static SC_ALWAYS_INLINE size_t
match_length(const uint8_t *item)
{
	return (size_t) (item[0] & 0x0F) + SHORTEST_MATCH;
}

/* The two places may overlap, since all is loaded before any is stored. */
static SC_ALWAYS_INLINE void
copy_vector(uint8_t *to, const uint8_t *from)
{
	uint8_t vector[VECTOR];

	memcpy(vector, from, VECTOR);
	memcpy(to, vector, VECTOR);
}

/*
 * A match that is longer than its distance repeats a pattern.  Copying each
 * repetition from the one before would wait for every store, so we fill one
 * vector, and store it at steps of as many whole patterns as it holds.
 */
static void
repeat_pattern(uint8_t *to, size_t period, size_t len)
{
	uint8_t pattern[2 * VECTOR];
	uint8_t vector[VECTOR];
	size_t step = VECTOR - VECTOR % period;

	copy_vector(vector, to - period);
	for (size_t filled = 0; filled < VECTOR; filled += period)
		copy_vector(pattern + filled, vector);
	copy_vector(vector, pattern);
	for (size_t done = 0; done < len; done += step)
		copy_vector(to + done, vector);
}

/* Decode a match of any kind, with every check. */
static SC_ALWAYS_INLINE bool
decode_match(Decoder *decoder)
{
	size_t distance = match_distance(decoder->in);
	size_t len = match_length(decoder->in);
	uint8_t *to = decoder->start + decoder->made;

	decoder->in += 2;
	if (len == EXTENDED_MATCH)
		len += *decoder->in++;
	if (distance == 0 || distance > decoder->made ||
		decoder->made + len > decoder->size)
		return false;
	decoder->made += len;

	if (distance < VECTOR && distance < len)
		repeat_pattern(to, distance, len);
	else
	{
		/*
		 * The source stays the same, so that it is no store still under way.
		 */
		for (size_t done = 0; done < len; done += distance)
			memcpy(to + done, to - distance, sc_min(distance, len - done));
	}
	return true;
}

/*
 * Decode one item of a group that is known to be complete.  Only "near_start"
 * can a distance reach back before the output.
 */
static SC_ALWAYS_INLINE bool
decode_item(Decoder *decoder, size_t is_match, bool near_start)
{
	size_t mask = -is_match;
	size_t distance = match_distance(decoder->in);
	size_t match_len = match_length(decoder->in) & mask;
	uint8_t *to = decoder->start + decoder->made;
	uintptr_t from = (uintptr_t) decoder->in;

	/* A match needs care if it is long, overlaps itself or is damaged. */
	if (sc_unlikely(match_len > VECTOR) || sc_unlikely(distance < match_len) ||
		(near_start && sc_unlikely((distance & mask) > decoder->made)))
		return decode_match(decoder);

	from ^= (from ^ ((uintptr_t) to - distance)) & mask;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): a choice without a branch */
	copy_vector(to, (const uint8_t *) from);
	decoder->in += 1 + is_match;
	decoder->made += match_len + 1 + mask;
	return true;
}

/* Decode whole groups for as long as the output is shorter than "until". */
static SC_ALWAYS_INLINE bool
decode_groups(Decoder *decoder, size_t until, bool near_start)
{
	while (decoder->in_end - decoder->in >= LONGEST_GROUP &&
		   decoder->made < until)
	{
		size_t control = *decoder->in++;

#pragma GCC unroll 8
		for (int i = 0; i < ITEMS_PER_GROUP; i++)
		{
			if (!decode_item(decoder, control >> i & 1, near_start))
				return false;
		}
	}
	return true;
}

/* Decode a group that the input may end in. */
static SC_ALWAYS_INLINE bool
decode_final_group(Decoder *decoder)
{
	unsigned control = *decoder->in++;

	for (int i = 0; i < ITEMS_PER_GROUP && decoder->in < decoder->in_end; i++)
	{
		if ((control >> i & 1) == 0)
			decoder->start[decoder->made++] = *decoder->in++;
		else if (!decode_match(decoder))
			return false;
	}
	return true;
}

bool
sc_pglz_decode(const char *source, size_t len, char *dest, size_t size)
{
	Decoder decoder = {.in = (const uint8_t *) source,
					   .in_end = (const uint8_t *) source + len,
					   .start = (uint8_t *) dest,
					   .size = size};

	if (!decode_groups(&decoder, sc_min(size, LONGEST_DISTANCE), true) ||
		!decode_groups(&decoder, size, false))
		return false;
	while (decoder.in < decoder.in_end && decoder.made < size)
	{
		if (!decode_final_group(&decoder))
			return false;
	}
	return decoder.in == decoder.in_end && decoder.made == size;
}

/*-------------------------------------------------------------------------
 *
 * utf8.h
 *	  Validate UTF-8.
 *
 * Whether a byte is in error depends only on itself and the three bytes before
 * it.  Those are simply loaded again from lower addresses, so that no state
 * passes from block to block.  The valid prefix ends at the first byte in
 * error, less any character that is left unfinished there.
 *
 * The rules are those of RFC 3629, except that PostgreSQL also forbids NUL:
 *
 * first    second   then
 * 01..7F
 * C2..DF   80..BF
 * E0       A0..BF   80..BF           (less would be overlong)
 * ED       80..9F   80..BF           (more would be a surrogate)
 * E1..EF   80..BF   80..BF
 * F0       90..BF   80..BF 80..BF    (less would be overlong)
 * F1..F3   80..BF   80..BF 80..BF
 * F4       80..8F   80..BF 80..BF    (more would pass U+10FFFF)
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_KERNEL_UTF8_H
#define SC_KERNEL_UTF8_H

#include "kernel/block.h"

#define LOOK_BACK 3

#ifdef HAS_SHUFFLE

/*
 * This is the "lookup" algorithm of simdjson, which John Keiser and Daniel
 * Lemire describe in "Validating UTF-8 In Less Than One Instruction Per Byte".
 *
 * Nearly every error shows in a pair of neighbouring bytes, and only three
 * nibbles of the pair matter: both of the first byte and the high one of the
 * second.  Each kind of faulty pair can be written as three sets, one for each
 * of those nibbles, and gets a bit.  A table for each nibble holds the bits of
 * the kinds whose set contains that nibble.  So the AND of three lookups
 * leaves a bit set exactly if the pair is of that kind:
 *
 *	pair ED A0, the start of a surrogate
 *	first high    E   CUT_SHORT OVERLONG_3 SURROGATE
 *	first low     D   CUT_SHORT NO_LEAD SURROGATE BAD_4_LOW BAD_4_HIGH ...
 *	second high   A   NO_LEAD OVERLONG_2 SURROGATE BAD_4_HIGH CONTINUED
 *	AND               SURROGATE
 *
 * A byte has room for only eight kinds.  That is why the overlong four-byte
 * forms share BAD_4_LOW with some of those that are too large.
 */
enum
{
	CUT_SHORT = 0x01,  /* a lead byte without a continuation */
	NO_LEAD = 0x02,	   /* a continuation after an ASCII byte */
	OVERLONG_2 = 0x04, /* two bytes for what fits in one */
	OVERLONG_3 = 0x08, /* three bytes for what fits in two */
	SURROGATE = 0x10,  /* U+D800 to U+DFFF */
	BAD_4_LOW = 0x20,  /* four bytes for what fits in three, or too large */
	BAD_4_HIGH = 0x40, /* the other code points above U+10FFFF */
	CONTINUED = 0x80   /* two continuations, which may be right; see below */
};

/* A set of nibbles has a bit for each. */
#define NIBBLE(n) (1 << (n))
#define NIBBLES(from, to) (2 * NIBBLE(to) - NIBBLE(from))
#define ANY_NIBBLE NIBBLES(0x0, 0xF)

/* These are the high nibbles of the three classes of bytes. */
#define ASCII_HIGH NIBBLES(0x0, 0x7)
#define TAIL_HIGH NIBBLES(0x8, 0xB)
#define LEAD_HIGH NIBBLES(0xC, 0xF)

/* clang-format off */

/*
 * The kinds that nibble n can be part of.  "pick" selects one of the columns:
 * the first byte's high nibble, its low nibble, or the second's high nibble.
 */
#define FAULTS(pick, n) ( \
	RULE(n, CUT_SHORT,  pick(LEAD_HIGH,   ANY_NIBBLE,        ~TAIL_HIGH)) | \
	RULE(n, NO_LEAD,    pick(ASCII_HIGH,  ANY_NIBBLE,        TAIL_HIGH)) | \
	RULE(n, OVERLONG_2, pick(NIBBLE(0xC), NIBBLES(0, 1),     TAIL_HIGH)) | \
	RULE(n, OVERLONG_3, pick(NIBBLE(0xE), NIBBLE(0),         NIBBLES(8, 9))) | \
	RULE(n, SURROGATE,  pick(NIBBLE(0xE), NIBBLE(0xD),       NIBBLES(0xA, 0xB))) | \
	RULE(n, BAD_4_LOW,  pick(NIBBLE(0xF), ~NIBBLES(1, 4),    NIBBLE(8))) | \
	RULE(n, BAD_4_HIGH, pick(NIBBLE(0xF), NIBBLES(4, 0xF),   NIBBLES(9, 0xB))) | \
	RULE(n, CONTINUED,  pick(TAIL_HIGH,   ANY_NIBBLE,        TAIL_HIGH)))

#define RULE(n, kind, set) ((kind) * (((set) & NIBBLE(n)) != 0))

#define FAULT_TABLE(pick) { \
	FAULTS(pick, 0x0), FAULTS(pick, 0x1), FAULTS(pick, 0x2), FAULTS(pick, 0x3), \
	FAULTS(pick, 0x4), FAULTS(pick, 0x5), FAULTS(pick, 0x6), FAULTS(pick, 0x7), \
	FAULTS(pick, 0x8), FAULTS(pick, 0x9), FAULTS(pick, 0xA), FAULTS(pick, 0xB), \
	FAULTS(pick, 0xC), FAULTS(pick, 0xD), FAULTS(pick, 0xE), FAULTS(pick, 0xF)}

/* clang-format on */

#define FIRST_HIGH(first_high, first_low, second_high) (first_high)
#define FIRST_LOW(first_high, first_low, second_high) (first_low)
#define SECOND_HIGH(first_high, first_low, second_high) (second_high)

static const uint8_t faults_by_first_high[16] = FAULT_TABLE(FIRST_HIGH);
static const uint8_t faults_by_first_low[16] = FAULT_TABLE(FIRST_LOW);
static const uint8_t faults_by_second_high[16] = FAULT_TABLE(SECOND_HIGH);

/*
 * Find the bytes in error.  Two continuations in a row are required, and only
 * allowed, where the second is the third or fourth byte of a character: two
 * bytes after a lead of E0 or more, or three after one of F0 or more.  The
 * saturating subtractions leave the top bit set exactly there.  That bit is
 * CONTINUED, so one comparison checks both it and that no other fault is set.
 */
KERNEL_INLINE Match
utf8_errors(const char *src)
{
	Vec v = vec_load(src);
	Vec before = vec_load(src - 1);
	Vec faults = vec_lookup(faults_by_first_high, vec_shift_right(before, 4)) &
				 vec_lookup(faults_by_first_low, before & vec_splat(0x0F)) &
				 vec_lookup(faults_by_second_high, vec_shift_right(v, 4));
	Vec third = vec_subtract_or_zero(vec_load(src - 2),
									 vec_splat(0xE0 - CONTINUED));
	Vec fourth = vec_subtract_or_zero(vec_load(src - 3),
									  vec_splat(0xF0 - CONTINUED));

	return ~vec_eq(faults, (third | fourth) & vec_splat(CONTINUED)) |
		   vec_is(v, 0);
}

#else

/*
 * Without a byte shuffle, the rules are tested one by one.  A byte must be a
 * continuation exactly if no character may start at it.  C0, C1 and F5 to FF
 * never occur, and four lead bytes narrow the range of the byte after them.
 */
KERNEL_INLINE Match
utf8_errors(const char *src)
{
	Vec v = vec_load(src);
	Vec before = vec_load(src - 1);
	Match may_start = vec_below(before, 0xC0) &
					  vec_below(vec_load(src - 2), 0xE0) &
					  vec_below(vec_load(src - 3), 0xF0);
	Match continues = vec_is(v & vec_splat(0xC0), 0x80);
	Match under_a0 = vec_below(v, 0xA0);
	Match under_90 = vec_below(v, 0x90);

	return ~((may_start ^ continues) & vec_below(v, 0xF5)) | vec_is(v, 0) |
		   vec_is(v & vec_splat(0xFE), 0xC0) |
		   (vec_is(before, 0xE0) & under_a0) |
		   (vec_is(before, 0xED) & ~under_a0) |
		   (vec_is(before, 0xF0) & under_90) |
		   (vec_is(before, 0xF4) & ~under_90);
}

#endif /* HAS_SHUFFLE */

/* Match the bytes of a block that are not ASCII, or are NUL. */
KERNEL_INLINE void
match_unplain(const char *src, Match *matches)
{
	UNROLLED
	for (size_t i = 0; i < BLOCK_VECS; i++)
		matches[i] = ~vec_is_ascii(vec_load(src + i * VEC_SIZE));
}

/*
 * Return the mask of a block's bytes in error.  The LOOK_BACK bytes before the
 * block must be readable.
 */
KERNEL_INLINE uint64_t
block_utf8_errors(const char *src)
{
	Match matches[BLOCK_VECS];

	/*
	 * Most blocks are ASCII, and then only a character that the previous block
	 * left unfinished could be wrong.
	 */
	match_unplain(src, matches);
	if (!block_any(matches) && (uint8_t) src[-1] < 0x80)
		return 0;

	UNROLLED
	for (size_t i = 0; i < BLOCK_VECS; i++)
		matches[i] = utf8_errors(src + i * VEC_SIZE);
	return sc_unlikely(block_any(matches)) ? block_bits(matches) : 0;
}

/*
 * Nothing before the buffer may be read, so its first block is checked in a
 * copy that has spaces in front.
 */
KERNEL_INLINE uint64_t
first_block_utf8_errors(const char *data, size_t len)
{
	char copy[LOOK_BACK + BLOCK_SIZE];
	Match matches[BLOCK_VECS];

	match_unplain(data, matches);
	if ((block_bits(matches) & first_bytes(sc_min(len, BLOCK_SIZE))) == 0)
		return 0;
	memset(copy, ' ', LOOK_BACK);
	memcpy(copy + LOOK_BACK, data, BLOCK_SIZE);
	return block_utf8_errors(copy + LOOK_BACK);
}

/*
 * Shorten a prefix without errors, if it ends within a character.  It does if
 * one of its last three bytes is the lead of more bytes than are left.
 */
KERNEL_INLINE size_t
whole_characters(const char *data, size_t len)
{
	static const uint8_t least_lead[LOOK_BACK] = {0xC0, 0xE0, 0xF0};

	for (size_t back = 1; back <= sc_min(len, LOOK_BACK); back++)
	{
		if ((uint8_t) data[len - back] >= least_lead[back - 1])
			return len - back;
	}
	return len;
}

/*
 * This is ScKernel.validate_utf8.  The last block reaches into the padding, so
 * errors beyond len are ignored.
 */
KERNEL_FUNCTION size_t
validate_utf8(const char *data, size_t len)
{
	size_t pos = 0;
	uint64_t errors;

	if (len == 0)
		return 0;
	errors = first_block_utf8_errors(data, len);
	while (errors == 0 && len - pos > BLOCK_SIZE)
	{
		pos += BLOCK_SIZE;
		errors = block_utf8_errors(data + pos);
	}
	if (errors != 0)
		len = sc_min(len, pos + first_bit(errors));
	return whole_characters(data, len);
}

#endif /* SC_KERNEL_UTF8_H */

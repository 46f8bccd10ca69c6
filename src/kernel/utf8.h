/*-------------------------------------------------------------------------
 *
 * utf8.h
 *	  Validate UTF-8.
 *
 * A byte is judged by itself and the three before it, which are simply loaded
 * again from lower addresses, so blocks carry no state.  The valid prefix ends
 * at the first byte in error, less any character left unfinished there.
 *
 * The rules are those of RFC 3629, and NUL is an error too:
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
 * The method of Keiser and Lemire.  Each fault of a pair of bytes has a bit.
 * Three nibbles of the pair each look up the faults that they could be part
 * of, and a fault is real if all three agree.
 */
enum
{
	CUT_SHORT = 0x01,  /* C0..FF, then no continuation */
	UNLED = 0x02,	   /* 00..7F, then a continuation */
	OVERLONG_2 = 0x04, /* C0..C1 80..BF */
	OVERLONG_3 = 0x08, /* E0 80..9F */
	SURROGATE = 0x10,  /* ED A0..BF */
	BAD_4_LOW = 0x20,  /* F0 or F5..FF, then 80..8F */
	BAD_4_HIGH = 0x40, /* F4..FF 90..BF */
	CONTINUED = 0x80, /* two continuations: right for a third or fourth byte */

	ANY_LOW = CUT_SHORT | UNLED | CONTINUED,
	PAST_F4 = ANY_LOW | BAD_4_LOW | BAD_4_HIGH,
	ANY_TAIL = UNLED | OVERLONG_2 | CONTINUED
};

/* clang-format off */
static const uint8_t faults_by_first_high[16] = {
	UNLED, UNLED, UNLED, UNLED, UNLED, UNLED, UNLED, UNLED,
	CONTINUED, CONTINUED, CONTINUED, CONTINUED,
	[0xC] = CUT_SHORT | OVERLONG_2,
	[0xD] = CUT_SHORT,
	[0xE] = CUT_SHORT | OVERLONG_3 | SURROGATE,
	[0xF] = CUT_SHORT | BAD_4_LOW | BAD_4_HIGH,
};

static const uint8_t faults_by_first_low[16] = {
	[0x0] = ANY_LOW | OVERLONG_2 | OVERLONG_3 | BAD_4_LOW,
	[0x1] = ANY_LOW | OVERLONG_2,
	ANY_LOW, ANY_LOW,
	[0x4] = ANY_LOW | BAD_4_HIGH,
	PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4,
	[0xD] = PAST_F4 | SURROGATE,
	PAST_F4, PAST_F4,
};

static const uint8_t faults_by_second_high[16] = {
	CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
	CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
	[0x8] = ANY_TAIL | OVERLONG_3 | BAD_4_LOW,
	[0x9] = ANY_TAIL | OVERLONG_3 | BAD_4_HIGH,
	[0xA] = ANY_TAIL | SURROGATE | BAD_4_HIGH,
	[0xB] = ANY_TAIL | SURROGATE | BAD_4_HIGH,
	CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
};
/* clang-format on */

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

/* The same by comparisons. */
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

/* The bytes that are not ASCII, or are NUL. */
KERNEL_INLINE void
match_unplain(const char *src, Match *matches)
{
	UNROLLED
	for (size_t i = 0; i < BLOCK_VECS; i++)
		matches[i] = ~vec_is_ascii(vec_load(src + i * VEC_SIZE));
}

/* The errors in a block.  The LOOK_BACK bytes before it must be readable. */
KERNEL_INLINE uint64_t
block_utf8_errors(const char *src)
{
	Match matches[BLOCK_VECS];

	match_unplain(src, matches);
	if (!block_any(matches) && (uint8_t) src[-1] < 0x80)
		return 0;

	UNROLLED
	for (size_t i = 0; i < BLOCK_VECS; i++)
		matches[i] = utf8_errors(src + i * VEC_SIZE);
	return sc_unlikely(block_any(matches)) ? block_bits(matches) : 0;
}

/*
 * Nothing may be read before the first block, so that one is checked in a
 * copy.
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

/* Shorten a prefix without errors, if it ends within a character. */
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

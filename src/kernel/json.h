/*-------------------------------------------------------------------------
 *
 * json.h
 *	  Finding the tokens of JSON text.
 *
 * This is the first stage of simdjson (Langdale and Lemire, "Parsing Gigabytes
 * of JSON per Second", 2019), with one change.  A string yields more than its
 * opening quote: also each escape, each control character, and the closing
 * quote.  A parser thus learns a string's length without reading it, and sees
 * from the very next token whether the string can be copied as it is.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_KERNEL_JSON_H
#define SC_KERNEL_JSON_H

#include "kernel/protect.h"
#include "kernel/split.h"

/* Braces and square brackets, which differ only in the bit 0x20. */
KERNEL_INLINE uint64_t
find_brackets(const Block *block)
{
	Block folded;

	UNROLLED
	for (size_t i = 0; i < BLOCK_VECS; i++)
		folded.part[i] = block->part[i] | vec_splat(0x20);
	return block_find_set(&folded, (ByteSet){2, {'{', '}'}});
}

KERNEL_INLINE uint64_t
find_controls(const Block *block)
{
	Match matches[BLOCK_VECS];

	UNROLLED
	for (size_t i = 0; i < BLOCK_VECS; i++)
		matches[i] = vec_below(block->part[i], ' ');
	return block_bits(matches);
}

/*
 * The tokens among the first n bytes of a block.  A "word" is a run of bytes
 * outside strings that mean nothing by themselves, such as a number or true.
 *
 *	text      {"a\"b": [12, null]}
 *	escapers  ...1................
 *	quotes    .1....1.............
 *	inside    .11111..............
 *	marks     1......1.1..1.....11
 *	words     ..........11..1111..
 *	result    11.1..11.11.1.1...11
 */
KERNEL_INLINE uint64_t
find_json_tokens(const Block *block, size_t n, ScJsonCarry *carry)
{
	uint64_t escapers = find_escapers(block_find(block, '\\'),
									  carry->escaping);
	uint64_t escaped = following(escapers, n, &carry->escaping);
	uint64_t quotes = block_find(block, '"') & ~escaped;
	uint64_t inside = prefix_xor(quotes) ^ -carry->inside;
	uint64_t controls = find_controls(block);
	uint64_t blanks = block_find(block, ' ');
	uint64_t marks = find_brackets(block) | controls |
					 block_find_set(block, (ByteSet){2, {':', ','}});
	uint64_t words;

	/* Any other control character stays a token, which no parser expects. */
	if (controls != 0)
		blanks |= block_find_set(block, (ByteSet){3, {'\t', '\n', '\r'}});

	carry->inside = last_bit(inside, n);
	words = ~(inside | quotes | marks | blanks);
	words &= ~following(words, n, &carry->in_word);
	return (quotes | words | (inside & (escapers | controls)) |
			(marks & ~inside & ~blanks)) &
		   first_bytes(n);
}

KERNEL_FUNCTION size_t
index_json(const char *data, size_t start, size_t stop, ScJsonCarry *carry,
		   uint32_t *tokens)
{
	ScJsonCarry state = *carry;
	size_t count = 0;

	for (size_t pos = start; pos < stop; pos += BLOCK_SIZE)
	{
		Block block = block_load(data + pos);
		uint64_t found =
			find_json_tokens(&block, sc_min(stop - pos, BLOCK_SIZE), &state);

		write_positions(tokens + count, (uint32_t) pos, found);
		count += count_bits(found);
	}
	*carry = state;
	return count;
}

#endif /* SC_KERNEL_JSON_H */

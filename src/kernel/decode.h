/*-------------------------------------------------------------------------
 *
 * decode.h
 *	  Turn a field into its value: remove CSV quotes, or undo text escapes.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_KERNEL_DECODE_H
#define SC_KERNEL_DECODE_H

#include "kernel/move.h"
#include "kernel/protect.h"

/*
 * Return the bytes of a block that are syntax rather than data, given that
 * "left" bytes of the field remain.  Of a doubled quote, the second stays.  An
 * escape is dropped only inside quotes, and only before a quote or an escape,
 * which for the block's last byte takes a look into the next block.
 *
 *	text     "a""b"c       "a\"b\c"\d
 *	result   1.1..1.       1.1....1..
 */
KERNEL_INLINE uint64_t
quoting_bytes(const ScDialect *dialect, const Quoting *q, const char *src,
			  size_t left)
{
	uint64_t before_special = (q->quotes | q->escapes) >> 1;

	if (dialect->escape == dialect->quote)
		return q->toggles & ~q->after_close;
	if (left > BLOCK_SIZE && (src[BLOCK_SIZE] == dialect->quote ||
							  src[BLOCK_SIZE] == dialect->escape))
		before_special |= (uint64_t) 1 << 63;
	return q->toggles | (q->escapers & q->inside & before_special);
}

/*
 * The dialect is passed by value, so that the constants in it can fold away.
 */
KERNEL_INLINE size_t
unquote_with(ScDialect dialect, const char *field, size_t len, char *dest)
{
	QuoteCarry carry = {0};
	char *out = dest;

	for (size_t pos = 0; pos < len; pos += BLOCK_SIZE)
	{
		size_t n = sc_min(len - pos, BLOCK_SIZE);
		Block block = block_load(field + pos);
		Quoting q = find_quotes(&dialect, &block, n);

		if ((q.quotes | q.escapes) == 0)
		{
			block_store(out, &block);
			out += n;
			carry.closed = carry.escaping = 0;
			continue;
		}
		follow_quotes(&dialect, &q, pos == 0, BLOCK_SIZE, &carry);
		out = compress(out, field + pos,
					   quoting_bytes(&dialect, &q, field + pos, len - pos), n);
	}
	return (size_t) (out - dest);
}

/*
 * This is ScKernel.unquote.  Standard CSV gets a copy of the loop to itself,
 * which has no code for a separate escape byte.
 */
KERNEL_FUNCTION size_t
unquote_field(const ScDialect *dialect, const char *field, size_t len,
			  char *dest)
{
	char quote = dialect->quote;

	if (dialect->protection == SC_PROTECT_QUOTES && dialect->escape == quote)
		return unquote_with((ScDialect){.protection = SC_PROTECT_QUOTES,
										.quote = quote,
										.escape = quote},
							field, len, dest);
	return unquote_with(*dialect, field, len, dest);
}

/* This is how far the decoding of a field in text format has come. */
typedef struct Unescaper
{
	const char *src;
	const char *end;
	char *out;
	bool suspect;
} Unescaper;

/* Return the value of a hexadecimal digit, or 16 for any other byte. */
KERNEL_INLINE unsigned
digit_value(char c)
{
	unsigned digit = (uint8_t) c - (unsigned) '0';
	unsigned letter = ((uint8_t) c | 0x20U) - 'a';

	return digit < 10 ? digit : letter < 6 ? letter + 10 : 16;
}

KERNEL_INLINE bool
at_digit(const Unescaper *u, unsigned base)
{
	return u->src < u->end && digit_value(*u->src) < base;
}

/*
 * Take up to two more digits of an octal or hex escape.  Like built-in COPY,
 * we keep only the low byte of a larger number.  The input was validated
 * before this byte existed, so one that could break the encoding is noted.
 */
KERNEL_INLINE uint8_t
finish_number(Unescaper *u, unsigned value, unsigned base)
{
	for (int i = 0; i < 2 && at_digit(u, base); i++)
		value = value * base + digit_value(*u->src++);
	value &= 0xFF;
	u->suspect |= value == 0 || value >= 0x80;
	return (uint8_t) value;
}

/* Decode what follows a backslash. */
KERNEL_INLINE uint8_t
take_escape(Unescaper *u)
{
	/*
	 * XOR with its entry turns a letter into its control character.  All other
	 * entries are zero, since other bytes stand for themselves.
	 */
	static const uint8_t changes[256] = {
		['b'] = 'b' ^ '\b', ['f'] = 'f' ^ '\f', ['n'] = 'n' ^ '\n',
		['r'] = 'r' ^ '\r', ['t'] = 't' ^ '\t', ['v'] = 'v' ^ '\v',
	};
	uint8_t c = (uint8_t) *u->src++;

	sc_assert(u->src <= u->end);
	if (sc_unlikely(c >= '0' && c <= '7'))
		return finish_number(u, c - '0', 8);
	if (sc_unlikely(c == 'x') && at_digit(u, 16))
		return finish_number(u, 0, 16);
	return c ^ changes[c];
}

/*
 * Decode n bytes, one escape at a time.  A number's digits may reach beyond
 * those bytes.  They cannot hide a later escaper, since no digit is one.
 */
KERNEL_INLINE void
unescape_runs(Unescaper *u, uint64_t escapers, size_t n)
{
	const char *start = u->src;

	for (; escapers != 0; escapers &= escapers - 1)
	{
		const char *backslash = start + first_bit(escapers);

		u->out = copy_run(u->out, u->src, (size_t) (backslash - u->src));
		u->src = backslash + 1;
		*u->out++ = (char) take_escape(u);
	}
	if (u->src < start + n)
	{
		u->out = copy_run(u->out, u->src, (size_t) (start + n - u->src));
		u->src = start + n;
	}
}

#ifdef HAS_SHUFFLE

/*
 * A shuffle can look up only 16 entries, but bits 1 to 4 are enough to tell
 * the six letters apart.  Other bytes share their slots, so a second table
 * says which letter a slot is for.
 */
#define LETTER_SLOT(c) (((c) >> 1) & 0x0F)

/* Replace each escaped letter by its control character. */
KERNEL_INLINE Vec
letters_to_controls(Vec v, Match escaped)
{
	/* An unused slot holds 0, which can only match in slot 0 and stay 0. */
	static const uint8_t letters[16] = {
		[LETTER_SLOT('b')] = 'b', [LETTER_SLOT('f')] = 'f',
		[LETTER_SLOT('n')] = 'n', [LETTER_SLOT('r')] = 'r',
		[LETTER_SLOT('t')] = 't', [LETTER_SLOT('v')] = 'v',
	};
	static const uint8_t controls[16] = {
		[LETTER_SLOT('b')] = '\b', [LETTER_SLOT('f')] = '\f',
		[LETTER_SLOT('n')] = '\n', [LETTER_SLOT('r')] = '\r',
		[LETTER_SLOT('t')] = '\t', [LETTER_SLOT('v')] = '\v',
	};
	Vec slot = vec_shift_right(v, 1) & vec_splat(0x0F);

	return vec_select(escaped & vec_eq(v, vec_lookup(letters, slot)),
					  vec_lookup(controls, slot), v);
}

/*
 * Decode n bytes without a loop over the escapes: change the escaped letters
 * where they stand, and then drop the backslashes.  Returns false, having
 * consumed nothing, if there is an octal or hex escape, whose length varies.
 */
KERNEL_INLINE bool
unescape_at_once(Unescaper *u, const Block *block, uint64_t escapers, size_t n)
{
	Match numbers[BLOCK_VECS];
	char decoded[BLOCK_SIZE];

	UNROLLED
	for (size_t i = 0; i < BLOCK_VECS; i++)
	{
		Vec v = block->part[i];
		Match escaped = match_from_bits(escapers << 1 >> (i * VEC_SIZE));

		numbers[i] = escaped &
					 (vec_is(v & vec_splat(0xF8), '0') | vec_is(v, 'x'));
		vec_store(decoded + i * VEC_SIZE, letters_to_controls(v, escaped));
	}
	if (block_any(numbers))
		return false;
	u->out = compress(u->out, decoded, escapers, n);
	u->src += n;
	return true;
}

#endif /* HAS_SHUFFLE */

/*
 * Decode up to one block by the cheapest method that suits it.  A block never
 * ends within an escape, so nothing is carried to the next.
 */
KERNEL_INLINE void
unescape_block(Unescaper *u)
{
	size_t n = sc_min((size_t) (u->end - u->src), BLOCK_SIZE);
	Block block = block_load(u->src);
	uint64_t backslashes = block_find(&block, '\\') & first_bytes(n);
	uint64_t escapers = find_escapers(backslashes, 0);

	if (escapers == 0)
	{
		block_store(u->out, &block);
		u->out += n;
		u->src += n;
		return;
	}

	/*
	 * A backslash in the last place is left for the next block.  If it is all
	 * that remains of the field, built-in COPY drops it.
	 */
	if (last_bit(escapers, n))
	{
		escapers ^= (uint64_t) 1 << --n;
		if (n == 0)
		{
			u->src = u->end;
			return;
		}
	}

	/* If only backslashes are escaped, no byte changes. */
	if ((escapers << 1 & ~backslashes) == 0)
	{
		u->out = compress(u->out, u->src, escapers, n);
		u->src += n;
		return;
	}
#ifdef HAS_SHUFFLE
	if (unescape_at_once(u, &block, escapers, n))
		return;
#endif
	unescape_runs(u, escapers, n);
}

/* This is ScKernel.unescape. */
KERNEL_FUNCTION size_t
unescape_field(const char *field, size_t len, char *dest, bool *suspect)
{
	Unescaper u = {.src = field, .end = field + len, .out = dest};

	while (u.src < u.end)
		unescape_block(&u);
	if (u.suspect)
		*suspect = true;
	return (size_t) (u.out - dest);
}

#endif /* SC_KERNEL_DECODE_H */

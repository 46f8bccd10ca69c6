/*-------------------------------------------------------------------------
 *
 * encode.h
 *	  Turn a value into a field: add CSV quotes, or text escapes.
 *
 * Most values are short and need neither.  The entry points settle those with
 * one vector and no stack frame, and leave the rest to functions of their own.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_KERNEL_ENCODE_H
#define SC_KERNEL_ENCODE_H

#include "kernel/move.h"

/* Is none of the first len bytes of a vector matched? */
KERNEL_INLINE bool
none_among(Match match, size_t len)
{
	sc_assert(len < VEC_SIZE);
	return (match_bits(match) & (((uint64_t) 1 << len) - 1)) == 0;
}

/*
 * Put the value in quotes, with an escape before each quote or escape in it.
 */
KERNEL_FUNCTION char *
quote_always(const ScDialect *dialect, const char *value, size_t len,
			 char *dest)
{
	char quote = dialect->quote;
	char escape = dialect->escape;

	*dest++ = quote;
	for (size_t pos = 0; pos < len; pos += BLOCK_SIZE)
	{
		size_t n = sc_min(len - pos, BLOCK_SIZE);
		Block block = block_load(value + pos);
		uint64_t marks = block_find_set(&block,
										(ByteSet){2, {quote, escape}}) &
						 first_bytes(n);

		if (marks == 0)
		{
			block_store(dest, &block);
			dest += n;
		}
		else
			dest = expand(dest, value + pos, marks, n, escape);
	}
	*dest++ = quote;
	return dest;
}

KERNEL_INLINE ByteSet
bytes_to_quote(const ScDialect *dialect)
{
	return (ByteSet){4, {dialect->delimiter[0], dialect->quote, '\n', '\r'}};
}

/*
 * Copy a long value while looking for a reason to quote it, and start over if
 * there is one.  That reads a value only once when it needs no quotes, and
 * most that do need them show it early.
 */
KERNEL_FUNCTION char *
quote_if_needed(const ScDialect *dialect, const char *value, size_t len,
				char *dest)
{
	ByteSet special = bytes_to_quote(dialect);
	size_t pos = 0;
	Block block;

	sc_assert(len > 0);
	for (; len - pos > BLOCK_SIZE; pos += BLOCK_SIZE)
	{
		block = block_load(value + pos);
		if (block_holds(&block, special))
			return quote_always(dialect, value, len, dest);
		block_store(dest + pos, &block);
	}
	block = block_load(value + pos);
	if ((block_find_set(&block, special) & first_bytes(len - pos)) != 0)
		return quote_always(dialect, value, len, dest);
	block_store(dest + pos, &block);
	return dest + len;
}

/* This is ScKernel.quote. */
KERNEL_FUNCTION char *
quote_value(const ScDialect *dialect, const char *value, size_t len,
			bool force, char *dest)
{
	Vec v;

	if (force)
		return quote_always(dialect, value, len, dest);
	if (len >= VEC_SIZE)
		return quote_if_needed(dialect, value, len, dest);
	v = vec_load(value);
	if (!none_among(vec_in(v, bytes_to_quote(dialect)), len))
		return quote_always(dialect, value, len, dest);
	vec_store(dest, v);
	return dest + len;
}

/* For each byte under 16, this is what would follow its backslash. */
static const uint8_t control_letters[16] = {
	0, 1, 2, 3, 4, 5, 6, 7, 'b', 't', 'n', 'v', 'f', 'r', 14, 15,
};

/*
 * Match the bytes that text format escapes.  The controls from \b to \r are 8
 * to 13, and become 0 to 5 when bit 3 is flipped, so one comparison finds all
 * six.
 */
KERNEL_INLINE Match
vec_needs_escape(Vec v, char delimiter)
{
	return vec_below(v ^ vec_splat('\b'), 6) |
		   vec_in(v, (ByteSet){2, {'\\', delimiter}});
}

/*
 * Put a backslash before each marked byte, and spell marked controls as
 * letters.  The shuffle respells every byte under 16, which is right because
 * the table maps the others to themselves.
 */
KERNEL_INLINE char *
escape_block(char *dest, const char *src, uint64_t marks, size_t n)
{
#ifdef HAS_SHUFFLE
	char spelled[BLOCK_SIZE];

	UNROLLED
	for (size_t i = 0; i < BLOCK_SIZE; i += VEC_SIZE)
	{
		Vec v = vec_load(src + i);

		vec_store(spelled + i,
				  vec_select(vec_below(v, 16),
							 vec_lookup(control_letters, v & vec_splat(0x0F)),
							 v));
	}
	return expand(dest, spelled, marks, n, '\\');
#else
	return expand_runs(dest, src, marks, n, '\\', control_letters);
#endif
}

KERNEL_FUNCTION char *
escape_blocks(char delimiter, const char *value, size_t len, char *dest)
{
	for (size_t pos = 0; pos < len; pos += BLOCK_SIZE)
	{
		size_t n = sc_min(len - pos, BLOCK_SIZE);
		Block block = block_load(value + pos);
		Match matches[BLOCK_VECS];
		uint64_t marks = 0;

		UNROLLED
		for (size_t i = 0; i < BLOCK_VECS; i++)
			matches[i] = vec_needs_escape(block.part[i], delimiter);
		if (n < BLOCK_SIZE || block_any(matches))
			marks = block_bits(matches) & first_bytes(n);

		if (marks == 0)
		{
			block_store(dest, &block);
			dest += n;
		}
		else
			dest = escape_block(dest, value + pos, marks, n);
	}
	return dest;
}

/* This is ScKernel.escape. */
KERNEL_FUNCTION char *
escape_value(const ScDialect *dialect, const char *value, size_t len,
			 char *dest)
{
	char delimiter = dialect->delimiter[0];
	Vec v = vec_load(value);

	if (len >= VEC_SIZE || !none_among(vec_needs_escape(v, delimiter), len))
		return escape_blocks(delimiter, value, len, dest);
	vec_store(dest, v);
	return dest + len;
}

#endif /* SC_KERNEL_ENCODE_H */

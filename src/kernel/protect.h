/*-------------------------------------------------------------------------
 *
 * protect.h
 *	  Which bytes are escaped, and which are inside quotes.
 *
 * Splitting and decoding share this, so they cannot disagree.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_KERNEL_PROTECT_H
#define SC_KERNEL_PROTECT_H

#include "kernel/block.h"

/* What the last byte of one block tells the next. */
typedef struct QuoteCarry
{
	Bit inside;
	Bit escaping;
	Bit closed;
} QuoteCarry;

typedef struct Quoting
{
	uint64_t quotes;
	uint64_t escapes;  /* empty if the escape is the quote */
	uint64_t escapers; /* the escapes that are not escaped themselves */
	uint64_t toggles;  /* the quotes that open or close */
	uint64_t inside; /* from an opening quote to just before its closing one */
	uint64_t after_close;
} Quoting;

/*
 * Of each run of escape bytes, the first, third, fifth and so on.
 *
 *	text      a\\\b\\c\d
 *	escapes   .111.11.1.
 *	result    .1.1.1..1.
 *
 * The subtraction borrows through each run from its first bit, which leaves
 * the alternating pattern either kept or inverted, as that bit is odd or even.
 */
KERNEL_INLINE uint64_t
find_escapers(uint64_t escapes, Bit first_is_escaped)
{
	const uint64_t odd = 0xAAAAAAAAAAAAAAAA;
	uint64_t runs = escapes & ~first_is_escaped;

	return (((runs << 1 | odd) - runs) ^ odd) & runs;
}

/*
 * Correct a guess at the toggles.  Inside quotes, a quote toggles unless it is
 * escaped; outside, only where one may open.  The first quote that breaks the
 * rule has a correct state before it, so we flip it and all that follows, and
 * look again.  Well-formed data needs no correction.
 *
 *	text      e\"f","g\"h"     with ESCAPE '\'
 *	guess     ....1.1....1
 *	toggles   ..1.1.1....1
 *	inside    ..11..11111.
 */
KERNEL_INLINE void
settle_toggles(Quoting *q, uint64_t escaped, uint64_t may_open, bool doubling,
			   Bit closed)
{
	for (;;)
	{
		uint64_t was_inside = q->inside ^ q->toggles;
		uint64_t reopens = doubling ? q->toggles << 1 | closed : 0;
		uint64_t allowed = (was_inside & ~escaped) |
						   (~was_inside & (may_open | reopens));
		uint64_t wrong = q->toggles ^ (q->quotes & allowed);

		if (sc_likely(wrong == 0))
			return;
		wrong &= -wrong;
		q->toggles ^= wrong;
		q->inside ^= -wrong;
	}
}

/* The quotes and escapes among the first n bytes; follow_quotes() goes on. */
KERNEL_INLINE Quoting
find_quotes(const ScDialect *dialect, const Block *block, size_t n)
{
	Quoting q = {.quotes = block_find(block, dialect->quote) & first_bytes(n)};

	if (dialect->escape != dialect->quote)
		q.escapes = block_find(block, dialect->escape) & first_bytes(n);
	return q;
}

/*
 * Work out what is quoted.  "leading" has the bytes at which a field could
 * start.  A doubled quote is taken to close and open again:
 *
 *	text          1,"a ""b"", c",2
 *	toggles       ..1..11.11...1..
 *	inside        ..111.11.1111...
 *	after_close   ......1..1....1.
 */
KERNEL_INLINE void
follow_quotes(const ScDialect *dialect, Quoting *q, uint64_t leading, size_t n,
			  QuoteCarry *carry)
{
	bool doubling = dialect->escape == dialect->quote;
	bool anywhere = dialect->protection == SC_PROTECT_QUOTES;
	uint64_t escaped = 0;

	if (!doubling)
	{
		q->escapers = find_escapers(q->escapes, carry->escaping);
		escaped = following(q->escapers, n, &carry->escaping);
	}
	q->toggles = q->quotes & ~escaped;
	q->inside = prefix_xor(q->toggles) ^ -carry->inside;
	if (!doubling || !anywhere)
		settle_toggles(q, escaped, anywhere ? ALL_BITS : leading, doubling,
					   carry->closed);
	q->after_close = following(q->toggles & ~q->inside, n, &carry->closed);
	carry->inside = last_bit(q->inside, BLOCK_SIZE);
}

#endif /* SC_KERNEL_PROTECT_H */

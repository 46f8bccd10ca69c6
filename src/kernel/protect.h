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
	Bit inside;	  /* it is inside quotes */
	Bit escaping; /* it escapes the next byte */
	Bit closed;	  /* it is a closing quote */
} QuoteCarry;

/* These masks describe the quoting of one block. */
typedef struct Quoting
{
	uint64_t quotes;
	uint64_t escapes;  /* empty if the escape is the quote */
	uint64_t escapers; /* the escapes that are not escaped themselves */
	uint64_t toggles;  /* the quotes that open or close */
	uint64_t inside; /* from an opening quote to just before its closing one */
	uint64_t after_close; /* the bytes just after a closing quote */
} Quoting;

/*
 * Find the escape bytes that are not escaped themselves: the first, third,
 * fifth and so on of each run.  The method is that of simdjson's
 * json_escape_scanner.
 *
 * We want every other bit of a run, counted from its first.  A constant can
 * only supply every other bit counted from the start of the block, so it has
 * to be inverted within the runs that start at an odd position.  A subtraction
 * does that for all runs at once:
 *
 *	text             a\\\b.\\\c
 *	runs             .111..111.
 *	odd              .1.1.1.1.1
 *	runs << 1 | odd  .11111.111
 *	minus runs       ....11111.
 *	^ odd            .1.11.1.11
 *	& runs           .1.1..1.1.
 *
 * The shift fills each run with ones, except at its first bit, which is left
 * as it is in "odd".  If that bit is set, subtracting the run just clears the
 * run.  If it is clear, the subtraction borrows all the way through, which
 * leaves the run all ones and takes the bit that the shift put after it.  So
 * runs that start at an odd position become zeros and the others ones, and the
 * XOR with "odd" then sets the first bit of either, and every other bit from
 * there.
 *
 * An escaped first byte is no escaper, so a run there starts one byte later.
 */
KERNEL_INLINE uint64_t
find_escapers(uint64_t escapes, Bit first_is_escaped)
{
	const uint64_t odd = 0xAAAAAAAAAAAAAAAA;
	uint64_t runs = escapes & ~first_is_escaped;

	return (((runs << 1 | odd) - runs) ^ odd) & runs;
}

/*
 * Correct a guess at the toggles.  The guess takes every quote for a toggle
 * unless an escape precedes it.  In truth, an escape counts only inside
 * quotes, and outside them a quote toggles only where "may_open" allows it, or
 * where it doubles a closing quote.
 *
 * Whether a quote is inside depends on all earlier ones, so this cannot be one
 * step.  But the first quote that breaks the rule has a correct state before
 * it.  We flip that toggle, which inverts "inside" from there on, and look
 * again.  Well-formed data needs no correction.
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

		/* The negative of a single bit has that bit and all later ones. */
		wrong &= -wrong;
		q->toggles ^= wrong;
		q->inside ^= -wrong;
	}
}

/*
 * Find the quotes and escapes among the first n bytes.  This is apart from
 * follow_quotes(), which fills in the rest, so that callers can skip that for
 * a block without any.
 */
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
 * start.  A byte is inside quotes if an odd number of toggles lies at or
 * before it, which is how simdjson finds strings.  A doubled quote needs no
 * special case, since it can be taken to close and open again:
 *
 *	text          1,"a ""b"", c",2
 *	toggles       ..1..11.11...1..
 *	inside        ..111.11.1111...
 *	after_close   ......1..1....1.
 *
 * That parity is exact only if the escape is the quote, and a quote counts
 * anywhere.  Otherwise it is a first guess, which settle_toggles() corrects.
 */
KERNEL_INLINE void
follow_quotes(const ScDialect *dialect, Quoting *q, uint64_t leading, size_t n,
			  QuoteCarry *carry)
{
	bool doubling = dialect->escape == dialect->quote;
	bool anywhere = dialect->protection == SC_PROTECT_QUOTES;
	uint64_t escaped = 0;

	sc_assert((carry->inside | carry->escaping | carry->closed) <= 1);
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

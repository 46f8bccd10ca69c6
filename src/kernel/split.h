/*-------------------------------------------------------------------------
 *
 * split.h
 *	  Find the fields and records of a buffer.
 *
 * Each block becomes a few masks, whatever it holds ($ is an LF):
 *
 *	text         7,"a,b",x$8,"c""$d",$
 *	shielded     ..1111......11.111...
 *	separators   .1.....1.1.1.......11
 *	ends         .........1..........1
 *
 * and the set bits of the masks become the entries of ScSplit.  Nothing looks
 * ahead: a CRLF or a long delimiter is recognized at its last byte.  So a call
 * may stop at any byte, and the next one resumes from a few carried bits.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_KERNEL_SPLIT_H
#define SC_KERNEL_SPLIT_H

#include "kernel/protect.h"

/*
 * After so many blocks, a field is expected to go on.  Guessing any sooner
 * would put a branch that is hard to predict in the way of ordinary prose.
 */
#define LONG_FIELD_BLOCKS 4

/* What ScSplit carries between calls.  Its bits are zero at a record's start.
 */
typedef struct SplitCarry
{
	uint32_t counted;		/* see ScRecord */
	uint32_t delimiter_end; /* just past the latest long delimiter */
	QuoteCarry quote;		/* text uses only "escaping" */
	Bit after_cr;			/* the last byte was an unprotected CR */
	Bit in_field;			/* the next byte is not a field's first */
	Bit in_blanks;			/* the field so far is spaces and tabs */
	Bit encoded;			/* flags of the unfinished field */
	Bit intricate;
} SplitCarry;

/*
 * The carry is packed between calls, so that ScSplit need not know its
 * members.  save_carry() must mirror this.
 */
KERNEL_INLINE SplitCarry
load_carry(const ScSplit *split)
{
	uint64_t bits = split->carry[1];

	return (SplitCarry){
		.counted = split->counted,
		.delimiter_end = (uint32_t) split->carry[0],
		.quote.inside = bits & 1,
		.quote.escaping = bits >> 1 & 1,
		.quote.closed = bits >> 2 & 1,
		.after_cr = bits >> 3 & 1,
		.in_field = bits >> 4 & 1,
		.in_blanks = bits >> 5 & 1,
		.encoded = bits >> 6 & 1,
		.intricate = bits >> 7 & 1,
	};
}

KERNEL_INLINE void
save_carry(const SplitCarry *c, ScSplit *split)
{
	split->counted = c->counted;
	split->carry[0] = c->delimiter_end;
	split->carry[1] = c->quote.inside | c->quote.escaping << 1 |
					  c->quote.closed << 2 | c->after_cr << 3 |
					  c->in_field << 4 | c->in_blanks << 5 | c->encoded << 6 |
					  c->intricate << 7;
}

/*
 * We work on a private copy of the state.  No store through a pointer can
 * alias it, so the compiler can keep it in registers.
 */
typedef struct Splitter
{
	ScDialect dialect;
	const char *data;
	ScField *fields;
	ScRecord *next_record;
	uint32_t nfields;
	uint32_t pending;
	SplitCarry carry;
} Splitter;

/* These masks describe one block. */
typedef struct Marks
{
	uint64_t delimiters; /* their last bytes */
	uint64_t lf;
	uint64_t cr;
	uint64_t shielded; /* escaped or quoted */
	uint64_t counted;  /* see ScRecord */
	uint64_t encoded;  /* bytes that earn their field a flag */
	uint64_t intricate;
	uint64_t odd; /* bytes that earn their record a flag */
	uint64_t stray;
	uint64_t crlf;		 /* the LF of each */
	uint64_t ends;		 /* of records */
	uint64_t separators; /* ends of fields, those of records included */
} Marks;

/* Does an odd number of backslashes come before data[pos]? */
KERNEL_INLINE bool
is_escaped(const char *data, size_t pos)
{
	size_t start = pos;

	while (start > 0 && data[start - 1] == '\\')
		start--;
	return (pos - start) % 2 != 0;
}

/*
 * Keep those candidates for a long delimiter's last byte that do end one.  Of
 * two that overlap, the first wins.  Quotes can be ignored: the delimiter
 * holds none, so it lies wholly inside or wholly outside them.
 */
KERNEL_INLINE uint64_t
confirm_delimiters(Splitter *s, uint64_t candidates, size_t pos)
{
	size_t len = s->dialect.delimiter_len;
	uint64_t confirmed = 0;
	uint64_t wanted;

	memcpy(&wanted, s->dialect.delimiter, sizeof(wanted));
	for (; candidates != 0; candidates &= candidates - 1)
	{
		size_t end = pos + first_bit(candidates) + 1;
		uint64_t found;

		if (end < s->carry.delimiter_end + len)
			continue;
		memcpy(&found, s->data + end - len, sizeof(found));
		if (((found ^ wanted) & first_bytes(8 * len)) != 0)
			continue;
		if (s->dialect.protection == SC_PROTECT_BACKSLASH &&
			is_escaped(s->data, end - len))
			continue;
		confirmed |= candidates & -candidates;
		s->carry.delimiter_end = (uint32_t) end;
	}
	return confirmed;
}

KERNEL_INLINE uint64_t
terminators(const Splitter *s, const Marks *m)
{
	return s->dialect.terminator == '\n' ? m->lf : m->cr;
}

/*
 * Mark what backslashes do in text format.  A backslash and a dot may be the
 * end-of-data marker, whose rules are left to plain code.
 *
 *	text       a\,b\\,c\.
 *	encoded    .1..11..1.
 *	shielded   ..1..1...1
 *	odd        .........1
 */
KERNEL_INLINE void
mark_backslashes(Splitter *s, const Block *block, size_t n, Marks *m)
{
	Bit *escaping = &s->carry.quote.escaping;
	uint64_t backslashes = block_find(block, '\\') & first_bytes(n);

	if (backslashes == 0 && !*escaping)
		return;
	m->shielded = following(find_escapers(backslashes, *escaping), n,
							escaping);
	m->encoded = backslashes;
	m->odd = m->shielded & block_find(block, '.');
}

/*
 * Add to the starts of fields the first byte after their leading blanks.  A
 * start within a run of blanks carries to the end of the run.
 *
 *	text     a,  "b", c d
 *	starts   1.1.....1...
 *	blanks   ..11....1.1.
 *	result   1.1.1...11..
 */
KERNEL_INLINE uint64_t
skip_blanks(Splitter *s, const Block *block, uint64_t starts, uint64_t quotes,
			size_t n)
{
	uint64_t blanks = block_find_set(block, (ByteSet){2, {' ', '\t'}}) &
					  ~quotes & first_bytes(n);
	uint64_t sum;
	bool overflow;

	starts |= s->carry.in_blanks;
	overflow = __builtin_add_overflow(blanks, starts & blanks, &sum);
	s->carry.in_blanks = n == BLOCK_SIZE ? overflow : last_bit(sum, n + 1);
	return starts | (sum & ~blanks);
}

/*
 * Mark what quotes do in CSV.  Most quoted fields are just a quote, the value
 * and a quote, and can be used without decoding.  A field is intricate if a
 * quote opens anywhere but at its start, if anything but a separator follows a
 * closing quote, or if it has an escape inside quotes.
 *
 *	text        "a","b""c",d"e","f"g
 *	encoded     1.1.1.11.1..1.1.1.1.
 *	intricate   .......1....1......1
 *	stray       ............1......1
 */
KERNEL_INLINE void
mark_quotes(Splitter *s, const Block *block, size_t n, Marks *m)
{
	const ScDialect *dialect = &s->dialect;
	QuoteCarry *carry = &s->carry.quote;
	Quoting q = find_quotes(dialect, block, n);
	uint64_t breaks = m->delimiters | terminators(s, m);
	uint64_t starts = breaks << 1 | (s->carry.in_field ^ 1);
	uint64_t leading = starts;
	uint64_t opens;
	uint64_t may_follow;

	s->carry.in_field = last_bit(~breaks, n);
	if (dialect->trim)
		leading = skip_blanks(s, block, starts, q.quotes, n);
	if ((q.quotes | q.escapes | carry->inside | carry->closed |
		 carry->escaping) == 0)
		return;

	follow_quotes(dialect, &q, leading, n, carry);
	opens = q.toggles & q.inside;
	m->shielded = q.inside;
	m->counted = (dialect->counted == '\n' ? m->lf : m->cr) & q.inside;
	m->encoded = q.toggles;

	/* A CR that turns out to end nothing is caught by mark_endings(). */
	may_follow = m->delimiters >> (dialect->delimiter_len - 1) | m->lf | m->cr;
	m->intricate = (opens & ~starts) | (q.after_close & ~may_follow) |
				   (q.escapes & q.inside);
	m->stray = (opens & ~leading & ~q.after_close) |
			   (q.after_close & ~opens & ~may_follow);
}

/*
 * Find the ends of records and fields among the bytes that are not shielded.
 * A CR can be judged only at the byte after it, since nothing looks ahead.  In
 * this drawing, ^ is a CR and $ is the LF that ends records:
 *
 *	text        a^$b^c$
 *	ends        ..1...1
 *	crlf        ..1....
 *	misplaced   .....1.
 */
KERNEL_INLINE void
mark_endings(Splitter *s, size_t n, Marks *m)
{
	uint64_t lf = m->lf & ~m->shielded;
	uint64_t cr = m->cr & ~m->shielded;
	uint64_t misplaced = lf;

	m->ends = cr;
	if (s->dialect.terminator == '\n')
	{
		uint64_t after_cr = following(cr, n, &s->carry.after_cr);

		m->ends = lf;
		m->crlf = after_cr & lf;
		misplaced = after_cr & ~lf;
	}
	m->odd |= misplaced;
	m->intricate |= misplaced;
	m->separators = m->ends | (m->delimiters & ~m->shielded);
}

/*
 * The separators whose field holds a marked byte.  Adding a mark to the run of
 * ones between two separators carries into the second.  *carry stands for the
 * field that is unfinished.
 *
 *	text           ab,c\d\e,f,\g,
 *	~separators    11.11111.1.11.
 *	marked         ....1.1....1..
 *	result         ........1....1
 */
KERNEL_INLINE uint64_t
fields_holding(uint64_t marked, uint64_t separators, Bit *carry)
{
	uint64_t sum;

	marked |= *carry;
	*carry = __builtin_add_overflow(~separators, marked & ~separators, &sum);
	return (sum | marked) & separators;
}

/*
 * Write base plus the position of each separator.  Whole groups are written,
 * so that the number of turns is easy to predict; the surplus lands in the
 * spare room.  "volatile" keeps compilers from gathering a group in a vector
 * register, which is slower.
 */
KERNEL_INLINE void
write_positions(ScField *out, uint32_t base, uint64_t separators)
{
	volatile ScField *next = out;

#ifdef HAS_MANY_POSITIONS
	if (count_bits(separators) > 4)
	{
		write_many_positions(out, base, separators);
		return;
	}
#endif
	do
	{
		UNROLLED
		for (int i = 0; i < 4; i++)
		{
			*next++ = base + first_bit(separators);
			separators &= separators - 1;
		}
	} while (separators != 0);
}

/*
 * Append the fields that end in this block.  Every separator is first taken
 * for a delimiter and given no flags, which keeps the common loop short.
 * Flags are added here afterward, and add_records() corrects the last field of
 * a record.
 */
KERNEL_INLINE void
add_fields(Splitter *s, const Marks *m, size_t pos)
{
	ScField *out = s->fields + s->nfields;
	uint32_t base = (uint32_t) pos - (s->dialect.delimiter_len - 1);
	uint64_t encoded = fields_holding(m->encoded, m->separators,
									  &s->carry.encoded);
	uint64_t intricate = encoded;

	if (s->dialect.protection != SC_PROTECT_BACKSLASH)
		intricate = fields_holding(m->intricate, m->separators,
								   &s->carry.intricate);
	if (m->separators != 0)
		write_positions(out, base, m->separators);

	for (; encoded != 0; encoded &= encoded - 1)
	{
		uint64_t bit = encoded & -encoded;

		out[count_bits(m->separators & (bit - 1))] +=
			SC_FIELD_ENCODED |
			((intricate & bit) != 0 ? SC_FIELD_INTRICATE : 0);
	}
}

/* Return the flags that these bytes of the block earn for their record. */
KERNEL_INLINE uint32_t
record_flags(const Marks *m, uint64_t bytes)
{
	return ((m->odd & bytes) != 0 ? SC_RECORD_ODD : 0) |
		   ((m->stray & bytes) != 0 ? SC_RECORD_STRAY_QUOTE : 0);
}

/*
 * Append the records that end in this block.  "through" has the bytes up to
 * and including a record's end, so counting the marks under it gives the
 * record's running totals.  What lies after the last end is kept for the
 * unfinished record.  The pointer is volatile for the same reason as in
 * write_positions().
 */
KERNEL_INLINE void
add_records(Splitter *s, const Marks *m, size_t pos)
{
	uint64_t rest = ALL_BITS;

	for (uint64_t ends = m->ends; ends != 0; ends &= ends - 1)
	{
		volatile ScRecord *record = s->next_record++;
		uint64_t through = ends ^ (ends - 1);
		uint32_t next_field = s->nfields + count_bits(m->separators & through);
		uint32_t crlf = (m->crlf & ends & through) != 0;

		record->next_field = next_field;
		record->next = (uint32_t) pos + first_bit(ends) + 1;
		record->counted = s->carry.counted + count_bits(m->counted & through);
		record->flags = s->pending | record_flags(m, rest & through) |
						crlf * SC_RECORD_CRLF;

		/*
		 * add_fields() allowed for the length of a delimiter, but this field
		 * is followed by one byte, or by two if they are a CRLF.
		 */
		if (m->crlf != 0 || s->dialect.delimiter_len > 1)
			s->fields[next_field - 1] += s->dialect.delimiter_len - 1 - crlf;
		s->pending = 0;
		rest = ~through;
	}
	s->pending |= record_flags(m, rest);
	s->carry.counted += count_bits(m->counted);
}

/* A delimiter of several bytes is searched for by its last. */
KERNEL_INLINE char
delimiter_last_byte(const ScDialect *dialect)
{
	uint64_t bytes;

	/* Indexing the array would force the whole Splitter into memory. */
	memcpy(&bytes, dialect->delimiter, sizeof(bytes));
	return (char) (bytes >> 8 * (dialect->delimiter_len - 1));
}

/* Finish a block of n bytes, whose delimiters, CRs and LFs are marked. */
KERNEL_INLINE void
split_marked(Splitter *s, const Block *block, size_t pos, size_t n, Marks m)
{
	if (s->dialect.protection == SC_PROTECT_BACKSLASH)
		mark_backslashes(s, block, n, &m);
	else if (s->dialect.protection != SC_PROTECT_NOTHING)
		mark_quotes(s, block, n, &m);
	mark_endings(s, n, &m);
	add_fields(s, &m, pos);

	/*
	 * Both calls do the same, but in the first the compiler can see that the
	 * rare marks are empty, and leaves out their code.
	 */
	if (sc_likely((m.odd | m.stray | s->pending) == 0))
		add_records(s,
					&(Marks){.counted = m.counted,
							 .crlf = m.crlf,
							 .ends = m.ends,
							 .separators = m.separators},
					pos);
	else
		add_records(s, &m, pos);
	s->nfields += count_bits(m.separators);
}

/*
 * Split n bytes at "pos", and return whether they held a delimiter, CR or LF.
 */
KERNEL_INLINE bool
split_block(Splitter *s, size_t pos, size_t n)
{
	Block block = block_load(s->data + pos);
	Marks m = {
		.delimiters = block_find(&block, delimiter_last_byte(&s->dialect)) &
					  first_bytes(n),
		.lf = block_find(&block, '\n') & first_bytes(n),
		.cr = block_find(&block, '\r') & first_bytes(n),
	};

	if (s->dialect.delimiter_len > 1)
		m.delimiters = confirm_delimiters(s, m.delimiters, pos);
	split_marked(s, &block, pos, n, m);
	return (m.delimiters | m.lf | m.cr) != 0;
}

/*
 * Pass over whole blocks without any special byte, after one without a
 * delimiter, CR or LF.  Unless that one ended in the middle of something, they
 * would leave the carry as it is.
 */
KERNEL_INLINE size_t
skip_plain_blocks(const Splitter *s, size_t pos, size_t len)
{
	const ScDialect *dialect = &s->dialect;
	ByteSet special = {5,
					   {delimiter_last_byte(dialect), '\n', '\r',
						dialect->quote, dialect->escape}};

	if ((s->carry.in_blanks | s->carry.quote.escaping |
		 s->carry.quote.closed) != 0)
		return pos;
	if (dialect->protection == SC_PROTECT_BACKSLASH)
		special.member[3] = special.member[4] = '\\';
	for (; len - pos >= BLOCK_SIZE; pos += BLOCK_SIZE)
	{
		Block block = block_load(s->data + pos);

		if (block_holds(&block, special))
			break;
	}
	return pos;
}

/*
 * Go through a long field, for as long as whole blocks hold no delimiter, CR
 * or LF.  With those masks known to be empty, little of the work remains.
 */
KERNEL_INLINE size_t
split_long_field(Splitter *s, size_t pos, size_t len)
{
	ByteSet breaks = {3, {delimiter_last_byte(&s->dialect), '\n', '\r'}};

	pos = skip_plain_blocks(s, pos, len);
	for (; len - pos >= BLOCK_SIZE; pos += BLOCK_SIZE)
	{
		Block block = block_load(s->data + pos);

		if (block_holds(&block, breaks))
			break;
		split_marked(s, &block, pos, BLOCK_SIZE, (Marks){0});
	}
	return pos;
}

/*
 * This is the main loop.  The dialect is passed by value, so that each caller
 * gets a copy of the code from which its constants have folded away.
 */
KERNEL_INLINE void
split_with(ScDialect dialect, ScSplit *split, const char *data, size_t len)
{
	size_t pos = split->scanned;
	size_t unbroken = 0;
	Splitter s = {
		.dialect = dialect,
		.data = data,
		.fields = split->fields,
		.next_record = split->records + split->nrecords,
		.nfields = split->nfields,
		.pending = split->pending,
		.carry = load_carry(split),
	};

	while (len - pos >= BLOCK_SIZE)
	{
		/* Count the blocks since the last break, without a branch. */
		unbroken = (unbroken + 1) * !split_block(&s, pos, BLOCK_SIZE);
		pos += BLOCK_SIZE;
		if (unbroken >= LONG_FIELD_BLOCKS)
			pos = split_long_field(&s, pos, len);
	}
	if (pos < len)
		split_block(&s, pos, len - pos);

	/* The arrays were sized on the promise of at most an entry per byte. */
	sc_assert(s.nfields - split->nfields <= len - split->scanned);
	split->nfields = s.nfields;
	split->nrecords = (uint32_t) (s.next_record - split->records);
	split->scanned = (uint32_t) len;
	split->pending = s.pending;
	save_carry(&s.carry, split);
}

/* Copy a common dialect in such a way that the compiler sees the constants. */
KERNEL_INLINE ScDialect
common_dialect(const ScDialect *dialect, ScProtection protection)
{
	return (ScDialect){
		.protection = protection,
		.delimiter = {dialect->delimiter[0]},
		.delimiter_len = 1,
		.quote = dialect->quote,
		.escape = dialect->quote,
		.terminator = '\n',
		.counted = dialect->counted,
	};
}

/*
 * This is ScKernel.split.  Ordinary text and ordinary CSV each get their own
 * copy of the loop, and all other dialects share one that tests as it goes.
 */
KERNEL_FUNCTION void
split_buffer(const ScDialect *dialect, ScSplit *split, const char *data,
			 size_t len)
{
	ScDialect own = *dialect;
	bool common = own.delimiter_len == 1 && own.terminator == '\n';

	sc_assert(own.delimiter_len >= 1 && own.delimiter_len <= SC_MAX_DELIMITER);
	sc_assert(own.terminator == '\n' || own.terminator == '\r');
	sc_assert(split->scanned <= len && len <= SC_FIELD_OFFSET);

	if (common && own.protection == SC_PROTECT_BACKSLASH)
		split_with(common_dialect(dialect, SC_PROTECT_BACKSLASH), split, data,
				   len);
	else if (common && own.protection == SC_PROTECT_QUOTES &&
			 own.escape == own.quote && !own.trim)
		split_with(common_dialect(dialect, SC_PROTECT_QUOTES), split, data,
				   len);
	else
		split_with(own, split, data, len);
}

#endif /* SC_KERNEL_SPLIT_H */

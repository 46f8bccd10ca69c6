/*-------------------------------------------------------------------------
 *
 * range.c
 *	  Fast paths for the built-in ranges, built on those of their bounds.
 *
 * A bound is taken if it is wholly quoted, or free of quotes and backslashes.
 * That covers all that range_out() writes for these types.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/number/numeric.h"
#include "value/range.h"

#define OID_SIZE 4

/* A numeric with no more text than this always takes a short header. */
#define LONGEST_BOUND 64

typedef struct Bound
{
	bool present;
	bool inclusive;
	int64_t word; /* unless it is a numeric */
	size_t size;  /* of what is stored; zero if it is not present */
	_Alignas(8) char stored[LONGEST_BOUND + SC_NUMERIC_SLACK + SC_PADDING];
} Bound;

static inline int64_t
greatest_word(const ScRangeType *range)
{
	return range->bound_size == 4 ? INT32_MAX : INT64_MAX;
}

static inline int64_t
load_word(const ScRangeType *range, const char *stored)
{
	return range->bound_size == 4 ? (int32_t) sc_load(stored, 4)
								  : (int64_t) sc_load(stored, 8);
}

static inline bool
is_infinity(const ScRangeType *range, int64_t word)
{
	return range->has_infinity &&
		   (word == greatest_word(range) || word == ~greatest_word(range));
}

/*
 * Find the first byte that means something in a range's syntax.  The search
 * needs no bound, since the text ends in one.
 */
static SC_ALWAYS_INLINE const char *
find_syntax(const char *text)
{
	for (;; text += sizeof(ScBytes))
	{
		ScBytes bytes = sc_bytes_load(text);
		uint32_t found = sc_bytes_mask(
			(ScBytes) ((bytes == ',') | (bytes == ')') | (bytes == ']') |
					   (bytes == '"') | (bytes == '\\')));

		if (found != 0)
			return text + __builtin_ctz(found);
	}
}

static SC_ALWAYS_INLINE bool
convert_bound(const ScRangeType *range, const char *text, size_t len,
			  Bound *bound)
{
	const ScValueType *type = &range->bound;
	bool negative = *text == '-';
	const char *end;

	if (range->has_infinity &&
		sc_is_word(text + negative, len - negative, "infinity"))
	{
		bound->word = negative ? ~greatest_word(range) : greatest_word(range);
		bound->size = range->bound_size;
		return true;
	}
	if (len > LONGEST_BOUND ||
		(end = type->parse(type, text, len, bound->stored)) == NULL)
		return false;
	bound->size = end - bound->stored;
	if (range->bound_size > 0)
		bound->word = load_word(range, bound->stored);
	return true;
}

/* Read a bound, and return where it ends, or NULL to decline. */
static SC_ALWAYS_INLINE const char *
read_bound(const ScRangeType *range, const char *text, Bound *bound)
{
	bool quoted = *text == '"';
	const char *stop = find_syntax(text + quoted);

	bound->present = stop != text;
	bound->word = 0;
	bound->size = 0;
	if (!bound->present)
		return stop;

	/* Each of these types overlooks a leading space, as after the comma. */
	text += quoted | (*text == ' ');
	if ((*stop == '"') != quoted ||
		!convert_bound(range, text, stop - text, bound))
		return NULL;
	return stop + quoted;
}

/* Compare two numerics.  Returns false if either is NaN or infinite. */
static bool
compare_numerics(const Bound *lower, const Bound *upper, int *order)
{
	ScStoredNumeric a;
	ScStoredNumeric b;

	sc_assert((lower->stored[0] & upper->stored[0] & 1) != 0);
	if (!sc_numeric_read(lower->stored + 1, lower->size - 1, &a) ||
		!sc_numeric_read(upper->stored + 1, upper->size - 1, &b))
		return false;

	/* Zero has no groups, and is never negative. */
	if (a.header.negative != b.header.negative)
		*order = 1;
	else if (a.count == 0 || b.count == 0)
		*order = a.count - b.count;
	else
	{
		*order = a.header.weight - b.header.weight;
		for (ptrdiff_t i = 0; *order == 0 && i < a.count && i < b.count; i++)
			*order = (int) sc_load(a.groups + 2 * i, 2) -
					 (int) sc_load(b.groups + 2 * i, 2);
		if (*order == 0)
			*order = a.count - b.count;
	}
	if (a.header.negative)
		*order = -*order;
	return true;
}

/* Move a bound up by one, unless it is as inclusive as wanted already. */
static inline bool
make_canonical(const ScRangeType *range, Bound *bound, bool inclusive)
{
	if (!bound->present || bound->inclusive == inclusive ||
		is_infinity(range, bound->word))
		return true;
	if (bound->word == greatest_word(range))
		return false;
	bound->word++;
	bound->inclusive = inclusive;
	return true;
}

static inline bool
meet(const Bound *lower, const Bound *upper, int order)
{
	return lower->present && upper->present && order == 0 &&
		   !(lower->inclusive && upper->inclusive);
}

static inline int
bound_flags(const Bound *bound)
{
	return bound->present ? bound->inclusive * SC_RANGE_INCLUSIVE
						  : SC_RANGE_UNBOUNDED;
}

/* Bring the bounds into their stored form, and return the flags, or -1. */
static SC_ALWAYS_INLINE int
settle_bounds(const ScRangeType *range, Bound *lower, Bound *upper)
{
	int order = (lower->word > upper->word) - (lower->word < upper->word);

	if (lower->present && upper->present &&
		((range->bound_size == 0 && !compare_numerics(lower, upper, &order)) ||
		 order > 0))
		return -1;
	if (meet(lower, upper, order))
		return SC_RANGE_EMPTY;
	if (range->discrete)
	{
		if (!make_canonical(range, lower, true) ||
			!make_canonical(range, upper, false))
			return -1;
		if (meet(lower, upper, lower->word != upper->word))
			return SC_RANGE_EMPTY;
	}
	return bound_flags(lower) | bound_flags(upper) << 1;
}

/* Store what comes before bounds of this size, and return where they go. */
static inline char *
store_headers(const ScValueType *type, size_t bounds_size, char *dest)
{
	const ScRangeType *range = type->state;

	if (!type->packable && range->bound_size == 8)
		dest = sc_align(dest, 8);
	dest = sc_store_varlena_header(dest, OID_SIZE + bounds_size + 1,
								   type->packable);
	return sc_put(dest, range->oid, OID_SIZE);
}

static inline char *
store_bound(const ScRangeType *range, const Bound *bound, char *dest)
{
	if (range->bound_size == 0)
		memcpy(dest, bound->stored, bound->size);
	else
		sc_put(dest, bound->word, 8);
	return dest + bound->size;
}

char *
sc_parse_range(const ScValueType *type, const char *text, size_t len,
			   char *dest)
{
	const ScRangeType *range = type->state;
	const char *end = text + len - 1;
	Bound lower;
	Bound upper;
	int flags;

	if (len < 3 || (*text != '[' && *text != '(') ||
		(*end != ']' && *end != ')'))
		return sc_is_word(text, len, "empty")
				   ? sc_put(store_headers(type, 0, dest), SC_RANGE_EMPTY, 1)
				   : NULL;

	lower.inclusive = *text == '[';
	upper.inclusive = *end == ']';
	text = read_bound(range, text + 1, &lower);
	if (text == NULL || *text != ',' ||
		read_bound(range, text + 1, &upper) != end)
		return NULL;
	flags = settle_bounds(range, &lower, &upper);
	if (flags < 0)
		return NULL;
	if (flags == SC_RANGE_EMPTY)
		lower.size = upper.size = 0;

	dest = store_headers(type, lower.size + upper.size, dest);
	dest = store_bound(range, &lower, dest);
	dest = store_bound(range, &upper, dest);
	return sc_put(dest, flags, 1);
}

/*
 * Of the bounds, only a timestamp needs quotes, and it always does for its
 * space.  A zone's name may be anything, so one that needs more is declined.
 */
static SC_ALWAYS_INLINE char *
print_quoted(const ScValueType *type, const char *stored, char *dest)
{
	char *end = type->print(type, stored, 8, dest + 1);

	if (end == NULL || (type->alphabet == NULL &&
						(memchr(dest + 1, '"', end - dest - 1) != NULL ||
						 memchr(dest + 1, '\\', end - dest - 1) != NULL)))
		return NULL;
	*dest = '"';
	*end = '"';
	return end + 1;
}

/* Print the bound at *stored, which must end by "end", and step over it. */
static SC_ALWAYS_INLINE char *
print_bound(const ScRangeType *range, const char **stored, const char *end,
			char *dest)
{
	const ScValueType *type = &range->bound;
	const char *bound = *stored;
	size_t size = range->bound_size;

	if (size == 0)
	{
		size = (uint8_t) *bound >> 1;
		if ((*bound & 1) == 0 || size < 3)
			return NULL;
	}
	if (size > (size_t) (end - bound))
		return NULL;
	*stored += size;

	if (range->bound_size == 0)
		return type->print(type, bound + 1, size - 1, dest);
	if (is_infinity(range, load_word(range, bound)))
		return sc_put(sc_put_sign(dest, load_word(range, bound) < 0),
					  sc_load("infinity", 8), 8);
	if (!range->discrete)
		return print_quoted(type, bound, dest);
	return type->print(type, bound, size, dest);
}

char *
sc_print_range(const ScValueType *type, const char *stored, size_t size,
			   char *dest)
{
	const ScRangeType *range = type->state;
	const char *flags;

	if (size <= OID_SIZE || sc_load(stored, OID_SIZE) != range->oid)
		return NULL;
	flags = stored + size - 1;
	if (*flags & SC_RANGE_EMPTY)
		return sc_put(dest, sc_load("empty", 5), 5);

	stored += OID_SIZE;
	*dest++ = *flags & SC_RANGE_INCLUSIVE ? '[' : '(';
	if (!(*flags & SC_RANGE_UNBOUNDED) &&
		(dest = print_bound(range, &stored, flags, dest)) == NULL)
		return NULL;
	*dest++ = ',';
	if (!(*flags & SC_RANGE_UNBOUNDED << 1) &&
		(dest = print_bound(range, &stored, flags, dest)) == NULL)
		return NULL;
	*dest++ = *flags & SC_RANGE_INCLUSIVE << 1 ? ']' : ')';
	return stored == flags ? dest : NULL;
}

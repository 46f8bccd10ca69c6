/*-------------------------------------------------------------------------
 *
 * key.h
 *	  Reading the key columns of an index tuple, without the server.
 *
 * A column of a common type maps to a sequence of 64-bit "words", which
 * compare as unsigned integers in the order of the values.  Words can be
 * sorted by radix, and on any thread.  For some types they are only a guess at
 * the order, which the operator class then has to confirm.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_INDEX_BTREE_KEY_H
#define SC_LOAD_INDEX_BTREE_KEY_H

#include "pure.h"

/* These repeat access/itup.h, and btree.c asserts that they agree with it. */
#define SC_ITUP_INFO_OFFSET 6
#define SC_ITUP_HAS_NULLS 0x8000
#define SC_ITUP_HEADER 8
#define SC_ITUP_HEADER_WITH_NULLS 16

/* How the values of a column map to words. */
typedef enum ScWordKind
{
	SC_WORD_NONE, /* they do not */
	SC_WORD_UINT8,
	SC_WORD_INT16,
	SC_WORD_INT32,
	SC_WORD_UINT32,
	SC_WORD_INT64,
	SC_WORD_FLOAT4,
	SC_WORD_FLOAT8,
	SC_WORD_UUID,	/* two words */
	SC_WORD_BYTES,	/* a word for every seven bytes of a varlena */
	SC_WORD_FOLDED, /* the same, with ASCII letters in lower case */
	SC_WORD_NUMERIC /* the sign, the weight and the leading digits */
} ScWordKind;

typedef struct ScBtreeColumn
{
	int16_t length;	   /* as pg_attribute.attlen */
	uint8_t alignment; /* in bytes */
	ScWordKind kind;
	bool exact; /* words order values just as the operator class does */
	bool descending;
	bool nulls_first;
} ScBtreeColumn;

typedef struct ScKeyLayout
{
	int ncolumns; /* key columns, so not those of INCLUDE */
	bool unique;
	bool nulls_distinct;
	ScBtreeColumn *columns;
} ScKeyLayout;

/* A walk over the columns of one tuple, from the first. */
typedef struct ScKeyCursor
{
	const uint8_t *tuple;
	bool has_nulls;
	size_t offset;
} ScKeyCursor;

#define SC_DEFINE_KEY_LOAD(name, type)                                        \
	static inline type name(const uint8_t *at)                                \
	{                                                                         \
		type value;                                                           \
                                                                              \
		memcpy(&value, at, sizeof(value));                                    \
		return value;                                                         \
	}

SC_DEFINE_KEY_LOAD(sc_key_load16, uint16_t)
SC_DEFINE_KEY_LOAD(sc_key_load32, uint32_t)
SC_DEFINE_KEY_LOAD(sc_key_load64, uint64_t)

static inline bool
sc_key_has_null_bitmap(const void *tuple)
{
	return (sc_key_load16((const uint8_t *) tuple + SC_ITUP_INFO_OFFSET) &
			SC_ITUP_HAS_NULLS) != 0;
}

static inline ScKeyCursor
sc_key_cursor(const void *tuple)
{
	bool has_nulls = sc_key_has_null_bitmap(tuple);

	return (ScKeyCursor){tuple, has_nulls,
						 has_nulls ? SC_ITUP_HEADER_WITH_NULLS
								   : SC_ITUP_HEADER};
}

static inline bool
sc_key_is_null(const ScKeyCursor *cursor, int number)
{
	return cursor->has_nulls && (cursor->tuple[SC_ITUP_HEADER + number / 8] &
								 (1 << number % 8)) == 0;
}

/* An index tuple never holds a TOAST pointer, so there are two headers. */
static inline size_t
sc_key_varlena_size(const uint8_t *value)
{
	return (value[0] & 1) ? value[0] >> 1 : sc_key_load32(value) >> 2;
}

static inline size_t
sc_key_varlena_header(const uint8_t *value)
{
	return (value[0] & 1) ? 1 : 4;
}

static inline bool
sc_key_is_compressed(const uint8_t *value)
{
	return (value[0] & 3) == 2;
}

/* Step over column "number", and return its value, or NULL for a null. */
static inline const uint8_t *
sc_key_next(ScKeyCursor *cursor, const ScKeyLayout *layout, int number)
{
	const ScBtreeColumn *column = &layout->columns[number];
	size_t offset = cursor->offset;
	const uint8_t *value;

	if (sc_key_is_null(cursor, number))
		return NULL;

	/* Padding is zero, which a varlena's unaligned one-byte header is not. */
	if (column->length != -1 || cursor->tuple[offset] == 0)
		offset = (offset + column->alignment - 1) &
				 -(size_t) column->alignment;
	value = cursor->tuple + offset;

	if (column->length > 0)
		cursor->offset = offset + (size_t) column->length;
	else if (column->length == -1)
		cursor->offset = offset + sc_key_varlena_size(value);
	else
		cursor->offset = offset + strlen((const char *) value) + 1;
	return value;
}

/*
 * Must the tuple's key differ from all others?  In a unique index it must,
 * unless it holds a null that counts as distinct.
 */
static inline bool
sc_key_must_be_unique(const ScKeyLayout *layout, const void *tuple)
{
	ScKeyCursor cursor = sc_key_cursor(tuple);

	if (layout->unique && layout->nulls_distinct && cursor.has_nulls)
		for (int i = 0; i < layout->ncolumns; i++)
			if (sc_key_is_null(&cursor, i))
				return false;
	return layout->unique;
}

#define SC_WORD_TOP_BIT ((uint64_t) 1 << 63)

/* The server has NaN above every number, and the two zeros equal. */
static inline uint64_t
sc_key_float_word(double value)
{
	uint64_t bits;

	if (__builtin_isnan(value))
		return UINT64_MAX;
	if (value == 0)
		return SC_WORD_TOP_BIT;
	memcpy(&bits, &value, sizeof(bits));
	return (bits & SC_WORD_TOP_BIT) ? ~bits : bits | SC_WORD_TOP_BIT;
}

/* The first word of a value of fixed length, for ascending order. */
static SC_ALWAYS_INLINE uint64_t
sc_key_fixed_word(ScWordKind kind, const uint8_t *value)
{
	float narrow;
	double wide;

	switch (kind)
	{
		case SC_WORD_UINT8:
			return value[0];
		case SC_WORD_INT16:
			return sc_key_load16(value) ^ 0x8000U;
		case SC_WORD_INT32:
			return sc_key_load32(value) ^ 0x80000000U;
		case SC_WORD_UINT32:
			return sc_key_load32(value);
		case SC_WORD_INT64:
			return sc_key_load64(value) ^ SC_WORD_TOP_BIT;
		case SC_WORD_FLOAT4:
			memcpy(&narrow, value, sizeof(narrow));
			return sc_key_float_word(narrow);
		case SC_WORD_FLOAT8:
			memcpy(&wide, value, sizeof(wide));
			return sc_key_float_word(wide);
		default:
			sc_assert(kind == SC_WORD_UUID);
			return __builtin_bswap64(sc_key_load64(value));
	}
}

/* A word of a varlena holds this many bytes, and then how many were left. */
#define SC_BYTES_PER_WORD 7

/*
 * Seven bytes of a string, padded with zeros, above a count that puts a string
 * before its extensions.  A count of eight says that another word follows.
 */
static inline uint64_t
sc_key_bytes_word(const uint8_t *value, size_t depth, bool fold)
{
	const uint64_t ones = 0x0101010101010101;
	size_t start = sc_key_varlena_header(value) + depth * SC_BYTES_PER_WORD;
	size_t left = sc_key_varlena_size(value) - start;
	uint64_t bytes = sc_key_load64(value + start) &
					 (((uint64_t) 1 << (8 * sc_min(left, SC_BYTES_PER_WORD))) -
					  1);

	if (fold)
	{
		/* Each sum sets the top bit of the bytes from that letter on. */
		uint64_t low = bytes & (0x7f * ones);
		uint64_t capitals = (low + (0x80 - 'A') * ones) &
							~(low + (0x80 - 'Z' - 1) * ones) & ~bytes;

		bytes |= (capitals & (0x80 * ones)) >> 2;
	}
	return __builtin_bswap64(bytes) | sc_min(left, SC_BYTES_PER_WORD + 1);
}

/*
 * A numeric is a header, perhaps a separate weight, and digits in base 10000.
 * The top two bits of the header are 00 for positive and 01 for negative with
 * a separate weight, 10 for the short form, and 11 for NaN and the infinities.
 */
static inline uint64_t
sc_key_numeric_word(const uint8_t *value)
{
	const uint8_t *end = value + sc_key_varlena_size(value);
	const uint8_t *at = value + sc_key_varlena_header(value);
	unsigned header = sc_key_load16(at);
	bool is_short = (header & 0x8000) != 0;
	uint64_t magnitude;
	int weight;

	if ((header & 0xC000) == 0xC000)
		return header == 0xF000 ? 0 : UINT64_MAX;

	if (is_short)
		weight = (int) (header & 0x3F) - (int) (header & 0x40);
	else
		weight = (int16_t) sc_key_load16(at + 2);
	at += is_short ? 2 : 4;
	if (at >= end)
		return SC_WORD_TOP_BIT;

	magnitude = (uint64_t) (weight - INT16_MIN);
	for (int i = 0; i < 3; i++, at += 2)
		magnitude = magnitude << 14 | (at < end ? sc_key_load16(at) : 0);
	return (header & (is_short ? 0x2000 : 0x4000))
			   ? SC_WORD_TOP_BIT - magnitude
			   : SC_WORD_TOP_BIT + magnitude;
}

/*
 * Word number "depth" of a value, for ascending order.  A compressed value has
 * no words, and clears *exact.
 */
static inline uint64_t
sc_key_word(ScWordKind kind, const uint8_t *value, size_t depth, bool *exact)
{
	if (kind < SC_WORD_BYTES)
		return sc_key_fixed_word(kind, value + depth * sizeof(uint64_t));
	if (sc_unlikely(sc_key_is_compressed(value)))
	{
		*exact = false;
		return 0;
	}
	if (kind == SC_WORD_NUMERIC)
		return sc_key_numeric_word(value);
	return sc_key_bytes_word(value, depth, kind == SC_WORD_FOLDED);
}

/* Does a value go on after this word, which is in the index's order? */
static inline bool
sc_key_word_follows(const ScBtreeColumn *column, uint64_t word, size_t depth)
{
	if (column->kind == SC_WORD_BYTES || column->kind == SC_WORD_FOLDED)
		return ((column->descending ? ~word : word) & 0xFF) >
			   SC_BYTES_PER_WORD;
	return column->kind == SC_WORD_UUID && depth == 0;
}

#endif /* SC_LOAD_INDEX_BTREE_KEY_H */

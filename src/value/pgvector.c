/*-------------------------------------------------------------------------
 *
 * pgvector.c
 *	  Fast paths for the types vector and halfvec of the pgvector extension.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/digits.h"
#include "value/base/vector.h"
#include "value/pgvector.h"

#define FLOAT_SIZE 4
#define HALF_SIZE 2

/* A half has 13 bits less of fraction, and a bias that is less by 112. */
#define DROPPED_BITS 13
#define BIAS_DIFFERENCE (112U << 23)
#define HALF_SIGN 0x8000U
#define LEAST_NORMAL_HALF 0x0400U

/* The longest text of a real is like -1.17549435e-38, and a comma follows. */
#define MAX_REAL_TEXT 16

/* The search needs no bound, since the text ends in a bracket. */
static inline const char *
find_real_end(const char *text)
{
	for (;; text += 2 * sizeof(ScBytes))
	{
		ScBytes low = sc_bytes_load(text);
		ScBytes high = sc_bytes_load(text + sizeof(ScBytes));
		uint32_t found =
			sc_bytes_mask((ScBytes) ((low == ',') | (low == ']'))) |
			sc_bytes_mask((ScBytes) ((high == ',') | (high == ']'))) << 16;

		if (sc_likely(found != 0))
			return text + __builtin_ctz(found);
	}
}

static inline uint32_t
float_bits(float real)
{
	return sc_load((const char *) &real, FLOAT_SIZE);
}

/*
 * Round a float to a half, with ties to even.  pgvector too reads a float
 * first, so rounding twice is right.  Returns false if the half is not finite.
 */
static inline bool
narrow_to_half(uint32_t bits, uint32_t *half)
{
	uint32_t magnitude = bits & INT32_MAX;
	float real;

	if (sc_likely(magnitude >=
				  BIAS_DIFFERENCE + (LEAST_NORMAL_HALF << DROPPED_BITS)))
	{
		magnitude += (1U << (DROPPED_BITS - 1)) - 1 +
					 (magnitude >> DROPPED_BITS & 1);
		magnitude = (magnitude - BIAS_DIFFERENCE) >> DROPPED_BITS;
	}
	else
	{
		/* The last bit of 0.5 is worth the least half, so the sum rounds. */
		memcpy(&real, &magnitude, sizeof(real));
		magnitude = float_bits(real + 0.5F) - float_bits(0.5F);
	}
	*half = (bits >> 16 & HALF_SIGN) | magnitude;
	return magnitude < SC_HALF_EXPONENT;
}

static inline uint32_t
widen_half(uint32_t half)
{
	uint32_t magnitude = half & ~HALF_SIGN;

	return (half & HALF_SIGN) << 16 |
		   (sc_likely(magnitude >= LEAST_NORMAL_HALF)
				? (magnitude << DROPPED_BITS) + BIAS_DIFFERENCE
				: float_bits((float) magnitude * 0x1p-24F));
}

static SC_ALWAYS_INLINE char *
parse_real(const ScValueType *type, const char *text, size_t len, char *dest,
		   size_t real_size)
{
	uint64_t scratch[1 + SC_PADDING / sizeof(uint64_t)];
	char *real = real_size == FLOAT_SIZE ? dest : (char *) scratch;
	uint32_t bits;

	if (sc_unlikely(sc_parse_float4(type, text, len, real) == NULL))
		return NULL;
	bits = sc_load(real, FLOAT_SIZE);
	if (real_size == FLOAT_SIZE)
		return (~bits & SC_FLOAT_EXPONENT) != 0 ? dest + FLOAT_SIZE : NULL;
	return narrow_to_half(bits, &bits) ? sc_put(dest, bits, HALF_SIZE) : NULL;
}

static SC_ALWAYS_INLINE char *
parse_reals(const ScValueType *type, const char *text, size_t len, char *dest,
			ScValueRoom *room, size_t real_size)
{
	const char *end = text + len - 1;

	/* Each real takes two bytes of text at least, with its comma. */
	size_t most = sc_min(len / 2, SC_PGVECTOR_MAX_DIMENSIONS);
	size_t count = 0;
	char *payload;
	char *out;

	if (len < 3 || *text != '[' || *end != ']' ||
		!sc_has_room(room, dest,
					 SC_VARLENA_OVERHEAD + SC_PGVECTOR_HEADER +
						 real_size * most))
		return NULL;

	/* The reals are stored where they belong if the header is a long one. */
	payload = sc_align(dest, SC_VARLENA_HEADER) + SC_VARLENA_HEADER;
	out = payload + SC_PGVECTOR_HEADER;
	for (; text < end; count++)
	{
		const char *start = text + 1 + (text[1] == ' ');

		text = find_real_end(start);
		if (sc_unlikely(count == most || (*text == ']') != (text == end)))
			return NULL;
		out = parse_real(type, start, text - start, out, real_size);
		if (sc_unlikely(out == NULL))
			return NULL;
	}
	if (type->typmod != -1 && (size_t) type->typmod != count)
		return NULL;

	sc_put(payload, count, SC_PGVECTOR_HEADER);
	return sc_finish_varlena(dest, payload, out - payload, type->packable);
}

/* A half is printed as the float of the same value. */
static SC_ALWAYS_INLINE char *
print_reals(const ScValueType *type, const char *stored, size_t size,
			char *dest, ScValueRoom *room, size_t real_size)
{
	size_t count = sc_load(stored, SC_PGVECTOR_HEADER);

	if (count - 1 >= SC_PGVECTOR_MAX_DIMENSIONS ||
		size != SC_PGVECTOR_HEADER + real_size * count ||
		!sc_has_room(room, dest, 1 + MAX_REAL_TEXT * count))
		return NULL;

	*dest++ = '[';
	for (size_t at = SC_PGVECTOR_HEADER; at < size; at += real_size)
	{
		uint32_t bits = sc_load(stored + at, real_size);

		if (real_size == HALF_SIZE)
		{
			if (sc_unlikely((~bits & SC_HALF_EXPONENT) == 0))
				return NULL;
			bits = widen_half(bits);
		}
		dest = sc_print_float4(type, (const char *) &bits, FLOAT_SIZE, dest);
		*dest++ = ',';
	}
	dest[-1] = ']';
	return dest;
}

char *
sc_parse_pgvector(const ScValueType *type, const char *text, size_t len,
				  char *dest, ScValueRoom *room)
{
	return parse_reals(type, text, len, dest, room, FLOAT_SIZE);
}

char *
sc_print_pgvector(const ScValueType *type, const char *stored, size_t size,
				  char *dest, ScValueRoom *room)
{
	return print_reals(type, stored, size, dest, room, FLOAT_SIZE);
}

char *
sc_parse_halfvec(const ScValueType *type, const char *text, size_t len,
				 char *dest, ScValueRoom *room)
{
	return parse_reals(type, text, len, dest, room, HALF_SIZE);
}

char *
sc_print_halfvec(const ScValueType *type, const char *stored, size_t size,
				 char *dest, ScValueRoom *room)
{
	return print_reals(type, stored, size, dest, room, HALF_SIZE);
}

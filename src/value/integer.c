/*-------------------------------------------------------------------------
 *
 * integer.c
 *	  Fast paths for smallint, integer and bigint.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/decimal.h"
#include "value/families.h"

static SC_ALWAYS_INLINE char *
parse_integer(const char *text, size_t len, char *dest, size_t size)
{
	uint64_t limit = UINT64_C(1) << (8 * size - 1);
	uint64_t negative = sc_take_sign(&text, &len);
	uint64_t magnitude;

	if (sc_unlikely(!sc_parse_digits(text, len, &magnitude) ||
					magnitude >= limit + negative))
		return NULL;
	return sc_store_word(dest, (magnitude ^ -negative) + negative, size);
}

static SC_ALWAYS_INLINE char *
print_integer(int64_t value, char *dest)
{
	uint64_t magnitude = value < 0 ? -(uint64_t) value : (uint64_t) value;

	return sc_put_unsigned(sc_put_sign(dest, value < 0), magnitude);
}

char *
sc_parse_int2(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	return parse_integer(text, len, dest, sizeof(int16_t));
}

char *
sc_parse_int4(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	return parse_integer(text, len, dest, sizeof(int32_t));
}

char *
sc_parse_int8(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	return parse_integer(text, len, dest, sizeof(int64_t));
}

char *
sc_print_int2(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	return print_integer((int16_t) sc_load(stored, sizeof(int16_t)), dest);
}

char *
sc_print_int4(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	return print_integer((int32_t) sc_load(stored, sizeof(int32_t)), dest);
}

char *
sc_print_int8(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	return print_integer((int64_t) sc_load(stored, sizeof(int64_t)), dest);
}

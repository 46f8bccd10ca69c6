/*-------------------------------------------------------------------------
 *
 * pgvector.c
 *	  The binary forms of pgvector's vector and halfvec.
 *
 * They are the stored forms (value/pgvector.h), with each number reversed.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/binary/binary.h"
#include "value/pgvector.h"

static SC_ALWAYS_INLINE char *
receive_reals(const ScValueType *type, const char *wire, size_t len,
			  char *dest, size_t real_size, uint32_t exponent)
{
	size_t count = sc_load_big(wire, 2);
	bool finite = true;

	if (count - 1 >= SC_PGVECTOR_MAX_DIMENSIONS ||
		len != SC_PGVECTOR_HEADER + real_size * count ||
		sc_load(wire + 2, 2) != 0 ||
		(type->typmod != -1 && (size_t) type->typmod != count))
		return NULL;

	dest = sc_store_varlena_header(dest, len, type->packable);
	dest = sc_put(dest, count, SC_PGVECTOR_HEADER);
	for (size_t at = SC_PGVECTOR_HEADER; at < len; at += real_size)
	{
		uint32_t bits = sc_load_big(wire + at, real_size);

		finite &= (~bits & exponent) != 0;
		dest = sc_put(dest, bits, real_size);
	}
	return finite ? dest : NULL;
}

static SC_ALWAYS_INLINE char *
send_reals(const char *stored, size_t size, char *dest, size_t real_size)
{
	size_t count = sc_load(stored, SC_PGVECTOR_HEADER);

	if (count > SC_PGVECTOR_MAX_DIMENSIONS ||
		size != SC_PGVECTOR_HEADER + real_size * count)
		return NULL;
	dest = sc_put_big(dest, count << 16, SC_PGVECTOR_HEADER);
	for (size_t at = SC_PGVECTOR_HEADER; at < size; at += real_size)
		dest = sc_put_big(dest, sc_load(stored + at, real_size), real_size);
	return dest;
}

char *
sc_receive_pgvector(const ScValueType *type, const char *wire, size_t len,
					char *dest)
{
	return receive_reals(type, wire, len, dest, 4, SC_FLOAT_EXPONENT);
}

char *
sc_send_pgvector(const ScValueType *type, const char *stored, size_t size,
				 char *dest)
{
	return send_reals(stored, size, dest, 4);
}

char *
sc_receive_halfvec(const ScValueType *type, const char *wire, size_t len,
				   char *dest)
{
	return receive_reals(type, wire, len, dest, 2, SC_HALF_EXPONENT);
}

char *
sc_send_halfvec(const ScValueType *type, const char *stored, size_t size,
				char *dest)
{
	return send_reals(stored, size, dest, 2);
}

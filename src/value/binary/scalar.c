/*-------------------------------------------------------------------------
 *
 * scalar.c
 *	  The binary forms of words, dates and times, uuids and addresses.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/binary/binary.h"
#include "value/datetime/interval.h"

#define UUID_SIZE 16

/* The server's dates run from 4714 BC to AD 5874897, its timestamps to 294276.
 */
#define FIRST_DATE (-2451545)
#define END_OF_DATES 2145031949
#define USECS_PER_DAY ((int64_t) SC_SECS_PER_DAY * SC_USECS_PER_SEC)
#define FIRST_TIMESTAMP (FIRST_DATE * USECS_PER_DAY)
#define END_OF_TIMESTAMPS (106751983 * USECS_PER_DAY)

static SC_ALWAYS_INLINE char *
receive_word(const char *wire, size_t len, char *dest, size_t size)
{
	return len == size ? sc_store_word(dest, sc_load_big(wire, size), size)
					   : NULL;
}

char *
sc_receive_word2(const ScValueType *type, const char *wire, size_t len,
				 char *dest)
{
	return receive_word(wire, len, dest, 2);
}

char *
sc_receive_word4(const ScValueType *type, const char *wire, size_t len,
				 char *dest)
{
	return receive_word(wire, len, dest, 4);
}

char *
sc_receive_word8(const ScValueType *type, const char *wire, size_t len,
				 char *dest)
{
	return receive_word(wire, len, dest, 8);
}

char *
sc_send_word2(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	return sc_put_big(dest, sc_load(stored, 2), 2);
}

char *
sc_send_word4(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	return sc_put_big(dest, sc_load(stored, 4), 4);
}

char *
sc_send_word8(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	return sc_put_big(dest, sc_load(stored, 8), 8);
}

char *
sc_receive_bool(const ScValueType *type, const char *wire, size_t len,
				char *dest)
{
	return len == 1 ? sc_put(dest, *wire != 0, 1) : NULL;
}

char *
sc_receive_uuid(const ScValueType *type, const char *wire, size_t len,
				char *dest)
{
	return len == UUID_SIZE ? sc_copy_padded(dest, wire, UUID_SIZE) : NULL;
}

char *
sc_receive_date(const ScValueType *type, const char *wire, size_t len,
				char *dest)
{
	int32_t days = (int32_t) sc_load_big(wire, 4);

	if (sc_unlikely(days < FIRST_DATE || days >= END_OF_DATES) &&
		days != INT32_MIN && days != INT32_MAX)
		return NULL;
	return receive_word(wire, len, dest, 4);
}

/* Store microseconds at the column's precision, with ties away from zero. */
static inline char *
store_usecs(const ScValueType *type, int64_t usecs, char *dest)
{
	if ((uint32_t) type->typmod < 6)
	{
		int64_t unit = (int64_t) sc_pow10(6 - type->typmod);

		usecs += usecs < 0 ? -(unit / 2) : unit / 2;
		usecs -= usecs % unit;
	}
	return sc_store_word(dest, usecs, 8);
}

char *
sc_receive_time(const ScValueType *type, const char *wire, size_t len,
				char *dest)
{
	uint64_t usecs = sc_load_big(wire, 8);

	if (len != 8 || usecs > USECS_PER_DAY)
		return NULL;
	return store_usecs(type, (int64_t) usecs, dest);
}

/* The first and last days are declined, so that no zone or rounding matters.
 */
char *
sc_receive_timestamp(const ScValueType *type, const char *wire, size_t len,
					 char *dest)
{
	int64_t usecs = (int64_t) sc_load_big(wire, 8);

	if (sc_likely(len == 8 && usecs >= FIRST_TIMESTAMP + USECS_PER_DAY &&
				  usecs < END_OF_TIMESTAMPS - USECS_PER_DAY))
		return store_usecs(type, usecs, dest);
	if (usecs != INT64_MIN && usecs != INT64_MAX)
		return NULL;
	return receive_word(wire, len, dest, 8);
}

char *
sc_receive_interval(const ScValueType *type, const char *wire, size_t len,
					char *dest)
{
	ScInterval interval = {.usecs = (int64_t) sc_load_big(wire, 8),
						   .days = (int32_t) sc_load_big(wire + 8, 4),
						   .months = (int32_t) sc_load_big(wire + 12, 4)};

	/* What a typmod does to the extremes depends on the server's version. */
	if (len != sizeof(interval) ||
		(type->typmod >= 0 &&
		 (interval.usecs < INT64_MIN / 2 || interval.usecs > INT64_MAX / 2)))
		return NULL;
	return sc_store_interval(type, interval, dest);
}

char *
sc_send_interval(const ScValueType *type, const char *stored, size_t size,
				 char *dest)
{
	dest = sc_put_big(dest, sc_load(stored, 8), 8);
	dest = sc_put_big(dest, sc_load(stored + 8, 4), 4);
	return sc_put_big(dest, sc_load(stored + 12, 4), 4);
}

/* Returns zero for a family that the server does not know. */
static inline size_t
address_size(char family)
{
	return family == SC_FAMILY_IPV4 ? 4 : family == SC_FAMILY_IPV6 ? 16 : 0;
}

/*
 * The family and the length of the prefix come first, as they are stored.  A
 * flag for cidr, which is ignored, and the address's size precede the address.
 */
char *
sc_receive_inet(const ScValueType *type, const char *wire, size_t len,
				char *dest)
{
	size_t size = address_size(wire[0]);

	if (size == 0 || len != 4 + size || (uint8_t) wire[1] > 8 * size ||
		(uint8_t) wire[3] != size)
		return NULL;
	dest = sc_store_varlena_header(dest, 2 + size, type->packable);
	dest = sc_put(dest, sc_load(wire, 2), 2);
	return sc_copy_padded(dest, wire + 4, size);
}

char *
sc_receive_cidr(const ScValueType *type, const char *wire, size_t len,
				char *dest)
{
	if (sc_has_host_bits((const uint8_t *) wire + 4, address_size(wire[0]),
						 (uint8_t) wire[1]))
		return NULL;
	return sc_receive_inet(type, wire, len, dest);
}

static inline char *
send_network(const char *stored, size_t size, char *dest, bool is_cidr)
{
	size_t address = address_size(stored[0]);

	if (address == 0 || size != 2 + address)
		return NULL;
	dest = sc_put(dest, sc_load(stored, 2), 2);
	*dest++ = (char) is_cidr;
	*dest++ = (char) address;
	return sc_copy_padded(dest, stored + 2, address);
}

char *
sc_send_inet(const ScValueType *type, const char *stored, size_t size,
			 char *dest)
{
	return send_network(stored, size, dest, false);
}

char *
sc_send_cidr(const ScValueType *type, const char *stored, size_t size,
			 char *dest)
{
	return send_network(stored, size, dest, true);
}

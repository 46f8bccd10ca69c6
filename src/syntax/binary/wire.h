/*-------------------------------------------------------------------------
 *
 * wire.h
 *	  The counts and lengths of binary rows, at any alignment.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_BINARY_WIRE_H
#define SC_SYNTAX_BINARY_WIRE_H

#include "pure.h"

#define SC_WIRE_COUNT_SIZE sizeof(int16_t)
#define SC_WIRE_LENGTH_SIZE sizeof(int32_t)

/* This length stands for a null, and this count for the trailer. */
#define SC_WIRE_NONE (-1)

static SC_ALWAYS_INLINE int16_t
sc_wire_count(const char *at)
{
	uint16_t word;

	memcpy(&word, at, sizeof(word));
	return (int16_t) __builtin_bswap16(word);
}

static SC_ALWAYS_INLINE int32_t
sc_wire_length(const char *at)
{
	uint32_t word;

	memcpy(&word, at, sizeof(word));
	return (int32_t) __builtin_bswap32(word);
}

static SC_ALWAYS_INLINE char *
sc_wire_put_count(char *dest, int count)
{
	uint16_t word = __builtin_bswap16((uint16_t) count);

	memcpy(dest, &word, sizeof(word));
	return dest + sizeof(word);
}

static SC_ALWAYS_INLINE char *
sc_wire_put_length(char *dest, int32_t length)
{
	uint32_t word = __builtin_bswap32((uint32_t) length);

	memcpy(dest, &word, sizeof(word));
	return dest + sizeof(word);
}

/* The first "size" of eight readable bytes, in the opposite order. */
static SC_ALWAYS_INLINE uint64_t
sc_wire_swap(const char *at, size_t size)
{
	uint64_t word;

	memcpy(&word, at, sizeof(word));
	return __builtin_bswap64(word) >> (64 - 8 * size);
}

#endif /* SC_SYNTAX_BINARY_WIRE_H */

/*-------------------------------------------------------------------------
 *
 * print_stored.h
 *	  The on-disk form of heap tuples and varlenas, for code that is pure.
 *
 * pg_upgrade keeps this form the same in all versions.  write_plan.c checks
 * the constants against the server's headers.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_PRINT_STORED_H
#define SC_PRINT_STORED_H

#include "pure.h"

/* Offsets into a tuple's header, and what is found there */
#define SC_TUPLE_INFOMASK2 18
#define SC_TUPLE_INFOMASK 20
#define SC_TUPLE_HOFF 22
#define SC_TUPLE_BITS 23
#define SC_TUPLE_NATTS_MASK 0x07FF
#define SC_TUPLE_HAS_NULL 0x01

#define SC_TOAST_POINTER_SIZE 18
#define SC_PACKED_HEADER_SIZE 8
#define SC_PACKED_SIZE_BITS 30
#define SC_PACKING_LZ4 1

static inline uint32_t
sc_stored_word(const char *stored)
{
	uint32_t word;

	memcpy(&word, stored, sizeof(word));
	return word;
}

static inline int
sc_stored_natts(const char *tuple)
{
	uint16_t infomask2;

	memcpy(&infomask2, tuple + SC_TUPLE_INFOMASK2, sizeof(infomask2));
	return infomask2 & SC_TUPLE_NATTS_MASK;
}

static inline bool
sc_stored_is_external(const char *varlena)
{
	return varlena[0] == 1;
}

static inline bool
sc_stored_is_short(const char *varlena)
{
	return (varlena[0] & 1) != 0 && !sc_stored_is_external(varlena);
}

static inline bool
sc_stored_is_packed(const char *varlena)
{
	return (varlena[0] & 3) == 2;
}

static inline bool
sc_stored_is_lz4(const char *varlena)
{
	return sc_stored_is_packed(varlena) &&
		   sc_stored_word(varlena + 4) >> SC_PACKED_SIZE_BITS ==
			   SC_PACKING_LZ4;
}

/* The size of a varlena in a tuple, with its header. */
static inline size_t
sc_stored_size(const char *varlena)
{
	if (sc_stored_is_short(varlena))
		return (uint8_t) varlena[0] >> 1;
	if (sc_stored_is_external(varlena))
		return SC_TOAST_POINTER_SIZE;
	return sc_stored_word(varlena) >> 2;
}

/* The size of a compressed varlena's payload, once it is unpacked. */
static inline size_t
sc_stored_unpacked_size(const char *varlena)
{
	return sc_stored_word(varlena + 4) & ((1U << SC_PACKED_SIZE_BITS) - 1);
}

#endif /* SC_PRINT_STORED_H */

/*-------------------------------------------------------------------------
 *
 * print_stored.h
 *	  The on-disk form of heap tuples and varlenas, for code that is pure.
 *
 * This form is the same in all versions, or pg_upgrade could not work.
 * export/plan.c checks the constants against the server's headers.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_PRINT_STORED_H
#define SC_SYNTAX_PRINT_STORED_H

#include "syntax/print.h"

/* Offsets into a tuple's header, and the bits that are found there */
#define SC_TUPLE_INFOMASK2 18
#define SC_TUPLE_INFOMASK 20
#define SC_TUPLE_HOFF 22
#define SC_TUPLE_BITS 23
#define SC_TUPLE_NATTS_MASK 0x07FF
#define SC_TUPLE_HAS_NULL 0x01
#define SC_TUPLE_HAS_EXTERNAL 0x04

/* The longest payload of a varlena with a 1-byte header */
#define SC_SHORT_PAYLOAD 126

/* A compressed varlena's second word has its full size and its method. */
#define SC_COMPRESSED_HEADER_SIZE 8
#define SC_COMPRESSED_SIZE_BITS 30
#define SC_METHOD_PGLZ 0
#define SC_METHOD_LZ4 1

/*
 * A TOAST pointer has a header byte, a tag, and the value's size as stored in
 * the low bits of its second word.
 */
#define SC_TOAST_POINTER_SIZE 18
#define SC_TOAST_POINTER_BODY 2
#define SC_TOAST_POINTER_EXTINFO 6

/*
 * A helper thread cannot read the TOAST table, so the backend fetches values
 * for it.  In its private copy of a page it then gives the TOAST pointer this
 * tag, which the server does not use, and as its body the distance to the
 * fetched varlena.
 */
#define SC_TAG_PREFETCHED 0x7F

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

static SC_ALWAYS_INLINE bool
sc_stored_has_nulls(const char *tuple)
{
	return (tuple[SC_TUPLE_INFOMASK] & SC_TUPLE_HAS_NULL) != 0;
}

static inline bool
sc_stored_has_external(const char *tuple)
{
	return (tuple[SC_TUPLE_INFOMASK] & SC_TUPLE_HAS_EXTERNAL) != 0;
}

/* Only a tuple that has nulls has the bitmap that this reads. */
static SC_ALWAYS_INLINE bool
sc_stored_is_null(const char *tuple, size_t index)
{
	return ((uint8_t) tuple[SC_TUPLE_BITS + index / 8] >> index % 8 & 1) == 0;
}

static SC_ALWAYS_INLINE const char *
sc_stored_data(const char *tuple)
{
	return tuple + (uint8_t) tuple[SC_TUPLE_HOFF];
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
sc_stored_is_compressed(const char *varlena)
{
	return (varlena[0] & 3) == 2;
}

/* The size of a varlena in a heap tuple, with its header. */
static inline size_t
sc_stored_size(const char *varlena)
{
	if (sc_stored_is_short(varlena))
		return (uint8_t) varlena[0] >> 1;
	if (sc_stored_is_external(varlena))
		return SC_TOAST_POINTER_SIZE;
	return sc_stored_word(varlena) >> 2;
}

/* The size in a word that also names a compression method. */
static inline size_t
sc_stored_size_bits(const char *word)
{
	return sc_stored_word(word) & ((1U << SC_COMPRESSED_SIZE_BITS) - 1);
}

/* The size of the varlena that a TOAST pointer in a heap tuple stands for. */
static inline size_t
sc_stored_fetched_size(const char *pointer)
{
	return sizeof(uint32_t) +
		   sc_stored_size_bits(pointer + SC_TOAST_POINTER_EXTINFO);
}

static SC_ALWAYS_INLINE const char *
sc_stored_align(const ScPrintColumn *column, const char *at)
{
	return at + (-(uintptr_t) at & column->align_mask);
}

/* Find the column's value at or after *next, and move *next past it. */
static inline const char *
sc_stored_take_value(const ScPrintColumn *column, const char **next)
{
	const char *stored = *next;

	/*
	 * A varlena with a 1-byte header is not aligned.  It can be told from the
	 * padding before an aligned one because padding is zero and it is not.
	 */
	if (column->len != -1 || stored[0] == 0)
		stored = sc_stored_align(column, stored);

	if (column->len > 0)
		*next = stored + column->len;
	else if (column->len == -1)
		*next = stored + sc_stored_size(stored);
	else
		*next = stored + strlen(stored) + 1;
	return stored;
}

#endif /* SC_SYNTAX_PRINT_STORED_H */

/*-------------------------------------------------------------------------
 *
 * binary.h
 *	  Fast paths between a value's binary form and its bytes in a heap tuple.
 *
 * Each keeps the contract in value.h, with the type's receive or send function
 * for its specification.  Nothing in a binary form is trusted: not its length,
 * not a count in it, and not the encoding of its text.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_BINARY_BINARY_H
#define SC_VALUE_BINARY_BINARY_H

#include "value/base/digits.h"
#include "value/base/families.h"

/* This slack is enough for every function here that needs no other. */
#define SC_BINARY_SLACK 16

/* Load a number of 2, 4 or 8 bytes in network order. */
static inline uint64_t
sc_load_big(const char *source, size_t size)
{
	return __builtin_bswap64(sc_load(source, size)) >> (64 - 8 * size);
}

static inline char *
sc_put_big(char *dest, uint64_t word, size_t size)
{
	return sc_put(dest, __builtin_bswap64(word << (64 - 8 * size)), size);
}

/* scalar.c: these serve all types that are a word with no invalid values. */
extern ScParse sc_receive_word2, sc_receive_word4, sc_receive_word8;
extern ScPrint sc_send_word2, sc_send_word4, sc_send_word8;

/* The types that are sent as they are stored use sc_print_string(). */
extern ScParse sc_receive_bool, sc_receive_uuid;

/* The parser of timestamp serves timestamptz too.  All three send a word. */
extern ScParse sc_receive_date, sc_receive_time, sc_receive_timestamp;

extern ScParse sc_receive_interval, sc_receive_inet, sc_receive_cidr;
extern ScPrint sc_send_interval, sc_send_inet, sc_send_cidr;

/* numeric.c */
extern ScParse sc_receive_numeric;
extern ScPrint sc_send_numeric;

/*
 * text.c: these need the settings' kernel.  The first is for strings with no
 * limit on their length, and the second passes on to type->parse_plain.
 */
extern ScParse sc_receive_string, sc_receive_text;
extern ScParseGrowing sc_receive_jsonb;
extern ScPrintGrowing sc_send_jsonb;

/* array.c: the state is an ScArrayType whose element has binary functions. */
extern ScParseGrowing sc_receive_array;
extern ScPrintGrowing sc_send_array;

/* pgvector.c */
extern ScParse sc_receive_pgvector, sc_receive_halfvec;
extern ScPrint sc_send_pgvector, sc_send_halfvec;

#endif /* SC_VALUE_BINARY_BINARY_H */

/*-------------------------------------------------------------------------
 *
 * pgvector.h
 *	  Fast paths for the types vector and halfvec of the pgvector extension.
 *
 * Their text is a list of finite reals in square brackets.  Their payload is
 * the number of those in 16 bits, 16 bits of zeroes, and the reals, which in a
 * halfvec are of IEEE half precision.  A typmod is the number that there must
 * be.  pgvector_bind.c recognizes the types.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_PGVECTOR_H
#define SC_VALUE_PGVECTOR_H

#include "value/base/families.h"

/* This is pgvector's own limit, VECTOR_MAX_DIM. */
#define SC_PGVECTOR_MAX_DIMENSIONS 16000

#define SC_PGVECTOR_HEADER 4

/* Infinities and NaNs are the reals in which all of these bits are set. */
#define SC_FLOAT_EXPONENT 0x7F800000U
#define SC_HALF_EXPONENT 0x7C00U

/* Like the functions for reals, these need sc_powers_init(). */
extern ScParseGrowing sc_parse_pgvector, sc_parse_halfvec;
extern ScPrintGrowing sc_print_pgvector, sc_print_halfvec;

#endif /* SC_VALUE_PGVECTOR_H */

/*-------------------------------------------------------------------------
 *
 * compound_reference.h
 *	  Checks of the fast paths for values that are made of several parts.
 *
 * Each check takes a NUL-terminated text, aborts on a wrong answer, and
 * returns whether the parser gave one at all.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPOUND_REFERENCE_H
#define SC_COMPOUND_REFERENCE_H

#include "value_contract.h"

#define COMPOUND_MAX_LEN CONTRACT_MAX_LEN

typedef bool CompoundCheck(const char *text);

extern CompoundCheck check_array, check_enum, check_inet, check_interval,
	check_pgvector, check_halfvec, check_range, check_tsvector;

/* Run a check on a fuzzer's input, and return what libFuzzer expects. */
extern int fuzz_compound(CompoundCheck *check, const uint8_t *data,
						 size_t size);

#endif /* SC_COMPOUND_REFERENCE_H */

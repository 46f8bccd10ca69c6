/*-------------------------------------------------------------------------
 *
 * compound_reference.h
 *	  Checks of the fast paths for values that are made of several parts.
 *
 * Each check takes a NUL-terminated text, aborts on a wrong answer, and
 * returns whether the parser gave one at all.  The answer must not depend on
 * padding, on the alignment of the destination or on the room that was first
 * offered.  Buffers have their exact sizes, so that a sanitizer sees any
 * overrun.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPOUND_REFERENCE_H
#define SC_COMPOUND_REFERENCE_H

#include "pure.h"

#define COMPOUND_MAX_LEN 600

typedef bool CompoundCheck(const char *text);

extern CompoundCheck check_array, check_enum, check_inet, check_interval,
	check_pgvector;

/* Run a check on a fuzzer's input, and return what libFuzzer expects. */
extern int fuzz_compound(CompoundCheck *check, const uint8_t *data,
						 size_t size);

#endif /* SC_COMPOUND_REFERENCE_H */

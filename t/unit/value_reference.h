/*-------------------------------------------------------------------------
 *
 * value_reference.h
 *	  Checks of the value fast paths against plain code and the C library.
 *
 * Each check aborts on a wrong answer, and returns whether the fast path gave
 * one at all.  It uses buffers that end at an unmapped page, with padding made
 * to look like more of the value.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_REFERENCE_H
#define SC_VALUE_REFERENCE_H

#include "value/base/families.h"
#include "value/base/settings.h"

/* The longest text that a check takes. */
#define VALUE_MAX_LEN 1200

#define NUMERIC_TYPMOD(precision, scale)                                      \
	(((precision) << 16 | ((scale) &0x7FF)) + SC_TYPMOD_OFFSET)

/* Texts are NUL-terminated. */
extern bool check_integer(const char *text, size_t size);
extern bool check_float(const char *text, size_t size);
extern bool check_numeric(const char *text, int32_t typmod);
extern bool check_bool(const char *text);
extern bool check_uuid(const char *text);
extern bool check_bytea(const char *text);
extern bool check_string(const char *text, size_t limit, bool blank_padded,
						 ScCharacters characters);
extern bool check_separators(const char *text, const char *decimal,
							 const char *thousands);

#endif /* SC_VALUE_REFERENCE_H */

/*-------------------------------------------------------------------------
 *
 * value_contract.h
 *	  Calling a parser or printer so that any breach of value.h shows.
 *
 * An answer must not depend on padding, on the alignment of the destination or
 * on the room that was first offered.  Buffers have their exact sizes, so that
 * a sanitizer sees any overrun.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_CONTRACT_H
#define SC_VALUE_CONTRACT_H

#include "value/base/families.h"

#define CONTRACT_MAX_LEN 600

/* A text, or a stored value without its varlena header. */
typedef struct Bytes
{
	size_t len;
	char data[16 * CONTRACT_MAX_LEN];
} Bytes;

extern void append(Bytes *bytes, const void *data, size_t len);
extern bool equal(const Bytes *bytes, const void *data, size_t len);

/* Returns false if the text is declined. */
extern bool parse_bytes(ScValueType type, size_t alignment, bool is_varlena,
						const char *text, size_t len, Bytes *stored);

/* Printing must succeed.  The result lasts until the next call. */
extern const Bytes *print_bytes(const ScValueType *type, const Bytes *stored);

extern void require_round_trip(const ScValueType *type, size_t alignment,
							   bool is_varlena, const Bytes *stored);

static inline bool
parse(ScValueType type, size_t alignment, bool is_varlena, const char *text,
	  Bytes *stored)
{
	return parse_bytes(type, alignment, is_varlena, text, strlen(text),
					   stored);
}

static inline const char *
print(const ScValueType *type, const Bytes *stored)
{
	return print_bytes(type, stored)->data;
}

#endif /* SC_VALUE_CONTRACT_H */

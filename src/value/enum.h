/*-------------------------------------------------------------------------
 *
 * enum.h
 *	  Fast paths for enums: two hash tables over a copy of the labels.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_ENUM_H
#define SC_VALUE_ENUM_H

#include "value/base/families.h"

/* A label has fewer bytes than this, which is also the slack both ways. */
#define SC_ENUM_LABEL_SIZE 64

typedef struct ScEnumLabel
{
	char text[SC_ENUM_LABEL_SIZE]; /* filled up with zeroes */
	uint32_t len;
	uint32_t oid;
} ScEnumLabel;

/*
 * This is the "state" of an enum column.  Both tables use linear probing, and
 * have 2^bits slots, of which the empty ones are NULL.
 */
typedef struct ScEnumType
{
	const ScEnumLabel **by_text;
	const ScEnumLabel **by_oid;
	int bits;
} ScEnumType;

/* With three slots in four left empty, most searches end at the first. */
static inline int
sc_enum_table_bits(size_t nlabels)
{
	return 66 - __builtin_clzll(nlabels | 1);
}

/*
 * Enter a label, which must outlive the tables.  It can always be printed, but
 * its text is declined unless it is "readable".
 */
extern void sc_enum_add(ScEnumType *type, const ScEnumLabel *label,
						bool readable);

extern ScParse sc_parse_enum;
extern ScPrint sc_print_enum;

#endif /* SC_VALUE_ENUM_H */

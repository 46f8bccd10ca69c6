/*-------------------------------------------------------------------------
 *
 * enum.c
 *	  Fast paths for enums: from a label to its OID, and back.
 *
 *-------------------------------------------------------------------------
 */
#include "pure.h"

#include "value/base/digits.h"
#include "value/base/vector.h"
#include "value/enum.h"

/*
 * This is 2^64 divided by the golden ratio.  The top bits of a product with it
 * depend on every bit of the other factor (Knuth's multiplicative hashing).
 */
#define GOLDEN UINT64_C(0x9E3779B97F4A7C15)

/*
 * Load up to sixteen bytes of a text from "offset" on, filled up with zeroes.
 */
static inline ScWords
load_piece(const char *text, size_t len, size_t offset)
{
	return (ScWords) (sc_bytes_load(text + offset) &
					  sc_bytes_below((ptrdiff_t) sc_min(len - offset, 16)));
}

static SC_ALWAYS_INLINE size_t
slot_of_text(const ScEnumType *type, const char *text, size_t len)
{
	uint64_t hash = 0;
	size_t offset = 0;

	do
	{
		ScWords piece = load_piece(text, len, offset);

		hash = (hash ^ piece[0]) * GOLDEN;
		hash = (hash ^ hash >> 32 ^ piece[1]) * GOLDEN;
		offset += 16;
	} while (offset < len);
	return hash >> (64 - type->bits);
}

static inline size_t
slot_of_oid(const ScEnumType *type, uint32_t oid)
{
	return oid * GOLDEN >> (64 - type->bits);
}

static inline size_t
next_slot(const ScEnumType *type, size_t slot)
{
	return (slot + 1) & (((size_t) 1 << type->bits) - 1);
}

static void
insert(const ScEnumType *type, const ScEnumLabel **table, size_t slot,
	   const ScEnumLabel *label)
{
	while (table[slot] != NULL)
		slot = next_slot(type, slot);
	table[slot] = label;
}

void
sc_enum_add(ScEnumType *type, const ScEnumLabel *label, bool readable)
{
	sc_assert(label->len < SC_ENUM_LABEL_SIZE);
	insert(type, type->by_oid, slot_of_oid(type, label->oid), label);
	if (readable)
		insert(type, type->by_text,
			   slot_of_text(type, label->text, label->len), label);
}

static SC_ALWAYS_INLINE bool
has_text(const ScEnumLabel *label, const char *text, size_t len)
{
	ScWords difference = load_piece(text, len, 0) ^
						 (ScWords) sc_bytes_load(label->text);

	return (difference[0] | difference[1]) == 0 && label->len == len &&
		   (len <= 16 || memcmp(label->text, text, len) == 0);
}

char *
sc_parse_enum(const ScValueType *type, const char *text, size_t len,
			  char *dest)
{
	const ScEnumType *labels = type->state;

	if (sc_unlikely(len >= SC_ENUM_LABEL_SIZE))
		return NULL;
	for (size_t slot = slot_of_text(labels, text, len);
		 labels->by_text[slot] != NULL; slot = next_slot(labels, slot))
	{
		const ScEnumLabel *label = labels->by_text[slot];

		if (sc_likely(has_text(label, text, len)))
			return sc_store_word(dest, label->oid, sizeof(label->oid));
	}
	return NULL;
}

char *
sc_print_enum(const ScValueType *type, const char *stored, size_t size,
			  char *dest)
{
	const ScEnumType *labels = type->state;
	uint32_t oid = sc_load(stored, sizeof(oid));

	for (size_t slot = slot_of_oid(labels, oid); labels->by_oid[slot] != NULL;
		 slot = next_slot(labels, slot))
	{
		const ScEnumLabel *label = labels->by_oid[slot];

		if (sc_likely(label->oid == oid))
			return sc_copy_padded(dest, label->text, label->len);
	}
	return NULL;
}

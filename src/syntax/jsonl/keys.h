/*-------------------------------------------------------------------------
 *
 * keys.h
 *	  A hash table from the keys of objects to fields.
 *
 * Besides the names of columns, it holds the other keys that have been met,
 * with the field that each resembles, if any.  Only the backend adds to it,
 * while helper threads may be looking up keys.  An entry is complete before it
 * is in its slot, so no lock is needed.  A helper that just misses a new entry
 * only leaves its row to the backend.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_JSONL_KEYS_H
#define SC_SYNTAX_JSONL_KEYS_H

#include <stdatomic.h>

#include "syntax/layout.h"
#include "value/base/digits.h"

/* The rank of a key that is exactly its field's name. */
#define SC_RANK_EXACT 1

/* What a key stands for. */
typedef struct ScKeyMatch
{
	uint32_t field; /* or SC_NO_FIELD */

	/* Of two keys for a field, the lower one counts.  Zero for no field. */
	uint32_t rank;
} ScKeyMatch;

typedef struct ScKey
{
	ScKeyMatch match;
	uint32_t len;
	atomic_bool noted; /* does the backend know that a line has ignored it? */
	char name[];	   /* followed by a word of zeroes */
} ScKey;

typedef struct ScKeyTable
{
	_Atomic(ScKey *) *slots; /* a power of two of them, never all used */
	int bits;
	size_t room; /* how many more keys it can take */
} ScKeyTable;

/* Eight bytes of a padded name from "done" on, with zeroes past its end. */
static SC_ALWAYS_INLINE uint64_t
sc_key_word(const char *name, size_t len, size_t done)
{
	uint64_t word = sc_load(name + done, 8);

	return len - done >= 8 ? word : word & ~(UINT64_MAX << 8 * (len - done));
}

static SC_ALWAYS_INLINE bool
sc_key_is(const ScKey *key, const char *name, size_t len)
{
	if (key->len != len)
		return false;
	for (size_t done = 0; done < len; done += 8)
	{
		if (sc_load(key->name + done, 8) != sc_key_word(name, len, done))
			return false;
	}
	return true;
}

/*
 * Return the entry for a padded name, or NULL.  *slot is set to where it is,
 * or to where it would go.  The multiplier is Knuth's, from the golden ratio.
 */
static SC_ALWAYS_INLINE ScKey *
sc_key_find(const ScKeyTable *table, const char *name, size_t len,
			size_t *slot)
{
	const size_t mask = ((size_t) 1 << table->bits) - 1;
	uint64_t hash = 0;

	for (size_t done = 0; done < len; done += 8)
		hash = (hash ^ hash >> 32 ^ sc_key_word(name, len, done)) *
			   UINT64_C(0x9E3779B97F4A7C15);

	for (*slot = hash >> (64 - table->bits);; *slot = (*slot + 1) & mask)
	{
		ScKey *key = atomic_load_explicit(&table->slots[*slot],
										  memory_order_acquire);

		if (key == NULL || sc_key_is(key, name, len))
			return key;
	}
}

/*
 * These are for the backend, and allocate in the current memory context.  A
 * table has room for the keys that are expected, and for "spare" ones more.
 */
extern ScKeyTable *sc_key_table(size_t expected, size_t spare);

/* Add a name that is not yet there.  It need not be padded. */
extern ScKey *sc_key_add(ScKeyTable *table, ScText name, ScKeyMatch match);

#endif /* SC_SYNTAX_JSONL_KEYS_H */

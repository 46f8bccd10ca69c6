/*-------------------------------------------------------------------------
 *
 * keys.c
 *	  Filling the table of keys, which only the backend does.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "syntax/jsonl/keys.h"

/* Collisions are kept rare, since each would cost time in every row. */
#define SLOTS_PER_KEY 8

/* Most of the spare room is never used, and all of it has to be zeroed. */
#define SLOTS_PER_SPARE_KEY 2

ScKeyTable *
sc_key_table(size_t expected, size_t spare)
{
	ScKeyTable *table = palloc(sizeof(ScKeyTable));

	table->bits = (int) pg_ceil_log2_64(SLOTS_PER_KEY * (expected + 1) +
										SLOTS_PER_SPARE_KEY * spare);
	table->slots = palloc0(sizeof(*table->slots) << table->bits);
	table->room = expected + spare;
	return table;
}

ScKey *
sc_key_add(ScKeyTable *table, ScText name, ScKeyMatch match)
{
	ScKey *key = palloc_extended(sizeof(ScKey) + name.len + sizeof(uint64),
								 MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	const ScKey *namesake PG_USED_FOR_ASSERTS_ONLY;
	size_t slot;

	key->match = match;
	key->len = (uint32) name.len;
	memcpy(key->name, name.data, name.len);
	namesake = sc_key_find(table, key->name, key->len, &slot);
	Assert(namesake == NULL && table->room > 0);
	atomic_store_explicit(&table->slots[slot], key, memory_order_release);
	table->room--;
	return key;
}

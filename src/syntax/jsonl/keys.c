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

ScKeyTable *
sc_key_table(size_t most_keys)
{
	ScKeyTable *table = palloc0(sizeof(ScKeyTable));

	table->bits = (int) pg_ceil_log2_64(SLOTS_PER_KEY * (most_keys + 1));
	table->slots = palloc0(sizeof(*table->slots) << table->bits);
	return table;
}

ScKey *
sc_key_add(ScKeyTable *table, ScText name, uint32_t field)
{
	ScKey *key = palloc_extended(sizeof(ScKey) + name.len + sizeof(uint64),
								 MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	size_t slot;

	key->field = field;
	key->len = (uint32) name.len;
	memcpy(key->name, name.data, name.len);
	if (sc_key_find(table, key->name, key->len, &slot) == NULL)
		atomic_store_explicit(&table->slots[slot], key, memory_order_release);
	return key;
}

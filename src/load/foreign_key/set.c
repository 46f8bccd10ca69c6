/*-------------------------------------------------------------------------
 *
 * set.c
 *	  The keys whose parents a load has locked, and those it is about to.
 *
 * Once a parent's row is locked FOR KEY SHARE, no other transaction can take
 * it away, so further rows with that key need no check.  Our own transaction
 * can, through a trigger for instance, and sc_refresh_key_set() watches for
 * that.
 *
 * Most keys are integers that lie close together.  So an entry of the hash
 * table stands for a group of neighbouring keys, with a bit for each, and the
 * table for even a large parent fits in the processor's cache.  A packed key
 * has a group to itself.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "common/hashfn.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "load/foreign_key/set.h"

/* A group has as many keys as a uint32 has bits. */
#define GROUP_MASK ((Datum) 31)

/* The set is emptied well before its epochs outgrow their 31 bits. */
#define MOST_EPOCHS ((uint32) 1 << 30)

#define FIRST_CAPACITY 32

/* Up to this size the table is kept sparse, so that one probe is enough. */
#define SMALL_TABLE 8192

typedef struct KeyEntry
{
	Datum group; /* its lowest key */
	uint32 hash;
	uint32 epoch : 31; /* "locked" counts only if this is the set's */
	uint32 status : 1; /* for simplehash.h */
	uint32 locked;
	uint32 noted;
} KeyEntry;

struct ScKeySet
{
	ScForeignKey *fkey;
	Size budget;

	MemoryContext context; /* holds the table and its packed keys */
	struct keys_hash *table;
	Size packed_bytes;

	uint32 epoch;	/* advancing this forgets every lock */
	bool has_locks; /* in this epoch */
	int nnoted;
	CommandId command; /* the current one at the last refresh */
};

static inline uint32
hash_key(const ScForeignKey *fkey, Datum key)
{
	if (!fkey->by_value)
		return ((const ScPackedKey *) DatumGetPointer(key))->hash;
	return murmurhash32((uint32) key ^
						murmurhash32((uint32) ((uint64) key >> 32)));
}

static inline bool
keys_are_equal(const ScForeignKey *fkey, Datum a, Datum b)
{
	const ScPackedKey *packed_a;
	const ScPackedKey *packed_b;

	if (a == b || fkey->by_value)
		return a == b;
	packed_a = (const ScPackedKey *) DatumGetPointer(a);
	packed_b = (const ScPackedKey *) DatumGetPointer(b);
	return packed_a->size == packed_b->size &&
		   memcmp(packed_a, packed_b, packed_a->size) == 0;
}

#define SH_PREFIX keys
#define SH_ELEMENT_TYPE KeyEntry
#define SH_KEY_TYPE Datum
#define SH_KEY group
#define SH_HASH_KEY(table, key) hash_key((table)->private_data, key)
#define SH_EQUAL(table, a, b) keys_are_equal((table)->private_data, a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) ((entry)->hash)
#define SH_SCOPE static inline pg_attribute_unused()
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static void
start_empty(ScKeySet *set)
{
	set->table = keys_create(set->context, FIRST_CAPACITY, set->fkey);
	set->packed_bytes = 0;
	set->epoch = 0;
	set->has_locks = false;
}

ScKeySet *
sc_create_key_set(ScForeignKey *fkey, Size budget)
{
	ScKeySet *set = palloc0(sizeof(ScKeySet));

	set->fkey = fkey;
	set->budget = budget;
	set->context = AllocSetContextCreate(CurrentMemoryContext,
										 "simdcopy locked keys",
										 ALLOCSET_DEFAULT_SIZES);
	set->command = InvalidCommandId;
	start_empty(set);
	return set;
}

/*
 * Could this transaction have deleted or updated any of the parent's rows?
 * Not without a lock on it for writing, unless it went straight to one of
 * its partitions.
 */
static bool
may_have_changed(Oid parent)
{
	Relation table = table_open(parent, NoLock);
	bool may_have = table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE ||
					CheckRelationLockedByMe(table, RowExclusiveLock, true);

	table_close(table, NoLock);
	return may_have;
}

void
sc_forget_locks(ScKeySet *set)
{
	set->epoch++;
	set->has_locks = false;
}

void
sc_refresh_key_set(ScKeySet *set)
{
	/*
	 * Whatever writes does so under a new command, provided that the present
	 * one is marked as used.
	 */
	CommandId command = GetCurrentCommandId(true);

	if (set->has_locks && command != set->command &&
		may_have_changed(set->fkey->parent))
		sc_forget_locks(set);
	set->command = command;
}

/* Find the entry of a key's group, if it has one, and the key's bit there. */
static inline KeyEntry *
find_entry(ScKeySet *set, Datum key, uint32 *bit)
{
	Datum member = set->fkey->by_value ? key & GROUP_MASK : 0;
	KeyEntry *entry = keys_lookup(set->table, key - member);

	*bit = (uint32) 1 << member;
	if (entry != NULL && unlikely(entry->epoch != set->epoch))
	{
		entry->epoch = set->epoch;
		entry->locked = 0;
	}
	return entry;
}

static Datum
copy_packed_key(ScKeySet *set, Datum key)
{
	const ScPackedKey *packed = (const ScPackedKey *) DatumGetPointer(key);
	void *copy = MemoryContextAlloc(set->context, packed->size);

	set->packed_bytes += GetMemoryChunkSpace(copy);
	return PointerGetDatum(memcpy(copy, packed, packed->size));
}

static pg_noinline KeyEntry *
add_entry(ScKeySet *set, Datum key)
{
	keys_hash *table = set->table;
	KeyEntry *entry;
	bool found;

	if (table->size <= SMALL_TABLE && table->members >= table->size / 4)
		keys_grow(table, 2 * table->size);
	entry = keys_insert(table,
						set->fkey->by_value ? key & ~GROUP_MASK
											: copy_packed_key(set, key),
						&found);
	Assert(!found);
	entry->epoch = set->epoch;
	entry->locked = entry->noted = 0;
	return entry;
}

bool
sc_note_key(ScKeySet *set, Datum *key)
{
	uint32 bit;
	KeyEntry *entry = find_entry(set, *key, &bit);

	if (entry == NULL)
		entry = add_entry(set, *key);
	if ((entry->locked | entry->noted) & bit)
		return false;

	if (!set->fkey->by_value)
		*key = entry->group;
	entry->noted |= bit;
	set->nnoted++;
	return true;
}

void
sc_resolve_key(ScKeySet *set, Datum key, bool locked)
{
	uint32 bit;
	KeyEntry *entry = find_entry(set, key, &bit);

	Assert(entry != NULL && (entry->noted & bit) != 0);
	entry->noted &= ~bit;
	set->nnoted--;
	if (locked)
	{
		entry->locked |= bit;
		set->has_locks = true;
	}
}

bool
sc_key_is_locked(ScKeySet *set, Datum key)
{
	uint32 bit;
	const KeyEntry *entry = find_entry(set, key, &bit);

	return entry != NULL && (entry->locked & bit) != 0;
}

bool
sc_key_set_is_full(const ScKeySet *set)
{
	/* The table doubles as it grows, so it may be only half occupied. */
	return 2 * sizeof(KeyEntry) * set->table->members + set->packed_bytes >
			   set->budget ||
		   set->epoch > MOST_EPOCHS;
}

void
sc_trim_key_set(ScKeySet *set)
{
	/* A round that is yet to come would point into the set. */
	Assert(set->nnoted == 0);
	if (!sc_key_set_is_full(set))
		return;
	MemoryContextReset(set->context);
	start_empty(set);
}

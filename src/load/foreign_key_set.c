/*-------------------------------------------------------------------------
 *
 * foreign_key_set.c
 *	  The keys whose parents a load has locked, and those it is about to.
 *
 * Once a parent's row is locked FOR KEY SHARE, no other transaction can take
 * it away, so further rows with that key need no check.  Our own transaction
 * can: a trigger may delete the row, and rolling back a subtransaction
 * releases the lock.  sc_refresh_key_set() watches for both.
 *
 * Keys are looked up in numbered rounds, and each entry holds the number of
 * its last round.  Thus a round that finds all of its keys need not visit
 * their entries again, and forgetting every lock takes one assignment.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_class.h"
#include "common/hashfn.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "load/foreign_key_parent.h"
#include "load/foreign_key_set.h"

/* The round of a key whose parent was not found. */
#define NO_ROUND 0

/* The set is emptied well before its rounds outgrow their 31 bits. */
#define MOST_ROUNDS ((uint32) 1 << 30)

#define FIRST_CAPACITY 32

typedef struct KeyEntry
{
	Datum key;
	uint32 hash;
	uint32 round : 31;
	uint32 status : 1; /* for simplehash.h */
} KeyEntry;

struct ScKeySet
{
	ScForeignKey *fkey;
	Size budget;

	MemoryContext context; /* holds the table and its packed keys */
	struct keys_hash *table;
	Size packed_bytes;

	uint32 round;		/* the next one; keys that are noted have it */
	uint32 first_valid; /* the locks of earlier rounds are forgotten */
	ScKeyLookup *noted;
	int nnoted;
	int capacity;

	TransactionId locker; /* the subtransaction of the last round */
	CommandId command;	  /* the current one at the last refresh */

	uint64 total_lookups;
	uint64 total_rounds;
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
#define SH_KEY key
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
	set->round = set->first_valid = NO_ROUND + 1;
	set->nnoted = 0;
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
	set->capacity = FIRST_CAPACITY;
	set->noted = palloc(set->capacity * sizeof(ScKeyLookup));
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
	return CheckRelationOidLockedByMe(parent, RowExclusiveLock, true) ||
		   get_rel_relkind(parent) == RELKIND_PARTITIONED_TABLE;
}

void
sc_refresh_key_set(ScKeySet *set)
{
	/*
	 * Whatever writes does so under a new command, provided that the present
	 * one is marked as used.
	 */
	CommandId command = GetCurrentCommandId(true);

	/*
	 * Rolling back an earlier round either rolled back the last one too, or
	 * happened before it and was noticed here.
	 */
	if (set->first_valid < set->round &&
		(!TransactionIdIsCurrentTransactionId(set->locker) ||
		 (command != set->command && may_have_changed(set->fkey->parent))))
		set->first_valid = set->round;
	set->command = command;
}

static inline bool
is_locked(const ScKeySet *set, const KeyEntry *entry)
{
	return entry->round >= set->first_valid && entry->round < set->round;
}

static Datum
copy_packed_key(ScKeySet *set, Datum key)
{
	const ScPackedKey *packed = (const ScPackedKey *) DatumGetPointer(key);
	void *copy = MemoryContextAlloc(set->context, packed->size);

	set->packed_bytes += GetMemoryChunkSpace(copy);
	return PointerGetDatum(memcpy(copy, packed, packed->size));
}

bool
sc_note_key(ScKeySet *set, Datum *key)
{
	KeyEntry *entry = keys_lookup(set->table, *key);
	bool found;

	if (entry == NULL)
	{
		entry = keys_insert(set->table,
							set->fkey->by_value ? *key
												: copy_packed_key(set, *key),
							&found);
		entry->round = NO_ROUND;
	}
	*key = entry->key;
	if (is_locked(set, entry))
		return true;

	if (entry->round != set->round)
	{
		if (set->nnoted == set->capacity)
		{
			set->noted = repalloc(set->noted,
								  sizeof(ScKeyLookup) * 2 * set->capacity);
			set->capacity *= 2;
		}
		set->noted[set->nnoted++].key = entry->key;
		entry->round = set->round;
	}
	return false;
}

bool
sc_has_noted_keys(const ScKeySet *set)
{
	return set->nnoted > 0;
}

ScKeyVerdict
sc_lock_noted_keys(ScKeySet *set, bool wait)
{
	ScKeyVerdict verdict = SC_KEYS_LOCKED;
	bool decided;

	if (set->nnoted == 0)
		return verdict;

	decided = sc_lock_parents(set->fkey, set->noted, set->nnoted, wait);
	for (int i = 0; i < set->nnoted; i++)
	{
		if (set->noted[i].locked)
			continue;
		keys_lookup(set->table, set->noted[i].key)->round = NO_ROUND;
		verdict = decided ? SC_KEYS_MISSING : SC_KEYS_UNDECIDED;
	}

	set->locker = GetCurrentTransactionId();
	set->total_lookups += set->nnoted;
	set->total_rounds++;
	set->nnoted = 0;
	set->round++;
	return verdict;
}

bool
sc_key_is_locked(ScKeySet *set, Datum key)
{
	const KeyEntry *entry = keys_lookup(set->table, key);

	return entry != NULL && is_locked(set, entry);
}

bool
sc_key_set_is_full(const ScKeySet *set)
{
	/* The table doubles as it grows, so it may be only half occupied. */
	return 2 * sizeof(KeyEntry) * set->table->members + set->packed_bytes >
			   set->budget ||
		   set->round > MOST_ROUNDS;
}

void
sc_trim_key_set(ScKeySet *set)
{
	if (!sc_key_set_is_full(set))
		return;
	MemoryContextReset(set->context);
	start_empty(set);
}

uint64
sc_count_key_lookups(const ScKeySet *set)
{
	return set->total_lookups;
}

uint64
sc_count_key_rounds(const ScKeySet *set)
{
	return set->total_rounds;
}

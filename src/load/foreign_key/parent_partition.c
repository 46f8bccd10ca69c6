/*-------------------------------------------------------------------------
 *
 * parent_partition.c
 *	  Which partition of a parent would hold a key.
 *
 * A unique index on a partitioned table includes all of the partition key,
 * so a foreign key's values always determine the partition.  They may be of
 * other types than the parent's columns.  Like partition pruning, we then
 * search the bounds with the operator family's functions for those types.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/hash.h"
#include "access/nbtree.h"
#include "partitioning/partbounds.h"
#include "partitioning/partdesc.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"

#include "load/foreign_key/parent.h"

typedef struct Router
{
	PartitionKey key;
	PartitionBoundInfo bounds;

	/* For each column of the partition key: */
	int sources[PARTITION_MAX_KEYS];		/* its column of the foreign key */
	FmgrInfo functions[PARTITION_MAX_KEYS]; /* to compare or hash that */
} Router;

static bool
match_column(Router *router, const ScForeignKey *fkey, Relation index, int i)
{
	PartitionKey key = router->key;
	Oid family = key->partopfamily[i];
	bool hashed = key->strategy == PARTITION_STRATEGY_HASH;
	const ScForeignKeyColumn *column;
	int source = 0;
	Oid function;

	while (index->rd_index->indkey.values[source] != key->partattrs[i])
	{
		if (++source == fkey->ncolumns)
			return false;
	}
	column = &fkey->columns[source];

	if (hashed)
		function = get_opfamily_proc(family, column->right_type,
									 column->right_type, HASHEXTENDED_PROC);
	else
		function = get_opfamily_proc(family, key->partopcintype[i],
									 column->right_type, BTORDER_PROC);
	if (!OidIsValid(function) ||
		key->partcollation[i] != index->rd_indcollation[source] ||
		get_op_opfamily_strategy(column->equal_op, family) !=
			(hashed ? HTEqualStrategyNumber : BTEqualStrategyNumber))
		return false;

	router->sources[i] = source;
	fmgr_info(function, &router->functions[i]);
	return true;
}

/* The partition whose bounds hold the values, or -1. */
static int
search_bounds(Router *router, Datum *values)
{
	PartitionKey key = router->key;
	PartitionBoundInfo bounds = router->bounds;
	bool equal = false;
	int bound;

	if (key->strategy == PARTITION_STRATEGY_HASH)
	{
		bool nulls[PARTITION_MAX_KEYS] = {0};
		uint64 hash = compute_partition_hash_value(key->partnatts,
												   router->functions,
												   key->partcollation, values,
												   nulls);

		return bounds->indexes[hash % bounds->nindexes];
	}
	if (key->strategy == PARTITION_STRATEGY_LIST)
	{
		bound = partition_list_bsearch(router->functions, key->partcollation,
									   bounds, values[0], &equal);
		return bound >= 0 && equal ? bounds->indexes[bound] : -1;
	}

	/* A range is listed under its upper bound, which is the next one. */
	Assert(key->strategy == PARTITION_STRATEGY_RANGE);
	bound = partition_range_datum_bsearch(router->functions,
										  key->partcollation, bounds,
										  key->partnatts, values, &equal);
	return bounds->indexes[bound + 1];
}

static uint64
route_key(Router *router, ScForeignKey *fkey, Datum key)
{
	Datum arguments[INDEX_MAX_KEYS];
	Datum values[PARTITION_MAX_KEYS] = {0};
	int partition;

	sc_key_arguments(fkey, key, arguments);
	for (int i = 0; i < router->key->partnatts; i++)
		values[i] = arguments[router->sources[i]];

	partition = search_bounds(router, values);
	if (partition < 0)
		partition = router->bounds->default_index;
	return partition < 0 ? SC_NO_PARTITION : (uint64) partition;
}

bool
sc_route_keys(ScForeignKey *fkey, Relation table, Relation index,
			  PartitionDesc partitions, ScKeyLookup *lookups, int count)
{
	Router router;

	router.key = RelationGetPartitionKey(table);
	router.bounds = partitions->boundinfo;
	for (int i = 0; i < router.key->partnatts; i++)
	{
		if (!match_column(&router, fkey, index, i))
			return false;
	}

	for (int i = 0; i < count; i++)
		lookups[i].rank = partitions->nparts == 0
							  ? SC_NO_PARTITION
							  : route_key(&router, fkey, lookups[i].key);
	return true;
}

/*-------------------------------------------------------------------------
 *
 * repeats.c
 *	  Noticing that a row may have the key of an earlier one.
 *
 * One INSERT refuses to change a row twice, so a repeated key must start
 * another.  A false alarm only costs a statement.  So we keep nothing but the
 * hashes of the keys, and leave out any column that we cannot hash in step
 * with the index's idea of equality.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/stratnum.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteHandler.h"
#include "utils/hsearch.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "routed/repeats.h"

/* What a hash takes in the table, with its links and its bucket. */
#define BYTES_PER_KEY 40

typedef struct KeyColumn
{
	ExprState *value;
	FmgrInfo *hash;
	Oid collation;
} KeyColumn;

struct ScRepeats
{
	ExprContext *econtext;
	ExprState *predicate;
	bool nulls_are_distinct;
	int ncolumns;
	KeyColumn columns[INDEX_MAX_KEYS];
	MemoryContext memory;
	HTAB *seen;
};

/* Our rows do not have their generated columns yet. */
static Node *
expand_generated(Node *node, void *rel)
{
	const Var *var = (const Var *) node;

	if (node != NULL && IsA(node, Var) && var->varattno > 0 &&
		TupleDescAttr(RelationGetDescr((Relation) rel), var->varattno - 1)
			->attgenerated)
		return build_column_default(rel, var->varattno);
	return expression_tree_mutator(node, expand_generated, rel);
}

static void
add_column(ScRepeats *repeats, Relation index, int column, Node *value,
		   EState *estate)
{
	Oid type = index->rd_opcintype[column];
	TypeCacheEntry *entry = lookup_type_cache(
		IsPolymorphicType(type) || type == RECORDOID ? exprType(value) : type,
		TYPECACHE_EQ_OPR | TYPECACHE_HASH_EXTENDED_PROC_FINFO);

	if (OidIsValid(entry->hash_extended_proc) &&
		entry->eq_opr == get_opfamily_member(index->rd_opfamily[column], type,
											 type, BTEqualStrategyNumber))
		repeats->columns[repeats->ncolumns++] =
			(KeyColumn){ExecPrepareExpr((Expr *) value, estate),
						&entry->hash_extended_proc_finfo,
						index->rd_indcollation[column]};
}

ScRepeats *
sc_repeats_create(const ScConflictKey *key, EState *estate)
{
	ScRepeats *repeats = palloc0(sizeof(ScRepeats));
	Relation index = index_open(linitial_oid(key->indexes), RowExclusiveLock);
	List *expressions = RelationGetIndexExpressions(index);
	int nexpressions = 0;

	repeats->econtext = CreateExprContext(estate);
	repeats->predicate = ExecPrepareQual(
		(List *) expand_generated((Node *) RelationGetIndexPredicate(index),
								  key->rel),
		estate);
	repeats->nulls_are_distinct = !index->rd_index->indnullsnotdistinct;

	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		AttrNumber attnum = index->rd_index->indkey.values[i];
		Node *value;

		if (attnum == InvalidAttrNumber)
			value = list_nth(expressions, nexpressions++);
		else
		{
			Form_pg_attribute attr = TupleDescAttr(RelationGetDescr(key->rel),
												   attnum - 1);

			value = (Node *) makeVar(1, attnum, attr->atttypid,
									 attr->atttypmod, attr->attcollation, 0);
		}
		add_column(repeats, index, i, expand_generated(value, key->rel),
				   estate);
	}
	index_close(index, NoLock);

	repeats->memory = AllocSetContextCreate(CurrentMemoryContext,
											"simdcopy routed keys",
											ALLOCSET_SMALL_SIZES);
	sc_repeats_forget(repeats);
	return repeats;
}

void
sc_repeats_forget(ScRepeats *repeats)
{
	HASHCTL control = {.keysize = sizeof(uint64),
					   .entrysize = sizeof(uint64),
					   .hcxt = repeats->memory};

	MemoryContextReset(repeats->memory);
	repeats->seen = hash_create("simdcopy routed keys", 256, &control,
								HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

/* Returns false if the row has no key that another could share. */
static bool
hash_key(const ScRepeats *repeats, uint64 *hash)
{
	*hash = 0;
	if (!ExecQual(repeats->predicate, repeats->econtext))
		return false;

	for (int i = 0; i < repeats->ncolumns; i++)
	{
		const KeyColumn *column = &repeats->columns[i];
		bool isnull;
		Datum value = ExecEvalExpr(column->value, repeats->econtext, &isnull);

		if (isnull && repeats->nulls_are_distinct)
			return false;
		if (!isnull)
			*hash = hash_combine64(*hash, DatumGetUInt64(FunctionCall2Coll(
											  column->hash, column->collation,
											  value, UInt64GetDatum(0))));
	}
	return true;
}

bool
sc_repeats_admit(ScRepeats *repeats, TupleTableSlot *slot)
{
	MemoryContext old;
	bool found = false;
	uint64 hash;

	if ((Size) hash_get_num_entries(repeats->seen) * BYTES_PER_KEY >=
		(Size) maintenance_work_mem * 1024)
		return false;

	ResetExprContext(repeats->econtext);
	repeats->econtext->ecxt_scantuple = slot;
	old = MemoryContextSwitchTo(repeats->econtext->ecxt_per_tuple_memory);
	if (hash_key(repeats, &hash))
		(void) hash_search(repeats->seen, &hash, HASH_ENTER, &found);
	MemoryContextSwitchTo(old);
	return !found;
}

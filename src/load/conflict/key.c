/*-------------------------------------------------------------------------
 *
 * key.c
 *	  The key by which on_conflict finds a row.
 *
 * As in the executor, an "arbiter" is an index in which a duplicate makes a
 * conflict to resolve.  A duplicate in any other index is still an error.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/attmap.h"
#include "access/genam.h"
#include "access/nbtree.h"
#include "access/sysattr.h"
#include "catalog/catalog.h"
#include "catalog/index.h"
#include "catalog/pg_type.h"
#include "optimizer/optimizer.h"
#include "parser/parse_relation.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "compat/compat.h"
#include "load/conflict/key.h"

static Bitmapset *
add_column(Bitmapset *columns, AttrNumber attnum)
{
	return bms_add_member(columns,
						  attnum - FirstLowInvalidHeapAttributeNumber);
}

Bitmapset *
sc_column_set(List *attnums)
{
	Bitmapset *columns = NULL;
	ListCell *cell;

	foreach (cell, attnums)
		columns = add_column(columns, (AttrNumber) lfirst_int(cell));
	return columns;
}

static Bitmapset *
named_columns(Relation rel, List *names)
{
	Bitmapset *columns = NULL;
	ListCell *cell;

	foreach (cell, names)
	{
		const char *name = strVal(lfirst(cell));
		int attnum = attnameAttNum(rel, name, false);

		if (attnum == InvalidAttrNumber)
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
					errmsg("column \"%s\" of relation \"%s\" does not exist",
						   name, RelationGetRelationName(rel)),
					errhint("Check the option conflict_key."));
		columns = add_column(columns, (AttrNumber) attnum);
	}
	return columns;
}

/* Is this an index on just these columns, in any order, of all the rows? */
static bool
has_columns(Relation index, const Bitmapset *columns)
{
	Bitmapset *own = NULL;

	/* An expression has the number zero, which no name leads to. */
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
		own = add_column(own, index->rd_index->indkey.values[i]);
	return bms_equal(own, columns) && RelationGetIndexPredicate(index) == NIL;
}

/*
 * Does equality in this column of the index imply that the bytes are equal?  A
 * key such as 1.0 can match 1.00, and an update must then set it.
 */
static bool
equality_is_identity(Relation index, int column, Form_pg_attribute attr)
{
	Oid type = index->rd_opcintype[column];
	Oid function = get_opfamily_proc(index->rd_opfamily[column], type, type,
									 BTEQUALIMAGE_PROC);

	/*
	 * Two operator classes claim that falsely.  That of bpchar ignores
	 * trailing spaces, which only a declared length fixes.  That of interval
	 * takes 24 hours for a day, and is mended only in newer catalogs.
	 */
	if (type == INTERVALOID ||
		(type == BPCHAROID &&
		 (attr->atttypid != BPCHAROID || attr->atttypmod < 0)))
		return false;

	return index->rd_rel->relam == BTREE_AM_OID && OidIsValid(function) &&
		   DatumGetBool(OidFunctionCall1Coll(function,
											 index->rd_indcollation[column],
											 ObjectIdGetDatum(type)));
}

/* The columns that an input must supply for these to have their values. */
static Bitmapset *
inputs_of(Relation rel, Bitmapset *columns)
{
	bool whole_row = bms_is_member(-FirstLowInvalidHeapAttributeNumber,
								   columns);
	Bitmapset *inputs = NULL;

	for (int i = 0; i < RelationGetNumberOfAttributes(rel); i++)
	{
		Form_pg_attribute attr = TupleDescAttr(RelationGetDescr(rel), i);
		int member = attr->attnum - FirstLowInvalidHeapAttributeNumber;

		if (attr->attisdropped ||
			!(whole_row || bms_is_member(member, columns)))
			continue;
		if (attr->attgenerated)
			pull_varattnos(build_column_default(rel, attr->attnum), 1,
						   &inputs);
		else
			inputs = bms_add_member(inputs, member);
	}
	return bms_del_member(inputs, TableOidAttributeNumber -
									  FirstLowInvalidHeapAttributeNumber);
}

static void
refuse_unusable_index(Relation rel, Relation index)
{
	if (!index->rd_index->indimmediate)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("on_conflict cannot use the deferrable "
					   "constraint \"%s\" as its key",
					   RelationGetRelationName(index)),
				errhint("Name the columns of another key with conflict_key."),
				errtableconstraint(rel, RelationGetRelationName(index)));
	if (index->rd_index->indisexclusion)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("on_conflict cannot use the constraint \"%s\" "
					   "as its key",
					   RelationGetRelationName(index)),
				errdetail("A row can overlap several others."),
				errhint("Name the columns of another key with conflict_key."));
}

/* Make the index one of the key's. */
static void
adopt_index(ScConflictKey *key, Relation index)
{
	Bitmapset *columns = NULL;
	Bitmapset *fixed = NULL;

	refuse_unusable_index(key->rel, index);
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		AttrNumber attnum = index->rd_index->indkey.values[i];

		if (attnum == InvalidAttrNumber)
			continue;
		columns = add_column(columns, attnum);
		if (equality_is_identity(index, i,
								 TupleDescAttr(RelationGetDescr(key->rel),
											   attnum - 1)))
			fixed = add_column(fixed, attnum);
	}
	pull_varattnos((Node *) RelationGetIndexExpressions(index), 1, &columns);
	key->inputs = bms_join(key->inputs, inputs_of(key->rel, columns));

	pull_varattnos((Node *) RelationGetIndexPredicate(index), 1, &columns);
	key->columns = bms_join(key->columns, columns);

	/* A row may be found through any one of the indexes. */
	key->fixed = key->indexes == NIL ? fixed
									 : bms_int_members(key->fixed, fixed);
	key->indexes = lappend_oid(key->indexes, RelationGetRelid(index));
}

static void
raise_no_key(Relation rel, List *names, int nunique)
{
	const char *table = RelationGetRelationName(rel);

	if (names != NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
				errmsg("table \"%s\" has no unique index on just the columns "
					   "of conflict_key",
					   table),
				errhint("Name all the columns of a primary key or unique "
						"constraint. An index with a WHERE clause or an "
						"expression cannot be named."));
	if (nunique == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
				errmsg("table \"%s\" has no key for on_conflict update",
					   table),
				errhint("Add a primary key or a unique index."));
	ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
			errmsg("table \"%s\" has several unique indexes and no primary "
				   "key",
				   table),
			errhint("Choose one for on_conflict update with the option "
					"conflict_key (column, ...)."));
}

/* Open the valid unique indexes.  Their locks are kept, as a planner's are. */
static List *
open_unique_indexes(Relation rel)
{
	List *unique = NIL;
	ListCell *cell;

	foreach (cell, RelationGetIndexList(rel))
	{
		Relation index = index_open(lfirst_oid(cell), RowExclusiveLock);

		if (index->rd_index->indisunique && index->rd_index->indisvalid)
			unique = lappend(unique, index);
		else
			index_close(index, NoLock);
	}
	return unique;
}

ScConflictKey *
sc_choose_conflict_key(Relation rel, const ScLoadSpec *spec)
{
	List *names = spec->conflict_key;
	Bitmapset *named = named_columns(rel, names);
	ScConflictKey *key;
	List *unique;
	ListCell *cell;

	/* Logical decoding could not follow such a table's own history. */
	if (IsCatalogRelation(rel) || RelationIsUsedAsCatalogTable(rel))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("on_conflict cannot be used with the catalog table "
					   "\"%s\"",
					   RelationGetRelationName(rel)));
	if (spec->on_conflict == SC_ON_CONFLICT_NOTHING && names == NIL)
		return NULL;

	key = palloc0(sizeof(ScConflictKey));
	key->rel = rel;
	unique = open_unique_indexes(rel);
	foreach (cell, unique)
	{
		Relation index = lfirst(cell);

		if (names != NIL
				? has_columns(index, named)
				: index->rd_index->indisprimary || list_length(unique) == 1)
			adopt_index(key, index);
		index_close(index, NoLock);
	}
	if (key->indexes == NIL)
		raise_no_key(rel, names, list_length(unique));
	return key;
}

/*
 * CompareIndexInfo() takes no two indexes for alike if they read the whole
 * row.  Such an index is not on a partitioned table, so its expressions need
 * no mapping.
 */
static bool
is_twin(Relation index, IndexInfo *info, Relation model, IndexInfo *definition,
		AttrMap *map)
{
	size_t size = info->ii_NumIndexKeyAttrs * sizeof(Oid);

	if (index->rd_index->indrelid != model->rd_index->indrelid)
		return CompareIndexInfo(info, definition, index->rd_indcollation,
								model->rd_indcollation, index->rd_opfamily,
								model->rd_opfamily, map);

	return info->ii_Unique && info->ii_ExclusionOps == NULL &&
		   info->ii_NullsNotDistinct == definition->ii_NullsNotDistinct &&
		   info->ii_NumIndexKeyAttrs == definition->ii_NumIndexKeyAttrs &&
		   memcmp(info->ii_IndexAttrNumbers, definition->ii_IndexAttrNumbers,
				  info->ii_NumIndexKeyAttrs * sizeof(AttrNumber)) == 0 &&
		   memcmp(index->rd_indcollation, model->rd_indcollation, size) == 0 &&
		   memcmp(index->rd_opfamily, model->rd_opfamily, size) == 0 &&
		   equal(info->ii_Expressions, definition->ii_Expressions) &&
		   equal(info->ii_Predicate, definition->ii_Predicate);
}

/*
 * Indexes are matched by definition.  That finds those of partitions, and also
 * the twin that REINDEX CONCURRENTLY makes, in which a concurrent inserter
 * must not cause an error either.
 */
List *
sc_find_arbiters(const ScConflictKey *key, ResultRelInfo *table)
{
	AttrMap *map = sc_attrmap_by_name(RelationGetDescr(table->ri_RelationDesc),
									  RelationGetDescr(key->rel));
	List *arbiters = NIL;
	ListCell *cell;

	foreach (cell, key->indexes)
	{
		Relation model = index_open(lfirst_oid(cell), RowExclusiveLock);
		IndexInfo *definition = BuildIndexInfo(model);

		for (int i = 0; i < table->ri_NumIndices; i++)
		{
			Relation index = table->ri_IndexRelationDescs[i];
			IndexInfo *info = table->ri_IndexRelationInfo[i];

			if (info->ii_ReadyForInserts && index->rd_index->indimmediate &&
				is_twin(index, info, model, definition, map))
				arbiters = list_append_unique_oid(arbiters,
												  RelationGetRelid(index));
		}
		index_close(model, NoLock);
	}

	if (arbiters == NIL)
		elog(ERROR, "table \"%s\" has no index for the conflict key",
			 RelationGetRelationName(table->ri_RelationDesc));
	return arbiters;
}

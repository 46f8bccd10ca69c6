/*-------------------------------------------------------------------------
 *
 * def.c
 *	  Reading a foreign key from the catalogs.
 *
 * Core's check is a query with the constraint's operators.  We search the
 * parent's index instead, and remember the answer for each key.  This file
 * declines every constraint for which that might give another result.
 *
 * ATTACH PARTITION adopts a table's own constraint without comparing the
 * indexes that the two rely on.  So the index always comes from the topmost
 * constraint, and is compared with the description whenever it is opened.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/nbtree.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_am.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_proc.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "load/foreign_key/def.h"

/* What we need of a row of pg_constraint. */
typedef struct ConstraintRow
{
	Oid child;
	Oid parent;
	char match_type;
	int ncolumns;
	AttrNumber child_columns[INDEX_MAX_KEYS];
	AttrNumber parent_columns[INDEX_MAX_KEYS];
	Oid operators[INDEX_MAX_KEYS];
} ConstraintRow;

static HeapTuple
search_constraint(Oid constraint)
{
	HeapTuple tuple = SearchSysCache1(CONSTROID, ObjectIdGetDatum(constraint));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for constraint %u", constraint);
	return tuple;
}

static void
read_constraint(Oid constraint, ConstraintRow *row)
{
	HeapTuple tuple = search_constraint(constraint);
	Form_pg_constraint form = (Form_pg_constraint) GETSTRUCT(tuple);

	if (form->contype != CONSTRAINT_FOREIGN)
		elog(ERROR, "constraint %u is not a foreign key", constraint);
	memset(row, 0, sizeof(ConstraintRow));
	row->child = form->conrelid;
	row->parent = form->confrelid;
	row->match_type = form->confmatchtype;
	DeconstructFkConstraintRow(tuple, &row->ncolumns, row->child_columns,
							   row->parent_columns, row->operators, NULL, NULL,
							   NULL, NULL);
	ReleaseSysCache(tuple);
}

Oid
sc_topmost_constraint(Oid constraint)
{
	for (;;)
	{
		HeapTuple tuple = search_constraint(constraint);
		Oid above = ((Form_pg_constraint) GETSTRUCT(tuple))->conparentid;

		ReleaseSysCache(tuple);
		if (!OidIsValid(above))
			return constraint;
		constraint = above;
	}
}

bool
sc_referencing_columns(Oid constraint, Relation child, AttrNumber *attnums)
{
	ConstraintRow own;
	ConstraintRow topmost;

	read_constraint(constraint, &own);
	read_constraint(sc_topmost_constraint(constraint), &topmost);
	Assert(own.child == RelationGetRelid(child));

	for (int i = 0; i < own.ncolumns; i++)
	{
		char generated = TupleDescAttr(RelationGetDescr(child),
									   own.child_columns[i] - 1)
							 ->attgenerated;

		if (generated != '\0' && generated != ATTRIBUTE_GENERATED_STORED)
			return false;
		attnums[i] = own.child_columns[i];
	}
	return own.parent == topmost.parent &&
		   own.match_type == topmost.match_type &&
		   memcmp(own.parent_columns, topmost.parent_columns,
				  sizeof(own.parent_columns)) == 0 &&
		   memcmp(own.operators, topmost.operators, sizeof(own.operators)) ==
			   0;
}

Oid
sc_referenced_index(Oid constraint)
{
	HeapTuple tuple = search_constraint(constraint);
	Oid index = ((Form_pg_constraint) GETSTRUCT(tuple))->conindid;

	ReleaseSysCache(tuple);
	return index;
}

bool
sc_index_fits_key(const ScForeignKey *fkey, Relation table, Relation index)
{
	if (index->rd_rel->relam != BTREE_AM_OID ||
		index->rd_index->indrelid != RelationGetRelid(table) ||
		IndexRelationGetNumberOfKeyAttributes(index) != fkey->ncolumns)
		return false;

	/* A partition's columns are the parent's by name, not by number. */
	for (int i = 0; i < fkey->ncolumns; i++)
	{
		const ScForeignKeyColumn *column = &fkey->columns[i];
		AttrNumber attnum = index->rd_index->indkey.values[i];

		if (attnum <= 0 ||
			namestrcmp(
				&TupleDescAttr(RelationGetDescr(table), attnum - 1)->attname,
				NameStr(column->name)) != 0 ||
			index->rd_opfamily[i] != column->family ||
			index->rd_opcintype[i] != column->left_type ||
			index->rd_indcollation[i] != column->collation)
			return false;
	}
	return true;
}

/*
 * Core's query says ONLY, but an extension that keeps a table's rows in
 * inheritance children, as TimescaleDB does, has the planner ignore that.
 */
bool
sc_parent_has_heirs(Relation parent)
{
	return parent->rd_rel->relkind == RELKIND_RELATION &&
		   parent->rd_rel->relhassubclass;
}

static bool
equates_bytewise(Oid collation)
{
	return !OidIsValid(collation) || get_collation_isdeterministic(collation);
}

/*
 * Does the index call the same strings equal as core's query does?  That
 * compares the parent's column with a parameter of the child's type, so the
 * column's collation applies unless the type has one of its own.
 */
static bool
collations_agree(Oid of_index, Oid of_column, Oid child_type)
{
	Oid of_type = get_typcollation(child_type);

	if (OidIsValid(of_type) && of_type != DEFAULT_COLLATION_OID &&
		of_type != of_column)
		return of_column == DEFAULT_COLLATION_OID &&
			   equates_bytewise(of_type) && equates_bytewise(of_index);
	return of_index == of_column ||
		   (equates_bytewise(of_index) && equates_bytewise(of_column));
}

/*
 * Find the cast that the operator needs of the child's value.  We take only
 * the server's own, which neither return NULL nor have side effects.
 */
static bool
find_cast(ScForeignKeyColumn *column, Oid child_type)
{
	Oid function;

	if (IsBinaryCoercible(child_type, column->right_type))
		return true;
	if (find_coercion_pathway(column->right_type, child_type,
							  COERCION_IMPLICIT,
							  &function) != COERCION_PATH_FUNC ||
		function >= FirstGenbkiObjectId || get_func_nargs(function) != 1 ||
		func_volatile(function) != PROVOLATILE_IMMUTABLE)
		return false;
	fmgr_info(function, &column->cast);
	return true;
}

/* Describe the constraint's part in column i of the index. */
static bool
describe_column(ScForeignKeyColumn *column, const ConstraintRow *row,
				Relation child, Relation parent, Relation index, int i)
{
	AttrNumber attnum = index->rd_index->indkey.values[i];
	Oid family = index->rd_opfamily[i];
	Form_pg_attribute attribute;
	Form_pg_attribute referenced;
	Oid equal;
	Oid order;

	while (row->parent_columns[column->place] != attnum)
	{
		if (++column->place == row->ncolumns)
			return false;
	}
	attribute = TupleDescAttr(RelationGetDescr(child),
							  row->child_columns[column->place] - 1);
	referenced = TupleDescAttr(RelationGetDescr(parent), attnum - 1);
	column->name = referenced->attname;
	column->family = family;
	column->collation = index->rd_indcollation[i];
	column->length = attribute->attlen;
	column->by_value = attribute->attbyval;

	column->equal_op = row->operators[column->place];
	op_input_types(column->equal_op, &column->left_type, &column->right_type);
	equal = get_opcode(column->equal_op);
	order = get_opfamily_proc(family, column->left_type, column->right_type,
							  BTORDER_PROC);

	/*
	 * The answer for a key could not be kept if it depended on a setting, as
	 * the comparison of a date with a timestamptz does.
	 */
	if (get_op_opfamily_strategy(column->equal_op, family) !=
			BTEqualStrategyNumber ||
		column->left_type != index->rd_opcintype[i] || !OidIsValid(order) ||
		func_volatile(equal) != PROVOLATILE_IMMUTABLE)
		return false;
	fmgr_info(equal, &column->equal);
	fmgr_info(order, &column->order);

	return find_cast(column, attribute->atttypid) &&
		   collations_agree(column->collation, referenced->attcollation,
							attribute->atttypid);
}

ScForeignKey *
sc_describe_foreign_key(Oid constraint, Relation child,
						const AttrNumber *attnums)
{
	ConstraintRow row;
	ScForeignKey *fkey;
	Relation parent;
	Relation index;
	bool usable;

	Assert(constraint == sc_topmost_constraint(constraint));
	read_constraint(constraint, &row);
	memcpy(row.child_columns, attnums, row.ncolumns * sizeof(AttrNumber));
	parent = table_open(row.parent, RowShareLock);
	index = index_open(sc_referenced_index(constraint), AccessShareLock);

	fkey = palloc0(offsetof(ScForeignKey, columns) +
				   row.ncolumns * sizeof(ScForeignKeyColumn));
	fkey->constraint = constraint;
	fkey->child = row.child;
	fkey->parent = row.parent;
	fkey->match_full = row.match_type == FKCONSTR_MATCH_FULL;
	fkey->ncolumns = row.ncolumns;

	/* This leaves out a key with PERIOD, whose index is GiST. */
	usable = index->rd_rel->relam == BTREE_AM_OID &&
			 !sc_parent_has_heirs(parent) &&
			 IndexRelationGetNumberOfKeyAttributes(index) == row.ncolumns &&
			 (fkey->match_full || row.match_type == FKCONSTR_MATCH_SIMPLE);
	for (int i = 0; usable && i < row.ncolumns; i++)
		usable = describe_column(&fkey->columns[i], &row, child, parent, index,
								 i);
	fkey->by_value = row.ncolumns == 1 && fkey->columns[0].by_value;

	index_close(index, NoLock);
	table_close(parent, NoLock);
	return usable ? fkey : NULL;
}

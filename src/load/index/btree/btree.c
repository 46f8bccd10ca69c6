/*-------------------------------------------------------------------------
 *
 * btree.c
 *	  Describing a B-tree index, and forming and comparing its entries.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "catalog/pg_am.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/varlena.h"

#include "compat/btree.h"
#include "load/index/btree/btree.h"

StaticAssertDecl(offsetof(IndexTupleData, t_info) == SC_ITUP_INFO_OFFSET &&
					 INDEX_NULL_MASK == SC_ITUP_HAS_NULLS &&
					 sizeof(IndexTupleData) == SC_ITUP_HEADER,
				 "key.h must agree with itup.h");

/* The comparison functions whose order we know. */
static const struct
{
	Oid function;
	ScWordKind kind;
	int16 length;
	bool exact;
} known_orders[] = {
	{F_BTINT4CMP, SC_WORD_INT32, 4, true},
	{F_BTINT8CMP, SC_WORD_INT64, 8, true},
	{F_BTINT2CMP, SC_WORD_INT16, 2, true},
	{F_BTOIDCMP, SC_WORD_UINT32, 4, true},
	{F_BTBOOLCMP, SC_WORD_UINT8, 1, true},
	{F_BTCHARCMP, SC_WORD_UINT8, 1, true},
	{F_BTFLOAT4CMP, SC_WORD_FLOAT4, 4, true},
	{F_BTFLOAT8CMP, SC_WORD_FLOAT8, 8, true},
	{F_CASH_CMP, SC_WORD_INT64, 8, true},
	{F_DATE_CMP, SC_WORD_INT32, 4, true},
	{F_TIME_CMP, SC_WORD_INT64, 8, true},
	{F_TIMESTAMP_CMP, SC_WORD_INT64, 8, true},
	{F_TIMESTAMPTZ_CMP, SC_WORD_INT64, 8, true},
	{F_UUID_CMP, SC_WORD_UUID, 16, true},
	{F_BYTEACMP, SC_WORD_BYTES, -1, true},
	{F_BTTEXT_PATTERN_CMP, SC_WORD_BYTES, -1, true},
	{F_BTTEXTCMP, SC_WORD_BYTES, -1, true},
	/* These ignore trailing spaces. */
	{F_BPCHARCMP, SC_WORD_BYTES, -1, false},
	{F_BTBPCHAR_PATTERN_CMP, SC_WORD_BYTES, -1, false},
	/* A label that was added later can be out of the order of OIDs. */
	{F_ENUM_CMP, SC_WORD_UINT32, 4, false},
	{F_NUMERIC_CMP, SC_WORD_NUMERIC, -1, false},
};

static void
describe_order(ScBtreeColumn *column, Relation index, int number)
{
	Oid function = index_getprocid(index, (AttrNumber) (number + 1),
								   BTORDER_PROC);
	Oid collation = index->rd_indcollation[number];

	column->descending = (index->rd_indoption[number] & INDOPTION_DESC) != 0;
	column->nulls_first = (index->rd_indoption[number] &
						   INDOPTION_NULLS_FIRST) != 0;

	for (size_t i = 0; i < lengthof(known_orders); i++)
	{
		if (known_orders[i].function == function &&
			known_orders[i].length == column->length)
		{
			column->kind = known_orders[i].kind;
			column->exact = known_orders[i].exact;
		}
	}

	/*
	 * Most strings are in byte order under most collations, once case is set
	 * aside, so the bytes still make a guess that saves most comparisons.
	 */
	if ((function == F_BTTEXTCMP || function == F_BPCHARCMP) &&
		column->kind == SC_WORD_BYTES && !sc_collation_is_bytewise(collation))
	{
		column->exact = false;
		if (varstr_cmp("a", 1, "B", 1, collation) < 0)
			column->kind = SC_WORD_FOLDED;
	}
}

static uint8
alignment_in_bytes(char code)
{
	switch (code)
	{
		case TYPALIGN_CHAR:
			return 1;
		case TYPALIGN_SHORT:
			return ALIGNOF_SHORT;
		case TYPALIGN_INT:
			return ALIGNOF_INT;
		default:
			return ALIGNOF_DOUBLE;
	}
}

ScBtree *
sc_btree_open(Relation index, Relation heap)
{
	TupleDesc desc = RelationGetDescr(index);
	ScBtreeColumn *columns;
	ScBtree *tree;
	bool heapkeyspace;
	bool allequalimage;

	/* A server that was built for more columns has a longer bitmap of nulls.
	 */
	if (index->rd_rel->relam != BTREE_AM_OID ||
		IndexInfoFindDataOffset(INDEX_NULL_MASK) != SC_ITUP_HEADER_WITH_NULLS)
		return NULL;

	/* An index from before PostgreSQL 12 does not order duplicates by TID. */
	_bt_metaversion(index, &heapkeyspace, &allequalimage);
	if (!heapkeyspace)
		return NULL;

	columns = palloc0(desc->natts * sizeof(ScBtreeColumn));
	for (int i = 0; i < desc->natts; i++)
	{
		columns[i].length = TupleDescAttr(desc, i)->attlen;
		columns[i].alignment = alignment_in_bytes(
			TupleDescAttr(desc, i)->attalign);
		if (i < IndexRelationGetNumberOfKeyAttributes(index))
			describe_order(&columns[i], index, i);
	}

	tree = palloc0(sizeof(ScBtree));
	tree->index = index;
	tree->heap = heap;
	tree->layout =
		(ScKeyLayout){.ncolumns = IndexRelationGetNumberOfKeyAttributes(index),
					  .unique = index->rd_index->indisunique,
					  .nulls_distinct = !index->rd_index->indnullsnotdistinct,
					  .columns = columns};
	tree->deduplicates = allequalimage && BTGetDeduplicateItems(index);
	tree->leads_with_word = columns[0].exact && columns[0].length > 0;
	return tree;
}

Size
sc_btree_form_plain(const ScBtree *tree, const Datum *values,
					const bool *nulls, IndexTuple tuple)
{
	TupleDesc desc = RelationGetDescr(tree->index);
	char *bytes = (char *) tuple;
	Size size = sizeof(IndexTupleData);
	unsigned short flags = 0;

	for (int i = 0; i < desc->natts; i++)
	{
		const ScBtreeColumn *column = &tree->layout.columns[i];
		const char *source = DatumGetPointer(values[i]);
		Size start = size;
		Size length;

		if (nulls[i])
			return 0;
		if (column->length > 0)
		{
			start = TYPEALIGN(column->alignment, size);
			length = (Size) column->length;
		}
		else if (column->length == -1 && VARATT_IS_SHORT(source) &&
				 !VARATT_IS_EXTERNAL(source))
		{
			length = VARSIZE_SHORT(source);
			flags = INDEX_VAR_MASK;
		}
		else
			return 0;
		if (start + length + 2 * sizeof(uint64) > SC_BTREE_PLAIN_SIZE)
			return 0;

		/* Padding must be zero, and is never as long as a word. */
		memset(bytes + size, 0, sizeof(uint64));
		if (TupleDescAttr(desc, i)->attbyval)
			memcpy(bytes + start, &values[i], sizeof(Datum));
		else
			memcpy(bytes + start, source, length);
		size = start + length;
	}

	memset(bytes + size, 0, sizeof(uint64));
	size = MAXALIGN(size);
	tuple->t_info = (unsigned short) (size | flags);
	return size;
}

static int
compare_bytes(const uint8 *a, const uint8 *b)
{
	size_t a_length = sc_key_varlena_size(a) - sc_key_varlena_header(a);
	size_t b_length = sc_key_varlena_size(b) - sc_key_varlena_header(b);
	int order = memcmp(a + sc_key_varlena_header(a),
					   b + sc_key_varlena_header(b), Min(a_length, b_length));

	return order != 0 ? order : (a_length > b_length) - (a_length < b_length);
}

/* Compare two values of a column, neither of them null, in ascending order. */
static int
compare_values(const ScBtree *tree, int number, const uint8 *a, const uint8 *b)
{
	const ScBtreeColumn *column = &tree->layout.columns[number];
	Relation index = tree->index;
	bool by_value;

	if (column->exact && column->kind == SC_WORD_UUID)
		return memcmp(a, b, (size_t) column->length);
	if (column->exact && column->length > 0)
	{
		uint64 x = sc_key_fixed_word(column->kind, a);
		uint64 y = sc_key_fixed_word(column->kind, b);

		return (x > y) - (x < y);
	}
	if (column->exact && !sc_key_is_compressed(a) && !sc_key_is_compressed(b))
		return compare_bytes(a, b);

	by_value = TupleDescAttr(RelationGetDescr(index), number)->attbyval;
	return DatumGetInt32(FunctionCall2Coll(
		index_getprocinfo(index, (AttrNumber) (number + 1), BTORDER_PROC),
		index->rd_indcollation[number], fetch_att(a, by_value, column->length),
		fetch_att(b, by_value, column->length)));
}

int
sc_btree_compare_columns(const ScBtree *tree, IndexTuple a, IndexTuple b,
						 int ncolumns)
{
	ScKeyCursor a_cursor = sc_key_cursor(a);
	ScKeyCursor b_cursor = sc_key_cursor(b);

	for (int i = 0; i < ncolumns; i++)
	{
		const ScBtreeColumn *column = &tree->layout.columns[i];
		const uint8 *x = sc_key_next(&a_cursor, &tree->layout, i);
		const uint8 *y = sc_key_next(&b_cursor, &tree->layout, i);
		int order;

		if (x == NULL && y == NULL)
			continue;
		if (x == NULL || y == NULL)
			return (x == NULL) == column->nulls_first ? -1 : 1;

		order = compare_values(tree, i, x, y);
		if (order != 0)
			return (order < 0) != column->descending ? -1 : 1;
	}
	return 0;
}

typedef struct Ordering
{
	const ScBtree *tree;
	bool tids_rise;
} Ordering;

/*
 * Duplicates in a unique index belong in the order of the input.  A stable
 * sort is not enough, because keys can be equal and yet have different words.
 */
static bool
comes_after(void *arg, void *first, void *second)
{
	const Ordering *ordering = arg;
	const ScBtree *tree = ordering->tree;
	IndexTuple a = first;
	IndexTuple b = second;
	int order = sc_btree_compare(tree, a, b, tree->layout.ncolumns);

	CHECK_FOR_INTERRUPTS();
	if (order != 0)
		return order > 0;
	if (!ordering->tids_rise && sc_key_must_be_unique(&tree->layout, a))
		return *sc_entry_position(a) > *sc_entry_position(b);
	return sc_tid_number(&a->t_tid) > sc_tid_number(&b->t_tid);
}

void
sc_btree_confirm_order(ScBtree *tree, const ScSort *sort)
{
	Ordering ordering = {tree, sort->tids_rise};

	sc_merge_sort(sort->items, sort->scratch, sort->count, comes_after,
				  &ordering);
}

void
sc_btree_sort(ScBtree *tree, const ScSort *sort)
{
	if (!sc_sort_by_words(sort))
		sc_btree_confirm_order(tree, sort);
}

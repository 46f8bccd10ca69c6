/*-------------------------------------------------------------------------
 *
 * def.h
 *	  What a foreign key compares, and how its values are kept.
 *
 * The referenced table is called the parent, and the referencing one the
 * child.  A "key" is one combination of the child's values, none of them
 * NULL, held in a single Datum: the value itself if there is just one and it
 * is passed by value, and otherwise a pointer to a packed copy of them all.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LOAD_FOREIGN_KEY_DEF_H
#define SC_LOAD_FOREIGN_KEY_DEF_H

#include "access/attnum.h"
#include "fmgr.h"
#include "lib/stringinfo.h"
#include "utils/relcache.h"

typedef struct ScForeignKeyColumn
{
	int place; /* in the constraint's list of columns */

	/* What the parent's index must have in this column */
	NameData name;
	Oid family;
	Oid left_type;
	Oid collation;

	/* The child's type. */
	int16 length;
	bool by_value;

	/* The constraint's operator, which has the parent's value on its left. */
	Oid equal_op;
	Oid right_type;
	FmgrInfo cast;	/* to right_type; fn_oid is invalid if none is needed */
	FmgrInfo equal; /* the operator's function */
	FmgrInfo order; /* the index's comparison of the same two types */
} ScForeignKeyColumn;

/* All partitions of a child share one of these. */
typedef struct ScForeignKey
{
	Oid constraint; /* the topmost, from which partitions inherit theirs */
	Oid child;		/* the table that has that one */
	Oid parent;
	bool match_full;
	bool by_value; /* is a key its only value, and not a pointer? */
	int ncolumns;
	ScForeignKeyColumn
		columns[FLEXIBLE_ARRAY_MEMBER]; /* in the index's order */
} ScForeignKey;

/* Equal keys have equal bytes, padding included. */
typedef struct ScPackedKey
{
	uint32 size; /* of the whole */
	uint32 hash; /* of the data */
	char data[FLEXIBLE_ARRAY_MEMBER];
} ScPackedKey;

/* ---- def.c ---- */

extern Oid sc_topmost_constraint(Oid constraint);

/*
 * Find the columns of a table or partition, in its own constraint's order.
 * Returns false if that constraint does not mean what the topmost one does.
 */
extern bool sc_referencing_columns(Oid constraint, Relation child,
								   AttrNumber *attnums);

/* The parent's unique index.  It may change until the parent is locked. */
extern Oid sc_referenced_index(Oid constraint);

/* Can this index, of the parent or of a partition, be searched for a key? */
extern bool sc_index_fits_key(const ScForeignKey *fkey, Relation table,
							  Relation index);

/* Might core's query on this parent be made to read other tables too? */
extern bool sc_parent_has_heirs(Relation parent);

/*
 * Describe a topmost constraint, and lock its parent as core's check does.
 * "attnums" are the columns of "child", which may be a partition.  Returns
 * NULL if only core's check is known to be right for it.
 */
extern ScForeignKey *sc_describe_foreign_key(Oid constraint, Relation child,
											 const AttrNumber *attnums);

/* ---- value.c ---- */

/*
 * Make a key of values in the index's order.  A packed one lies in the
 * buffer, and lasts until that is used again.
 */
extern Datum sc_pack_key(const ScForeignKey *fkey, const Datum *values,
						 StringInfo buffer);

/* The right-hand arguments of the key's operators.  Casts may allocate. */
extern void sc_key_arguments(ScForeignKey *fkey, Datum key, Datum *arguments);

/*
 * Order keys roughly as the index does, without calling their types'
 * functions: first by rank, and packed keys of equal rank by their bytes.
 * Only speed depends on how good a guess that is.
 */
extern uint64 sc_key_rank(const ScForeignKey *fkey, Datum key);
extern int sc_compare_packed_keys(const ScForeignKey *fkey, Datum a, Datum b);

#endif /* SC_LOAD_FOREIGN_KEY_DEF_H */

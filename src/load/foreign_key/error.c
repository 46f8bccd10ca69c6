/*-------------------------------------------------------------------------
 *
 * error.c
 *	  Core's error for a row that violates a foreign key.
 *
 * Core's trigger cannot be borrowed for this.  It needs the row to be in the
 * table, where a rejected row never gets, and since PostgreSQL 19 it may put
 * the error off until it is called for some other row.  The messages are
 * core's to the letter, so they are translated as core's are.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "fmgr.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "load/foreign_key/error.h"

/* A default or a trigger may have put in a value that the role cannot read. */
static bool
may_see_key(Relation child, const AttrNumber *attnums, int ncolumns)
{
	Oid relid = RelationGetRelid(child);

	if (check_enable_rls(relid, InvalidOid, true) == RLS_ENABLED)
		return false;
	if (pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK)
		return true;
	for (int i = 0; i < ncolumns; i++)
	{
		if (pg_attribute_aclcheck(relid, attnums[i], GetUserId(),
								  ACL_SELECT) != ACLCHECK_OK)
			return false;
	}
	return true;
}

static void
print_key(ScKeyViolation *violation, HeapTuple row, const AttrNumber *attnums,
		  int ncolumns)
{
	TupleDesc desc = RelationGetDescr(violation->child);
	StringInfoData columns;
	StringInfoData values;

	initStringInfo(&columns);
	initStringInfo(&values);
	for (int i = 0; i < ncolumns; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(desc, attnums[i] - 1);
		const char *separator = i == 0 ? "" : ", ";
		bool isnull;
		Datum value = heap_getattr(row, attnums[i], desc, &isnull);
		Oid output;
		bool is_varlena;

		Assert(!isnull);
		getTypeOutputInfo(attribute->atttypid, &output, &is_varlena);
		appendStringInfo(&columns, "%s%s", separator,
						 NameStr(attribute->attname));
		appendStringInfo(&values, "%s%s", separator,
						 OidOutputFunctionCall(output, value));
	}
	violation->columns = columns.data;
	violation->values = values.data;
}

void
sc_describe_key_violation(ScKeyViolation *violation, Relation child,
						  HeapTuple row, Oid constraint, Oid parent,
						  const AttrNumber *attnums, int ncolumns)
{
	*violation = (ScKeyViolation){.child = child,
								  .constraint = get_constraint_name(
									  constraint),
								  .parent = get_rel_name(parent)};
	for (int i = 0; i < ncolumns; i++)
		violation->mixes_nulls |= heap_attisnull(row, attnums[i],
												 RelationGetDescr(child));
	if (!violation->mixes_nulls && may_see_key(child, attnums, ncolumns))
		print_key(violation, row, attnums, ncolumns);
}

static int
add_detail(const ScKeyViolation *violation)
{
	if (violation->mixes_nulls)
		return errdetail(
			"MATCH FULL does not allow mixing of null and nonnull key values.");
	if (violation->columns == NULL)
		return errdetail("Key is not present in table \"%s\".",
						 violation->parent);
	return errdetail("Key (%s)=(%s) is not present in table \"%s\".",
					 violation->columns, violation->values, violation->parent);
}

void
sc_raise_key_violation(void *arg)
{
	const ScKeyViolation *violation = arg;

	ereport(
		ERROR,
		(errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
		 errmsg(
			 "insert or update on table \"%s\" violates foreign key constraint \"%s\"",
			 RelationGetRelationName(violation->child), violation->constraint),
		 add_detail(violation),
		 violation->hint != NULL ? errhint("%s", violation->hint) : 0,
		 errtableconstraint(violation->child, violation->constraint)));
}

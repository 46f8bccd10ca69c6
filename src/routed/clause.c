/*-------------------------------------------------------------------------
 *
 * clause.c
 *	  The ON CONFLICT clause that the options of a load stand for.
 *
 * It is written as text, in which the server has quoted every name, and then
 * parsed.  The user's condition has been parsed by itself, and joins it only
 * as a tree.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "nodes/makefuncs.h"
#include "parser/parse_relation.h"
#include "parser/parser.h"
#include "utils/builtins.h"
#include "utils/ruleutils.h"

#include "routed/clause.h"

static void
append_key(StringInfo sql, const ScConflictKey *key)
{
	Relation index = index_open(linitial_oid(key->indexes), RowExclusiveLock);
	List *predicate = RelationGetIndexPredicate(index);
	List *expressions = RelationGetIndexExpressions(index);
	List *context = deparse_context_for(RelationGetRelationName(key->rel),
										RelationGetRelid(key->rel));
	int nexpressions = 0;

	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		AttrNumber attnum = index->rd_index->indkey.values[i];

		appendStringInfoString(sql, i == 0 ? "(" : ", ");
		if (attnum == InvalidAttrNumber)
			appendStringInfo(sql, "(%s)",
							 deparse_expression(list_nth(expressions,
														 nexpressions++),
												context, false, false));
		else
			appendStringInfoString(sql,
								   quote_identifier(NameStr(
									   *attnumAttName(key->rel, attnum))));
	}
	appendStringInfoChar(sql, ')');

	if (predicate != NIL)
		appendStringInfo(sql, " WHERE %s",
						 deparse_expression((Node *) make_ands_explicit(
												predicate),
											context, false, false));
	index_close(index, NoLock);
}

/* List some columns, each after the same prefix. */
static char *
column_list(Relation rel, const Bitmapset *columns, const char *prefix)
{
	StringInfoData list;

	initStringInfo(&list);
	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		appendStringInfo(&list, "%s%s%s", list.len > 0 ? ", " : "", prefix,
						 quote_identifier(
							 NameStr(sc_column_of(rel, i)->attname)));
	return list.data;
}

/*
 * The rows are compared by their bytes.  That takes the function's name, since
 * Citus sends text, in which an operator between ROWs would apply by column.
 */
static void
append_update(StringInfo sql, Relation rel, const Bitmapset *setting)
{
	char *table = psprintf("%s.",
						   quote_identifier(RelationGetRelationName(rel)));
	char *proposed = column_list(rel, setting, "excluded.");

	appendStringInfo(sql,
					 " DO UPDATE SET (%s) = ROW(%s)"
					 " WHERE pg_catalog.record_image_ne(ROW(%s), ROW(%s))",
					 column_list(rel, setting, ""), proposed,
					 column_list(rel, setting, table), proposed);
}

OnConflictClause *
sc_conflict_clause(const ScConflictKey *key, const Bitmapset *setting,
				   const ScUpdateCondition *condition)
{
	bool updates = key != NULL && !bms_is_empty(setting);
	OnConflictClause *clause;
	StringInfoData sql;
	RawStmt *raw;

	initStringInfo(&sql);
	appendStringInfoString(&sql, "INSERT INTO t DEFAULT VALUES ON CONFLICT ");
	if (key != NULL)
		append_key(&sql, key);
	if (updates)
		append_update(&sql, key->rel, setting);
	else
		appendStringInfoString(&sql, " DO NOTHING");

	raw = linitial_node(RawStmt, raw_parser(sql.data, RAW_PARSE_DEFAULT));
	clause = castNode(InsertStmt, raw->stmt)->onConflictClause;
	if (updates && condition != NULL)
		clause->whereClause = (Node *) makeBoolExpr(
			AND_EXPR,
			list_make2(copyObjectImpl(condition->raw), clause->whereClause),
			-1);
	return clause;
}

/*-------------------------------------------------------------------------
 *
 * rules.c
 *	  Which statements on a table of Citus or TimescaleDB are ours to run.
 *
 * We reach the rows of such a table only through queries, which its extension
 * plans: a load feeds an INSERT (insert.c), and an export runs a SELECT.
 * Routing, locks and two-phase commit thus stay with the extension.  What a
 * query cannot do, or the extension's own COPY does better, is left to that.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "rewrite/prs2lock.h"
#include "utils/rel.h"

#include "export/query.h"
#include "routed/insert.h"
#include "routed/rules.h"

static const char hypertable_loads[] =
	"TimescaleDB loads a hypertable faster when no option needs simdcopy";
static const char shards_parse[] =
	"Citus has its workers parse jsonb when no option needs simdcopy";
static const char shards_print[] =
	"Citus has its workers print the rows when no option needs simdcopy";

/* TimescaleDB passes an export on, which then finds the shell empty. */
ScRouting
sc_copy_routing(ScCodeOwner below, Oid relid, bool is_from, bool strict)
{
	if (is_from || below == SC_OWNER_CITUS)
		return sc_table_routing(below, relid);
	return strict ? SC_ROUTING_NONE
				  : sc_table_routing(SC_OWNER_TIMESCALEDB, relid);
}

const char *
sc_routing_refusal(ScRouting routing, const CopyStmt *stmt)
{
	/* Neither extension knows pg_read_server_files or its kin. */
	if (routing != SC_ROUTING_NONE && stmt->is_from &&
		stmt->filename != NULL && !superuser())
		return "only a superuser may load this table from the server's files "
			   "or programs";
	return NULL;
}

static bool
has_insert_rules(Relation rel)
{
	for (int i = 0; rel->rd_rules != NULL && i < rel->rd_rules->numLocks; i++)
	{
		if (rel->rd_rules->rules[i]->event == CMD_INSERT)
			return true;
	}
	return false;
}

/* What would make an INSERT mean something other than the COPY, or NULL. */
static const char *
insert_obstacle(const ScRoutedCopy *copy)
{
	const ScLoadSpec *load = copy->load;

	if (has_insert_rules(copy->rel))
		return "the table has rules, which would fire if simdcopy passed the "
			   "rows on";
	if (sc_feed_columns(copy->rel) == NIL)
		return "the table has only generated columns";
	if (load->freeze)
		return "FREEZE cannot apply to rows that another extension stores";

	/* An INSERT can skip duplicates, but it does not say which they were. */
	if (load->on_conflict == SC_ON_CONFLICT_NOTHING &&
		load->rejects_table != NULL && load->record_conflicts)
		return "ON_CONFLICT cannot record the duplicates among rows that "
			   "another extension stores";
	return NULL;
}

static bool
reads_jsonb(const ScRoutedCopy *copy)
{
	TupleDesc desc = RelationGetDescr(copy->rel);

	for (int i = 0; i < list_length(copy->attnums); i++)
	{
		int index = list_nth_int(copy->attnums, i) - 1;

		if (TupleDescAttr(desc, index)->atttypid == JSONBOID)
			return true;
	}
	return false;
}

const char *
sc_routing_obstacle(const ScRoutedCopy *copy)
{
	Assert(copy->routing != SC_ROUTING_NONE);

	/* These must accept and refuse exactly what the extension's COPY does. */
	if (copy->accelerated)
		return "the table's extension runs the built-in formats itself";

	/* A query would have Citus's coordinator collect all the rows first. */
	if (!copy->stmt->is_from)
		return copy->routing == SC_ROUTING_TIMESCALEDB ||
					   copy->needs_simdcopy || copy->stmt->filename != NULL
				   ? NULL
				   : shards_print;

	if (copy->routing == SC_ROUTING_CITUS_APPEND)
		return "Citus cannot insert into an append-distributed table";

	if (!copy->needs_simdcopy && !copy->wants_our_reader)
	{
		/* Its COPY stores rows in batches, and its INSERT one at a time. */
		if (copy->routing == SC_ROUTING_TIMESCALEDB)
			return hypertable_loads;

		/* Its COPY forwards the text, which we would parse and it print. */
		if (reads_jsonb(copy))
			return shards_parse;
	}
	return insert_obstacle(copy);
}

bool
sc_load_is_left_for_speed(const char *reason)
{
	return reason == hypertable_loads || reason == shards_parse;
}

bool
sc_export_is_left_for_speed(const char *reason)
{
	return reason == shards_print;
}

void
sc_routing_check_handover(ScRouting routing, const CopyStmt *stmt,
						  const char *reason)
{
	if (routing == SC_ROUTING_TIMESCALEDB && !stmt->is_from)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot export hypertable \"%s\" by its name",
					   stmt->relation->relname),
				errdetail("Built-in COPY would write none of its rows, and "
						  "has to run the statement because %s.",
						  reason),
				errhint("Use COPY (SELECT ...) TO."));
}

RawStmt *
sc_routing_query(ScRouting routing, Relation rel, List *attnums)
{
	List *names = NIL;
	RawStmt *query;

	/* The query would otherwise take the generated columns too. */
	for (int i = 0; i < list_length(attnums); i++)
	{
		Form_pg_attribute attr = TupleDescAttr(RelationGetDescr(rel),
											   list_nth_int(attnums, i) - 1);

		names = lappend(names, makeString(pstrdup(NameStr(attr->attname))));
	}
	query = sc_query_for_table(rel, names);

	/* A hypertable's chunks are its heirs. */
	if (routing == SC_ROUTING_TIMESCALEDB)
		linitial_node(RangeVar, castNode(SelectStmt, query->stmt)->fromClause)
			->inh = true;
	return query;
}

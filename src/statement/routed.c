/*-------------------------------------------------------------------------
 *
 * routed.c
 *	  Which statements on a table of Citus or TimescaleDB are ours to run.
 *
 * We reach the rows of such a table only through queries, which its extension
 * plans: a load feeds an INSERT (routed/insert.c), and an export runs a
 *SELECT. Routing, locks and two-phase commit thus stay with the extension.
 *What a query cannot do, or the extension's own COPY does better, is left to
 *that.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "rewrite/prs2lock.h"
#include "utils/builtins.h"
#include "utils/rel.h"
#include "utils/varlena.h"

#include "export/query.h"
#include "routed/insert.h"
#include "statement/handover.h"
#include "statement/routed.h"
#include "util/catch.h"

const char *
sc_routed_refusal(const ScCopy *copy)
{
	/* Neither extension knows pg_read_server_files or its kin. */
	if (copy->routing != SC_ROUTING_NONE && copy->stmt->is_from &&
		copy->stmt->filename != NULL && !superuser())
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
insert_obstacle(const ScCopy *copy)
{
	const ScLoadSpec *load = &copy->options->load;

	if (has_insert_rules(copy->rel))
		return "the table has rules, which would fire if simdcopy passed the "
			   "rows on";
	if (sc_feed_columns(copy->rel) == NIL)
		return "the table has only generated columns";
	if (load->freeze)
		return "FREEZE cannot apply to rows that another extension stores";

	/* An INSERT can skip duplicates, but it does not say which they were. */
	if (load->on_conflict == SC_ON_CONFLICT_UPDATE ||
		load->conflict_key != NIL)
		return "ON_CONFLICT can only skip every duplicate among rows that "
			   "another extension stores";
	if (load->on_conflict == SC_ON_CONFLICT_NOTHING &&
		load->rejects_table != NULL && load->record_conflicts)
		return "ON_CONFLICT cannot record the duplicates among rows that "
			   "another extension stores";
	return NULL;
}

/* Does the statement show that built-in COPY may not understand its input? */
static bool
wants_our_reader(const ScCopy *copy)
{
	if (copy->options->file.strict)
		return false;
	return copy->options->has_own || sc_handover_has_pattern(copy) ||
		   sc_names_compressed_file(copy->stmt);
}

static bool
reads_jsonb(const ScCopy *copy)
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
sc_routed_obstacle(const ScCopy *copy)
{
	const ScOptions *options = copy->options;
	bool needed = sc_handover_loss(copy) != NULL;

	if (copy->routing == SC_ROUTING_NONE)
		return NULL;

	/* These must accept and refuse exactly what the extension's COPY does. */
	if (options->accelerated)
		return "the table's extension runs the built-in formats itself";

	/* A query would have the coordinator collect all the rows first. */
	if (!options->is_from)
		return needed || copy->stmt->filename != NULL ? NULL
													  : sc_reason_shards_print;

	if (copy->routing == SC_ROUTING_CITUS_APPEND)
		return "Citus cannot insert into an append-distributed table";

	if (!needed && !wants_our_reader(copy))
	{
		/* Its COPY stores rows in batches, and its INSERT one at a time. */
		if (copy->routing == SC_ROUTING_TIMESCALEDB)
			return sc_reason_hypertable;

		/* Its COPY forwards the text, which we would parse and it print. */
		if (reads_jsonb(copy))
			return sc_reason_shards_parse;
	}
	return insert_obstacle(copy);
}

static bool
rejects_go_to_workers(const ScCopy *copy)
{
	const char *name = copy->options->load.rejects_table;
	RangeVar *table;

	if (name == NULL)
		return false;
	table = makeRangeVarFromNameList(
		textToQualifiedNameList(cstring_to_text(name)));
	return sc_table_routing(copy->below,
							RangeVarGetRelid(table, NoLock, false)) !=
		   SC_ROUTING_NONE;
}

/*
 * While Citus is sending rows to its workers, it can tell them nothing else:
 * neither to take a savepoint, nor to store a bad row.
 */
bool
sc_routed_must_spool(const ScCopy *copy, const ScReader *reader)
{
	return copy->routing == SC_ROUTING_CITUS &&
		   (sc_reader_needs_subtransactions(reader) ||
			sc_catch_level_for_expr(copy->where) == SC_CATCH_SUBTRANSACTION ||
			rejects_go_to_workers(copy));
}

void
sc_routed_make_query(ScCopy *copy)
{
	TupleDesc desc = RelationGetDescr(copy->rel);
	List *names = NIL;

	Assert(copy->checked && !copy->stmt->is_from);

	/* The query would otherwise take the generated columns too. */
	for (int i = 0; i < list_length(copy->attnums); i++)
	{
		Form_pg_attribute attr =
			TupleDescAttr(desc, list_nth_int(copy->attnums, i) - 1);

		names = lappend(names, makeString(pstrdup(NameStr(attr->attname))));
	}

	copy->query = sc_query_for_table(copy->rel, names);
	copy->query->stmt_location = copy->location;
	copy->query->stmt_len = copy->len;

	table_close(copy->rel, NoLock);
	copy->rel = NULL;
}

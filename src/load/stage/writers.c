/*-------------------------------------------------------------------------
 *
 * writers.c
 *	  Can any code that a load calls write to tables?
 *
 * Such code could supply a missing parent before core's check would run, or
 * take one away.  We cannot see into a function, and so go by its labels,
 * as the planner does.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteHandler.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "load/stage/writers.h"

/*
 * The functions here follow the convention of tree walkers.  They return true
 * to end the search, and have then stored the writer's OID in *writer.
 */
static bool search_type(Oid type, void *writer);

/*
 * The server's own volatile functions, such as nextval() and random(), leave
 * tables alone.  We take the same of one in C that is fit to run in parallel
 * mode, as uuid_generate_v4() is.
 */
static bool
search_function(Oid function, void *writer)
{
	HeapTuple tuple;
	Form_pg_proc form;
	bool harmless;

	if (function < FirstGenbkiObjectId)
		return false;

	tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	form = (Form_pg_proc) GETSTRUCT(tuple);
	harmless = form->provolatile != PROVOLATILE_VOLATILE ||
			   (form->proparallel != PROPARALLEL_UNSAFE &&
				(form->prolang == ClanguageId ||
				 form->prolang == INTERNALlanguageId));
	ReleaseSysCache(tuple);

	if (!harmless)
		*(Oid *) writer = function;
	return !harmless;
}

static bool
search_expression(Node *node, void *writer)
{
	if (node == NULL)
		return false;
	if ((IsA(node, CoerceToDomain) || IsA(node, CoerceViaIO)) &&
		search_type(exprType(node), writer))
		return true;
	return check_functions_in_node(node, search_function, writer) ||
		   expression_tree_walker(node, search_expression, writer);
}

static bool
search_stored_expression(const char *stored, void *writer)
{
	return stored != NULL && search_expression(stringToNode(stored), writer);
}

static bool
search_domain(Oid domain, void *writer)
{
	Relation catalog = table_open(ConstraintRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;
	bool found = false;

	ScanKeyInit(&key, Anum_pg_constraint_contypid, BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(domain));
	scan = systable_beginscan(catalog, ConstraintTypidIndexId, true, NULL, 1,
							  &key);
	while (!found && HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		bool isnull;
		Datum check = heap_getattr(tuple, Anum_pg_constraint_conbin,
								   RelationGetDescr(catalog), &isnull);

		found = !isnull &&
				search_stored_expression(TextDatumGetCString(check), writer);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

static bool
search_columns(TupleDesc desc, void *writer)
{
	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(desc, i);

		if (!attribute->attisdropped &&
			search_type(attribute->atttypid, writer))
			return true;
	}
	return false;
}

static bool
search_type(Oid type, void *writer)
{
	HeapTuple tuple;
	FormData_pg_type form;

	if (type < FirstGenbkiObjectId)
		return false;

	check_stack_depth();
	tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for type %u", type);
	form = *(Form_pg_type) GETSTRUCT(tuple);
	ReleaseSysCache(tuple);

	switch (form.typtype)
	{
		case TYPTYPE_DOMAIN:
			return search_domain(type, writer) ||
				   search_type(form.typbasetype, writer);
		case TYPTYPE_COMPOSITE:
			return search_columns(lookup_rowtype_tupdesc_copy(type, -1),
								  writer);
		case TYPTYPE_RANGE:
			return search_type(get_range_subtype(type), writer);
		case TYPTYPE_MULTIRANGE:
			return search_type(get_multirange_range(type), writer);
		default:
			return search_function(form.typinput, writer) ||
				   search_type(form.typelem, writer);
	}
}

bool
sc_trigger_fires(char tgenabled, bool as_replica)
{
	return tgenabled == TRIGGER_FIRES_ALWAYS ||
		   tgenabled == (as_replica ? TRIGGER_FIRES_ON_REPLICA
									: TRIGGER_FIRES_ON_ORIGIN);
}

bool
sc_trigger_is_enabled(char tgenabled)
{
	return sc_trigger_fires(tgenabled, SessionReplicationRole ==
										   SESSION_REPLICATION_ROLE_REPLICA);
}

/*
 * Search the WHEN conditions of the row triggers for some events, and perhaps
 * their functions.
 */
static bool
search_triggers(const TriggerDesc *triggers, int events, bool functions,
				void *writer)
{
	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];

		if (TRIGGER_FOR_ROW(trigger->tgtype) &&
			(trigger->tgtype & events) != 0 &&
			sc_trigger_is_enabled(trigger->tgenabled) &&
			(search_stored_expression(trigger->tgqual, writer) ||
			 (functions && search_function(trigger->tgfoid, writer))))
			return true;
	}
	return false;
}

static bool
search_checks(Relation rel, void *writer)
{
	const TupleConstr *constraints = RelationGetDescr(rel)->constr;

	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
	{
		if (search_stored_expression(constraints->check[i].ccbin, writer))
			return true;
	}
	return search_columns(RelationGetDescr(rel), writer) ||
		   search_triggers(rel->trigdesc,
						   TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE, false,
						   writer);
}

static bool
search_defaults(Relation rel, void *writer)
{
	TupleDesc desc = RelationGetDescr(rel);

	for (int i = 0; i < desc->natts; i++)
	{
		if (!TupleDescAttr(desc, i)->attisdropped &&
			search_expression(build_column_default(rel, i + 1), writer))
			return true;
	}
	return false;
}

Oid
sc_writer_in_expression(Node *expression)
{
	Oid writer = InvalidOid;

	search_expression(expression, &writer);
	return writer;
}

Oid
sc_writer_in_checks(Relation rel)
{
	Oid writer = InvalidOid;

	search_checks(rel, &writer);
	return writer;
}

Oid
sc_writer_in_table(Relation rel, bool updates)
{
	int events = TRIGGER_TYPE_INSERT | (updates ? TRIGGER_TYPE_UPDATE : 0);
	List *relids = list_make1_oid(RelationGetRelid(rel));
	Oid writer = InvalidOid;

	if (search_defaults(rel, &writer))
		return writer;
	if (rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
		relids = find_all_inheritors(RelationGetRelid(rel), NoLock, NULL);

	/* The load keeps locks only on the partitions that get rows. */
	for (int i = 0; !OidIsValid(writer) && i < list_length(relids); i++)
	{
		Relation table = try_table_open(list_nth_oid(relids, i),
										AccessShareLock);

		if (table == NULL)
			continue;
		if (!search_checks(table, &writer))
			search_triggers(table->trigdesc, events, true, &writer);
		table_close(table, AccessShareLock);
	}
	return writer;
}

/*-------------------------------------------------------------------------
 *
 * code.c
 *	  Searching the code that a load runs for a function of some kind.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "load/stage/code.h"
#include "util/calls.h"

bool
sc_search_function(Oid function, ScCodeSearch *search)
{
	if (!search->is_sought(function) ||
		list_member_oid(search->excused, function))
		return false;
	search->found = function;
	return true;
}

static bool
visit_function(Oid function, void *search)
{
	return sc_search_function(function, search);
}

static bool
visit_type(Oid type, void *search)
{
	return sc_search_type(type, search);
}

static bool
visit_node(Node *node, void *context)
{
	ScCodeSearch *search = context;

	if (node == NULL)
		return false;
	if ((search->thorough || IsA(node, CoerceToDomain) ||
		 IsA(node, CoerceViaIO)) &&
		sc_search_type(sc_type_of_node(node), search))
		return true;
	return check_functions_in_node(node, visit_function, search) ||
		   expression_tree_walker(node, visit_node, search);
}

bool
sc_search_expression(Node *node, ScCodeSearch *search)
{
	return visit_node(node, search);
}

bool
sc_search_stored_expression(const char *stored, ScCodeSearch *search)
{
	return stored != NULL && visit_node(stringToNode(stored), search);
}

static bool
search_domain(Oid domain, ScCodeSearch *search)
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
				sc_search_stored_expression(TextDatumGetCString(check),
											search);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

/* to_json() and its kind use such a cast if they find one. */
static bool
search_cast_to_json(Oid type, ScCodeSearch *search)
{
	Oid function;

	return find_coercion_pathway(JSONOID, type, COERCION_EXPLICIT,
								 &function) == COERCION_PATH_FUNC &&
		   sc_search_function(function, search);
}

bool
sc_search_type(Oid type, ScCodeSearch *search)
{
	HeapTuple tuple;
	FormData_pg_type form;

	if (type < FirstGenbkiObjectId)
		return false;

	tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for type %u", type);
	form = *(Form_pg_type) GETSTRUCT(tuple);
	ReleaseSysCache(tuple);

	if (form.typtype == TYPTYPE_DOMAIN
			? search_domain(type, search)
			: sc_search_function(form.typinput, search))
		return true;
	if (search->thorough &&
		(sc_search_function(form.typoutput, search) ||
		 sc_search_type_comparisons(type, visit_function, search) ||
		 search_cast_to_json(type, search)))
		return true;

	/* A domain has the constraints of those beneath it too. */
	if (form.typtype == TYPTYPE_DOMAIN)
		return sc_search_type(form.typbasetype, search);
	return sc_search_type_parts(type, visit_type, search);
}

bool
sc_search_checks(Relation rel, ScCodeSearch *search)
{
	TupleDesc desc = RelationGetDescr(rel);

	for (int i = 0; desc->constr != NULL && i < desc->constr->num_check; i++)
	{
		if (sc_search_stored_expression(desc->constr->check[i].ccbin, search))
			return true;
	}
	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(desc, i);

		if (!attribute->attisdropped &&
			sc_search_type(attribute->atttypid, search))
			return true;
	}
	return false;
}

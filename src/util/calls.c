/*-------------------------------------------------------------------------
 *
 * calls.c
 *	  Which functions the server may call on behalf of a type.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "util/calls.h"

static bool
search_columns(Oid type, ScTypeCallback callback, void *context)
{
	TupleDesc desc = lookup_rowtype_tupdesc(type, -1);
	bool found = false;

	for (int i = 0; !found && i < desc->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(desc, i);

		found = !attribute->attisdropped &&
				callback(attribute->atttypid, context);
	}
	ReleaseTupleDesc(desc);
	return found;
}

bool
sc_search_type_parts(Oid type, ScTypeCallback callback, void *context)
{
	Oid element;

	check_stack_depth();
	switch (get_typtype(type))
	{
		case TYPTYPE_DOMAIN:
			return callback(getBaseType(type), context);
		case TYPTYPE_COMPOSITE:
			return search_columns(type, callback, context);
		case TYPTYPE_RANGE:
			return callback(get_range_subtype(type), context);
		case TYPTYPE_MULTIRANGE:
			return callback(get_multirange_range(type), context);
		default:
			element = get_element_type(type);
			return OidIsValid(element) && callback(element, context);
	}
}

bool
sc_search_type_comparisons(Oid type, check_function_callback callback,
						   void *context)
{
	const TypeCacheEntry *entry =
		lookup_type_cache(type, TYPECACHE_EQ_OPR_FINFO | TYPECACHE_CMP_PROC |
									TYPECACHE_HASH_PROC |
									TYPECACHE_HASH_EXTENDED_PROC |
									TYPECACHE_RANGE_INFO);
	const Oid functions[] = {entry->eq_opr_finfo.fn_oid,
							 entry->cmp_proc,
							 entry->hash_proc,
							 entry->hash_extended_proc,
							 entry->rng_cmp_proc_finfo.fn_oid,
							 entry->rng_canonical_finfo.fn_oid};

	for (size_t i = 0; i < lengthof(functions); i++)
	{
		if (OidIsValid(functions[i]) && callback(functions[i], context))
			return true;
	}
	return false;
}

/* exprType() raises an error for a node that it does not know. */
Oid
sc_type_of_node(const Node *node)
{
	return IsA(node, List) || IsA(node, CaseWhen) ? InvalidOid
												  : exprType(node);
}

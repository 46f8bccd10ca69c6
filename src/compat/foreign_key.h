/*-------------------------------------------------------------------------
 *
 * foreign_key.h
 *	  Differences between versions that matter to checking foreign keys.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPAT_FOREIGN_KEY_H
#define SC_COMPAT_FOREIGN_KEY_H

#include "access/genam.h"
#include "access/tableam.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_proc.h"
#include "utils/acl.h"

#if PG_VERSION_NUM >= 190000
#define sc_index_beginscan(table, index, snapshot, nkeys)                     \
	index_beginscan(table, index, snapshot, NULL, nkeys, 0, SO_NONE)
#elif PG_VERSION_NUM >= 180000
#define sc_index_beginscan(table, index, snapshot, nkeys)                     \
	index_beginscan(table, index, snapshot, NULL, nkeys, 0)
#else
#define sc_index_beginscan(table, index, snapshot, nkeys)                     \
	index_beginscan(table, index, snapshot, nkeys, 0)
#endif

/* Descend to a leaf for reading.  The result, unless NULL, is to be freed. */
#if PG_VERSION_NUM >= 190000
#define sc_btree_search_to_read(index, key, buffer, snapshot)                 \
	_bt_search(index, NULL, key, buffer, BT_READ, false)
#elif PG_VERSION_NUM >= 170000
#define sc_btree_search_to_read(index, key, buffer, snapshot)                 \
	_bt_search(index, NULL, key, buffer, BT_READ)
#elif PG_VERSION_NUM >= 160000
#define sc_btree_search_to_read(index, key, buffer, snapshot)                 \
	_bt_search(index, NULL, key, buffer, BT_READ, snapshot)
#else
#define sc_btree_search_to_read(index, key, buffer, snapshot)                 \
	_bt_search(index, key, buffer, BT_READ, snapshot)
#endif

#if PG_VERSION_NUM >= 160000
#define sc_may_use_schema(schema, role)                                       \
	(object_aclcheck(NamespaceRelationId, schema, role, ACL_USAGE) ==         \
	 ACLCHECK_OK)
#define sc_may_execute(function, role)                                        \
	(object_aclcheck(ProcedureRelationId, function, role, ACL_EXECUTE) ==     \
	 ACLCHECK_OK)
#else
#define sc_may_use_schema(schema, role)                                       \
	(pg_namespace_aclcheck(schema, role, ACL_USAGE) == ACLCHECK_OK)
#define sc_may_execute(function, role)                                        \
	(pg_proc_aclcheck(function, role, ACL_EXECUTE) == ACLCHECK_OK)
#endif

/* Does a failure to serialize tell a deleted parent from an updated one? */
#define SC_CORE_NAMES_CONCURRENT_DELETE (PG_VERSION_NUM >= 190000)

/*
 * Since 19, core gathers some rows of a key before it checks them.  It checks
 * the last few only once all of the statement's other triggers have fired.
 */
#define SC_CORE_GATHERS_KEY_CHECKS (PG_VERSION_NUM >= 190000)

#endif /* SC_COMPAT_FOREIGN_KEY_H */

/*-------------------------------------------------------------------------
 *
 * btree.h
 *	  What differs between major versions in the B-tree code that we call.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPAT_BTREE_H
#define SC_COMPAT_BTREE_H

#include "access/nbtree.h"
#include "access/xloginsert.h"
#include "utils/pg_locale.h"

/* Find a key's leaf and lock it.  Only a writer needs the returned stack. */
static inline BTStack
sc_bt_search(Relation index, Relation heap, BTScanInsert key, Buffer *leaf,
			 int access)
{
#if PG_VERSION_NUM >= 190000
	return _bt_search(index, heap, key, leaf, access, true);
#elif PG_VERSION_NUM >= 170000
	return _bt_search(index, heap, key, leaf, access);
#elif PG_VERSION_NUM >= 160000
	return _bt_search(index, heap, key, leaf, access, NULL);
#else
	return _bt_search(index, key, leaf, access, NULL);
#endif
}

#if PG_VERSION_NUM >= 160000
#define sc_bt_new_page(index, heap) _bt_allocbuf(index, heap)
#define sc_bt_finish_split(index, heap, left, stack)                          \
	_bt_finish_split(index, heap, left, stack)
#else
#define sc_bt_new_page(index, heap) _bt_getbuf(index, P_NEW, BT_WRITE)
#define sc_bt_finish_split(index, heap, left, stack)                          \
	_bt_finish_split(index, left, stack)
#endif

/*
 * The LSN for a page that has changed without a WAL record.  Since 19, scans
 * rely on its advancing in every index.
 */
#if PG_VERSION_NUM >= 190000
#define sc_bt_unlogged_lsn(index, page) XLogGetFakeLSN(index)
#else
#define sc_bt_unlogged_lsn(index, page) PageGetLSN(page)
#endif

/* Does the collation order strings as memcmp() does? */
#if PG_VERSION_NUM >= 180000
#define sc_collation_is_bytewise(oid)                                         \
	(pg_newlocale_from_collation(oid)->collate_is_c)
#else
#define sc_collation_is_bytewise(oid) lc_collate_is_c(oid)
#endif

#endif /* SC_COMPAT_BTREE_H */

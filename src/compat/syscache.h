/*-------------------------------------------------------------------------
 *
 * syscache.h
 *	  The type by which callbacks are told which system cache has changed.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_COMPAT_SYSCACHE_H
#define SC_COMPAT_SYSCACHE_H

#include "utils/syscache.h"

#if PG_VERSION_NUM >= 190000
typedef SysCacheIdentifier ScSysCacheId;
#else
typedef int ScSysCacheId;
#endif

#endif /* SC_COMPAT_SYSCACHE_H */

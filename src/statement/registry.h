/*-------------------------------------------------------------------------
 *
 * registry.h
 *	  COPY formats by name.  No released PostgreSQL has such a registry.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_REGISTRY_H
#define SC_REGISTRY_H

#include "compat/compat.h"

typedef struct ScFormat
{
	const char *name;
	const char *core_name; /* the built-in format with the same syntax */
	bool csv;
	const CopyFromRoutine *from;
	const CopyToRoutine *to;
} ScFormat;

#endif /* SC_REGISTRY_H */

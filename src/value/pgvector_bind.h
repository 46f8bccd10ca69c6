/*-------------------------------------------------------------------------
 *
 * pgvector_bind.h
 *	  Recognizing the types vector and halfvec of the pgvector extension.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_PGVECTOR_BIND_H
#define SC_VALUE_PGVECTOR_BIND_H

#include "value/pgvector.h"

typedef struct ScPgvectorType
{
	const char *name; /* with which the symbols of its functions begin */
	size_t real_size;
	ScGrowingParser parse;
	ScGrowingPrinter print;
	const char *sample;
} ScPgvectorType;

/* Returns NULL if the type is neither of the two. */
extern const ScPgvectorType *sc_pgvector_type(Oid basetype);

#endif /* SC_VALUE_PGVECTOR_BIND_H */

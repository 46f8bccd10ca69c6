/*-------------------------------------------------------------------------
 *
 * pgvector_bind.h
 *	  Recognizing the type "vector" of the pgvector extension.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_PGVECTOR_BIND_H
#define SC_VALUE_PGVECTOR_BIND_H

/*
 * Do sc_parse_pgvector() and sc_print_pgvector() serve this base type?  If so,
 * they are ready for use.
 */
extern bool sc_type_is_pgvector(Oid basetype);

#endif /* SC_VALUE_PGVECTOR_BIND_H */

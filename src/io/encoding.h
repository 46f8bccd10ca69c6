/*-------------------------------------------------------------------------
 *
 * encoding.h
 *	  From the encoding of the input to that of the database.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_ENCODING_H
#define SC_ENCODING_H

#include "io/input.h"

typedef struct ScEncoding
{
	int id;				  /* of the input */
	Oid conversion;		  /* InvalidOid if the bytes are only verified */
	bool marks_bad_chars; /* set if a layer was stacked */
} ScEncoding;

/* Choose the conversion, if one is needed, as core does. */
extern ScEncoding sc_encoding_for(int id);

/* Stack a layer on "upstream" unless validation alone will do. */
extern ScStream *sc_encoding_stack(ScEncoding *encoding, ScStream *upstream,
								   ScValidation *validation);

/* Raise core's error for these input bytes, which start with a bad one. */
extern void sc_encoding_raise(const ScEncoding *encoding, const char *bytes,
							  int len, bool with_hint);

#endif /* SC_ENCODING_H */

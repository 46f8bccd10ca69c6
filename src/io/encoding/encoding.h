/*-------------------------------------------------------------------------
 *
 * encoding.h
 *	  From the encoding of the input to that of the database.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_ENCODING_ENCODING_H
#define SC_IO_ENCODING_ENCODING_H

#include "io/encoding/bad_char.h"
#include "io/encoding/utf16.h"

typedef struct ScEncoding
{
	int id;				  /* of the input */
	Oid conversion;		  /* InvalidOid if the bytes are only verified */
	const ScUtf16 *utf16; /* the layer that made the input UTF-8, or NULL */

	/* These are set by sc_encoding_stack(). */
	bool has_stand_ins; /* does the text hold bad characters in that form? */
	ScBadCharPolicy policy;
} ScEncoding;

/* Choose the conversion, if one is needed, as core does. */
extern ScEncoding sc_encoding_for(int id);

/*
 * Stack a layer on "upstream" unless validation alone will do, and say what is
 * left for the reader to validate.  With "replace", the stream has no bad
 * characters.  The layer points into *encoding, which must stay in place.
 */
extern ScStream *sc_encoding_stack(ScEncoding *encoding, ScStream *upstream,
								   bool replace, ScValidation *validation);

/*
 * Raise core's error for the bad character with which "text", a piece of the
 * stream, starts.
 */
extern void sc_encoding_raise(const ScEncoding *encoding, const char *text,
							  size_t len, bool with_hint);

/*
 * Turn the bad characters in a line of the stream back into the bytes that the
 * input had, in place, and return the new length.
 */
extern size_t sc_encoding_restore(const ScEncoding *encoding, char *line,
								  size_t len);

#endif /* SC_IO_ENCODING_ENCODING_H */

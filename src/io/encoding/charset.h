/*-------------------------------------------------------------------------
 *
 * charset.h
 *	  The layer that converts a single-byte encoding by table.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_ENCODING_CHARSET_H
#define SC_IO_ENCODING_CHARSET_H

#include "io/encoding/bad_char.h"

/* What one byte becomes.  A length of zero marks it as bad. */
typedef struct ScCharsetEntry
{
	char bytes[4];
	uint32_t len;
} ScCharsetEntry;

typedef struct ScCharset
{
	ScRecoder recoder;
	ScBadCharPolicy *policy;
	ScCharsetEntry entries[256];
} ScCharset;

/*
 * Make a layer that passes ASCII on.  The caller then fills in the entries
 * from 128 up.  The policy must outlive the layer.
 */
extern void sc_charset_init(ScCharset *charset, ScStream *upstream,
							ScBadCharPolicy *policy);

#endif /* SC_IO_ENCODING_CHARSET_H */

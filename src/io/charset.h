/*-------------------------------------------------------------------------
 *
 * charset.h
 *	  The layer that converts a single-byte encoding by table.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_CHARSET_H
#define SC_CHARSET_H

#include "io/recode.h"

/* What one byte becomes.  A length of zero calls for a flaw. */
typedef struct ScCharsetEntry
{
	char bytes[4];
	uint32_t len;
} ScCharsetEntry;

typedef struct ScCharset
{
	ScRecoder recoder;
	ScCharsetEntry entries[256];
} ScCharset;

/* The caller then fills in the entries from 128 up. */
extern void sc_charset_init(ScCharset *charset, ScStream *upstream);

#endif /* SC_CHARSET_H */

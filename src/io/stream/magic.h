/*-------------------------------------------------------------------------
 *
 * magic.h
 *	  What the first bytes of an input say about it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_STREAM_MAGIC_H
#define SC_IO_STREAM_MAGIC_H

#include "pure.h"

typedef enum ScMagic
{
	SC_MAGIC_NONE,
	SC_MAGIC_UNDECIDED, /* the bytes so far are the start of a signature */

	/* Containers */
	SC_MAGIC_LZ4,
	SC_MAGIC_ZSTD,
	SC_MAGIC_GZIP,
	SC_MAGIC_SKIPPABLE, /* a frame that both lz4 and zstd pass over */
	SC_MAGIC_LEGACY_LZ4,
	SC_MAGIC_ZIP,
	SC_MAGIC_XZ,
	SC_MAGIC_BZIP2,

	/* Byte-order marks */
	SC_MAGIC_UTF8,
	SC_MAGIC_UTF16LE,
	SC_MAGIC_UTF16BE,
	SC_MAGIC_UTF32
} ScMagic;

/*
 * Tell which container these first bytes begin.  Nothing is left undecided if
 * the input has ended after them.
 */
extern ScMagic sc_magic_container(const char *data, size_t len, bool ended);

/*
 * Do the same for byte-order marks.  A UTF-16 mark stays undecided until the
 * unit after it is there too, since a UTF-32 mark starts in the same way.
 */
extern ScMagic sc_magic_mark(const char *data, size_t len, bool ended);

/* Return the usual name of a container. */
extern const char *sc_magic_name(ScMagic magic);

#endif /* SC_IO_STREAM_MAGIC_H */

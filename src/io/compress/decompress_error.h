/*-------------------------------------------------------------------------
 *
 * decompress_error.h
 *	  The errors for compressed input that cannot be read.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_COMPRESS_DECOMPRESS_ERROR_H
#define SC_IO_COMPRESS_DECOMPRESS_ERROR_H

#include "io/compress/decompress.h"

/*
 * "sent_as_text" says that the client was told to send text, in which case
 * psql drops NUL bytes.
 */
extern void sc_raise_decompress_error(const ScDecompressError *error,
									  bool sent_as_text);

#endif /* SC_IO_COMPRESS_DECOMPRESS_ERROR_H */

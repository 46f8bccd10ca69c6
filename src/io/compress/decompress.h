/*-------------------------------------------------------------------------
 *
 * decompress.h
 *	  The layer that undoes lz4, zstd and gzip.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_COMPRESS_DECOMPRESS_H
#define SC_IO_COMPRESS_DECOMPRESS_H

#include "io/compress/codec.h"
#include "io/stream/magic.h"
#include "io/stream/stream.h"

/* This allows 128 MB, which is also what the zstd program accepts unasked. */
#define SC_ZSTD_WINDOW_LOG_MAX 27

typedef enum ScDecompressResult
{
	SC_DECOMPRESS_OK,
	SC_DECOMPRESS_WRONG_FORMAT, /* the input starts as something else */
	SC_DECOMPRESS_TRUNCATED,
	SC_DECOMPRESS_CORRUPT,
	SC_DECOMPRESS_CHECKSUM,
	SC_DECOMPRESS_TRAILING,	  /* what follows a frame is not another */
	SC_DECOMPRESS_DICTIONARY, /* the frame names a dictionary */
	SC_DECOMPRESS_BAD_START,  /* it is corrupt, or uses an unnamed one */
	SC_DECOMPRESS_WINDOW,
	SC_DECOMPRESS_NO_MEMORY
} ScDecompressResult;

typedef struct ScDecompressError
{
	ScDecompressResult kind;
	ScCompression compression; /* auto if no frame has told yet */
	ScMagic found;			   /* in place of a frame */
	const char *reason;		   /* in the library's words, or NULL */
	uint64_t offset;		   /* input bytes used up by then */
} ScDecompressError;

/*
 * With SC_COMPRESSION_AUTO the first frame picks the codec.  Returns NULL if
 * memory is short.
 */
extern ScStream *sc_decompressor_create(ScStream *upstream,
										ScCompression compression);
extern void sc_decompressor_free(ScStream *stream);

/*
 * Say why the layer failed.  The kind is SC_DECOMPRESS_OK if it only passed on
 * a failure from upstream.
 */
extern const ScDecompressError *sc_decompressor_error(const ScStream *stream);

#endif /* SC_IO_COMPRESS_DECOMPRESS_H */

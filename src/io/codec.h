/*-------------------------------------------------------------------------
 *
 * codec.h
 *	  Compression, through liblz4, libzstd and zlib.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_CODEC_H
#define SC_CODEC_H

#include "pure.h"

typedef enum ScCompression
{
	SC_COMPRESSION_AUTO,
	SC_COMPRESSION_NONE,
	SC_COMPRESSION_LZ4,
	SC_COMPRESSION_ZSTD,
	SC_COMPRESSION_GZIP
} ScCompression;

typedef struct ScCodec
{
	const char *name;
	const char *suffix;
	int min_level;
	int max_level;
	int default_level;
} ScCodec;

/* How zlib is asked for the gzip wrapper and the largest window. */
#define SC_GZIP_WINDOW_BITS (16 + 15)

/* NULL for auto and none. */
extern const ScCodec *sc_codec(ScCompression compression);

/* What a file name's ending asks for, or SC_COMPRESSION_NONE. */
extern ScCompression sc_compression_for_name(const char *filename);

/*
 * Output is a series of frames (gzip: members) that each stand alone and
 * carry a checksum, so that any thread can make any of them.  A compressor
 * belongs to one thread at a time.
 */
typedef struct ScCompressor ScCompressor;

/* NULL if memory is short. */
extern ScCompressor *sc_compressor_create(ScCompression compression,
										  int level);
extern void sc_compressor_free(ScCompressor *compressor);

/* The most that a frame of len bytes can take. */
extern size_t sc_compress_bound(ScCompression compression, size_t len);

/* Write one frame and return its size, or 0 if memory is short. */
extern size_t sc_compress_frame(ScCompressor *compressor, const char *data,
								size_t len, char *dest, size_t room);

#endif /* SC_CODEC_H */

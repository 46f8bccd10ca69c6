/*-------------------------------------------------------------------------
 *
 * codec.h
 *	  The compression formats that are read and written.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_COMPRESS_CODEC_H
#define SC_IO_COMPRESS_CODEC_H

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

/* If the ending asks for a format that we lack, its program; else NULL. */
extern const char *sc_foreign_packer(const char *filename);

/* The length of a file's name without any of those endings. */
extern size_t sc_unpacked_name_length(const char *filename);

/* An order of file names in which a.csv and a.csv.gz are equal. */
extern int sc_compare_unpacked_names(const char *first, const char *second);

#endif /* SC_IO_COMPRESS_CODEC_H */

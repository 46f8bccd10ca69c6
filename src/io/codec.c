/*-------------------------------------------------------------------------
 *
 * codec.c
 *	  The codecs' properties, and the making of frames.
 *
 *-------------------------------------------------------------------------
 */
#include "io/codec.h"

#include <stdlib.h>
#include <strings.h>

#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

/* The gzip wrapper takes this much more than the one compressBound() counts */
#define GZIP_EXTRA_BYTES 12
#define GZIP_MEMORY_LEVEL 8

struct ScCompressor
{
	ScCompression compression;
	int level;
	union
	{
		LZ4F_cctx *lz4;
		ZSTD_CCtx *zstd;
		z_stream gzip;
	};
};

static const ScCodec codecs[] = {
	[SC_COMPRESSION_LZ4] = {"lz4", ".lz4", 1, 12, 1},
	[SC_COMPRESSION_ZSTD] = {"zstd", ".zst", 1, 19, 3},
	[SC_COMPRESSION_GZIP] = {"gzip", ".gz", 1, 9, 6},
};

const ScCodec *
sc_codec(ScCompression compression)
{
	return codecs[compression].name != NULL ? &codecs[compression] : NULL;
}

ScCompression
sc_compression_for_name(const char *filename)
{
	size_t len = strlen(filename);

	for (ScCompression c = SC_COMPRESSION_LZ4; c <= SC_COMPRESSION_GZIP; c++)
	{
		size_t suffix_len = strlen(codecs[c].suffix);

		if (len >= suffix_len &&
			strcasecmp(filename + len - suffix_len, codecs[c].suffix) == 0)
			return c;
	}
	return SC_COMPRESSION_NONE;
}

/* Blocks are small, so that a reader can decode them in place. */
static LZ4F_preferences_t
lz4_preferences(int level)
{
	return (LZ4F_preferences_t){
		.frameInfo = {.blockSizeID = LZ4F_max64KB,
					  .blockMode = LZ4F_blockIndependent,
					  .contentChecksumFlag = LZ4F_contentChecksumEnabled},
		.compressionLevel = level,
		.autoFlush = 1,
	};
}

static bool
start_library(ScCompressor *compressor)
{
	switch (compressor->compression)
	{
		case SC_COMPRESSION_LZ4:
			return !LZ4F_isError(
				LZ4F_createCompressionContext(&compressor->lz4, LZ4F_VERSION));
		case SC_COMPRESSION_ZSTD:
			compressor->zstd = ZSTD_createCCtx();
			if (compressor->zstd == NULL)
				return false;
			ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel,
								   compressor->level);
			ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1);
			return true;
		default:
			return deflateInit2(&compressor->gzip, compressor->level,
								Z_DEFLATED, SC_GZIP_WINDOW_BITS,
								GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
	}
}

ScCompressor *
sc_compressor_create(ScCompression compression, int level)
{
	ScCompressor *compressor = calloc(1, sizeof(ScCompressor));

	if (compressor == NULL)
		return NULL;
	compressor->compression = compression;
	compressor->level = level;
	if (!start_library(compressor))
	{
		free(compressor);
		return NULL;
	}
	return compressor;
}

void
sc_compressor_free(ScCompressor *compressor)
{
	if (compressor == NULL)
		return;
	if (compressor->compression == SC_COMPRESSION_LZ4)
		LZ4F_freeCompressionContext(compressor->lz4);
	else if (compressor->compression == SC_COMPRESSION_ZSTD)
		ZSTD_freeCCtx(compressor->zstd);
	else
		deflateEnd(&compressor->gzip);
	free(compressor);
}

size_t
sc_compress_bound(ScCompression compression, size_t len)
{
	LZ4F_preferences_t preferences = lz4_preferences(0);

	if (compression == SC_COMPRESSION_LZ4)
		return LZ4F_HEADER_SIZE_MAX + LZ4F_compressBound(len, &preferences);
	if (compression == SC_COMPRESSION_ZSTD)
		return ZSTD_compressBound(len);
	return compressBound(len) + GZIP_EXTRA_BYTES;
}

static size_t
lz4_frame(ScCompressor *compressor, const char *data, size_t len, char *dest,
		  size_t room)
{
	LZ4F_preferences_t preferences = lz4_preferences(compressor->level);
	size_t head;
	size_t body;
	size_t tail;

	head = LZ4F_compressBegin(compressor->lz4, dest, room, &preferences);
	if (LZ4F_isError(head))
		return 0;
	body = LZ4F_compressUpdate(compressor->lz4, dest + head, room - head, data,
							   len, NULL);
	if (LZ4F_isError(body))
		return 0;
	tail = LZ4F_compressEnd(compressor->lz4, dest + head + body,
							room - head - body, NULL);
	return LZ4F_isError(tail) ? 0 : head + body + tail;
}

static size_t
gzip_member(z_stream *gzip, const char *data, size_t len, char *dest,
			size_t room)
{
	int result = deflateReset(gzip);

	/* zlib counts in 32 bits, so it may need several turns. */
	gzip->next_in = (const Bytef *) data;
	gzip->next_out = (Bytef *) dest;
	while (result == Z_OK)
	{
		size_t left = len - gzip->total_in;

		gzip->avail_in = (uInt) sc_min(left, UINT32_MAX);
		gzip->avail_out = (uInt) sc_min(room - gzip->total_out, UINT32_MAX);
		result = deflate(gzip, gzip->avail_in == left ? Z_FINISH : Z_NO_FLUSH);
	}
	return result == Z_STREAM_END ? gzip->total_out : 0;
}

size_t
sc_compress_frame(ScCompressor *compressor, const char *data, size_t len,
				  char *dest, size_t room)
{
	size_t size;

	if (compressor->compression == SC_COMPRESSION_LZ4)
		return lz4_frame(compressor, data, len, dest, room);
	if (compressor->compression == SC_COMPRESSION_GZIP)
		return gzip_member(&compressor->gzip, data, len, dest, room);
	size = ZSTD_compress2(compressor->zstd, dest, room, data, len);
	return ZSTD_isError(size) ? 0 : size;
}

/*-------------------------------------------------------------------------
 *
 * compress.c
 *	  Writing compressed output as a single frame (gzip: a single member).
 *
 * A gzip piece is a run of deflate blocks that ends on a byte boundary, and
 * the checksums of the pieces are combined into that of the whole.  This is
 * the method of Mark Adler's pigz.
 *
 * An lz4 piece is a run of independent blocks.  The format's checksum over the
 * whole content cannot be computed in parts, so each block has its own.
 *
 *-------------------------------------------------------------------------
 */
#include "io/compress/compress.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

/* The most text that is compressed between two calls of the output. */
#define STEP ((size_t) 1024 * 1024)

/* zlib takes a negative window size as a request for no wrapper. */
#define DEFLATE_WINDOW_BITS (-15)
#define DEFLATE_MEMORY_LEVEL 8

/* Flushing to a byte boundary adds an empty stored block. */
#define DEFLATE_FLUSH_BYTES 6

/* zstd looks back this far, and gives each thread this much at a time. */
#define ZSTD_WINDOW_LOG 19

/* From this level on, zstd's tables are larger than our window can use. */
#define ZSTD_LARGE_TABLES_LEVEL 9

/* This value of ZSTD_c_overlapLog makes the threads' jobs independent. */
#define ZSTD_NO_OVERLAP 1

struct ScCompressor
{
	ScCompression compression;
	int level;
	LZ4F_cctx *lz4;
	z_stream deflater;
};

struct ScFrame
{
	ScCompression compression;
	ScFrameOutput output;
	void *arg;

	/* For formats that have pieces */
	ScCompressor *compressor;
	uint32_t text_crc;
	uint64_t text_len;

	/* For zstd */
	ZSTD_CCtx *zstd;
	size_t to_drop; /* bytes of its output that sc_frame_begin() has sent */

	size_t room;
	char buffer[];
};

/* Blocks are small, so that a reader can decode them in place. */
static LZ4F_preferences_t
lz4_preferences(int level)
{
	return (LZ4F_preferences_t){
		.frameInfo = {.blockSizeID = LZ4F_max64KB,
					  .blockMode = LZ4F_blockIndependent,
					  .blockChecksumFlag = LZ4F_blockChecksumEnabled},
		.compressionLevel = level,
		.autoFlush = 1,
	};
}

size_t
sc_piece_bound(ScCompression compression, size_t len)
{
	LZ4F_preferences_t preferences = lz4_preferences(0);

	sc_assert(sc_compression_has_pieces(compression));
	if (compression == SC_COMPRESSION_LZ4)
		return LZ4F_compressBound(len, &preferences);
	return compressBound(len) + DEFLATE_FLUSH_BYTES;
}

ScCompressor *
sc_compressor_create(ScCompression compression, int level)
{
	ScCompressor *compressor = calloc(1, sizeof(ScCompressor));
	bool started;

	sc_assert(sc_compression_has_pieces(compression));
	if (compressor == NULL)
		return NULL;
	compressor->compression = compression;
	compressor->level = level;

	if (compression == SC_COMPRESSION_LZ4)
		started = !LZ4F_isError(
			LZ4F_createCompressionContext(&compressor->lz4, LZ4F_VERSION));
	else
		started = deflateInit2(&compressor->deflater, level, Z_DEFLATED,
							   DEFLATE_WINDOW_BITS, DEFLATE_MEMORY_LEVEL,
							   Z_DEFAULT_STRATEGY) == Z_OK;
	if (started)
		return compressor;
	free(compressor);
	return NULL;
}

void
sc_compressor_free(ScCompressor *compressor)
{
	if (compressor == NULL)
		return;
	if (compressor->compression == SC_COMPRESSION_LZ4)
		LZ4F_freeCompressionContext(compressor->lz4);
	else
		deflateEnd(&compressor->deflater);
	free(compressor);
}

/* Start a frame in liblz4.  Returns the size of its header, or an error. */
static size_t
begin_lz4(ScCompressor *compressor, char header[LZ4F_HEADER_SIZE_MAX])
{
	LZ4F_preferences_t preferences = lz4_preferences(compressor->level);

	return LZ4F_compressBegin(compressor->lz4, header, LZ4F_HEADER_SIZE_MAX,
							  &preferences);
}

/* The library takes each piece for a new frame, whose header is not used. */
static size_t
compress_lz4(ScCompressor *compressor, const char *text, size_t len,
			 char *dest, size_t room)
{
	char header[LZ4F_HEADER_SIZE_MAX];
	size_t size = begin_lz4(compressor, header);

	if (!LZ4F_isError(size))
		size = LZ4F_compressUpdate(compressor->lz4, dest, room, text, len,
								   NULL);
	return LZ4F_isError(size) ? 0 : size;
}

static size_t
compress_deflate(z_stream *deflater, const char *text, size_t len, char *dest,
				 size_t room)
{
	if (deflateReset(deflater) != Z_OK)
		return 0;
	deflater->next_in = (const Bytef *) text;
	deflater->avail_in = (uInt) len;
	deflater->next_out = (Bytef *) dest;
	deflater->avail_out = (uInt) room;

	/* The flush is known to be complete only if there is room left over. */
	if (deflate(deflater, Z_SYNC_FLUSH) != Z_OK || deflater->avail_out == 0)
		return 0;
	return deflater->total_out;
}

bool
sc_compress_piece(ScCompressor *compressor, const char *text, size_t len,
				  ScPiece *piece)
{
	size_t room = sc_piece_bound(compressor->compression, len);

	sc_assert(len > 0 && room <= INT32_MAX);
	piece->text_len = len;
	if (compressor->compression == SC_COMPRESSION_LZ4)
		piece->len = compress_lz4(compressor, text, len, piece->data, room);
	else
	{
		piece->text_crc = (uint32_t) crc32(0, (const Bytef *) text,
										   (uInt) len);
		piece->len = compress_deflate(&compressor->deflater, text, len,
									  piece->data, room);
	}
	return piece->len > 0;
}

/*
 * With no size to go by, libzstd would choose a window and tables that take up
 * to 90 MB for each thread, and jobs that keep an interrupt waiting for many
 * seconds.
 */
static ZSTD_CCtx *
create_zstd(int level)
{
	ZSTD_CCtx *zstd = ZSTD_createCCtx();

	if (zstd == NULL)
		return NULL;
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, level);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_windowLog, ZSTD_WINDOW_LOG);
	if (level >= ZSTD_LARGE_TABLES_LEVEL)
	{
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, ZSTD_WINDOW_LOG + 1);
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_chainLog, ZSTD_WINDOW_LOG + 1);
	}
	return zstd;
}

ScFrame *
sc_frame_create(ScCompression compression, int level, ScFrameOutput output,
				void *arg)
{
	bool pieces = sc_compression_has_pieces(compression);
	size_t room = pieces ? sc_piece_bound(compression, STEP)
						 : ZSTD_compressBound(STEP);
	ScFrame *frame = malloc(sizeof(ScFrame) + room);

	sc_assert(sc_codec(compression) != NULL);
	if (frame == NULL)
		return NULL;
	*frame = (ScFrame){.compression = compression,
					   .output = output,
					   .arg = arg,
					   .room = room};
	if (pieces)
		frame->compressor = sc_compressor_create(compression, level);
	else
		frame->zstd = create_zstd(level);

	if (frame->compressor != NULL || frame->zstd != NULL)
		return frame;
	free(frame);
	return NULL;
}

void
sc_frame_free(ScFrame *frame)
{
	if (frame == NULL)
		return;
	sc_compressor_free(frame->compressor);
	ZSTD_freeCCtx(frame->zstd);
	free(frame);
}

bool
sc_frame_begin(ScFrame *frame)
{
	/* This says deflate, no name, no time, and made on Unix. */
	static const char gzip_header[] = {0x1F, (char) 0x8B, 8, 0, 0,
									   0,	 0,			  0, 0, 3};
	const uint32_t zstd_magic = ZSTD_MAGICNUMBER;
	size_t len;

	if (frame->compression == SC_COMPRESSION_GZIP)
	{
		len = sizeof(gzip_header);
		memcpy(frame->buffer, gzip_header, len);
	}
	else if (frame->compression == SC_COMPRESSION_LZ4)
	{
		len = begin_lz4(frame->compressor, frame->buffer);
		if (LZ4F_isError(len))
			return false;
	}
	else
	{
		/* libzstd writes nothing, not even this, before its first block. */
		len = frame->to_drop = sizeof(zstd_magic);
		memcpy(frame->buffer, &zstd_magic, len);
	}
	frame->output(frame->arg, frame->buffer, len);
	return true;
}

int
sc_frame_start_threads(ScFrame *frame, int threads)
{
	ZSTD_CCtx *zstd = frame->zstd;
	ZSTD_outBuffer no_room = {frame->buffer, 0, 0};
	ZSTD_inBuffer no_text = {frame->buffer, 0, 0};
	sigset_t everything;
	sigset_t saved;
	size_t result;

	sc_assert(zstd != NULL && frame->text_len == 0 && threads > 0);
	if (ZSTD_isError(ZSTD_CCtx_setParameter(zstd, ZSTD_c_nbWorkers, threads)))
		return 0;
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_jobSize, 1 << ZSTD_WINDOW_LOG);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_overlapLog, ZSTD_NO_OVERLAP);

	/*
	 * The first call creates the threads, which inherit our signal mask.  The
	 * server's signal handlers must run on its own thread alone.
	 */
	sigfillset(&everything);
	pthread_sigmask(SIG_SETMASK, &everything, &saved);
	result = ZSTD_compressStream2(zstd, &no_room, &no_text, ZSTD_e_continue);
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	if (!ZSTD_isError(result))
		return threads;

	ZSTD_CCtx_reset(zstd, ZSTD_reset_session_only);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_nbWorkers, 0);
	return 0;
}

/* Give libzstd a text, and output what it has ready; at the end, all of it. */
static bool
run_zstd(ScFrame *frame, const char *text, size_t len, ZSTD_EndDirective mode)
{
	ZSTD_inBuffer in = {text, len, 0};
	size_t pending;

	frame->text_len += len;
	do
	{
		ZSTD_outBuffer out = {frame->buffer, frame->room, 0};
		size_t dropped;

		pending = ZSTD_compressStream2(frame->zstd, &out, &in, mode);
		if (ZSTD_isError(pending))
			return false;
		dropped = sc_min(frame->to_drop, out.pos);
		frame->to_drop -= dropped;
		frame->output(frame->arg, frame->buffer + dropped, out.pos - dropped);
	} while (in.pos < len || (mode == ZSTD_e_end && pending > 0));
	return true;
}

void
sc_frame_add_piece(ScFrame *frame, const ScPiece *piece)
{
	sc_assert(sc_compression_has_pieces(frame->compression) && piece->len > 0);
	if (frame->compression == SC_COMPRESSION_GZIP)
		frame->text_crc = (uint32_t) crc32_combine(frame->text_crc,
												   piece->text_crc,
												   (z_off_t) piece->text_len);
	frame->text_len += piece->text_len;
	frame->output(frame->arg, piece->data, piece->len);
}

static bool
add_step(ScFrame *frame, const char *text, size_t len)
{
	ScPiece piece = {.data = frame->buffer};

	if (frame->zstd != NULL)
		return run_zstd(frame, text, len, ZSTD_e_continue);
	if (!sc_compress_piece(frame->compressor, text, len, &piece))
		return false;
	sc_frame_add_piece(frame, &piece);
	return true;
}

bool
sc_frame_add_text(ScFrame *frame, const char *text, size_t len)
{
	for (size_t done = 0; done < len; done += STEP)
	{
		if (!add_step(frame, text + done, sc_min(len - done, STEP)))
			return false;
	}
	return true;
}

bool
sc_frame_end(ScFrame *frame, const char *text, size_t len)
{
	static const char lz4_end_mark[4] = {0};

	/* An empty last block, then the checksum and the length modulo 2^32 */
	char gzip_end[10] = {0x03, 0x00};

	/* If this is all the text, libzstd puts its size into the header. */
	if (frame->compression == SC_COMPRESSION_ZSTD)
		return run_zstd(frame, text, len, ZSTD_e_end);
	if (!sc_frame_add_text(frame, text, len))
		return false;

	if (frame->compression == SC_COMPRESSION_LZ4)
		frame->output(frame->arg, lz4_end_mark, sizeof(lz4_end_mark));
	else
	{
		memcpy(gzip_end + 2, &frame->text_crc, sizeof(uint32_t));
		memcpy(gzip_end + 6, &frame->text_len, sizeof(uint32_t));
		frame->output(frame->arg, gzip_end, sizeof(gzip_end));
	}
	return true;
}

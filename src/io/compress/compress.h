/*-------------------------------------------------------------------------
 *
 * compress.h
 *	  Writing compressed output as a single frame (gzip: a single member).
 *
 * A series of frames would be easier to make in parallel, but it is valid
 * wherever a frame ends, so an export that failed would pass for a whole one.
 * A single frame is invalid until its last byte.  It also suits the libraries
 * that read only the first frame of a file.
 *
 * In gzip and lz4, a frame can be put together from pieces that different
 * threads have compressed.  In zstd it cannot, because each block inherits the
 * latest match distances from the one before.  There libzstd runs the threads.
 *
 * All of this is pure.  A function that returns false or NULL lacked memory.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_COMPRESS_COMPRESS_H
#define SC_IO_COMPRESS_COMPRESS_H

#include "io/compress/codec.h"

/* A part of a frame, which does not depend on the parts before it. */
typedef struct ScPiece
{
	char *data; /* the caller's, of sc_piece_bound() bytes */
	size_t len;
	size_t text_len;
	uint32_t text_crc; /* only for gzip */
} ScPiece;

/* A maker of pieces, which belongs to one thread at a time. */
typedef struct ScCompressor ScCompressor;

static inline bool
sc_compression_has_pieces(ScCompression compression)
{
	return compression == SC_COMPRESSION_GZIP ||
		   compression == SC_COMPRESSION_LZ4;
}

/* The most that a piece for len bytes of text can take. */
extern size_t sc_piece_bound(ScCompression compression, size_t len);

extern ScCompressor *sc_compressor_create(ScCompression compression,
										  int level);
extern void sc_compressor_free(ScCompressor *compressor);

/* Compress a text that is not empty and is shorter than a gigabyte. */
extern bool sc_compress_piece(ScCompressor *compressor, const char *text,
							  size_t len, ScPiece *piece);

/* A frame that is being written, by one thread. */
typedef struct ScFrame ScFrame;

/*
 * Take the next bytes of the frame.  It is called after each bounded amount of
 * work, even with no bytes, so that it can serve interrupts.  It need not
 * return, but then the frame may only be freed.
 */
typedef void (*ScFrameOutput)(void *arg, const char *data, size_t len);

extern ScFrame *sc_frame_create(ScCompression compression, int level,
								ScFrameOutput output, void *arg);

/* This also joins the frame's threads.  NULL is accepted. */
extern void sc_frame_free(ScFrame *frame);

/* Output enough for any reader to know the format. */
extern bool sc_frame_begin(ScFrame *frame);

/*
 * Have the library compress on this many threads, which block all signals.
 * This is for formats without pieces, before any text.  Returns how many there
 * are, which is none if the library or the system cannot provide them.
 */
extern int sc_frame_start_threads(ScFrame *frame, int threads);

extern bool sc_frame_add_text(ScFrame *frame, const char *text, size_t len);
extern void sc_frame_add_piece(ScFrame *frame, const ScPiece *piece);

/*
 * Add a last text, perhaps empty, and the ending that makes the frame valid.
 */
extern bool sc_frame_end(ScFrame *frame, const char *text, size_t len);

#endif /* SC_IO_COMPRESS_COMPRESS_H */

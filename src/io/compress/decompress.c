/*-------------------------------------------------------------------------
 *
 * decompress.c
 *	  The layer that undoes lz4, zstd and gzip.
 *
 * The input is a series of frames (gzip: members).  This file finds where each
 * begins, and passes over skippable ones.  The libraries decode the others
 * into the buffer of the reader, and verify their checksums.  The output of a
 * library call that fails is not trusted, and not delivered.
 *
 *-------------------------------------------------------------------------
 */
#include "io/compress/decompress.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "io/stream/read_buffer.h"

#define BUFFER_SIZE ((size_t) 128 * 1024)

/* Input can yield nothing for ever, so one call reads only this often. */
#define MAX_FILLS 32

/* A skippable frame starts with a magic number and the size of its content. */
#define SKIPPABLE_HEADER_SIZE 8

/* The byte after an lz4 frame's magic number says if it names a dictionary. */
#define LZ4_FLAGS_OFFSET 4
#define LZ4_FLAG_DICTIONARY 0x01

typedef struct Decompressor
{
	ScStream stream;
	ScReadBuffer input;
	ScDecompressError error; /* also holds the codec and the position */
	bool in_frame;
	bool saw_frame;
	bool made_output;	   /* has the current frame yielded anything? */
	bool names_dictionary; /* does it, being lz4, name a dictionary? */
	bool in_padding;	   /* have zero bytes followed the last gzip member? */
	bool starved;		   /* can nothing be done until more input comes? */
	size_t to_skip;		   /* the rest of a skippable frame */
	LZ4F_dctx *lz4;
	ZSTD_DCtx *zstd;
	z_stream gzip;
	char buffer[BUFFER_SIZE];
} Decompressor;

static void
consume(Decompressor *self, size_t len)
{
	sc_read_buffer_skip(&self->input, len);
	self->error.offset += len;
}

static void
library_failed(Decompressor *self, ScDecompressResult kind, const char *reason)
{
	self->error.kind = kind;
	self->error.reason = reason;
}

/*
 * Explain a block that cannot be decoded.  A frame need not name the
 * dictionary that it was made with, and the lz4 program never does.  Its first
 * block then refers to data before the start, just as a corrupt block may.
 */
static ScDecompressResult
undecodable_block(const Decompressor *self)
{
	if (self->names_dictionary)
		return SC_DECOMPRESS_DICTIONARY;
	return self->made_output ? SC_DECOMPRESS_CORRUPT : SC_DECOMPRESS_BAD_START;
}

/* liblz4 exports the names of its errors, but not their codes. */
static ScDecompressResult
lz4_result(const Decompressor *self, const char *name)
{
	if (strstr(name, "decompressionFailed") != NULL ||
		strstr(name, "GENERIC") != NULL)
		return undecodable_block(self);
	if (strstr(name, "Checksum") != NULL)
		return SC_DECOMPRESS_CHECKSUM;
	if (strstr(name, "allocation") != NULL)
		return SC_DECOMPRESS_NO_MEMORY;
	return SC_DECOMPRESS_CORRUPT;
}

static size_t
decode_lz4(Decompressor *self, char *dest, size_t room)
{
	size_t used = self->input.len;
	size_t result = LZ4F_decompress(self->lz4, dest, &room, self->input.next,
									&used, NULL);

	if (LZ4F_isError(result))
	{
		const char *name = LZ4F_getErrorName(result);

		library_failed(self, lz4_result(self, name), name);
		return 0;
	}
	consume(self, used);
	self->in_frame = result != 0;
	return room;
}

static ScDecompressResult
zstd_result(const Decompressor *self, size_t result)
{
	switch (ZSTD_getErrorCode(result))
	{
		case ZSTD_error_checksum_wrong:
			return SC_DECOMPRESS_CHECKSUM;
		case ZSTD_error_frameParameter_windowTooLarge:
			return SC_DECOMPRESS_WINDOW;
		case ZSTD_error_dictionary_wrong:
			return SC_DECOMPRESS_DICTIONARY;
		case ZSTD_error_corruption_detected:
			return undecodable_block(self);
		case ZSTD_error_memory_allocation:
			return SC_DECOMPRESS_NO_MEMORY;
		default:
			return SC_DECOMPRESS_CORRUPT;
	}
}

static size_t
decode_zstd(Decompressor *self, char *dest, size_t room)
{
	ZSTD_inBuffer in = {self->input.next, self->input.len, 0};
	ZSTD_outBuffer out = {dest, room, 0};
	size_t result = ZSTD_decompressStream(self->zstd, &out, &in);

	if (ZSTD_isError(result))
	{
		library_failed(self, zstd_result(self, result),
					   ZSTD_getErrorName(result));
		return 0;
	}
	consume(self, in.pos);
	self->in_frame = result != 0;
	return out.pos;
}

static size_t
decode_gzip(Decompressor *self, char *dest, size_t room)
{
	z_stream *gzip = &self->gzip;
	int result;

	gzip->next_in = (const Bytef *) self->input.next;
	gzip->avail_in = (uInt) self->input.len;
	gzip->next_out = (Bytef *) dest;
	gzip->avail_out = (uInt) sc_min(room, UINT32_MAX);
	result = inflate(gzip, Z_NO_FLUSH);
	consume(self, self->input.len - gzip->avail_in);

	if (result == Z_STREAM_END)
		self->in_frame = false;
	else if (result == Z_MEM_ERROR)
		library_failed(self, SC_DECOMPRESS_NO_MEMORY, NULL);
	else if (result != Z_OK && result != Z_BUF_ERROR)
	{
		bool checksum = gzip->msg != NULL && strstr(gzip->msg, " check");

		library_failed(self,
					   checksum ? SC_DECOMPRESS_CHECKSUM
								: SC_DECOMPRESS_CORRUPT,
					   gzip->msg);
		return 0;
	}
	return (size_t) ((char *) gzip->next_out - dest);
}

/* Get the library ready for a frame.  Returns false if memory is short. */
static bool
prepare_library(Decompressor *self)
{
	switch (self->error.compression)
	{
		case SC_COMPRESSION_LZ4:
			return self->lz4 != NULL ||
				   !LZ4F_isError(
					   LZ4F_createDecompressionContext(&self->lz4,
													   LZ4F_VERSION));
		case SC_COMPRESSION_ZSTD:
			if (self->zstd == NULL)
				self->zstd = ZSTD_createDCtx();
			return self->zstd != NULL &&
				   !ZSTD_isError(
					   ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax,
											  SC_ZSTD_WINDOW_LOG_MAX));
		default:
			if (self->gzip.state != NULL)
				return inflateReset(&self->gzip) == Z_OK;
			return inflateInit2(&self->gzip, SC_GZIP_WINDOW_BITS) == Z_OK;
	}
}

static ScCompression
codec_of(ScMagic magic)
{
	switch (magic)
	{
		case SC_MAGIC_LZ4:
			return SC_COMPRESSION_LZ4;
		case SC_MAGIC_ZSTD:
			return SC_COMPRESSION_ZSTD;
		case SC_MAGIC_GZIP:
			return SC_COMPRESSION_GZIP;
		default:
			return SC_COMPRESSION_NONE;
	}
}

static void
begin_skippable_frame(Decompressor *self)
{
	uint32_t size;

	if (self->input.len < SKIPPABLE_HEADER_SIZE)
		return;
	memcpy(&size, self->input.next + sizeof(uint32_t), sizeof(size));
	consume(self, SKIPPABLE_HEADER_SIZE);
	self->to_skip = size;
	self->saw_frame = true;
}

/*
 * Pass over the zero bytes with which tapes and block devices pad a gzip file.
 * As for the gzip program, nothing else may follow them, because zeros in the
 * middle of a file may be a hole where members were lost.  The offset stays at
 * their start, which is where the garbage would then begin.
 */
static void
skip_padding(Decompressor *self)
{
	self->in_padding = true;
	while (self->input.len > 0 && self->input.next[0] == '\0')
		sc_read_buffer_skip(&self->input, 1);
	if (self->input.len > 0)
		self->error.kind = SC_DECOMPRESS_TRAILING;
}

static bool
at_padding(const Decompressor *self)
{
	return self->in_padding ||
		   (self->error.compression == SC_COMPRESSION_GZIP &&
			self->saw_frame && !self->in_frame && self->input.len > 0 &&
			self->input.next[0] == '\0');
}

/* Look at what should be a frame, if enough of it has arrived. */
static void
begin_frame(Decompressor *self)
{
	ScDecompressError *error = &self->error;
	ScMagic magic = sc_magic_container(self->input.next, self->input.len,
									   false);
	ScCompression codec = codec_of(magic);

	if (magic == SC_MAGIC_UNDECIDED)
		return;
	if (magic == SC_MAGIC_SKIPPABLE &&
		error->compression != SC_COMPRESSION_GZIP)
	{
		begin_skippable_frame(self);
		return;
	}

	if (error->compression == SC_COMPRESSION_AUTO &&
		codec != SC_COMPRESSION_NONE)
		error->compression = codec;
	if (codec != error->compression)
	{
		error->kind = self->saw_frame ? SC_DECOMPRESS_TRAILING
									  : SC_DECOMPRESS_WRONG_FORMAT;
		error->found = magic;
	}
	else if (codec == SC_COMPRESSION_LZ4 &&
			 self->input.len <= LZ4_FLAGS_OFFSET)
		return;
	else if (!prepare_library(self))
		error->kind = SC_DECOMPRESS_NO_MEMORY;
	else
	{
		self->in_frame = self->saw_frame = true;
		self->made_output = false;
		self->names_dictionary = codec == SC_COMPRESSION_LZ4 &&
								 (self->input.next[LZ4_FLAGS_OFFSET] &
								  LZ4_FLAG_DICTIONARY) != 0;
	}
}

/* Work on the bytes at hand.  Returns false if that takes more of them. */
static bool
advance(Decompressor *self, char *dest, size_t room, size_t *len)
{
	size_t had = self->input.len;
	bool was_in_frame = self->in_frame;
	size_t made = 0;

	if (self->to_skip > 0)
	{
		size_t skipped = sc_min(self->to_skip, had);

		consume(self, skipped);
		self->to_skip -= skipped;
	}
	else if (at_padding(self))
		skip_padding(self);
	else if (!self->in_frame)
		begin_frame(self);
	else if (self->error.compression == SC_COMPRESSION_LZ4)
		made = decode_lz4(self, dest, room);
	else if (self->error.compression == SC_COMPRESSION_ZSTD)
		made = decode_zstd(self, dest, room);
	else
		made = decode_gzip(self, dest, room);

	sc_assert(made <= room);
	*len += made;
	if (made > 0)
		self->made_output = true;
	return made > 0 || self->input.len != had ||
		   self->in_frame != was_in_frame ||
		   self->error.kind != SC_DECOMPRESS_OK;
}

/* The input has ended, which it may do only between frames. */
static void
check_ending(Decompressor *self)
{
	if (self->in_frame || self->to_skip > 0 || self->input.len > 0 ||
		!self->saw_frame)
	{
		consume(self, self->input.len);
		self->error.kind = SC_DECOMPRESS_TRUNCATED;
	}
}

static ScReadStatus
decompressor_read(ScStream *stream, char *dest, size_t room, size_t *len)
{
	Decompressor *self = (Decompressor *) stream;
	ScReadStatus status = SC_READ_DATA;
	int fills = 0;

	*len = 0;
	while (*len < room && status == SC_READ_DATA &&
		   self->error.kind == SC_DECOMPRESS_OK)
	{
		/* libzstd fails if it is called too often without progress. */
		if (!self->starved && advance(self, dest + *len, room - *len, len))
			continue;
		if (fills++ < MAX_FILLS)
			status = sc_read_buffer_fill(&self->input, stream->upstream);
		else
			status = SC_READ_LATER;
		self->starved = status != SC_READ_DATA;
	}
	if (status == SC_READ_END)
		check_ending(self);

	if (*len > 0)
		return SC_READ_DATA;
	return self->error.kind != SC_DECOMPRESS_OK ? SC_READ_FAILED : status;
}

ScStream *
sc_decompressor_create(ScStream *upstream, ScCompression compression)
{
	Decompressor *self = calloc(1, sizeof(Decompressor));

	if (self == NULL)
		return NULL;
	self->stream = (ScStream){.read = decompressor_read, .upstream = upstream};
	self->input = sc_read_buffer(self->buffer, BUFFER_SIZE);
	self->error.compression = compression;
	return &self->stream;
}

void
sc_decompressor_free(ScStream *stream)
{
	Decompressor *self = (Decompressor *) stream;

	if (self == NULL)
		return;
	LZ4F_freeDecompressionContext(self->lz4);
	ZSTD_freeDCtx(self->zstd);
	if (self->gzip.state != NULL)
		inflateEnd(&self->gzip);
	free(self);
}

const ScDecompressError *
sc_decompressor_error(const ScStream *stream)
{
	return &((const Decompressor *) stream)->error;
}

/*-------------------------------------------------------------------------
 *
 * decompress.c
 *	  The layer that undoes lz4, zstd and gzip.
 *
 * The input is a series of frames (gzip: members).  This file finds where each
 * begins, and passes over skippable ones.  The libraries decode the others
 * into the buffer of the reader, and verify their checksums.  The output of a
 * library call that finds damage is not trusted, and not delivered.
 *
 *-------------------------------------------------------------------------
 */
#include "io/decompress.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "io/read_buffer.h"

#define BUFFER_SIZE ((size_t) 128 * 1024)

/* Input can yield nothing for ever, so one call reads only this often. */
#define MAX_FILLS 32

/* A magic number, then the size of the content. */
#define SKIPPABLE_HEADER_SIZE 8

typedef struct Decompressor
{
	ScStream stream;
	ScReadBuffer intake;
	ScDecompressError damage; /* also holds the codec and the position */
	bool in_frame;
	bool saw_frame;
	size_t to_skip; /* the rest of a skippable frame */
	LZ4F_dctx *lz4;
	ZSTD_DCtx *zstd;
	z_stream gzip;
	char buffer[BUFFER_SIZE];
} Decompressor;

static void
consume(Decompressor *self, size_t len)
{
	sc_read_buffer_skip(&self->intake, len);
	self->damage.offset += len;
}

static void
library_failed(Decompressor *self, ScDecompressResult kind, const char *reason)
{
	self->damage.kind = kind;
	self->damage.reason = reason;
}

/* liblz4 exports the names of its errors, but not their codes. */
static ScDecompressResult
lz4_damage(const char *name)
{
	if (strstr(name, "Checksum") != NULL)
		return SC_DECOMPRESS_CHECKSUM;
	if (strstr(name, "allocation") != NULL)
		return SC_DECOMPRESS_NO_MEMORY;
	return SC_DECOMPRESS_CORRUPT;
}

static size_t
decode_lz4(Decompressor *self, char *dest, size_t room)
{
	size_t used = self->intake.len;
	size_t result = LZ4F_decompress(self->lz4, dest, &room, self->intake.next,
									&used, NULL);

	if (LZ4F_isError(result))
	{
		const char *name = LZ4F_getErrorName(result);

		library_failed(self, lz4_damage(name), name);
		return 0;
	}
	consume(self, used);
	self->in_frame = result != 0;
	return room;
}

static ScDecompressResult
zstd_damage(size_t result)
{
	switch (ZSTD_getErrorCode(result))
	{
		case ZSTD_error_checksum_wrong:
			return SC_DECOMPRESS_CHECKSUM;
		case ZSTD_error_frameParameter_windowTooLarge:
			return SC_DECOMPRESS_WINDOW;
		case ZSTD_error_memory_allocation:
			return SC_DECOMPRESS_NO_MEMORY;
		default:
			return SC_DECOMPRESS_CORRUPT;
	}
}

static size_t
decode_zstd(Decompressor *self, char *dest, size_t room)
{
	ZSTD_inBuffer in = {self->intake.next, self->intake.len, 0};
	ZSTD_outBuffer out = {dest, room, 0};
	size_t result = ZSTD_decompressStream(self->zstd, &out, &in);

	if (ZSTD_isError(result))
	{
		library_failed(self, zstd_damage(result), ZSTD_getErrorName(result));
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

	gzip->next_in = (const Bytef *) self->intake.next;
	gzip->avail_in = (uInt) self->intake.len;
	gzip->next_out = (Bytef *) dest;
	gzip->avail_out = (uInt) sc_min(room, UINT32_MAX);
	result = inflate(gzip, Z_NO_FLUSH);
	consume(self, self->intake.len - gzip->avail_in);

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

/* Get the library ready for a frame.  False if memory is short. */
static bool
prepare_library(Decompressor *self)
{
	switch (self->damage.compression)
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

	if (self->intake.len < SKIPPABLE_HEADER_SIZE)
		return;
	memcpy(&size, self->intake.next + sizeof(uint32_t), sizeof(size));
	consume(self, SKIPPABLE_HEADER_SIZE);
	self->to_skip = size;
	self->saw_frame = true;
}

static void
begin_frame(Decompressor *self)
{
	ScDecompressError *damage = &self->damage;
	ScMagic magic = sc_magic_container(self->intake.next, self->intake.len,
									   false);
	ScCompression codec = codec_of(magic);

	if (magic == SC_MAGIC_UNDECIDED)
		return;
	if (magic == SC_MAGIC_SKIPPABLE &&
		damage->compression != SC_COMPRESSION_GZIP)
	{
		begin_skippable_frame(self);
		return;
	}

	if (damage->compression == SC_COMPRESSION_AUTO &&
		codec != SC_COMPRESSION_NONE)
		damage->compression = codec;
	if (codec != damage->compression)
	{
		damage->kind = self->saw_frame ? SC_DECOMPRESS_TRAILING
									   : SC_DECOMPRESS_WRONG_FORMAT;
		damage->found = magic;
	}
	else if (!prepare_library(self))
		damage->kind = SC_DECOMPRESS_NO_MEMORY;
	else
		self->in_frame = self->saw_frame = true;
}

/* Work on the bytes at hand.  False if nothing can be done without more. */
static bool
advance(Decompressor *self, char *dest, size_t room, size_t *len)
{
	size_t had = self->intake.len;
	bool was_in_frame = self->in_frame;
	size_t made = 0;

	if (self->to_skip > 0)
	{
		size_t skipped = sc_min(self->to_skip, had);

		consume(self, skipped);
		self->to_skip -= skipped;
	}
	else if (!self->in_frame)
		begin_frame(self);
	else if (self->damage.compression == SC_COMPRESSION_LZ4)
		made = decode_lz4(self, dest, room);
	else if (self->damage.compression == SC_COMPRESSION_ZSTD)
		made = decode_zstd(self, dest, room);
	else
		made = decode_gzip(self, dest, room);

	*len += made;
	return made > 0 || self->intake.len != had ||
		   self->in_frame != was_in_frame ||
		   self->damage.kind != SC_DECOMPRESS_OK;
}

static void
check_ending(Decompressor *self)
{
	if (self->in_frame || self->to_skip > 0 || self->intake.len > 0 ||
		!self->saw_frame)
	{
		consume(self, self->intake.len);
		self->damage.kind = SC_DECOMPRESS_TRUNCATED;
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
		   self->damage.kind == SC_DECOMPRESS_OK)
	{
		if (advance(self, dest + *len, room - *len, len))
			continue;
		if (fills++ < MAX_FILLS)
			status = sc_read_buffer_fill(&self->intake, stream->upstream);
		else
			status = SC_READ_LATER;
	}
	if (status == SC_READ_END)
		check_ending(self);

	if (*len > 0)
		return SC_READ_DATA;
	return self->damage.kind != SC_DECOMPRESS_OK ? SC_READ_FAILED : status;
}

ScStream *
sc_decompressor_create(ScStream *upstream, ScCompression compression)
{
	Decompressor *self = calloc(1, sizeof(Decompressor));

	if (self == NULL)
		return NULL;
	self->stream = (ScStream){.read = decompressor_read, .upstream = upstream};
	self->intake = sc_read_buffer(self->buffer, BUFFER_SIZE);
	self->damage.compression = compression;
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
	return &((const Decompressor *) stream)->damage;
}

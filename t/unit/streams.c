/*-------------------------------------------------------------------------
 *
 * streams.c
 *	  Scaffolding and references for testing the input layers.
 *
 *-------------------------------------------------------------------------
 */
#include "streams.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#include "io/encoding/utf16.h"

void
expect(bool holds, const char *text, const char *file, int line)
{
	if (holds)
		return;
	fprintf(stderr, "%s:%d: expected %s\n", file, line, text);
	abort();
}

bool
output_is(const Output *output, const char *data, size_t len)
{
	return output->len == len && memcmp(output->data, data, len) == 0;
}

static ScReadStatus
trickle_read(ScStream *stream, char *dest, size_t room, size_t *len)
{
	Trickle *self = (Trickle *) stream;

	EXPECT(room > 0);
	*len = 0;
	if (self->len == 0)
		return self->ending;
	if (!self->steady && ++self->calls % 3 == 0)
		return SC_READ_LATER;
	*len = sc_min(sc_min(self->chunk, self->len), room);
	memcpy(dest, self->data, *len);
	self->data += *len;
	self->len -= *len;
	return SC_READ_DATA;
}

Trickle
trickle(const char *data, size_t len, size_t chunk)
{
	return (Trickle){.stream = {.read = trickle_read},
					 .data = data,
					 .len = len,
					 .chunk = chunk,
					 .ending = SC_READ_END};
}

void
collect(ScStream *stream, size_t room, Output *output)
{
	char *dest = malloc(room); /* exactly, for the sanitizer to guard */
	size_t len;

	output->len = 0;
	for (;;)
	{
		output->status = stream->read(stream, dest, room, &len);
		EXPECT(len <= room && (len > 0) == (output->status == SC_READ_DATA));
		if (output->status == SC_READ_END || output->status == SC_READ_FAILED)
		{
			EXPECT(stream->read(stream, dest, room, &len) == output->status);
			break;
		}
		len = sc_min(len, MAX_OUTPUT - output->len);
		memcpy(output->data + output->len, dest, len);
		output->len += len;
		if (output->len == MAX_OUTPUT)
			break;
	}
	free(dest);
}

ScDecompressError
decompress_in_pieces(Trickle source, ScCompression compression, size_t room,
					 Output *output)
{
	ScStream *stream = sc_decompressor_create(&source.stream, compression);
	ScDecompressError damage;

	collect(stream, room, output);
	damage = *sc_decompressor_error(stream);
	sc_decompressor_free(stream);
	return damage;
}

void
utf16_in_pieces(Trickle source, bool big_endian, size_t room, Output *output)
{
	static ScUtf16 utf16;

	sc_utf16_init(&utf16, &source.stream, big_endian, false);
	collect(&utf16.recoder.stream, room, output);
}

/* Each of these returns the size of the frame, or zero if it is bad. */

static size_t
whole_lz4_frame(const char *data, size_t len, Output *output)
{
	LZ4F_dctx *context;
	size_t made = MAX_OUTPUT - output->len;
	size_t result;

	EXPECT(LZ4F_createDecompressionContext(&context, LZ4F_VERSION) == 0);
	result = LZ4F_decompress(context, output->data + output->len, &made, data,
							 &len, NULL);
	LZ4F_freeDecompressionContext(context);
	output->len += made;
	return result == 0 ? len : 0;
}

static size_t
whole_zstd_frame(const char *data, size_t len, Output *output)
{
	size_t made;

	len = ZSTD_findFrameCompressedSize(data, len);
	if (ZSTD_isError(len))
		return 0;
	made = ZSTD_decompress(output->data + output->len,
						   MAX_OUTPUT - output->len, data, len);
	if (ZSTD_isError(made))
		return 0;
	output->len += made;
	return len;
}

static size_t
whole_gzip_member(const char *data, size_t len, Output *output)
{
	z_stream gzip = {.next_in = (const Bytef *) data,
					 .avail_in = (uInt) len,
					 .next_out = (Bytef *) output->data + output->len,
					 .avail_out = (uInt) (MAX_OUTPUT - output->len)};
	int result;

	EXPECT(inflateInit2(&gzip, 16 + MAX_WBITS) == Z_OK);
	result = inflate(&gzip, Z_FINISH);
	inflateEnd(&gzip);
	output->len += gzip.total_out;
	return result == Z_STREAM_END ? gzip.total_in : 0;
}

/* *codec is the first byte of the frames so far, or zero. */
static size_t
whole_frame(const char *data, size_t len, char *codec, Output *output)
{
	uint32_t words[2];

	if (len < sizeof(words))
		return 0;
	memcpy(words, data, sizeof(words));
	if ((words[0] & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
	{
		size_t size = sizeof(words) + words[1];

		return size <= len && *codec != '\x1f' ? size : 0;
	}
	if (*codec != 0 && *codec != data[0])
		return 0;
	*codec = data[0];
	if (words[0] == 0x184D2204)
		return whole_lz4_frame(data, len, output);
	if (words[0] == ZSTD_MAGICNUMBER)
		return whole_zstd_frame(data, len, output);
	return whole_gzip_member(data, len, output);
}

void
decompress_at_once(const char *data, size_t len, Output *output)
{
	char codec = 0;
	size_t size;

	output->len = 0;
	do
	{
		size = whole_frame(data, len, &codec, output);
		data += size;
		len -= size;
	} while (size > 0 && len > 0);
	output->status = size > 0 ? SC_READ_END : SC_READ_FAILED;
}

void
utf16_by_iconv(const char *data, size_t len, bool big_endian, Output *output)
{
	iconv_t converter = iconv_open("UTF-8",
								   big_endian ? "UTF-16BE" : "UTF-16LE");
	char *in = (char *) data;
	char *out = output->data;
	size_t room = MAX_OUTPUT;

	while (iconv(converter, &in, &len, &out, &room) == (size_t) -1 && len >= 2)
	{
		/* It stopped at a stray surrogate, which becomes invalid UTF-8. */
		unsigned high = (uint8_t) in[big_endian ? 0 : 1];
		unsigned low = (uint8_t) in[big_endian ? 1 : 0];

		EXPECT(errno != E2BIG && high >= 0xd8 && high <= 0xdf);
		*out++ = (char) 0xed;
		*out++ = (char) (0x80 + high % 16 * 4 + low / 64);
		*out++ = (char) (0x80 + low % 64);
		room -= 3;
		in += 2;
		len -= 2;
	}
	iconv_close(converter);
	output->len = MAX_OUTPUT - room;
	output->status = len == 0 ? SC_READ_END : SC_READ_FAILED;
}

static size_t
make_gzip_member(int level, const char *data, size_t len, char *dest,
				 size_t room)
{
	z_stream gzip = {.next_in = (Bytef *) data,
					 .avail_in = (uInt) len,
					 .next_out = (Bytef *) dest,
					 .avail_out = (uInt) room};

	EXPECT(deflateInit2(&gzip, level, Z_DEFLATED, SC_GZIP_WINDOW_BITS, 8,
						Z_DEFAULT_STRATEGY) == Z_OK);
	EXPECT(deflate(&gzip, Z_FINISH) == Z_STREAM_END);
	deflateEnd(&gzip);
	return gzip.total_out;
}

/* The libraries make the frame, with a checksum over its content. */
void
append_frame(ScCompression compression, int level, const char *data,
			 size_t len, char *dest, size_t *dest_len)
{
	size_t room = MAX_OUTPUT - *dest_len;
	size_t size;

	dest += *dest_len;
	if (compression == SC_COMPRESSION_LZ4)
	{
		LZ4F_preferences_t preferences = {
			.frameInfo = {.blockMode = LZ4F_blockIndependent,
						  .contentChecksumFlag = LZ4F_contentChecksumEnabled},
			.compressionLevel = level};

		size = LZ4F_compressFrame(dest, room, data, len, &preferences);
		EXPECT(!LZ4F_isError(size));
	}
	else if (compression == SC_COMPRESSION_ZSTD)
	{
		ZSTD_CCtx *zstd = ZSTD_createCCtx();

		ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, level);
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
		size = ZSTD_compress2(zstd, dest, room, data, len);
		EXPECT(!ZSTD_isError(size));
		ZSTD_freeCCtx(zstd);
	}
	else
		size = make_gzip_member(level, data, len, dest, room);
	*dest_len += size;
}

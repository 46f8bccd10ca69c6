/*-------------------------------------------------------------------------
 *
 * decompress_test.c
 *	  Compression and decompression, however the bytes are cut up.
 *
 *-------------------------------------------------------------------------
 */
#include "streams.h"

#define TEXT_SIZE 300000

static char text[TEXT_SIZE];
static char noise[TEXT_SIZE];
static char packed[MAX_OUTPUT];
static Output output;

static void
make_data(void)
{
	uint64_t state = 1;

	for (size_t i = 0; i < TEXT_SIZE; i++)
	{
		state = state * 6364136223846793005U + 1442695040888963407U;
		noise[i] = (char) (state >> 56);
		text[i] = "aab,\n"[(state >> 40) % 5];
	}
}

static void
append_bytes(const char *bytes, size_t len, size_t *packed_len)
{
	memcpy(packed + *packed_len, bytes, len);
	*packed_len += len;
}

static ScDecompressError
unpack(size_t len, size_t chunk, size_t room)
{
	return decompress_in_pieces(trickle(packed, len, chunk),
								SC_COMPRESSION_AUTO, room, &output);
}

/* Frames with empty and skippable ones before, between and after them. */
static void
test_every_chunking(ScCompression compression)
{
	size_t len = 0;

	for (size_t part = 0; part <= 2; part++)
	{
		if (compression != SC_COMPRESSION_GZIP)
			append_bytes("\x5a\x2a\x4d\x18\3\0\0\0xyz\x50\x2a\x4d\x18\0\0\0\0",
						 19, &len);
		if (part == 2)
			break;
		append_frame(compression, 1, text, 0, packed, &len);
		append_frame(compression, 1, text + part * 40, 40, packed, &len);
	}
	decompress_at_once(packed, len, &output);
	EXPECT(output.status == SC_READ_END && output_is(&output, text, 80));

	for (size_t chunk = 1; chunk <= len; chunk++)
	{
		for (size_t room = 1; room <= 81; room *= 3)
		{
			unpack(len, chunk, room);
			EXPECT(output.status == SC_READ_END &&
				   output_is(&output, text, 80));
		}
	}
}

static void
test_large(ScCompression compression, const char *data, int level)
{
	size_t len = 0;

	append_frame(compression, level, data, TEXT_SIZE, packed, &len);
	for (size_t size = 7; size < MAX_OUTPUT; size *= 47)
	{
		unpack(len, size, MAX_OUTPUT / size);
		EXPECT(output.status == SC_READ_END &&
			   output_is(&output, data, TEXT_SIZE));
	}
}

static void
test_truncation(ScCompression compression, size_t len)
{
	Trickle broken = trickle(packed, len - 1, len);

	for (size_t cut = 0; cut < len; cut++)
	{
		ScDecompressError error = unpack(cut, 5, 64);

		EXPECT(output.status == SC_READ_FAILED);
		EXPECT(error.kind == SC_DECOMPRESS_TRUNCATED && error.offset == cut);
		EXPECT(output_is(&output, text, output.len));
	}

	/* A source that fails is not mistaken for a short file. */
	broken.ending = SC_READ_FAILED;
	EXPECT(decompress_in_pieces(broken, compression, 64, &output).kind ==
		   SC_DECOMPRESS_OK);
	EXPECT(output.status == SC_READ_FAILED);
}

static void
test_corruption(ScCompression compression)
{
	size_t len = 0;
	size_t whole_len;
	ScDecompressError error;

	append_frame(compression, 1, text, 200, packed, &len);
	test_truncation(compression, len);

	/* Some header bits mean nothing, but no change may alter the text. */
	for (size_t bit = 0; bit < len * 8; bit++)
	{
		packed[bit / 8] ^= (char) (1 << bit % 8);
		error = unpack(len, len, 4096);
		EXPECT(output.status == SC_READ_FAILED ||
			   output_is(&output, text, 200));
		if (bit / 8 >= len - 4)
			EXPECT(error.kind == SC_DECOMPRESS_CHECKSUM);
		packed[bit / 8] ^= (char) (1 << bit % 8);
	}

	whole_len = len;
	append_bytes("\0\0\0\0x", 5, &len);
	error = unpack(len, 3, 64);
	EXPECT(error.kind == SC_DECOMPRESS_TRAILING && error.offset == whole_len);
	EXPECT(output_is(&output, text, 200));
}

static void
test_zero_padding(ScCompression compression)
{
	size_t len = 0;
	size_t whole_len;

	append_frame(compression, 1, text, 200, packed, &len);
	whole_len = len;
	memset(packed + len, 0, 600);
	len += 600;
	for (size_t chunk = 1; chunk <= len; chunk *= 5)
	{
		EXPECT(unpack(len, chunk, 64).kind ==
			   (compression == SC_COMPRESSION_GZIP ? SC_DECOMPRESS_OK
												   : SC_DECOMPRESS_TRAILING));
		EXPECT(output_is(&output, text, 200));
	}

	/* Zeros between members may be a hole, so they are refused. */
	append_frame(compression, 1, text, 200, packed, &len);
	EXPECT(unpack(len, 1, 64).kind == SC_DECOMPRESS_TRAILING);
	EXPECT(unpack(len, len, 64).offset == whole_len);
}

static void
test_zstd_window(void)
{
	size_t len = 0;

	/* An empty frame whose window descriptor asks for 128 MB, then 144 MB. */
	append_bytes("\x28\xb5\x2f\xfd\0\x88\1\0\0", 9, &len);
	EXPECT(unpack(len, len, 64).kind == SC_DECOMPRESS_OK);
	packed[5]++;
	EXPECT(unpack(len, len, 64).kind == SC_DECOMPRESS_WINDOW);
}

/* A call returns to its caller even if the input yields nothing for long. */
static void
test_bounded_work(void)
{
	size_t len = 0;
	Trickle source = trickle(packed, MAX_OUTPUT, 64);
	ScStream *stream = sc_decompressor_create(&source.stream,
											  SC_COMPRESSION_AUTO);

	append_bytes("\x50\x2a\x4d\x18\xff\xff\xff\xff", 8, &len);
	source.steady = true;
	EXPECT(stream->read(stream, output.data, 64, &len) == SC_READ_LATER);
	EXPECT(source.len > MAX_OUTPUT / 2);
	sc_decompressor_free(stream);
}

static void
test_text_is_no_container(void)
{
	static const char *const lines[] = {"\n",		  "P\n",
										"PK\n",		  "PK\3\4ab",
										"BZh\n",	  "(\n",
										"BZh9\n",	  "P*M\n",
										"\3757zXZ\n", "BZh91AY&SY,text\n"};

	for (size_t i = 0; i < sizeof(lines) / sizeof(lines[0]); i++)
		EXPECT(sc_magic_container(lines[i], strlen(lines[i]), false) ==
			   SC_MAGIC_NONE);
	EXPECT(sc_magic_container("BZh9", 4, false) == SC_MAGIC_UNDECIDED);
	EXPECT(sc_magic_container("BZh9", 4, true) == SC_MAGIC_NONE);
}

int
main(void)
{
	make_data();
	for (ScCompression c = SC_COMPRESSION_LZ4; c <= SC_COMPRESSION_GZIP; c++)
	{
		test_every_chunking(c);
		test_large(c, text, sc_codec(c)->default_level);
		test_large(c, noise, sc_codec(c)->min_level);
		test_large(c, noise, sc_codec(c)->max_level);
		test_corruption(c);
		test_zero_padding(c);
	}
	EXPECT(sc_compression_for_name("a.ZSTD") == SC_COMPRESSION_ZSTD);
	EXPECT(sc_compression_for_name("gz") == SC_COMPRESSION_NONE);
	test_zstd_window();
	test_bounded_work();
	test_text_is_no_container();
	return 0;
}

/*-------------------------------------------------------------------------
 *
 * decompress_fuzz.c
 *	  Streaming decompression against one library call for each frame.
 *
 * The first two bytes choose the sizes of reads.  The rest is taken both as
 * compressed input and as text to compress.
 *
 *-------------------------------------------------------------------------
 */
#include "streams.h"

extern int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static Output actual;
static Output expected;

static void
check_input(const char *data, size_t len, size_t chunk, size_t room)
{
	ScDecompressError error = decompress_in_pieces(trickle(data, len, chunk),
												   SC_COMPRESSION_AUTO, room,
												   &actual);

	if (actual.status == SC_READ_DATA)
		return;
	EXPECT((actual.status == SC_READ_END) == (error.kind == SC_DECOMPRESS_OK));

	/* One call has no window, so it forgives frames that misstate theirs. */
	if (error.compression == SC_COMPRESSION_ZSTD &&
		(error.kind == SC_DECOMPRESS_WINDOW ||
		 error.kind == SC_DECOMPRESS_CORRUPT ||
		 error.kind == SC_DECOMPRESS_BAD_START))
		return;

	/* The reference knows nothing of the zeros that may pad a gzip file. */
	decompress_at_once(data, len, &expected);
	while (error.compression == SC_COMPRESSION_GZIP &&
		   expected.status == SC_READ_FAILED && data[len - 1] == '\0')
		decompress_at_once(data, --len, &expected);
	EXPECT(actual.status == expected.status);
	if (actual.status == SC_READ_END)
		EXPECT(output_is(&actual, expected.data, expected.len));
}

static void
check_round_trip(const char *data, size_t len, size_t chunk, size_t room)
{
	static char packed[MAX_OUTPUT];
	ScCompression compression = SC_COMPRESSION_LZ4 + len % 3;
	size_t packed_len = 0;

	append_frame(compression, 1, data, len, packed, &packed_len);
	decompress_in_pieces(trickle(packed, packed_len, chunk), compression, room,
						 &actual);
	EXPECT(actual.status == SC_READ_END && output_is(&actual, data, len));
}

int
LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	size_t chunk;
	size_t room;

	if (size < 2 || size > MAX_OUTPUT / 2)
		return 0;
	chunk = 1 + input[0] * input[0];
	room = 1 + 2 * input[1] * input[1];
	check_input((const char *) input + 2, size - 2, chunk, room);
	check_round_trip((const char *) input + 2, size - 2, chunk, room);
	return 0;
}

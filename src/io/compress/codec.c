/*-------------------------------------------------------------------------
 *
 * codec.c
 *	  The names, file name endings and levels of the compression formats.
 *
 *-------------------------------------------------------------------------
 */
#include "io/compress/codec.h"

#include <strings.h>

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

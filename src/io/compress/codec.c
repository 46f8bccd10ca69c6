/*-------------------------------------------------------------------------
 *
 * codec.c
 *	  The names, file name endings and levels of the compression formats.
 *
 *-------------------------------------------------------------------------
 */
#include "io/compress/codec.h"

#include <strings.h>

/* An ending of a file's name that promises compressed data. */
typedef struct Ending
{
	const char *text;
	ScCompression compression; /* none, for a format that we lack */
	const char *packer;		   /* if so, the program that writes it */
} Ending;

static const ScCodec codecs[] = {
	[SC_COMPRESSION_LZ4] = {"lz4", 1, 12, 1},
	[SC_COMPRESSION_ZSTD] = {"zstd", 1, 19, 3},
	[SC_COMPRESSION_GZIP] = {"gzip", 1, 9, 6},
};

/* The last of these ends every name. */
static const Ending endings[] = {
	{".lz4", SC_COMPRESSION_LZ4, NULL},
	{".zst", SC_COMPRESSION_ZSTD, NULL},
	{".zstd", SC_COMPRESSION_ZSTD, NULL},
	{".gz", SC_COMPRESSION_GZIP, NULL},
	{".gzip", SC_COMPRESSION_GZIP, NULL},
	{".xz", SC_COMPRESSION_NONE, "xz"},
	{".lzma", SC_COMPRESSION_NONE, "lzma"},
	{".bz2", SC_COMPRESSION_NONE, "bzip2"},
	{".zip", SC_COMPRESSION_NONE, "zip"},
	{".7z", SC_COMPRESSION_NONE, "7z"},
	{"", SC_COMPRESSION_NONE, NULL},
};

const ScCodec *
sc_codec(ScCompression compression)
{
	return codecs[compression].name != NULL ? &codecs[compression] : NULL;
}

static const Ending *
find_ending(const char *filename)
{
	size_t len = strlen(filename);
	const Ending *ending = endings;

	while (len < strlen(ending->text) ||
		   strcasecmp(filename + len - strlen(ending->text), ending->text) !=
			   0)
		ending++;
	return ending;
}

ScCompression
sc_compression_for_name(const char *filename)
{
	return find_ending(filename)->compression;
}

const char *
sc_foreign_packer(const char *filename)
{
	return find_ending(filename)->packer;
}

size_t
sc_unpacked_name_length(const char *filename)
{
	return strlen(filename) - strlen(find_ending(filename)->text);
}

int
sc_compare_unpacked_names(const char *first, const char *second)
{
	size_t first_len = sc_unpacked_name_length(first);
	size_t second_len = sc_unpacked_name_length(second);

	if (first_len != second_len)
		return first_len < second_len ? -1 : 1;
	return memcmp(first, second, first_len);
}

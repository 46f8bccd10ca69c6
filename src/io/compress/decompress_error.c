/*-------------------------------------------------------------------------
 *
 * decompress_error.c
 *	  The errors for compressed input that cannot be read.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "io/compress/decompress_error.h"

static const char *
codec_name(const ScDecompressError *error)
{
	const ScCodec *codec = sc_codec(error->compression);

	return codec != NULL ? codec->name : sc_magic_name(SC_MAGIC_SKIPPABLE);
}

/* Return a command that unpacks a container which we cannot, or NULL. */
static const char *
unpacker(ScMagic magic)
{
	switch (magic)
	{
		case SC_MAGIC_LEGACY_LZ4:
			return "lz4 -dc";
		case SC_MAGIC_ZIP:
			return "unzip -p";
		case SC_MAGIC_XZ:
			return "xz -dc";
		case SC_MAGIC_BZIP2:
			return "bzip2 -dc";
		default:
			return NULL;
	}
}

static void
raise_wrong_format(const ScDecompressError *error)
{
	const char *command = unpacker(error->found);

	if (command != NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("COPY input is in %s format, which is not supported",
					   sc_magic_name(error->found)),
				errhint("Unpack it with \"%s\", or compress it with lz4, zstd "
						"or gzip instead.",
						command));
	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("COPY input is not in %s format", codec_name(error)),
			error->found != SC_MAGIC_NONE
				? errdetail("It starts like %s data.",
							sc_magic_name(error->found))
				: 0,
			errhint("Leave out the COMPRESSION option to have the format "
					"detected."));
}

/* Add the message and detail for input that is not as it was written. */
static int
describe(const ScDecompressError *error)
{
	const char *name = codec_name(error);
	unsigned long long offset = error->offset;

	if (error->kind == SC_DECOMPRESS_TRUNCATED)
	{
		errmsg("%s input is truncated", name);
		return errdetail_plural("It ends after %llu byte, without completing "
								"a frame.",
								"It ends after %llu bytes, without completing "
								"a frame.",
								offset, offset);
	}
	if (error->kind == SC_DECOMPRESS_TRAILING)
	{
		errmsg("%s input has trailing garbage", name);
		return errdetail("What follows the first %llu bytes is not a frame.",
						 offset);
	}
	if (error->kind == SC_DECOMPRESS_CHECKSUM)
		return errmsg("%s input is damaged: checksum mismatch", name);
	if (error->kind == SC_DECOMPRESS_BAD_START)
		errmsg("%s input is damaged, or needs a dictionary", name);
	else
		errmsg("%s input is damaged", name);
	return error->reason != NULL
			   ? errdetail("The library reports: %s.", error->reason)
			   : 0;
}

static int
advise_on_dictionary(const ScDecompressError *error)
{
	return errhint("If it was compressed with a dictionary, unpack it with "
				   "\"%s -dc -D dictionary\", or compress it without one.",
				   codec_name(error));
}

static int
advise(const ScDecompressError *error, bool sent_as_text)
{
	const ScCodec *codec = sc_codec(error->compression);

	if (!sent_as_text && error->kind == SC_DECOMPRESS_BAD_START)
		return advise_on_dictionary(error);
	if (!sent_as_text)
		return errhint("Check that the file was written and copied whole.");
	return errhint("psql's \\copy passes compressed data unchanged only if "
				   "the statement names the codec, as in COMPRESSION '%s'.",
				   codec != NULL ? codec->name : "zstd");
}

void
sc_raise_decompress_error(const ScDecompressError *error, bool sent_as_text)
{
	if (error->kind == SC_DECOMPRESS_WRONG_FORMAT)
		raise_wrong_format(error);
	if (error->kind == SC_DECOMPRESS_NO_MEMORY)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
				errdetail("Failed while decompressing COPY input."));
	if (error->kind == SC_DECOMPRESS_DICTIONARY)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("%s input needs a dictionary, which is not supported",
					   codec_name(error)),
				advise_on_dictionary(error));
	if (error->kind == SC_DECOMPRESS_WINDOW)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("zstd input needs a window larger than the limit of "
					   "%d MB",
					   1 << (SC_ZSTD_WINDOW_LOG_MAX - 20)),
				errhint("Compress it again with --long=%d or less.",
						SC_ZSTD_WINDOW_LOG_MAX));
	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT), describe(error),
			advise(error, sent_as_text));
}

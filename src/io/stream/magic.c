/*-------------------------------------------------------------------------
 *
 * magic.c
 *	  What the first bytes of an input say about it.
 *
 * Text must never be taken for a container.  Where a magic number could be
 * text ("BZh", "PK"), its signature goes on to a NUL or another control byte
 * that every such file has.
 *
 *-------------------------------------------------------------------------
 */
#include "io/stream/magic.h"

typedef struct Signature
{
	ScMagic magic;
	uint8_t len;
	uint8_t bytes[16];
	uint8_t free_bits[16]; /* those that may have any value */
} Signature;

/* clang-format off */
static const Signature containers[] = {
	{SC_MAGIC_LZ4, 4, "\x04\x22\x4d\x18", ""},
	{SC_MAGIC_ZSTD, 4, "\x28\xb5\x2f\xfd", ""},
	{SC_MAGIC_GZIP, 3, "\x1f\x8b\x08", ""},
	{SC_MAGIC_SKIPPABLE, 4, "\x50\x2a\x4d\x18", "\x0f"},
	{SC_MAGIC_LEGACY_LZ4, 4, "\x02\x21\x4c\x18", ""},
	{SC_MAGIC_ZIP, 6, "PK\x03\x04", "\0\0\0\0\xff"},
	{SC_MAGIC_ZIP, 6, "PK\x05\x06", ""},
	{SC_MAGIC_XZ, 6, "\xfd" "7zXZ", ""},
	{SC_MAGIC_BZIP2, 15, "BZh01AY&SY",
	 "\0\0\0\x0f\0\0\0\0\0\0\xff\xff\xff\xff\x07"},
	{SC_MAGIC_BZIP2, 11, "BZh0\x17rE8P\x90", "\0\0\0\x0f"},
	{SC_MAGIC_NONE, 0, "", ""},
};

static const Signature marks[] = {
	{SC_MAGIC_UTF8, 3, "\xef\xbb\xbf", ""},
	{SC_MAGIC_UTF32, 4, "\xff\xfe\0\0", ""},
	{SC_MAGIC_UTF32, 4, "\0\0\xfe\xff", ""},
	{SC_MAGIC_UTF16LE, 4, "\xff\xfe", "\0\0\xff\xff"},
	{SC_MAGIC_UTF16BE, 4, "\xfe\xff", "\0\0\xff\xff"},
	{SC_MAGIC_UTF16LE, 2, "\xff\xfe", ""},
	{SC_MAGIC_UTF16BE, 2, "\xfe\xff", ""},
	{SC_MAGIC_NONE, 0, "", ""},
};
/* clang-format on */

static bool
agrees(const Signature *signature, const char *data, size_t len)
{
	for (size_t i = 0; i < sc_min(len, signature->len); i++)
	{
		if (((uint8_t) data[i] & ~signature->free_bits[i]) !=
			signature->bytes[i])
			return false;
	}
	return true;
}

/* Each table ends in a signature that agrees with anything. */
static ScMagic
first_match(const Signature *signature, const char *data, size_t len,
			bool ended)
{
	while (!agrees(signature, data, len) || (ended && len < signature->len))
		signature++;
	return len >= signature->len ? signature->magic : SC_MAGIC_UNDECIDED;
}

ScMagic
sc_magic_container(const char *data, size_t len, bool ended)
{
	return first_match(containers, data, len, ended);
}

ScMagic
sc_magic_mark(const char *data, size_t len, bool ended)
{
	return first_match(marks, data, len, ended);
}

const char *
sc_magic_name(ScMagic magic)
{
	static const char *const names[] = {
		[SC_MAGIC_LZ4] = "lz4",
		[SC_MAGIC_ZSTD] = "zstd",
		[SC_MAGIC_GZIP] = "gzip",
		[SC_MAGIC_SKIPPABLE] = "lz4 or zstd",
		[SC_MAGIC_LEGACY_LZ4] = "legacy lz4",
		[SC_MAGIC_ZIP] = "zip",
		[SC_MAGIC_XZ] = "xz",
		[SC_MAGIC_BZIP2] = "bzip2",
	};

	return names[magic];
}

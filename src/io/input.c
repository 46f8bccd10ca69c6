/*-------------------------------------------------------------------------
 *
 * input.c
 *	  The stack of streams for one source, as the backend handles it.
 *
 * 	source -> [decompress] -> [UTF-16] -> [convert, verify or repair] -> reader
 *
 * A layer is there only if the options or the first bytes call for it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/timestamp.h"

#include "io/compress/decompress_error.h"
#include "io/encoding/encoding.h"
#include "io/encoding/utf16.h"
#include "io/input.h"
#include "io/source.h"
#include "util/text.h"

#define UTF8_MARK_SIZE 3
#define UTF16_MARK_SIZE 2
#define DRAIN_SIZE ((size_t) 64 * 1024)

/* A bad row's error is held back this long, while we look for corruption. */
#define BLAME_MS 500

struct ScInput
{
	MemoryContext context;
	const char *file_name; /* NULL if the source is not a file */
	ScCompression compression;
	bool binary;
	bool forgiving;
	bool
		may_have_mark; /* is this the start of a file, and not a later line? */
	bool replace_invalid;
	bool from_client;
	bool sent_as_text;	 /* so psql would have dropped NUL bytes */
	bool encoding_given; /* by the ENCODING option */
	bool failure_raised;
	ScEncoding encoding;

	ScSource *source;
	ScLookahead raw_start;
	ScStream *decompressor; /* or NULL */
	ScLookahead text_start;
	ScUtf16 *utf16; /* or NULL */
};

ScInput *
sc_input_open(const ScSourceSpec *source, const ScInputSpec *spec)
{
	ScInput *input = palloc0(sizeof(ScInput));

	input->context = CurrentMemoryContext;
	input->file_name = sc_source_file_name(source);
	input->compression = spec->compression;
	input->binary = spec->binary;
	input->forgiving = spec->forgiving;
	input->may_have_mark = spec->forgiving && source->first_line == 0;
	input->replace_invalid = spec->replace_invalid;
	input->encoding_given = spec->encoding >= 0;
	input->encoding = sc_encoding_for(
		input->encoding_given ? spec->encoding : pg_get_client_encoding());

	/* psql passes bytes on unchanged only if it is asked for binary data. */
	input->from_client = source->kind == SC_SOURCE_CLIENT;
	input->sent_as_text = input->from_client && !spec->binary &&
						  sc_codec(spec->compression) == NULL;
	input->source = sc_source_open(source, !input->sent_as_text);
	return input;
}

/* Read until the first bytes are known to have a signature, or none. */
static ScMagic
sniff(ScInput *input, ScLookahead *start,
	  ScMagic (*classify)(const char *data, size_t len, bool ended))
{
	ScReadBuffer *first = &start->input;
	ScMagic magic = classify(first->next, first->len, false);

	while (magic == SC_MAGIC_UNDECIDED)
	{
		ScReadStatus status = sc_read_buffer_fill(first,
												  start->stream.upstream);

		if (status == SC_READ_LATER)
			sc_input_wait(input);
		magic = classify(first->next, first->len,
						 status == SC_READ_END || status == SC_READ_FAILED);
	}
	return magic;
}

/* No compressor writes so little, but a download that fails at once does. */
static void
refuse_stub_of_archive(const ScInput *input)
{
	const ScReadBuffer *first = &input->raw_start.input;
	const char *name = input->file_name;

	if (name != NULL && input->source->status == SC_READ_END &&
		(sc_compression_for_name(name) != SC_COMPRESSION_NONE ||
		 sc_foreign_packer(name) != NULL) &&
		sc_magic_container(first->next, first->len, false) ==
			SC_MAGIC_UNDECIDED)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("compressed file \"%s\" is %s", sc_valid_text(name),
					   first->len == 0 ? "empty" : "truncated"),
				errhint("Check that the file was written and copied whole."));
}

static bool
is_compressed(ScInput *input)
{
	if (input->compression != SC_COMPRESSION_AUTO)
		return input->compression != SC_COMPRESSION_NONE;
	if (sniff(input, &input->raw_start, sc_magic_container) != SC_MAGIC_NONE)
		return true;
	refuse_stub_of_archive(input);
	return false;
}

static ScLookahead *
stack_decompressor(ScInput *input)
{
	input->decompressor = sc_decompressor_create(&input->raw_start.stream,
												 input->compression);
	if (input->decompressor == NULL)
		sc_raise_decompress_error(
			&(ScDecompressError){.kind = SC_DECOMPRESS_NO_MEMORY}, false);
	sc_lookahead_init(&input->text_start, input->decompressor);
	return &input->text_start;
}

/*
 * In other encodings than UTF-8 the bytes of a mark can be letters, which core
 * loads.  They are a mark for certain only if a NUL byte follows.
 */
static bool
is_utf16(const ScInput *input, const ScReadBuffer *first)
{
	return input->encoding.id == PG_UTF8 ||
		   memchr(first->next, '\0', Min(first->len, 2 * UTF16_MARK_SIZE)) !=
			   NULL;
}

/* Drop a byte-order mark, and stack the layer that it calls for. */
static ScStream *
obey_mark(ScInput *input, ScLookahead *start)
{
	ScReadBuffer *first = &start->input;
	ScMagic mark = sniff(input, start, sc_magic_mark);
	int id = input->encoding.id;

	if (mark == SC_MAGIC_UTF8 &&
		(id == PG_UTF8 || (id == PG_SQL_ASCII && !input->encoding_given)))
		sc_read_buffer_skip(first, UTF8_MARK_SIZE);
	else if ((mark == SC_MAGIC_UTF16LE || mark == SC_MAGIC_UTF16BE) &&
			 is_utf16(input, first))
	{
		sc_read_buffer_skip(first, UTF16_MARK_SIZE);
		input->encoding = sc_encoding_for(PG_UTF8);
		input->utf16 = palloc(sizeof(ScUtf16));
		sc_utf16_init(input->utf16, &start->stream, mark == SC_MAGIC_UTF16BE,
					  input->sent_as_text && input->decompressor == NULL);
		input->encoding.utf16 = input->utf16;
		return &input->utf16->recoder.stream;
	}
	return &start->stream;
}

ScStream *
sc_input_start(ScInput *input, ScValidation *validation)
{
	MemoryContext caller_context = MemoryContextSwitchTo(input->context);
	ScLookahead *start = &input->raw_start;
	ScStream *stream;

	sc_lookahead_init(start, &input->source->stream);
	if (is_compressed(input))
		start = stack_decompressor(input);
	stream = &start->stream;
	*validation = SC_VALIDATE_NOTHING;
	if (!input->binary)
	{
		if (input->may_have_mark)
			stream = obey_mark(input, start);
		stream = sc_encoding_stack(&input->encoding, stream,
								   input->replace_invalid, validation);
	}

	MemoryContextSwitchTo(caller_context);
	return stream;
}

void
sc_input_wait(ScInput *input)
{
	CHECK_FOR_INTERRUPTS();
	if (input->source->status != SC_READ_LATER)
		return;
	input->source->routine->wait(input->source);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
}

static void
raise_utf16_failure(const ScUtf16 *utf16)
{
	if (utf16->wants_nul)
		ereport(ERROR, errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
				errmsg("UTF-16 input arrived without its zero bytes"),
				errhint("psql's \\copy cannot send UTF-16. Use \\copy ... "
						"FROM PROGRAM 'iconv -f UTF-16 -t UTF-8 file'."));
	ereport(ERROR, errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
			errmsg("UTF-16 input ends in the middle of a character"),
			errhint("Check that the file was written and copied whole."));
}

/* Raise the failure of the decompressor or else that of the source. */
static void
raise_byte_failure(ScInput *input)
{
	input->failure_raised = true;
	if (input->decompressor != NULL)
	{
		const ScDecompressError *error = sc_decompressor_error(
			input->decompressor);

		if (error->kind != SC_DECOMPRESS_OK)
			sc_raise_decompress_error(error, input->sent_as_text);
	}
	input->source->routine->raise_failure(input->source);
}

void
sc_input_raise_failure(ScInput *input)
{
	/* It has seen a proper end only if nothing below it failed. */
	if (input->utf16 != NULL && input->utf16->recoder.ended)
		raise_utf16_failure(input->utf16);
	raise_byte_failure(input);
}

void
sc_input_raise_encoding(ScInput *input, const char *bad, size_t len)
{
	sc_encoding_raise(&input->encoding, bad, len, input->forgiving);
}

size_t
sc_input_restore_bad_chars(const ScInput *input, char *line, size_t len)
{
	return sc_encoding_restore(&input->encoding, line, len);
}

/* Read on until the stream ends or fails, or the time is up. */
static ScReadStatus
discard_rest(ScInput *input, ScStream *stream, TimestampTz deadline)
{
	char *scratch = palloc(DRAIN_SIZE);
	ScReadStatus status;
	size_t len;

	do
	{
		status = stream->read(stream, scratch, DRAIN_SIZE, &len);
		if (status == SC_READ_LATER)
			sc_input_wait(input);
		CHECK_FOR_INTERRUPTS();
	} while ((status == SC_READ_DATA || status == SC_READ_LATER) &&
			 GetCurrentTimestamp() < deadline);
	pfree(scratch);
	return status;
}

void
sc_input_drain(ScInput *input)
{
	ScStream *stream = input->decompressor;

	if (stream == NULL && input->from_client)
		stream = &input->source->stream;
	if (stream != NULL &&
		discard_rest(input, stream, DT_NOEND) == SC_READ_FAILED)
		raise_byte_failure(input);
}

void
sc_input_check_integrity(ScInput *input)
{
	ScDecompressResult kind;

	if (input->decompressor == NULL || input->failure_raised)
		return;
	(void) discard_rest(input, input->decompressor,
						TimestampTzPlusMilliseconds(GetCurrentTimestamp(),
													BLAME_MS));

	/* Cutting a file short does not alter its rows, but psql's way does. */
	kind = sc_decompressor_error(input->decompressor)->kind;
	if (kind == SC_DECOMPRESS_CORRUPT || kind == SC_DECOMPRESS_CHECKSUM ||
		kind == SC_DECOMPRESS_BAD_START ||
		(kind == SC_DECOMPRESS_TRUNCATED && input->sent_as_text))
		raise_byte_failure(input);
}

uint64
sc_input_bytes(const ScInput *input)
{
	return input->source->bytes;
}

uint64
sc_input_size(const ScInput *input)
{
	return input->source->size;
}

uint64
sc_input_replaced(const ScInput *input)
{
	return input->encoding.policy.replaced;
}

void
sc_input_finish(ScInput *input)
{
	if (input->source->routine->finish != NULL)
		input->source->routine->finish(input->source);
}

void
sc_input_close(ScInput *input)
{
	sc_decompressor_free(input->decompressor);
	input->decompressor = NULL;
	if (input->source->routine->close != NULL)
		input->source->routine->close(input->source);
}

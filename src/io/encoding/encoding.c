/*-------------------------------------------------------------------------
 *
 * encoding.c
 *	  From the encoding of the input to that of the database.
 *
 * The server's own functions decide what is valid and what it becomes, and
 * word the errors.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/namespace.h"
#include "mb/pg_wchar.h"

#include "io/encoding/charset.h"
#include "io/encoding/encoding.h"
#include "io/encoding/repair_utf8.h"

/* This is U+FFFD, the replacement character. */
#define UTF8_REPLACEMENT "\xef\xbf\xbd"

StaticAssertDecl(SC_RECODE_MIN_ROOM >
					 (MAX_CONVERSION_INPUT_LENGTH + 1) * MAX_CONVERSION_GROWTH,
				 "a conversion function could be given too little input");

/* A layer that calls the server's functions, and so needs the backend. */
typedef struct Transcoder
{
	ScRecoder recoder;
	ScEncoding *encoding;
} Transcoder;

/* Returns the number of input bytes used.  The output ends in a NUL. */
static int
convert(const ScEncoding *encoding, const char *bytes, size_t len, char *dest,
		size_t room, bool no_error)
{
	return pg_do_encoding_conversion_buf(encoding->conversion, encoding->id,
										 GetDatabaseEncoding(),
										 (unsigned char *) bytes, (int) len,
										 (unsigned char *) dest,
										 (int) Min(room, PG_INT32_MAX),
										 no_error);
}

/* Return the length of the first character, or zero if it is invalid. */
static int
valid_length(const ScEncoding *encoding, const char *bytes, size_t len)
{
	if (bytes[0] == '\0')
		return 0;
	return Max(pg_encoding_verifymbchar(encoding->id, bytes, (int) len), 0);
}

/* Could more input make sense of the last "len" bytes at hand? */
static bool
may_be_incomplete(const ScRecoder *recoder, size_t len)
{
	const ScEncoding *encoding = ((const Transcoder *) recoder)->encoding;
	size_t enough = OidIsValid(encoding->conversion)
						? MAX_CONVERSION_INPUT_LENGTH
						: pg_encoding_max_length(encoding->id);

	return len < enough && !recoder->ended;
}

/* This is the ScBadCharLength of a Transcoder. */
static size_t
bad_length(ScRecoder *recoder, const char *bytes, size_t len)
{
	const ScEncoding *encoding = ((Transcoder *) recoder)->encoding;
	bool converts = OidIsValid(encoding->conversion);
	char scratch[SC_RECODE_MIN_ROOM];
	int valid_len;

	if (may_be_incomplete(recoder, len))
		return 0;

	valid_len = valid_length(encoding, bytes, len);
	if (valid_len > 0)
	{
		bool good = !converts || convert(encoding, bytes, valid_len, scratch,
										 sizeof(scratch), true) > 0;

		return good ? 0 : valid_len;
	}
	if (encoding->utf16 != NULL && sc_utf16_stray_surrogate(bytes, len) != 0)
		return SC_SURROGATE_UTF8_SIZE;

	/* The bytes after an invalid one may be a delimiter or a line ending. */
	return 1;
}

/*
 * Nothing could be made of the input's first character.  It is bad, unless
 * there are so few bytes that it may be incomplete.
 */
static size_t
take_bad_chars(Transcoder *self, char *dest)
{
	const ScReadBuffer *input = &self->recoder.input;
	ScEncoding *encoding = self->encoding;

	/* In GB18030, it takes two bytes to tell the length of a character. */
	int shown = input->len > 1 ? pg_encoding_mblen(encoding->id, input->next)
							   : 1;

	return sc_bad_chars_take(&self->recoder, &encoding->policy, bad_length,
							 shown, dest);
}

static size_t
convert_step(ScRecoder *recoder, char *dest, size_t room)
{
	Transcoder *self = (Transcoder *) recoder;
	ScReadBuffer *input = &recoder->input;
	size_t len = Min(input->len, (room - 1) / MAX_CONVERSION_GROWTH);
	int used;

	/*
	 * Some pairs of characters become one.  Cutting the last character short
	 * keeps the function from converting it without having seen the next.
	 */
	if ((len < input->len || !recoder->ended) &&
		IS_HIGHBIT_SET(input->next[len - 1]))
		len--;

	used = convert(self->encoding, input->next, len, dest, room, true);

	/* Looking for such a pair, it also stops before a bad second character. */
	if (used == 0 && !may_be_incomplete(recoder, input->len))
		used = convert(self->encoding, input->next,
					   valid_length(self->encoding, input->next, input->len),
					   dest, room, true);
	if (used == 0)
		return take_bad_chars(self, dest);
	sc_read_buffer_skip(input, used);
	return strlen(dest);
}

static size_t
verify_step(ScRecoder *recoder, char *dest, size_t room)
{
	Transcoder *self = (Transcoder *) recoder;
	ScReadBuffer *input = &recoder->input;
	int len = pg_encoding_verifymbstr(self->encoding->id, input->next,
									  (int) Min(input->len, room));

	if (len == 0)
		return take_bad_chars(self, dest);
	memcpy(dest, input->next, len);
	sc_read_buffer_skip(input, len);
	return len;
}

static ScStream *
stack_transcoder(ScEncoding *encoding, ScStream *upstream, ScRecodeStep step)
{
	Transcoder *self = palloc(sizeof(Transcoder));

	sc_recoder_init(&self->recoder, upstream, step);
	self->recoder.stream.backend_only = true;
	self->encoding = encoding;
	return &self->recoder.stream;
}

/* Build the table by asking the conversion function about each byte once. */
static ScStream *
stack_charset(ScEncoding *encoding, ScStream *upstream)
{
	ScCharset *charset = palloc(sizeof(ScCharset));

	sc_charset_init(charset, upstream, &encoding->policy);
	for (int c = HIGHBIT; c <= PG_UINT8_MAX; c++)
	{
		ScCharsetEntry *entry = &charset->entries[c];
		char byte = (char) c;
		char result[MAX_CONVERSION_GROWTH + 1];

		if (!OidIsValid(encoding->conversion))
			*entry = (ScCharsetEntry){.bytes = {byte}, .len = 1};
		else if (convert(encoding, &byte, 1, result, sizeof(result), true) ==
				 1)
		{
			entry->len = strlen(result);
			memcpy(entry->bytes, result, entry->len);
		}
	}
	return &charset->recoder.stream;
}

static ScStream *
stack_utf8_repairer(ScEncoding *encoding, ScStream *upstream)
{
	ScUtf8Repairer *repairer = palloc(sizeof(ScUtf8Repairer));

	sc_utf8_repairer_init(repairer, upstream, &encoding->policy,
						  encoding->utf16 != NULL);
	return &repairer->recoder.stream;
}

/* Make the layers replace bad characters. */
static void
choose_replacement(ScEncoding *encoding)
{
	int text_encoding;

	/*
	 * Core stores SQL_ASCII input unchecked.  Someone who asks for invalid
	 * bytes to be replaced means those that are invalid in the database.
	 */
	if (encoding->id == PG_SQL_ASCII)
		encoding->id = GetDatabaseEncoding();

	/* Of the encodings that a database can have, only UTF-8 has U+FFFD. */
	text_encoding = OidIsValid(encoding->conversion) ? GetDatabaseEncoding()
													 : encoding->id;
	encoding->policy.replacement = text_encoding == PG_UTF8 ? UTF8_REPLACEMENT
															: "?";
}

ScEncoding
sc_encoding_for(int id)
{
	ScEncoding encoding = {.id = id};
	int database = GetDatabaseEncoding();

	if (id == database || id == PG_SQL_ASCII || database == PG_SQL_ASCII)
		return encoding;

	encoding.conversion = FindDefaultConversionProc(id, database);
	if (!OidIsValid(encoding.conversion))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
				errmsg("default conversion function for encoding \"%s\" to "
					   "\"%s\" does not exist",
					   pg_encoding_to_char(id),
					   pg_encoding_to_char(database)));
	return encoding;
}

ScStream *
sc_encoding_stack(ScEncoding *encoding, ScStream *upstream, bool replace,
				  ScValidation *validation)
{
	bool converts = OidIsValid(encoding->conversion);
	bool single_byte;

	if (replace)
		choose_replacement(encoding);
	single_byte = pg_encoding_max_length(encoding->id) == 1;

	*validation = SC_VALIDATE_NUL;
	if (!converts && encoding->id == PG_UTF8)
	{
		if (replace)
			return stack_utf8_repairer(encoding, upstream);
		*validation = SC_VALIDATE_UTF8;
		return upstream;
	}
	if (!converts && single_byte)
		return replace ? stack_charset(encoding, upstream) : upstream;

	encoding->has_stand_ins = !replace;
	if (!converts)
		return stack_transcoder(encoding, upstream, verify_step);

	/* Only built-in functions are known to go by the byte and keep ASCII. */
	if (single_byte && encoding->conversion < FirstGenbkiObjectId)
		return stack_charset(encoding, upstream);
	return stack_transcoder(encoding, upstream, convert_step);
}

/* The server's functions raise the error, so a callback must add the hint. */
static void
add_hint(void *arg)
{
	errhint(
		"Name the input's encoding with the option ENCODING, as in ENCODING 'WIN1252'; UTF-16 needs a byte-order mark instead. If the encoding is right, invalid_bytes 'replace' loads the rest of such a value.");
}

void
sc_encoding_raise(const ScEncoding *encoding, const char *text, size_t len,
				  bool with_hint)
{
	ErrorContextCallback callback = {.previous = error_context_stack,
									 .callback = add_hint};
	ScBadChar bad = {.len = (int) Min(len, SC_BAD_CHAR_SHOWN)};
	char scratch[SC_RECODE_MIN_ROOM];

	if (encoding->has_stand_ins)
		bad = sc_bad_char_read(text, len);
	else
		memcpy(bad.bytes, text, bad.len);

	if (encoding->utf16 != NULL)
	{
		uint32 surrogate = sc_utf16_stray_surrogate(bad.bytes, bad.len);

		if (surrogate != 0)
			ereport(ERROR, errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
					errmsg("unpaired surrogate 0x%04x in UTF-16 input",
						   surrogate));
	}
	else if (with_hint)
		error_context_stack = &callback;

	/* What follows a whole character may be cut short, and must not count. */
	if (valid_length(encoding, bad.bytes, bad.len) > 0)
		bad.len = valid_length(encoding, bad.bytes, bad.len);
	if (OidIsValid(encoding->conversion))
		(void) convert(encoding, bad.bytes, bad.len, scratch, sizeof(scratch),
					   false);
	report_invalid_encoding(encoding->id, bad.bytes, bad.len);
}

/* A stand-in holds UTF-16 input as the UTF-8 that it had become. */
static size_t
rewrite_as_utf16(const void *utf16, char *bytes, size_t len)
{
	return sc_utf16_restore(utf16, bytes, len, true);
}

size_t
sc_encoding_restore(const ScEncoding *encoding, char *line, size_t len)
{
	const ScUtf16 *utf16 = encoding->utf16;

	if (encoding->has_stand_ins)
		return sc_bad_chars_restore(line, len,
									utf16 != NULL ? rewrite_as_utf16 : NULL,
									utf16);
	return utf16 != NULL ? sc_utf16_restore(utf16, line, len, false) : len;
}

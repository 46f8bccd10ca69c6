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

#include "io/charset.h"
#include "io/encoding.h"
#include "io/bad_char.h"

StaticAssertDecl(SC_BAD_CHAR_SIZE <= SC_LONGEST_BAD_CHAR,
				 "a flaw is too long");
StaticAssertDecl(SC_RECODE_MIN_ROOM >
					 (MAX_CONVERSION_INPUT_LENGTH + 1) * MAX_CONVERSION_GROWTH,
				 "a conversion function could be given too little input");

typedef struct Transcoder
{
	ScRecoder recoder;
	ScEncoding encoding;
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

/*
 * Nothing could be made of the intake's first character.  It is bad, unless
 * there are so few bytes that it may be incomplete.
 */
static size_t
mark_bad_char_or_wait(Transcoder *self, size_t enough, char *dest)
{
	ScReadBuffer *intake = &self->recoder.intake;
	int valid_len;

	if (intake->len < enough && !self->recoder.ended)
		return 0;

	/* The bytes after an invalid one may be a delimiter or a line ending. */
	valid_len = pg_encoding_verifymbchar(self->encoding.id, intake->next,
										 (int) intake->len);
	return sc_bad_char_write(intake, Max(valid_len, 1), dest);
}

static size_t
convert_step(ScRecoder *recoder, char *dest, size_t room)
{
	Transcoder *self = (Transcoder *) recoder;
	ScReadBuffer *intake = &recoder->intake;
	size_t len = Min(intake->len, (room - 1) / MAX_CONVERSION_GROWTH);
	int used;

	/*
	 * Some pairs of characters become one.  Cutting the last character short
	 * keeps the function from converting it without having seen the next.
	 */
	if ((len < intake->len || !recoder->ended) &&
		IS_HIGHBIT_SET(intake->next[len - 1]))
		len--;

	used = convert(&self->encoding, intake->next, len, dest, room, true);
	if (used == 0)
		return mark_bad_char_or_wait(self, MAX_CONVERSION_INPUT_LENGTH, dest);
	sc_read_buffer_skip(intake, used);
	return strlen(dest);
}

static size_t
verify_step(ScRecoder *recoder, char *dest, size_t room)
{
	Transcoder *self = (Transcoder *) recoder;
	ScReadBuffer *intake = &recoder->intake;
	int id = self->encoding.id;
	int len = pg_encoding_verifymbstr(id, intake->next,
									  (int) Min(intake->len, room));

	if (len == 0)
		return mark_bad_char_or_wait(self, pg_encoding_max_length(id), dest);
	memcpy(dest, intake->next, len);
	sc_read_buffer_skip(intake, len);
	return len;
}

static ScStream *
stack_transcoder(const ScEncoding *encoding, ScStream *upstream,
				 ScRecodeStep step)
{
	Transcoder *self = palloc(sizeof(Transcoder));

	sc_recoder_init(&self->recoder, upstream, step);
	self->recoder.stream.backend_only = true;
	self->encoding = *encoding;
	return &self->recoder.stream;
}

/* Ask the conversion function about each byte once. */
static ScStream *
stack_charset(const ScEncoding *encoding, ScStream *upstream)
{
	ScCharset *charset = palloc(sizeof(ScCharset));

	sc_charset_init(charset, upstream);
	for (int c = HIGHBIT; c <= PG_UINT8_MAX; c++)
	{
		ScCharsetEntry *entry = &charset->entries[c];
		char byte = (char) c;
		char result[MAX_CONVERSION_GROWTH + 1];

		if (convert(encoding, &byte, 1, result, sizeof(result), true) == 1)
		{
			entry->len = strlen(result);
			memcpy(entry->bytes, result, entry->len);
		}
	}
	return &charset->recoder.stream;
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
sc_encoding_stack(ScEncoding *encoding, ScStream *upstream,
				  ScValidation *validation)
{
	bool converts = OidIsValid(encoding->conversion);
	bool single_byte = pg_encoding_max_length(encoding->id) == 1;

	*validation = SC_VALIDATE_NUL;
	if (!converts && encoding->id == PG_UTF8)
	{
		*validation = SC_VALIDATE_UTF8;
		return upstream;
	}
	if (!converts && single_byte)
		return upstream;

	encoding->marks_bad_chars = true;
	if (!converts)
		return stack_transcoder(encoding, upstream, verify_step);

	/* Only built-in functions are known to go by the byte and keep ASCII. */
	if (single_byte && encoding->conversion < FirstGenbkiObjectId)
		return stack_charset(encoding, upstream);
	return stack_transcoder(encoding, upstream, convert_step);
}

/* What the bytes at a bad character suggest, or NULL. */
static const char *
guess_cause(int id, const char *bytes, int len)
{
	if (len >= 4 && (memcmp(bytes, "\xff\xfe\0\0", 4) == 0 ||
					 memcmp(bytes, "\0\0\xfe\xff", 4) == 0))
		return "The input looks like UTF-32, which the ENCODING option cannot "
			   "name. Convert it to UTF-8.";
	if (bytes[0] == '\0')
	{
		if (len < 3 || bytes[1] == '\0' || bytes[2] != '\0')
			return NULL;
		return "The input looks like UTF-16 without a byte-order mark, which "
			   "the ENCODING option cannot name. Save it with a mark, or as "
			   "UTF-8.";
	}
	if (id == PG_UTF8 && pg_encoding_verifymbchar(id, bytes, len) < 0)
		return "The input is not UTF-8. If it is Windows-1252, as files from "
			   "Excel often are, add the option ENCODING 'WIN1252'.";
	return NULL;
}

static void
add_hint(void *hint)
{
	if (hint != NULL)
		errhint("%s", (const char *) hint);
}

void
sc_encoding_raise(const ScEncoding *encoding, const char *bytes, int len,
				  bool with_hint)
{
	ErrorContextCallback callback = {.previous = error_context_stack,
									 .callback = add_hint};
	char scratch[SC_RECODE_MIN_ROOM];

	if (with_hint)
		callback.arg = (void *) guess_cause(encoding->id, bytes, len);
	error_context_stack = &callback;

	if (OidIsValid(encoding->conversion))
		(void) convert(encoding, bytes, len, scratch, sizeof(scratch), false);
	report_invalid_encoding(encoding->id, bytes, len);
}

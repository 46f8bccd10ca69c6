/*-------------------------------------------------------------------------
 *
 * field.h
 *	  From a field as it stands in a record to the value that it holds.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_DELIMITED_FIELD_H
#define SC_SYNTAX_DELIMITED_FIELD_H

#include "syntax/layout.h"

#define SC_UTF8_MARK "\xEF\xBB\xBF"

/* A string that stands for NULL or for a default. */
typedef ScText ScMarker;

/* This is ScLayout.rules for a delimited file. */
typedef struct ScFieldRules
{
	const ScKernel *kernel;
	const ScDialect *dialect;

	ScMarker *nulls;
	int nnulls;
	ScMarker default_marker; /* its data is NULL if there is none */

	/*
	 * Most fields are no marker, and one test should tell so.  Testing the
	 * first byte or the length alone would be a branch that is hard to
	 * predict.  So for each first byte, this has sc_length_bit() of each
	 * length at which a raw field may be a marker.
	 */
	uint64_t marker_lengths[256];

	/*
	 * A line that starts with one of these bytes may be an end marker, JSON,
	 * or the header over again.
	 */
	bool notable_start[256];
	ScText header; /* the header line, if its repetition is to be noticed */

	/* The length of a line of bare delimiters, if that is to be noticed */
	size_t bare_len;

	bool backslash_escapes;
	bool skip_empty_rows;
	bool mixed_endings; /* may LF and CRLF take turns? */
	bool watches_json;	/* is a line with "{" and a backslash to be noticed? */
	bool csv_marker;	/* does a CSV line of \. end the data? */
} ScFieldRules;

static inline uint64_t
sc_length_bit(size_t len)
{
	return (uint64_t) 1 << (len % 64);
}

static inline bool
sc_may_be_marker(const ScFieldRules *rules, ScText raw)
{
	return (rules->marker_lengths[(uint8_t) raw.data[0]] &
			sc_length_bit(raw.len)) != 0;
}

static inline bool
sc_is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool
sc_is_marker(const ScMarker *marker, ScText text)
{
	return marker->len == text.len && marker->data != NULL &&
		   (text.len == 0 || memcmp(marker->data, text.data, text.len) == 0);
}

static inline bool
sc_is_null_marker(const ScFieldRules *rules, ScText text)
{
	for (int i = 0; i < rules->nnulls; i++)
	{
		if (sc_is_marker(&rules->nulls[i], text))
			return true;
	}
	return false;
}

/* A field as it stands in the record. */
static inline ScText
sc_field_raw(const ScDialect *dialect, const ScRecordView *record,
			 uint32_t index)
{
	uint32_t end = record->fields[index] & SC_FIELD_OFFSET;
	uint32_t start = index == 0
						 ? record->start
						 : (record->fields[index - 1] & SC_FIELD_OFFSET) +
							   dialect->delimiter_len;

	return (ScText){record->text + start, end - start};
}

/* Drop the blanks around a raw field, except one that is escaped. */
static inline ScText
sc_trim(ScText raw, bool has_escapes)
{
	size_t backslashes = 0;
	size_t untrimmed;

	while (raw.len > 0 && sc_is_blank(raw.data[0]))
	{
		raw.data++;
		raw.len--;
	}
	untrimmed = raw.len;
	while (raw.len > 0 && sc_is_blank(raw.data[raw.len - 1]))
		raw.len--;

	if (has_escapes && raw.len < untrimmed)
	{
		while (backslashes < raw.len &&
			   raw.data[raw.len - backslashes - 1] == '\\')
			backslashes++;
		raw.len += backslashes % 2;
	}
	return raw;
}

/*
 * unescape.c: decode a CSV field that has backslash escapes into dest, and
 * return the value's length.  *suspect is set if that holds a NUL.
 */
extern size_t sc_unescape_csv(const ScDialect *dialect, ScText field,
							  char *dest, bool *suspect);

/*
 * Say what a field stands for, and turn *text from its raw form into its
 * value.  That may be put in scratch, which has room for the raw form.
 * "column" is NULL for a field that goes to none.
 */
static SC_ALWAYS_INLINE ScFieldKind
sc_field_decode(const ScFieldRules *rules, const ScColumn *column,
				ScField field, ScText *text, char *scratch)
{
	const ScDialect *dialect = rules->dialect;
	bool suspect = false;

	if (dialect->trim)
		*text = sc_trim(*text, dialect->protection == SC_PROTECT_BACKSLASH ||
								   rules->backslash_escapes);

	if (sc_may_be_marker(rules, *text))
	{
		if (sc_is_null_marker(rules, *text))
			return column != NULL && column->force_not_null ? SC_FIELD_VALUE
															: SC_FIELD_NULL;
		if (column != NULL && sc_is_marker(&rules->default_marker, *text))
			return SC_FIELD_DEFAULT;
	}

	/* The backslashes were masked, so the kernel has not flagged them. */
	if (sc_unlikely(rules->backslash_escapes) &&
		memchr(text->data, '\\', text->len) != NULL)
		*text = (ScText){scratch,
						 sc_unescape_csv(dialect, *text, scratch, &suspect)};
	else if (!(field & SC_FIELD_ENCODED))
		return SC_FIELD_VALUE;
	else if (!(field & SC_FIELD_INTRICATE))
		*text = (ScText){text->data + 1, text->len - 2};
	else if (dialect->protection == SC_PROTECT_BACKSLASH)
		*text = (ScText){scratch,
						 rules->kernel->unescape(text->data, text->len,
												 scratch, &suspect)};
	else
		*text = (ScText){scratch, rules->kernel->unquote(dialect, text->data,
														 text->len, scratch)};

	if (column != NULL && column->force_null &&
		sc_is_null_marker(rules, *text))
		return SC_FIELD_NULL;
	return suspect ? SC_FIELD_SUSPECT : SC_FIELD_VALUE;
}

/* A record's flags, with SC_RECORD_CRLF set if its ending is the wrong one. */
static inline uint32_t
sc_unexpected_flags(const ScFieldRules *rules, const ScBatch *batch,
					const ScRecordView *record)
{
	if (rules->mixed_endings)
		return record->flags & ~SC_RECORD_CRLF;
	return record->flags ^
		   (batch->ending == SC_ENDING_CRLF ? SC_RECORD_CRLF : 0);
}

/* Is every field empty, or (if "blank") made of spaces and tabs? */
static inline bool
sc_record_is_empty(const ScDialect *dialect, const ScRecordView *record,
				   bool blank)
{
	for (uint32_t i = 0; i < record->nfields; i++)
	{
		ScText raw = sc_field_raw(dialect, record, i);

		if ((blank ? sc_trim(raw, false) : raw).len > 0)
			return false;
	}
	return true;
}

/* Is the record the header line again, as where files have been joined? */
static inline bool
sc_repeats_header(const ScFieldRules *rules, const ScRecordView *record)
{
	ScText line = {record->text + record->start, record->end - record->start};

	if (line.len == rules->header.len + strlen(SC_UTF8_MARK) &&
		memcmp(line.data, SC_UTF8_MARK, strlen(SC_UTF8_MARK)) == 0)
		line = (ScText){line.data + strlen(SC_UTF8_MARK), rules->header.len};
	return sc_is_marker(&rules->header, line);
}

/* build.c: the ScTupleBuilder. */
extern void sc_delimited_build(const ScLayout *layout, ScBatch *batch,
							   size_t budget);

#endif /* SC_SYNTAX_DELIMITED_FIELD_H */

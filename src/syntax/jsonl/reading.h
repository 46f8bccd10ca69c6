/*-------------------------------------------------------------------------
 *
 * reading.h
 *	  What the pure and the backend's side of reading JSON lines share.
 *
 * A value is loaded as jsonb_populate_record() would load it.  For most values
 * that function calls the column's input function with an obvious text, and
 * sc_jsonl_input_text() finds that text without making a jsonb.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_JSONL_READING_H
#define SC_SYNTAX_JSONL_READING_H

#include "syntax/chunker.h"
#include "syntax/jsonl/keys.h"
#include "value/json/scan.h"

/*
 * The builder sets these among a record's flags.  The first three spare the
 * backend a second walk over the line.
 *
 * The tuple lacks nothing but the defaults of missing keys, as is usual with a
 * serial column.  Each NULL in it is either such a key, if its column has a
 * default, or meant as NULL.
 */
#define SC_RECORD_ONLY_DEFAULTS 0x10000
/* The line has a key for every column that may have one. */
#define SC_RECORD_ALL_KEYS 0x20000
/* It has none for any column that is NULL in the tuple. */
#define SC_RECORD_NULLS_ABSENT 0x40000
/* It has a key that is not in the table of keys. */
#define SC_RECORD_NEW_KEY 0x80000

#define SC_BUILDER_FLAGS                                                      \
	(SC_RECORD_ONLY_DEFAULTS | SC_RECORD_ALL_KEYS | SC_RECORD_NULLS_ABSENT |  \
	 SC_RECORD_NEW_KEY)

/* The kinds of columns that take JSON values in different ways. */
typedef enum ScJsonTarget
{
	SC_TARGET_OTHER,
	SC_TARGET_DECIMAL, /* numeric and the floats, which read exponents */
	SC_TARGET_JSON,
	SC_TARGET_JSONB,
	SC_TARGET_ARRAY,
	SC_TARGET_COMPOSITE
} ScJsonTarget;

typedef struct ScJsonlField
{
	ScJsonTarget target;
	ScJsonTarget element; /* for SC_TARGET_ARRAY */

	/*
	 * Does the column read numbers with another decimal separator?  That is
	 * meant for strings, since a JSON number always has a point.
	 */
	bool has_other_point;
} ScJsonlField;

/* This is ScLayout.rules. */
typedef struct ScJsonlRules
{
	ScJsonSettings json;
	bool whole_lines; /* is each line the value of the only field? */
	ScKeyTable *keys;
	ScJsonlField *fields;
	bool requires_keys; /* is a line bad unless it has one for each column? */
	bool is_spelled;	/* has an option changed either of the next two? */
	ScText point;		/* the decimal separator */
	ScText *null_words; /* the strings that stand for NULL */
	int nnull_words;
} ScJsonlRules;

/* This is an ScTupleBuilder. */
extern void sc_jsonl_build(const ScLayout *layout, ScBatch *batch,
						   size_t budget);

static inline ScText
sc_jsonl_line(const ScRecordView *record)
{
	return (ScText){record->text + record->start, record->end - record->start};
}

/*
 * What a string stands for.  It lies in the line, or in "scratch", which has
 * room for the string.  Its data is NULL if only the server can tell.
 */
static SC_ALWAYS_INLINE ScText
sc_jsonl_string_text(const ScJsonSettings *settings, ScJsonValue string,
					 char *scratch)
{
	const char *end;

	if (sc_likely(string.kind == SC_JSON_STRING))
		return (ScText){string.text, string.len};
	end = sc_json_unescape(string.text, string.len, settings->utf8, scratch);
	return end == NULL ? (ScText){NULL, 0} : (ScText){scratch, end - scratch};
}

static inline bool
sc_jsonl_is_number(ScJsonKind kind)
{
	return kind == SC_JSON_NUMBER || kind == SC_JSON_SCIENTIFIC;
}

static inline bool
sc_jsonl_is_null_word(const ScJsonlRules *rules, ScText text)
{
	for (int i = 0; text.data != NULL && i < rules->nnull_words; i++)
	{
		if (rules->null_words[i].len == text.len &&
			memcmp(rules->null_words[i].data, text.data, text.len) == 0)
			return true;
	}
	return false;
}

/* Does a number start with a minus sign, and have no digit but zeroes? */
static inline bool
sc_is_minus_zero(ScJsonValue number)
{
	size_t i = 1;

	if (sc_likely(sc_load(number.text, 2) != sc_load("-0", 2)))
		return false;
	while (i < number.len && (number.text[i] == '0' || number.text[i] == '.'))
		i++;
	return i == number.len || !sc_is_digit(number.text[i]);
}

/*
 * The text for a column's input function, given a value other than null.  It
 * lies in the line, or in "scratch", which has room for the value.  Its data
 * is NULL if the value has to become a jsonb first.
 */
static SC_ALWAYS_INLINE ScText
sc_jsonl_input_text(const ScJsonSettings *settings, ScJsonTarget target,
					ScJsonValue value, char *scratch)
{
	const ScText none = {NULL, 0};

	if (target == SC_TARGET_JSONB)
	{
		value = sc_json_with_quotes(value);
		return (ScText){value.text, value.len};
	}
	if (target == SC_TARGET_JSON)
		return none;
	if (sc_json_is_string(value.kind))
		return sc_jsonl_string_text(settings, value, scratch);
	if (target == SC_TARGET_ARRAY || target == SC_TARGET_COMPOSITE)
		return none;

	/* A numeric prints as it was written, but for an exponent and -0. */
	if (value.kind == SC_JSON_NUMBER ||
		(value.kind == SC_JSON_SCIENTIFIC && target == SC_TARGET_DECIMAL))
	{
		if (sc_unlikely(value.len > SC_DECIMAL_MAX_LEN))
			return none;
		if (sc_unlikely(sc_is_minus_zero(value)))
			return (ScText){value.text + 1, value.len - 1};
		return (ScText){value.text, value.len};
	}
	if (value.kind == SC_JSON_TRUE || value.kind == SC_JSON_FALSE)
		return (ScText){value.text, value.len};
	return none;
}

#endif /* SC_SYNTAX_JSONL_READING_H */

/*-------------------------------------------------------------------------
 *
 * layout.h
 *	  How a record's fields become a table's columns.
 *
 * A layout is fixed before the first row, and then shared between threads.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_LAYOUT_H
#define SC_LAYOUT_H

#include "syntax/batch.h"
#include "value/value.h"

#define SC_NO_FIELD UINT32_MAX

typedef struct ScMarker
{
	const char *text;
	size_t len;
} ScMarker;

typedef struct ScColumn
{
	uint32_t field; /* its place in a record, or SC_NO_FIELD */
	bool force_null;
	bool force_not_null;
	bool varwidth;
	bool null_is_plain; /* is NULL stored without asking the type? */
	ScValueType type;
} ScColumn;

typedef struct ScLayout
{
	const ScKernel *kernel;
	const ScDialect *dialect;

	ScColumn *columns; /* all of the table's, in its order */
	int ncolumns;
	int varwidth_columns;
	bool in_order;	  /* are fields and columns one to one, in order? */
	uint32_t nfields; /* in a well-formed record */
	size_t slack;	  /* the sum of the columns' */

	bool grows; /* has any column a growing parser? */

	ScMarker *nulls;
	int nnulls;
	ScMarker default_marker; /* its text is NULL if there is none */

	/*
	 * By a raw field's first byte, the lengths at which it may be one of
	 * those, as sc_length_bit().  Either alone would be a branch that is hard
	 * to predict.
	 */
	uint64_t marker_lengths[256];

	size_t max_line_size;
	bool has_defaults; /* does every row need the backend? */

	bool skip_empty_rows;
	bool mixed_endings;
	bool csv_marker; /* does a CSV line of \. end the data? */
} ScLayout;

typedef enum ScFieldKind
{
	SC_FIELD_VALUE,
	SC_FIELD_SUSPECT, /* a value whose escapes may have broken its encoding */
	SC_FIELD_NULL,
	SC_FIELD_DEFAULT
} ScFieldKind;

typedef struct ScText
{
	const char *data;
	size_t len;
} ScText;

static inline uint64_t
sc_length_bit(size_t len)
{
	return (uint64_t) 1 << (len % 64);
}

static inline bool
sc_may_be_marker(const ScLayout *layout, ScText raw)
{
	return (layout->marker_lengths[(uint8_t) raw.data[0]] &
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
	return marker->len == text.len && marker->text != NULL &&
		   (text.len == 0 || memcmp(marker->text, text.data, text.len) == 0);
}

static inline bool
sc_is_null_marker(const ScLayout *layout, ScText text)
{
	for (int i = 0; i < layout->nnulls; i++)
	{
		if (sc_is_marker(&layout->nulls[i], text))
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
sc_field_trim(const ScDialect *dialect, ScText raw)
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

	if (dialect->protection == SC_PROTECT_BACKSLASH && raw.len < untrimmed)
	{
		while (backslashes < raw.len &&
			   raw.data[raw.len - backslashes - 1] == '\\')
			backslashes++;
		raw.len += backslashes % 2;
	}
	return raw;
}

/*
 * Say what a field stands for, and turn *text from its raw form into its
 * value.  That may be put in scratch, which has room for the raw form.
 * "column" is NULL for a field that goes to none.
 */
static SC_ALWAYS_INLINE ScFieldKind
sc_field_decode(const ScLayout *layout, const ScColumn *column, ScField field,
				ScText *text, char *scratch)
{
	const ScDialect *dialect = layout->dialect;
	bool suspect = false;

	if (dialect->trim)
		*text = sc_field_trim(dialect, *text);

	if (sc_may_be_marker(layout, *text))
	{
		if (sc_is_null_marker(layout, *text))
			return column != NULL && column->force_not_null ? SC_FIELD_VALUE
															: SC_FIELD_NULL;
		if (column != NULL && sc_is_marker(&layout->default_marker, *text))
			return SC_FIELD_DEFAULT;
	}
	if (!(field & SC_FIELD_ENCODED))
		return SC_FIELD_VALUE;

	if (!(field & SC_FIELD_INTRICATE))
		*text = (ScText){text->data + 1, text->len - 2};
	else if (dialect->protection == SC_PROTECT_BACKSLASH)
		*text = (ScText){scratch,
						 layout->kernel->unescape(text->data, text->len,
												  scratch, &suspect)};
	else
		*text = (ScText){scratch, layout->kernel->unquote(dialect, text->data,
														  text->len, scratch)};

	if (column != NULL && column->force_null &&
		sc_is_null_marker(layout, *text))
		return SC_FIELD_NULL;
	return suspect ? SC_FIELD_SUSPECT : SC_FIELD_VALUE;
}

/* A record's flags, with SC_RECORD_CRLF set if its ending is the wrong one. */
static inline uint32_t
sc_unexpected_flags(const ScLayout *layout, const ScBatch *batch,
					const ScRecordView *record)
{
	if (layout->mixed_endings)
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

		if ((blank ? sc_field_trim(dialect, raw) : raw).len > 0)
			return false;
	}
	return true;
}

/*
 * tuple.c: build the next window of a batch's rows, in about "budget" bytes.
 * This overwrites the tuples of the last window.
 */
extern void sc_build_tuples(const ScLayout *layout, ScBatch *batch,
							size_t budget);

#endif /* SC_LAYOUT_H */

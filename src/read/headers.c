/*-------------------------------------------------------------------------
 *
 * headers.c
 *	  What the reader remembers of its sources' headers, and of their form.
 *
 * Where fields go to columns by position, the header is only skipped.  Yet it
 * is the one sign that a file of a set has its fields in another order, or
 * starts with a row.  So the headers of a set must agree.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "read/internal.h"
#include "syntax/names.h"

/* The ways of saving one header differ in these, and in letter case. */
#define IGNORED " _\"'\r\n"
#define DELIMITERS ",;|\t"

/* The next byte that counts, or -1 at the end. */
static int
next_significant(ScText *header)
{
	while (header->len > 0)
	{
		unsigned char byte = (unsigned char) *header->data++;

		header->len--;
		if (strchr(IGNORED, byte) == NULL)
			return strchr(DELIMITERS, byte) != NULL ? ','
													: pg_ascii_tolower(byte);
	}
	return -1;
}

static bool
say_the_same(ScText a, ScText b)
{
	int byte;

	do
	{
		byte = next_significant(&a);
		if (byte != next_significant(&b))
			return false;
	} while (byte >= 0);
	return true;
}

static ScText
text_of(const bytea *header)
{
	return (ScText){VARDATA(header), VARSIZE(header) - VARHDRSZ};
}

/* Sources that come before this one agree, so the nearest will do. */
static void
compare_with_earlier(const ScReader *reader)
{
	int number = reader->source.number;
	const bytea *earlier = reader->target->earlier_header;
	const char *file = reader->target->earlier_file;
	ScText shown;

	for (int i = number - 1; i >= 0; i--)
	{
		if (reader->by_source[i].form.header != NULL)
		{
			earlier = reader->by_source[i].form.header;
			file = sc_source_spec(reader, i)->name;
			break;
		}
	}
	if (earlier == NULL ||
		say_the_same(text_of(earlier),
					 text_of(reader->by_source[number].form.header)))
		return;

	shown = text_of(earlier);
	while (shown.len > 0 && strchr("\r\n", shown.data[shown.len - 1]) != NULL)
		shown.len--;
	ereport(
		ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
		errmsg("header of file \"%s\" differs from that of file \"%s\"",
			   sc_valid_text(sc_source_spec(reader, number)->name),
			   sc_valid_text(file)),
		errdetail("The earlier header is \"%s\".",
				  sc_valid_text(sc_shown_text(shown.data, shown.len))),
		errhint(
			"Use match_by 'name' if the files have their fields in different orders, or match_by 'position' to skip the headers unread. Load a file without a header on its own."));
}

void
sc_keep_header(ScReader *reader, ScText header)
{
	int number = reader->source.number;
	ScRowForm *form = &reader->by_source[number].form;
	const bytea *last = number > 0 ? reader->by_source[number - 1].form.header
								   : NULL;
	bytea *copy;

	/* Ten thousand files with one header share one copy of it. */
	if (last != NULL && text_of(last).len == header.len &&
		memcmp(VARDATA(last), header.data, header.len) == 0)
	{
		form->header = last;
		return;
	}

	copy = MemoryContextAlloc(reader->context, VARHDRSZ + header.len);
	SET_VARSIZE(copy, VARHDRSZ + header.len);
	memcpy(VARDATA(copy), header.data, header.len);
	form->header = copy;
}

void
sc_note_header(ScReader *reader, const ScLineRef *line)
{
	const ScFileSpec *file = reader->spec->file;
	const ScSourceSpec *source = sc_source_spec(reader, reader->source.number);
	ScRecordView record = sc_line_record(line);
	size_t next = line->batch->split.records[line->index].next;
	bool is_of_set = source->one_of_many || source->must_not_change;

	/* A header can be as long as any line, so it is not copied in vain. */
	if (is_of_set || reader->sink != NULL)
		sc_keep_header(reader, (ScText){record.text + record.start,
										next - record.start});
	if (is_of_set && !file->match_by_name && !file->header_match &&
		!file->any_headers && !file->strict)
		compare_with_earlier(reader);
}

void
sc_note_form(ScReader *reader)
{
	const ScReadTarget *target = reader->target;
	const ScParser *parser = reader->source.parser;
	ScRowForm *form = &reader->by_source[reader->source.number].form;
	int width = list_length(parser->attnums);
	MemoryContext old;

	/* A header shows which of the last columns have fields.  A row does not.
	 */
	form->delimiter = parser->detected_delimiter;
	form->column_list = NIL;
	if (reader->sink == NULL ||
		(!target->listed &&
		 (form->header != NULL || width == list_length(target->attnums))))
		return;

	old = MemoryContextSwitchTo(reader->context);
	if (list_length(reader->column_list) != width)
	{
		reader->column_list = NIL;
		for (int i = 0; i < width; i++)
			reader->column_list =
				lappend(reader->column_list,
						makeString(pstrdup(sc_parser_column_name(
							parser, list_nth_int(parser->attnums, i)))));
	}
	form->column_list = reader->column_list;
	MemoryContextSwitchTo(old);
}

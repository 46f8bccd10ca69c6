/*-------------------------------------------------------------------------
 *
 * headers.c
 *	  What the reader remembers of its sources' headers.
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

/* The ways of saving one header differ in these, and in letter case. */
#define IGNORED " _\"'"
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

static void
compare_with_first(ScReader *reader, ScText header)
{
	ScText *first = &reader->first_header;
	int number = reader->source.number;

	if (first->data == NULL)
	{
		*first =
			(ScText){memcpy(MemoryContextAlloc(reader->context, header.len),
							header.data, header.len),
					 header.len};
		reader->first_header_source = number;
	}
	else if (!say_the_same(*first, header))
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("header of file \"%s\" differs from that of file \"%s\"",
				   sc_valid_text(sc_source_spec(reader, number)->name),
				   sc_valid_text(
					   sc_source_spec(reader, reader->first_header_source)
						   ->name)),
			errdetail("The earlier header is \"%s\".",
					  sc_shown_text(first->data, first->len)),
			errhint(
				"Use match_by 'name' if the files have their fields in different orders, or match_by 'position' to skip the headers unread. Load a file without a header on its own."));
}

void
sc_keep_header(ScReader *reader, ScText header)
{
	int number = reader->source.number;
	const bytea *last = number > 0 ? reader->by_source[number - 1].header
								   : NULL;
	bytea *copy;

	if (reader->sink == NULL)
		return;

	/* Ten thousand files with one header share one copy of it. */
	if (last != NULL && VARSIZE(last) - VARHDRSZ == header.len &&
		memcmp(VARDATA(last), header.data, header.len) == 0)
	{
		reader->by_source[number].header = last;
		return;
	}

	copy = MemoryContextAlloc(reader->context, VARHDRSZ + header.len);
	SET_VARSIZE(copy, VARHDRSZ + header.len);
	memcpy(VARDATA(copy), header.data, header.len);
	reader->by_source[number].header = copy;
}

void
sc_note_header(ScReader *reader, const ScLineRef *line)
{
	const ScFileSpec *file = reader->spec->file;
	ScRecordView record = sc_line_record(line);
	const char *start = record.text + record.start;
	size_t next = line->batch->split.records[line->index].next;

	if (sc_source_spec(reader, reader->source.number)->one_of_many &&
		!file->match_by_name && !file->header_match && !file->any_headers)
		compare_with_first(reader, (ScText){start, record.end - record.start});
	sc_keep_header(reader, (ScText){start, next - record.start});
}

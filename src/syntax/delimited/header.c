/*-------------------------------------------------------------------------
 *
 * header.c
 *	  The header line, and which column each field goes to.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "syntax/delimited/parser.h"
#include "syntax/names.h"

/*
 * Each field of a header costs some memory and time, so there is a limit.  It
 * is six times the width of a spreadsheet, and sixty times that of a table.
 */
#define MOST_HEADER_FIELDS 100000

/* A longer one is not worth its copy, only for the sake of a warning. */
#define LONGEST_WATCHED_HEADER 65536

static uint32
count_fields(const ScLineRef *header)
{
	StaticAssertStmt(MOST_HEADER_FIELDS <= SC_KEPT_FIELDS,
					 "the names in a header could be merged");

	return sc_line_record(header).nfields +
		   (header->index == 0 ? header->batch->dropped_fields : 0);
}

/* The fields of the header line, NULL for those that read as NULL. */
static List *
header_names(const ScDelimited *self, const ScLineRef *header)
{
	ScRecordView record = sc_line_record(header);
	List *names = NIL;

	if (record.nfields > MOST_HEADER_FIELDS)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("header line%s has %u fields, but at most %d are allowed",
				   self->base.of_file, count_fields(header),
				   MOST_HEADER_FIELDS),
			errhint("Check the delimiter and the line endings."));

	for (uint32 i = 0; i < record.nfields; i++)
	{
		char *name;
		ScFieldKind kind = sc_delimited_field(self, &record, i, NULL, &name);

		if (kind == SC_FIELD_NULL && !self->base.spec->match_by_name)
			name = NULL;
		names = lappend(names, name);
	}
	sc_delimited_check_quotes(self, header);
	return names;
}

static void
check_field_count(const ScParser *parser, int count)
{
	if (count != list_length(parser->attnums))
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg(
				"wrong number of fields in header line%s: got %d, expected %d",
				parser->of_file, count, list_length(parser->attnums)));
}

static void
match_exactly(const ScParser *parser, List *names)
{
	check_field_count(parser, list_length(names));

	for (int i = 0; i < list_length(names); i++)
	{
		char *name = list_nth(names, i);
		const char *expected =
			sc_parser_column_name(parser, list_nth_int(parser->attnums, i));

		if (name == NULL)
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg(
					"column name mismatch in header line field %d%s: got null value (\"%s\"), expected \"%s\"",
					i + 1, parser->of_file, parser->spec->null_string,
					expected));
		if (strncmp(name, expected, NAMEDATALEN) != 0)
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg(
					"column name mismatch in header line field %d%s: got \"%s\", expected \"%s\"",
					i + 1, parser->of_file, sc_clip_name(name), expected));
	}
}

/* Have the tuple builder flag any line that is the same as the header. */
static void
watch_for_header(ScDelimited *self, const ScLineRef *header)
{
	const ScFileSpec *spec = self->base.spec;
	ScRecordView record = sc_line_record(header);
	size_t len = record.end - record.start;
	char *copy;

	if (len == 0 || (!spec->skip_repeated_header &&
					 (spec->strict || len > LONGEST_WATCHED_HEADER)))
		return;

	copy = memcpy(palloc(len), record.text + record.start, len);
	self->rules.header = (ScText){copy, len};
	self->rules.notable_start[(uint8) copy[0]] = true;
	self->rules.notable_start[(uint8) SC_UTF8_MARK[0]] = true;
}

void
sc_delimited_header(ScParser *parser, const ScLineRef *header)
{
	ScDelimited *self = sc_delimited(parser);

	if (header != NULL)
		watch_for_header(self, header);
	if (!parser->spec->header_match)
		return;

	if (header != NULL)
	{
		/* The count alone refuses a huge header, as it would in core. */
		if (count_fields(header) > MOST_HEADER_FIELDS)
			check_field_count(parser, (int) count_fields(header));
		match_exactly(parser, header_names(self, header));
		return;
	}

	/* Core takes the end of input for an empty line. */
	parser->place->show_line = true;
	match_exactly(parser, list_make1(parser->spec->null_string[0] == '\0'
										 ? NULL
										 : pstrdup("")));
}

static bool
takes_any_text(const ScDelimited *self, List *mapping)
{
	for (int i = 0; i < list_length(mapping); i++)
	{
		int attnum = list_nth_int(mapping, i);

		if (attnum != InvalidAttrNumber &&
			self->types[attnum - 1].category != TYPCATEGORY_STRING)
			return false;
	}
	return true;
}

List *
sc_delimited_bind(ScParser *parser, const ScLineRef *header)
{
	ScDelimited *self = sc_delimited(parser);
	List *mapping = parser->attnums;

	/* Empty input names no column, and has no row either. */
	if (parser->spec->match_by_name)
		mapping = header == NULL
					  ? NIL
					  : sc_match_names(parser, header_names(self, header));

	self->nfields = list_length(mapping);
	self->takes_any_text = takes_any_text(self, mapping);
	sc_delimited_watch_for_bare_rows(self);

	self->rules.watches_json = self->nfields == 1 && !sc_is_csv(self) &&
							   !parser->spec->strict;
	self->rules.notable_start['{'] |= self->rules.watches_json;
	return mapping;
}

/*-------------------------------------------------------------------------
 *
 * header.c
 *	  The header line, and which column each field goes to.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/formatting.h"

#include "syntax/delimited/parser.h"

/*
 * Each field of a header costs some memory and time, so there is a limit.  It
 * is six times the width of a spreadsheet, and sixty times that of a table.
 */
#define MOST_HEADER_FIELDS 100000

/* A message shows no more names than this, and no more bytes of each. */
#define MOST_NAMES_SHOWN 50
#define SHOWN_NAME_BYTES 200

/* This may change the name, which is of no further use. */
static const char *
clip_name(char *name)
{
	int len = (int) strnlen(name, SHOWN_NAME_BYTES + strlen("...") + 1);

	if (len > (int) (SHOWN_NAME_BYTES + strlen("...")))
		strlcpy(name + pg_mbcliplen(name, len, SHOWN_NAME_BYTES), "...",
				sizeof("..."));
	return name;
}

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
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("header line has %u fields, but at most %d are allowed",
					   count_fields(header), MOST_HEADER_FIELDS),
				errhint("Check the delimiter and the line endings."));

	for (uint32 i = 0; i < record.nfields; i++)
	{
		char *name;
		ScFieldKind kind = sc_delimited_field(self, &record, i, NULL, &name);

		if (kind == SC_FIELD_NULL && !self->base.spec->match_by_name)
			name = NULL;
		names = lappend(names, name);
	}
	sc_delimited_check_quotes(self);
	return names;
}

static const char *
column_name(const ScParser *parser, int attnum)
{
	return NameStr(TupleDescAttr(parser->desc, attnum - 1)->attname);
}

static void
check_field_count(const ScParser *parser, int count)
{
	if (count != list_length(parser->attnums))
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg(
				"wrong number of fields in header line: got %d, expected %d",
				count, list_length(parser->attnums)));
}

static void
match_exactly(const ScParser *parser, List *names)
{
	check_field_count(parser, list_length(names));

	for (int i = 0; i < list_length(names); i++)
	{
		char *name = list_nth(names, i);
		const char *expected = column_name(parser,
										   list_nth_int(parser->attnums, i));

		if (name == NULL)
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg(
					"column name mismatch in header line field %d: got null value (\"%s\"), expected \"%s\"",
					i + 1, parser->spec->null_string, expected));
		if (strncmp(name, expected, NAMEDATALEN) != 0)
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg(
					"column name mismatch in header line field %d: got \"%s\", expected \"%s\"",
					i + 1, clip_name(name), expected));
	}
}

void
sc_delimited_header(ScParser *parser, const ScLineRef *header)
{
	ScDelimited *self = sc_delimited(parser);

	if (header != NULL)
	{
		ScRecordView record = sc_line_record(header);

		self->header = pnstrdup(record.text + record.start,
								Min(sc_line_row(header)->line_len,
									SC_HINT_SAMPLE));
	}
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

/* The ways in which names are compared, in order of preference. */
typedef enum Likeness
{
	SAME,
	SAME_BUT_SPACES,
	SAME_BUT_CASE
} Likeness;

static char *
normalise(const char *name, Likeness likeness)
{
	const ScDialect plain = {.protection = SC_PROTECT_NOTHING};
	ScText text = {name, strlen(name)};

	if (likeness != SAME)
		text = sc_field_trim(&plain, text);
	if (likeness == SAME_BUT_CASE)
		return str_tolower(text.data, text.len, DEFAULT_COLLATION_OID);
	return pnstrdup(text.data, text.len);
}

static void
raise_ambiguity(char *name)
{
	ereport(
		ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
		errmsg("header name \"%s\" is ambiguous", clip_name(name)),
		errhint(
			"Give each column one field, named exactly as the column is."));
}

/* Pair off the fields and columns that are still free and alike. */
static void
pair_names(const ScParser *parser, List *names, List *mapping,
		   Likeness likeness)
{
	List *free_columns = list_difference_int(parser->attnums, mapping);
	List *column_keys = NIL;

	for (int i = 0; i < list_length(free_columns); i++)
		column_keys = lappend(
			column_keys,
			normalise(column_name(parser, list_nth_int(free_columns, i)),
					  likeness));

	for (int field = 0; field < list_length(names); field++)
	{
		char *key;

		CHECK_FOR_INTERRUPTS();
		if (list_nth_int(mapping, field) != InvalidAttrNumber)
			continue;

		key = normalise(list_nth(names, field), likeness);
		for (int i = 0; i < list_length(free_columns); i++)
		{
			int attnum = list_nth_int(free_columns, i);

			if (strcmp(key, list_nth(column_keys, i)) != 0)
				continue;
			if (list_nth_int(mapping, field) != InvalidAttrNumber ||
				list_member_int(mapping, attnum))
				raise_ambiguity(list_nth(names, field));
			lfirst_int(list_nth_cell(mapping, field)) = attnum;
		}
		pfree(key);
	}
}

static bool
is_read_by_transform(const ScParser *parser, int field)
{
	for (int i = 0; i < list_length(parser->names_read); i++)
	{
		if (pg_strcasecmp(list_nth(parser->names_read, i),
						  list_nth(parser->field_names, field)) == 0)
			return true;
	}
	return false;
}

static void
tell_of_ignored_fields(const ScParser *parser, List *names, List *mapping)
{
	StringInfoData shown;
	int count = 0;

	initStringInfo(&shown);
	for (int i = 0; i < list_length(names); i++)
	{
		if (list_nth_int(mapping, i) == InvalidAttrNumber &&
			!is_read_by_transform(parser, i) && ++count <= MOST_NAMES_SHOWN)
			appendStringInfo(&shown, "%s\"%s\"", count > 1 ? ", " : "",
							 clip_name(list_nth(names, i)));
	}
	if (count > MOST_NAMES_SHOWN)
		appendStringInfo(&shown, " and %d more", count - MOST_NAMES_SHOWN);
	if (count > 0)
		ereport(NOTICE, errmsg("ignoring fields that match no column: %s",
							   shown.data));
}

List *
sc_delimited_bind(ScParser *parser, const ScLineRef *header)
{
	List *names;
	List *mapping = NIL;

	if (!parser->spec->match_by_name)
		return parser->attnums;

	/* Empty input names no column, and has no row either. */
	if (header == NULL)
		return NIL;

	names = header_names(sc_delimited(parser), header);
	for (int i = 0; i < list_length(names); i++)
	{
		mapping = lappend_int(mapping, InvalidAttrNumber);
		if (parser->computed != NIL)
			parser->field_names = lappend(parser->field_names,
										  normalise(list_nth(names, i),
													SAME_BUT_SPACES));
	}
	pair_names(parser, names, mapping, SAME);
	pair_names(parser, names, mapping, SAME_BUT_SPACES);
	pair_names(parser, names, mapping, SAME_BUT_CASE);

	if (parser->names_read == NIL &&
		list_length(list_difference_int(parser->attnums, mapping)) ==
			list_length(parser->attnums))
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("header line names no column of table \"%s\"",
				   parser->name),
			errhint(
				"Check the delimiter, and use HEADER n if the names are on line n."));

	tell_of_ignored_fields(parser, names, mapping);
	return mapping;
}

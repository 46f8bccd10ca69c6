/*-------------------------------------------------------------------------
 *
 * header.c
 *	  What comes before the rows: an unknown delimiter, title lines, the
 *	  header.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "miscadmin.h"
#include "utils/formatting.h"
#include "utils/rel.h"

#include "syntax/delimited/detect.h"
#include "read/reader.h"
#include "statement/dialect.h"

static ScDetection
look_for_delimiter(ScReader *reader, bool at_end, char *delimiter)
{
	const ScOptions *options = reader->options;
	ScChunker *chunker = &reader->pipeline.chunker;
	const char *text = chunker->leftover.data;
	size_t len = chunker->leftover_len;
	size_t sep_line = sc_detect_sep_line(text, len, delimiter);
	bool any_width = options->match_by_name || options->null_padding ||
					 options->ignore_extra;

	/* What looks like a whole line may yet be followed by its LF. */
	if (sep_line > 0 && sep_line == len && !at_end)
		return SC_DETECT_MORE;
	if (sep_line > 0)
	{
		sc_chunker_skip(chunker, sep_line);
		reader->lineno++;
		return SC_DETECT_FOUND;
	}

	return sc_detect_delimiter(&options->dialect, text, len, at_end,
							   Max(options->header_lines - 1, 0),
							   any_width ? 0
										 : list_length(reader->copy->attnums),
							   delimiter);
}

static void
detect_delimiter(ScReader *reader)
{
	ScChunker *chunker = &reader->pipeline.chunker;
	ScDetection detection = SC_DETECT_MORE;
	char delimiter = ',';
	size_t wanted = 1;

	reader->cstate->cur_lineno = 1;
	while (detection == SC_DETECT_MORE)
	{
		bool at_end = false;

		/* Doubling the sample keeps a long first line from costing much. */
		while (!at_end && chunker->leftover_len < wanted)
			at_end = !sc_reader_peek(reader) ||
					 chunker->leftover_len >
						 chunker->max_line_size + chunker->chunk_size;
		if (chunker->status == SC_READ_FAILED)
			sc_input_raise_failure(reader->input);

		detection = chunker->leftover_len == 0
						? SC_DETECT_FOUND
						: look_for_delimiter(reader, at_end, &delimiter);
		wanted = 2 * chunker->leftover_len;
	}

	if (detection == SC_DETECT_UNSURE)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("could not tell the delimiter from the first lines"),
			errdetail(
				"None of comma, semicolon, tab and pipe is the only one to fit."),
			errhint("Name it in the option DELIMITER."));

	sc_dialect_set_delimiter(reader->options, delimiter);
	chunker->rules.dialect = reader->options->dialect;
}

/* The fields of the header line, NULL for those that read as NULL. */
static List *
header_names(ScReader *reader, bool found)
{
	ScRecordView record;
	List *names = NIL;

	if (!found)
	{
		/* Core takes the end of input for an empty line. */
		reader->line_len = 0;
		sc_reader_set_line_valid(reader, true);
		return list_make1(reader->options->core.null_print_len == 0 ? NULL
																	: "");
	}

	record = sc_reader_record(reader);
	for (uint32 i = 0; i < record.nfields; i++)
	{
		char *name;
		ScFieldKind kind = sc_row_field(reader, &record, i, NULL, &name);

		names = lappend(names, kind == SC_FIELD_NULL &&
									   !reader->options->match_by_name
								   ? NULL
								   : name);
	}
	sc_check_quotes_closed(reader);
	return names;
}

static const char *
column_name(const ScReader *reader, int attnum)
{
	return NameStr(
		TupleDescAttr(RelationGetDescr(reader->copy->rel), attnum - 1)
			->attname);
}

static void
match_exactly(const ScReader *reader, List *names)
{
	List *attnums = reader->copy->attnums;

	if (list_length(names) != list_length(attnums))
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg(
				"wrong number of fields in header line: got %d, expected %d",
				list_length(names), list_length(attnums)));

	for (int i = 0; i < list_length(names); i++)
	{
		const char *name = list_nth(names, i);
		const char *expected = column_name(reader, list_nth_int(attnums, i));

		if (name == NULL)
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg(
					"column name mismatch in header line field %d: got null value (\"%s\"), expected \"%s\"",
					i + 1, reader->options->core.null_print, expected));
		if (strncmp(name, expected, NAMEDATALEN) != 0)
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg(
					"column name mismatch in header line field %d: got \"%s\", expected \"%s\"",
					i + 1, name, expected));
	}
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
raise_ambiguity(const char *name)
{
	ereport(
		ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
		errmsg("header name \"%s\" is ambiguous", name),
		errhint(
			"Give each column one field, named exactly as the column is."));
}

/* Pair off the fields and columns that are still free and alike. */
static void
pair_names(const ScReader *reader, List *names, List *mapping,
		   Likeness likeness)
{
	List *free_columns = list_difference_int(reader->copy->attnums, mapping);
	List *column_keys = NIL;

	for (int i = 0; i < list_length(free_columns); i++)
		column_keys = lappend(
			column_keys,
			normalise(column_name(reader, list_nth_int(free_columns, i)),
					  likeness));

	for (int field = 0; field < list_length(names); field++)
	{
		const char *key;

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
	}
}

static void
match_by_name(ScReader *reader, List *names)
{
	List *mapping = NIL;
	List *written = NIL;
	StringInfoData ignored;

	for (int i = 0; i < list_length(names); i++)
		mapping = lappend_int(mapping, InvalidAttrNumber);
	pair_names(reader, names, mapping, SAME);
	pair_names(reader, names, mapping, SAME_BUT_SPACES);
	pair_names(reader, names, mapping, SAME_BUT_CASE);

	initStringInfo(&ignored);
	for (int i = 0; i < list_length(names); i++)
	{
		if (list_nth_int(mapping, i) != InvalidAttrNumber)
			written = lappend_int(written, list_nth_int(mapping, i));
		else
			appendStringInfo(&ignored, "%s\"%s\"", ignored.len > 0 ? ", " : "",
							 (char *) list_nth(names, i));
	}

	if (written == NIL)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("header line names no column of table \"%s\"",
				   RelationGetRelationName(reader->copy->rel)),
			errhint(
				"Check the delimiter, and use HEADER n if the names are on line n."));

	sc_copy_require_columns(reader->copy, written);
	if (ignored.len > 0)
		ereport(NOTICE, errmsg("ignoring fields that match no column: %s",
							   ignored.data));
	sc_plan_columns(reader, mapping);
}

static void
keep_header(ScReader *reader)
{
	ScRecordView record = sc_reader_record(reader);

	reader->header = pnstrdup(record.text + record.start,
							  Min(reader->line_len, SC_HINT_SAMPLE));
}

void
sc_read_header(ScReader *reader)
{
	const ScOptions *options = reader->options;
	MemoryContext old = MemoryContextSwitchTo(reader->context);
	bool found = true;

	if (options->detect_delimiter)
		detect_delimiter(reader);

	for (int i = 0; i < options->header_lines && found; i++)
		found = sc_reader_next_line(reader);
	if (found && options->header_lines > 0)
		keep_header(reader);

	reader->interpreting = found;
	if (options->header_match)
		match_exactly(reader, header_names(reader, found));
	else if (options->match_by_name && found)
		match_by_name(reader, header_names(reader, found));
	else if (options->match_by_name)
	{
		/* Empty input names no column, and has no row either. */
		sc_copy_require_columns(reader->copy, NIL);
		sc_plan_columns(reader, NIL);
	}
	reader->interpreting = false;

	reader->started = true;
	MemoryContextSwitchTo(old);
}

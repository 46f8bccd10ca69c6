/*-------------------------------------------------------------------------
 *
 * names.c
 *	  Matching the names in a header with those of the columns.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/heap.h"
#include "catalog/pg_collation.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/formatting.h"

#include "syntax/names.h"

/* A message shows no more names than this, and no more bytes of each. */
#define MOST_NAMES_SHOWN 50
#define SHOWN_NAME_BYTES 200

const char *
sc_clip_name(char *name)
{
	int len = (int) strnlen(name, SHOWN_NAME_BYTES + strlen("...") + 1);

	if (len > (int) (SHOWN_NAME_BYTES + strlen("...")))
		strlcpy(name + pg_mbcliplen(name, len, SHOWN_NAME_BYTES), "...",
				sizeof("..."));
	return name;
}

static char *
trimmed(const char *name)
{
	size_t len;

	name += strspn(name, " \t");
	len = strlen(name);
	while (len > 0 && strchr(" \t", name[len - 1]) != NULL)
		len--;
	return pnstrdup(name, len);
}

static bool
has_name(List *names, const char *name)
{
	for (int i = 0; i < list_length(names); i++)
	{
		if (strcmp(list_nth(names, i), name) == 0)
			return true;
	}
	return false;
}

/* Cut a name short, and give it a suffix from "number" on if it is taken. */
static char *
free_name(List *earlier, const char *field, int number)
{
	char *wanted = trimmed(field);
	char *name;
	int len;

	if (wanted[0] == '\0')
		wanted = psprintf("column%d", list_length(earlier) + 1);
	len = (int) strlen(wanted);
	name = pnstrdup(wanted, pg_mbcliplen(wanted, len, NAMEDATALEN - 1));

	while (has_name(earlier, name) || SystemAttributeByName(name) != NULL)
	{
		char *suffix = psprintf("_%d", number++);

		CHECK_FOR_INTERRUPTS();
		name = psprintf("%.*s%s",
						pg_mbcliplen(wanted, len,
									 NAMEDATALEN - 1 - (int) strlen(suffix)),
						wanted, suffix);
	}
	pfree(wanted);
	return name;
}

char *
sc_column_name_for(List *earlier, const char *name)
{
	return free_name(earlier, name, 2);
}

List *
sc_column_names_for(List *names)
{
	List *columns = NIL;

	Assert(list_length(names) <= MaxHeapAttributeNumber);
	for (int i = 0; i < list_length(names); i++)
	{
		int namesakes = 0;

		/* Counting these saves trying the suffixes that they have taken. */
		for (int k = 0; k < i; k++)
			namesakes += strncmp(list_nth(names, k), list_nth(names, i),
								 NAMEDATALEN - 1) == 0;
		columns = lappend(columns, free_name(columns, list_nth(names, i),
											 Max(2, namesakes + 1)));
	}
	return columns;
}

static void
drop_punctuation(char *name)
{
	char *end = name;

	for (const char *c = name; *c != '\0'; c++)
	{
		if (strchr(" _-.", *c) == NULL)
			*end++ = *c;
	}
	*end = '\0';
}

char *
sc_name_form(const char *name, ScLikeness likeness)
{
	char *bare;
	char *form;

	if (likeness == SC_SAME)
		return pstrdup(name);

	/* What an empty name becomes depends on its place. */
	bare = trimmed(name);
	if (likeness == SC_SAME_BUT_SPACES || bare[0] == '\0')
		return bare;

	form = likeness == SC_SAME_AS_COLUMN
			   ? sc_column_name_for(NIL, bare)
			   : str_tolower(bare, strlen(bare), DEFAULT_COLLATION_OID);
	if (likeness == SC_SAME_LOOSELY)
		drop_punctuation(form);
	pfree(bare);
	return form;
}

static void
raise_ambiguity(const ScParser *parser, char *name)
{
	ereport(
		ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
		errmsg("header name \"%s\"%s is ambiguous", sc_clip_name(name),
			   parser->of_file),
		errhint(
			"Give each column one field, named exactly as the column is."));
}

/* Pair off the fields and columns that are still free and alike. */
static void
pair_names(const ScParser *parser, List *names, List *mapping,
		   ScLikeness likeness)
{
	List *free_columns = list_difference_int(parser->attnums, mapping);
	List *column_keys = NIL;

	for (int i = 0; i < list_length(free_columns); i++)
		column_keys = lappend(
			column_keys,
			sc_name_form(sc_parser_column_name(parser,
											   list_nth_int(free_columns, i)),
						 likeness));

	for (int field = 0; field < list_length(names); field++)
	{
		char *key;

		CHECK_FOR_INTERRUPTS();
		if (list_nth_int(mapping, field) != InvalidAttrNumber)
			continue;

		key = sc_name_form(list_nth(names, field), likeness);
		for (int i = 0; i < list_length(free_columns); i++)
		{
			int attnum = list_nth_int(free_columns, i);

			if (strcmp(key, list_nth(column_keys, i)) != 0)
				continue;
			if (list_nth_int(mapping, field) != InvalidAttrNumber ||
				list_member_int(mapping, attnum))
				raise_ambiguity(parser, list_nth(names, field));
			lfirst_int(list_nth_cell(mapping, field)) = attnum;
		}
		pfree(key);
	}
}

/*
 * A table that was made from such a header has a column for every field, even
 * for those without a name or with the same one.  Pair off all or nothing.
 */
static void
pair_as_created(const ScParser *parser, List *names, List *mapping)
{
	List *attnums = NIL;
	List *columns;

	if (list_length(names) > list_length(parser->attnums))
		return;

	columns = sc_column_names_for(names);
	for (int field = 0; field < list_length(names); field++)
	{
		for (int i = 0; i < list_length(parser->attnums); i++)
		{
			int attnum = list_nth_int(parser->attnums, i);

			if (strcmp(sc_parser_column_name(parser, attnum),
					   list_nth(columns, field)) == 0)
				attnums = lappend_int(attnums, attnum);
		}
		if (list_length(attnums) == field)
			return;
	}

	for (int field = 0; field < list_length(names); field++)
		lfirst_int(list_nth_cell(mapping, field)) = list_nth_int(attnums,
																 field);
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

/* The place of the only key that is equal to this one, or -1. */
static int
find_only(List *keys, const char *key)
{
	int found = -1;

	for (int i = 0; i < list_length(keys); i++)
	{
		if (strcmp(list_nth(keys, i), key) != 0)
			continue;
		if (found >= 0)
			return -1;
		found = i;
	}
	return found;
}

/*
 * Pair off such names as yearOfBirth and year_of_birth.  That is a guess, so
 * it is made only where neither name is that much like any other.
 */
static void
pair_loosely(const ScParser *parser, List *names, List *mapping)
{
	List *field_keys = NIL;
	List *column_keys = NIL;

	if (list_difference_int(parser->attnums, mapping) == NIL)
		return;

	for (int i = 0; i < list_length(names); i++)
		field_keys = lappend(field_keys, sc_name_form(list_nth(names, i),
													  SC_SAME_LOOSELY));
	for (int i = 0; i < list_length(parser->attnums); i++)
		column_keys =
			lappend(column_keys,
					sc_name_form(sc_parser_column_name(
									 parser, list_nth_int(parser->attnums, i)),
								 SC_SAME_LOOSELY));

	for (int i = 0; i < list_length(column_keys); i++)
	{
		const char *key = list_nth(column_keys, i);
		int attnum = list_nth_int(parser->attnums, i);
		int field = find_only(field_keys, key);

		CHECK_FOR_INTERRUPTS();
		if (key[0] != '\0' && field >= 0 && find_only(column_keys, key) == i &&
			list_nth_int(mapping, field) == InvalidAttrNumber &&
			!list_member_int(mapping, attnum))
			lfirst_int(list_nth_cell(mapping, field)) = attnum;
	}
}

/* The first few of some names, in quotes. */
static char *
show_names(List *names)
{
	StringInfoData shown;

	initStringInfo(&shown);
	for (int i = 0; i < Min(list_length(names), MOST_NAMES_SHOWN); i++)
		appendStringInfo(&shown, "%s\"%s\"", i > 0 ? ", " : "",
						 sc_clip_name(list_nth(names, i)));
	if (list_length(names) > MOST_NAMES_SHOWN)
		appendStringInfo(&shown, " and %d more",
						 list_length(names) - MOST_NAMES_SHOWN);
	return shown.data;
}

static void
tell_of_ignored_fields(ScParser *parser, List *names, List *mapping)
{
	List *ignored = NIL;

	for (int i = 0; i < list_length(names); i++)
	{
		if (list_nth_int(mapping, i) == InvalidAttrNumber &&
			!is_read_by_transform(parser, i))
			ignored = lappend(ignored, list_nth(names, i));
	}
	if (ignored != NIL && sc_is_news(parser, show_names(ignored)))
		ereport(NOTICE, errmsg("ignoring fields%s that match no column: %s",
							   parser->of_file, show_names(ignored)));
}

static void
tell_of_missing_columns(ScParser *parser, List *mapping)
{
	List *attnums = list_difference_int(list_difference_int(parser->attnums,
															mapping),
										parser->computed);
	List *missing = NIL;
	char *message;

	for (int i = 0; i < list_length(attnums); i++)
		missing = lappend(missing, pstrdup(sc_parser_column_name(
									   parser, list_nth_int(attnums, i))));
	if (missing == NIL)
		return;

	message = psprintf("has no field for %s %s",
					   list_length(missing) == 1 ? "column" : "columns",
					   show_names(missing));
	if (parser->spec->require_columns)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("header line%s %s", parser->of_file, message),
			errhint(
				"List the columns that the input must have after the table's name, or do without require_columns."));
	if (sc_is_news(parser, message))
		ereport(NOTICE, errmsg("header line%s %s", parser->of_file, message),
				errdetail(
					"A column without a field gets its default, or NULL."),
				errhint("The option require_columns makes this an error."));
}

List *
sc_match_names(ScParser *parser, List *names)
{
	List *mapping = NIL;

	for (int i = 0; i < list_length(names); i++)
	{
		mapping = lappend_int(mapping, InvalidAttrNumber);
		if (parser->computed != NIL)
			parser->field_names = lappend(parser->field_names,
										  sc_name_form(list_nth(names, i),
													   SC_SAME_BUT_SPACES));
	}
	pair_as_created(parser, names, mapping);
	pair_names(parser, names, mapping, SC_SAME);
	pair_names(parser, names, mapping, SC_SAME_BUT_SPACES);
	pair_names(parser, names, mapping, SC_SAME_AS_COLUMN);
	pair_names(parser, names, mapping, SC_SAME_BUT_CASE);
	pair_loosely(parser, names, mapping);

	if (parser->names_read == NIL &&
		equal(list_difference_int(parser->attnums, mapping), parser->attnums))
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("header line%s names no column of table \"%s\"",
				   parser->of_file, parser->name),
			errhint(
				"Check the delimiter, and use HEADER n if the names are on line n."));

	tell_of_ignored_fields(parser, names, mapping);
	tell_of_missing_columns(parser, mapping);
	return mapping;
}

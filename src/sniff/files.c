/*-------------------------------------------------------------------------
 *
 * files.c
 *	  Making one new table fit several files.
 *
 * The load skips as many lines of each file as of the first.  If another file
 * has no header, or another one, it would lose a row or fill the wrong
 * columns.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "utils/memutils.h"

#include "read/reader.h"
#include "sniff/choice.h"
#include "sniff/sniff.h"
#include "syntax/names.h"

/* Has the list a name that is the same but for case and punctuation? */
static bool
has_name(List *names, const char *name)
{
	const char *key;

	for (int i = 0; i < list_length(names); i++)
	{
		if (strcmp(list_nth(names, i), name) == 0)
			return true;
	}

	key = sc_name_form(sc_valid_text(name), SC_SAME_LOOSELY);
	for (int i = 0; i < list_length(names); i++)
	{
		if (strcmp(sc_name_form(list_nth(names, i), SC_SAME_LOOSELY), key) ==
			0)
			return true;
	}
	return false;
}

static bool
are_same(List *a, List *b)
{
	for (int i = 0; i < Min(list_length(a), list_length(b)); i++)
	{
		if (strcmp(list_nth(a, i), list_nth(b, i)) != 0)
			return false;
	}
	return list_length(a) == list_length(b);
}

static bool
can_name_column(const char *name)
{
	return name[0] != '\0' && strlen(name) < NAMEDATALEN &&
		   strcmp(sc_valid_text(name), name) == 0 && !sc_is_system_name(name);
}

/*
 * Give the table a column for each new name in a header.  Returns false if the
 * line has no known name, or a new one that a column cannot have.
 */
static bool
add_names(ScSniffResult *result, const ScSampleLine *header)
{
	bool has_known = false;

	for (int i = 0; i < sc_width(header); i++)
		has_known |= has_name(result->names, list_nth(header->fields, i));

	for (int i = 0; has_known && i < sc_width(header); i++)
	{
		const char *name = list_nth(header->fields, i);

		if (has_name(result->names, name))
			continue;
		if (!can_name_column(name) ||
			list_length(result->names) == MaxHeapAttributeNumber)
			return false;

		/* The list stays in its own context, but its members do not. */
		result->names = lappend(
			result->names,
			MemoryContextStrdup(GetMemoryChunkContext(result->names), name));
	}
	return has_known;
}

/* Do the lines of a file start as those of the first do, or near enough? */
static bool
starts_alike(List *lines, int skipped, const ScSampleLine *header,
			 bool by_name, ScSniffResult *result)
{
	if (lines == NIL)
		return true;
	if (list_length(lines) < skipped)
		return false;
	if (header == NULL)
		return sc_count_titles(lines, list_length(result->names)) >= skipped;

	return are_same(((ScSampleLine *) list_nth(lines, skipped - 1))->fields,
					header->fields) ||
		   (by_name && add_names(result, list_nth(lines, skipped - 1)));
}

void
sc_sniff_other_files(const ScSniffRequest *request, const ScOptions *options,
					 const ScSampleLine *header, ScSniffResult *result)
{
	const ScOptions *given = request->options;
	int skipped = options->file.header_lines;
	bool is_listed = request->column_names != NIL;
	bool by_name = given->file.match_by_name;
	MemoryContext work;

	if (header != NULL && are_same(result->names, header->fields) &&
		!sc_option_given(given, "match_by") && !given->file.header_match)
	{
		result->choices = lappend(result->choices,
								  sc_choose_string("match_by", "name"));
		by_name = true;
	}

	/* The user may have said what to skip, and where the fields go. */
	if (skipped == 0 || (is_listed && by_name) ||
		(sc_option_given(given, "header") && !by_name &&
		 (is_listed || sc_option_given(given, "match_by"))))
		return;

	work = AllocSetContextCreate(CurrentMemoryContext, "simdcopy other files",
								 ALLOCSET_DEFAULT_SIZES);
	for (int i = 0; i < list_length(request->sources); i++)
	{
		ScSourceSpec *source = list_nth(request->sources, i);
		MemoryContext old = MemoryContextSwitchTo(work);
		List *lines = sc_split_sample(options,
									  sc_sniff_head(options,
													list_make1(source)));

		if (!starts_alike(lines, skipped, header, by_name, result))
			ereport(
				ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("file \"%s\" does not start as the first file does",
					   source->name),
				errdetail(
					"The lines before its rows are missing or different."),
				errhint(
					"Load it separately. If its fields are in the same order, use the options HEADER and match_by 'position'."));
		MemoryContextSwitchTo(old);
		MemoryContextReset(work);
	}
	MemoryContextDelete(work);
}

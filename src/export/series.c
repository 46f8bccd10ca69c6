/*-------------------------------------------------------------------------
 *
 * series.c
 *	  The names of the numbered files that the option file_size makes.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "export/series.h"
#include "io/file_list.h"
#include "io/source.h"

void
sc_series_check_pattern(const char *pattern)
{
	const char *star = pattern != NULL ? strpbrk(pattern, "*?[") : NULL;

	if (star == NULL || *star != '*' || strpbrk(star + 1, "*?[/") != NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg(
				"COPY option file_size requires a file name with one * and no other wildcard"),
			errhint(
				"Write a path such as '/data/orders-*.csv', in which * stands for each file's number."));
	if (!is_absolute_path(pattern))
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
				errmsg("relative path not allowed for COPY to file"));
}

char *
sc_series_name(const char *pattern, int number)
{
	int before = (int) strcspn(pattern, "*");

	Assert(pattern[before] == '*' && number >= 1);
	if (number > SC_LONGEST_SERIES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("COPY cannot write more than %d files",
					   SC_LONGEST_SERIES),
				errhint("Raise file_size."));
	return psprintf("%.*s%04d%s", before, pattern, number,
					pattern + before + 1);
}

static const char *
base_name(const char *path)
{
	return last_dir_separator(path) + 1;
}

/* Is a file that matches the pattern among the first "count" of the series? */
static bool
is_member(const char *pattern, const char *path, int count)
{
	const char *name = base_name(path);
	const char *wanted = base_name(pattern);
	size_t before = strcspn(wanted, "*");
	size_t digits = strlen(name) + 1 - strlen(wanted);
	long number;

	/* What follows the star may start with a digit too. */
	Assert(strlen(name) + 1 >= strlen(wanted));
	number = strtol(pnstrdup(name + before, digits), NULL, 10);
	return number >= 1 && number <= count &&
		   strcmp(name, sc_series_name(wanted, (int) number)) == 0;
}

void
sc_series_refuse_strangers(const char *pattern, int count)
{
	List *files = sc_match_files(pattern);

	for (int i = 0; i < list_length(files); i++)
	{
		const ScSourceSpec *file = list_nth(files, i);

		if (!is_member(pattern, file->name, count))
			ereport(
				ERROR, errcode(ERRCODE_DUPLICATE_FILE),
				errmsg("file \"%s\" matches \"%s\", but would not be replaced",
					   file->name, pattern),
				errdetail(
					"Loading the export by that pattern would load this file too."),
				errhint(
					"Remove the files that match, or write to another directory or name."));
	}
}

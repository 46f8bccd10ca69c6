/*-------------------------------------------------------------------------
 *
 * file_list.c
 *	  The files that a path with wildcards stands for.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <glob.h>
#include <sys/stat.h>

#include "miscadmin.h"

#include "io/file_list.h"
#include "io/source.h"

/* glob() gives its error callback no argument. */
static int directory_errno;

/* To pass over a directory that cannot be read would lose its files. */
static int
on_directory_error(const char *path, int error)
{
	directory_errno = error;
	return error != ENOENT && error != ENOTDIR;
}

static ScSourceSpec *
make_source(const char *path)
{
	ScSourceSpec *source = palloc0(sizeof(ScSourceSpec));

	source->kind = SC_SOURCE_FILE;
	source->name = pstrdup(path);
	return source;
}

static List *
list_matches(const glob_t *found)
{
	List *sources = NIL;

	for (size_t i = 0; i < found->gl_pathc; i++)
	{
		const char *path = found->gl_pathv[i];
		struct stat status;
		ScSourceSpec *source;

		CHECK_FOR_INTERRUPTS();
		if (stat(path, &status) != 0)
			ereport(ERROR, errcode_for_file_access(),
					errmsg("could not stat file \"%s\": %m", path));
		if (S_ISDIR(status.st_mode))
			continue;

		source = make_source(path);
		source->one_of_many = true;
		source->size = (uint64) status.st_size;
		sources = lappend(sources, source);
	}
	return sources;
}

/* The order is that of the bytes, so that it does not depend on a locale. */
static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(((const ScSourceSpec *) lfirst(a))->name,
				  ((const ScSourceSpec *) lfirst(b))->name);
}

static List *
expand(const char *pattern)
{
	glob_t found = {0};
	List *volatile sources = NIL;
	int result = glob(pattern, GLOB_NOSORT | GLOB_NOESCAPE, on_directory_error,
					  &found);

	PG_TRY();
	{
		if (result == 0)
			sources = list_matches(&found);
	}
	PG_FINALLY();
	{
		globfree(&found);
	}
	PG_END_TRY();

	if (result == 0 || result == GLOB_NOMATCH)
		return sources;

	errno = result == GLOB_NOSPACE ? ENOMEM : directory_errno;
	ereport(ERROR, errcode_for_file_access(),
			errmsg("could not list the files that match \"%s\": %m", pattern));
	pg_unreachable();
}

List *
sc_list_files(const char *path)
{
	struct stat status;
	List *sources;

	if (strpbrk(path, "*?[") == NULL || lstat(path, &status) == 0)
		return list_make1(make_source(path));

	sources = expand(path);
	if (sources == NIL)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_FILE),
			errmsg("no file matches \"%s\"", path),
			errhint(
				"The server looks for the files on its own machine, with its own rights."));
	if (list_length(sources) > SC_MAX_SOURCES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("more than %d files match \"%s\"", SC_MAX_SOURCES,
					   path),
				errhint("Load them in several statements."));

	list_sort(sources, compare_names);
	return sources;
}

bool
sc_can_read_again(List *sources)
{
	for (int i = 0; i < list_length(sources); i++)
	{
		const ScSourceSpec *source = list_nth(sources, i);
		struct stat status;

		/* A file that is missing gets its error when it is opened. */
		if (source->kind != SC_SOURCE_FILE ||
			(stat(source->name, &status) == 0 && !S_ISREG(status.st_mode)))
			return false;
	}
	return true;
}

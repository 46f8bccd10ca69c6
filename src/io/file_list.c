/*-------------------------------------------------------------------------
 *
 * file_list.c
 *	  The files that a path with wildcards stands for.
 *
 * We walk the directories ourselves, because glob() passes over one that it
 * may not enter, and its files would be lost without a word.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "miscadmin.h"
#include "storage/fd.h"

#include "io/compress/codec.h"
#include "io/file_list.h"
#include "io/source.h"
#include "util/text.h"

#define WILDCARDS "*?["
#define DIGITS "0123456789"

static ScSourceSpec *
make_source(const char *path)
{
	ScSourceSpec *source = palloc0(sizeof(ScSourceSpec));

	source->kind = SC_SOURCE_FILE;
	source->name = path;
	return source;
}

/* Does errno say that there is no such thing, or only that we cannot tell? */
static bool
is_absent(void)
{
	return errno == ENOENT || errno == ENOTDIR;
}

/* A link that leads nowhere is an error too, as the file was meant to load. */
static List *
add_file(List *sources, const char *path)
{
	struct stat status;
	ScSourceSpec *source;

	if (lstat(path, &status) != 0 && is_absent())
		return sources;
	if (stat(path, &status) != 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not stat file \"%s\": %m", path));
	if (S_ISDIR(status.st_mode))
		return sources;
	if (list_length(sources) == SC_MAX_SOURCES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("more than %d files match", SC_MAX_SOURCES),
				errhint("Load them in several statements."));

	source = make_source(path);
	source->one_of_many = true;
	sc_source_take_status(source, &status);
	return lappend(sources, source);
}

/* The paths of a directory's entries whose names fit a pattern. */
static List *
list_entries(const char *prefix, const char *pattern)
{
	const char *path = prefix[0] != '\0' ? prefix : ".";
	DIR *directory = AllocateDir(path);
	struct dirent *entry;
	List *paths = NIL;

	if (directory == NULL && is_absent())
		return NIL;

	/* This raises the error if the directory could not be opened. */
	while ((entry = ReadDir(directory, path)) != NULL)
	{
		const char *name = entry->d_name;

		CHECK_FOR_INTERRUPTS();
		if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
			fnmatch(pattern, name, FNM_PERIOD | FNM_NOESCAPE) == 0)
			paths = lappend(paths, psprintf("%s%s", prefix, name));
	}
	FreeDir(directory);
	return paths;
}

/* Add the files that match "pattern" when it is appended to "start". */
static List *
add_matches(List *sources, const char *start, const char *pattern)
{
	const char *first = strpbrk(pattern, WILDCARDS);
	const char *rest;
	List *entries;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (first == NULL)
		return add_file(sources, pattern[0] == '\0'
									 ? start
									 : psprintf("%s%s", start, pattern));

	/* Take the first component that has a wildcard. */
	while (first > pattern && first[-1] != '/')
		first--;
	rest = first + strcspn(first, "/");
	entries = list_entries(psprintf("%s%.*s", start, (int) (first - pattern),
									pattern),
						   pnstrdup(first, rest - first));

	for (int i = 0; i < list_length(entries); i++)
		sources = add_matches(sources, list_nth(entries, i), rest);
	list_free(entries);
	return sources;
}

int
sc_compare_file_names(const char *first, const char *second)
{
	const char *a = first;
	const char *b = second;

	while (*a != '\0' && *b != '\0')
	{
		size_t a_len = strspn(a, DIGITS);
		size_t b_len = strspn(b, DIGITS);
		int order;

		if (a_len == 0 || b_len == 0)
			a_len = b_len = 1;
		for (; a_len > 1 && *a == '0'; a_len--)
			a++;
		for (; b_len > 1 && *b == '0'; b_len--)
			b++;

		if (a_len != b_len)
			return a_len < b_len ? -1 : 1;
		order = memcmp(a, b, a_len);
		if (order != 0)
			return order;
		a += a_len;
		b += b_len;
	}
	return *a != *b ? strcmp(a, b) : strcmp(first, second);
}

static int
by_name(const ListCell *a, const ListCell *b)
{
	const ScSourceSpec *first = lfirst(a);
	const ScSourceSpec *second = lfirst(b);

	return sc_compare_file_names(first->name, second->name);
}

static int
by_inode(const ListCell *a, const ListCell *b)
{
	const ScSourceSpec *first = lfirst(a);
	const ScSourceSpec *second = lfirst(b);

	if (first->device != second->device)
		return first->device < second->device ? -1 : 1;
	return (first->inode > second->inode) - (first->inode < second->inode);
}

static int
by_unpacked_name(const ListCell *a, const ListCell *b)
{
	const ScSourceSpec *first = lfirst(a);
	const ScSourceSpec *second = lfirst(b);

	return sc_compare_unpacked_names(first->name, second->name);
}

/* Raise an error if two of the files compare as equal.  This reorders them. */
static void
refuse_twins(List *sources, list_sort_comparator compare, const char *detail)
{
	list_sort(sources, compare);
	for (int i = 1; i < list_length(sources); i++)
	{
		const ListCell *a = list_nth_cell(sources, i - 1);
		const ListCell *b = list_nth_cell(sources, i);

		if (compare(a, b) == 0)
			ereport(
				ERROR, errcode(ERRCODE_DUPLICATE_FILE),
				errmsg(
					"the pattern matches one file twice, as \"%s\" and \"%s\"",
					sc_valid_text(((ScSourceSpec *) lfirst(a))->name),
					sc_valid_text(((ScSourceSpec *) lfirst(b))->name)),
				errdetail("%s", detail),
				errhint("Remove one of them, or use a narrower pattern."));
	}
}

List *
sc_match_files(const char *pattern)
{
	List *sources = add_matches(NIL, "", pattern);

	list_sort(sources, by_name);
	return sources;
}

List *
sc_list_files_if_any(const char *path)
{
	struct stat status;
	List *sources;

	if (strpbrk(path, WILDCARDS) == NULL || lstat(path, &status) == 0)
		return list_make1(make_source(path));

	sources = add_matches(NIL, "", path);
	refuse_twins(sources, by_inode, "One is a link to the other.");
	refuse_twins(sources, by_unpacked_name,
				 "Their names differ only in an ending for compression.");
	list_sort(sources, by_name);
	return sources;
}

List *
sc_list_files(const char *path)
{
	List *sources = sc_list_files_if_any(path);

	if (sources == NIL)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_FILE),
			errmsg("no file matches \"%s\"", path),
			errhint(
				"The server looks for the files on its own machine, with its own rights."));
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

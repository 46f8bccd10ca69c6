/*-------------------------------------------------------------------------
 *
 * output_file.c
 *	  A file that appears whole or not at all.
 *
 * The bytes go to a temporary file in the same directory, which is renamed at
 * the end.  Its name starts with a dot and ends in ".tmp", so that a pattern
 * does not match what a crash has left.  As in built-in COPY, nothing is
 * synced.
 *
 * The streams are not left to the transaction.  Its abort would flush one
 * after the file had been emptied.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"

#include "io/output_file.h"

#define ANYONE_WRITES                                                         \
	(S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH)
#define ACL_ATTRIBUTE "system.posix_acl_access"
#define LONGEST_ACL 65536

/* Linux gives up on a chain of symbolic links at this length. */
#define MAX_LINKS 40

/* A failed compressed file is as long as a magic number. */
#define FAILURE_MARK_SIZE 4

static void
raise_open_failure(const ScOutputFile *file)
{
	bool misplaced = errno == ENOENT || errno == EACCES;

	ereport(
		ERROR, errcode_for_file_access(),
		errmsg("could not open file \"%s\" for writing: %m", file->name),
		misplaced
			? errhint(
				  "COPY TO instructs the PostgreSQL server process to write a file. You may want a client-side facility such as psql's \\copy.")
			: 0);
}

/* Returns false, with errno set, if the file cannot be opened. */
static bool
open_stream(ScOutputFile *file, const char *path, int flags, mode_t mode)
{
	/* The server's own mask would keep the file from everybody else. */
	mode_t saved_mask = umask(S_IWGRP | S_IWOTH);
	int fd = BasicOpenFilePerm(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags,
							   mode);

	umask(saved_mask);
	if (fd < 0)
		return false;

	file->stream = fdopen(fd, PG_BINARY_W);
	if (file->stream == NULL)
	{
		close(fd);
		errno = ENOMEM;
		return false;
	}
	ReserveExternalFD();
	return true;
}

static int
close_stream(ScOutputFile *file)
{
	FILE *stream = file->stream;

	file->stream = NULL;
	ReleaseExternalFD();
	return fclose(stream);
}

static char *
directory_of(const char *path)
{
	return pnstrdup(path, strrchr(path, '/') + 1 - path);
}

/*
 * Follow symbolic links to the directory entry that is to be replaced, which
 * need not exist.  Returns NULL if there is none.  A link under /proc, such as
 * the one behind /dev/stdout, stands for an open file and not for an entry.
 */
static char *
find_entry(const char *name)
{
	char *path = pstrdup(name);

	for (int i = 0; i < MAX_LINKS; i++)
	{
		char *directory = directory_of(path);
		char found[PATH_MAX];
		ssize_t len;

		if (realpath(directory, found) == NULL ||
			path_is_prefix_of_path("/proc", found))
			return NULL;

		len = readlink(path, found, sizeof(found));
		if (len < 0)
			return errno == EINVAL || errno == ENOENT ? path : NULL;
		path = psprintf("%s%.*s", found[0] == '/' ? "" : directory, (int) len,
						found);
	}
	return NULL;
}

/*
 * Give the temporary file the owner and permissions of the old one.  Returns
 * false if it cannot stand in for that without changing who has access.
 */
static bool
inherit_access(const ScOutputFile *file, const struct stat *old)
{
	int fd = fileno(file->stream);
	char *acl = palloc(LONGEST_ACL);
	ssize_t acl_len = getxattr(file->path, ACL_ATTRIBUTE, acl, LONGEST_ACL);
	bool same = fchown(fd, old->st_uid, old->st_gid) == 0 ||
				(old->st_mode & ANYONE_WRITES) == ANYONE_WRITES;

	/* The directory may have given the new file a list that the old lacks. */
	if (same && acl_len > 0)
		same = fsetxattr(fd, ACL_ATTRIBUTE, acl, acl_len, 0) == 0;
	else
		(void) fremovexattr(fd, ACL_ATTRIBUTE);
	pfree(acl);

	return same && fchmod(fd, old->st_mode & ACCESSPERMS) == 0;
}

/* Returns false if the directory refuses new files.  "old" may be NULL. */
static bool
open_temporary(ScOutputFile *file, const struct stat *old)
{
	static uint32 counter = 0;
	char *directory = directory_of(file->path);

	while (file->temporary == NULL)
	{
		char *path = psprintf("%s.simdcopy-%d-%u.tmp", directory, MyProcPid,
							  counter++);

		if (open_stream(file, path, O_EXCL,
						old != NULL ? S_IRUSR | S_IWUSR : ANYONE_WRITES))
			file->temporary = path;
		else if (errno == EACCES || errno == EPERM || errno == EROFS)
			return false;
		else if (errno != EEXIST)
			raise_open_failure(file);
	}

	file->overwrites = old != NULL && !inherit_access(file, old);
	return true;
}

void
sc_output_open(ScOutputFile *file)
{
	struct stat old;
	bool exists = stat(file->name, &old) == 0;

	if (!is_absolute_path(file->name))
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
				errmsg("relative path not allowed for COPY to file"));

	file->mode = SC_OUTPUT_LEFT;
	if (!file->in_place && (!exists || S_ISREG(old.st_mode)))
	{
		/* A rename would get past the old file's own permissions. */
		if (exists && access(file->name, W_OK) != 0)
			raise_open_failure(file);

		file->mode = SC_OUTPUT_REPLACED;
		file->path = find_entry(file->name);
		if (file->path != NULL && open_temporary(file, exists ? &old : NULL))
			return;
		file->mode = SC_OUTPUT_EMPTIED;
	}

	if (!open_stream(file, file->name, O_TRUNC, ANYONE_WRITES))
		raise_open_failure(file);
	file->unfinished = !exists || S_ISREG(old.st_mode);
}

void
sc_output_close(ScOutputFile *file)
{
	if (close_stream(file) != 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not close file \"%s\": %m", file->name));
}

/* Write the finished output over a file that cannot be replaced. */
static void
overwrite(ScOutputFile *file)
{
	int source = OpenTransientFile(file->temporary, O_RDONLY);
	ssize_t sent;

	if (source < 0 || !open_stream(file, file->path, O_TRUNC, ANYONE_WRITES))
		raise_open_failure(file);
	file->mode = SC_OUTPUT_EMPTIED;
	file->unfinished = true;

	do
		sent = sendfile(fileno(file->stream), source, NULL, PG_INT32_MAX);
	while (sent > 0 || (sent < 0 && errno == EINTR));
	if (sent < 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not write to COPY file: %m"));

	CloseTransientFile(source);
	sc_output_close(file);
	(void) unlink(file->temporary);
}

void
sc_output_publish(ScOutputFile *file)
{
	Assert(file->stream == NULL);

	/* Another's file in a sticky directory, or a mount point, stays put. */
	if (file->temporary != NULL &&
		(file->overwrites || rename(file->temporary, file->path) != 0))
	{
		if (!file->overwrites && errno != EPERM && errno != EBUSY)
			ereport(ERROR, errcode_for_file_access(),
					errmsg("could not rename file \"%s\" to \"%s\": %m",
						   file->temporary, file->path));
		overwrite(file);
	}
	file->temporary = NULL;
	file->unfinished = false;
}

/*
 * Some readers take an empty file for compressed data without rows.  A few
 * zero bytes are no compressed file and no text either, and as a hole they
 * need no room on a full disk.
 */
static void
spoil(const ScOutputFile *file)
{
	struct stat status;

	if (file->mode == SC_OUTPUT_EMPTIED && truncate(file->name, 0) != 0)
		return;
	if (file->compressed && stat(file->name, &status) == 0 &&
		status.st_size == 0 && truncate(file->name, FAILURE_MARK_SIZE) != 0)
		return; /* an error is on its way already */
}

void
sc_output_discard(ScOutputFile *file)
{
	if (file->stream != NULL)
		(void) close_stream(file);
	if (file->temporary != NULL)
		(void) unlink(file->temporary);
	if (file->unfinished)
		spoil(file);
	file->temporary = NULL;
	file->unfinished = false;
}

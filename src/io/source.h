/*-------------------------------------------------------------------------
 *
 * source.h
 *	  The bottom of a stack of streams: a file, a program, the client or
 *	  memory.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_SOURCE_H
#define SC_IO_SOURCE_H

#include <stdatomic.h>
#include <sys/stat.h>

#include "io/stream/stream.h"

/*
 * A wait lasts no longer than this, because another thread may take the bytes
 * that would have ended it.
 */
#define SC_SOURCE_WAIT_MS 100

typedef enum ScSourceKind
{
	SC_SOURCE_FILE,
	SC_SOURCE_PROGRAM,
	SC_SOURCE_CLIENT,
	SC_SOURCE_MEMORY,
	SC_SOURCE_NONE /* not even a header is expected of it */
} ScSourceKind;

/* Where input comes from.  Whoever makes one has checked the role's rights. */
typedef struct ScSourceSpec
{
	ScSourceKind kind;
	const char *name;  /* the path or command; in memory, a path or NULL */
	bool is_spool;	   /* is the file only a copy of a stream, with no name to
						  show? */
	bool was_client;   /* if so, did that come from the client? */
	bool one_of_many;  /* must messages say which file they are about? */
	const char *data;  /* in memory, the bytes */
	uint64 size;	   /* their number, or a file's if it is known */
	int nfields;	   /* how many a client is told to send */
	uint64 first_line; /* the number of its first row, or zero to count */

	/* What a file was when it was listed */
	dev_t device;
	ino_t inode;
	struct timespec modified;
	bool must_not_change; /* is it an error if it is not that to its end? */
} ScSourceSpec;

static inline void
sc_source_take_status(ScSourceSpec *spec, const struct stat *status)
{
	spec->size = (uint64) status->st_size;
	spec->device = status->st_dev;
	spec->inode = status->st_ino;
	spec->modified = status->st_mtim;
}

/* The name of the file that the user knows the source by, or NULL. */
static inline const char *
sc_source_file_name(const ScSourceSpec *spec)
{
	return spec->kind != SC_SOURCE_PROGRAM && !spec->is_spool ? spec->name
															  : NULL;
}

typedef struct ScSource ScSource;

typedef struct ScSourceRoutine
{
	/* As a stream's, but never called again after an end or a failure. */
	ScReadStatus (*read)(ScSource *source, char *dest, size_t room,
						 size_t *len);

	/* Sleep until there may be more, or the latch is set. */
	void (*wait)(ScSource *source);

	/* Raise the error for which read() has returned SC_READ_FAILED. */
	void (*raise_failure)(ScSource *source);

	/*
	 * Reading has gone well, though it may have stopped before the end.  Raise
	 * any error that shows only now.  This may be NULL.
	 */
	void (*finish)(ScSource *source);

	/*
	 * Let go of what the source holds, whether or not it has been finished.
	 * This raises no error, and may be repeated.  It may be NULL.
	 */
	void (*close)(ScSource *source);
} ScSourceRoutine;

struct ScSource
{
	ScStream stream;
	const ScSourceRoutine *routine;
	uint64 size;				 /* zero if it is not known */
	_Atomic ScReadStatus status; /* of the last read */
	_Atomic uint64 bytes;		 /* read so far */
};

extern void sc_source_init(ScSource *source, const ScSourceRoutine *routine,
						   bool backend_only);

/* Open a source in the current memory context.  "binary" is for a client. */
extern ScSource *sc_source_open(const ScSourceSpec *spec, bool binary);

/* These open one kind each. */
extern ScSource *sc_file_source(const ScSourceSpec *spec);
extern ScSource *sc_program_source(const char *command);
extern ScSource *sc_memory_source(const char *data, size_t len);
extern ScSource *sc_client_source(int columns, bool binary);

#endif /* SC_IO_SOURCE_H */

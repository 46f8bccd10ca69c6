/*-------------------------------------------------------------------------
 *
 * output_file.h
 *	  A file that appears whole or not at all.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_IO_OUTPUT_FILE_H
#define SC_IO_OUTPUT_FILE_H

/* What becomes of a file whose export fails. */
typedef enum ScOutputMode
{
	SC_OUTPUT_REPLACED, /* nothing: the bytes went to a temporary file */
	SC_OUTPUT_EMPTIED,	/* it was written in place, and is emptied */
	SC_OUTPUT_LEFT		/* it keeps what was written, as in built-in COPY */
} ScOutputMode;

/* This starts as zeroes, but for the first three members. */
typedef struct ScOutputFile
{
	const char *name; /* as the user gave it */
	bool in_place;	  /* is it to be written as built-in COPY would? */
	bool compressed;

	ScOutputMode mode;
	FILE *stream;	 /* NULL unless it is open */
	char *path;		 /* where the name leads, through any links */
	char *temporary; /* NULL unless that file exists */
	bool overwrites; /* must that be copied over the file, not renamed? */
	bool unfinished; /* does the file itself hold a part of the output? */
} ScOutputFile;

/* Open the stream.  The paths are allocated in the current memory context. */
extern void sc_output_open(ScOutputFile *file);

/* All has been written: close the stream. */
extern void sc_output_close(ScOutputFile *file);

/* Put a closed file in its place. */
extern void sc_output_publish(ScOutputFile *file);

/*
 * Undo whatever has not been published.  This raises no error, and may be
 * repeated.
 */
extern void sc_output_discard(ScOutputFile *file);

#endif /* SC_IO_OUTPUT_FILE_H */

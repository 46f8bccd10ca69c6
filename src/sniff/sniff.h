/*-------------------------------------------------------------------------
 *
 * sniff.h
 *	  Working out a table, and the options to load it with, from its input.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SNIFF_SNIFF_H
#define SC_SNIFF_SNIFF_H

#include "read/reader.h"
#include "sniff/roles.h"

/* What is to be sniffed. */
typedef struct ScSniffRequest
{
	const ScOptions *options; /* the user's, which are all kept */
	List *sources;			  /* each of which can be read more than once */
	const char *name;		  /* of the table, for messages */
	List *column_names;		  /* as C strings, if the user has listed any */

	/* This is ScReadTarget.progress for the reading of all the input, or NULL.
	 */
	void (*progress)(void *arg, const ScReadStats *stats);
} ScSniffRequest;

typedef struct ScSniffResult
{
	List *choices; /* the options to be added */
	List *names;   /* of the columns, as C strings */
	List *types;   /* likewise, as SQL */

	List *guesses; /* an ScGuess for each column, or NIL */

	/* What is loaded or left out, although it may be meant otherwise */
	int titles;		 /* how many lines we have chosen to leave out as titles */
	int next_header; /* the HEADER n that skips further headers, or zero */
	bool has_footer; /* does the last row look like a total? */
} ScSniffResult;

/* Read all of the input.  This raises an error if it is in doubt which lines
 * are rows. */
extern ScSniffResult sc_sniff(const ScSniffRequest *request);

/* Tell the user of what may have been misjudged. */
extern void sc_report_doubts(const ScSniffResult *result);

/* Does the input start with a line of JSON? */
extern bool sc_sniff_is_jsonl(const ScSniffRequest *request);

/* The statement that makes the table, whose name is given as SQL. */
extern char *sc_create_statement(const ScSniffResult *result,
								 const char *table);

/* ---- For the files of this directory ---- */

/* The values of a row, with a null pointer for NULL.  They are padded. */
typedef void (*ScRowVisitor)(void *arg, const ScText *values);

/*
 * scan.c: read all the good rows into columns of one type, text or json, with
 * these names.  Bad rows are for the load to deal with.
 */
extern void sc_sniff_scan(const ScSniffRequest *request,
						  const ScOptions *options, List *names, Oid type,
						  ScRowVisitor visit, void *arg);

/* scan.c: the start of the first source that has any text. */
extern ScSample sc_sniff_head(const ScOptions *options, List *sources);

/*
 * files.c: make the result fit the other files too, or raise an error.  The
 * header, which may be NULL, is that of the first file, and the
 * options include the choices so far.
 */
extern void sc_sniff_other_files(const ScSniffRequest *request,
								 const ScOptions *options,
								 const ScSampleLine *header,
								 ScSniffResult *result);

/* jsonl.c */
extern ScSniffResult sc_sniff_jsonl(const ScSniffRequest *request);

/* sniff.c: does a system column have this name? */
extern bool sc_is_system_name(const char *name);

#endif /* SC_SNIFF_SNIFF_H */

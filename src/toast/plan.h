/*-------------------------------------------------------------------------
 *
 * plan.h
 *	  Decide which values of a tuple are compressed, and which move out of it.
 *
 * These are the decisions of the server's heap_toast_insert_or_update(), made
 * without calling the server, so that they can be made twice: ahead of time by
 * the thread that builds a tuple, and for real when the tuple is stored.
 *
 * The first time is only a guess, since a row may yet get defaults or go to a
 * partition with other settings.  So it never changes the tuple, which is also
 * what constraints, triggers and indexes must see.  It leaves a list of
 * results, from which the second time takes those that it needs.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_TOAST_PLAN_H
#define SC_TOAST_PLAN_H

#include "access/htup.h"

typedef struct ScToastColumn
{
	int16 len;	   /* as attlen */
	bool by_value; /* as attbyval */
	char align;	   /* as attalign */
	char storage;  /* as attstorage */
	char method;   /* as attcompression */
} ScToastColumn;

/* This is all that the decisions need to know of a table. */
typedef struct ScToastRules
{
	size_t target; /* toast_tuple_target */
	bool has_toast_table;
	char default_method; /* for columns that name none */
	int ncolumns;
	ScToastColumn columns[FLEXIBLE_ARRAY_MEMBER];
} ScToastRules;

/* This is what becomes of one value of a tuple. */
typedef struct ScToastValue
{
	const char *data; /* in the tuple, or compressed; NULL for a NULL */
	uint32 size;	  /* of that, with its header */
	bool tried;		  /* has it had its chance to be compressed? */
	bool moves;		  /* does it go to the TOAST table? */
} ScToastValue;

/* This is the outcome of compressing one value ahead of time. */
typedef struct ScCompressed
{
	const struct ScCompressed *next;
	const char *original; /* a varlena in the built tuple */
	const char *result;	  /* a varlena, or NULL if compressing does not pay */
	char method;
} ScCompressed;

/*
 * Return the compressed form of a varlena, or NULL to leave it as it is.  The
 * result must stay valid for as long as the decisions are in use.
 */
typedef const char *(*ScToastCompressor)(void *arg, const char *value,
										 char method);

/*
 * Fill in an element of "values" for each column, and return whether any value
 * changes.  The tuple has all of the columns and no external values.
 */
extern bool sc_toast_decide(const ScToastRules *rules,
							const HeapTupleHeaderData *tuple,
							ScToastValue *values, ScToastCompressor compress,
							void *arg);

/*
 * Compress a varlena into dest, which is aligned and has as many bytes as
 * sc_toast_room() asks for.  Returns false where the server would not keep the
 * result.
 */
extern size_t sc_toast_room(const char *value, char method);
extern bool sc_toast_compress(const char *value, char method, char *dest);

/*
 * Compress those values of a tuple that will probably need it.  The results go
 * between *unused and "limit", as far as they fit, and *unused is advanced.
 */
extern const ScCompressed *sc_compress_ahead(const ScToastRules *rules,
											 const HeapTupleHeaderData *tuple,
											 char **unused, const char *limit);

#endif /* SC_TOAST_PLAN_H */

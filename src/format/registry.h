/*-------------------------------------------------------------------------
 *
 * registry.h
 *	  COPY formats by name.  No released PostgreSQL has such a registry.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_FORMAT_REGISTRY_H
#define SC_FORMAT_REGISTRY_H

#include "compat/compat.h"
#include "syntax/print.h"
#include "syntax/syntax.h"

/* Each format has one of these, by which the option table refers to it. */
#define SC_FOR_TEXT 0x10
#define SC_FOR_CSV 0x20
#define SC_FOR_JSONL 0x40

typedef struct ScFormat
{
	const char *name;
	const char *core_name; /* the equivalent built-in format, or NULL */
	int flag;			   /* SC_FOR_TEXT and so on */

	const CopyFromRoutine *from;
	const CopyToRoutine *to;
	const ScSyntax *syntax; /* for reading */
	const ScPrintSyntax *printing;

	/* What holds unless options say otherwise */
	ScProtection protection;
	const char *delimiter;
	const char *null_string;
} ScFormat;

/* The format of that name, or NULL if it is none of ours. */
extern const ScFormat *sc_format_named(const char *name);

/*
 * The format that is to run a statement with these options, or NULL if it is
 * core's alone.  *accelerated says whether the statement names a built-in
 * format, which simdcopy.accelerate has made ours.
 */
extern const ScFormat *sc_format_for(List *options, bool *accelerated);

/* Give a statement that names one of our formats the built-in name. */
extern void sc_copy_disguise(CopyStmt *stmt);

#endif /* SC_FORMAT_REGISTRY_H */

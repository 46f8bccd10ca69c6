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
#include "format_api.h"
#include "syntax/print.h"
#include "syntax/syntax.h"

/* Each option is in one of these groups, and a format takes some of them. */
#define SC_FOR_ANY 0x0010		/* what the shared layers do */
#define SC_FOR_ENCODED 0x0020	/* the file's encoding */
#define SC_FOR_TEXTUAL 0x0040	/* what needs the text of lines and fields */
#define SC_FOR_SPELLED 0x0080	/* how values and their absence are written */
#define SC_FOR_DELIMITED 0x0100 /* the dialect, the header and the footer */
#define SC_FOR_CSV 0x0200		/* quotes */
#define SC_FOR_JSONL 0x0400

/* All that the rest of simdcopy may ask about a format. */
typedef struct ScFormat
{
	/* Registration fills these in. */
	const char *name;
	const SimdcopyFormat *definition;

	const char *core_name; /* the equivalent built-in format, or NULL */
	int from_groups;	   /* the options that it takes, as SC_FOR_ bits */
	int to_groups;

	const CopyFromRoutine *from;
	const ScSyntax *syntax;		   /* for reading */
	const ScPrintSyntax *printing; /* NULL if CopyToOneRow gets every row */

	/* Are its lines split by a dialect, which options can change? */
	bool has_dialect;

	/* Do its rows name their fields, and tell numbers from strings? */
	bool self_describing;

	/* What holds unless options say otherwise */
	ScProtection protection;
	const char *delimiter;
	const char *null_string;
} ScFormat;

/* builtin.c: register our own formats. */
extern void sc_formats_init(void);

/* This is what simdcopy_register_format() calls, in any module. */
extern PGDLLEXPORT const SimdcopyApi *
simdcopy_add_format(const SimdcopyFormat *definition, int version);

/* The format of that name, or NULL if none is registered. */
extern const ScFormat *sc_format_named(const char *name);

/* The hint for a name that is unknown. */
extern char *sc_format_hint(void);

/* Does it take a group of options, in this direction? */
static inline bool
sc_format_takes(const ScFormat *format, int group, bool is_from)
{
	return ((is_from ? format->from_groups : format->to_groups) & group) != 0;
}

/* Is it an option of the format's own, in this direction? */
extern bool sc_format_declares(const ScFormat *format, bool is_from,
							   const char *name);

/* The option that names a statement's format, or NULL. */
extern DefElem *sc_format_option(List *options);

/*
 * The format that is to run a statement with these options, or NULL if it is
 * core's alone.  *accelerated says whether the statement names a built-in
 * format, which simdcopy.accelerate has made ours.
 */
extern const ScFormat *sc_format_for(List *options, bool *accelerated);

/* Give a statement that names one of our formats the built-in name. */
extern void sc_copy_disguise(CopyStmt *stmt);

#endif /* SC_FORMAT_REGISTRY_H */

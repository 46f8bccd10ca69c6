/*-------------------------------------------------------------------------
 *
 * registry.c
 *	  The formats, and which statements they take.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/defrem.h"

#include "format/registry.h"
#include "format/routine.h"
#include "simdcopy.h"
#include "syntax/delimited/delimited.h"
#include "syntax/jsonl/jsonl.h"

static const ScFormat formats[] = {
	{
		.name = "simd_text",
		.core_name = "text",
		.flag = SC_FOR_TEXT,
		.from = &sc_from_routine,
		.to = &sc_to_routine,
		.syntax = &sc_delimited_syntax,
		.printing = &sc_delimited_printing,
		.protection = SC_PROTECT_BACKSLASH,
		.delimiter = "\t",
		.null_string = "\\N",
	},
	{
		.name = "simd_csv",
		.core_name = "csv",
		.flag = SC_FOR_CSV,
		.from = &sc_from_routine,
		.to = &sc_to_routine,
		.syntax = &sc_delimited_syntax,
		.printing = &sc_delimited_printing,
		.protection = SC_PROTECT_QUOTES,
		.delimiter = ",",
		.null_string = "",
	},
	{
		.name = "simd_jsonl",
		.flag = SC_FOR_JSONL,
		.from = &sc_from_routine,
		.to = &sc_to_routine,
		.syntax = &sc_jsonl_syntax,
		.printing = &sc_jsonl_printing,
		.delimiter = "",
		.null_string = "",
	},
};

/* This qualifies a format option that sc_copy_disguise() has rewritten. */
#define DISGUISE "simdcopy"

const ScFormat *
sc_format_named(const char *name)
{
	for (size_t i = 0; i < lengthof(formats); i++)
	{
		if (strcmp(name, formats[i].name) == 0)
			return &formats[i];
	}
	return NULL;
}

static const ScFormat *
equivalent_of(const char *core_name)
{
	for (size_t i = 0; i < lengthof(formats); i++)
	{
		if (formats[i].core_name != NULL &&
			strcmp(core_name, formats[i].core_name) == 0)
			return &formats[i];
	}
	return NULL;
}

static DefElem *
find_format_option(List *options)
{
	for (int i = 0; i < list_length(options); i++)
	{
		DefElem *option = list_nth(options, i);

		if (strcmp(option->defname, "format") == 0)
			return option;
	}
	return NULL;
}

/*
 * An extension whose utility hook is outside ours may run a COPY itself and
 * never pass it on; TimescaleDB does so for hypertables.  It knows only the
 * built-in names.  So the statement carries the built-in name, with a mark
 * that nobody else looks at.
 */
void
sc_copy_disguise(CopyStmt *stmt)
{
	DefElem *option = find_format_option(stmt->options);
	const ScFormat *format;

	if (option == NULL || option->arg == NULL)
		return;

	format = sc_format_named(defGetString(option));
	if (format != NULL && format->core_name != NULL)
	{
		option->defnamespace = pstrdup(DISGUISE);
		option->arg = (Node *) makeString(pstrdup(format->core_name));
	}
}

const ScFormat *
sc_format_for(List *options, bool *accelerated)
{
	DefElem *option = find_format_option(options);
	const char *name = "text";

	*accelerated = false;
	if (option != NULL)
	{
		if (option->arg == NULL)
			return NULL;

		name = defGetString(option);
		if (option->defnamespace != NULL &&
			strcmp(option->defnamespace, DISGUISE) == 0)
			return equivalent_of(name);
		if (sc_format_named(name) != NULL)
			return sc_format_named(name);
	}

	*accelerated = sc_accelerate;
	return sc_accelerate ? equivalent_of(name) : NULL;
}

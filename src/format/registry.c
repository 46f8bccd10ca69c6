/*-------------------------------------------------------------------------
 *
 * registry.c
 *	  The formats, and which statements they take.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "utils/memutils.h"

#include "format/registry.h"
#include "format/routine.h"
#include "read/routine.h"
#include "simdcopy.h"

/* This qualifies a format option that sc_copy_disguise() has rewritten. */
#define DISGUISE "simdcopy"

/* The ScFormats, in TopMemoryContext and in the order of their registration */
static List *formats = NIL;

const ScFormat *
sc_format_named(const char *name)
{
	for (int i = 0; i < list_length(formats); i++)
	{
		const ScFormat *format = list_nth(formats, i);

		if (strcmp(name, format->name) == 0)
			return format;
	}
	return NULL;
}

static const ScFormat *
equivalent_of(const char *core_name)
{
	for (int i = 0; i < list_length(formats); i++)
	{
		const ScFormat *format = list_nth(formats, i);

		if (format->core_name != NULL &&
			strcmp(core_name, format->core_name) == 0)
			return format;
	}
	return NULL;
}

char *
sc_format_hint(void)
{
	StringInfoData hint;

	initStringInfo(&hint);
	for (int i = 0; i < list_length(formats); i++)
		appendStringInfo(&hint, "%s%s",
						 i == 0 ? "The formats registered with simdcopy are "
								: ", ",
						 ((const ScFormat *) list_nth(formats, i))->name);
	appendStringInfoString(
		&hint, ". For another, LOAD the library that provides it.");
	return hint.data;
}

/* 19 has a format json, and a module should work with every server. */
static bool
is_builtin_name(const char *name)
{
	return strcmp(name, "text") == 0 || strcmp(name, "csv") == 0 ||
		   strcmp(name, "binary") == 0 || strcmp(name, "json") == 0;
}

static bool
has_all_callbacks(const SimdcopyFormat *definition)
{
	const CopyFromRoutine *from = definition->from;
	const CopyToRoutine *to = definition->to;

	if (from != NULL && !(from->CopyFromInFunc && from->CopyFromStart &&
						  from->CopyFromOneRow && from->CopyFromEnd))
		return false;
	if (to != NULL && !(to->CopyToOutFunc && to->CopyToStart &&
						to->CopyToOneRow && to->CopyToEnd))
		return false;
	return from != NULL || to != NULL;
}

static void
check_definition(const SimdcopyFormat *definition, int version)
{
	/* In another version, not even the name need be where we expect it. */
	if (version != SIMDCOPY_FORMAT_VERSION)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot register a COPY format of interface version %d",
				   version),
			errdetail("This simdcopy has version %d.",
					  SIMDCOPY_FORMAT_VERSION),
			errhint(
				"Compile the format's library with the installed format_api.h."));

	if (definition->name == NULL || definition->name[0] == '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
				errmsg("cannot register a COPY format without a name"));
	if (is_builtin_name(definition->name))
		ereport(ERROR, errcode(ERRCODE_RESERVED_NAME),
				errmsg("COPY format \"%s\" is built in", definition->name),
				errhint("Register the format under another name."));
	if (sc_format_named(definition->name) != NULL)
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("COPY format \"%s\" is already registered",
					   definition->name),
				errhint("Load only one of the libraries that provide it."));
	if (!has_all_callbacks(definition))
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("COPY format \"%s\" lacks a callback",
					   definition->name),
				errhint("Give it one or both routines, each with all four."));
}

/* A format without batch paths has only what the shared layers provide. */
static ScFormat
plain_format(const SimdcopyFormat *definition)
{
	int groups = SC_FOR_ANY | (definition->binary ? 0 : SC_FOR_ENCODED);

	return (ScFormat){.from_groups = groups,
					  .to_groups = groups,
					  .syntax = &sc_routine_syntax,
					  .delimiter = "",
					  .null_string = ""};
}

const SimdcopyApi *
simdcopy_add_format(const SimdcopyFormat *definition, int version)
{
	MemoryContext old;
	ScFormat *format;

	check_definition(definition, version);

	old = MemoryContextSwitchTo(TopMemoryContext);
	format = palloc(sizeof(ScFormat));
	*format = definition->batch_paths != NULL ? *definition->batch_paths
											  : plain_format(definition);
	format->name = definition->name;
	format->definition = definition;
	format->from = &sc_from_routine;
	formats = lappend(formats, format);
	MemoryContextSwitchTo(old);
	return &sc_format_api;
}

bool
sc_format_declares(const ScFormat *format, bool is_from, const char *name)
{
	const char *const *names = is_from ? format->definition->from_options
									   : format->definition->to_options;

	for (; names != NULL && *names != NULL; names++)
	{
		if (strcmp(*names, name) == 0)
			return true;
	}
	return false;
}

DefElem *
sc_format_option(List *options)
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
	DefElem *option = sc_format_option(stmt->options);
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
	DefElem *option = sc_format_option(options);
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

/*-------------------------------------------------------------------------
 *
 * functions.c
 *	  Which functions are known to be blind.
 *
 * A label is a promise about a function's result, and not about what it looks
 * at.  So a function is blind if we know it, or if it is immutable and either
 * written in C or without a snapshot that could show it the load's rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "load/blind/blind.h"

/* The server's volatile functions that read a clock, a generator or a sequence
 */
static const char *const blind_volatile[] = {
	"array_sample",	   "array_shuffle", "clock_timestamp", "currval",
	"gen_random_uuid", "lastval",		"nextval",		   "random",
	"random_normal",   "timeofday",		"uuidv4",		   "uuidv7"};

/* Its functions for triggers that look at nothing but the row */
static const char *const blind_triggers[] = {
	"suppress_redundant_updates_trigger", "tsvector_update_trigger",
	"tsvector_update_trigger_column"};

/*
 * Its stable functions are blind, but for those with these in their names.
 * They read a table, a transaction's or table's counters, or any type's input.
 */
static const char *const seeing_stable[] = {"_to_xml", "_if_assigned",
											"pg_stat_", "pg_input_"};

/* Extensions can be installed anywhere, so we know theirs by their symbols. */
static const struct
{
	const char *library;
	const char *symbol;
} blind_in_extensions[] = {
	{"autoinc", "autoinc"},
	{"insert_username", "insert_username"},
	{"moddatetime", "moddatetime"},
	{"pg_uuidv7", "uuid_generate_v7"},
	{"pgcrypto", "pg_gen_salt"},
	{"pgcrypto", "pg_gen_salt_rounds"},
	{"pgcrypto", "pg_random_bytes"},
	{"pgcrypto", "pg_random_uuid"},
	{"unaccent", "unaccent_dict"},
	{"uuid-ossp", "uuid_generate_v1"},
	{"uuid-ossp", "uuid_generate_v1mc"},
	{"uuid-ossp", "uuid_generate_v4"},
};

static HeapTuple
search_function(Oid function)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	return tuple;
}

static const char *
text_of(HeapTuple function, AttrNumber attnum)
{
	bool isnull;
	Datum value = SysCacheGetAttr(PROCOID, function, attnum, &isnull);

	return isnull ? "" : TextDatumGetCString(value);
}

static bool
is_listed(const char *name, const char *const *list, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		if (strcmp(name, list[i]) == 0)
			return true;
	}
	return false;
}

static bool
builtin_is_blind(const FormData_pg_proc *form, ScVantage vantage)
{
	const char *name = NameStr(form->proname);

	/* Running these later would change who gets which number. */
	if (form->provolatile == PROVOLATILE_VOLATILE)
		return vantage != SC_IN_STAGE &&
			   (is_listed(name, blind_volatile, lengthof(blind_volatile)) ||
				is_listed(name, blind_triggers, lengthof(blind_triggers)));

	for (size_t i = 0; i < lengthof(seeing_stable); i++)
	{
		if (strstr(name, seeing_stable[i]) != NULL)
			return false;
	}

	/* The stages may run beneath a trigger that is about to see the table. */
	return vantage != SC_IN_STAGE || form->oid != F_PG_TRIGGER_DEPTH;
}

static bool
is_known_extension(HeapTuple function)
{
	const char *path = text_of(function, Anum_pg_proc_probin);
	const char *symbol = text_of(function, Anum_pg_proc_prosrc);
	const char *slash = last_dir_separator(path);
	const char *library = slash != NULL ? slash + 1 : path;

	for (size_t i = 0; i < lengthof(blind_in_extensions); i++)
	{
		if (strcmp(library, blind_in_extensions[i].library) == 0 &&
			strcmp(symbol, blind_in_extensions[i].symbol) == 0)
			return true;
	}
	return false;
}

bool
sc_function_is_blind(Oid function, ScVantage vantage)
{
	HeapTuple tuple = search_function(function);
	Form_pg_proc form = (Form_pg_proc) GETSTRUCT(tuple);
	bool blind;

	if (function < FirstUnpinnedObjectId)
		blind = builtin_is_blind(form, vantage);
	else if (form->provolatile == PROVOLATILE_IMMUTABLE)
		blind = vantage != SC_IN_TRIGGER || form->prolang == ClanguageId ||
				form->prolang == INTERNALlanguageId;
	else
		blind = vantage != SC_IN_STAGE && form->prolang == ClanguageId &&
				is_known_extension(tuple);
	ReleaseSysCache(tuple);
	return blind;
}

static bool
is_plpgsql(Oid language)
{
	return strcmp(get_language_name(language, false), "plpgsql") == 0;
}

/* A watch can undo a change of role and of search_path, but of nothing else.
 */
static bool
sets_only_search_path(HeapTuple function)
{
	bool isnull;
	Datum config = SysCacheGetAttr(PROCOID, function, Anum_pg_proc_proconfig,
								   &isnull);
	ArrayType *settings;

	if (isnull)
		return true;
	settings = DatumGetArrayTypeP(config);
	return ArrayGetNItems(ARR_NDIM(settings), ARR_DIMS(settings)) == 1 &&
		   strncmp(text_to_cstring((text *) ARR_DATA_PTR(settings)),
				   "search_path=", strlen("search_path=")) == 0;
}

bool
sc_can_watch_function(Oid function)
{
	HeapTuple tuple = search_function(function);
	Form_pg_proc form = (Form_pg_proc) GETSTRUCT(tuple);
	bool can_watch = is_plpgsql(form->prolang)
						 ? sets_only_search_path(tuple)
						 : form->provolatile == PROVOLATILE_VOLATILE &&
							   sc_function_is_blind(function, SC_IN_TRIGGER);

	ReleaseSysCache(tuple);
	return can_watch;
}

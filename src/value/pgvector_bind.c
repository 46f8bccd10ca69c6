/*-------------------------------------------------------------------------
 *
 * pgvector_bind.c
 *	  Recognizing the type "vector" of the pgvector extension.
 *
 * Anybody can give a type that name, and several extensions have one, so the
 * name is never looked at.  The type must belong to the extension, and its
 * input and output functions must be the C functions of pgvector's library,
 * which only a superuser can declare.  Even then the library may be an old
 * version or a fork, whatever version the catalog states, so those functions
 * must also treat a sample exactly as ours do.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/dependency.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "fmgr.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

#include "value/base/families.h"
#include "value/number/powers.h"
#include "value/pgvector_bind.h"

/*
 * The first number comes out one bit wrong if it is read as a double and then
 * narrowed.  The others show how reals are printed.
 */
#define SAMPLE "[7.038531e-26,-0,100000,1e+06,0.0001,1.2345678]"

static bool
has_text(HeapTuple function, AttrNumber column, const char *wanted)
{
	bool isnull;
	Datum value = SysCacheGetAttr(PROCOID, function, column, &isnull);

	return !isnull && strcmp(TextDatumGetCString(value), wanted) == 0;
}

static bool
is_library_function(Oid oid, const char *symbol)
{
	HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(oid));
	bool found;

	if (!HeapTupleIsValid(function))
		return false;
	found = ((Form_pg_proc) GETSTRUCT(function))->prolang == ClanguageId &&
			has_text(function, Anum_pg_proc_prosrc, symbol) &&
			(has_text(function, Anum_pg_proc_probin, "$libdir/vector") ||
			 has_text(function, Anum_pg_proc_probin, "vector"));
	ReleaseSysCache(function);
	return found;
}

static bool
belongs_to_extension(Oid basetype)
{
	Oid extension = get_extension_oid("vector", true);

	return OidIsValid(extension) &&
		   getExtensionOfObject(TypeRelationId, basetype) == extension;
}

static bool
agrees_on_sample(const FormData_pg_type *form)
{
	static const char text[sizeof(SAMPLE) + SC_PADDING] = SAMPLE;
	uint64 buffer[(4 * sizeof(SAMPLE) + SC_PADDING) / sizeof(uint64)];
	char *ours = (char *) buffer;
	ScValueType type = {.typmod = -1};
	ScValueRoom room = {ours + sizeof(buffer) - SC_PADDING, 0};
	Datum theirs = OidInputFunctionCall(form->typinput, pstrdup(SAMPLE),
										form->oid, -1);
	size_t size = VARSIZE(DatumGetPointer(theirs));

	sc_powers_init();
	return sc_parse_pgvector(&type, text, strlen(SAMPLE), ours, &room) ==
			   ours + size &&
		   memcmp(ours, DatumGetPointer(theirs), size) == 0 &&
		   strcmp(OidOutputFunctionCall(form->typoutput, theirs), SAMPLE) == 0;
}

bool
sc_type_is_pgvector(Oid basetype)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(basetype));
	Form_pg_type form;
	bool found;

	if (!HeapTupleIsValid(tuple))
		return false;
	form = (Form_pg_type) GETSTRUCT(tuple);
	found = form->typlen == -1 && form->typalign == TYPALIGN_INT &&
			is_library_function(form->typinput, "vector_in") &&
			is_library_function(form->typoutput, "vector_out") &&
			belongs_to_extension(basetype) && agrees_on_sample(form);
	ReleaseSysCache(tuple);
	return found;
}

/*-------------------------------------------------------------------------
 *
 * pgvector_bind.c
 *	  Recognizing the types vector and halfvec of the pgvector extension.
 *
 * Anybody can give a type such a name, and several extensions have one, so the
 * name is never looked at.  The type must belong to the extension, and the
 * functions that read and write it must be those of pgvector's library, which
 * only a superuser can declare.  Even then the library may be an old version
 * or a fork, whatever version the catalog states, so its functions must also
 * treat a sample exactly as ours do.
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

#include "value/number/powers.h"
#include "value/pgvector_bind.h"

#define LONGEST_SAMPLE 128

/*
 * Each first number comes out one bit wrong if it is rounded by way of a
 * double.  The others show how ties are broken, and how reals are printed.
 */
static const ScPgvectorType types[] = {
	{"vector", 4, sc_parse_pgvector, sc_print_pgvector,
	 "[7.038531e-26,-0,100000,1e+06,0.0001,1.2345678]"},
	{"halfvec", 2, sc_parse_halfvec, sc_print_halfvec,
	 "[1.00048828126,2049,2051,2.9802322e-08,8.940697e-08,-0,65519,0.1]"},
};

static bool
has_text(HeapTuple function, AttrNumber column, const char *wanted)
{
	bool isnull;
	Datum value = SysCacheGetAttr(PROCOID, function, column, &isnull);

	return !isnull && strcmp(TextDatumGetCString(value), wanted) == 0;
}

static bool
is_library_function(Oid oid, const ScPgvectorType *type, const char *suffix)
{
	HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(oid));
	bool found;

	if (!HeapTupleIsValid(function))
		return false;
	found = ((Form_pg_proc) GETSTRUCT(function))->prolang == ClanguageId &&
			has_text(function, Anum_pg_proc_prosrc,
					 psprintf("%s_%s", type->name, suffix)) &&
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
agrees_on_sample(const ScPgvectorType *vector, const FormData_pg_type *form)
{
	char text[LONGEST_SAMPLE + SC_PADDING] = {0};
	uint64 buffer[(4 * LONGEST_SAMPLE + SC_PADDING) / sizeof(uint64)];
	char printed[2 * LONGEST_SAMPLE + SC_PADDING];
	char *ours = (char *) buffer;
	size_t len = strlcpy(text, vector->sample, LONGEST_SAMPLE);
	ScValueType type = {.typmod = -1};
	ScValueRoom room = {ours + sizeof(buffer) - SC_PADDING, 0};
	Datum theirs = OidInputFunctionCall(form->typinput, pstrdup(text),
										form->oid, -1);
	size_t size = VARSIZE(DatumGetPointer(theirs));
	char *end;

	sc_powers_init();
	if (vector->parse(&type, text, len, ours, &room) != ours + size ||
		memcmp(ours, DatumGetPointer(theirs), size) != 0)
		return false;

	room.limit = printed + sizeof(printed) - SC_PADDING;
	end = vector->print(&type, ours + VARHDRSZ, size - VARHDRSZ, printed,
						&room);
	Assert(end != NULL);
	*end = '\0';
	return strcmp(OidOutputFunctionCall(form->typoutput, theirs), printed) ==
		   0;
}

static bool
is_type(const ScPgvectorType *vector, const FormData_pg_type *form)
{
	return form->typlen == -1 && form->typalign == TYPALIGN_INT &&
		   is_library_function(form->typinput, vector, "in") &&
		   is_library_function(form->typoutput, vector, "out") &&
		   is_library_function(form->typreceive, vector, "recv") &&
		   is_library_function(form->typsend, vector, "send") &&
		   belongs_to_extension(form->oid) && agrees_on_sample(vector, form);
}

const ScPgvectorType *
sc_pgvector_type(Oid basetype)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(basetype));
	const ScPgvectorType *found = NULL;

	if (!HeapTupleIsValid(tuple))
		return NULL;
	for (size_t i = 0; i < lengthof(types) && found == NULL; i++)
	{
		if (is_type(&types[i], (Form_pg_type) GETSTRUCT(tuple)))
			found = &types[i];
	}
	ReleaseSysCache(tuple);
	return found;
}

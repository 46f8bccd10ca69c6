/*-------------------------------------------------------------------------
 *
 * target.c
 *	  What the catalog says of a column's type, for text and binary alike.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "access/tupmacs.h"
#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "compat/compat.h"
#include "value/bind.h"
#include "value/target.h"

/* A char(n) value that needs more spaces than this is declined. */
#define MAX_BLANK_PADDING 1024

/* Look through domains.  No bootstrap type is one, which saves a lookup. */
static Oid
base_type(Oid type, int32 *typmod)
{
	return type < FirstGenbkiObjectId ? type
									  : getBaseTypeAndTypmod(type, typmod);
}

Oid
sc_column_base_type(Form_pg_attribute attr, int32 *typmod)
{
	*typmod = attr->atttypmod;
	return base_type(attr->atttypid, typmod);
}

static bool
runs(Oid function, PGFunction code)
{
	FmgrInfo info;

	if (!OidIsValid(function))
		return false;
	fmgr_info(function, &info);
	return info.fn_addr == code;
}

/*
 * citext differs from text only in its operators.  Such a type is known by the
 * code behind its functions, so its name and its owner do not matter.
 */
static bool
is_stored_as_text(Oid basetype)
{
	HeapTuple tuple;
	Form_pg_type form;
	bool found;

	if (basetype < FirstGenbkiObjectId)
		return false;
	tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(basetype));
	if (!HeapTupleIsValid(tuple))
		return false;
	form = (Form_pg_type) GETSTRUCT(tuple);
	found = form->typlen == -1 && form->typalign == TYPALIGN_INT &&
			runs(form->typinput, textin) && runs(form->typoutput, textout) &&
			runs(form->typreceive, textrecv) && runs(form->typsend, textsend);
	ReleaseSysCache(tuple);
	return found;
}

ScValueTarget
sc_value_target(ScValueType *type, Oid oid, int32 typmod,
				ScValueSettings *settings)
{
	Oid basetype = base_type(oid, &typmod);

	*type =
		(ScValueType){.settings = settings, .typmod = typmod, .verbatim = -1};
	return (ScValueTarget){
		.type = oid,
		.basetype = is_stored_as_text(basetype) ? TEXTOID : basetype,
		.settings = settings,
	};
}

ScArrayType *
sc_value_array_target(const ScValueType *type, const ScValueTarget *target,
					  ScValueTarget *element)
{
	Oid element_oid = get_element_type(target->basetype);
	ScArrayType *array;
	Oid function;
	Oid ioparam;
	int16 size;
	bool by_value;
	char alignment;
	char delimiter;

	/* Arrays nest only through domains, but to any depth. */
	if (!OidIsValid(element_oid) || target->is_element)
		return NULL;

	/* Types such as int2vector are stored as arrays, but written otherwise. */
	getTypeInputInfo(target->basetype, &function, &ioparam);
	if (function != F_ARRAY_IN)
		return NULL;
	get_type_io_data(element_oid, IOFunc_input, &size, &by_value, &alignment,
					 &delimiter, &ioparam, &function);
	if (delimiter != ',')
		return NULL;

	array = palloc0(sizeof(ScArrayType));
	array->element_oid = element_oid;
	array->element_size = size;
	array->element_alignment = att_align_nominal(1, alignment);

	/* An array's typmod is that of its elements. */
	*element = sc_value_target(&array->element, element_oid, type->typmod,
							   target->settings);
	element->is_element = true;
	return array;
}

bool
sc_value_is_constrained(const ScValueTarget *target)
{
	return target->type != target->basetype &&
		   sc_domain_has_constraints(target->type);
}

void
sc_value_bind_string(ScValueType *type, Oid basetype)
{
	int32 limit = type->typmod - VARHDRSZ;

	type->parse = sc_parse_string;
	type->slack = SC_VARLENA_OVERHEAD;
	if (basetype == TEXTOID || limit < 0)
		type->verbatim = SC_VARLENA_MAX;
	else if (basetype == VARCHAROID)
	{
		type->parse = sc_parse_varchar;
		type->verbatim = limit;
	}
	else
	{
		type->parse = sc_parse_bpchar;
		type->slack += Min(limit, MAX_BLANK_PADDING);
	}
}

/*-------------------------------------------------------------------------
 *
 * bind.c
 *	  Giving a json or jsonb column its fast paths.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"

#include "simdcopy.h"
#include "value/base/families.h"
#include "value/json/bind.h"

ScJsonSettings *
sc_json_settings(void)
{
	ScJsonSettings *settings = palloc(sizeof(ScJsonSettings));

	settings->kernel = sc_kernel;
	settings->utf8 = GetDatabaseEncoding() == PG_UTF8;
	return settings;
}

bool
sc_json_bind_input(ScValueType *type, Oid basetype)
{
	if (basetype == JSONOID)
		type->parse = sc_parse_json;
	else if (basetype == JSONBOID)
		type->parse_growing = sc_parse_jsonb;
	else
		return false;
	type->slack = SC_VARLENA_OVERHEAD;
	type->state = sc_json_settings();
	return true;
}

bool
sc_json_bind_output(ScValueType *type, Oid basetype)
{
	if (basetype == JSONOID)
	{
		type->print = sc_print_string;
		type->verbatim = SC_VARLENA_MAX;
	}
	else if (basetype == JSONBOID)
		type->print_growing = sc_print_jsonb;
	else
		return false;
	type->slack = SC_VARLENA_OVERHEAD;
	return true;
}

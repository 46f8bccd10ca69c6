/*-------------------------------------------------------------------------
 *
 * bind.c
 *	  The server's side of the value fast paths: which one serves a column.
 *
 * Built-in types are known by their OIDs.  Enums, arrays and pgvector's type
 * are recognized in the catalog.  An array's elements are bound just as a
 * column of their type would be, except that no ScSpelling applies to them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <sys/socket.h>

#include "access/transam.h"
#include "access/tupmacs.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/bytea.h"
#include "utils/datetime.h"
#include "utils/fmgroids.h"
#include "utils/inet.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "compat/compat.h"
#include "value/array.h"
#include "value/bind.h"
#include "value/datetime/bind.h"
#include "value/datetime/interval.h"
#include "value/enum.h"
#include "value/enum_bind.h"
#include "value/json/bind.h"
#include "value/number/powers.h"
#include "value/pgvector_bind.h"

/* Pure code cannot include the server's headers, so it repeats these facts. */
StaticAssertDecl(SC_FAMILY_IPV4 == PGSQL_AF_INET &&
					 SC_FAMILY_IPV6 == PGSQL_AF_INET6,
				 "address families differ from the server's");
StaticAssertDecl(SC_INTERVAL_POSTGRES == INTSTYLE_POSTGRES &&
					 SC_INTERVAL_VERBOSE == INTSTYLE_POSTGRES_VERBOSE &&
					 SC_INTERVAL_SQL == INTSTYLE_SQL_STANDARD &&
					 SC_INTERVAL_ISO == INTSTYLE_ISO_8601,
				 "interval styles differ from the server's");
StaticAssertDecl(SC_INTERVAL_MONTH == INTERVAL_MASK(MONTH) &&
					 SC_INTERVAL_DAY == INTERVAL_MASK(DAY) &&
					 SC_INTERVAL_HOUR == INTERVAL_MASK(HOUR) &&
					 SC_INTERVAL_MINUTE == INTERVAL_MASK(MINUTE) &&
					 SC_INTERVAL_SECOND == INTERVAL_MASK(SECOND),
				 "interval fields differ from the server's");
StaticAssertDecl(SC_VARLENA_HEADER + sizeof(ScArrayHeader) ==
					 ARR_OVERHEAD_NONULLS(1),
				 "array header differs from the server's");

/* A char(n) value that needs more spaces than this is declined. */
#define MAX_BLANK_PADDING 1024

#define DIGITS "0123456789"
#define NUMERIC_ALPHABET DIGITS "-.NaInfity"
#define NETWORK_ALPHABET DIGITS "abcdef.:/"
#define INTERVAL_ALPHABET DIGITS " +-.:@PYMDTHSacdeghimnorsuy"

/* The column or array element whose fast path is being chosen. */
typedef struct Target
{
	Oid basetype;
	bool is_element;
	ScValueSettings *settings;
} Target;

/* A built-in type whose fast paths need nothing from the catalog. */
typedef struct Family
{
	Oid type;
	uint32 slack;
	ScValueParser parse;
	ScValuePrinter print;
	const char *alphabet;
	ScValueParser parse_spelled; /* if the separator options cover it */
} Family;

static const Family families[] = {
	{INT4OID, SC_FIXED_SLACK, sc_parse_int4, sc_print_int4, DIGITS "-",
	 sc_parse_spelled_integer},
	{INT8OID, SC_FIXED_SLACK, sc_parse_int8, sc_print_int8, DIGITS "-",
	 sc_parse_spelled_integer},
	{INT2OID, SC_FIXED_SLACK, sc_parse_int2, sc_print_int2, DIGITS "-",
	 sc_parse_spelled_integer},
	{FLOAT4OID, SC_FIXED_SLACK, sc_parse_float4, sc_print_float4,
	 NUMERIC_ALPHABET "e+", sc_parse_spelled_float4},
	{FLOAT8OID, SC_FIXED_SLACK, sc_parse_float8, sc_print_float8,
	 NUMERIC_ALPHABET "e+", sc_parse_spelled_float8},
	{NUMERICOID, SC_NUMERIC_SLACK, sc_parse_numeric, sc_print_numeric,
	 NUMERIC_ALPHABET, sc_parse_spelled_numeric},
	{TEXTOID, SC_VARLENA_OVERHEAD, sc_parse_string, sc_print_string, NULL,
	 NULL},
	{VARCHAROID, SC_VARLENA_OVERHEAD, sc_parse_string, sc_print_string, NULL,
	 NULL},
	{BPCHAROID, SC_VARLENA_OVERHEAD, sc_parse_string, sc_print_string, NULL,
	 NULL},
	{BOOLOID, SC_FIXED_SLACK, sc_parse_bool, sc_print_bool, "tf", NULL},
	{UUIDOID, SC_FIXED_SLACK, sc_parse_uuid, sc_print_uuid, DIGITS "abcdef-",
	 NULL},
	{BYTEAOID, SC_VARLENA_OVERHEAD, sc_parse_bytea, sc_print_bytea,
	 DIGITS "abcdef\\x", NULL},
	{INETOID, SC_NETWORK_SLACK, sc_parse_inet, sc_print_inet, NETWORK_ALPHABET,
	 NULL},
	{CIDROID, SC_NETWORK_SLACK, sc_parse_cidr, sc_print_cidr, NETWORK_ALPHABET,
	 NULL},
	{INTERVALOID, SC_INTERVAL_SLACK, sc_parse_interval, sc_print_interval,
	 INTERVAL_ALPHABET, NULL},
};

static const Family *
find_family(Oid basetype)
{
	for (size_t i = 0; i < lengthof(families); i++)
	{
		if (families[i].type == basetype)
			return &families[i];
	}
	return NULL;
}

static bool
is_float(Oid basetype)
{
	return basetype == FLOAT4OID || basetype == FLOAT8OID;
}

static bool
is_integer(Oid basetype)
{
	return basetype == INT2OID || basetype == INT4OID || basetype == INT8OID;
}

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
is_constrained(Oid type, Oid basetype)
{
	return type != basetype && sc_domain_has_constraints(type);
}

static bool
has_parser(const ScValueType *type)
{
	return type->parse != NULL || type->parse_growing != NULL;
}

/* Start "type" with no fast path. */
static Target
start_binding(ScValueType *type, Oid oid, int32 typmod,
			  ScValueSettings *settings)
{
	Oid basetype = base_type(oid, &typmod);

	*type =
		(ScValueType){.settings = settings, .typmod = typmod, .verbatim = -1};
	if (is_float(basetype))
		sc_powers_init();
	return (Target){.basetype = basetype, .settings = settings};
}

/*
 * If the target is an array that array_in() and array_out() handle with
 * commas, describe it, and start binding its elements.  Otherwise return NULL.
 */
static ScArrayType *
start_array(const ScValueType *type, const Target *target, Target *element)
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
	*element = start_binding(&array->element, element_oid, type->typmod,
							 target->settings);
	element->is_element = true;
	return array;
}

static void
bind_string_input(ScValueType *type, Oid basetype)
{
	int32 limit = type->typmod - VARHDRSZ;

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

static void
bind_family_input(ScValueType *type, const Target *target,
				  const Family *family)
{
	type->parse = family->parse;
	type->slack = family->slack;
	if (family->parse == sc_parse_string)
		bind_string_input(type, target->basetype);
	if (target->is_element || family->parse_spelled == NULL)
		return;

	if (target->settings->respell_numbers)
	{
		type->parse_plain = family->parse;
		type->parse = family->parse_spelled;
	}
	else
		type->zero_fractions = target->settings->forgiving &&
							   is_integer(target->basetype);
}

static void
bind_input(ScValueType *type, const Target *target)
{
	const Family *family = find_family(target->basetype);
	ScArrayType *array;
	Target element;

	if (family != NULL)
		bind_family_input(type, target, family);
	else if (sc_date_bind_input(type, target->basetype,
								target->settings->dates,
								!target->is_element) ||
			 sc_json_bind_input(type, target->basetype))
		return;
	else if (sc_enum_prepare(type, target->basetype, target->settings))
		type->parse = sc_parse_enum;
	else if (sc_type_is_pgvector(target->basetype))
		type->parse_growing = sc_parse_pgvector;
	else if ((array = start_array(type, target, &element)) != NULL)
	{
		/* Nothing would check the constraints of each element afterwards. */
		if (is_constrained(array->element_oid, element.basetype))
			return;
		bind_input(&array->element, &element);
		if (!has_parser(&array->element))
			return;
		type->parse_growing = sc_parse_array;
		type->state = array;
	}
}

void
sc_value_bind_input(ScValueType *type, Form_pg_attribute attr,
					ScValueSettings *settings)
{
	Target target = start_binding(type, attr->atttypid, attr->atttypmod,
								  settings);

	type->packable = attr->attstorage != TYPSTORAGE_PLAIN;
	bind_input(type, &target);

	/* Without a fast path, the domain's input function does the checking. */
	type->domain_checks = has_parser(type) &&
						  is_constrained(attr->atttypid, target.basetype);
}

static void
bind_family_output(ScValueType *type, const Target *target,
				   const Family *family)
{
	const ScValueSettings *settings = target->settings;

	/* Rounded floats and the escape format of bytea are left to the server. */
	if ((is_float(target->basetype) && settings->extra_float_digits <= 0) ||
		(target->basetype == BYTEAOID &&
		 settings->bytea_output != BYTEA_OUTPUT_HEX))
		return;

	type->print = family->print;
	type->slack = family->slack;
	type->alphabet = family->alphabet;
	if (family->print == sc_print_string)
		type->verbatim = SC_VARLENA_MAX;
}

/* Without an L, no text in the alphabet can be taken for NULL. */
static bool
may_need_array_quotes(const char *alphabet)
{
	return alphabet == NULL ||
		   strpbrk(alphabet, "{},\"\\ \t\n\v\f\rLl") != NULL;
}

static void
bind_output(ScValueType *type, const Target *target)
{
	const Family *family = find_family(target->basetype);
	ScArrayType *array;
	Target element;

	if (family != NULL)
		bind_family_output(type, target, family);
	else if (sc_date_bind_output(type, target->basetype,
								 target->settings->dates) ||
			 sc_json_bind_output(type, target->basetype))
		return;
	else if (sc_enum_prepare(type, target->basetype, target->settings))
		type->print = sc_print_enum;
	else if (sc_type_is_pgvector(target->basetype))
		type->print_growing = sc_print_pgvector;
	else if ((array = start_array(type, target, &element)) != NULL)
	{
		bind_output(&array->element, &element);
		if (array->element.print == NULL &&
			array->element.print_growing == NULL)
			return;
		array->may_need_quotes = may_need_array_quotes(
			array->element.alphabet);
		type->print_growing = sc_print_array;
		type->state = array;
	}
}

void
sc_value_bind_output(ScValueType *type, Form_pg_attribute attr,
					 ScValueSettings *settings)
{
	Target target = start_binding(type, attr->atttypid, attr->atttypmod,
								  settings);

	bind_output(type, &target);
}

/*-------------------------------------------------------------------------
 *
 * bind.c
 *	  The server's side of the value fast paths: which one serves a column.
 *
 * Built-in types are known by their OIDs.  Enums, arrays and the types of
 * extensions are recognized in the catalog.  An array's elements and a range's
 * bounds are treated just as a column of their type would be, except that no
 * ScSpelling applies to them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <sys/socket.h>

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "tsearch/ts_type.h"
#include "utils/array.h"
#include "utils/bytea.h"
#include "utils/datetime.h"
#include "utils/inet.h"
#include "utils/rangetypes.h"

#include "value/array.h"
#include "value/bind.h"
#include "value/datetime/bind.h"
#include "value/datetime/interval.h"
#include "value/enum.h"
#include "value/enum_bind.h"
#include "value/json/bind.h"
#include "value/number/powers.h"
#include "value/pgvector_bind.h"
#include "value/range.h"
#include "value/target.h"
#include "value/tsvector.h"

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
StaticAssertDecl(SC_RANGE_EMPTY == RANGE_EMPTY &&
					 SC_RANGE_INCLUSIVE == RANGE_LB_INC &&
					 SC_RANGE_INCLUSIVE << 1 == RANGE_UB_INC &&
					 SC_RANGE_UNBOUNDED == RANGE_LB_INF &&
					 SC_RANGE_UNBOUNDED << 1 == RANGE_UB_INF,
				 "range flags differ from the server's");
StaticAssertDecl(SC_LEXEME_MAX < MAXSTRLEN && SC_LEXEMES_MAX == MAXSTRPOS &&
					 SC_POSITION_MAX == MAXENTRYPOS - 1 &&
					 SC_POSITIONS_MAX == MAXNUMPOS,
				 "tsvector limits differ from the server's");

#define DIGITS "0123456789"
#define NUMERIC_ALPHABET DIGITS "-.NaInfity"
#define NETWORK_ALPHABET DIGITS "abcdef.:/"
#define INTERVAL_ALPHABET DIGITS " +-.:@PYMDTHSacdeghimnorsuy"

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

static const Family *
find_family(Oid basetype)
{
	for (size_t i = 0; i < lengthof(families); i++)
	{
		if (families[i].type != basetype)
			continue;
		if (is_float(basetype))
			sc_powers_init();
		return &families[i];
	}
	return NULL;
}

/* If the target is a built-in range, describe it, and start on its bounds. */
static ScRangeType *
start_range(const ScValueTarget *target, ScValueTarget *bound)
{
	static const struct
	{
		Oid subtype;
		ScRangeType range;
	} ranges[] = {
		{INT4OID, {.oid = INT4RANGEOID, .bound_size = 4, .discrete = true}},
		{INT8OID, {.oid = INT8RANGEOID, .bound_size = 8, .discrete = true}},
		{NUMERICOID, {.oid = NUMRANGEOID}},
		{DATEOID,
		 {.oid = DATERANGEOID,
		  .bound_size = 4,
		  .discrete = true,
		  .has_infinity = true}},
		{TIMESTAMPOID,
		 {.oid = TSRANGEOID, .bound_size = 8, .has_infinity = true}},
		{TIMESTAMPTZOID,
		 {.oid = TSTZRANGEOID, .bound_size = 8, .has_infinity = true}},
	};

	for (size_t i = 0; i < lengthof(ranges); i++)
	{
		ScRangeType *range;

		if (ranges[i].range.oid != target->basetype)
			continue;
		range = palloc(sizeof(ScRangeType));
		*range = ranges[i].range;
		*bound = sc_value_target(&range->bound, ranges[i].subtype, -1,
								 target->settings);
		bound->is_element = true;
		range->bound.packable = true;
		return range;
	}
	return NULL;
}

static void
bind_family_input(ScValueType *type, const ScValueTarget *target,
				  const Family *family)
{
	type->parse = family->parse;
	type->slack = family->slack;
	if (family->parse == sc_parse_string)
		sc_value_bind_string(type, target->basetype);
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
bind_input(ScValueType *type, const ScValueTarget *target)
{
	const Family *family = find_family(target->basetype);
	const ScPgvectorType *vector;
	ScRangeType *range;
	ScArrayType *array;
	ScValueTarget element;

	if (family != NULL)
		bind_family_input(type, target, family);
	else if (sc_date_bind_input(type, target->basetype,
								target->settings->dates,
								!target->is_element) ||
			 sc_json_bind_input(type, target->basetype))
		return;
	else if (sc_enum_prepare(type, target->basetype, target->settings))
		type->parse = sc_parse_enum;
	else if (target->basetype == TSVECTOROID)
		type->parse_growing = sc_parse_tsvector;
	else if ((vector = sc_pgvector_type(target->basetype)) != NULL)
		type->parse_growing = vector->parse;
	else if ((range = start_range(target, &element)) != NULL)
	{
		bind_input(&range->bound, &element);
		type->parse = sc_parse_range;
		type->slack = sc_range_slack(range);
		type->state = range;
	}
	else if ((array = sc_value_array_target(type, target, &element)) != NULL)
	{
		/* Nothing would check the constraints of each element afterwards. */
		if (sc_value_is_constrained(&element))
			return;
		bind_input(&array->element, &element);
		if (!sc_can_parse(&array->element))
			return;
		type->parse_growing = sc_parse_array;
		type->state = array;
	}
}

void
sc_value_bind_input(ScValueType *type, Form_pg_attribute attr,
					ScValueSettings *settings)
{
	ScValueTarget target = sc_value_target(type, attr->atttypid,
										   attr->atttypmod, settings);

	type->packable = attr->attstorage != TYPSTORAGE_PLAIN;
	bind_input(type, &target);

	/* Without a fast path, the domain's input function does the checking. */
	type->domain_checks = sc_can_parse(type) &&
						  sc_value_is_constrained(&target);
}

static void
bind_family_output(ScValueType *type, const ScValueTarget *target,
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
bind_output(ScValueType *type, const ScValueTarget *target)
{
	const Family *family = find_family(target->basetype);
	const ScPgvectorType *vector;
	ScRangeType *range;
	ScArrayType *array;
	ScValueTarget element;

	if (family != NULL)
		bind_family_output(type, target, family);
	else if (sc_date_bind_output(type, target->basetype,
								 target->settings->dates) ||
			 sc_json_bind_output(type, target->basetype))
		return;
	else if (sc_enum_prepare(type, target->basetype, target->settings))
		type->print = sc_print_enum;
	else if (target->basetype == TSVECTOROID)
		type->print_growing = sc_print_tsvector;
	else if ((vector = sc_pgvector_type(target->basetype)) != NULL)
		type->print_growing = vector->print;
	else if ((range = start_range(target, &element)) != NULL)
	{
		bind_output(&range->bound, &element);
		type->print = sc_print_range;
		type->slack = sc_range_slack(range);
		type->state = range;
	}
	else if ((array = sc_value_array_target(type, target, &element)) != NULL)
	{
		bind_output(&array->element, &element);
		if (!sc_can_print(&array->element))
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
	ScValueTarget target = sc_value_target(type, attr->atttypid,
										   attr->atttypmod, settings);

	bind_output(type, &target);
}

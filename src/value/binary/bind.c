/*-------------------------------------------------------------------------
 *
 * bind.c
 *	  Which fast path serves a column of a binary COPY.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"

#include "simdcopy.h"
#include "value/base/settings.h"
#include "value/binary/binary.h"
#include "value/binary/bind.h"
#include "value/enum.h"
#include "value/enum_bind.h"
#include "value/json/bind.h"
#include "value/pgvector_bind.h"
#include "value/target.h"

/* A built-in type whose binary form depends on no setting. */
typedef struct BinaryFamily
{
	Oid type;
	ScValueParser receive;
	ScValuePrinter send;
} BinaryFamily;

static const BinaryFamily families[] = {
	{INT2OID, sc_receive_word2, sc_send_word2},
	{INT4OID, sc_receive_word4, sc_send_word4},
	{INT8OID, sc_receive_word8, sc_send_word8},
	{FLOAT4OID, sc_receive_word4, sc_send_word4},
	{FLOAT8OID, sc_receive_word8, sc_send_word8},
	{OIDOID, sc_receive_word4, sc_send_word4},
	{MONEYOID, sc_receive_word8, sc_send_word8},
	{NUMERICOID, sc_receive_numeric, sc_send_numeric},
	{BOOLOID, sc_receive_bool, sc_print_string},
	{UUIDOID, sc_receive_uuid, sc_print_string},
	{BYTEAOID, sc_parse_string, sc_print_string},
	{DATEOID, sc_receive_date, sc_send_word4},
	{TIMEOID, sc_receive_time, sc_send_word8},
	{TIMESTAMPOID, sc_receive_timestamp, sc_send_word8},
	{TIMESTAMPTZOID, sc_receive_timestamp, sc_send_word8},
	{INTERVALOID, sc_receive_interval, sc_send_interval},
	{INETOID, sc_receive_inet, sc_send_inet},
	{CIDROID, sc_receive_cidr, sc_send_cidr},
};

static const BinaryFamily *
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
is_string(Oid basetype)
{
	return basetype == TEXTOID || basetype == VARCHAROID ||
		   basetype == BPCHAROID;
}

/*
 * Is text received and sent as the database has it?  If so, the settings go
 * stale when that may have changed.
 */
static bool
rely_on_encoding(ScValueSettings *settings)
{
	int client = pg_get_client_encoding();

	if (client != GetDatabaseEncoding() && client != PG_SQL_ASCII)
		return false;
	settings->client_encoding = client;
	settings->kernel = sc_kernel;
	return true;
}

/* Bind a type whose binary form is its text.  Returns false for any other. */
static bool
bind_text_receive(ScValueType *type, const ScValueTarget *target)
{
	ScValueType text = *type;

	if (is_string(target->basetype))
		sc_value_bind_string(&text, target->basetype);
	else if (sc_enum_prepare(&text, target->basetype, target->settings))
		text.parse = sc_parse_enum;
	else if (!sc_json_bind_input(&text, target->basetype))
		return false;
	if (!rely_on_encoding(target->settings))
		return true;

	type->state = text.state;
	type->slack = text.slack;
	type->parse_plain = text.parse;
	if (target->basetype == JSONBOID)
		type->parse_growing = sc_receive_jsonb;
	else
		type->parse = text.parse == sc_parse_string ? sc_receive_string
													: sc_receive_text;
	return true;
}

static void
bind_receive(ScValueType *type, const ScValueTarget *target)
{
	const BinaryFamily *family = find_family(target->basetype);
	const ScPgvectorType *vector;
	ScArrayType *array;
	ScValueTarget element;

	type->slack = SC_BINARY_SLACK;
	if (family != NULL)
	{
		type->parse = family->receive;
		type->swapped = type->parse == sc_receive_word2	  ? 2
						: type->parse == sc_receive_word4 ? 4
						: type->parse == sc_receive_word8 ? 8
														  : 0;
		if (target->basetype == BYTEAOID)
			type->verbatim = SC_VARLENA_MAX;
	}
	else if (bind_text_receive(type, target))
		return;
	else if ((vector = sc_pgvector_type(target->basetype)) != NULL)
		type->parse = vector->real_size == 4 ? sc_receive_pgvector
											 : sc_receive_halfvec;
	else if ((array = sc_value_array_target(type, target, &element)) != NULL)
	{
		/* Nothing would check the constraints of each element afterwards. */
		if (sc_value_is_constrained(&element))
			return;
		bind_receive(&array->element, &element);
		if (!sc_can_parse(&array->element))
			return;
		type->parse_growing = sc_receive_array;
		type->state = array;
	}
}

void
sc_value_bind_receive(ScValueType *type, Form_pg_attribute attr,
					  ScValueSettings *settings)
{
	ScValueTarget target = sc_value_target(type, attr->atttypid,
										   attr->atttypmod, settings);

	type->packable = attr->attstorage != TYPSTORAGE_PLAIN;
	bind_receive(type, &target);

	/* Without a fast path, the domain's receive function does the checking. */
	type->domain_checks = sc_can_parse(type) &&
						  sc_value_is_constrained(&target);
}

/* Bind a type whose binary form is its text.  Returns false for any other. */
static bool
bind_text_send(ScValueType *type, const ScValueTarget *target)
{
	ScValueType text = *type;

	if (is_string(target->basetype) || target->basetype == JSONOID)
	{
		text.print = sc_print_string;
		text.verbatim = SC_VARLENA_MAX;
	}
	else if (target->basetype == JSONBOID)
		text.print_growing = sc_send_jsonb;
	else if (sc_enum_prepare(&text, target->basetype, target->settings))
		text.print = sc_print_enum;
	else
		return false;
	if (rely_on_encoding(target->settings))
		*type = text;
	return true;
}

static void
bind_send(ScValueType *type, const ScValueTarget *target)
{
	const BinaryFamily *family = find_family(target->basetype);
	const ScPgvectorType *vector;
	ScArrayType *array;
	ScValueTarget element;

	type->slack = SC_BINARY_SLACK;
	if (family != NULL)
	{
		type->print = family->send;
		type->swapped = target->basetype == BOOLOID	   ? 1
						: type->print == sc_send_word2 ? 2
						: type->print == sc_send_word4 ? 4
						: type->print == sc_send_word8 ? 8
													   : 0;
		if (target->basetype == BYTEAOID)
			type->verbatim = SC_VARLENA_MAX;
	}
	else if (bind_text_send(type, target))
		return;
	else if ((vector = sc_pgvector_type(target->basetype)) != NULL)
		type->print = vector->real_size == 4 ? sc_send_pgvector
											 : sc_send_halfvec;
	else if ((array = sc_value_array_target(type, target, &element)) != NULL)
	{
		bind_send(&array->element, &element);
		if (!sc_can_print(&array->element))
			return;
		type->print_growing = sc_send_array;
		type->state = array;
	}
}

void
sc_value_bind_send(ScValueType *type, Form_pg_attribute attr,
				   ScValueSettings *settings)
{
	ScValueTarget target = sc_value_target(type, attr->atttypid,
										   attr->atttypmod, settings);

	bind_send(type, &target);
}

/*-------------------------------------------------------------------------
 *
 * families.h
 *	  The parsers and printers of the types that need no header of their own.
 *
 * Each keeps the contract in value.h, given the slack that is named here.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_VALUE_BASE_FAMILIES_H
#define SC_VALUE_BASE_FAMILIES_H

#include "value/base/store.h"
#include "value/base/value.h"

/* These function types let a parser or printer be declared in a word. */
typedef char *ScParse(const ScValueType *type, const char *text, size_t len,
					  char *dest);
typedef char *ScPrint(const ScValueType *type, const char *stored, size_t size,
					  char *dest);
typedef char *ScParseGrowing(const ScValueType *type, const char *text,
							 size_t len, char *dest, ScValueRoom *room);
typedef char *ScPrintGrowing(const ScValueType *type, const char *stored,
							 size_t size, char *dest, ScValueRoom *room);

/* A typmod is this much more than the limits it holds; any less means none. */
#define SC_TYPMOD_OFFSET 4

/* This is the longest payload that a varlena can have. */
#define SC_VARLENA_MAX (0x3FFFFFFF - 4)

/* This slack is enough for the numbers, boolean and uuid, both ways. */
#define SC_FIXED_SLACK 16

extern ScParse sc_parse_bool, sc_parse_int2, sc_parse_int4, sc_parse_int8;
extern ScPrint sc_print_bool, sc_print_int2, sc_print_int4, sc_print_int8;

/* These need sc_powers_init().  They print the shortest exact text. */
extern ScParse sc_parse_float4, sc_parse_float8;
extern ScPrint sc_print_float4, sc_print_float8;

/* This slack bounds the zeroes that are printed without having been stored. */
#define SC_NUMERIC_SLACK 64

extern ScParse sc_parse_numeric;
extern ScPrint sc_print_numeric;

/* The slack of bytea is SC_VARLENA_OVERHEAD, and its format is hex. */
extern ScParse sc_parse_uuid, sc_parse_bytea;
extern ScPrint sc_print_uuid, sc_print_bytea;

/*
 * Only varchar and bpchar with a length limit have parsers of their own.  The
 * slack is SC_VARLENA_OVERHEAD; bpchar pads with as many spaces as it is
 * given beyond that.
 */
extern ScParse sc_parse_string, sc_parse_varchar, sc_parse_bpchar;
extern ScPrint sc_print_string;

/* The codes of the address families are the same on every platform. */
#define SC_FAMILY_IPV4 2
#define SC_FAMILY_IPV6 3
#define SC_NETWORK_SLACK 24

extern ScParse sc_parse_inet, sc_parse_cidr;
extern ScPrint sc_print_inet, sc_print_cidr;

/* Is a bit set after the first "prefix" of them?  A cidr must have none. */
extern bool sc_has_host_bits(const uint8_t *address, size_t size,
							 size_t prefix);

/*
 * These read numbers with the settings' separators, and need
 * type->parse_plain.
 */
extern ScParse sc_parse_spelled_integer, sc_parse_spelled_numeric;
extern ScParse sc_parse_spelled_float4, sc_parse_spelled_float8;

#endif /* SC_VALUE_BASE_FAMILIES_H */

/*-------------------------------------------------------------------------
 *
 * printing.h
 *	  How each column is written in a JSON line.
 *
 * print_plan.c decides that on the backend; the pure print.c carries it out.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_JSONL_PRINTING_H
#define SC_SYNTAX_JSONL_PRINTING_H

#include "syntax/print.h"

/* The ways in which row_to_json() writes a value. */
typedef enum ScJsonForm
{
	SC_FORM_SERVER, /* only the server can write it */
	SC_FORM_BOOLEAN,
	SC_FORM_NUMBER, /* bare, but NaN and the infinities are strings */
	SC_FORM_STRING,
	SC_FORM_SAFE_STRING, /* one that never needs an escape */
	SC_FORM_TIMESTAMP,	 /* in the style of XML Schema */
	SC_FORM_TIMESTAMPTZ,
	SC_FORM_JSON,
	SC_FORM_JSONB,
	SC_FORM_ARRAY
} ScJsonForm;

/* How to write the values of one type. */
typedef struct ScJsonWriter
{
	ScJsonForm form;
	ScValueType type;

	/* The layout of a value, which matters for the elements of an array. */
	int len;
	size_t alignment;

	const struct ScJsonWriter *element; /* for SC_FORM_ARRAY */
} ScJsonWriter;

/* This is a column's state in the plan. */
typedef struct ScJsonField
{
	/* All that precedes the value, such as ,"name": and padding after it. */
	const char *prefix;
	size_t prefix_len;

	ScJsonWriter writer;
	struct FmgrInfo *to_json;
} ScJsonField;

/*
 * A value of a fixed size takes at most its type's slack, twice its size, and
 * this much more: two quotes, the minutes of a time zone, and a separator.
 * That is also enough for "null".
 */
#define SC_JSON_VALUE_OVERHEAD 8

/* This is ScPrintSyntax.print_row. */
extern bool sc_jsonl_print_row(ScPrinter *printer, const char *const *values,
							   bool padded);

#endif /* SC_SYNTAX_JSONL_PRINTING_H */

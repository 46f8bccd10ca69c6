/*-------------------------------------------------------------------------
 *
 * print.h
 *	  What the files that print text and CSV share.
 *
 * print_setup.c is the only one of them that calls the server.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_SYNTAX_DELIMITED_PRINT_H
#define SC_SYNTAX_DELIMITED_PRINT_H

#include "syntax/print.h"

/* The values of ScPrintColumn.method */
typedef enum ScPrintMethod
{
	SC_PRINT_SKIP,	   /* the column is not in the output */
	SC_PRINT_VERBATIM, /* the payload is the text, and few rules apply */
	SC_PRINT_IN_PLACE, /* type.print writes nothing that needs protection */
	SC_PRINT_GENERAL,
	SC_PRINT_NO_FORMULAS /* as general, under escape_formulas */
} ScPrintMethod;

/* Why a value cannot be written without a quote character. */
typedef enum ScUnquotable
{
	SC_UNQUOTABLE_DELIMITER,
	SC_UNQUOTABLE_NEWLINE,
	SC_UNQUOTABLE_NULL,
	SC_UNQUOTABLE_END_MARKER,
	SC_UNQUOTABLE_SIGNATURE
} ScUnquotable;

/* The full-width forms of = + - and @, and the most bytes that one takes */
#define SC_WIDE_SIGNS 4
#define SC_WIDE_SIGN_LEN 4

/* How values and rows are written.  This is the plan's state. */
typedef struct ScDelimitedStyle
{
	const ScKernel *kernel;
	ScDialect dialect; /* in the file's encoding */
	const char *null;  /* likewise, and padded */
	size_t null_len;

	/*
	 * In CSV, a value that equals the NULL string is quoted to tell them
	 * apart.  This is that string in the database's encoding.  In text format
	 * its length is SIZE_MAX, which no value's is.
	 */
	const char *like_null;
	size_t like_null_len;

	/* Is this CSV with one field, so that \. could pass for the end marker? */
	bool lone_field;

	/* Under escape_formulas; empty if the database's encoding lacks one. */
	char wide_signs[SC_WIDE_SIGNS][SC_WIDE_SIGN_LEN + 1];

	/* Raise the error.  This may be called only if there is a server. */
	void (*refuse)(const ScPrintColumn *column, ScUnquotable why);
} ScDelimitedStyle;

static inline const ScDelimitedStyle *
sc_delimited_style(const ScPrintPlan *plan)
{
	return plan->state;
}

/* ---- print_rows.c ---- */

/*
 * Complete the plan, and choose a method for each field that has none yet.
 * This and the next two are callbacks of ScPrintSyntax.
 */
extern void sc_delimited_prepare(ScPrintPlan *plan);
extern bool sc_delimited_print_row(ScPrinter *printer,
								   const char *const *values, bool padded);
extern size_t sc_delimited_print_tuples(ScPrinter *printer, const char *base,
										const uint32_t *offsets, size_t count,
										size_t enough);

/* ---- print_field.c ---- */

/*
 * Print one field under every rule, from a stored value or from its padded
 * text.  These take the end of the unfinished row in printer->out, and return
 * its new end with plan->row_room bytes free after it.  The buffer may have
 * moved.  They return NULL if they need the server and there is none.
 */
extern char *sc_delimited_print_value(ScPrinter *printer,
									  const ScPrintColumn *column,
									  const char *stored, bool padded,
									  char *dest);
extern char *sc_delimited_print_text(ScPrinter *printer,
									 const ScPrintColumn *column,
									 const char *data, size_t len, char *dest);

#endif /* SC_SYNTAX_DELIMITED_PRINT_H */
